// SPDX-License-Identifier: GPL-2.0
#include "core/comparison.h"

#include <errno.h>

#include "core/array.h"
#include "core/pairing.h"

/* A percentile is within 1/64, so rounding alone can put two this far apart. */
#define BUCKET_SLACK (65.0 / 63.0)

static const enum kspan_figure figures[KSPAN_MEASURES] = {
	KSPAN_FIGURE_MEAN, KSPAN_FIGURE_P50, KSPAN_FIGURE_P99,
};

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

static int add_entry(const struct kspan_comparison *comparison, struct kspan_match *match,
		     const struct kspan_entry *entry, const struct kspan_clock *clock)
{
	size_t side = comparison->nr_added < comparison->runs[KSPAN_OLD] ? KSPAN_OLD : KSPAN_NEW;
	const struct kspan_stats *stats = &entry->stats;

	free(match->sites[side]);
	match->sites[side] = kspan_site_copy(entry->site);
	match->last_run = comparison->nr_added;
	if (!match->sites[side])
		return -ENOMEM;

	for (size_t i = 0; i < KSPAN_MEASURES; i++) {
		struct kspan_change *change = &match->changes[i];
		struct kspan_sample *sample = &change->ps[side];
		uint64_t ps;

		if (!kspan_stats_has(stats, figures[i]))
			continue;
		if (!sample->values)
			sample->values = calloc(comparison->runs[side], sizeof(*sample->values));
		if (!sample->values)
			return -ENOMEM;
		ps = kspan_wide_to_u64(kspan_stats_ps(stats, figures[i], clock));
		sample->values[sample->len++] = ps > INT64_MAX ? INT64_MAX : (int64_t)ps;
		change->near_floor |= kspan_stats_near_floor(stats, figures[i], clock);
		change->estimated |= kspan_stats_is_estimate(stats, figures[i]);
	}
	return 0;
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

static struct kspan_change *change_at(const struct kspan_comparison *comparison, size_t i)
{
	return &comparison->matches[i / KSPAN_MEASURES].changes[i % KSPAN_MEASURES];
}

static bool can_pass(size_t nr_old, size_t nr_new, size_t nr_tests)
{
	return kspan_ranks_least_p(nr_old, nr_new) * (double)nr_tests <= KSPAN_ALPHA;
}

static bool is_testable(const struct kspan_change *change, size_t nr_tests)
{
	return can_pass(change->ps[KSPAN_OLD].len, change->ps[KSPAN_NEW].len, nr_tests);
}

/*
 * Tarone's rule: the least number of tests to allow for, such that no more than
 * that many could pass. A site that seldom fires then costs the others no power.
 */
static size_t family_size(const struct kspan_comparison *comparison)
{
	size_t nr_changes = comparison->nr_matches * KSPAN_MEASURES, low = 1, high = nr_changes;

	while (low < high) {
		size_t middle = low + (high - low) / 2, testable = 0;

		for (size_t i = 0; i < nr_changes; i++)
			testable += is_testable(change_at(comparison, i), middle);
		if (testable <= middle)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static int test_all(struct kspan_comparison *comparison)
{
	size_t nr_changes = comparison->nr_matches * KSPAN_MEASURES;
	size_t family = family_size(comparison);
	double **p = calloc(nr_changes + 1, sizeof(*p));
	int err = 0;

	if (!p)
		return -ENOMEM;
	for (size_t i = 0; i < nr_changes && !err; i++) {
		struct kspan_change *change = change_at(comparison, i);
		struct kspan_sample *old = &change->ps[KSPAN_OLD], *new = &change->ps[KSPAN_NEW];

		if (old->len)
			kspan_sample_sort(old);
		if (new->len)
			kspan_sample_sort(new);
		if (!old->len || !new->len)
			continue;
		comparison->nr_comparable++;
		change->verdict = KSPAN_VERDICT_TOO_FEW_RUNS;
		if (!is_testable(change, family))
			continue;
		change->verdict = KSPAN_VERDICT_NO_CHANGE;
		err = kspan_ranks_test(old, new, &change->p);
		change->adjusted_p = change->p;
		p[comparison->nr_tested++] = &change->adjusted_p;
	}
	kspan_ranks_holm(p, comparison->nr_tested);
	free(p);
	return err;
}

static int judge_change(const struct kspan_comparison *comparison, struct kspan_change *change,
			bool is_percentile, double gate_percent)
{
	const struct kspan_sample *old = &change->ps[KSPAN_OLD], *new = &change->ps[KSPAN_NEW];
	bool tested = change->verdict == KSPAN_VERDICT_NO_CHANGE;
	double alpha = tested ? KSPAN_ALPHA / (double)comparison->nr_tested : 0;
	double slack = is_percentile ? BUCKET_SLACK : 1;
	struct kspan_ratio *ratio = &change->ratio;
	int64_t apart_ps = llabs(kspan_sample_median(new) - kspan_sample_median(old));

	if (kspan_ranks_ratio(old, new, alpha, ratio))
		return -ENOMEM;
	ratio->low /= slack;
	ratio->high *= slack;
	if (!tested || change->adjusted_p > KSPAN_ALPHA)
		return 0;

	change->verdict = KSPAN_VERDICT_UNRESOLVED;
	/* A percentile moves in whole steps of the clock, each rounded to a picosecond. */
	if (is_percentile && apart_ps - 1 <= comparison->step_ps)
		return 0;
	if (ratio->estimate * slack < 1) {
		change->verdict = KSPAN_VERDICT_IMPROVEMENT;
	} else if (ratio->estimate > slack) {
		change->verdict = KSPAN_VERDICT_REGRESSION;
		change->trips = gate_percent >= 0 &&
				ratio->estimate / slack > (100 + gate_percent) / 100;
	}
	return 0;
}

static int compare_matches(const void *a, const void *b)
{
	return kspan_site_compare_name(kspan_match_site(a), kspan_match_site(b));
}

int kspan_comparison_judge(struct kspan_comparison *comparison, double gate_percent)
{
	size_t runs = 1;

	if (comparison->nr_matches)
		qsort(comparison->matches, comparison->nr_matches, sizeof(*comparison->matches),
		      compare_matches);
	if (test_all(comparison))
		return -ENOMEM;
	for (size_t i = 0; i < comparison->nr_matches * KSPAN_MEASURES; i++) {
		struct kspan_change *change = change_at(comparison, i);
		bool is_percentile = i % KSPAN_MEASURES != KSPAN_MEASURE_MEAN;

		if (change->verdict != KSPAN_VERDICT_NO_SPANS &&
		    judge_change(comparison, change, is_percentile, gate_percent))
			return -ENOMEM;
		comparison->nr_regressions += change->verdict == KSPAN_VERDICT_REGRESSION;
		comparison->nr_improvements += change->verdict == KSPAN_VERDICT_IMPROVEMENT;
		comparison->nr_tripped += change->trips;
	}
	while (!can_pass(runs, runs, comparison->nr_comparable))
		runs++;
	comparison->runs_needed = runs;
	return 0;
}

void kspan_comparison_clear(struct kspan_comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_matches; i++) {
		struct kspan_match *match = &comparison->matches[i];

		for (size_t side = 0; side < KSPAN_SIDES; side++) {
			free(match->sites[side]);
			for (size_t j = 0; j < KSPAN_MEASURES; j++)
				free(match->changes[j].ps[side].values);
		}
	}
	free(comparison->matches);
	*comparison = (struct kspan_comparison){ 0 };
}
