// SPDX-License-Identifier: GPL-2.0
#include "analysis/diff/subsample.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <uapi/kspan_hist.h>

/* From this variance up, a hypergeometric distribution is as good as normal. */
#define NORMAL_VARIANCE	50

/* How far from its mean one with less can fall, as a number of spans. */
#define REACH		64
#define NEGLIGIBLE	(1 / 1e12)

/* SplitMix64, as a fraction that is neither 0 nor 1. */
static double next_fraction(uint64_t *state)
{
	uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return ldexp((double)((bits ^ bits >> 31) >> 12) + 0.5, -52);
}

/* @draws of @all spans are taken, and @marked of those are in one bucket. */
struct urn {
	double all, marked, draws;
};

/* The chance of taking @k + 1 from that bucket, over the chance of taking @k. */
static double next_odds(const struct urn *urn, double k)
{
	return (urn->marked - k) * (urn->draws - k) /
	       ((k + 1) * (urn->all - urn->marked - urn->draws + k + 1));
}

/* Goes outwards from @mode, and keeps each number with the chance of its share so far. */
static double draw_near(const struct urn *urn, double mode, double least, double most,
			uint64_t *state)
{
	double chosen = mode, total = 1, up = 1, down = 1;

	for (int step = 1; step <= REACH && up + down > NEGLIGIBLE; step++) {
		up = mode + step <= most ? up * next_odds(urn, mode + step - 1) : 0;
		down = mode - step >= least ? down / next_odds(urn, mode - step) : 0;
		total += up + down;
		if (next_fraction(state) * total < up + down)
			chosen = mode + (next_fraction(state) * (up + down) < up ? step : -step);
	}
	return chosen;
}

static double draw(const struct urn *urn, uint64_t *state)
{
	double least = fmax(0, urn->draws + urn->marked - urn->all);
	double most = fmin(urn->marked, urn->draws);
	double share = urn->marked / urn->all, mean = urn->draws * share;
	double variance = mean * (1 - share) * (1 - urn->draws / urn->all), radius;

	if (variance < NORMAL_VARIANCE)
		return draw_near(urn, fmin(fmax(round(mean), least), most), least, most, state);
	radius = sqrt(-2 * variance * log(next_fraction(state)));
	return fmin(fmax(round(mean + radius * cos(2 * M_PI * next_fraction(state))), least), most);
}

static uint64_t length_of(const struct kspan_stats *stats, uint32_t bucket)
{
	uint64_t cycles = bucket < kspan_stats_beyond(stats) ? kspan_hist_middle(bucket) :
							       stats->max;

	if (cycles < stats->min)
		return stats->min;
	return cycles > stats->max ? stats->max : cycles;
}

static struct kspan_u128 to_u128(double number)
{
	double high = fmin(floor(ldexp(number, -64)), 0x1p63);

	return (struct kspan_u128){
		.high = (uint64_t)high,
		.low = (uint64_t)fmin(number - high * 0x1p64, nextafter(0x1p64, 0)),
	};
}

/*
 * A bucket's middle is within 1/64 of its spans. That cancels out of the drawn mean as far as
 * the bucket has the same share of the time in both histograms.
 */
static double rounding_of(const struct kspan_stats *drawn, double drawn_sum,
			  const struct kspan_stats *stats, double whole_sum)
{
	double apart = 0;

	for (uint32_t i = 0; drawn_sum > 0 && i < KSPAN_HIST_LONG_BUCKETS; i++)
		apart += (double)length_of(stats, i) * fabs((double)drawn->buckets[i] / drawn_sum -
							    (double)stats->buckets[i] / whole_sum);
	return apart / 63;
}

int kspan_subsample(struct kspan_stats *drawn, const struct kspan_stats *stats, uint64_t count,
		    uint64_t seed, double *rounding)
{
	double exact_sum = (double)stats->sum.high * 0x1p64 + (double)stats->sum.low;
	double whole_sum = 0, drawn_sum = 0;
	uint64_t left = stats->in_buckets;

	drawn->buckets = calloc(KSPAN_HIST_LONG_BUCKETS, sizeof(*drawn->buckets));
	if (!drawn->buckets)
		return -ENOMEM;
	for (uint32_t i = 0; i < KSPAN_HIST_LONG_BUCKETS; i++) {
		uint64_t marked = stats->buckets[i], cycles = length_of(stats, i), taken;
		const struct urn urn = { (double)left, (double)marked,
					 (double)(count - drawn->count) };

		whole_sum += (double)marked * (double)cycles;
		if (!marked || left < marked || drawn->count >= count)
			continue;
		left -= marked;
		taken = to_u128(draw(&urn, &seed)).low;
		if (!taken)
			continue;
		if (!drawn->count)
			drawn->min = cycles;
		drawn->max = cycles;
		drawn->buckets[i] = taken;
		drawn->count += taken;
		drawn_sum += (double)taken * (double)cycles;
	}
	drawn->in_buckets = drawn->count;
	drawn->is_short = stats->is_short;
	*rounding = rounding_of(drawn, drawn_sum, stats, whole_sum);
	if (whole_sum > 0)
		drawn->sum = to_u128(round(drawn_sum / whole_sum * exact_sum *
					   ((double)stats->in_buckets / (double)stats->count)));
	return 0;
}
