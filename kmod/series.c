// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "memory.h"
#include "series.h"
#include "site.h"

LIST_HEAD(kspan_live_series);
DEFINE_XARRAY_ALLOC1(kspan_tokens);
static u32 next_token;

static u32 stamp_of(const struct kspan_series *series)
{
	if (series->site->kind == KSPAN_KIND_BETWEEN)
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_UNKNOWN;
	if (series->live_plan & (KSPAN_PLAN_STREAM | KSPAN_PLAN_SUSPENDING))
		return __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_SWITCHES;
	return __KSPAN_ORIGIN_RUNNING | __kspan_epoch;
}

void kspan_series_publish(struct kspan_series *series)
{
	struct kspan_desc *desc;

	for (desc = series->site->descs; desc; desc = desc->twin) {
		WRITE_ONCE(desc->stamp, stamp_of(series));
		WRITE_ONCE(desc->token, series->token ^ KSPAN_TOKEN_SALT);
		/* The bank's plan before its address. Pairs with the load in kspan_desc_bank(). */
		smp_store_release(&desc->bank, series->live ?: kspan_bank_sink);
	}
}

void kspan_series_switch_bank(struct kspan_series *series, struct kspan_bank __percpu *bank,
			      unsigned int plan)
{
	series->live_plan = plan;
	if (bank)
		kspan_bank_plan(bank, stamp_of(series) | __kspan_epoch, plan);
	else
		xa_erase(&kspan_tokens, series->token);
	/* The bank's plan before its address. Pairs with the load in handle_bank(). */
	smp_store_release(&series->live, bank);
	kspan_series_publish(series);
}

static bool has_buckets(const struct kspan_series *series)
{
	return series->site->kind != KSPAN_KIND_LOG;
}

static size_t banks_bytes(const struct kspan_series *series)
{
	return 2 * kspan_bank_bytes(has_buckets(series)) * num_possible_cpus();
}

int kspan_series_provide(struct kspan_series *series)
{
	struct kspan_bank __percpu *first, *second;
	u32 token;

	lockdep_assert_held(&kspan_lock);
	if (series->live)
		return 0;
	if (!kspan_memory_has_room(banks_bytes(series) +
				   (series->totals ? 0 : kspan_totals_bytes())))
		return -EDQUOT;

	series->totals = series->totals ?: kspan_totals_alloc();
	if (!series->totals || xa_alloc_cyclic(&kspan_tokens, &series->token, series, xa_limit_31b,
					       &next_token, GFP_KERNEL) < 0)
		return -ENOMEM;

	token = series->token ^ KSPAN_TOKEN_SALT;
	first = kspan_bank_alloc(series->id, token, has_buckets(series));
	second = kspan_bank_alloc(series->id, token, has_buckets(series));
	if (!first || !second) {
		free_percpu(first);
		free_percpu(second);
		xa_erase(&kspan_tokens, series->token);
		return -ENOMEM;
	}

	kspan_memory_charge(banks_bytes(series));
	series->spare = second;
	list_add_tail(&series->node, &kspan_live_series);
	kspan_series_switch_bank(series, first, KSPAN_PLAN_COUNT);
	return 0;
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
