/* SPDX-License-Identifier: GPL-2.0 */
/* The spans of several runs in one histogram, to be drawn. No test is made on it. */
#ifndef KSPAN_ANALYSIS_DIFF_POOL_H
#define KSPAN_ANALYSIS_DIFF_POOL_H

#include "core/stats.h"

/* One counter's rate is calibrated anew at each boot. */
#define KSPAN_SAME_HZ_WITHIN 0.001

/* A zeroed structure is empty. Its @stats must be cleared. */
struct kspan_pool {
	struct kspan_stats stats;
	uint64_t hz;			/* that of the first run */
};

/* Adds a run that has spans, and whose clock has the rate @hz. Returns 0 or -ENOMEM. */
int kspan_pool_add(struct kspan_pool *pool, const struct kspan_stats *run, uint64_t hz);

#endif /* KSPAN_ANALYSIS_DIFF_POOL_H */
