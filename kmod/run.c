// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "memory.h"
#include "run.h"
#include "stats.h"
#include "suspend.h"

LIST_HEAD(kspan_standing_rules);

static LIST_HEAD(runs);		/* starting or running */
static bool traced;

/* @level is for a log site, where @rule sets none. */
static bool passes(const struct kspan_rule *rule, const struct kspan_row *row, u8 level)
{
	if (!rule || row->kind != KSPAN_KIND_LOG)
		return rule;
	return kspan_log_type_level(row->names.log_type) >=
	       (rule->log_level ?: level ?: KSPAN_LEVEL_INFO);
}

static bool asks_for(const struct kspan_run *run, const struct kspan_row *row)
{
	return (row->kind != KSPAN_KIND_LOG || run->stream) &&
	       passes(kspan_rules_find(&run->rules, &row->names), row, row->standing_level);
}

bool kspan_run_missed(const struct kspan_run *run, const struct kspan_row *row)
{
	return row->refused && asks_for(run, row);
}

static bool run_selects(const struct kspan_run *run, const struct kspan_row *row)
{
	if (run->follows)
		return row->enabled;
	if (kspan_row_watch(row, run))
		return true;
	/* The standing level counts as the run or the module begins, and not later. */
	if (row->kind == KSPAN_KIND_LOG && run->state != KSPAN_RUN_STARTING && row->planned)
		return false;
	return asks_for(run, row);
}

static int add_watch(struct kspan_row *row, const struct kspan_run *run)
{
	struct kspan_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch)
		return -ENOMEM;
	watch->tallies = kspan_tallies_alloc();
	if (!watch->tallies) {
		kfree(watch);
		return -ENOMEM;
	}
	watch->run = run;
	watch->counting = run->state == KSPAN_RUN_RUNNING;
	list_add(&watch->node, &row->watches);
	return 0;
}

static int serve_run(struct kspan_row *row, const struct kspan_run *run)
{
	int err = kspan_stats_provide(row);

	if (!err && run->stream)
		err = kspan_stream_announce(run->stream, row);
	if (!err && !run->follows && !kspan_row_watch(row, run))
		err = add_watch(row, run);
	if (err)
		return err;
	row->wanted = true;
	if (run->stream)
		row->plan |= kspan_filter_plan();
	return 0;
}

static unsigned int least_plan(const struct kspan_row *row)
{
	if (kspan_suspend.near)
		return KSPAN_PLAN_GENERAL | KSPAN_PLAN_DROWSY;
	/* Only its two readings can show that such a span crossed a sleep. */
	if (row->kind == KSPAN_KIND_BETWEEN && kspan_suspend.wakes)
		return KSPAN_PLAN_GENERAL;
	return traced ? KSPAN_PLAN_GENERAL : KSPAN_PLAN_COUNT;
}

static int plan_row(struct kspan_row *row)
{
	const struct kspan_rule *standing = kspan_rules_find(&kspan_standing_rules, &row->names);
	const struct kspan_run *run;
	int err = 0;

	row->enabled = passes(standing, row, KSPAN_LEVEL_DEFAULT);
	row->standing_level = standing ? standing->log_level : KSPAN_LEVEL_DEFAULT;
	row->wanted = false;
	row->plan = least_plan(row);
	/* A run that has missed some of a site's spans must still be told so. */
	row->refused = row->refused && kspan_open_runs;
	if (!row->owner && !row->live)
		return 0;

	if (row->enabled) {
		err = kspan_stats_provide(row);
		row->wanted = !err;
	}
	list_for_each_entry(run, &runs, node) {
		if (!run_selects(run, row))
			continue;
		err = serve_run(row, run) ?: err;
	}
	row->planned = true;
	row->refused = row->refused || err;
	return err;
}

static void explain_refusals(unsigned int over_limit, unsigned int unallocated)
{
	if (over_limit)
		pr_warn_ratelimited("refused %u sites, over the limit memory_mb=%u; raise it and enable them again, select fewer, or reset those that are off\n",
				    over_limit, kspan_memory_limit_mb());
	if (unallocated)
		pr_warn_ratelimited("refused %u sites, as the kernel is out of memory; select fewer, or reset those that are off\n",
				    unallocated);
}

void kspan_apply(bool hurry, struct kspan_anchor *at)
{
	unsigned int over_limit = 0, unallocated = 0;
	struct kspan_row *row;

	lockdep_assert_held(&kspan_lock);

	/* Patching is slow, so it happens outside the cuts that bound a run. */
	kspan_for_each_row(row) {
		int err = plan_row(row);

		if (err == -EDQUOT)
			over_limit++;
		else if (err)
			unallocated++;
		if (row->wanted && row->owner)
			kspan_row_switch(row, true);
		cond_resched();
	}
	kspan_stats_cut(hurry, at);
	kspan_for_each_row(row)
		if (!row->wanted)
			kspan_row_switch(row, false);
	explain_refusals(over_limit, unallocated);
}

static bool enabled_in_vain(const struct kspan_row *row)
{
	return row->enabled && row->owner && !row->on;
}

static bool was_refused_any(const struct kspan_rule *rule)
{
	const struct kspan_row *row;

	kspan_for_each_row(row) {
		if (enabled_in_vain(row) && kspan_rule_match(rule, &row->names))
			return true;
		cond_resched();
	}
	return false;
}

int kspan_standing_add(const struct kspan_rule *rule, bool selects)
{
	int err;

	mutex_lock(&kspan_lock);
	err = kspan_rules_add(&kspan_standing_rules, rule, selects);
	if (!err)
		kspan_apply(false, NULL);
	if (!err && selects && was_refused_any(rule))
		err = -ENOMEM;
	mutex_unlock(&kspan_lock);
	return err;
}

void kspan_set_traced(bool in_use)
{
	mutex_lock(&kspan_lock);
	traced = in_use;
	kspan_apply(false, NULL);
	mutex_unlock(&kspan_lock);
}

void kspan_totals_reset(const struct kspan_rule *rule)
{
	struct kspan_row *row;

	mutex_lock(&kspan_lock);
	kspan_for_each_row(row)
		if (row->live && !row->on && list_empty(&row->watches) &&
		    kspan_rule_match(rule, &row->names))
			row->retire = true;
	kspan_stats_cut(false, NULL);
	kspan_for_each_row(row) {
		if (!kspan_rule_match(rule, &row->names))
			continue;
		kspan_tallies_clear(row->totals);
		if (row->live) {
			kspan_tallies_inherit(row->totals, row->in_flight);
		} else {
			kspan_tallies_free(row->totals);
			row->totals = NULL;
		}
		cond_resched();
	}
	kspan_rows_reap();
	mutex_unlock(&kspan_lock);
}

void kspan_run_init(struct kspan_run *run, bool follows)
{
	*run = (struct kspan_run){ .state = KSPAN_RUN_NEW, .follows = follows };
	INIT_LIST_HEAD(&run->rules);
}

int kspan_run_select(struct kspan_run *run, const struct kspan_rule *rule)
{
	return run->state == KSPAN_RUN_NEW ? kspan_rules_add(&run->rules, rule, true) : -EALREADY;
}

static void set_state(struct kspan_run *run, enum kspan_run_state state)
{
	struct kspan_row *row;

	run->state = state;
	kspan_for_each_row(row) {
		struct kspan_watch *watch = kspan_row_watch(row, run);

		if (!watch)
			continue;
		watch->counting = state == KSPAN_RUN_RUNNING;
		if (watch->counting)
			kspan_tallies_inherit(watch->tallies, row->in_flight);
	}
}

int kspan_run_start(struct kspan_run *run, const struct kspan_filter *filter)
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
	list_add_tail(&run->node, &runs);
	kspan_apply(false, &run->cut_at);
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
		kspan_stats_cut(hurry, &run->cut_at);
		return;
	}
	list_del(&run->node);
	kspan_apply(hurry, &run->cut_at);
	set_state(run, KSPAN_RUN_STOPPED);
	if (run->stream)
		kspan_stream_finish(run->stream);
}

static void remove_watches(struct kspan_run *run)
{
	struct kspan_row *row;

	kspan_for_each_row(row) {
		struct kspan_watch *watch = kspan_row_watch(row, run);

		if (!kspan_open_runs && !enabled_in_vain(row))
			row->refused = false;
		if (!watch)
			continue;
		list_del(&watch->node);
		kspan_tallies_free(watch->tallies);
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
		kspan_rows_reap();
		mutex_unlock(&kspan_lock);
	}
	if (run->stream)
		kspan_stream_close(run->stream);
	kspan_rules_clear(&run->rules);
}

void kspan_runs_exit(void)
{
	static const struct kspan_rule all = { .max_detail = KSPAN_DETAIL_ALL };

	kspan_rules_clear(&kspan_standing_rules);
	kspan_totals_reset(&all);
}
