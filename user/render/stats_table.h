/* SPDX-License-Identifier: GPL-2.0 */
/* A summary, as the commands print it. Sites come in the summary's order. */
#ifndef KSPAN_RENDER_STATS_TABLE_H
#define KSPAN_RENDER_STATS_TABLE_H

#include "analysis/budget.h"
#include "analysis/moment.h"
#include "render/json.h"
#include "render/view.h"

enum kspan_result_kind {
	KSPAN_RESULT_SITES,		/* a list, which has log sites and no statistics */
	KSPAN_RESULT_TOTAL,
	KSPAN_RESULT_INTERVAL,		/* a part of a total that will follow */
};

struct kspan_result {
	enum kspan_result_kind kind;
	const struct kspan_summary *summary;
	struct kspan_timespan when;	/* from the start of the run; empty if it is of no run */
	struct kspan_filter filter;	/* of the run's stream */
	const struct kspan_run_info *info;	/* if it is from a capture */
	bool from_events;		/* it is worked out from spans, not statistics */
	uint64_t lost;			/* with @from_events, what the stream lost */
	const struct kspan_pending_list *pending;	/* at the end of its run; or NULL */
	const struct kspan_budgets *budgets;	/* for JSON; or NULL */
	const struct kspan_moment *moment;	/* to show first; or NULL */
	bool continues;			/* it follows an interval, in the same output */
};

void kspan_result_render(const struct kspan_view *view, const struct kspan_result *result);

/* The members of its JSON except for "type", for a caller that has more to add. */
void kspan_result_json(struct kspan_json *json, const struct kspan_view *view,
		       const struct kspan_result *result);

/* The total of an input that has been read, with the description of its capture if it has one. */
struct kspan_result kspan_result_of(const struct kspan_input *input);

#endif /* KSPAN_RENDER_STATS_TABLE_H */
