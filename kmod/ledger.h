/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ledger has one series' totals, for a run or since a reset. It is guarded by kspan_lock, and
 * charged to the account in memory.h.
 *
 * Once a tagged span has been added, the ledger also has parts. There is one for each combination
 * of tags on each CPU that has counted it, and those of each CPU add up to its total.
 */
#ifndef KSPAN_KMOD_LEDGER_H
#define KSPAN_KMOD_LEDGER_H

#include <linux/rbtree.h>

#include "totals.h"

struct kspan_ledger {
	struct rb_root parts;		/* in order of tags, and then of CPU */
	struct kspan_total totals[];	/* by CPU */
};

struct kspan_ledger_part {
	struct rb_node node;
	u32 tags;			/* a combination's id, 0 for none, or KSPAN_TAGS_OTHER */
	u32 cpu;
	struct kspan_total total;
};

#define kspan_ledger_for_each_part(part, ledger)					\
	for (part = rb_entry_safe(rb_first(&(ledger)->parts), typeof(*part), node); part; \
	     part = rb_entry_safe(rb_next(&part->node), typeof(*part), node))

size_t kspan_ledger_bytes(void);
struct kspan_ledger *kspan_ledger_alloc(void);

/* As kspan_total_add(). If there is no memory for a new part, the counts go to the remainder. */
void kspan_ledger_add(struct kspan_ledger *ledger, u32 tags, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets);

/* Counts timers that are already in flight as started, so that starts and ends add up from here. */
void kspan_ledger_inherit(struct kspan_ledger *ledger, u64 in_flight);

/* These take NULL. */
void kspan_ledger_clear(struct kspan_ledger *ledger);
void kspan_ledger_free(struct kspan_ledger *ledger);
bool kspan_ledger_used(const struct kspan_ledger *ledger);
bool kspan_ledger_has(const struct kspan_ledger *ledger, u32 tags);

/* Moves a combination's parts to the remainder. */
void kspan_ledger_give_up(struct kspan_ledger *ledger, u32 tags);

#endif /* KSPAN_KMOD_LEDGER_H */
