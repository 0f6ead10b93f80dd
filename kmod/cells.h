/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the spans of a combination of tags are counted while it has no banks.
 *
 * A combination can turn up in an NMI, when nothing can be allocated, and most are too rare to be
 * worth memory on every CPU. So all share one table. A cell counts one combination's spans on one
 * CPU in one bucket, however many there are, and the next cut folds it and frees it.
 */
#ifndef KSPAN_KMOD_CELLS_H
#define KSPAN_KMOD_CELLS_H

#include "bank.h"

/*
 * Context: Any, with preemption disabled. @bank is the site's, and @tags is a combination's id or
 * KSPAN_TAGS_OTHER. Both return false if there is no room.
 */
bool kspan_cells_count(struct kspan_bank __percpu *bank, u32 tags, u64 cycles, u64 bytes);
bool kspan_cells_increment(struct kspan_bank __percpu *bank, u32 tags, unsigned int counter);

/* The rest need kspan_lock. @room is a power of two. */
int kspan_cells_provide(u32 room);
void kspan_cells_exit(void);

/* During a cut, adds the cells that have gone quiet to their series. */
void kspan_cells_fold(void);

/* Gives banks to the combinations that are busy. Returns whether the cells need a cut. */
bool kspan_cells_review(void);

#endif /* KSPAN_KMOD_CELLS_H */
