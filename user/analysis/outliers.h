/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one choice of outliers, for "why", --slowest, the page and the trace export.
 *
 * It takes the slowest selected spans overall, and then the slowest of each site. If the source
 * has the scheduler's events, it also works out where each chosen span's time went.
 */
#ifndef KSPAN_ANALYSIS_OUTLIERS_H
#define KSPAN_ANALYSIS_OUTLIERS_H

#include "analysis/input.h"
#include "analysis/meanwhile.h"
#include "analysis/slowest.h"
#include "analysis/time_split.h"

/* The most that can be asked for, overall or of one site. */
#define KSPAN_MAX_SLOWEST 1000

/* The caller sets the first three fields and zeroes the rest. */
struct kspan_outliers {
	size_t overall;			/* these come first, slowest first */
	size_t per_site;		/* then these, by site in the summary's order */
	size_t limit;			/* on both together; it counts only if @per_site is set */

	struct kspan_slowest chosen;
	uint64_t left_out;		/* spans that were asked for, and did not fit the limit */
	struct kspan_time_split split;	/* of the same spans in the same order; or of none */
	struct kspan_meanwhile meanwhile;	/* likewise */

	struct kspan_input *input;
	struct kspan_idmap of_sites;	/* a struct kspan_slowest for each site */
	struct kspan_stack_cache stacks;
};

void kspan_outliers_attach(struct kspan_outliers *outliers, struct kspan_input *input);

/* Has the input also find what happened inside each chosen span. */
void kspan_outliers_look_inside(struct kspan_outliers *outliers);

/* Has it also find what overlapped each chosen request. */
void kspan_outliers_look_around(struct kspan_outliers *outliers);

/* How many of each site to explain, if nobody has said: ten, or all that passed a threshold. */
static inline size_t kspan_outliers_usual_per_site(const struct kspan_run_info *info)
{
	return info->filter.has_threshold ? KSPAN_MAX_SLOWEST : 10;
}

void kspan_outliers_clear(struct kspan_outliers *outliers);

#endif /* KSPAN_ANALYSIS_OUTLIERS_H */
