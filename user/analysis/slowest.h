/* SPDX-License-Identifier: GPL-2.0 */
/* The slowest spans, and what happened inside each. One sweep chooses them; a second fills them. */
#ifndef KSPAN_ANALYSIS_SLOWEST_H
#define KSPAN_ANALYSIS_SLOWEST_H

#include <stddef.h>

#include "analysis/time_split.h"

#define KSPAN_SLOW_SPANS	64	/* the longest spans inside each are kept */
#define KSPAN_SLOW_LINES	32	/* the last lines inside each are kept */

struct kspan_inner {
	struct kspan_event event;	/* a SPAN, or a LOG with its own strings */
	const struct kspan_site_info *site;
	unsigned int depth;		/* 0 directly inside the slow span */
	uint64_t arrival;
};

struct kspan_slow {
	struct kspan_span span;
	struct kspan_stack *stack;	/* or NULL */
	/* These are NULL, unless it has been explained while its run went on. */
	struct kspan_explained *explained;
	struct kspan_overlapping *overlapping;
	/* On its track, in order of begin. There are none unless kspan_span_has_track(). */
	struct kspan_inner *inside;
	size_t nr_inside;
	uint64_t spans_left_out;
	uint64_t lines_left_out;

	size_t inside_room;
	size_t nr_lines;
	uint64_t shortest;		/* no span in @inside is shorter */
	bool passed;			/* the second sweep has met the span itself */
};

/* The caller sets @limit and zeroes the rest. */
struct kspan_slowest {
	size_t limit;
	struct kspan_slow *spans;	/* slowest first, once chosen; of equals, the earliest */
	size_t nr_spans;
	uint64_t offered;

	struct kspan_slow_place *places;
	size_t nr_places;
	uint64_t arrivals;
};

/*
 * Functions that return int give 0 or -ENOMEM. This one is the first sweep; @stack may be NULL, and
 * is copied.
 */
int kspan_slowest_offer(struct kspan_slowest *slowest, const struct kspan_span *span,
			const struct kspan_stack *stack);

/* Ends the first sweep: sorts the spans, and drops those past the limit. */
void kspan_slowest_rank(struct kspan_slowest *slowest);

/* Prepares for the second sweep. */
int kspan_slowest_index(struct kspan_slowest *slowest);

/* The second sweep: every SPAN and LOG, backwards, with its @site, which must outlast @slowest. */
int kspan_slowest_fill(struct kspan_slowest *slowest, const struct kspan_site_info *site,
		       const struct kspan_event *event);
void kspan_slowest_finish(struct kspan_slowest *slowest);

void kspan_slow_clear(struct kspan_slow *slow);
void kspan_slowest_clear(struct kspan_slowest *slowest);

static inline uint64_t kspan_inner_begin(const struct kspan_inner *inner)
{
	return inner->event.type == KSPAN_EVENT_LOG ? inner->event.line.at :
						      inner->event.span.begin;
}

#endif /* KSPAN_ANALYSIS_SLOWEST_H */
