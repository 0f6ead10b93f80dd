/* SPDX-License-Identifier: GPL-2.0 */
/* The care of the table of combinations that tags.h describes. */
#ifndef KSPAN_KMOD_COMBINATIONS_H
#define KSPAN_KMOD_COMBINATIONS_H

#include "tags.h"

/* With more than this many in the table, some that are idle go. */
static inline u32 kspan_combinations_high_water(const struct kspan_tag_table *table)
{
	return table->nr_kept + table->nr_kept / 4;
}

/* Context: Any. Has a worker look for busy combinations, and for tables that are filling up. */
void kspan_combinations_ask_for_care(void);

/* Context: Any. For a combination that nothing can reach. */
static inline void kspan_combination_free_place(const struct kspan_combination *combination)
{
	struct kspan_tag_table *table = kspan_tags();

	clear_bit_unlock(combination - table->places, table->taken);
	/* The bit before the count, on which claim_place() relies. Pairs with its exchange. */
	smp_mb__before_atomic();
	atomic_dec(&table->nr_taken);
}

/* The rest need kspan_lock. */

/* Allocates the tables if they are missing. Without them, tags are counted as lost. */
void kspan_combinations_provide(void);

/* A cut calls these before it swaps any bank, and after its grace period. */
void kspan_combinations_before_cut(void);
void kspan_combinations_fold(void);

/* Gives banks to the combination @id, which has turned out to be busy, if memory allows. */
void kspan_combination_promote(u32 id);

/* Does what has been asked for, or is overdue. It may cut. */
void kspan_combinations_care(void);

/* After a reset, frees the combinations that are of no use, if they take much of the table. */
void kspan_combinations_drop_unused(void);

/* No series may have banks. This takes kspan_lock by itself. */
void kspan_combinations_exit(void);

#endif /* KSPAN_KMOD_COMBINATIONS_H */
