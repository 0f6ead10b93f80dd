/* SPDX-License-Identifier: GPL-2.0 */
/* Watches a live run's events for the conditions of --when. */
#ifndef KSPAN_ANALYSIS_TRIGGERS_H
#define KSPAN_ANALYSIS_TRIGGERS_H

#include "analysis/input.h"

#define KSPAN_MAX_TRIGGERS 1000

/* The caller sets the first nine fields, and zeroes the rest. */
struct kspan_triggers {
	const struct kspan_run_info *info;
	const struct kspan_limit *conditions;
	size_t nr_conditions;
	const struct kspan_query *query;	/* which whatever fires must meet too */
	uint64_t before;		/* the cycles from the start of a window to its trigger */
	uint64_t after;			/* the cycles from a trigger to the end of its window */
	size_t most;
	uint64_t now;			/* the latest MARK, and at first the start of the run */
	uint64_t last_cut;		/* likewise */

	/*
	 * All but the @from and @limit_mib of each. They are in the order in which they were seen.
	 */
	struct kspan_trigger *fired;
	size_t nr_fired;
	size_t room;
	uint64_t cut_before;		/* the last */
	const struct kspan_limit *lost;	/* one that a span met which the stream lost; or NULL */
	struct kspan_idmap sites;	/* the shortest span of each that may fire */
};

/* Each of these returns 0 or -ENOMEM. The first takes any event but a span or a PENDING. */
int kspan_triggers_take(struct kspan_triggers *triggers, const struct kspan_event *event);
int kspan_triggers_take_spans(struct kspan_triggers *triggers, const struct kspan_event *spans,
			      size_t len);

/* For a pass that the cut at @cut_at has listed. */
int kspan_triggers_take_pending(struct kspan_triggers *triggers,
				const struct kspan_pending *pending, uint64_t cut_at);

/* Fires for a cause that has no site. */
int kspan_triggers_fire(struct kspan_triggers *triggers, enum kspan_trigger_cause cause,
			uint64_t at);

/* Whether @condition could ever fire for that site. */
bool kspan_trigger_watches(const struct kspan_limit *condition, const struct kspan_site_info *site);

void kspan_triggers_clear(struct kspan_triggers *triggers);

#endif /* KSPAN_ANALYSIS_TRIGGERS_H */
