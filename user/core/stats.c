// SPDX-License-Identifier: GPL-2.0
#include "core/stats.h"

#include <errno.h>
#include <stdlib.h>

#include <uapi/kspan_hist.h>

static bool provide_buckets(struct kspan_stats *stats)
{
	if (!stats->buckets)
		stats->buckets = calloc(KSPAN_HIST_LONG_BUCKETS, sizeof(*stats->buckets));
	return stats->buckets;
}

static void add_spans(struct kspan_stats *stats, uint64_t count, struct kspan_u128 sum,
		      uint64_t min, uint64_t max)
{
	if (count && (!stats->count || min < stats->min))
		stats->min = min;
	if (count && (!stats->count || max > stats->max))
		stats->max = max;
	stats->count += count;
	stats->sum = kspan_u128_add(stats->sum, sum);
}

/* Call it once the buckets have been added. A short histogram makes the whole sum short. */
static void add_counters(struct kspan_stats *stats, const __u64 *counters, bool is_short)
{
	for (size_t i = 0; i < KSPAN_NR_COUNTERS; i++)
		stats->counters[i] += counters[i];

	stats->is_short |= is_short;
	if (!stats->is_short || !stats->buckets)
		return;
	for (uint32_t i = KSPAN_HIST_BUCKETS; i < KSPAN_HIST_LONG_BUCKETS; i++) {
		stats->buckets[KSPAN_HIST_BEYOND] += stats->buckets[i];
		stats->buckets[i] = 0;
	}
}

int kspan_stats_add(struct kspan_stats *stats, const struct kspan_counted *counted)
{
	const struct kspan_counts *more = counted->counts;
	const struct kspan_u128 sum = { .low = more->sum_low, .high = more->sum_high };

	if (counted->nr_buckets && !provide_buckets(stats))
		return -ENOMEM;
	for (uint32_t i = 0; i < counted->nr_buckets; i++) {
		stats->buckets[counted->buckets[i].index] += counted->buckets[i].count;
		stats->in_buckets += counted->buckets[i].count;
	}

	add_spans(stats, more->count, sum, more->min, more->max);
	add_counters(stats, kspan_counters_of(more), counted->is_short);
	return 0;
}

void kspan_stats_add_without_bucket(struct kspan_stats *stats, const struct kspan_span *span)
{
	add_spans(stats, 1, kspan_u128_from(span->cycles), span->cycles, span->cycles);
	stats->laps += span->laps;
	stats->bytes += kspan_span_bytes(span);
	stats->nested_cost += span->nested_cost;
	stats->lacks_self = true;
}

int kspan_stats_add_span(struct kspan_stats *stats, const struct kspan_span *span)
{
	if (!provide_buckets(stats))
		return -ENOMEM;
	stats->buckets[stats->is_short ? kspan_hist_index(span->cycles) :
					 kspan_hist_long_index(span->cycles)]++;
	stats->in_buckets++;
	kspan_stats_add_without_bucket(stats, span);
	return 0;
}

int kspan_stats_merge(struct kspan_stats *stats, const struct kspan_stats *more)
{
	if (more->buckets && !provide_buckets(stats))
		return -ENOMEM;
	for (uint32_t i = 0; more->buckets && i < KSPAN_HIST_LONG_BUCKETS; i++)
		stats->buckets[i] += more->buckets[i];
	stats->in_buckets += more->in_buckets;

	add_spans(stats, more->count, more->sum, more->min, more->max);
	add_counters(stats, more->counters, more->is_short);
	stats->sum_only |= more->sum_only;
	stats->lacks_net |= more->lacks_net;
	stats->lacks_self |= more->lacks_self;
	return 0;
}

int kspan_stats_move(struct kspan_stats *stats, struct kspan_stats *from)
{
	if (!from->count)
		return 0;
	if (!provide_buckets(stats))
		return -ENOMEM;
	for (uint32_t i = kspan_hist_long_index(from->min);
	     from->buckets && i <= kspan_hist_long_index(from->max); i++) {
		stats->buckets[i] += from->buckets[i];
		from->buckets[i] = 0;
	}
	stats->in_buckets += from->in_buckets;
	add_spans(stats, from->count, from->sum, from->min, from->max);
	stats->laps += from->laps;
	stats->bytes += from->bytes;
	stats->nested_cost += from->nested_cost;
	stats->lacks_self = true;
	*from = (struct kspan_stats){ .buckets = from->buckets };
	return 0;
}

void kspan_stats_clear(struct kspan_stats *stats)
{
	free(stats->buckets);
	*stats = (struct kspan_stats){ 0 };
}

static uint64_t nearest_rank(uint64_t count, unsigned int permille)
{
	uint64_t remainder;
	uint64_t rank = kspan_u128_div(kspan_u128_product(count, permille), 1000, &remainder).low;

	return rank + (remainder || !rank);
}

static uint64_t mean(const struct kspan_stats *stats)
{
	return kspan_u128_to_u64(kspan_u128_div_nearest(stats->sum, stats->count));
}

static uint64_t from_buckets(const struct kspan_stats *stats, unsigned int permille)
{
	uint64_t rank = nearest_rank(stats->in_buckets, permille), seen = 0;
	uint64_t top = kspan_hist_low(kspan_stats_beyond(stats));

	for (uint32_t i = 0; i < kspan_stats_beyond(stats); i++) {
		seen += stats->buckets[i];
		if (seen >= rank)
			return kspan_hist_middle(i);
	}
	return (stats->min > top ? stats->min : top) / 2 + stats->max / 2;
}

uint64_t kspan_stats_percentile(const struct kspan_stats *stats, unsigned int permille)
{
	uint64_t rank = nearest_rank(stats->count, permille), cycles;

	if (rank >= stats->count)
		return stats->max;
	if (rank == 1)
		return stats->min;
	cycles = stats->in_buckets ? from_buckets(stats, permille) : mean(stats);
	if (cycles < stats->min)
		return stats->min;
	return cycles > stats->max ? stats->max : cycles;
}

bool kspan_stats_has(const struct kspan_stats *stats, enum kspan_figure figure)
{
	if (figure == KSPAN_FIGURE_SUM)
		return true;
	if (figure == KSPAN_FIGURE_LAP_MEAN)
		return stats->laps;
	if (figure == KSPAN_FIGURE_NET_SUM || figure == KSPAN_FIGURE_NET_MEAN)
		return !stats->lacks_net && (stats->count || figure == KSPAN_FIGURE_NET_SUM);
	if (figure == KSPAN_FIGURE_SELF)
		return !stats->lacks_net && !stats->lacks_self;
	return stats->count && (figure == KSPAN_FIGURE_MEAN || !stats->sum_only);
}

/* Subtraction stops at 0. */
static struct kspan_u128 net_sum(const struct kspan_stats *stats)
{
	return kspan_u128_sub(stats->sum, kspan_cost_cycles(stats->nested_cost));
}

struct kspan_u128 kspan_stats_cycles(const struct kspan_stats *stats, enum kspan_figure figure)
{
	static const unsigned int permille[] = {
		[KSPAN_FIGURE_P50] = 500,
		[KSPAN_FIGURE_P90] = 900,
		[KSPAN_FIGURE_P99] = 990,
		[KSPAN_FIGURE_P999] = 999,
	};

	switch (figure) {
	case KSPAN_FIGURE_SUM:
		return stats->sum;
	case KSPAN_FIGURE_MIN:
		return kspan_u128_from(stats->min);
	case KSPAN_FIGURE_MAX:
		return kspan_u128_from(stats->max);
	case KSPAN_FIGURE_MEAN:
		return kspan_u128_from(mean(stats));
	case KSPAN_FIGURE_LAP_MEAN:
		return kspan_u128_div_nearest(stats->sum, stats->laps);
	case KSPAN_FIGURE_NET_SUM:
		return net_sum(stats);
	case KSPAN_FIGURE_NET_MEAN:
		return kspan_u128_div_nearest(net_sum(stats), stats->count);
	case KSPAN_FIGURE_SELF:
		return kspan_u128_sub(stats->sum, kspan_cost_cycles(stats->covered));
	default:
		return kspan_u128_from(kspan_stats_percentile(stats, permille[figure]));
	}
}

struct kspan_u128 kspan_stats_ps(const struct kspan_stats *stats, enum kspan_figure figure,
				 const struct kspan_clock *clock)
{
	/* A mean is finer than a cycle, so it is not rounded to one first. */
	if (figure == KSPAN_FIGURE_MEAN || figure == KSPAN_FIGURE_LAP_MEAN ||
	    figure == KSPAN_FIGURE_NET_MEAN) {
		uint64_t count = figure == KSPAN_FIGURE_LAP_MEAN ? stats->laps : stats->count;
		struct kspan_u128 sum = figure == KSPAN_FIGURE_NET_MEAN ? net_sum(stats) :
									  stats->sum;
		int64_t ps = kspan_clock_mean_ps(clock, sum, count);

		if (ps < INT64_MAX)
			return kspan_u128_from(ps);
	}
	return kspan_clock_sum_ps(clock, kspan_stats_cycles(stats, figure));
}

bool kspan_stats_is_estimate(const struct kspan_stats *stats, enum kspan_figure figure)
{
	if (!kspan_stats_has(stats, figure) || figure < KSPAN_FIGURE_P50)
		return false;
	return stats->in_buckets != stats->count ||
	       kspan_stats_cycles(stats, figure).low >= kspan_hist_low(kspan_stats_beyond(stats));
}

bool kspan_stats_differs(const struct kspan_stats *stats, enum kspan_figure figure)
{
	if (figure == KSPAN_FIGURE_NET_MEAN)
		figure = KSPAN_FIGURE_NET_SUM;
	return kspan_stats_has(stats, figure) &&
	       100 * kspan_u128_to_double(kspan_stats_cycles(stats, figure)) <
		       (100 - KSPAN_NET_PERCENT) * kspan_u128_to_double(stats->sum);
}

bool kspan_stats_near_floor(const struct kspan_stats *stats, enum kspan_figure figure,
			    const struct kspan_clock *clock)
{
	uint64_t grain = clock->floor_cycles > clock->step_cycles ? clock->floor_cycles :
								    clock->step_cycles;

	if (figure == KSPAN_FIGURE_SUM)
		figure = KSPAN_FIGURE_MEAN;
	if (figure == KSPAN_FIGURE_NET_SUM || figure == KSPAN_FIGURE_SELF)
		figure = KSPAN_FIGURE_NET_MEAN;
	if (!kspan_stats_has(stats, figure))
		return false;
	return kspan_u128_compare(kspan_stats_cycles(stats, figure),
				  kspan_u128_product(grain, KSPAN_NEAR_FLOOR_TIMES)) <= 0;
}
