/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Statistics by value, size, context or task, from SPAN events, in bounded memory.
 *
 * A site tells a limited number of keys apart. When it has no room for another, the half with
 * the least time go to the remainder. The most time that any of those could have had is the
 * site's floor, and a key that comes later may lack that much. So a key that has more time than
 * the floor is held, whenever it first came. The floor never passes twice the site's time over
 * the number of keys. A replay of the same spans makes the held keys exact.
 *
 * Where the rows are sorted by another figure, some keys are held and shown for that one too.
 */
#ifndef KSPAN_ANALYSIS_BREAKDOWN_H
#define KSPAN_ANALYSIS_BREAKDOWN_H

#include "core/summary.h"

/* How many values or tasks a site holds, and how many it shows for their time. */
#define KSPAN_BREAKDOWN_SITE_KEYS	512
#define KSPAN_BREAKDOWN_SHOWN		32

/*
 * A key's histogram takes 10 KiB. Once there are this many in all, a site gets only as many as
 * it shows keys. Its other keys have estimates for percentiles, until a replay.
 */
#define KSPAN_BREAKDOWN_HISTOGRAMS	4096

/* The caller sets @by and @sort, and zeroes the rest. It ignores spans unless @by needs them. */
struct kspan_breakdown {
	enum kspan_group_by by;
	enum kspan_sort sort;
	bool of_interval;		/* kspan_breakdown_awaits() will be asked */
	struct kspan_idmap sites;
	size_t nr_histograms;
	bool wants_replay;		/* some key has gone to a remainder, or has no histogram */
	bool is_replay;
};

/* Takes a SPAN, and ignores the rest. Returns 0 or -ENOMEM. */
int kspan_breakdown_add(struct kspan_breakdown *breakdown, const struct kspan_event *event);

/* Keeps only which keys are held, so that the same spans can be added again. */
void kspan_breakdown_rewind(struct kspan_breakdown *breakdown);

/**
 * kspan_breakdown_awaits() - Tell on which side of a cut a span was counted.
 * @breakdown: of the spans since the cut before
 * @interval: what was counted between the two cuts, split by CPU
 * @span: the next in the stream
 *
 * A cut is no single instant, so times cannot tell. But each CPU's spans come in
 * order, and @interval says how many of them were streamed.
 *
 * Return: whether @span belongs to @interval, and not to a later one.
 */
bool kspan_breakdown_awaits(const struct kspan_breakdown *breakdown,
			    const struct kspan_summary *interval, const struct kspan_span *span);

/*
 * Replaces the parts of each site in @summary, which counted the same spans and
 * any that the stream left out. The parts add up to the site's count and sum.
 * Does nothing unless the split needs spans. Returns 0 or -ENOMEM.
 */
int kspan_breakdown_apply(const struct kspan_breakdown *breakdown, struct kspan_summary *summary);

/* Frees all that it holds. It can be used again. */
void kspan_breakdown_clear(struct kspan_breakdown *breakdown);

#endif /* KSPAN_ANALYSIS_BREAKDOWN_H */
