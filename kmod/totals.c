// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/slab.h>

#include "totals.h"

/* A bucket packs into at most ten bytes. */
static_assert(10 * KSPAN_HIST_LONG_BUCKETS <= U16_MAX);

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

/* Buckets to add: those of a bank, or else those of a total. */
struct addend {
	const u32 *buckets;
	const struct kspan_total *total;
};

/* Packs the sum of @total and @more from @first to @end. With no @to, only measures it. */
static size_t pack_sum(u8 *to, const struct kspan_total *total, struct addend more, u32 first,
		       u32 end)
{
	const u8 *from = total->packed, *also = more.total ? more.total->packed : NULL;
	size_t bytes = 0;
	u32 index;

	for (index = first; index < end; index++) {
		u64 value = more.buckets ? more.buckets[index] : 0;

		if (index - total->first < total->nr)
			value += unpack(&from);
		if (also && index - more.total->first < more.total->nr)
			value += unpack(&also);
		do {
			if (to)
				to[bytes] = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
			bytes++;
			value >>= 7;
		} while (value);
	}
	return bytes;
}

/* The counts have been added already, so their min and max say which buckets are in use. */
static void add_buckets(struct kspan_total *total, struct addend more)
{
	u32 first = kspan_hist_long_index(total->counts.min);
	u32 end = kspan_hist_long_index(total->counts.max) + 1;
	size_t bytes = pack_sum(NULL, total, more, first, end);
	u8 *packed = kmalloc(bytes, GFP_KERNEL | __GFP_NOWARN);

	if (!packed)
		return;
	pack_sum(packed, total, more, first, end);
	kfree(total->packed);
	total->packed = packed;
	total->packed_bytes = bytes;
	total->first = first;
	total->nr = end - first;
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
	total->used = true;
	kspan_counts_add(&total->counts, counts);
	if (counts->min != U64_MAX)
		add_buckets(total, (struct addend){ .buckets = buckets });
}

void kspan_total_merge(struct kspan_total *total, const struct kspan_total *more)
{
	total->used = true;
	kspan_counts_add(&total->counts, &more->counts);
	if (more->packed)
		add_buckets(total, (struct addend){ .total = more });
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
