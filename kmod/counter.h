/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture knows about its cycle counter. <kspan/arch.h> reads it. */
#ifndef KSPAN_KMOD_COUNTER_H
#define KSPAN_KMOD_COUNTER_H

#include <linux/types.h>

extern const char *const kspan_counter_name;

/* These may sleep, and change their answer. With no counter the frequency is 0. */
u64 kspan_counter_hz(void);
u32 kspan_counter_flags(void);	/* KSPAN_CLOCK_* */

typedef u64 (*kspan_reader_fn)(void);

/* The function by which to read the counter, or NULL if <kspan/arch.h> can do it inline. */
#if defined(CONFIG_ARM64) && !defined(__KSPAN_ANY_ARCH)
kspan_reader_fn kspan_counter_reader(void);
#else
static inline kspan_reader_fn kspan_counter_reader(void)
{
	return NULL;
}
#endif

#endif /* KSPAN_KMOD_COUNTER_H */
