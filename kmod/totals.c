// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/slab.h>

#include "memory.h"
#include "totals.h"

/* A bucket packs into at most ten bytes. */
static_assert(10 * KSPAN_HIST_LONG_BUCKETS <= U16_MAX);

size_t kspan_totals_bytes(void)
{
	return nr_cpu_ids * sizeof(struct kspan_total);
}

struct kspan_total *kspan_totals_alloc(void)
{
	struct kspan_total *totals = kspan_zalloc_gently(kspan_totals_bytes());

	if (totals)
		kspan_memory_charge(kspan_totals_bytes());
	return totals;
}

void kspan_totals_add(struct kspan_total *totals, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets)
{
	size_t before = totals[cpu].packed_bytes;

	/* Buckets only ever grow. */
	kspan_total_add(&totals[cpu], counts, buckets);
	kspan_memory_charge(totals[cpu].packed_bytes - before);
}

void kspan_totals_clear(struct kspan_total *totals)
{
	unsigned int cpu;

	for (cpu = 0; totals && cpu < nr_cpu_ids; cpu++) {
		if (!totals[cpu].used)
			continue;
		kspan_memory_uncharge(totals[cpu].packed_bytes);
		kfree(totals[cpu].packed);
		totals[cpu] = (struct kspan_total){};
	}
}

void kspan_totals_free(struct kspan_total *totals)
{
	if (!totals)
		return;
	kspan_totals_clear(totals);
	kspan_memory_uncharge(kspan_totals_bytes());
	kvfree(totals);
}

bool kspan_totals_used(const struct kspan_total *totals)
{
	unsigned int cpu;

	for (cpu = 0; totals && cpu < nr_cpu_ids; cpu++)
		if (totals[cpu].used)
			return true;
	return false;
}

void kspan_totals_inherit(struct kspan_total *totals, u64 in_flight)
{
	totals->counts.started += in_flight;
	totals->used |= !!in_flight;
}

static u64 unpack(const u8 **from)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = *(*from)++;
		value |= (u64)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	return value;
}

/* Packs the sum of @total and @buckets from @first to @end. With no @to, only measures it. */
static size_t pack_sum(u8 *to, const struct kspan_total *total, const u32 *buckets,
		       u32 first, u32 end)
{
	const u8 *from = total->packed;
	size_t bytes = 0;
	u32 index;

	for (index = first; index < end; index++) {
		u64 value = buckets[index];

		if (index - total->first < total->nr)
			value += unpack(&from);
		do {
			if (to)
				to[bytes] = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
			bytes++;
			value >>= 7;
		} while (value);
	}
	return bytes;
}

void kspan_counts_add(struct kspan_counts *sum, const struct kspan_counts *more)
{
	unsigned int i;

	if (more->count) {
		sum->min = sum->count ? min(sum->min, more->min) : more->min;
		sum->max = max(sum->max, more->max);
	}
	sum->count += more->count;
	sum->sum_low += more->sum_low;
	sum->sum_high += more->sum_high + (sum->sum_low < more->sum_low);
	for (i = 0; i < KSPAN_NR_COUNTERS; i++)
		kspan_counters_of(sum)[i] += kspan_counters_of(more)[i];
}

void kspan_total_add(struct kspan_total *total, const struct kspan_counts *counts,
		     const u32 *buckets)
{
	u32 first, end;
	size_t bytes;
	u8 *packed;

	total->used = true;
	kspan_counts_add(&total->counts, counts);
	if (counts->min == U64_MAX)
		return;

	first = kspan_hist_long_index(total->counts.min);
	end = kspan_hist_long_index(total->counts.max) + 1;
	bytes = pack_sum(NULL, total, buckets, first, end);
	packed = kmalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!packed)
		return;
	pack_sum(packed, total, buckets, first, end);
	kfree(total->packed);
	total->packed = packed;
	total->packed_bytes = bytes;
	total->first = first;
	total->nr = end - first;
}

struct kspan_bucket_walk kspan_total_walk(const struct kspan_total *total)
{
	return (struct kspan_bucket_walk){
		.next_byte = total->packed,
		.next_index = total->first,
		.end_index = total->first + total->nr,
	};
}

bool kspan_total_next(struct kspan_bucket_walk *cursor, struct kspan_bucket *bucket)
{
	while (cursor->next_index < cursor->end_index) {
		*bucket = (struct kspan_bucket){
			.index = cursor->next_index++,
			.count = unpack(&cursor->next_byte),
		};
		if (bucket->count)
			return true;
	}
	return false;
}
