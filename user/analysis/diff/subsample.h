/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics that a run would have had if it had been shorter. */
#ifndef KSPAN_ANALYSIS_DIFF_SUBSAMPLE_H
#define KSPAN_ANALYSIS_DIFF_SUBSAMPLE_H

#include "core/stats.h"

/**
 * kspan_subsample() - Draw spans from a histogram at random, with none drawn twice.
 * @drawn: empty; receives their statistics, and must be cleared
 * @stats: what to draw from
 * @count: how many, from 1 to fewer than @stats has in its buckets
 * @seed: the same one gives the same spans
 * @rounding: receives how far the drawn mean may be off, as a fraction of itself
 *
 * The mean is the exact one, times the ratio of the two histograms' means.
 *
 * Return: 0 or -ENOMEM.
 */
int kspan_subsample(struct kspan_stats *drawn, const struct kspan_stats *stats, uint64_t count,
		    uint64_t seed, double *rounding);

#endif /* KSPAN_ANALYSIS_DIFF_SUBSAMPLE_H */
