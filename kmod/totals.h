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

/* The same for another total. */
void kspan_total_merge(struct kspan_total *total, const struct kspan_total *more);

void kspan_counts_add(struct kspan_counts *sum, const struct kspan_counts *more);

struct kspan_bucket_walk kspan_total_walk(const struct kspan_total *total);
bool kspan_total_next(struct kspan_bucket_walk *cursor, struct kspan_bucket *bucket);

#endif /* KSPAN_KMOD_TOTALS_H */
