/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which sites are on, and what becomes of their spans.
 *
 * Two kinds of rule select sites. The standing rules come from "kspan enable", debugfs and the
 * enable= parameter, and last until they are changed. A run's rules last as long as the run.
 * Whenever either kind changes, a driver is loaded, tracing starts or the system prepares to
 * suspend, kspan_plan_apply() works out every site's plan again and puts it into effect with a cut.
 */
#ifndef KSPAN_KMOD_PLAN_H
#define KSPAN_KMOD_PLAN_H

#include "rule.h"
#include "stream.h"

enum kspan_run_state {
	KSPAN_RUN_NEW,			/* rules can still be added */
	KSPAN_RUN_STARTING,		/* during the cut that begins it */
	KSPAN_RUN_RUNNING,
	KSPAN_RUN_STOPPED,		/* its last totals and records can still be read */
};

/* One reader's measurement. run.c takes it through those states. */
struct kspan_run {
	struct list_head node;		/* in kspan_runs */
	enum kspan_run_state state;
	struct list_head rules;
	bool standing;			/* it streams what is enabled, with no rules or totals */
	struct kspan_stream *stream;	/* or NULL; set once, at the start */
	struct kspan_anchor cut_at;	/* the time of its latest cut */
};

/* kspan_lock guards both lists. The second has the runs that are starting or running. */
extern struct list_head kspan_standing_rules;
extern struct list_head kspan_runs;

/* Whether any driver with a tag has been loaded. It too is guarded by kspan_lock. */
extern bool kspan_tags_are_used;

/*
 * These three take kspan_lock. If a site that the rule selects is refused, kspan_standing_add()
 * keeps the rule and returns -ENOMEM.
 */
int kspan_standing_add(const struct kspan_rule *rule, bool selects, u32 flags);
void kspan_sites_reset(const struct kspan_rule *rule);
void kspan_set_traced(bool in_use);

/* Whether the run wants a site that was refused, and so must be told of it. */
bool kspan_run_missed(const struct kspan_run *run, const struct kspan_site *site);

/* Whether the site is enabled and loaded, but is off for lack of memory. */
static inline bool kspan_site_lacks_banks(const struct kspan_site *site)
{
	return site->enabled && site->owner && !site->on;
}

/**
 * kspan_plan_apply() - Switch every site as the rules now ask, with a cut.
 * @hurry: as for kspan_cut()
 * @at: as for kspan_cut()
 *
 * A site that gets no memory is marked as refused, and the kernel log says why. The
 * others are still switched.
 *
 * Context: kspan_lock held. It sleeps.
 */
void kspan_plan_apply(bool hurry, struct kspan_anchor *at);

/*
 * Switches off the finders, and frees the stacks, that no plan needs any more. It may cut, so it is
 * not part of a run's end.
 *
 * Context: kspan_lock held. It sleeps.
 */
void kspan_plan_settle(void);

/* Frees the standing rules and all sites. No driver or run may remain. */
void kspan_plan_exit(void);

#endif /* KSPAN_KMOD_PLAN_H */
