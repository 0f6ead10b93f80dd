/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The histogram's buckets. Lengths below 64 cycles have one each. Above that an
 * octave has 32, so a bucket is at most 1/32 as wide as its lower bound, and its
 * middle is within 1/64 (1.6%) of anything in it.
 *
 * 31 rows of 32 reach 2^35 cycles (11 s at 3 GHz). One more bucket, which has no
 * upper bound, takes all longer spans.
 *
 * A reader that asks for KSPAN_SNAPSHOT_LONG_BUCKETS gets the long histogram. It
 * has the same buckets below 2^35 cycles, and goes on in the same way to 2^45
 * (over three hours at 3 GHz) before the bucket that has no upper bound.
 */
#ifndef _UAPI_KSPAN_HIST_H
#define _UAPI_KSPAN_HIST_H

#include <linux/types.h>

#define KSPAN_HIST_STEP_BITS	5
#define KSPAN_HIST_STEPS	(1U << KSPAN_HIST_STEP_BITS)
#define KSPAN_HIST_TOP_BITS	35
#define KSPAN_HIST_TOP_CYCLES	(1ULL << KSPAN_HIST_TOP_BITS)
#define KSPAN_HIST_ROWS		(KSPAN_HIST_TOP_BITS - KSPAN_HIST_STEP_BITS + 1)
#define KSPAN_HIST_BEYOND	(KSPAN_HIST_ROWS * KSPAN_HIST_STEPS)
#define KSPAN_HIST_BUCKETS	(KSPAN_HIST_BEYOND + 1)

#define KSPAN_HIST_LONG_BITS	45
#define KSPAN_HIST_LONG_CYCLES	(1ULL << KSPAN_HIST_LONG_BITS)
#define KSPAN_HIST_LONG_BEYOND \
	((KSPAN_HIST_LONG_BITS - KSPAN_HIST_STEP_BITS + 1) * KSPAN_HIST_STEPS)
#define KSPAN_HIST_LONG_BUCKETS	(KSPAN_HIST_LONG_BEYOND + 1)

/* For @cycles below the top of either histogram. */
static inline __u64 kspan_hist_index_below_top(__u64 cycles)
{
	unsigned int shift = (63 ^ __builtin_clzll(cycles | KSPAN_HIST_STEPS)) -
			     KSPAN_HIST_STEP_BITS;

	/* The mask changes nothing and costs nothing, but it spares UBSAN a check. */
	return (cycles >> (shift & 63)) + (shift << KSPAN_HIST_STEP_BITS);
}

static inline __u32 kspan_hist_index(__u64 cycles)
{
	return cycles < KSPAN_HIST_TOP_CYCLES ? (__u32)kspan_hist_index_below_top(cycles) :
						KSPAN_HIST_BEYOND;
}

static inline __u32 kspan_hist_long_index(__u64 cycles)
{
	return cycles < KSPAN_HIST_LONG_CYCLES ? (__u32)kspan_hist_index_below_top(cycles) :
						 KSPAN_HIST_LONG_BEYOND;
}

/* The shortest span in bucket @index. */
static inline __u64 kspan_hist_low(__u32 index)
{
	__u32 row = index >> KSPAN_HIST_STEP_BITS;

	if (!row)
		return index;
	return (__u64)(KSPAN_HIST_STEPS + index % KSPAN_HIST_STEPS) << (row - 1);
}

/* The longest span in bucket @index of the histogram that ends at KSPAN_HIST_BEYOND. */
static inline __u64 kspan_hist_high(__u32 index)
{
	return index < KSPAN_HIST_BEYOND ? kspan_hist_low(index + 1) - 1 : ~0ULL;
}

/* The length that stands for a bucket that has an upper bound. */
static inline __u64 kspan_hist_middle(__u32 index)
{
	return (kspan_hist_low(index) + kspan_hist_low(index + 1)) / 2;
}

#endif /* _UAPI_KSPAN_HIST_H */
