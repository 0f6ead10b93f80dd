/* SPDX-License-Identifier: GPL-2.0 */
/* Times the waits for locks, and their holds. include/kspan/build.h has the macros. */
#ifndef KSPAN_BUILD_LOCKS_H
#define KSPAN_BUILD_LOCKS_H

#include "build/unit.h"

/*
 * Adds the edits for the call that begins at @name, if that takes or releases a lock. Returns
 * whether it takes one.
 */
bool locks_instrument(struct file *file, const struct token *name);

#endif /* KSPAN_BUILD_LOCKS_H */
