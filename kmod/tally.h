/* SPDX-License-Identifier: GPL-2.0 */
/* Where banks are added up: one site's counts on one CPU, for a run or since a reset. */
#ifndef KSPAN_KMOD_TALLY_H
#define KSPAN_KMOD_TALLY_H

#include "bank.h"

struct kspan_tally {
	struct kspan_counts counts;
	/*
	 * Buckets first to first + nr - 1, each a number in base 128 with its top
	 * bit set in all but its last byte. Most take one byte, which is what lets
	 * two banks and 64-bit totals share 12 KiB.
	 */
	u8 *packed;
	u16 packed_bytes;
	u16 first;
	u16 nr;
	bool used;
};

/* Walks a tally's buckets that are not empty, in order. */
struct kspan_tally_cursor {
	const u8 *next_byte;
	u32 next_index;
	u32 end_index;
};

/* Tallies come as an array, indexed by CPU, which is charged to the account in memory.h. */
size_t kspan_tallies_bytes(void);
struct kspan_tally *kspan_tallies_alloc(void);

/* As kspan_tally_add(), to the tally of @cpu. */
void kspan_tallies_add(struct kspan_tally *tallies, unsigned int cpu,
		       const struct kspan_counts *counts, const u32 *buckets);

/* These take NULL. */
void kspan_tallies_clear(struct kspan_tally *tallies);
void kspan_tallies_free(struct kspan_tally *tallies);
bool kspan_tallies_used(const struct kspan_tally *tallies);

/* Counts timers that are already in flight as started, so that the books balance from here. */
void kspan_tallies_inherit(struct kspan_tally *tallies, u64 in_flight);

/**
 * kspan_tally_add() - Add a quiet bank to a tally.
 * @tally: the sum so far
 * @counts: from kspan_bank_counts()
 * @buckets: the bank's
 *
 * Short of memory, it leaves out @buckets. The counts are always exact.
 */
void kspan_tally_add(struct kspan_tally *tally, const struct kspan_counts *counts,
		     const u32 *buckets);

void kspan_counts_add(struct kspan_counts *sum, const struct kspan_counts *more);

struct kspan_tally_cursor kspan_tally_walk(const struct kspan_tally *tally);
bool kspan_tally_next(struct kspan_tally_cursor *cursor, struct kspan_bucket *bucket);

#endif /* KSPAN_KMOD_TALLY_H */
