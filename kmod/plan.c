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

#include "box.h"
#include "clock.h"
#include "combinations.h"
#include "cut.h"
#include "depot.h"
#include "flight.h"
#include "internal.h"
#include "memory.h"
#include "nest.h"
#include "plan.h"

LIST_HEAD(kspan_standing_rules);

LIST_HEAD(kspan_runs);
bool kspan_tags_are_used;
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
	watch->ledger = kspan_ledger_alloc();
	if (!watch->ledger) {
		kfree(watch);
		return -ENOMEM;
	}
	watch->run = run;
	watch->counting = run->state == KSPAN_RUN_RUNNING;
	list_add(&watch->node, &site->series.watches);
	return 0;
}

/* What a rule's flags add to the plan of a site that it selects. */
static unsigned int plan_of_rule(const struct kspan_rule *rule, const struct kspan_site *site)
{
	const u32 flags = kspan_rule_flags(rule);

	if (site->kind == KSPAN_KIND_SCOPE && flags & KSPAN_RULE_PENDING)
		return KSPAN_PLAN_GENERAL | KSPAN_PLAN_PENDING;
	return flags & KSPAN_RULE_STACKS ? KSPAN_PLAN_STACKS : 0;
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
	site->plan |= plan_of_rule(kspan_rules_find(&run->rules, &site->names), site);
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
		site->plan |= plan_of_rule(standing, site) |
			      (kspan_box_bytes() ? KSPAN_PLAN_KEPT : 0);
	}
	list_for_each_entry(run, &kspan_runs, node) {
		if (!run_selects(run, site))
			continue;
		err = serve_run(site, run) ?: err;
	}
	if (site->kind != KSPAN_KIND_TIMER)
		site->plan &= ~KSPAN_PLAN_STACKS;
	if (site->key_label && !site->wanted)
		site->plan |= KSPAN_PLAN_NO_STARTS;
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

/* The hot path's shared tables are allocated when the first site that uses them is wanted. */
static void provide_tables(void)
{
	bool has_flights = false, has_tags = false, has_stacks = false;
	const struct kspan_site *site;

	kspan_for_each_site(site) {
		if (!site->wanted)
			continue;
		has_flights |= site->kind == KSPAN_KIND_TIMER || site->plan & KSPAN_PLAN_PENDING;
		has_tags |= kspan_tags_are_used && BIT(site->kind) & KSPAN_KINDS_NAMED;
		has_stacks |= site->plan & KSPAN_PLAN_STACKS;
	}
	if (has_flights)
		kspan_flights_provide();
	if (has_tags)
		kspan_combinations_provide();
	if (has_stacks)
		kspan_depot_set_wanted(true);
}

static bool is_nested(const struct kspan_site *site)
{
	return site->wanted && BIT(site->kind) & KSPAN_KINDS_NESTED;
}

/* A scope that is on with no other and no lock has nothing to correct, and so has no frame. */
static bool needs_frames(void)
{
	const struct kspan_site *site;
	unsigned int nr = 0;

	kspan_for_each_site(site)
		nr += (is_nested(site) || (site->wanted && site->place)) && site->owner;
	return nr > 1;
}

static void plan_frames(void)
{
	struct kspan_site *site;

	if (!needs_frames() || !kspan_nest_start())
		return;
	kspan_for_each_site(site)
		if (is_nested(site))
			site->plan |= KSPAN_PLAN_NESTED;
}

void kspan_plan_apply(bool hurry, struct kspan_anchor *at)
{
	unsigned int over_limit = 0, unallocated = 0;
	struct kspan_site *site;

	lockdep_assert_held(&kspan_lock);
	kspan_for_each_site(site) {
		int err = plan_site(site);

		if (err == -EDQUOT)
			over_limit++;
		else if (err)
			unallocated++;
		cond_resched();
	}
	provide_tables();
	plan_frames();

	/* Patching is slow, so it happens outside the cuts that bound a run. */
	kspan_finders_switch_on();
	kspan_for_each_site(site) {
		if (site->wanted && site->owner) {
			kspan_site_switch(site, true);
			kspan_cut_guard_banks();
		}
	}
	kspan_cut(hurry, at);
	kspan_for_each_site(site)
		if (!site->wanted)
			kspan_site_switch(site, false);
	explain_refusals(over_limit, unallocated);
}

void kspan_plan_settle(void)
{
	const struct kspan_site *site;
	bool has_stacks = false, has_frames = false;

	kspan_for_each_site(site) {
		has_stacks |= site->wanted && site->plan & KSPAN_PLAN_STACKS;
		has_frames |= site->owner && site->plan & KSPAN_PLAN_NESTED;
	}
	if (!has_frames)
		kspan_nest_stop();
	if (!has_stacks && !kspan_open_runs)
		kspan_depot_set_wanted(false);
	if (kspan_finders_switch_off())
		kspan_cut_guard_banks();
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

int kspan_standing_add(const struct kspan_rule *rule, bool selects, u32 flags)
{
	int err;

	mutex_lock(&kspan_lock);
	err = kspan_rules_add(&kspan_standing_rules, rule, selects, flags);
	if (!err) {
		kspan_plan_apply(false, NULL);
		kspan_plan_settle();
	}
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

/*
 * Nothing tells a request that was freed while it ran from one that is slow, so a reset forgets
 * both. A run's starts and ends must add up, so a site that one is watching is left as it is.
 */
static bool begin_reset(struct kspan_series *series)
{
	if (!series->live || !list_empty(&series->watches))
		return false;
	series->retire = !series->site->on;
	if (series->kind != KSPAN_KIND_TIMER)
		return false;
	series->in_flight -= atomic_long_xchg(&series->unlisted, 0);
	WRITE_ONCE(series->forgot_at, kspan_cycles());
	series->is_forgetting = true;
	return true;
}

void kspan_sites_reset(const struct kspan_rule *rule)
{
	bool has_timers = false;
	struct kspan_site *site;

	mutex_lock(&kspan_lock);
	kspan_for_each_site(site)
		if (kspan_rule_match(rule, &site->names))
			has_timers |= begin_reset(&site->series);
	if (has_timers)
		kspan_flights_forget();
	kspan_cut(false, NULL);
	kspan_for_each_site(site) {
		if (!kspan_rule_match(rule, &site->names))
			continue;
		site->series.is_forgetting = false;
		kspan_ledger_clear(site->series.ledger);
		if (site->series.live) {
			kspan_ledger_inherit(site->series.ledger, site->series.in_flight);
		} else {
			kspan_ledger_free(site->series.ledger);
			site->series.ledger = NULL;
		}
		cond_resched();
	}
	kspan_sites_reap();
	kspan_combinations_drop_unused();
	kspan_plan_settle();
	mutex_unlock(&kspan_lock);
}

void kspan_plan_exit(void)
{
	static const struct kspan_rule all = { .max_detail = KSPAN_DETAIL_ALL };

	kspan_rules_clear(&kspan_standing_rules);
	kspan_sites_reset(&all);
	kspan_nest_exit();
}
