// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/slab.h>

#include "memory.h"
#include "tally.h"

/* A bucket packs into at most ten bytes. */
static_assert(10 * KSPAN_HIST_BUCKETS <= U16_MAX);

size_t kspan_tallies_bytes(void)
{
	return nr_cpu_ids * sizeof(struct kspan_tally);
}

struct kspan_tally *kspan_tallies_alloc(void)
{
	struct kspan_tally *tallies = kspan_zalloc_gently(kspan_tallies_bytes());

	if (tallies)
		kspan_memory_charge(kspan_tallies_bytes());
	return tallies;
}

void kspan_tallies_add(struct kspan_tally *tallies, unsigned int cpu,
		       const struct kspan_counts *counts, const u32 *buckets)
{
	size_t before = tallies[cpu].packed_bytes;

	/* Buckets only ever grow. */
	kspan_tally_add(&tallies[cpu], counts, buckets);
	kspan_memory_charge(tallies[cpu].packed_bytes - before);
}

void kspan_tallies_clear(struct kspan_tally *tallies)
{
	unsigned int cpu;

	for (cpu = 0; tallies && cpu < nr_cpu_ids; cpu++) {
		if (!tallies[cpu].used)
			continue;
		kspan_memory_uncharge(tallies[cpu].packed_bytes);
		kfree(tallies[cpu].packed);
		tallies[cpu] = (struct kspan_tally){};
	}
}

void kspan_tallies_free(struct kspan_tally *tallies)
{
	if (!tallies)
		return;
	kspan_tallies_clear(tallies);
	kspan_memory_uncharge(kspan_tallies_bytes());
	kvfree(tallies);
}

bool kspan_tallies_used(const struct kspan_tally *tallies)
{
	unsigned int cpu;

	for (cpu = 0; tallies && cpu < nr_cpu_ids; cpu++)
		if (tallies[cpu].used)
			return true;
	return false;
}

void kspan_tallies_inherit(struct kspan_tally *tallies, u64 in_flight)
{
	tallies->counts.started += in_flight;
	tallies->used |= !!in_flight;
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

/* Packs the sum of @tally and @buckets from @first to @end. With no @to, only measures it. */
static size_t pack_sum(u8 *to, const struct kspan_tally *tally, const u32 *buckets,
		       u32 first, u32 end)
{
	const u8 *from = tally->packed;
	size_t bytes = 0;
	u32 index;

	for (index = first; index < end; index++) {
		u64 value = buckets[index];

		if (index - tally->first < tally->nr)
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
	if (more->count) {
		sum->min = sum->count ? min(sum->min, more->min) : more->min;
		sum->max = max(sum->max, more->max);
	}
	sum->count += more->count;
	sum->sum_low += more->sum_low;
	sum->sum_high += more->sum_high + (sum->sum_low < more->sum_low);
	sum->invalid += more->invalid;
	sum->started += more->started;
	sum->cancelled += more->cancelled;
	sum->abandoned += more->abandoned;
	sum->lost += more->lost;
	sum->filtered += more->filtered;
	sum->laps += more->laps;
}

void kspan_tally_add(struct kspan_tally *tally, const struct kspan_counts *counts,
		     const u32 *buckets)
{
	u32 first, end;
	size_t bytes;
	u8 *packed;

	tally->used = true;
	kspan_counts_add(&tally->counts, counts);
	if (counts->min == U64_MAX)
		return;

	first = kspan_hist_index(tally->counts.min);
	end = kspan_hist_index(tally->counts.max) + 1;
	bytes = pack_sum(NULL, tally, buckets, first, end);
	packed = kmalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!packed)
		return;
	pack_sum(packed, tally, buckets, first, end);
	kfree(tally->packed);
	tally->packed = packed;
	tally->packed_bytes = bytes;
	tally->first = first;
	tally->nr = end - first;
}

struct kspan_tally_cursor kspan_tally_walk(const struct kspan_tally *tally)
{
	return (struct kspan_tally_cursor){
		.next_byte = tally->packed,
		.next_index = tally->first,
		.end_index = tally->first + tally->nr,
	};
}

bool kspan_tally_next(struct kspan_tally_cursor *cursor, struct kspan_bucket *bucket)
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
