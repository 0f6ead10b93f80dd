/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a run. The caller serialises the calls on any one run. */
#ifndef KSPAN_KMOD_RUN_H
#define KSPAN_KMOD_RUN_H

#include "plan.h"

void kspan_run_init(struct kspan_run *run, bool standing);
int kspan_run_select(struct kspan_run *run, const struct kspan_rule *rule, u32 flags);

/* With a @filter, the run also takes the stream. Both of these take kspan_lock. */
int kspan_run_start(struct kspan_run *run, const struct kspan_span_filter *filter);
void kspan_run_destroy(struct kspan_run *run);

/* Brings a started run's totals up to date, under kspan_lock. @flags are KSPAN_SNAPSHOT_*. */
void kspan_run_cut(struct kspan_run *run, u32 flags);

#endif /* KSPAN_KMOD_RUN_H */
