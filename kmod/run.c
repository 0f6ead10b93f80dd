// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a run through its states; plan.h lists them.
 *
 * A run begins and ends at a cut. In between, each series that the run selects has a watch, to
 * which every cut adds what it folds. A snapshot of the run moves those totals out to the reader.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "cut.h"
#include "run.h"

void kspan_run_init(struct kspan_run *run, bool standing)
{
	*run = (struct kspan_run){ .state = KSPAN_RUN_NEW, .standing = standing };
	INIT_LIST_HEAD(&run->rules);
}

int kspan_run_select(struct kspan_run *run, const struct kspan_rule *rule, u32 flags)
{
	if (run->state != KSPAN_RUN_NEW)
		return -EALREADY;
	return kspan_rules_add(&run->rules, rule, true, flags);
}

static void set_state(struct kspan_run *run, enum kspan_run_state state)
{
	struct kspan_site *site;

	run->state = state;
	kspan_for_each_site(site) {
		struct kspan_watch *watch = kspan_series_watch(&site->series, run);

		if (!watch)
			continue;
		watch->counting = state == KSPAN_RUN_RUNNING;
		if (watch->counting)
			kspan_ledger_inherit(watch->ledger, site->series.in_flight);
	}
}

int kspan_run_start(struct kspan_run *run, const struct kspan_span_filter *filter)
{
	if (run->state != KSPAN_RUN_NEW)
		return -EALREADY;
	if (filter) {
		struct kspan_stream *opened = kspan_stream_open(filter);

		if (IS_ERR(opened))
			return PTR_ERR(opened);
		/* Its set-up before its address. Pairs with the acquire in stream_of(). */
		smp_store_release(&run->stream, opened);
	}

	/* What the first cut folds ended before the run, so the watches skip it. */
	mutex_lock(&kspan_lock);
	run->state = KSPAN_RUN_STARTING;
	list_add_tail(&run->node, &kspan_runs);
	kspan_plan_apply(false, &run->cut_at);
	set_state(run, KSPAN_RUN_RUNNING);
	kspan_open_runs++;
	mutex_unlock(&kspan_lock);
	return 0;
}

void kspan_run_cut(struct kspan_run *run, u32 flags)
{
	bool hurry = flags & KSPAN_SNAPSHOT_HURRY;

	if (run->state != KSPAN_RUN_RUNNING)
		return;
	if (!(flags & KSPAN_SNAPSHOT_STOP)) {
		kspan_cut(hurry, &run->cut_at);
		return;
	}
	list_del(&run->node);
	kspan_plan_apply(hurry, &run->cut_at);
	set_state(run, KSPAN_RUN_STOPPED);
	if (run->stream)
		kspan_stream_finish(run->stream);
}

static void remove_watches(struct kspan_run *run)
{
	struct kspan_site *site;

	kspan_for_each_site(site) {
		struct kspan_watch *watch = kspan_series_watch(&site->series, run);

		if (!kspan_open_runs && !kspan_site_lacks_banks(site))
			site->refused = false;
		if (!watch)
			continue;
		list_del(&watch->node);
		kspan_ledger_free(watch->ledger);
		kfree(watch);
		cond_resched();
	}
}

void kspan_run_destroy(struct kspan_run *run)
{
	if (run->state != KSPAN_RUN_NEW) {
		mutex_lock(&kspan_lock);
		kspan_run_cut(run, KSPAN_SNAPSHOT_STOP);
		kspan_open_runs--;
		remove_watches(run);
		kspan_plan_settle();
		kspan_sites_reap();
		mutex_unlock(&kspan_lock);
	}
	if (run->stream)
		kspan_stream_close(run->stream);
	kspan_rules_clear(&run->rules);
}
