/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Old runs against new ones, site by site. One run is one sample.
 *
 * A figure of a few spans is spread differently from the same figure of many: the p99 of 20 is
 * their maximum, and a mean usually misses a rare slow one. A test of ranks would take that for a
 * change. So where one side's runs have more spans, they are sampled down to the other's. That can
 * hide rare slow spans, so the interval must also hold that of the whole runs.
 *
 * The caller adds every run, plans, adds again the runs that are wanted, and then judges.
 */
#ifndef KSPAN_ANALYSIS_DIFF_COMPARISON_H
#define KSPAN_ANALYSIS_DIFF_COMPARISON_H

#include "analysis/diff/pool.h"
#include "analysis/diff/ranks.h"
#include "core/summary.h"

/* The chance that any test in a whole comparison raises a false alarm. */
#define KSPAN_ALPHA 0.05

/* A smaller change does not matter, unless a gate is set lower. */
#define KSPAN_LEAST_PERCENT 1

/* Without a gate, an interval must lie inside this to show that there is no change. */
#define KSPAN_USUAL_LIMIT_PERCENT 5

enum kspan_side { KSPAN_OLD, KSPAN_NEW, KSPAN_SIDES };

enum kspan_measure { KSPAN_MEASURE_MEAN, KSPAN_MEASURE_P50, KSPAN_MEASURE_P99, KSPAN_MEASURES };

enum kspan_verdict {
	KSPAN_VERDICT_NO_SPANS,		/* one side has none, so there is no ratio */
	KSPAN_VERDICT_TOO_FEW_RUNS,
	KSPAN_VERDICT_INCONCLUSIVE,	/* from here on, it was tested */
	KSPAN_VERDICT_NO_CHANGE,	/* the interval lies inside the limit */
	KSPAN_VERDICT_NO_REGRESSION,	/* only its upper end does */
	KSPAN_VERDICT_UNRESOLVED,	/* rounding could explain the change, or its excess */
	KSPAN_VERDICT_OWN_COST,		/* so could a change in what kspan itself added */
	KSPAN_VERDICT_IMPROVEMENT,
	KSPAN_VERDICT_REGRESSION,
};

struct kspan_change {
	struct kspan_sample ps[KSPAN_SIDES];	/* of the runs in which the site fired */
	struct kspan_sample thinned_ps;		/* of the side with more spans, sampled down */
	bool near_floor;
	bool estimated;

	enum kspan_verdict verdict;
	struct kspan_ratio ratio;
	double p;
	double adjusted_p;
	bool trips;			/* it trips the gate */
	bool inconclusive;		/* it does not, but may be above the limit */
};

struct kspan_match {
	struct kspan_site_info *sites[KSPAN_SIDES];	/* as last seen there; or NULL */
	size_t last_run;
	uint32_t *ids;			/* in each run in which it fired, the site's id plus one */
	struct kspan_sample counts[KSPAN_SIDES];	/* of spans, in those runs */
	uint64_t spans[KSPAN_SIDES];
	struct kspan_pool pools[KSPAN_SIDES];	/* if the comparison has them */
	/* A mean is net, unless some run does not know its nested cost. */
	bool lacks_net;
	struct kspan_sample wall_means[KSPAN_SIDES];
	double wall_ps[KSPAN_SIDES];	/* these two are sums over all the spans */
	double cost_ps[KSPAN_SIDES];
	enum kspan_side thinned;	/* or KSPAN_SIDES for neither */
	double mean_rounding;		/* the most by which a thinned mean may be off, from 0 */
	struct kspan_change changes[KSPAN_MEASURES];	/* in the order of the measures */
};

/*
 * The caller sets the first five fields, and zeroes the rest. Functions that return int give 0 or
 * -ENOMEM.
 */
struct kspan_comparison {
	size_t runs[KSPAN_SIDES];	/* to be added; each from 1 to KSPAN_SAMPLE_MAX */
	enum kspan_measure measures[KSPAN_MEASURES];	/* those to compare */
	size_t nr_measures;
	double gate_percent;		/* or negative, for no gate */
	bool has_pools;

	size_t nr_added;
	struct kspan_match *matches;
	size_t nr_matches;
	size_t matches_room;
	int64_t step_ps;		/* of the coarsest clock */
	bool thins[KSPAN_SIDES];	/* once planned: that side's runs are wanted again */

	/* Once judged. These count changes, of which a site has one for each measure. */
	size_t nr_comparable;
	size_t nr_tested;
	size_t nr_regressions;
	size_t nr_improvements;
	size_t nr_tripped;
	size_t nr_inconclusive;
	size_t runs_needed;		/* on each side, to test every comparable change */
};

const char *kspan_measure_name(enum kspan_measure measure);

/* Adds the next run; the old ones come first. */
int kspan_comparison_add(struct kspan_comparison *comparison, const struct kspan_summary *run,
			 const struct kspan_clock *clock);

void kspan_comparison_plan(struct kspan_comparison *comparison);

/* Takes the run that was added @nth again, if it is of a side that is thinned. */
int kspan_comparison_add_again(struct kspan_comparison *comparison, size_t nth,
			       const struct kspan_summary *run, const struct kspan_clock *clock);

/* It sorts by name. */
int kspan_comparison_judge(struct kspan_comparison *comparison);

void kspan_comparison_clear(struct kspan_comparison *comparison);

static inline enum kspan_side kspan_comparison_side(const struct kspan_comparison *comparison,
						    size_t nth)
{
	return nth < comparison->runs[KSPAN_OLD] ? KSPAN_OLD : KSPAN_NEW;
}

static inline const struct kspan_site_info *kspan_match_site(const struct kspan_match *match)
{
	return match->sites[match->sites[KSPAN_NEW] ? KSPAN_NEW : KSPAN_OLD];
}

#endif /* KSPAN_ANALYSIS_DIFF_COMPARISON_H */
