/* SPDX-License-Identifier: GPL-2.0 */
/* What every source yields and every analysis takes. Times are in cycles. */
#ifndef KSPAN_CORE_EVENT_H
#define KSPAN_CORE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include <uapi/kspan.h>

#include "core/site.h"

/* An analysis ignores the types that it has no use for. */
enum kspan_event_type {
	KSPAN_EVENT_UNKNOWN,		/* newer than this program */
	KSPAN_EVENT_SITE,		/* comes before any event that names it */
	KSPAN_EVENT_COUNTED,
	KSPAN_EVENT_SPAN,
	KSPAN_EVENT_LOST,
	KSPAN_EVENT_MARK,
	KSPAN_EVENT_STACK,		/* comes before any span that names it */
	KSPAN_EVENT_LOG,
	KSPAN_EVENT_SCHED,
	KSPAN_EVENT_SLEEP_STACK,	/* a STACK that a SCHED names, with ids of its own */
};

/* What one CPU counted for one site, to be added to what came before. */
struct kspan_counted {
	const struct kspan_counts *counts;
	const struct kspan_bucket *buckets;	/* each index is below KSPAN_HIST_BUCKETS */
	uint32_t nr_buckets;
	uint32_t site;
	uint32_t cpu;
};

/* Among a span's flags: it came from BPF, and so not through the module's ring. */
#define KSPAN_SPAN_PROBED (1U << 13)

struct kspan_span {
	uint64_t begin;
	uint64_t cycles;
	uint64_t extent;		/* from begin to its end; more than cycles only with laps */
	uint64_t value;
	uint64_t laps;			/* or 0 */
	uint64_t stack;			/* the id of a STACK, or 0 */
	struct kspan_writer writer;	/* at its end; comm ends in a NUL */
	uint32_t site;
	uint16_t begin_cpu;
	uint16_t flags;			/* KSPAN_SPAN_* */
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
	uint8_t context;		/* for a WAKE, the waker's enum kspan_context */
	char name[KSPAN_SCHED_NAME_BYTES];	/* of @other, or of the interrupt; ends in a NUL */
};

/* SITE, COUNTED, the stacks and LOG point into their source, until it is read again. */
struct kspan_event {
	enum kspan_event_type type;
	union {
		struct kspan_site site;
		struct kspan_counted counted;
		struct kspan_span span;
		struct kspan_stack stack;
		struct kspan_line line;
		struct kspan_lost lost;
		struct kspan_sched sched;
		uint64_t mark;		/* what was written by this time has been delivered */
	};
};

_Static_assert(sizeof(struct kspan_event) <= 88, "events are copied by the million");

/* Gives @line strings of its own, so that it outlasts its source. Returns 0 or -ENOMEM. */
int kspan_line_keep(struct kspan_line *line);

/* Frees those strings, if @event is a LOG. */
void kspan_event_release(const struct kspan_event *event);

/* A copy with its own frames, all in one block for free(); or NULL. */
struct kspan_stack *kspan_stack_copy(const struct kspan_stack *stack);

static inline uint64_t kspan_span_end(const struct kspan_span *span)
{
	return span->begin + span->extent;
}

static inline const char *kspan_context_name(uint64_t context)
{
	static const char *const names[] = { "task", "softirq", "hardirq", "nmi" };

	return context <= KSPAN_CONTEXT_NMI ? names[context] : "unknown";
}

#endif /* KSPAN_CORE_EVENT_H */
