/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where some spans' time went, by joining them with the scheduler's and the
 * interrupts' events. One sweep over the events learns the gaps and the stacks
 * while the caller picks the spans. A second, forwards, follows their threads.
 */
#ifndef KSPAN_ANALYSIS_TIME_SPLIT_H
#define KSPAN_ANALYSIS_TIME_SPLIT_H

#include "core/clock.h"
#include "core/stack_cache.h"

/* What kept a thread from running, with the whole time of each cause. None is ever dropped. */

enum kspan_share {
	KSPAN_SHARE_RUNNING,
	KSPAN_SHARE_ASLEEP,
	KSPAN_SHARE_RUNNABLE,
	KSPAN_SHARE_HARDIRQ,
	KSPAN_SHARE_SOFTIRQ,
	KSPAN_SHARE_SPINNING,
	KSPAN_SHARE_UNKNOWN,
	KSPAN_NR_SHARES,
};

const char *kspan_share_name(enum kspan_share share);

/* Who woke it, who preempted it, or which interrupt hit it. */
struct kspan_cause {
	uint64_t cycles;
	const struct kspan_site_info *stage;	/* the innermost in which it slept, or NULL */
	uint32_t stack;			/* at which it slept or spun, or 0 */
	uint32_t tid;
	uint8_t share;			/* enum kspan_share */
	bool is_task;			/* and so has a tid */
	bool is_several;		/* it stands for small ones, which differed only in name */
	char name[KSPAN_SCHED_NAME_BYTES];	/* or empty */
};

/* A zeroed structure is empty. Until it is ranked, one cause may be in several items. */
struct kspan_causes {
	struct kspan_cause *items;
	size_t len;
	size_t room;
};

/*
 * @stacks has those that the causes name, since one stack may have two ids. Returns 0 or -ENOMEM.
 */
int kspan_causes_add(struct kspan_causes *causes, const struct kspan_cause *more,
		     const struct kspan_stack_cache *stacks);

#define KSPAN_CAUSES_SHOWN 8

/*
 * Leaves one item for each cause, with the largest first. If there are too many to show, the
 * small ones of each place become one, so that a wait with many wakers keeps its true rank.
 */
void kspan_causes_rank(struct kspan_causes *causes, const struct kspan_stack_cache *stacks);

void kspan_causes_clear(struct kspan_causes *causes);

#define KSPAN_WHY_SPANS		10000
#define KSPAN_WHY_STRETCHES	64	/* the longest of a span are kept */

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
	struct kspan_cause hardirq;	/* its share is RUNNING outside an interrupt */
	struct kspan_cause softirq;
	struct kspan_cause spin;
	int cpu;			/* that it was last seen on, or -1 */
	size_t stretches_room;
	/* A stage is recorded as it ends. These are the sleeps that none has claimed yet. */
	struct kspan_stretch *sleeps;
	size_t nr_sleeps;
	size_t sleeps_room;
	struct kspan_causes older_sleeps;	/* those for which @sleeps had no room */
	uint64_t older_offset;
	struct kspan_explained *next;	/* of its thread, by begin, that is not yet done */
};

/* Whether the shares say what a request's submitter did meanwhile, and not what the request did. */
static inline bool kspan_explained_is_of_submitter(const struct kspan_explained *explained)
{
	return explained->span.flags & KSPAN_SPAN_CROSSED && !explained->unexplained;
}

struct kspan_time_split_gap;
struct kspan_time_split_thread;

/* The caller sets @origin and zeroes the rest. Functions that return int give 0 or -ENOMEM. */
struct kspan_time_split {
	uint64_t origin;		/* the start of the run */
	struct kspan_explained *spans;	/* in the order in which they were picked */
	size_t nr_spans;
	struct kspan_explained *sums;	/* of each site's spans, after kspan_time_split_sum() */
	size_t nr_sums;
	struct kspan_stack_cache stacks;
	uint64_t nr_events;
	uint64_t last_event;

	size_t spans_room;
	struct kspan_time_split_gap *gaps;
	size_t nr_gaps;
	size_t gaps_room;
	struct kspan_time_split_thread *threads;
	size_t nr_threads;
};

/* The first sweep takes any event. The caller picks at most KSPAN_WHY_SPANS. */
int kspan_time_split_learn(struct kspan_time_split *split, const struct kspan_event *event);
int kspan_time_split_pick(struct kspan_time_split *split, const struct kspan_span *span);

/* Nothing is known before @known_from, or if the events were @cut_short past the last of them. */
int kspan_time_split_begin(struct kspan_time_split *split, uint64_t known_from, bool cut_short);
int kspan_time_split_follow(struct kspan_time_split *split, const struct kspan_event *event);
/* The same for a span of the site @stage, which must outlast @split. */
int kspan_time_split_stage(struct kspan_time_split *split, const struct kspan_site_info *stage,
			   const struct kspan_span *span);
int kspan_time_split_finish(struct kspan_time_split *split);

/* Then adds up each site's spans, which must have been picked one after another. */
int kspan_time_split_sum(struct kspan_time_split *split);

/* The same for one span and a sum of the caller's. */
int kspan_explained_add(const struct kspan_time_split *split, struct kspan_explained *sum,
			const struct kspan_explained *span);

/* Drops the spans, so that others can be picked, and the gaps that end by @known_from. */
void kspan_time_split_rewind(struct kspan_time_split *split, uint64_t known_from);

/* Rounded so that the shares add up to the span's own picoseconds. */
int64_t kspan_explained_ps(const struct kspan_explained *explained, enum kspan_share share,
			   const struct kspan_clock *clock);

void kspan_explained_clear(struct kspan_explained *explained);
void kspan_time_split_clear(struct kspan_time_split *split);

#endif /* KSPAN_ANALYSIS_TIME_SPLIT_H */
