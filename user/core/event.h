/* SPDX-License-Identifier: GPL-2.0 */
/* What every source yields and every analysis takes. Times are in cycles. */
#ifndef KSPAN_CORE_EVENT_H
#define KSPAN_CORE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include <uapi/kspan.h>
#include <uapi/kspan_hist.h>

#include "core/clock.h"
#include "core/site.h"
#include "core/tags.h"
#include "core/timespan.h"

/*
 * An analysis ignores the types that it has no use for. Code that must handle every type switches
 * on it with no default, so that the compiler points out where a new one belongs.
 */
enum kspan_event_type {
	KSPAN_EVENT_UNKNOWN,		/* a record that is newer than this program */
	KSPAN_EVENT_SITE,		/* comes before any event that names the site */
	KSPAN_EVENT_COUNTED,
	KSPAN_EVENT_CUT,		/* follows the COUNTED events of one cut */
	KSPAN_EVENT_SPAN,
	KSPAN_EVENT_LOST,
	KSPAN_EVENT_MARK,
	KSPAN_EVENT_STACK,		/* comes before any span that names the stack */
	KSPAN_EVENT_LOG,
	KSPAN_EVENT_SCHED,
	KSPAN_EVENT_SLEEP_STACK,	/* a stack that a SCHED names, with ids of its own */
	KSPAN_EVENT_PENDING,		/* comes among the statistics of a cut */
};

/* What one CPU counted for one site and set of tags since the cut before. */
struct kspan_counted {
	const struct kspan_counts *counts;
	const struct kspan_bucket *buckets;	/* each index is below KSPAN_HIST_LONG_BUCKETS */
	uint32_t nr_buckets;
	uint32_t site;
	uint32_t cpu;
	bool is_short;		/* it is of the short histogram, and uses its unbounded bucket */
	const struct kspan_tags *tags;
};

/* Whether the buckets, taken as those of the short histogram, include its unbounded one. */
static inline bool kspan_counted_reaches_beyond(const struct kspan_counted *counted)
{
	return counted->nr_buckets &&
	       counted->buckets[counted->nr_buckets - 1].index >= KSPAN_HIST_BEYOND;
}

struct kspan_cut_info {
	struct kspan_anchor at;		/* the statistics now run up to this time */
	const struct kspan_clock *clock;	/* as it is known at that time */
};

/* Among a span's flags: it came from BPF, and so not through the module's ring. */
#define KSPAN_SPAN_PROBED (1U << 13)

/* These two say that it has tags, and that its submitter is known. Without them those are zeros. */
#define KSPAN_SPAN_TAGGED (1U << 11)
#define KSPAN_SPAN_SUBMITTED (1U << 12)

struct kspan_span {
	uint64_t begin;
	uint64_t cycles;
	uint64_t extent;		/* from begin to its end; more than cycles only with laps */
	uint64_t value;
	uint64_t laps;			/* or 0 */
	uint64_t stack;			/* the id of a STACK, or 0 */
	uint64_t nested_cost;		/* as in struct kspan_counts */
	struct kspan_writer writer;	/* at its end; comm ends in a NUL */
	uint32_t site;
	uint16_t begin_cpu;
	uint16_t flags;			/* KSPAN_SPAN_* */
	struct kspan_writer submitter;	/* at a request's start */
	const struct kspan_tags *tags;
};

struct kspan_stack {
	uint64_t id;
	const char *frames;		/* innermost first, end to end, each with its NUL */
	uint32_t bytes;			/* of them all */
	uint32_t nr_frames;
};

/* A log line. struct kspan_log_rec tells what @name and @number hold. */
struct kspan_line {
	uint64_t at;
	uint64_t number;
	const char *text;
	const char *name;
	struct kspan_writer writer;	/* comm ends in a NUL */
	uint32_t site;
	bool truncated;
};

/* A pass that had not ended. */
struct kspan_pending {
	uint64_t begin;
	struct kspan_writer submitter;	/* comm ends in a NUL */
	const struct kspan_tags *tags;
	/* A request's is its submitter's. A scope's or a probe's says where its task is now. */
	const struct kspan_stack *stack;	/* or NULL */
	uint32_t site;
	char key[KSPAN_TAG_BYTES];	/* ends in a NUL; empty unless it is a request */
};

struct kspan_lost {
	uint64_t at;			/* when the gap began */
	uint64_t count;
	uint32_t cpu;
	bool is_repeated;		/* it stands for an earlier one, at the start of a window */
};

enum kspan_sched_kind {
	KSPAN_SCHED_SLEEP,		/* @tid left the CPU, at @stack, to @other */
	KSPAN_SCHED_PREEMPT,		/* the same, but it could have run on */
	KSPAN_SCHED_WAKE,		/* @tid can run again, thanks to @other; after its SLEEP */
	KSPAN_SCHED_HARDIRQ,		/* the interrupt @name began, on top of @tid */
	KSPAN_SCHED_HARDIRQ_END,
	KSPAN_SCHED_SOFTIRQ,
	KSPAN_SCHED_SOFTIRQ_END,
	KSPAN_SCHED_GAP,		/* events were lost in the @cycles up to @at */
	KSPAN_SCHED_CPU_GAP,		/* the same, but only those of @cpu */
	/* @tid began to spin on a lock, at @stack and in @context. */
	KSPAN_SCHED_SPIN,
	KSPAN_SCHED_SPIN_END,
};

#define KSPAN_SCHED_NAME_BYTES 32

struct kspan_sched {
	uint64_t at;
	uint64_t cycles;		/* for a WAKE, how long before @at the waker began it */
	uint32_t stack;			/* the id of a SLEEP_STACK, from 1 up; or 0 */
	uint32_t tid;
	uint32_t other;			/* a tid; for a WAKE, only if @context is a task's */
	uint16_t cpu;
	uint8_t kind;			/* enum kspan_sched_kind */
	uint8_t context;		/* an enum kspan_context; for a WAKE, the waker's */
	/* Nothing has been lost of the thread that wakes or arrives. */
	bool follows_on;
	char name[KSPAN_SCHED_NAME_BYTES];	/* of @other, or of the interrupt; ends in a NUL */
};

/* SITE, COUNTED, the stacks, LOG and PENDING point into their source, until it is read again. */
struct kspan_event {
	enum kspan_event_type type;
	union {
		struct kspan_site_info site;
		struct kspan_counted counted;
		struct kspan_cut_info cut;
		struct kspan_span span;
		struct kspan_stack stack;
		struct kspan_line line;
		struct kspan_lost lost;
		struct kspan_sched sched;
		struct kspan_pending pending;
		uint64_t mark;		/* what was written by this time has been delivered */
	};
};

_Static_assert(sizeof(struct kspan_event) <= 128, "events are copied by the million");

/* Gives @line strings of its own, so that it outlasts its source. Returns 0 or -ENOMEM. */
int kspan_line_keep(struct kspan_line *line);

/* Frees those strings, if @event is a LOG. */
void kspan_event_release(const struct kspan_event *event);

/* Returns a copy with its own frames, all in one block for free(), or NULL if memory runs out. */
struct kspan_stack *kspan_stack_copy(const struct kspan_stack *stack);

static inline uint64_t kspan_span_end(const struct kspan_span *span)
{
	return span->begin + span->extent;
}

/* Whether it ended just before it was recorded. KSPAN_BETWEEN() may be given any time at all. */
static inline bool kspan_span_is_timely(const struct kspan_span *span)
{
	return span->flags & (KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_PROBED);
}

/* Whether one reading comes before another. The counter may wrap. */
static inline bool kspan_is_before(uint64_t cycles, uint64_t other)
{
	return (int64_t)(cycles - other) < 0;
}

static inline uint64_t kspan_later_of(uint64_t cycles, uint64_t other)
{
	return kspan_is_before(cycles, other) ? other : cycles;
}

/* Whose span it is: a request's submitter, and otherwise whoever ended it. */
static inline const struct kspan_writer *kspan_span_owner(const struct kspan_span *span)
{
	return span->flags & KSPAN_SPAN_SUBMITTED ? &span->submitter : &span->writer;
}

static inline void kspan_span_set_tags(struct kspan_span *span, const struct kspan_tags *tags)
{
	span->tags = tags;
	span->flags |= tags ? KSPAN_SPAN_TAGGED : 0;
}

static inline uint64_t kspan_span_bytes(const struct kspan_span *span)
{
	return span->flags & KSPAN_SPAN_BYTES ? span->value : 0;
}

static inline const char *kspan_context_name(uint64_t context)
{
	static const char *const names[] = { "task", "softirq", "hardirq", "nmi" };

	return context <= KSPAN_CONTEXT_NMI ? names[context] : "unknown";
}

/* The next functions say which spans can lie inside which. */

/* Only a span that begins and ends on one call stack can nest. */
static inline bool kspan_site_nests(const struct kspan_site_info *site)
{
	return site->kind == KSPAN_KIND_SCOPE || site->kind == KSPAN_KIND_PROBE ||
	       site->kind == KSPAN_KIND_STAGE;
}

/* False for a request that crossed contexts, and for a span whose begin nobody saw. */
static inline bool kspan_span_has_track(const struct kspan_span *span)
{
	return (span->flags & (KSPAN_SPAN_ONE_THREAD | KSPAN_SPAN_BEGIN_CPU)) &&
	       !(span->flags & KSPAN_SPAN_CROSSED);
}

/*
 * The idle tasks all have tid 0. A softirq goes by its thread: under PREEMPT_RT
 * it can be preempted by another, and otherwise its thread cannot change.
 */
static inline bool kspan_track_is_cpu(const struct kspan_writer *writer)
{
	return !writer->tid || writer->context > KSPAN_CONTEXT_SOFTIRQ;
}

/* A track is one call stack: a context of a thread or of a CPU. It is never 0. */
static inline uint64_t kspan_track_of(const struct kspan_writer *writer)
{
	bool is_cpu = kspan_track_is_cpu(writer);

	return (uint64_t)(is_cpu ? writer->cpu : writer->tid) << 16 | writer->context << 2 |
	       (is_cpu ? 1 : 2);
}

/* From a span's beginning to its end, in cycles from the reading @origin. */
static inline struct kspan_timespan kspan_span_when(const struct kspan_span *span, uint64_t origin)
{
	return kspan_timespan_from_cycles(origin, span->begin, span->extent);
}

/* The same for a SPAN, or for the instant of a LOG. */
static inline struct kspan_timespan kspan_event_when(const struct kspan_event *event,
						     uint64_t origin)
{
	if (event->type == KSPAN_EVENT_LOG)
		return kspan_timespan_instant((int64_t)(event->line.at - origin));
	return kspan_span_when(&event->span, origin);
}

/* Whether the two are copies of one span. */
static inline bool kspan_span_is_same(const struct kspan_span *a, const struct kspan_span *b)
{
	return a->begin == b->begin && a->extent == b->extent && a->site == b->site &&
	       a->writer.cpu == b->writer.cpu && a->writer.tid == b->writer.tid;
}

#endif /* KSPAN_CORE_EVENT_H */
