/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where some spans' time went, by joining them with the scheduler's and the
 * interrupts' events. One pass over the events learns the gaps and the stacks
 * while the caller picks the spans. A second, forwards, follows their threads.
 */
#ifndef KSPAN_CORE_WHY_H
#define KSPAN_CORE_WHY_H

#include "core/causes.h"
#include "core/clock.h"

#define KSPAN_WHY_SPANS		10000
#define KSPAN_WHY_STRETCHES	64	/* kept for a span: the longest */

/* Time that was not spent running, from the span's begin. */
struct kspan_stretch {
	uint64_t offset;
	struct kspan_cause cause;
};

struct kspan_explained {
	struct kspan_span span;
	const char *unexplained;	/* why all of it is unknown, or NULL */
	uint64_t cycles[KSPAN_NR_SHARES];	/* these add up to the span */
	struct kspan_causes causes;
	struct kspan_stretch *stretches;	/* in order, once finished */
	size_t nr_stretches;
	uint64_t stretches_left_out;
	size_t nr_summed;		/* in a sum, how many spans it is of */

	/* The thread's state at @done cycles into the span. */
	uint64_t done;
	struct kspan_cause off_cpu;	/* its share is RUNNING while it is on one */
	struct kspan_cause hardirq;	/* likewise while there is none */
	struct kspan_cause softirq;
	size_t stretches_room;
	struct kspan_explained *next;	/* of its thread, by begin, that is not yet done */
};

struct kspan_why_gap;
struct kspan_why_thread;

/* Zeroed but for @origin, it is empty. Functions that return int give 0 or -ENOMEM. */
struct kspan_why {
	uint64_t origin;		/* the start of the run, before which nothing is known */
	struct kspan_explained *spans;	/* in the order in which they were picked */
	size_t nr_spans;
	struct kspan_explained *sums;	/* of each site's spans, after kspan_why_sum() */
	size_t nr_sums;
	struct kspan_stacks stacks;
	uint64_t nr_events;
	uint64_t last_event;

	size_t spans_room;
	struct kspan_why_gap *gaps;
	size_t nr_gaps;
	size_t gaps_room;
	struct kspan_why_thread *threads;
	size_t nr_threads;
};

/* The first pass takes any event. The caller picks at most KSPAN_WHY_SPANS. */
int kspan_why_learn(struct kspan_why *why, const struct kspan_event *event);
int kspan_why_pick(struct kspan_why *why, const struct kspan_span *span);

/* If the events were @cut_short, nothing is known past the last of them. */
int kspan_why_begin(struct kspan_why *why, bool cut_short);
int kspan_why_follow(struct kspan_why *why, const struct kspan_event *event);
int kspan_why_finish(struct kspan_why *why);

/* Then adds up each site's spans, which must have been picked one after another. */
int kspan_why_sum(struct kspan_why *why);

/* Rounded so that the shares add up to the span's own picoseconds. */
int64_t kspan_explained_ps(const struct kspan_explained *explained, enum kspan_share share,
			   const struct kspan_clock *clock);

void kspan_why_clear(struct kspan_why *why);

#endif /* KSPAN_CORE_WHY_H */
