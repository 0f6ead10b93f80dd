// SPDX-License-Identifier: GPL-2.0
/*
 * The table of cells is open addressed. A writer takes the first cell in its sequence that has its
 * key or is free. A cut frees cells at any place in a sequence, so one key may get two, which does
 * no harm, since they are only ever added up.
 *
 * As the table fills, a span goes without its bucket, which leaves all but the percentiles exact.
 * The last part of the table is kept for the sites' remainders.
 */
#include <linux/bitfield.h>
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "cells.h"
#include "combinations.h"
#include "memory.h"
#include "tokens.h"

/* A key. Those of one combination, side and CPU sort together. */
#define KEY_WHAT	GENMASK_ULL(10, 0)	/* a bucket, or one of the two below */
#define KEY_CPU		GENMASK_ULL(26, 11)
#define KEY_SIDE	BIT_ULL(27)
#define KEY_OTHER	BIT_ULL(28)		/* the id is the token of a series */
#define KEY_ID		GENMASK_ULL(63, 32)

#define WHAT_NO_BUCKET	KSPAN_HIST_LONG_BUCKETS
#define WHAT_COUNTER	(WHAT_NO_BUCKET + 1)	/* add its place in the list */

static_assert(WHAT_COUNTER + KSPAN_NR_COUNTERS <= KEY_WHAT);

#define MAX_TRIES	64
#define BUSY_COUNT	64		/* in one cell, between two cuts */

struct cell {
	atomic64_t key;			/* 0 while it is free, and then so is the rest */
	atomic64_t count;
	atomic64_t sum;
	atomic64_t inverse_min;
	atomic64_t max;
	atomic64_t bytes;
};

struct cells {
	u32 mask;
	atomic_t nr_taken;
	struct cell *cells;
	unsigned long *taken;		/* a bit for each, so that a cut need not read them all */
	u32 *order;			/* scratch for a cut */
	u32 buckets[KSPAN_HIST_LONG_BUCKETS];	/* more scratch, which is left as zeros */
};

static struct cells *table __read_mostly;

static void free_cells(struct cells *cells)
{
	if (cells) {
		kvfree(cells->cells);
		kvfree(cells->taken);
		kvfree(cells->order);
	}
	kvfree(cells);
}

int kspan_cells_provide(u32 room)
{
	struct cells *cells = kspan_zalloc_gently(sizeof(*cells));

	if (cells) {
		cells->mask = room - 1;
		cells->cells = kspan_zalloc_gently(room * sizeof(*cells->cells));
		cells->taken = kspan_zalloc_gently(BITS_TO_LONGS(room) * sizeof(long));
		cells->order = kspan_zalloc_gently(room * sizeof(*cells->order));
	}
	if (!cells || !cells->cells || !cells->taken || !cells->order) {
		free_cells(cells);
		return -ENOMEM;
	}
	/* The table before its address. Pairs with the load in find(). */
	smp_store_release(&table, cells);
	return 0;
}

void kspan_cells_exit(void)
{
	free_cells(table);
	table = NULL;
}

static u32 eighths(const struct cells *cells, unsigned int nr)
{
	return (cells->mask / 8 + 1) * nr;
}

/* Takes a new cell only while the table is less than @fullness eighths full. */
static struct cell *find(u64 key, unsigned int fullness)
{
	/* The address orders what we read through it. Pairs with kspan_cells_provide(). */
	struct cells *cells = READ_ONCE(table);
	u64 hash = (key ^ key >> 29) * GOLDEN_RATIO_64;
	u32 at = upper_32_bits(hash), step = hash >> 13 | 1, tries;

	for (tries = 0; cells && tries < MAX_TRIES; tries++, at += step) {
		struct cell *cell = &cells->cells[at & cells->mask];
		u64 found = atomic64_read(&cell->key);

		if (!found && atomic_read(&cells->nr_taken) >= eighths(cells, fullness))
			return NULL;
		if (!found) {
			found = atomic64_cmpxchg(&cell->key, 0, key);
			if (!found) {
				set_bit(at & cells->mask, cells->taken);
				if (atomic_inc_return(&cells->nr_taken) >= eighths(cells, 2))
					kspan_combinations_ask_for_care();
				return cell;
			}
		}
		if (found == key)
			return cell;
	}
	return NULL;
}
NOKPROBE_SYMBOL(find);

static __always_inline u64 key_of(struct kspan_bank __percpu *bank, u32 tags)
{
	u64 key = FIELD_PREP(KEY_CPU, smp_processor_id()) |
		  (raw_cpu_read(bank->side) ? KEY_SIDE : 0);

	if (tags != KSPAN_TAGS_OTHER)
		return key | FIELD_PREP(KEY_ID, tags);
	/* Garbage in a timer can bring a series here that never had a tag. */
	kspan_series_note_tags(kspan_series_of_token(raw_cpu_read(bank->token)));
	return key | KEY_OTHER | FIELD_PREP(KEY_ID, raw_cpu_read(bank->token));
}

static __always_inline void keep_max(atomic64_t *most, u64 value)
{
	s64 seen = atomic64_read(most);

	while (value > (u64)seen && !atomic64_try_cmpxchg_relaxed(most, &seen, value))
		;
}

bool kspan_cells_count(struct kspan_bank __percpu *bank, u32 tags, u64 cycles, u64 bytes)
{
	const u64 key = key_of(bank, tags);
	struct cell *cell = find(key | kspan_hist_long_index(cycles), key & KEY_OTHER ? 8 : 5) ?:
			    find(key | WHAT_NO_BUCKET, key & KEY_OTHER ? 8 : 7);
	u64 count;

	if (!cell)
		return false;
	count = atomic64_inc_return_relaxed(&cell->count);
	atomic64_add(cycles, &cell->sum);
	keep_max(&cell->inverse_min, ~cycles);
	keep_max(&cell->max, cycles);
	if (bytes)
		atomic64_add(bytes, &cell->bytes);
	if ((count == BUSY_COUNT && !(key & KEY_OTHER)) || count == KSPAN_BANK_FULL_COUNT)
		kspan_combinations_ask_for_care();
	return true;
}
NOKPROBE_SYMBOL(kspan_cells_count);

bool kspan_cells_increment(struct kspan_bank __percpu *bank, u32 tags, unsigned int counter)
{
	const u64 key = key_of(bank, tags);
	struct cell *cell = find(key | (WHAT_COUNTER + counter), key & KEY_OTHER ? 8 : 7);

	if (cell)
		atomic64_inc(&cell->count);
	return cell;
}
NOKPROBE_SYMBOL(kspan_cells_increment);

bool kspan_cells_review(void)
{
	bool is_full = atomic_read(&table->nr_taken) >= eighths(table, 2);
	u32 at;

	for_each_set_bit(at, table->taken, table->mask + 1) {
		u64 key = atomic64_read(&table->cells[at].key);
		u64 count = atomic64_read(&table->cells[at].count);

		if (count >= BUSY_COUNT && !(key & KEY_OTHER))
			kspan_combination_promote(FIELD_GET(KEY_ID, key));
		is_full |= count >= KSPAN_BANK_FULL_COUNT;
		cond_resched();
	}
	return is_full;
}

static u64 key_at(const u32 *at)
{
	return atomic64_read(&table->cells[*at].key);
}

static int compare_keys(const void *a, const void *b)
{
	return (key_at(a) > key_at(b)) - (key_at(a) < key_at(b));
}

/* A series keeps its banks, and a combination its place, until their cells have been folded. */
static struct kspan_series *series_of(u64 key)
{
	u32 id = FIELD_GET(KEY_ID, key);

	return kspan_series_of_token(key & KEY_OTHER ? id : kspan_combination_at(id)->handle);
}

/* Moves a cell into @counts and the scratch buckets. */
static void take(u32 at, struct kspan_counts *counts)
{
	struct cell *cell = &table->cells[at];
	const u32 what = key_at(&at) & KEY_WHAT;
	const struct kspan_counts more = {
		.count = atomic64_read(&cell->count),
		.sum_low = atomic64_read(&cell->sum),
		.min = ~atomic64_read(&cell->inverse_min),
		.max = atomic64_read(&cell->max),
		.bytes = atomic64_read(&cell->bytes),
	};

	if (what >= WHAT_COUNTER)
		kspan_counters_of(counts)[what - WHAT_COUNTER] += more.count;
	else
		kspan_counts_add(counts, &more);
	if (what < WHAT_NO_BUCKET)
		table->buckets[what] += more.count;

	memset_after(cell, 0, key);
	clear_bit(at, table->taken);
	atomic_dec(&table->nr_taken);
	/* Its zeros before its key. Pairs with the exchange in find(). */
	atomic64_set_release(&cell->key, 0);
}

/* Folds the cells of one combination on one CPU, from @next on. Returns where they end. */
static const u32 *fold_group(const u32 *next, const u32 *end)
{
	const u64 key = key_at(next) & ~KEY_WHAT;
	const u32 tags = key & KEY_OTHER ? KSPAN_TAGS_OTHER : FIELD_GET(KEY_ID, key);
	struct kspan_counts counts = { .min = U64_MAX };
	u32 first;

	for (; next < end && (key_at(next) & ~KEY_WHAT) == key; next++)
		take(*next, &counts);
	kspan_series_add(series_of(key), tags, FIELD_GET(KEY_CPU, key), &counts, table->buckets);
	if (tags != KSPAN_TAGS_OTHER)
		kspan_combination_at(tags)->active_at = jiffies;

	first = kspan_hist_long_index(counts.min);
	if (counts.count)
		memset32(table->buckets + first, 0, kspan_hist_long_index(counts.max) + 1 - first);
	return next;
}

void kspan_cells_fold(void)
{
	const u32 *next;
	u32 at, nr = 0;

	if (!table || !atomic_read(&table->nr_taken))
		return;
	for_each_set_bit(at, table->taken, table->mask + 1) {
		/* The bit before the key. Pairs with the exchange in find(). */
		smp_rmb();
		if (kspan_series_is_quiet(series_of(key_at(&at)), !!(key_at(&at) & KEY_SIDE)))
			table->order[nr++] = at;
		cond_resched();
	}
	sort(table->order, nr, sizeof(*table->order), compare_keys, NULL);
	for (next = table->order; next < table->order + nr; cond_resched())
		next = fold_group(next, table->order + nr);
}
