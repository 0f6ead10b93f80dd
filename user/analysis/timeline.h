/* SPDX-License-Identifier: GPL-2.0 */
/* What went on, on every CPU, during a slow span and for a quarter of its extent on each side. */
#ifndef KSPAN_ANALYSIS_TIMELINE_H
#define KSPAN_ANALYSIS_TIMELINE_H

#include <stddef.h>

#include "analysis/outliers.h"

#define KSPAN_TIMELINES		192
#define KSPAN_FULL_TIMELINES	12	/* the first; the others keep a quarter as many spans */
#define KSPAN_TIMELINE_SPANS	1000
#define KSPAN_TIMELINE_LINES	100

struct kspan_ranked_event {
	struct kspan_event event;	/* a SPAN, or a LOG with its own strings */
	uint64_t rank;
};

/* Those on the slow span's track rank highest; then the longest spans, and the nearest lines. */
struct kspan_nearby {
	struct kspan_ranked_event *items;	/* highest first, once finished */
	size_t len;
	size_t room;
	size_t limit;
	uint64_t seen;			/* kept or not */
	uint64_t least_rank;		/* the lowest rank that can still be kept */
};

struct kspan_timeline {
	struct kspan_span slow;
	struct kspan_timespan when;	/* in cycles from the slow span's beginning */
	struct kspan_nearby spans;	/* other than @slow */
	struct kspan_nearby lines;
};

/* A timeline for each outlier, in the same order. A zeroed structure is empty. */
struct kspan_timelines {
	struct kspan_outliers outliers;
	struct kspan_timeline items[KSPAN_TIMELINES];
	size_t len;
	struct kspan_timeline_index *index;
};

void kspan_timelines_attach(struct kspan_timelines *timelines, struct kspan_input *input);
void kspan_timelines_clear(struct kspan_timelines *timelines);

#endif /* KSPAN_ANALYSIS_TIMELINE_H */
