/* SPDX-License-Identifier: GPL-2.0 */
/* Who wants which sites: the standing rules and the runs. This decides what is on. */
#ifndef KSPAN_KMOD_RUN_H
#define KSPAN_KMOD_RUN_H

#include "rule.h"
#include "stream.h"

enum kspan_run_state {
	KSPAN_RUN_NEW,
	KSPAN_RUN_STARTING,
	KSPAN_RUN_RUNNING,
	KSPAN_RUN_STOPPED,
};

struct kspan_run {
	struct list_head node;
	enum kspan_run_state state;
	struct list_head rules;
	bool follows;			/* has no rules or tallies, and streams what is enabled */
	struct kspan_stream *stream;	/* or NULL; set once, at the start */
	struct kspan_anchor cut_at;	/* its latest cut */
};

extern struct list_head kspan_standing_rules;	/* under kspan_lock */

/* These take kspan_lock. Adding gives ENOMEM, with the rule standing, if its site was refused. */
int kspan_standing_add(const struct kspan_rule *rule, bool selects);
void kspan_totals_reset(const struct kspan_rule *rule);
void kspan_set_traced(bool in_use);

/* The caller serialises the calls on one run. These take kspan_lock too. */
void kspan_run_init(struct kspan_run *run, bool follows);
int kspan_run_select(struct kspan_run *run, const struct kspan_rule *rule);
void kspan_run_destroy(struct kspan_run *run);

/* With a @filter, the run takes the stream. */
int kspan_run_start(struct kspan_run *run, const struct kspan_filter *filter);

/* The rest need it held. */

/* Whether the run wants a site that was refused, and so must be told of it. */
bool kspan_run_missed(const struct kspan_run *run, const struct kspan_row *row);

/* Brings a started run's tallies up to date. @flags are KSPAN_SNAPSHOT_*, and may stop it. */
void kspan_run_cut(struct kspan_run *run, u32 flags);

/**
 * kspan_apply() - Switch every site as the rules now ask, with a cut.
 * @hurry: as for kspan_stats_cut()
 * @at: likewise
 *
 * A site that gets no memory is marked refused, and the kernel log says why. The
 * others are switched anyway.
 */
void kspan_apply(bool hurry, struct kspan_anchor *at);

/* Frees the rules and all rows. No driver or run may remain. */
void kspan_runs_exit(void);

#endif /* KSPAN_KMOD_RUN_H */
