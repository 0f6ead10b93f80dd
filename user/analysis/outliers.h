/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one choice of outliers, for "why", --slowest, the page and the trace export.
 *
 * It takes the slowest selected spans overall, then the slowest with each set of tags, and then the
 * slowest of each site. If the source has the scheduler's events, it also works out where each
 * chosen span's time went.
 */
#ifndef KSPAN_ANALYSIS_OUTLIERS_H
#define KSPAN_ANALYSIS_OUTLIERS_H

#include "analysis/input.h"
#include "analysis/meanwhile.h"
#include "analysis/slowest.h"
#include "analysis/time_split.h"

/* The most that can be asked for, overall or of one site. */
#define KSPAN_MAX_SLOWEST 1000
#define KSPAN_USUAL_PER_SITE 10

/* What comes before all others, if the capture has a trigger. */
enum kspan_lead {
	KSPAN_LEAD_NONE,
	KSPAN_LEAD_FIRED,		/* the span or the pending pass that fired */
	/* That, or else the span that ended nearest to the trigger. */
	KSPAN_LEAD_NEAREST,
};

/* The caller sets the first five fields and zeroes the rest. */
struct kspan_outliers {
	size_t overall;			/* these come first, slowest first */
	size_t tag_sets;		/* then the slowest of each of at most this many */
	size_t per_site;		/* then these, by site in the summary's order */
	size_t limit;			/* on all; it and @tag_sets need @per_site */
	enum kspan_lead leads_with;

	struct kspan_slowest chosen;
	bool has_lead;			/* the first of those is there for the trigger */
	bool lead_is_open;		/* it never ended, and is taken up to the trigger */
	uint64_t left_out;		/* spans that were asked for, and did not fit the limit */
	struct kspan_time_split split;	/* of the same spans in the same order; or of none */
	struct kspan_meanwhile meanwhile;	/* likewise */

	struct kspan_input *input;
	struct kspan_idmap of_sites;	/* a struct kspan_slowest for each site */
	struct kspan_idmap of_tags;	/* and for each set of tags, by its serial */
	struct kspan_stack_cache stacks;
	struct kspan_slow lead;
};

void kspan_outliers_attach(struct kspan_outliers *outliers, struct kspan_input *input);

/* Whether a span may be chosen. A slow stage is shown inside its scope instead. */
static inline bool kspan_outliers_wants(const struct kspan_outliers *outliers,
					const struct kspan_event *event)
{
	return kspan_input_wants(outliers->input, event) &&
	       !kspan_site_is_stage(kspan_input_site(outliers->input, event->span.site));
}

/* The two steps of the first sweep, for a caller that has no replay. @self is the outliers. */
int kspan_outliers_offer(void *self, const struct kspan_event *event);
int kspan_outliers_choose(void *self);

/* Has the input also find what happened inside each chosen span. */
void kspan_outliers_look_inside(struct kspan_outliers *outliers);

/* Has it also find what overlapped each chosen request. */
void kspan_outliers_look_around(struct kspan_outliers *outliers);

/* How many of each site to explain, if nobody has said: ten, or all that passed a threshold. */
static inline size_t kspan_outliers_usual_per_site(const struct kspan_run_info *info)
{
	return info->filter.has_threshold ? KSPAN_MAX_SLOWEST : KSPAN_USUAL_PER_SITE;
}

void kspan_outliers_clear(struct kspan_outliers *outliers);

#endif /* KSPAN_ANALYSIS_OUTLIERS_H */
