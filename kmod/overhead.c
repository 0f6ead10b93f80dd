// SPDX-License-Identifier: GPL-2.0
/* Measures what an empty scope reads and what it costs, with warm caches and with cold ones. */
#include <kspan.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "clock.h"
#include "internal.h"
#include "memory.h"
#include "totals.h"

#define BATCH_PASSES	1000	/* between chances to reschedule */
#define COLD_PASSES	33
#define SWEEP_BYTES	SZ_8M	/* several times the caches that any core has to itself */

/*
 * These descriptors take the real hot path. They are not in the table of sites, so no reader sees
 * them.
 */
static struct kspan_desc outer_site, empty_site;

static int switch_on(struct kspan_desc *desc)
{
	desc->bank = kspan_bank_alloc(0, 0, 0, 0, true);
	if (!desc->bank)
		return -ENOMEM;
	desc->stamp = __KSPAN_ORIGIN_RUNNING | READ_ONCE(kspan_epoch);
	kspan_bank_plan(desc->bank, desc->stamp, KSPAN_PLAN_COUNT);
	desc->stamp |= kspan_clock_stamp();
	static_branch_enable(&desc->key);
	return 0;
}

/* Only this task passes through the site, so its bank is quiet already. */
static void switch_off(struct kspan_desc *desc, struct kspan_total *total)
{
	unsigned int cpu;

	if (!desc->bank)
		return;
	static_branch_disable(&desc->key);
	for_each_possible_cpu(cpu) {
		const struct kspan_bank *bank = per_cpu_ptr(desc->bank, cpu);
		struct kspan_counts counts;

		if (kspan_bank_counts(bank, &counts))
			kspan_total_add(total, &counts, bank->buckets);
	}
	free_percpu(desc->bank);
	desc->bank = NULL;
}

static noinline void pass_empty_scopes(unsigned int passes)
{
	__KSPAN_SCOPE(&outer_site);

	while (passes--) {
		__KSPAN_SCOPE(&empty_site);
		barrier();
	}
}

/* Short of memory a total loses buckets, and its median would be wrong. */
static int check_buckets(const struct kspan_total *total)
{
	struct kspan_bucket_walk cursor = kspan_total_walk(total);
	struct kspan_bucket bucket;
	u64 count = 0;

	while (kspan_total_next(&cursor, &bucket))
		count += bucket.count;
	return count == total->counts.count ? 0 : -ENOMEM;
}

static u64 median_of(const struct kspan_total *total)
{
	struct kspan_bucket_walk cursor = kspan_total_walk(total);
	struct kspan_bucket bucket;
	u64 below = 0;

	while (kspan_total_next(&cursor, &bucket) && bucket.index < KSPAN_HIST_LONG_BEYOND) {
		below += bucket.count;
		if (2 * below >= total->counts.count)
			return clamp(kspan_hist_middle(bucket.index), total->counts.min,
				     total->counts.max);
	}
	return total->counts.min;
}

int kspan_overhead_warm(struct kspan_calibrate_req *req)
{
	struct kspan_total outer = {}, empty = {};
	int err = switch_on(&outer_site) ?: switch_on(&empty_site);
	u64 left = req->passes;

	while (!err && left) {
		unsigned int passes = min_t(u64, left, BATCH_PASSES);

		preempt_disable();
		pass_empty_scopes(passes);
		preempt_enable();
		left -= passes;
		cond_resched();
		if (fatal_signal_pending(current))
			err = -EINTR;
	}
	switch_off(&empty_site, &empty);
	switch_off(&outer_site, &outer);
	err = err ?: check_buckets(&empty);

	req->passes = empty.counts.count;
	req->outer_cycles = outer.counts.sum_low;
	req->min_cycles = empty.counts.min;
	req->median_cycles = median_of(&empty);
	req->backward_steps = empty.counts.invalid;
	kfree(outer.packed);
	kfree(empty.packed);
	return err;
}

static void sweep_caches(const u8 *memory)
{
	size_t at;

	for (at = 0; at < SWEEP_BYTES; at += L1_CACHE_BYTES)
		READ_ONCE(memory[at]);
}

/* It waits for a miss to be served, even with clock=fast. */
static __always_inline u64 settled_cycles(void)
{
	__kspan_fence();
	return kspan_cycles();
}

/* Returns what the scope took, beyond the two readings around it. */
static noinline u64 pass_one_empty_scope(void)
{
	u64 first, before, after;

	settled_cycles();	/* The readings' own misses are not the scope's. */
	first = settled_cycles();
	before = settled_cycles();
	{
		__KSPAN_SCOPE(&empty_site);
		barrier();
	}
	after = settled_cycles();
	return max_t(s64, (after - before) - (before - first), 0);
}

static int compare_cycles(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

int kspan_overhead_cold(struct kspan_calibrate_req *req)
{
	u8 *memory = kspan_zalloc_gently(SWEEP_BYTES);
	int err = memory ? switch_on(&empty_site) : -ENOMEM;
	struct kspan_total empty = {};
	u64 costs[COLD_PASSES] = {};
	unsigned int pass;

	for (pass = 0; !err && pass < COLD_PASSES; pass++) {
		migrate_disable();
		sweep_caches(memory);
		costs[pass] = pass_one_empty_scope();
		migrate_enable();
		cond_resched();
	}
	switch_off(&empty_site, &empty);
	kvfree(memory);
	err = err ?: check_buckets(&empty);

	sort(costs, COLD_PASSES, sizeof(*costs), compare_cycles, NULL);
	req->cold_cost_cycles = costs[COLD_PASSES / 2];
	req->cold_median_cycles = empty.counts.count ? median_of(&empty) : 0;
	kfree(empty.packed);
	return err;
}
