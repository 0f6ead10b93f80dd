/* SPDX-License-Identifier: GPL-2.0 */
/* How every module of the benchmark times its passes. */
#ifndef KSPAN_BENCH_MEASURE_H
#define KSPAN_BENCH_MEASURE_H

#include <linux/irqflags.h>
#include <linux/minmax.h>
#include <linux/timekeeping.h>

#define PASSES	1000
#define ROUNDS	8

/* @passes makes PASSES passes. The clock is not kspan's, so that it favours nobody. */
static inline u64 round_ns(void (*passes)(void))
{
	u64 begin, end;

	local_irq_disable();
	begin = ktime_get_ns();
	passes();
	end = ktime_get_ns();
	local_irq_enable();
	return end - begin;
}

/* The least of several rounds leaves out cold caches and the first records for min and max. */
static inline u64 least_ns(void (*passes)(void))
{
	u64 least = U64_MAX;
	unsigned int round;

	for (round = 0; round < ROUNDS; round++)
		least = min(least, round_ns(passes));
	return least;
}

#endif /* KSPAN_BENCH_MEASURE_H */
