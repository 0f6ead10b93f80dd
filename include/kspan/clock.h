/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the clock. Include <kspan.h>, not this. */
#ifndef _KSPAN_CLOCK_H
#define _KSPAN_CLOCK_H

#include <linux/jump_label.h>

#include "arch.h"

/* Built-in code can run before kspan starts, and must not read a counter that is not there. */
#if IS_BUILTIN(CONFIG_KSPAN)
#define __KSPAN_CLOCK_KEY(verb, name) verb##_STATIC_KEY_TRUE(name)
#else
#define __KSPAN_CLOCK_KEY(verb, name) verb##_STATIC_KEY_FALSE(name)
#endif

/* Set once, as kspan starts. The usual clock pays for one key, and the other two for both. */
__KSPAN_CLOCK_KEY(DECLARE, __kspan_clock_unusual);
__KSPAN_CLOCK_KEY(DECLARE, __kspan_clock_raw);

/* Returns false for the raw clock. Otherwise the counter is to be read next. */
static __always_inline bool __kspan_counter_ready(void)
{
	/* The compiler must not move the timed code across the reading. */
	barrier();
	if (static_branch_unlikely(&__kspan_clock_unusual))
		return !static_branch_unlikely(&__kspan_clock_raw);
	__kspan_fence();
	return true;
}

/**
 * kspan_cycles() - Read kspan's clock, for KSPAN_BETWEEN().
 *
 * Context: Any. It reads the clock whether or not any site is on.
 * Return: Cycles since some arbitrary time, the same on every CPU.
 */
static __always_inline u64 kspan_cycles(void)
{
	u64 now = __kspan_counter_ready() ? __kspan_counter() : __kspan_raw_clock();

	barrier();
	return now;
}

#endif /* _KSPAN_CLOCK_H */
