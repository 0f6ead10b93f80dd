/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing the clock, and describing it. <kspan/clock.h> reads it. */
#ifndef KSPAN_KMOD_CLOCK_H
#define KSPAN_KMOD_CLOCK_H

#include <kspan.h>

int kspan_clock_init(void);

/* Context: Process. It asks afresh, since the kernel may have refined the rate. */
u64 kspan_clock_hz(void);

/* Context: Any. It uses the rate that kspan_clock_hz() last gave. */
u64 kspan_clock_to_ns(u64 cycles);

/* For arm64's thunk. */
u64 kspan_clock_read_out_of_line(void);

/* A reading that stays between the instructions around it, even with clock=fast. */
static __always_inline u64 kspan_clock_read_ordered(void)
{
	u64 now;

	__kspan_fence();
	now = kspan_cycles();
	__kspan_fence();
	return now;
}

/* Fills in the source and name, and what can change: the flags, frequency and wakes. */
void kspan_clock_describe(struct kspan_info *info);

/* Context: Not NMI. */
void kspan_clock_anchor(struct kspan_anchor *anchor);

#endif /* KSPAN_KMOD_CLOCK_H */
