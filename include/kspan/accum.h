/* SPDX-License-Identifier: GPL-2.0 */
/* Laps that add up to one span. Include <kspan.h>, not this. */
#ifndef _KSPAN_ACCUM_H
#define _KSPAN_ACCUM_H

#include "timer.h"

/**
 * struct kspan_accum - The laps of one block. KSPAN_ACCUM() declares it.
 */
struct kspan_accum {
	/* private: */
	struct kspan_desc *site;
	bool on;
	bool in_lap;
	u64 origin;
	u64 begin;		/* of the first lap */
	u64 latest;		/* reading */
	u64 total;
	u64 laps;
	u64 signs;		/* of every lap, in the top bit */
};

void __kspan_end_laps(struct kspan_desc *site, u64 origin, u64 begin, u64 end, u64 total, u64 laps);

static __always_inline struct kspan_accum __kspan_accum_begin(struct kspan_desc *site)
{
	return (struct kspan_accum){ .site = site, .on = __kspan_site_on(site) };
}

/**
 * kspan_lap_start() - Begin a lap, unless one is under way.
 * @accum: from KSPAN_ACCUM()
 */
static __always_inline void kspan_lap_start(struct kspan_accum *accum)
{
	if (likely(!accum->on) || accum->in_lap)
		return;
	accum->in_lap = true;
	accum->latest = accum->laps ? kspan_cycles() : __kspan_begin(accum->site, &accum->origin);
}

/**
 * kspan_lap_stop() - End the lap that is under way, if any. The end of the block does so too.
 * @accum: from KSPAN_ACCUM()
 */
static __always_inline void kspan_lap_stop(struct kspan_accum *accum)
{
	u64 lap;

	if (likely(!accum->in_lap))
		return;
	lap = kspan_cycles() - accum->latest;
	if (!accum->laps++)
		accum->begin = accum->latest;
	accum->latest += lap;
	accum->total += lap;
	accum->signs |= lap;
	accum->in_lap = false;
}

static __always_inline void __kspan_accum_end(struct kspan_accum *accum)
{
	kspan_lap_stop(accum);
	if (likely(!accum->laps))
		return;
	/* One lap that ran backwards makes the total negative, and so the span invalid. */
	__kspan_end_laps(accum->site, accum->origin, accum->begin, accum->latest,
			 accum->total | (accum->signs & BIT_ULL(63)), accum->laps);
	__kspan_keep_frame();
}

#endif /* _KSPAN_ACCUM_H */
