/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of the hot path that scopes and stages share. */
#ifndef KSPAN_KMOD_SHORT_PATH_H
#define KSPAN_KMOD_SHORT_PATH_H

#include "span.h"

/*
 * Whether the span lies between the bank's minimum and maximum. This also screens out invalid
 * spans, which look huge, and those beyond the histogram.
 */
static __always_inline bool kspan_sets_no_record(struct kspan_bank __percpu *bank, u64 cycles)
{
	typeof(kspan_own(bank)) own = kspan_own(bank);

	return likely(cycles >= kspan_own_read(own->min)) &&
	       likely(cycles <= kspan_own_read(own->ceiling));
}

static __always_inline void kspan_count_below_top(struct kspan_bank __percpu *bank, u64 cycles)
{
	typeof(kspan_own(bank)) own = kspan_own(bank);

	kspan_own_add(own->count, 1);
	kspan_own_add(own->sum, cycles);
	kspan_own_inc32(own->buckets[kspan_hist_index_below_top(cycles)]);
}

/* The general path of a stage, which had @cost inside it. Costs are as in nest.h. */
void __kspan_count_stage(struct kspan_bank __percpu *bank, u64 origin, u64 begin, u64 cycles,
			 u64 cost);

/* And that of the scope around it, whose self time is @own. */
void __kspan_count_staged(struct kspan_bank __percpu *bank, u64 origin, u64 begin, u64 cycles,
			  u64 own);

#endif /* KSPAN_KMOD_SHORT_PATH_H */
