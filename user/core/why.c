// SPDX-License-Identifier: GPL-2.0
#include "core/why.h"

#include <errno.h>
#include <string.h>

#include "core/array.h"
#include "core/nesting.h"

/* Past this many, the last grows to cover the rest. */
#define MAX_GAPS 65536

/* From the origin. */
struct kspan_why_gap {
	int64_t begin;
	int64_t end;
};

struct kspan_why_thread {
	uint64_t key;
	int64_t begin;			/* of @first, for sorting */
	struct kspan_explained *first;
};

static int compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int add_gap(struct kspan_why *why, int64_t begin, int64_t end)
{
	struct kspan_why_gap *gaps, *last;

	if (why->nr_gaps < MAX_GAPS) {
		gaps = kspan_array_grow(why->gaps, why->nr_gaps, &why->gaps_room, sizeof(*gaps));
		if (!gaps)
			return -ENOMEM;
		why->gaps = gaps;
		gaps[why->nr_gaps++] = (struct kspan_why_gap){ begin, end };
	}
	last = &why->gaps[why->nr_gaps - 1];
	last->begin = begin < last->begin ? begin : last->begin;
	last->end = end > last->end ? end : last->end;
	return 0;
}

int kspan_why_learn(struct kspan_why *why, const struct kspan_event *event)
{
	const struct kspan_sched *sched = &event->sched;

	if (event->type == KSPAN_EVENT_SLEEP_STACK)
		return kspan_stacks_add(&why->stacks, &event->stack);
	if (event->type != KSPAN_EVENT_SCHED)
		return 0;
	why->nr_events++;
	why->last_event = sched->at;
	if (sched->kind != KSPAN_SCHED_GAP)
		return 0;
	return add_gap(why, (int64_t)(sched->at - sched->cycles - why->origin),
		       (int64_t)(sched->at - why->origin));
}

static const char *obstacle(const struct kspan_span *span)
{
	if (span->flags & KSPAN_SPAN_CROSSED)
		return "it crossed contexts, so it has no one thread";
	if (span->laps)
		return "it is a sum of laps, whose times are not kept";
	if (!kspan_span_has_track(span))
		return "its beginning was not seen, so it has no one thread";
	return NULL;
}

int kspan_why_pick(struct kspan_why *why, const struct kspan_span *span)
{
	struct kspan_explained *spans;

	spans = kspan_array_grow(why->spans, why->nr_spans, &why->spans_room, sizeof(*spans));
	if (!spans)
		return -ENOMEM;
	why->spans = spans;
	spans[why->nr_spans++] =
		(struct kspan_explained){ .span = *span, .unexplained = obstacle(span) };
	return 0;
}

/* The idle tasks all have tid 0, and never migrate. */
static uint64_t key_of(uint32_t tid, uint16_t cpu)
{
	return tid ? tid : UINT64_C(1) << 32 | cpu;
}

static int compare_keys(const void *a, const void *b)
{
	const struct kspan_why_thread *one = a, *other = b;

	return compare((int64_t)one->key, (int64_t)other->key);
}

static int compare_threads(const void *a, const void *b)
{
	const struct kspan_why_thread *one = a, *other = b;

	return one->key != other->key ? compare_keys(a, b) : compare(one->begin, other->begin);
}

static int compare_gaps(const void *a, const void *b)
{
	const struct kspan_why_gap *one = a, *other = b;

	return compare(one->begin, other->begin);
}

static int index_threads(struct kspan_why *why)
{
	struct kspan_why_thread *threads = calloc(why->nr_spans + 1, sizeof(*threads));
	struct kspan_explained *previous = NULL;
	size_t len = 0;

	if (!threads)
		return -ENOMEM;
	why->threads = threads;
	for (size_t i = 0; i < why->nr_spans; i++) {
		const struct kspan_span *span = &why->spans[i].span;

		/* Nothing that we can see comes on top of a hardirq or an NMI. */
		if (!why->spans[i].unexplained && span->writer.context <= KSPAN_CONTEXT_SOFTIRQ)
			threads[len++] = (struct kspan_why_thread){
				key_of(span->writer.tid, span->writer.cpu),
				(int64_t)(span->begin - why->origin), &why->spans[i]
			};
	}
	qsort(threads, len, sizeof(*threads), compare_threads);
	for (size_t i = 0; i < len; i++) {
		struct kspan_explained *span = threads[i].first;

		if (previous && threads[why->nr_threads - 1].key == threads[i].key)
			previous->next = span;
		else
			threads[why->nr_threads++] = threads[i];
		previous = span;
	}
	return 0;
}

int kspan_why_begin(struct kspan_why *why, bool cut_short)
{
	int err = add_gap(why, INT64_MIN, 0);

	if (!err && cut_short)
		err = add_gap(why, why->nr_events ? (int64_t)(why->last_event - why->origin) : 0,
			      INT64_MAX);
	if (err)
		return err;
	/* With each end made the latest so far, one search finds any overlap. */
	qsort(why->gaps, why->nr_gaps, sizeof(*why->gaps), compare_gaps);
	for (size_t i = 1; i < why->nr_gaps; i++)
		if (why->gaps[i].end < why->gaps[i - 1].end)
			why->gaps[i].end = why->gaps[i - 1].end;
	return index_threads(why);
}

static bool meets_a_gap(const struct kspan_why *why, uint64_t begin, uint64_t cycles)
{
	int64_t from = (int64_t)(begin - why->origin), to = (int64_t)(begin + cycles - why->origin);
	size_t low = 0, high = why->nr_gaps;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (why->gaps[middle].begin <= to)
			low = middle + 1;
		else
			high = middle;
	}
	return low && why->gaps[low - 1].end > from;
}

static int keep_stretch(struct kspan_explained *span, const struct kspan_stretch *stretch)
{
	struct kspan_stretch *place = span->stretches;

	if (span->nr_stretches < KSPAN_WHY_STRETCHES) {
		place = kspan_array_grow(place, span->nr_stretches, &span->stretches_room,
					 sizeof(*place));
		if (!place)
			return -ENOMEM;
		span->stretches = place;
		place[span->nr_stretches++] = *stretch;
		return 0;
	}
	span->stretches_left_out++;
	for (size_t i = 1; i < span->nr_stretches; i++)
		if (span->stretches[i].cause.cycles < place->cause.cycles)
			place = &span->stretches[i];
	if (stretch->cause.cycles > place->cause.cycles)
		*place = *stretch;
	return 0;
}

/* Charges the time up to @offset to the state that the thread was in. */
static int advance(const struct kspan_why *why, struct kspan_explained *span, uint64_t offset)
{
	struct kspan_stretch stretch = { span->done, span->off_cpu };

	if (offset <= span->done)
		return 0;
	if (!stretch.cause.share)
		stretch.cause = span->hardirq.share ? span->hardirq : span->softirq;
	/* Anything may have happened in a gap. The next event says where the thread is. */
	if (meets_a_gap(why, span->span.begin + span->done, offset - span->done)) {
		stretch.cause = (struct kspan_cause){ .share = KSPAN_SHARE_UNKNOWN };
		span->off_cpu = stretch.cause;
		span->hardirq = (struct kspan_cause){ 0 };
		span->softirq = span->hardirq;
	}
	stretch.cause.cycles = offset - span->done;
	span->cycles[stretch.cause.share] += stretch.cause.cycles;
	span->done = offset;

	if (stretch.cause.share == KSPAN_SHARE_RUNNING)
		return 0;
	if (stretch.cause.share != KSPAN_SHARE_UNKNOWN &&
	    kspan_causes_add(&span->causes, &stretch.cause, &why->stacks))
		return -ENOMEM;
	return keep_stretch(span, &stretch);
}

static void blame(struct kspan_cause *cause, const struct kspan_sched *event, bool is_task)
{
	memcpy(cause->name, event->name, sizeof(cause->name));
	cause->is_task = is_task;
	cause->tid = is_task ? event->other : 0;
}

static void change_state(struct kspan_explained *span, const struct kspan_sched *event)
{
	/* A span's own softirq begins just outside it, which the clocks could blur. */
	bool in_task = span->span.writer.context == KSPAN_CONTEXT_TASK;
	struct kspan_cause cause = { 0 };

	switch (event->kind) {
	case KSPAN_SCHED_SLEEP:
		cause.share = KSPAN_SHARE_ASLEEP;
		cause.stack = event->stack;
		break;
	case KSPAN_SCHED_PREEMPT:
		cause.share = KSPAN_SHARE_RUNNABLE;
		blame(&cause, event, true);
		break;
	case KSPAN_SCHED_WAKE:
		/* A task can be woken before it has left its CPU, and then never does. */
		if (span->off_cpu.share != KSPAN_SHARE_ASLEEP)
			return;
		cause.share = KSPAN_SHARE_RUNNABLE;
		break;
	case KSPAN_SCHED_HARDIRQ:
		span->hardirq.share = KSPAN_SHARE_HARDIRQ;
		blame(&span->hardirq, event, false);
		break;
	case KSPAN_SCHED_HARDIRQ_END:
		span->hardirq = cause;
		break;
	case KSPAN_SCHED_SOFTIRQ:
		if (in_task) {
			span->softirq.share = KSPAN_SHARE_SOFTIRQ;
			blame(&span->softirq, event, false);
		}
		break;
	case KSPAN_SCHED_SOFTIRQ_END:
		span->softirq = cause;
		break;
	default:
		return;
	}
	span->off_cpu = cause;
}

/* @arrives: the event puts this thread on a CPU. Otherwise it is the event's own. */
static int follow_thread(struct kspan_why *why, uint64_t key, const struct kspan_sched *event,
			 bool arrives)
{
	const struct kspan_why_thread wanted = { .key = key };
	struct kspan_why_thread *thread =
		bsearch(&wanted, why->threads, why->nr_threads, sizeof(wanted), compare_keys);

	for (struct kspan_explained **link = thread ? &thread->first : NULL; link && *link;) {
		struct kspan_explained *span = *link;
		uint64_t offset = event->at - span->span.begin;

		if ((int64_t)offset < 0)
			break;
		if (offset > span->span.cycles) {
			*link = span->next;
			continue;
		}
		if (event->kind == KSPAN_SCHED_WAKE && span->off_cpu.share == KSPAN_SHARE_ASLEEP) {
			blame(&span->off_cpu, event, event->context == KSPAN_CONTEXT_TASK);
			/*
			 * The sleep ended when the waker set out to end it. If that was before
			 * the thread had left its CPU, advance() finds no time to charge.
			 */
			offset -= event->cycles < offset ? event->cycles : offset;
		}
		if (advance(why, span, offset))
			return -ENOMEM;
		if (arrives)
			span->off_cpu = (struct kspan_cause){ 0 };
		else
			change_state(span, event);
		link = &span->next;
	}
	return 0;
}

int kspan_why_follow(struct kspan_why *why, const struct kspan_event *event)
{
	const struct kspan_sched *sched = &event->sched;
	int err;

	if (event->type != KSPAN_EVENT_SCHED || sched->kind >= KSPAN_SCHED_GAP)
		return 0;
	err = follow_thread(why, key_of(sched->tid, sched->cpu), sched, false);
	if (!err && sched->kind <= KSPAN_SCHED_PREEMPT)
		err = follow_thread(why, key_of(sched->other, sched->cpu), sched, true);
	return err;
}

static int compare_stretches(const void *a, const void *b)
{
	const struct kspan_stretch *one = a, *other = b;

	return compare((int64_t)one->offset, (int64_t)other->offset);
}

int kspan_why_finish(struct kspan_why *why)
{
	for (size_t i = 0; i < why->nr_spans; i++) {
		struct kspan_explained *span = &why->spans[i];

		/* A span ends on a CPU, so if we think otherwise, we have missed something. */
		if (span->unexplained || span->off_cpu.share)
			span->off_cpu = (struct kspan_cause){ .share = KSPAN_SHARE_UNKNOWN };
		if (advance(why, span, span->span.cycles))
			return -ENOMEM;
		kspan_causes_rank(&span->causes, &why->stacks);
		if (span->nr_stretches)
			qsort(span->stretches, span->nr_stretches, sizeof(*span->stretches),
			      compare_stretches);
	}
	return 0;
}

static int add_to_sum(const struct kspan_why *why, struct kspan_explained *sum,
		      const struct kspan_explained *span)
{
	if (!sum->nr_summed++ || !span->unexplained)
		sum->unexplained = span->unexplained;
	sum->span.site = span->span.site;
	sum->span.cycles += span->span.cycles;
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		sum->cycles[share] += span->cycles[share];
	for (size_t i = 0; i < span->causes.len; i++)
		if (kspan_causes_add(&sum->causes, &span->causes.items[i], &why->stacks))
			return -ENOMEM;
	return 0;
}

int kspan_why_sum(struct kspan_why *why)
{
	why->sums = calloc(why->nr_spans + 1, sizeof(*why->sums));
	if (!why->sums)
		return -ENOMEM;
	for (size_t i = 0; i < why->nr_spans; i++) {
		why->nr_sums += !i || why->spans[i].span.site != why->spans[i - 1].span.site;
		if (add_to_sum(why, &why->sums[why->nr_sums - 1], &why->spans[i]))
			return -ENOMEM;
	}
	for (size_t i = 0; i < why->nr_sums; i++)
		kspan_causes_rank(&why->sums[i].causes, &why->stacks);
	return 0;
}

int64_t kspan_explained_ps(const struct kspan_explained *explained, enum kspan_share share,
			   const struct kspan_clock *clock)
{
	uint64_t before = 0;

	for (unsigned int i = 0; i < share; i++)
		before += explained->cycles[i];
	return kspan_clock_to_ps(clock, before + explained->cycles[share]) -
	       kspan_clock_to_ps(clock, before);
}

void kspan_why_clear(struct kspan_why *why)
{
	for (size_t i = 0; i < why->nr_spans; i++) {
		kspan_causes_clear(&why->spans[i].causes);
		free(why->spans[i].stretches);
	}
	for (size_t i = 0; i < why->nr_sums; i++)
		kspan_causes_clear(&why->sums[i].causes);
	free(why->spans);
	free(why->sums);
	free(why->gaps);
	free(why->threads);
	kspan_stacks_clear(&why->stacks);
	*why = (struct kspan_why){ .origin = why->origin };
}
