// SPDX-License-Identifier: GPL-2.0
/* Tests each change of a comparison, and says what it amounts to. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/diff/comparison.h"

/* A percentile is within 1/64, so rounding alone can put two this far apart. */
#define BUCKET_SLACK (65.0 / 63.0)

/* How far wrong the measure of a nested cost may be, as a share of it. */
#define COST_ERROR 0.1

static size_t count_changes(const struct kspan_comparison *comparison)
{
	return comparison->nr_matches * comparison->nr_measures;
}

static struct kspan_change *change_at(const struct kspan_comparison *comparison, size_t i)
{
	size_t measures = comparison->nr_measures;

	return &comparison->matches[i / measures].changes[i % measures];
}

/* The figures of one side of change @i, from as many spans as the other side has. */
static struct kspan_sample *tested_sample(const struct kspan_comparison *comparison, size_t i,
					  enum kspan_side side)
{
	struct kspan_change *change = change_at(comparison, i);
	bool is_thinned = comparison->matches[i / comparison->nr_measures].thinned == side;

	return is_thinned && change->thinned_ps.len ? &change->thinned_ps : &change->ps[side];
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
	size_t nr_changes = count_changes(comparison), low = 1, high = nr_changes;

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
	size_t nr_changes = count_changes(comparison);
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
		if (change->thinned_ps.len)
			kspan_sample_sort(&change->thinned_ps);
		if (!old->len || !new->len)
			continue;
		comparison->nr_comparable++;
		change->verdict = KSPAN_VERDICT_TOO_FEW_RUNS;
		if (!is_testable(change, family))
			continue;
		change->verdict = KSPAN_VERDICT_INCONCLUSIVE;
		err = kspan_ranks_test(tested_sample(comparison, i, KSPAN_OLD),
				       tested_sample(comparison, i, KSPAN_NEW), &change->p);
		change->adjusted_p = change->p;
		p[comparison->nr_tested++] = &change->adjusted_p;
	}
	kspan_ranks_holm(p, comparison->nr_tested);
	free(p);
	return err;
}

/* Ratios of new to old. */
struct bounds {
	double slack;			/* the change that rounding could explain */
	double least;			/* the least change that matters */
	double limit;			/* inside which an interval shows that there is no change */
	double gate;			/* the limit, with the allowance for rounding */
};

static struct bounds bounds_of(double gate_percent, double slack)
{
	double percent = gate_percent < 0 ? KSPAN_USUAL_LIMIT_PERCENT : gate_percent;
	double least = percent > 0 ? fmin(percent, KSPAN_LEAST_PERCENT) : KSPAN_LEAST_PERCENT;
	struct bounds bounds = { .slack = slack, .least = 1 + least / 100 };

	bounds.limit = fmax(1 + percent / 100, bounds.slack * bounds.least);
	bounds.gate = bounds.slack * fmax(1 + percent / 100, bounds.least);
	return bounds;
}

static enum kspan_verdict verdict_of(const struct kspan_change *change, const struct bounds *bounds,
				     bool within_a_step)
{
	const struct kspan_ratio *ratio = &change->ratio;
	double size = fmax(ratio->estimate, 1 / ratio->estimate);

	if (change->adjusted_p <= KSPAN_ALPHA && size > bounds->least) {
		if (within_a_step)
			return KSPAN_VERDICT_UNRESOLVED;
		if (size <= bounds->slack)
			return ratio->high > bounds->gate ? KSPAN_VERDICT_INCONCLUSIVE :
							    KSPAN_VERDICT_UNRESOLVED;
		return ratio->estimate > 1 ? KSPAN_VERDICT_REGRESSION : KSPAN_VERDICT_IMPROVEMENT;
	}
	if (ratio->high > bounds->limit)
		return ratio->high > bounds->gate ? KSPAN_VERDICT_INCONCLUSIVE :
						    KSPAN_VERDICT_UNRESOLVED;
	return ratio->low >= 2 - bounds->limit ? KSPAN_VERDICT_NO_CHANGE :
						 KSPAN_VERDICT_NO_REGRESSION;
}

/* The estimate is that of the samples that were tested. The interval holds the whole runs' too. */
static int find_ratio(const struct kspan_comparison *comparison, size_t i, double alpha)
{
	struct kspan_change *change = change_at(comparison, i);
	struct kspan_ratio *ratio = &change->ratio, whole;

	if (kspan_ranks_ratio(tested_sample(comparison, i, KSPAN_OLD),
			      tested_sample(comparison, i, KSPAN_NEW), alpha, ratio))
		return -ENOMEM;
	if (!change->thinned_ps.len)
		return 0;
	if (kspan_ranks_ratio(&change->ps[KSPAN_OLD], &change->ps[KSPAN_NEW], alpha, &whole))
		return -ENOMEM;
	ratio->low = fmin(ratio->low, whole.low);
	ratio->high = fmax(ratio->high, whole.high);
	return 0;
}

/*
 * How far apart kspan itself could have put the two sides' figures, in picoseconds. That is 0
 * unless it added more to the spans of one side. A percentile has all of that in it, and perhaps
 * more than the mean has. A net mean has only the error in its correction.
 */
static double own_cost_ps(const struct kspan_match *match, bool is_percentile)
{
	const double old_spans = (double)match->spans[KSPAN_OLD];
	const double new_spans = (double)match->spans[KSPAN_NEW];
	const double old = match->cost_ps[KSPAN_OLD] / old_spans;
	const double new = match->cost_ps[KSPAN_NEW] / new_spans;
	const double wall =
		fmin(match->wall_ps[KSPAN_OLD] / old_spans, match->wall_ps[KSPAN_NEW] / new_spans);

	if (match->lacks_net || 100 * fabs(new - old) <= KSPAN_NET_PERCENT * wall)
		return 0;
	return is_percentile ? 2 * fabs(new - old) : COST_ERROR * fmax(old, new);
}

static int judge_change(const struct kspan_comparison *comparison, size_t i)
{
	const struct kspan_sample *old = tested_sample(comparison, i, KSPAN_OLD);
	const struct kspan_sample *new = tested_sample(comparison, i, KSPAN_NEW);
	enum kspan_measure measure = comparison->measures[i % comparison->nr_measures];
	bool is_percentile = measure != KSPAN_MEASURE_MEAN;
	const struct kspan_match *match = &comparison->matches[i / comparison->nr_measures];
	double rounding = match->mean_rounding, own_ps = own_cost_ps(match, is_percentile);
	const struct bounds bounds =
		bounds_of(comparison->gate_percent, is_percentile ? BUCKET_SLACK : 1 + rounding);
	int64_t apart_ps = llabs(kspan_sample_median(new) - kspan_sample_median(old));
	struct kspan_change *change = change_at(comparison, i);
	bool tested = change->verdict != KSPAN_VERDICT_TOO_FEW_RUNS;
	struct kspan_ratio *ratio = &change->ratio;

	if (find_ratio(comparison, i, tested ? KSPAN_ALPHA / (double)comparison->nr_tested : 0))
		return -ENOMEM;
	ratio->low /= bounds.slack;
	ratio->high *= bounds.slack;
	/* A percentile moves in whole steps of the clock, each rounded to a picosecond. */
	if (tested)
		change->verdict = verdict_of(change, &bounds,
					     is_percentile && apart_ps - 1 <= comparison->step_ps);
	if (tested && own_ps && (double)apart_ps <= own_ps &&
	    change->verdict != KSPAN_VERDICT_NO_CHANGE)
		change->verdict = KSPAN_VERDICT_OWN_COST;
	if (comparison->gate_percent < 0)
		return 0;
	/* Such a percentile leaves the gate to the mean. */
	if (change->verdict == KSPAN_VERDICT_OWN_COST && is_percentile &&
	    comparison->measures[0] == KSPAN_MEASURE_MEAN)
		return 0;
	change->trips = change->verdict == KSPAN_VERDICT_REGRESSION &&
			ratio->estimate / bounds.slack > (100 + comparison->gate_percent) / 100;
	change->inconclusive = !change->trips && ratio->high > bounds.gate;
	return 0;
}

static int compare_matches(const void *a, const void *b)
{
	return kspan_site_compare_name(kspan_match_site(a), kspan_match_site(b));
}

int kspan_comparison_judge(struct kspan_comparison *comparison)
{
	size_t runs = 1;

	if (comparison->nr_matches)
		qsort(comparison->matches, comparison->nr_matches, sizeof(*comparison->matches),
		      compare_matches);
	if (test_all(comparison))
		return -ENOMEM;
	for (size_t i = 0; i < count_changes(comparison); i++) {
		const struct kspan_change *change = change_at(comparison, i);

		if (change->verdict != KSPAN_VERDICT_NO_SPANS && judge_change(comparison, i))
			return -ENOMEM;
		comparison->nr_regressions += change->verdict == KSPAN_VERDICT_REGRESSION;
		comparison->nr_improvements += change->verdict == KSPAN_VERDICT_IMPROVEMENT;
		comparison->nr_tripped += change->trips;
		comparison->nr_inconclusive += change->inconclusive;
	}
	while (!can_pass(runs, runs, comparison->nr_comparable))
		runs++;
	comparison->runs_needed = runs;
	return 0;
}
