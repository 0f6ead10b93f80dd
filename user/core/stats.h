/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of a set of spans, in cycles. */
#ifndef KSPAN_CORE_STATS_H
#define KSPAN_CORE_STATS_H

#include <uapi/kspan_counters.h>

#include "core/clock.h"
#include "core/event.h"
#include "core/u128.h"

/* A figure of up to this many times the clock's floor, or its step, is near the floor. */
#define KSPAN_NEAR_FLOOR_TIMES 3

/* Net and self times are worth showing where they are this many percent below the sum. */
#define KSPAN_NET_PERCENT 2

/* A zeroed structure is empty. */
struct kspan_stats {
	uint64_t count;
	struct kspan_u128 sum;
	uint64_t min;			/* meaningless while count is 0, as is max */
	uint64_t max;
	KSPAN_COUNTER_FIELDS;
	uint64_t in_buckets;		/* equal to count, unless memory was short */
	uint64_t *buckets;	/* KSPAN_HIST_LONG_BUCKETS of them, or NULL if all are empty */
	bool sum_only;			/* of its times, only the sum and mean are known */
	bool is_short;			/* some spans came in the short histogram's last bucket */
	bool lacks_net;			/* @nested_cost is not known, and so nor is @covered */
	bool lacks_self;		/* @covered is not known */
};

/* The index of the bucket that has no upper bound. None above it is in use. */
static inline uint32_t kspan_stats_beyond(const struct kspan_stats *stats)
{
	return stats->is_short ? KSPAN_HIST_BEYOND : KSPAN_HIST_LONG_BEYOND;
}

enum kspan_figure {
	KSPAN_FIGURE_SUM,
	KSPAN_FIGURE_MIN,
	KSPAN_FIGURE_MAX,
	KSPAN_FIGURE_MEAN,
	KSPAN_FIGURE_LAP_MEAN,
	KSPAN_FIGURE_NET_SUM,		/* less what the timing of the spans inside added */
	KSPAN_FIGURE_NET_MEAN,
	KSPAN_FIGURE_SELF,		/* a sum, less those spans too */
	KSPAN_FIGURE_P50,
	KSPAN_FIGURE_P90,
	KSPAN_FIGURE_P99,
	KSPAN_FIGURE_P999,
};

/* Each returns 0, or -ENOMEM with @stats unchanged. */
int kspan_stats_add(struct kspan_stats *stats, const struct kspan_counted *counted);
int kspan_stats_add_span(struct kspan_stats *stats, const struct kspan_span *span);
int kspan_stats_merge(struct kspan_stats *stats, const struct kspan_stats *more);

/* This allocates nothing, and so makes the percentiles estimates. */
void kspan_stats_add_without_bucket(struct kspan_stats *stats, const struct kspan_span *span);

/* Merges @from, which was filled one span at a time, and leaves it empty for reuse. */
int kspan_stats_move(struct kspan_stats *stats, struct kspan_stats *from);

void kspan_stats_clear(struct kspan_stats *stats);

/*
 * Returns the nearest-rank percentile of at least one span. It lies in [min, max], is exact at the
 * first and last rank, and within 1/64 unless it is an estimate.
 */
uint64_t kspan_stats_percentile(const struct kspan_stats *stats, unsigned int permille);

/* An empty set has a sum and no other figure. The next two functions need a figure that exists. */
bool kspan_stats_has(const struct kspan_stats *stats, enum kspan_figure figure);
struct kspan_u128 kspan_stats_cycles(const struct kspan_stats *stats, enum kspan_figure figure);
struct kspan_u128 kspan_stats_ps(const struct kspan_stats *stats, enum kspan_figure figure,
				 const struct kspan_clock *clock);

/*
 * This is true for a percentile in the bucket that has no upper bound, or if buckets are missing.
 */
bool kspan_stats_is_estimate(const struct kspan_stats *stats, enum kspan_figure figure);

/* Whether a net or self figure exists, and lies more than KSPAN_NET_PERCENT below wall time. */
bool kspan_stats_differs(const struct kspan_stats *stats, enum kspan_figure figure);

/* A cost, to the nearest cycle. */
static inline struct kspan_u128 kspan_cost_cycles(uint64_t cost)
{
	return kspan_u128_from((cost >> KSPAN_COST_SHIFT) + (cost >> (KSPAN_COST_SHIFT - 1) & 1));
}

/* Whether much of the figure is the clock itself. A sum is judged by its mean. */
bool kspan_stats_near_floor(const struct kspan_stats *stats, enum kspan_figure figure,
			    const struct kspan_clock *clock);

#endif /* KSPAN_CORE_STATS_H */
