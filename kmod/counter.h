/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture knows about its cycle counter. <kspan/arch.h> reads it. */
#ifndef KSPAN_KMOD_COUNTER_H
#define KSPAN_KMOD_COUNTER_H

#include <linux/types.h>

extern const char *const kspan_counter_name;

/* These may sleep, and change their answer. With no counter the frequency is 0. */
u64 kspan_counter_hz(void);
u32 kspan_counter_flags(void);	/* KSPAN_CLOCK_* */

#endif /* KSPAN_KMOD_COUNTER_H */
