/* SPDX-License-Identifier: GPL-2.0 */
/* Where banks are added up: one site's counts on one CPU, for a run or since a reset. */
#ifndef KSPAN_KMOD_TOTALS_H
#define KSPAN_KMOD_TOTALS_H

#include "bank.h"

struct kspan_total {
	struct kspan_counts counts;
	/*
	 * Buckets first to first + nr - 1, each a number in base 128 with its top bit set in all
	 * but its last byte. Most take one byte, so a total is far smaller than a bank.
	 */
	u8 *packed;
	u16 packed_bytes;
	u16 first;
	u16 nr;
	bool used;
};

/* Walks a total's buckets that are not empty, in order. */
struct kspan_bucket_walk {
	const u8 *next_byte;
	u32 next_index;
	u32 end_index;
};

/* Totals come as an array, indexed by CPU, which is charged to the account in memory.h. */
size_t kspan_totals_bytes(void);
struct kspan_total *kspan_totals_alloc(void);

/* As kspan_total_add(), to the total of @cpu. */
void kspan_totals_add(struct kspan_total *totals, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets);

/* These take NULL. */
void kspan_totals_clear(struct kspan_total *totals);
void kspan_totals_free(struct kspan_total *totals);
bool kspan_totals_used(const struct kspan_total *totals);

/* Counts timers that are already in flight as started, so that starts and ends add up from here. */
void kspan_totals_inherit(struct kspan_total *totals, u64 in_flight);

/**
 * kspan_total_add() - Add a quiet bank to a total.
 * @total: the sum so far
 * @counts: from kspan_bank_counts()
 * @buckets: the bank's
 *
 * Short of memory, it leaves out @buckets. The counts are always exact.
 */
void kspan_total_add(struct kspan_total *total, const struct kspan_counts *counts,
		     const u32 *buckets);

void kspan_counts_add(struct kspan_counts *sum, const struct kspan_counts *more);

struct kspan_bucket_walk kspan_total_walk(const struct kspan_total *total);
bool kspan_total_next(struct kspan_bucket_walk *cursor, struct kspan_bucket *bucket);

#endif /* KSPAN_KMOD_TOTALS_H */
