// SPDX-License-Identifier: GPL-2.0
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "clock.h"
#include "memory.h"
#include "stats.h"

struct workqueue_struct *kspan_workqueue;

DEFINE_XARRAY_ALLOC1(kspan_tokens);
static u32 next_token;

static void relieve_banks(struct work_struct *work);
static DECLARE_DELAYED_WORK(relief, relieve_banks);

/* In a second no CPU can take a bank from full to wrapped: that takes 2^29 spans. */
static void schedule_relief(void)
{
	queue_delayed_work(kspan_workqueue, &relief, HZ);
}

static void relieve_banks(struct work_struct *work)
{
	bool full = false, counting = false;
	struct kspan_row *row;

	mutex_lock(&kspan_lock);
	kspan_for_each_row(row) {
		if (!row->on)
			continue;
		counting = true;
		full = full || kspan_bank_full(row->live);
		cond_resched();
	}
	if (full)
		kspan_stats_cut(false, NULL);
	if (counting)
		schedule_relief();
	mutex_unlock(&kspan_lock);
}

static u32 stamp_of(const struct kspan_row *row)
{
	if (row->kind == KSPAN_KIND_BETWEEN)
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_UNKNOWN;
	if (row->live_plan & (KSPAN_PLAN_STREAM | KSPAN_PLAN_DROWSY))
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_SWITCHES;
	return __KSPAN_ORIGIN_RUNNING | __kspan_epoch;
}

void kspan_stats_publish(struct kspan_row *row)
{
	struct kspan_site *site;

	for (site = row->sites; site; site = site->twin) {
		WRITE_ONCE(site->stamp, stamp_of(row));
		WRITE_ONCE(site->token, row->token ^ KSPAN_TOKEN_SALT);
		/* The bank's plan before its address. Pairs with the load in kspan_site_bank(). */
		smp_store_release(&site->bank, row->live ?: kspan_bank_sink);
	}
}

static void make_live(struct kspan_row *row, struct kspan_bank __percpu *bank,
		      unsigned int plan)
{
	row->live_plan = plan;
	if (bank)
		kspan_bank_plan(bank, stamp_of(row) | __kspan_epoch, plan);
	/* The bank's plan before its address. Pairs with the load in token_bank(). */
	smp_store_release(&row->live, bank);
	kspan_stats_publish(row);
}

static bool has_buckets(const struct kspan_row *row)
{
	return row->kind != KSPAN_KIND_LOG;
}

static size_t banks_bytes(const struct kspan_row *row)
{
	size_t one = offsetof(struct kspan_bank, buckets[has_buckets(row) * KSPAN_HIST_BUCKETS]);

	return 2 * ALIGN(one, __alignof__(struct kspan_bank)) * num_possible_cpus();
}

int kspan_stats_provide(struct kspan_row *row)
{
	struct kspan_bank __percpu *first, *second;

	lockdep_assert_held(&kspan_lock);
	schedule_relief();
	if (row->live)
		return 0;
	if (!kspan_memory_has_room(banks_bytes(row) + (row->totals ? 0 : kspan_tallies_bytes())))
		return -EDQUOT;

	row->totals = row->totals ?: kspan_tallies_alloc();
	if (!row->totals || xa_alloc_cyclic(&kspan_tokens, &row->token, row, xa_limit_31b,
					    &next_token, GFP_KERNEL) < 0)
		return -ENOMEM;
	first = kspan_bank_alloc(row->id, row->token ^ KSPAN_TOKEN_SALT, has_buckets(row));
	second = kspan_bank_alloc(row->id, row->token ^ KSPAN_TOKEN_SALT, has_buckets(row));
	if (!first || !second) {
		free_percpu(first);
		free_percpu(second);
		xa_erase(&kspan_tokens, row->token);
		return -ENOMEM;
	}
	kspan_memory_charge(banks_bytes(row));
	row->spare = second;
	make_live(row, first, KSPAN_PLAN_COUNT);
	return 0;
}

/* Returns whether the row now has a bank that is going quiet. */
static bool flip(struct kspan_row *row)
{
	bool used = kspan_bank_used(row->live);

	/* With its module gone, only a timer that is still in flight can reach a row. */
	if (!row->owner && (row->kind != KSPAN_KIND_TIMER || (!used && !row->in_flight)))
		row->retire = true;
	if (!used && !row->retire && row->plan == row->live_plan)
		return false;

	row->quiet = row->live;
	if (row->retire)
		xa_erase(&kspan_tokens, row->token);
	make_live(row, row->retire ? NULL : row->spare, row->plan);
	return true;
}

static void fold_cpu(struct kspan_row *row, unsigned int cpu)
{
	struct kspan_bank *bank = per_cpu_ptr(row->quiet, cpu);
	struct kspan_counts counts;
	struct kspan_watch *watch;

	if (!kspan_bank_counts(bank, &counts))
		return;
	kspan_tallies_add(row->totals, cpu, &counts, bank->buckets);
	list_for_each_entry(watch, &row->watches, node)
		if (watch->counting)
			kspan_tallies_add(watch->tallies, cpu, &counts, bank->buckets);
	/* A timer's start is never in a later bank than its end, so the sum is never negative. */
	if (row->kind == KSPAN_KIND_TIMER)
		row->in_flight += counts.started - counts.count - counts.invalid -
				  counts.cancelled - counts.abandoned;
	kspan_bank_clear(bank);
}

static void fold(struct kspan_row *row)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		fold_cpu(row, cpu);
	if (row->retire) {
		free_percpu(row->spare);
		free_percpu(row->quiet);
		kspan_memory_uncharge(banks_bytes(row));
		row->quiet = NULL;
		row->in_flight = 0;
		row->retire = false;
	}
	row->spare = row->quiet;
	row->quiet = NULL;
}

void kspan_stats_cut(bool hurry, struct kspan_anchor *at)
{
	struct kspan_row *row;
	bool flipped = false;

	lockdep_assert_held(&kspan_lock);
	if (at)
		kspan_clock_anchor(at);
	kspan_for_each_row(row) {
		if (row->live && flip(row))
			flipped = true;
		cond_resched();
	}
	if (!flipped)
		return;

	if (hurry)
		synchronize_rcu_expedited();
	else
		synchronize_rcu();

	kspan_for_each_row(row) {
		if (row->quiet)
			fold(row);
		cond_resched();
	}
}

int kspan_stats_init(void)
{
	kspan_workqueue = alloc_workqueue("kspan", WQ_UNBOUND, 0);
	if (!kspan_workqueue)
		return -ENOMEM;
	kspan_bank_sink = kspan_bank_alloc(0, 0, false);
	if (!kspan_bank_sink) {
		destroy_workqueue(kspan_workqueue);
		return -ENOMEM;
	}
	return 0;
}

void kspan_stats_exit(void)
{
	cancel_delayed_work_sync(&relief);
	destroy_workqueue(kspan_workqueue);
	xa_destroy(&kspan_tokens);
	free_percpu(kspan_bank_sink);
}
