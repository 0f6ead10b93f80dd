// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the rules to the sites. plan.h describes the rules and the states of a run.
 *
 * A change takes effect in three steps. Each site's plan is worked out, and those that are now
 * wanted are switched on. A cut then makes every new plan live at once. Only after that are the
 * other sites switched off, so that patching never falls inside a run.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "clock.h"
#include "cut.h"
#include "memory.h"
#include "plan.h"

LIST_HEAD(kspan_standing_rules);

LIST_HEAD(kspan_runs);
static bool traced;

/* @level is for a log site, where @rule sets none. */
static bool passes(const struct kspan_rule *rule, const struct kspan_site *site, u8 level)
{
	if (!rule || site->kind != KSPAN_KIND_LOG)
		return rule;
	return kspan_log_type_level(site->names.log_type) >=
	       (rule->log_level ?: level ?: KSPAN_LEVEL_INFO);
}

static bool asks_for(const struct kspan_run *run, const struct kspan_site *site)
{
	return (site->kind != KSPAN_KIND_LOG || run->stream) &&
	       passes(kspan_rules_find(&run->rules, &site->names), site, site->standing_level);
}

bool kspan_run_missed(const struct kspan_run *run, const struct kspan_site *site)
{
	return site->refused && asks_for(run, site);
}

static bool run_selects(const struct kspan_run *run, const struct kspan_site *site)
{
	if (run->standing)
		return site->enabled;
	if (kspan_series_watch(&site->series, run))
		return true;
	/* The standing level counts as the run or the module begins, and not later. */
	if (site->kind == KSPAN_KIND_LOG && run->state != KSPAN_RUN_STARTING && site->planned)
		return false;
	return asks_for(run, site);
}

static int add_watch(struct kspan_site *site, const struct kspan_run *run)
{
	struct kspan_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch)
		return -ENOMEM;
	watch->totals = kspan_totals_alloc();
	if (!watch->totals) {
		kfree(watch);
		return -ENOMEM;
	}
	watch->run = run;
	watch->counting = run->state == KSPAN_RUN_RUNNING;
	list_add(&watch->node, &site->series.watches);
	return 0;
}

static int serve_run(struct kspan_site *site, const struct kspan_run *run)
{
	int err = kspan_series_provide(&site->series);

	if (!err && run->stream)
		err = kspan_stream_announce(run->stream, site);
	if (!err && !run->standing && !kspan_series_watch(&site->series, run))
		err = add_watch(site, run);
	if (err)
		return err;
	site->wanted = true;
	if (run->stream)
		site->plan |= kspan_filter_plan();
	return 0;
}

static unsigned int least_plan(const struct kspan_site *site)
{
	if (kspan_suspend.suspending)
		return KSPAN_PLAN_GENERAL | KSPAN_PLAN_SUSPENDING;
	/* Only its two readings can show that such a span crossed a suspend. */
	if (site->kind == KSPAN_KIND_BETWEEN && kspan_suspend.wakes)
		return KSPAN_PLAN_GENERAL;
	return traced ? KSPAN_PLAN_GENERAL : KSPAN_PLAN_COUNT;
}

static int plan_site(struct kspan_site *site)
{
	const struct kspan_rule *standing = kspan_rules_find(&kspan_standing_rules, &site->names);
	const struct kspan_run *run;
	int err = 0;

	site->enabled = passes(standing, site, KSPAN_LEVEL_DEFAULT);
	site->standing_level = standing ? standing->log_level : KSPAN_LEVEL_DEFAULT;
	site->wanted = false;
	site->plan = least_plan(site);
	/* A run that has missed some of a site's spans must still be told so. */
	site->refused = site->refused && kspan_open_runs;
	if (!site->owner && !site->series.live)
		return 0;

	if (site->enabled) {
		err = kspan_series_provide(&site->series);
		site->wanted = !err;
	}
	list_for_each_entry(run, &kspan_runs, node) {
		if (!run_selects(run, site))
			continue;
		err = serve_run(site, run) ?: err;
	}
	site->planned = true;
	site->refused = site->refused || err;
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

void kspan_plan_apply(bool hurry, struct kspan_anchor *at)
{
	unsigned int over_limit = 0, unallocated = 0;
	struct kspan_site *site;

	lockdep_assert_held(&kspan_lock);

	/* Patching is slow, so it happens outside the cuts that bound a run. */
	kspan_for_each_site(site) {
		int err = plan_site(site);

		if (err == -EDQUOT)
			over_limit++;
		else if (err)
			unallocated++;
		if (site->wanted && site->owner) {
			kspan_site_switch(site, true);
			kspan_cut_guard_banks();
		}
		cond_resched();
	}
	kspan_cut(hurry, at);
	kspan_for_each_site(site)
		if (!site->wanted)
			kspan_site_switch(site, false);
	explain_refusals(over_limit, unallocated);
}

static bool was_refused_any(const struct kspan_rule *rule)
{
	const struct kspan_site *site;

	kspan_for_each_site(site) {
		if (kspan_site_lacks_banks(site) && kspan_rule_match(rule, &site->names))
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
		kspan_plan_apply(false, NULL);
	if (!err && selects && was_refused_any(rule))
		err = -ENOMEM;
	mutex_unlock(&kspan_lock);
	return err;
}

void kspan_set_traced(bool in_use)
{
	mutex_lock(&kspan_lock);
	traced = in_use;
	kspan_plan_apply(false, NULL);
	mutex_unlock(&kspan_lock);
}

void kspan_sites_reset(const struct kspan_rule *rule)
{
	struct kspan_site *site;

	mutex_lock(&kspan_lock);
	kspan_for_each_site(site)
		if (site->series.live && !site->on && list_empty(&site->series.watches) &&
		    kspan_rule_match(rule, &site->names))
			site->series.retire = true;
	kspan_cut(false, NULL);
	kspan_for_each_site(site) {
		if (!kspan_rule_match(rule, &site->names))
			continue;
		kspan_totals_clear(site->series.totals);
		if (site->series.live) {
			kspan_totals_inherit(site->series.totals, site->series.in_flight);
		} else {
			kspan_totals_free(site->series.totals);
			site->series.totals = NULL;
		}
		cond_resched();
	}
	kspan_sites_reap();
	mutex_unlock(&kspan_lock);
}

void kspan_plan_exit(void)
{
	static const struct kspan_rule all = { .max_detail = KSPAN_DETAIL_ALL };

	kspan_rules_clear(&kspan_standing_rules);
	kspan_sites_reset(&all);
}
