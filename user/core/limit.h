/* SPDX-License-Identifier: GPL-2.0 */
/* The one grammar of triggers and budgets: [SELECTOR] [FIGURE] OP TIME, or [SELECTOR] error. */
#ifndef KSPAN_CORE_LIMIT_H
#define KSPAN_CORE_LIMIT_H

#include "core/clock.h"
#include "core/site.h"

#define KSPAN_LIMIT_BYTES	400	/* of its text, with the NUL */
#define KSPAN_LIMIT_WHOLE	UINT32_C(100000000)	/* the share of p100 */

enum kspan_limit_figure {
	KSPAN_LIMIT_SPAN,		/* none was named */
	KSPAN_LIMIT_PENDING,
	KSPAN_LIMIT_ERROR,		/* it has no operator and no time */
	KSPAN_LIMIT_MEAN,
	KSPAN_LIMIT_MAX,
	KSPAN_LIMIT_PERCENTILE,
};

struct kspan_limit {
	char text[KSPAN_LIMIT_BYTES];	/* as it was typed, less the blanks around it */
	char figure_name[16];		/* in lower case; or empty */
	struct kspan_rule rule;
	enum kspan_limit_figure figure;
	uint32_t share;			/* a percentile's, out of KSPAN_LIMIT_WHOLE */
	bool is_above;			/* its operator is > or >= */
	bool or_equal;
	int64_t ps;
};

/* Returns NULL, or what is wrong with @text, to follow it and a colon. */
const char *kspan_limit_parse(struct kspan_limit *limit, const char *text);

/* A stage counts only if the limit names it and not its scope, which has its time too. */
bool kspan_limit_selects(const struct kspan_limit *limit, const struct kspan_site_info *site);

/* Whether a time lies on the upper side: it fires a trigger, or it is over a budget. */
static inline bool kspan_limit_is_exceeded(const struct kspan_limit *limit, int64_t ps)
{
	return ps > limit->ps || (ps == limit->ps && limit->is_above == limit->or_equal);
}

/* The fewest cycles that do. */
uint64_t kspan_limit_cycles(const struct kspan_limit *limit, const struct kspan_clock *clock);

#endif /* KSPAN_CORE_LIMIT_H */
