/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The histogram's buckets. Lengths below 64 cycles have one each. Above that an
 * octave has 32, so a bucket is at most 1/32 as wide as its lower bound, and its
 * middle is within 1/64 (1.6%) of anything in it.
 *
 * 31 rows of 32 reach 2^35 cycles (11 s at 3 GHz), and at 4 bytes a bucket leave
 * 128 bytes of a 4 KiB bank for its other counters. One more bucket, which has
 * no upper bound, takes all longer spans.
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

/* For @cycles below KSPAN_HIST_TOP_CYCLES. */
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

/* The shortest span in bucket @index. */
static inline __u64 kspan_hist_low(__u32 index)
{
	__u32 row = index >> KSPAN_HIST_STEP_BITS;

	if (!row)
		return index;
	return (__u64)(KSPAN_HIST_STEPS + index % KSPAN_HIST_STEPS) << (row - 1);
}

/* The longest. */
static inline __u64 kspan_hist_high(__u32 index)
{
	return index < KSPAN_HIST_BEYOND ? kspan_hist_low(index + 1) - 1 : ~0ULL;
}

/* The length that stands for a bucket below KSPAN_HIST_BEYOND. */
static inline __u64 kspan_hist_middle(__u32 index)
{
	return (kspan_hist_low(index) + kspan_hist_high(index) + 1) / 2;
}

#endif /* _UAPI_KSPAN_HIST_H */
