// SPDX-License-Identifier: GPL-2.0
/* Gathers each site's figures from the runs. verdicts.c tests them. */
#include "analysis/diff/comparison.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/diff/pairing.h"
#include "analysis/diff/subsample.h"
#include "core/macros.h"

static const enum kspan_figure figures[KSPAN_MEASURES] = {
	KSPAN_FIGURE_NET_MEAN, KSPAN_FIGURE_P50, KSPAN_FIGURE_P99,
};

const char *kspan_measure_name(enum kspan_measure measure)
{
	static const char *const names[KSPAN_MEASURES] = { "mean", "p50", "p99" };

	return names[measure];
}

static struct kspan_match *new_match(struct kspan_comparison *comparison)
{
	struct kspan_match *matches = kspan_array_grow(comparison->matches, comparison->nr_matches,
						       &comparison->matches_room, sizeof(*matches));

	if (!matches)
		return NULL;
	comparison->matches = matches;
	matches[comparison->nr_matches] = (struct kspan_match){ 0 };
	return &matches[comparison->nr_matches++];
}

static int append(struct kspan_sample *sample, size_t room, uint64_t value)
{
	if (!sample->values)
		sample->values = calloc(room, sizeof(*sample->values));
	if (!sample->values)
		return -ENOMEM;
	sample->values[sample->len++] = value > INT64_MAX ? INT64_MAX : (int64_t)value;
	return 0;
}

static uint64_t figure_ps(const struct kspan_stats *stats, enum kspan_measure measure,
			  const struct kspan_clock *clock)
{
	return kspan_u128_to_u64(kspan_stats_ps(stats, figures[measure], clock));
}

static int add_wall_time(struct kspan_match *match, enum kspan_side side, size_t room,
			 const struct kspan_stats *stats, const struct kspan_clock *clock)
{
	const struct kspan_u128 cost = kspan_cost_cycles(stats->nested_cost);

	match->lacks_net |= stats->lacks_net;
	match->wall_ps[side] += kspan_u128_to_double(kspan_clock_sum_ps(clock, stats->sum));
	match->cost_ps[side] += kspan_u128_to_double(kspan_clock_sum_ps(clock, cost));
	return append(&match->wall_means[side], room,
		      kspan_u128_to_u64(kspan_stats_ps(stats, KSPAN_FIGURE_MEAN, clock)));
}

static int add_entry(const struct kspan_comparison *comparison, struct kspan_match *match,
		     const struct kspan_entry *entry, const struct kspan_clock *clock)
{
	enum kspan_side side = kspan_comparison_side(comparison, comparison->nr_added);
	const struct kspan_stats *stats = &entry->stats;
	int err;

	free(match->sites[side]);
	match->sites[side] = kspan_site_copy(entry->site);
	match->last_run = comparison->nr_added;
	if (!match->ids)
		match->ids = calloc(comparison->runs[KSPAN_OLD] + comparison->runs[KSPAN_NEW],
				    sizeof(*match->ids));
	if (!match->sites[side] || !match->ids)
		return -ENOMEM;
	if (!stats->count)
		return 0;

	match->ids[comparison->nr_added] = entry->site->id + 1;
	match->spans[side] += stats->count;
	err = append(&match->counts[side], comparison->runs[side], stats->count) ?:
	      add_wall_time(match, side, comparison->runs[side], stats, clock);
	if (!err && comparison->has_pools)
		err = kspan_pool_add(&match->pools[side], stats, clock->hz);
	for (size_t i = 0; i < comparison->nr_measures && !err; i++) {
		enum kspan_measure measure = comparison->measures[i];
		struct kspan_change *change = &match->changes[i];

		err = append(&change->ps[side], comparison->runs[side],
			     figure_ps(stats, measure, clock));
		change->near_floor |= kspan_stats_near_floor(stats, figures[measure], clock);
		change->estimated |= kspan_stats_is_estimate(stats, figures[measure]);
	}
	return err;
}

int kspan_comparison_add(struct kspan_comparison *comparison, const struct kspan_summary *run,
			 const struct kspan_clock *clock)
{
	int64_t step_ps = kspan_clock_to_ps(clock, clock->step_cycles);
	size_t nr_known = comparison->nr_matches, nr_fresh = 0;
	struct kspan_candidate *known, *fresh;
	int err;

	known = calloc(nr_known + run->nr_entries + 1, sizeof(*known));
	if (!known)
		return -ENOMEM;
	fresh = known + nr_known;
	for (size_t i = 0; i < nr_known; i++) {
		known[i].site = kspan_match_site(&comparison->matches[i]);
		known[i].age = comparison->nr_added - comparison->matches[i].last_run;
	}
	for (size_t i = 0; i < run->nr_entries; i++)
		if (!kspan_site_is_log(run->entries[i]->site))
			fresh[nr_fresh++].site = run->entries[i]->site;

	err = kspan_pair_sites(known, nr_known, fresh, nr_fresh);
	for (size_t i = 0; i < nr_fresh && !err; i++) {
		const struct kspan_entry *entry = kspan_idmap_get(&run->by_id, fresh[i].site->id);
		struct kspan_match *match = fresh[i].partner == KSPAN_UNPAIRED ?
						    new_match(comparison) :
						    &comparison->matches[fresh[i].partner];

		err = match ? add_entry(comparison, match, entry, clock) : -ENOMEM;
	}
	free(known);
	if (step_ps > comparison->step_ps)
		comparison->step_ps = step_ps;
	comparison->nr_added++;
	return err;
}

static void use_wall_means(const struct kspan_comparison *comparison, struct kspan_match *match)
{
	for (size_t i = 0; i < comparison->nr_measures; i++) {
		for (size_t side = 0; side < KSPAN_SIDES; side++) {
			const struct kspan_sample *wall = &match->wall_means[side];

			if (comparison->measures[i] == KSPAN_MEASURE_MEAN && wall->len)
				memcpy(match->changes[i].ps[side].values, wall->values,
				       wall->len * sizeof(*wall->values));
		}
	}
}

void kspan_comparison_plan(struct kspan_comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_matches; i++) {
		struct kspan_match *match = &comparison->matches[i];
		struct kspan_sample *old = &match->counts[KSPAN_OLD];
		struct kspan_sample *new = &match->counts[KSPAN_NEW];

		if (match->lacks_net)
			use_wall_means(comparison, match);
		match->thinned = KSPAN_SIDES;
		if (!old->len || !new->len)
			continue;
		kspan_sample_sort(old);
		kspan_sample_sort(new);
		if (kspan_sample_median(old) == kspan_sample_median(new))
			continue;
		match->thinned = kspan_sample_median(old) > kspan_sample_median(new) ? KSPAN_OLD :
										       KSPAN_NEW;
		comparison->thins[match->thinned] = true;
	}
}

static int thin_entry(const struct kspan_comparison *comparison, struct kspan_match *match,
		      const struct kspan_stats *stats, const struct kspan_clock *clock)
{
	uint64_t count = kspan_u128_scale(stats->count,
					  kspan_sample_median(&match->counts[!match->thinned]),
					  kspan_sample_median(&match->counts[match->thinned]));
	struct kspan_stats drawn = { 0 }, tested;
	double rounding = 0;
	int err = 0;

	if (!count)
		count = 1;
	/* The seed is the run's own, so its place among the arguments does not matter. */
	if (count < stats->in_buckets)
		err = kspan_subsample(&drawn, stats, count, stats->sum.low, &rounding);
	match->mean_rounding = fmax(match->mean_rounding, rounding);
	/* The histogram does not say which spans had the cost, so each gets its share. */
	if (drawn.count && stats->nested_cost)
		drawn.nested_cost = (uint64_t)((double)stats->nested_cost *
					       kspan_u128_to_double(drawn.sum) /
					       (kspan_u128_to_double(stats->sum) + 1));
	tested = drawn.count ? drawn : *stats;
	if (match->lacks_net)
		tested.nested_cost = 0;
	for (size_t i = 0; i < comparison->nr_measures && !err; i++)
		err = append(&match->changes[i].thinned_ps, comparison->runs[match->thinned],
			     figure_ps(&tested, comparison->measures[i], clock));
	kspan_stats_clear(&drawn);
	return err;
}

int kspan_comparison_add_again(struct kspan_comparison *comparison, size_t nth,
			       const struct kspan_summary *run, const struct kspan_clock *clock)
{
	int err = 0;

	for (size_t i = 0; i < comparison->nr_matches && !err; i++) {
		struct kspan_match *match = &comparison->matches[i];
		const struct kspan_entry *entry = kspan_idmap_get(&run->by_id, match->ids[nth] - 1);

		if (entry && entry->stats.count &&
		    match->thinned == kspan_comparison_side(comparison, nth))
			err = thin_entry(comparison, match, &entry->stats, clock);
	}
	return err;
}

void kspan_comparison_clear(struct kspan_comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_matches; i++) {
		struct kspan_match *match = &comparison->matches[i];

		for (size_t side = 0; side < KSPAN_SIDES; side++) {
			free(match->sites[side]);
			kspan_stats_clear(&match->pools[side].stats);
			free(match->counts[side].values);
			free(match->wall_means[side].values);
			for (size_t j = 0; j < KSPAN_MEASURES; j++)
				free(match->changes[j].ps[side].values);
		}
		for (size_t j = 0; j < KSPAN_MEASURES; j++)
			free(match->changes[j].thinned_ps.values);
		free(match->ids);
	}
	free(comparison->matches);
	*comparison = (struct kspan_comparison){ 0 };
}
