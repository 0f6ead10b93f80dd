// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "bank.h"
#include "box.h"
#include "local.h"

/* No pass has this origin, since it lacks __KSPAN_ORIGIN_RUNNING. */
#define NO_ORIGIN 1

#define CHECK_PLACE(name, of, kinds) \
	static_assert(offsetof(struct kspan_bank, name) == \
		      offsetof(struct kspan_bank, counters[KSPAN_COUNTER(name)]));
KSPAN_COUNTERS(CHECK_PLACE)

struct kspan_bank __percpu *kspan_bank_sink __read_mostly;

struct kspan_bank __percpu *kspan_bank_alloc(u32 site_id, u32 token, u32 label, u8 side,
					     bool has_buckets)
{
	struct kspan_bank __percpu *bank;
	unsigned int cpu;

	/*
	 * To this allocator, __GFP_NOFAIL means only that a fatal signal does not end the
	 * wait for its mutex. Without it, killing one reader could refuse a site to all.
	 */
	bank = __alloc_percpu_gfp(kspan_bank_bytes(has_buckets), __alignof__(struct kspan_bank),
				  GFP_KERNEL | __GFP_NOWARN | __GFP_NOFAIL);
	if (!bank)
		return NULL;
	for_each_possible_cpu(cpu) {
		struct kspan_bank *own = per_cpu_ptr(bank, cpu);

		own->site_id = site_id;
		own->token = token;
		own->label = label;
		own->side = side;
		own->min = U64_MAX;
	}
	return bank;
}

void kspan_bank_plan(struct kspan_bank __percpu *bank, u32 stamp, unsigned int plan)
{
	const bool is_general = plan & (KSPAN_PLAN_GENERAL | KSPAN_PLAN_NESTED | KSPAN_PLAN_KEPT);
	const bool is_quiet = !(plan & (KSPAN_PLAN_STREAM | KSPAN_PLAN_GENERAL));
	const bool is_entered = plan == (KSPAN_PLAN_STREAM | KSPAN_PLAN_NESTED);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kspan_bank *own = per_cpu_ptr(bank, cpu);

		own->plan = plan;
		own->quiet_origin = is_quiet ? stamp | cpu : 0;
		own->nested_origin = 0;
		own->kept_origin = 0;
		own->entered_origin = is_entered ? stamp | cpu : 0;
		if (plan & KSPAN_PLAN_KEPT) {
			/* The short path takes it for granted that its CPU has a box. */
			own->kept_origin = kspan_box_of(cpu) ? own->quiet_origin : 0;
			own->quiet_origin = plan & KSPAN_PLAN_STREAM ? 0 : U32_MAX;
		} else if (plan & KSPAN_PLAN_NESTED) {
			own->nested_origin = own->quiet_origin;
			own->quiet_origin = U32_MAX;
		}
		if (plan & KSPAN_PLAN_STREAM)
			own->stream_origin = is_general ? NO_ORIGIN : stamp | cpu;
		else
			own->stream_origin = 0;
	}
}

static bool counted_any(const struct kspan_bank *bank)
{
	unsigned int i;

	for (i = 0; i < KSPAN_NR_COUNTERS; i++)
		if (kspan_remote_read(&bank->counters[i]))
			return true;
	return kspan_remote_read(&bank->count);
}

bool kspan_bank_used(struct kspan_bank __percpu *bank)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (counted_any(per_cpu_ptr(bank, cpu)))
			return true;
	return false;
}

bool kspan_bank_full(struct kspan_bank __percpu *bank)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (kspan_remote_read(&per_cpu_ptr(bank, cpu)->count) >= KSPAN_BANK_FULL_COUNT)
			return true;
	return false;
}

bool kspan_bank_counts(const struct kspan_bank *bank, struct kspan_counts *counts)
{
	u64 sum_low = bank->sum + (bank->sum_long << 32);

	*counts = (struct kspan_counts){
		.count = bank->count,
		.sum_low = sum_low,
		.sum_high = (bank->sum_long >> 32) + (sum_low < bank->sum),
		.min = bank->min,
		.max = bank->max_long ?: bank->ceiling,
	};
	memcpy(kspan_counters_of(counts), bank->counters, sizeof(bank->counters));
	return counted_any(bank);
}

void kspan_bank_clear(struct kspan_bank *bank)
{
	/* A bank with no min had no span. That includes a log site's, which has no buckets. */
	u32 buckets = bank->min == U64_MAX ? 0 :
		      kspan_hist_long_index(bank->max_long ?: bank->ceiling) + 1;

	memset((void *)bank + offsetof(struct kspan_bank, count), 0,
	       offsetof(struct kspan_bank, buckets[buckets]) - offsetof(struct kspan_bank, count));
	bank->min = U64_MAX;
}
