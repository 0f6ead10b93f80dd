/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of a set of spans, in cycles. */
#ifndef KSPAN_CORE_STATS_H
#define KSPAN_CORE_STATS_H

#include "core/clock.h"
#include "core/event.h"
#include "core/wide.h"

/* A figure of up to this many times the clock's floor, or its step, is near the floor. */
#define KSPAN_NEAR_FLOOR_TIMES 3

/* Zeroed, it is empty. */
struct kspan_stats {
	uint64_t count;
	struct kspan_wide sum;
	uint64_t min;			/* meaningless while count is 0, as is max */
	uint64_t max;
	uint64_t invalid;
	uint64_t started;
	uint64_t cancelled;
	uint64_t abandoned;
	uint64_t lost;
	uint64_t filtered;
	uint64_t laps;
	uint64_t in_buckets;		/* equal to count, unless the module was short of memory */
	uint64_t *buckets;		/* KSPAN_HIST_BUCKETS of them, or NULL if all are empty */
	bool sum_only;			/* of its times, only the sum and mean are known */
};

enum kspan_figure {
	KSPAN_FIGURE_SUM,
	KSPAN_FIGURE_MIN,
	KSPAN_FIGURE_MAX,
	KSPAN_FIGURE_MEAN,
	KSPAN_FIGURE_LAP_MEAN,
	KSPAN_FIGURE_P50,
	KSPAN_FIGURE_P90,
	KSPAN_FIGURE_P99,
	KSPAN_FIGURE_P999,
};

/* Each returns 0, or -ENOMEM with @stats unchanged. */
int kspan_stats_add(struct kspan_stats *stats, const struct kspan_counted *counted);
int kspan_stats_add_span(struct kspan_stats *stats, const struct kspan_span *span);
int kspan_stats_merge(struct kspan_stats *stats, const struct kspan_stats *more);

/* Merges @from, which only kspan_stats_add_span() has filled, and leaves it empty for reuse. */
int kspan_stats_move(struct kspan_stats *stats, struct kspan_stats *from);

void kspan_stats_clear(struct kspan_stats *stats);

/*
 * By nearest rank, in thousandths, of at least one span. It lies in [min, max],
 * is exact at the first and last rank, and within 1/64 unless it is an estimate.
 */
uint64_t kspan_stats_percentile(const struct kspan_stats *stats, unsigned int permille);

/* Of no spans there is only the sum. The next two are for figures that exist. */
bool kspan_stats_has(const struct kspan_stats *stats, enum kspan_figure figure);
struct kspan_wide kspan_stats_cycles(const struct kspan_stats *stats, enum kspan_figure figure);
struct kspan_wide kspan_stats_ps(const struct kspan_stats *stats, enum kspan_figure figure,
				 const struct kspan_clock *clock);

/* So for a percentile in the bucket that has no upper bound, or if buckets are missing. */
bool kspan_stats_is_estimate(const struct kspan_stats *stats, enum kspan_figure figure);

/* Whether much of the figure is the clock itself. A sum is judged by its mean. */
bool kspan_stats_near_floor(const struct kspan_stats *stats, enum kspan_figure figure,
			    const struct kspan_clock *clock);

#endif /* KSPAN_CORE_STATS_H */
