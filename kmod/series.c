// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "clock.h"
#include "memory.h"
#include "nest.h"
#include "series.h"
#include "site.h"
#include "tokens.h"

LIST_HEAD(kspan_live_series);

/* What a pass's origin has besides its CPU. */
static u32 origin_of(const struct kspan_series *series)
{
	if (series->kind == KSPAN_KIND_BETWEEN)
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_UNKNOWN | kspan_epoch;
	return __KSPAN_ORIGIN_RUNNING | kspan_epoch |
	       (series->live_plan & KSPAN_PLAN_STREAM ? KSPAN_ORIGIN_OF_STREAMED : 0) |
	       (series->live_plan & KSPAN_PLAN_NESTED ? KSPAN_ORIGIN_OF_NESTED : 0);
}

static u32 stamp_of(const struct kspan_series *series)
{
	if (series->kind == KSPAN_KIND_BETWEEN)
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_UNKNOWN;
	if (series->live_plan & (KSPAN_PLAN_SUSPENDING | KSPAN_PLAN_PENDING) ||
	    (series->live_plan & KSPAN_PLAN_STREAM && series->live_plan & KSPAN_PLAN_NESTED))
		return origin_of(series) | KSPAN_STAMP_ENTER;
	return origin_of(series) | kspan_clock_stamp();
}

void kspan_series_publish(struct kspan_series *series)
{
	struct kspan_desc *desc;

	for (desc = series->site->descs; desc; desc = desc->twin) {
		WRITE_ONCE(desc->stamp, stamp_of(series));
		WRITE_ONCE(desc->token, series->token);
		/* The bank's plan before its address. Pairs with the load in kspan_desc_bank(). */
		smp_store_release(&desc->bank, series->live ?: kspan_bank_sink);
	}
}

void kspan_series_switch_bank(struct kspan_series *series, struct kspan_bank __percpu *bank,
			      unsigned int plan)
{
	series->live_plan = plan;
	if (bank)
		kspan_bank_plan(bank, origin_of(series), plan);
	/* The bank's plan before its address. Pairs with the load in kspan_series_bank(). */
	smp_store_release(&series->live, bank);
	kspan_series_publish(series);
}

static bool has_buckets(const struct kspan_series *series)
{
	return series->kind != KSPAN_KIND_LOG;
}

static size_t banks_bytes(const struct kspan_series *series)
{
	return 2 * kspan_bank_bytes(has_buckets(series)) * num_possible_cpus();
}

int kspan_series_provide(struct kspan_series *series)
{
	struct kspan_bank __percpu *first, *second;
	u32 label = series->site->key_label;

	lockdep_assert_held(&kspan_lock);
	if (series->live)
		return 0;
	if (!kspan_memory_has_room(banks_bytes(series) +
				   (series->ledger ? 0 : kspan_ledger_bytes())))
		return -EDQUOT;

	series->ledger = series->ledger ?: kspan_ledger_alloc();
	if (!series->ledger || (!series->token && kspan_token_give(series)))
		return -ENOMEM;

	first = kspan_bank_alloc(series->id, series->token, label, 0, has_buckets(series));
	second = kspan_bank_alloc(series->id, series->token, label, 1, has_buckets(series));
	if (!first || !second) {
		free_percpu(first);
		free_percpu(second);
		return -ENOMEM;
	}

	kspan_memory_charge(banks_bytes(series));
	series->spare = second;
	series->provided_at = kspan_cycles();
	series->forgot_at = series->provided_at;
	list_add_tail(&series->node, &kspan_live_series);
	kspan_series_switch_bank(series, first, KSPAN_PLAN_COUNT);
	return 0;
}

void kspan_series_add(struct kspan_series *series, u32 tags, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets)
{
	struct kspan_watch *watch;

	kspan_ledger_add(series->ledger, tags, cpu, counts, buckets);
	list_for_each_entry(watch, &series->watches, node)
		if (watch->counting)
			kspan_ledger_add(watch->ledger, tags, cpu, counts, buckets);

	/* A timer ends at most once, and never in an earlier bank than it starts in. */
	if (series->kind == KSPAN_KIND_TIMER)
		series->in_flight += counts->started - counts->count - counts->invalid -
				     counts->cancelled - counts->abandoned;
}

void kspan_series_add_bank(struct kspan_series *series, u32 tags, struct kspan_bank __percpu *bank)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kspan_bank *own = per_cpu_ptr(bank, cpu);
		struct kspan_counts counts;

		if (!kspan_bank_counts(own, &counts))
			continue;
		if (series->kind == KSPAN_KIND_STAGE && own->plan & KSPAN_PLAN_NESTED) {
			const u64 cost = kspan_cost_for_reader(counts.count *
							       kspan_nest_costs.stage);

			counts.nested_cost += cost;
			counts.covered += cost;
		}
		kspan_series_add(series, tags, cpu, &counts, own->buckets);
		kspan_bank_clear(own);
	}
}

void kspan_series_free_banks(struct kspan_series *series)
{
	free_percpu(series->spare);
	free_percpu(series->quiet);
	kspan_memory_uncharge(banks_bytes(series));
	list_del(&series->node);
	series->spare = NULL;
	series->quiet = NULL;
	series->in_flight = 0;
	atomic_long_set(&series->unlisted, 0);
	series->retire = false;
}

struct kspan_watch *kspan_series_watch(const struct kspan_series *series,
				       const struct kspan_run *run)
{
	struct kspan_watch *watch;

	list_for_each_entry(watch, &series->watches, node)
		if (watch->run == run)
			return watch;
	return NULL;
}
