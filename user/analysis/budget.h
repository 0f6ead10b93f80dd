/* SPDX-License-Identifier: GPL-2.0 */
/* Holds the statistics of sites against a budget. */
#ifndef KSPAN_ANALYSIS_BUDGET_H
#define KSPAN_ANALYSIS_BUDGET_H

#include "analysis/pending.h"
#include "core/limit.h"

/* From best to worst. A budget's is the worst of its sites'. */
enum kspan_verdict {
	KSPAN_VERDICT_KEPT,
	KSPAN_VERDICT_UNSURE,		/* what is not known of some spans could decide it */
	KSPAN_VERDICT_BROKEN,
	KSPAN_VERDICT_UNFIRED,		/* no site that it selects has a span */
};

struct kspan_budgets {
	const struct kspan_limit *items;
	size_t len;
	const struct kspan_summary *summary;
	const struct kspan_clock *clock;
	const struct kspan_pending_list *pending;	/* or NULL */
	/* Where the summary is made from spans: how many it lacks at most, or UINT64_MAX. */
	uint64_t unseen;
};

struct kspan_judgement {
	enum kspan_verdict verdict;
	int64_t ps;			/* the figure, or -1 if only a pending pass counts */
	uint64_t over_least;		/* how many spans were over the limit */
	uint64_t over_most;
	uint64_t allowed;		/* how many may be, unless the figure is the mean */
	uint64_t pending_over;		/* passes that are over it already, for max */
};

/* Returns false if @budget does not select that site, or there is nothing to judge. */
bool kspan_budget_judge(const struct kspan_budgets *budgets, const struct kspan_limit *budget,
			const struct kspan_entry *entry, struct kspan_judgement *judgement);

enum kspan_verdict kspan_budget_verdict(const struct kspan_budgets *budgets,
					const struct kspan_limit *budget);

#endif /* KSPAN_ANALYSIS_BUDGET_H */
