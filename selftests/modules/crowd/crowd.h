/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_CROWD_H
#define KSPAN_CROWD_H

#include <linux/compiler.h>

/* The compiler must leave such a function as it is written. */
#define OPAQUE noinline __used

void crowd_call_twin(int times);

#endif /* KSPAN_CROWD_H */
