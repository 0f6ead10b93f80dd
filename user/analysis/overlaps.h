/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the spans to take off their tracks, so that no two that are left partly overlap.
 *
 * It takes the spans backwards. A track's spans then come in order of end, parents first, so
 * only those that are open need be kept, however far apart two that overlap may be. Of such a
 * pair, the later is taken off. The answer takes one bit for each span, and only once there is
 * an overlap.
 */
#ifndef KSPAN_ANALYSIS_OVERLAPS_H
#define KSPAN_ANALYSIS_OVERLAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/timespan.h"

/* A zeroed structure is empty. */
struct kspan_overlaps {
	void *tracks;			/* a tree of tsearch()'s */
	uint64_t nr_spans;
	uint8_t *taken_off;		/* a bit for each span, from the last */
	size_t bytes;
};

/*
 * Adds a span of the track @key that came before all those so far, in any unit. Returns 0 or
 * -ENOMEM.
 */
int kspan_overlaps_add(struct kspan_overlaps *overlaps, uint64_t key, struct kspan_timespan when);

/* Then, for the same spans in their own order: whether the next may stay on its track. */
bool kspan_overlaps_next_nests(struct kspan_overlaps *overlaps);

void kspan_overlaps_clear(struct kspan_overlaps *overlaps);

#endif /* KSPAN_ANALYSIS_OVERLAPS_H */
