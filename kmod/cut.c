// SPDX-License-Identifier: GPL-2.0
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "clock.h"
#include "combinations.h"
#include "cut.h"
#include "internal.h"
#include "tokens.h"

struct workqueue_struct *kspan_workqueue;

static void cut_full_banks(struct work_struct *work);
static DECLARE_DELAYED_WORK(overflow_work, cut_full_banks);

/* No CPU can take a bank from full to overflowed in one second, since that takes 2^29 spans. */
void kspan_cut_guard_banks(void)
{
	queue_delayed_work(kspan_workqueue, &overflow_work, HZ);
}

static void cut_full_banks(struct work_struct *work)
{
	bool full = false, counting = false;
	struct kspan_series *series;

	mutex_lock(&kspan_lock);
	list_for_each_entry(series, &kspan_live_series, node) {
		if (!series->site->on)
			continue;
		counting = true;
		full = full || kspan_bank_full(series->live);
		cond_resched();
	}
	if (full)
		kspan_cut(false, NULL);
	kspan_combinations_care();
	if (kspan_finders_switch_off() || counting)
		kspan_cut_guard_banks();
	mutex_unlock(&kspan_lock);
}

/* Returns whether the series now has a bank that is going quiet. */
static bool swap_banks(struct kspan_series *series)
{
	const struct kspan_site *site = series->site;
	bool used = kspan_bank_used(series->live);

	/* Once its module has gone, only a timer that is still in flight can reach a series. */
	if (!site->owner && (site->kind != KSPAN_KIND_TIMER || (!used && !series->in_flight)))
		series->retire = true;
	if (!used && !READ_ONCE(series->has_tags) && !series->retire &&
	    site->plan == series->live_plan)
		return false;

	series->quiet = series->live;
	kspan_series_switch_bank(series, series->retire ? NULL : series->spare, site->plan);
	return true;
}

static void fold(struct kspan_series *series)
{
	kspan_series_add_bank(series, 0, series->quiet);
	/* A timer may have started just as its series gave back its banks, and end in new ones. */
	series->in_flight = max_t(s64, series->in_flight, 0);
	if (series->retire) {
		kspan_series_free_banks(series);
	} else {
		series->spare = series->quiet;
		series->quiet = NULL;
	}
}

void kspan_cut(bool hurry, struct kspan_anchor *at)
{
	struct kspan_series *series, *next;
	bool swapped = false;

	lockdep_assert_held(&kspan_lock);
	kspan_combinations_before_cut();
	if (at)
		kspan_clock_anchor(at);
	list_for_each_entry(series, &kspan_live_series, node) {
		if (swap_banks(series))
			swapped = true;
		cond_resched();
	}
	if (!swapped)
		return;

	if (hurry)
		synchronize_rcu_expedited();
	else
		synchronize_rcu();

	kspan_combinations_fold();
	list_for_each_entry_safe(series, next, &kspan_live_series, node) {
		if (series->quiet)
			fold(series);
		cond_resched();
	}
}

int kspan_cut_init(void)
{
	kspan_workqueue = alloc_workqueue("kspan", WQ_UNBOUND, 0);
	if (!kspan_workqueue)
		return -ENOMEM;
	kspan_bank_sink = kspan_bank_alloc(0, 0, 0, 0, false);
	if (!kspan_bank_sink || kspan_tokens_init()) {
		free_percpu(kspan_bank_sink);
		destroy_workqueue(kspan_workqueue);
		return -ENOMEM;
	}
	return 0;
}

void kspan_cut_exit(void)
{
	cancel_delayed_work_sync(&overflow_work);
	kspan_combinations_exit();
	destroy_workqueue(kspan_workqueue);
	kspan_tokens_exit();
	free_percpu(kspan_bank_sink);
}
