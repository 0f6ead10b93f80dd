// SPDX-License-Identifier: GPL-2.0
#include "analysis/diff/pool.h"

#include <math.h>

int kspan_pool_add(struct kspan_pool *pool, const struct kspan_stats *run, uint64_t hz)
{
	uint64_t buckets[KSPAN_HIST_LONG_BUCKETS] = { 0 };
	struct kspan_stats scaled = { .count = run->count, .in_buckets = run->in_buckets };

	pool->hz = pool->hz ?: hz;
	if (fabs((double)hz / (double)pool->hz - 1) <= KSPAN_SAME_HZ_WITHIN)
		return kspan_stats_merge(&pool->stats, run);

	/* On another clock, a bucket's spans all go where its middle falls. */
	scaled.min = kspan_u128_scale(run->min, pool->hz, hz);
	scaled.max = kspan_u128_scale(run->max, pool->hz, hz);
	scaled.buckets = buckets;
	for (uint32_t i = 0; run->buckets && i < KSPAN_HIST_LONG_BUCKETS; i++) {
		uint64_t cycles = kspan_u128_scale(kspan_hist_middle(i), pool->hz, hz);

		cycles = cycles < scaled.min ? scaled.min : cycles;
		cycles = cycles > scaled.max ? scaled.max : cycles;
		buckets[kspan_hist_long_index(cycles)] += run->buckets[i];
	}
	return kspan_stats_merge(&pool->stats, &scaled);
}
