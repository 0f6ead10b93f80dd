// SPDX-License-Identifier: GPL-2.0
/*
 * Replays the scheduler's and the interrupts' events over the chosen spans.
 *
 * Each span has a small state machine for its thread: running, asleep or waiting for a CPU, with
 * any spin, softirq and hardirq on top. Every event that concerns the thread charges the time since
 * the last one to the state that it was in. Time in a gap of the events is unknown, unless the gap
 * is another CPU's and the thread cannot have been there.
 */
#include "analysis/time_split.h"

#include <errno.h>
#include <string.h>

#include "core/event.h"
#include "core/macros.h"

/* Past this many, the last grows to cover the rest. */
#define MAX_GAPS 65536

/* The unclaimed sleeps of a span that are told apart by their times. */
#define MAX_SLEEPS 64

#define ANY_CPU	(-1)
#define NO_CPU	(-2)

/* From the origin. */
struct kspan_time_split_gap {
	int64_t begin;
	int64_t end;
	int cpu;
	int64_t reach;			/* the latest end of this and those that begin before it */
};

struct kspan_time_split_thread {
	uint64_t key;
	int64_t begin;			/* of @first, for sorting */
	struct kspan_explained *first;
};

static int compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int add_gap(struct kspan_time_split *split, int64_t begin, int64_t end, int cpu)
{
	struct kspan_time_split_gap *gaps, *last;

	if (split->nr_gaps < MAX_GAPS) {
		gaps = kspan_array_grow(split->gaps, split->nr_gaps, &split->gaps_room,
					sizeof(*gaps));
		if (!gaps)
			return -ENOMEM;
		split->gaps = gaps;
		gaps[split->nr_gaps++] = (struct kspan_time_split_gap){ begin, end, cpu };
	}
	last = &split->gaps[split->nr_gaps - 1];
	last->begin = begin < last->begin ? begin : last->begin;
	last->end = end > last->end ? end : last->end;
	last->cpu = cpu == last->cpu ? cpu : ANY_CPU;
	return 0;
}

int kspan_time_split_learn(struct kspan_time_split *split, const struct kspan_event *event)
{
	const struct kspan_sched *sched = &event->sched;

	if (event->type == KSPAN_EVENT_SLEEP_STACK)
		return kspan_stack_cache_add(&split->stacks, &event->stack);
	if (event->type != KSPAN_EVENT_SCHED)
		return 0;
	split->nr_events++;
	split->last_event = sched->at;
	if (sched->kind != KSPAN_SCHED_GAP && sched->kind != KSPAN_SCHED_CPU_GAP)
		return 0;
	return add_gap(split, (int64_t)(sched->at - sched->cycles - split->origin),
		       (int64_t)(sched->at - split->origin),
		       sched->kind == KSPAN_SCHED_GAP ? ANY_CPU : sched->cpu);
}

static const char *obstacle(const struct kspan_span *span)
{
	if (span->flags & KSPAN_SPAN_CROSSED && !(span->flags & KSPAN_SPAN_SUBMITTED))
		return "it crossed contexts, and its submitter is not known";
	if (span->flags & KSPAN_SPAN_CROSSED)
		return span->submitter.context == KSPAN_CONTEXT_TASK ?
			       NULL : "an interrupt submitted it, so there is no task to follow";
	if (span->laps)
		return "it is a sum of laps, whose times are not kept";
	if (!kspan_span_has_track(span))
		return "its beginning was not seen, so it has no one thread";
	return NULL;
}

int kspan_time_split_pick(struct kspan_time_split *split, const struct kspan_span *span)
{
	struct kspan_explained *spans;

	spans = kspan_array_grow(split->spans, split->nr_spans, &split->spans_room, sizeof(*spans));
	if (!spans)
		return -ENOMEM;
	split->spans = spans;
	spans[split->nr_spans++] = (struct kspan_explained){
		.span = *span,
		.unexplained = obstacle(span),
		.cpu = span->flags & KSPAN_SPAN_BEGIN_CPU ? span->begin_cpu : ANY_CPU,
	};
	/* A request that crossed contexts has no one thread, so its submitter's is followed. */
	spans[split->nr_spans - 1].span.writer = *kspan_span_owner(span);
	return 0;
}

/* The idle tasks all have tid 0, and never migrate. */
static uint64_t key_of(uint32_t tid, uint16_t cpu)
{
	return tid ? tid : UINT64_C(1) << 32 | cpu;
}

static int compare_keys(const void *a, const void *b)
{
	const struct kspan_time_split_thread *one = a, *other = b;

	return compare((int64_t)one->key, (int64_t)other->key);
}

static int compare_threads(const void *a, const void *b)
{
	const struct kspan_time_split_thread *one = a, *other = b;

	return one->key != other->key ? compare_keys(a, b) : compare(one->begin, other->begin);
}

static int compare_gaps(const void *a, const void *b)
{
	const struct kspan_time_split_gap *one = a, *other = b;

	return compare(one->begin, other->begin);
}

static int index_threads(struct kspan_time_split *split)
{
	struct kspan_time_split_thread *threads = calloc(split->nr_spans + 1, sizeof(*threads));
	struct kspan_explained *previous = NULL;
	size_t len = 0;

	if (!threads)
		return -ENOMEM;
	split->threads = threads;
	for (size_t i = 0; i < split->nr_spans; i++) {
		const struct kspan_span *span = &split->spans[i].span;

		if (!split->spans[i].unexplained)
			threads[len++] = (struct kspan_time_split_thread){
				key_of(span->writer.tid, span->writer.cpu),
				(int64_t)(span->begin - split->origin), &split->spans[i]
			};
	}
	qsort(threads, len, sizeof(*threads), compare_threads);
	for (size_t i = 0; i < len; i++) {
		struct kspan_explained *span = threads[i].first;

		if (previous && threads[split->nr_threads - 1].key == threads[i].key)
			previous->next = span;
		else
			threads[split->nr_threads++] = threads[i];
		previous = span;
	}
	return 0;
}

int kspan_time_split_begin(struct kspan_time_split *split, uint64_t known_from, bool cut_short)
{
	int err = add_gap(split, INT64_MIN, (int64_t)(known_from - split->origin), ANY_CPU);

	if (!err && cut_short)
		err = add_gap(split,
			      split->nr_events ? (int64_t)(split->last_event - split->origin) : 0,
			      INT64_MAX, ANY_CPU);
	if (err)
		return err;
	qsort(split->gaps, split->nr_gaps, sizeof(*split->gaps), compare_gaps);
	for (struct kspan_time_split_gap *gap = split->gaps; gap < split->gaps + split->nr_gaps;
	     gap++)
		gap->reach = gap > split->gaps && gap[-1].reach > gap->end ? gap[-1].reach :
									     gap->end;
	return index_threads(split);
}

static bool meets_a_gap(const struct kspan_time_split *split, uint64_t begin, uint64_t cycles,
			int cpu)
{
	int64_t from = (int64_t)(begin - split->origin),
		to = (int64_t)(begin + cycles - split->origin);
	size_t low = 0, high = split->nr_gaps;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (split->gaps[middle].begin <= to)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low && split->gaps[low - 1].reach > from; low--) {
		const struct kspan_time_split_gap *gap = &split->gaps[low - 1];

		if (gap->end > from && (gap->cpu == cpu || gap->cpu == ANY_CPU || cpu == ANY_CPU))
			return true;
	}
	return false;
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

static int keep_sleep(const struct kspan_time_split *split, struct kspan_explained *span,
		      const struct kspan_stretch *sleep)
{
	struct kspan_stretch *sleeps = span->sleeps;

	if (span->nr_sleeps == MAX_SLEEPS) {
		if (!span->older_sleeps.len)
			span->older_offset = sleeps->offset;
		if (kspan_causes_add(&span->older_sleeps, &sleeps->cause, &split->stacks))
			return -ENOMEM;
		memmove(sleeps, sleeps + 1, --span->nr_sleeps * sizeof(*sleeps));
	}
	sleeps = kspan_array_grow(sleeps, span->nr_sleeps, &span->sleeps_room, sizeof(*sleeps));
	if (!sleeps)
		return -ENOMEM;
	span->sleeps = sleeps;
	sleeps[span->nr_sleeps++] = *sleep;
	return 0;
}

/* Makes causes of the sleeps from @offset on, which were in @stage. */
static int claim_sleeps(const struct kspan_time_split *split, struct kspan_explained *span,
			uint64_t offset, const struct kspan_site_info *stage)
{
	for (;;) {
		struct kspan_cause *cause;

		if (span->nr_sleeps && span->sleeps[span->nr_sleeps - 1].offset >= offset)
			cause = &span->sleeps[--span->nr_sleeps].cause;
		else if (span->older_sleeps.len && span->older_offset >= offset)
			cause = &span->older_sleeps.items[--span->older_sleeps.len];
		else
			return 0;
		cause->stage = stage;
		if (kspan_causes_add(&span->causes, cause, &split->stacks))
			return -ENOMEM;
	}
}

/* Which CPU's gap could hide events of the thread. Had it left its own, that would have told. */
static int cpu_at_risk(const struct kspan_explained *span, bool follows_on)
{
	if (!span->off_cpu.share)
		return span->cpu;
	return follows_on ? NO_CPU : ANY_CPU;
}

/* Charges the time up to @offset to the state that the thread was in. */
static int advance(const struct kspan_time_split *split, struct kspan_explained *span,
		   uint64_t offset, bool follows_on)
{
	struct kspan_stretch stretch = { span->done, span->off_cpu };

	if (offset <= span->done)
		return 0;
	if (!stretch.cause.share)
		stretch.cause = span->hardirq.share ? span->hardirq :
				span->softirq.share ? span->softirq : span->spin;
	/* Anything may have happened in a gap. The next event says where the thread is. */
	if (meets_a_gap(split, span->span.begin + span->done, offset - span->done,
			cpu_at_risk(span, follows_on))) {
		stretch.cause = (struct kspan_cause){ .share = KSPAN_SHARE_UNKNOWN };
		span->off_cpu = stretch.cause;
		span->hardirq = (struct kspan_cause){ 0 };
		span->softirq = span->hardirq;
		span->spin = span->hardirq;
	}
	stretch.cause.cycles = offset - span->done;
	span->cycles[stretch.cause.share] += stretch.cause.cycles;
	span->done = offset;

	if (stretch.cause.share == KSPAN_SHARE_RUNNING)
		return 0;
	if (stretch.cause.share == KSPAN_SHARE_ASLEEP)
		return keep_sleep(split, span, &stretch) ?: keep_stretch(span, &stretch);
	if (stretch.cause.share != KSPAN_SHARE_UNKNOWN &&
	    kspan_causes_add(&span->causes, &stretch.cause, &split->stacks))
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

	/* A lock that gives up spinning and sleeps need not say so. */
	if (event->kind <= KSPAN_SCHED_PREEMPT)
		span->spin = cause;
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
	case KSPAN_SCHED_SPIN:
		span->spin = (struct kspan_cause){ .share = KSPAN_SHARE_SPINNING,
						   .stack = event->stack };
		break;
	case KSPAN_SCHED_SPIN_END:
		span->spin = cause;
		break;
	default:
		return;
	}
	span->off_cpu = cause;
	span->cpu = event->cpu;
}

/* A spin is its own context's. Nothing else that we can see comes on top of a hardirq or an NMI. */
static bool concerns(const struct kspan_explained *span, const struct kspan_sched *event)
{
	if (event->kind == KSPAN_SCHED_SPIN || event->kind == KSPAN_SCHED_SPIN_END)
		return event->context == span->span.writer.context;
	return event->kind < KSPAN_SCHED_GAP && span->span.writer.context <= KSPAN_CONTEXT_SOFTIRQ;
}

static struct kspan_time_split_thread *find_thread(const struct kspan_time_split *split,
						   uint64_t key)
{
	const struct kspan_time_split_thread wanted = { .key = key };

	return bsearch(&wanted, split->threads, split->nr_threads, sizeof(wanted), compare_keys);
}

/* @arrives: the event puts this thread on a CPU. Otherwise it is the event's own. */
static int follow_thread(struct kspan_time_split *split, uint64_t key,
			 const struct kspan_sched *event, bool arrives)
{
	struct kspan_time_split_thread *thread = find_thread(split, key);

	for (struct kspan_explained **link = thread ? &thread->first : NULL; link && *link;) {
		struct kspan_explained *span = *link;
		uint64_t offset = event->at - span->span.begin;

		if ((int64_t)offset < 0)
			break;
		if (offset > span->span.cycles) {
			*link = span->next;
			continue;
		}
		link = &span->next;
		if (!concerns(span, event))
			continue;
		if (event->kind == KSPAN_SCHED_WAKE && span->off_cpu.share == KSPAN_SHARE_ASLEEP) {
			blame(&span->off_cpu, event, event->context == KSPAN_CONTEXT_TASK);
			/*
			 * The sleep ended when the waker set out to end it. If that was before
			 * the thread had left its CPU, advance() finds no time to charge.
			 */
			offset -= event->cycles < offset ? event->cycles : offset;
		}
		if (advance(split, span, offset,
			    event->follows_on && (arrives || event->kind == KSPAN_SCHED_WAKE)))
			return -ENOMEM;
		if (arrives) {
			span->off_cpu = (struct kspan_cause){ 0 };
			span->cpu = event->cpu;
		} else {
			change_state(span, event);
		}
	}
	return 0;
}

int kspan_time_split_follow(struct kspan_time_split *split, const struct kspan_event *event)
{
	const struct kspan_sched *sched = &event->sched;
	int err;

	if (event->type != KSPAN_EVENT_SCHED)
		return 0;
	err = follow_thread(split, key_of(sched->tid, sched->cpu), sched, false);
	if (!err && sched->kind <= KSPAN_SCHED_PREEMPT)
		err = follow_thread(split, key_of(sched->other, sched->cpu), sched, true);
	return err;
}

int kspan_time_split_stage(struct kspan_time_split *split, const struct kspan_site_info *stage,
			   const struct kspan_span *span)
{
	const struct kspan_time_split_thread *thread =
		find_thread(split, key_of(span->writer.tid, span->writer.cpu));
	int err = 0;

	if (!thread || span->writer.context != KSPAN_CONTEXT_TASK)
		return 0;
	for (struct kspan_explained *outer = thread->first;
	     outer && !err && (int64_t)(span->begin - outer->span.begin) >= 0; outer = outer->next)
		err = claim_sleeps(split, outer, span->begin - outer->span.begin, stage);
	return err;
}

static int compare_stretches(const void *a, const void *b)
{
	const struct kspan_stretch *one = a, *other = b;

	return compare((int64_t)one->offset, (int64_t)other->offset);
}

int kspan_time_split_finish(struct kspan_time_split *split)
{
	for (size_t i = 0; i < split->nr_spans; i++) {
		struct kspan_explained *span = &split->spans[i];

		/* A thread is on a CPU as it ends its span, or else we missed an event. */
		if (span->unexplained ||
		    (span->off_cpu.share && !kspan_explained_is_of_submitter(span)))
			span->off_cpu = (struct kspan_cause){ .share = KSPAN_SHARE_UNKNOWN };
		if (advance(split, span, span->span.cycles, false) ||
		    claim_sleeps(split, span, 0, NULL))
			return -ENOMEM;
		kspan_causes_rank(&span->causes, &split->stacks);
		if (span->nr_stretches)
			qsort(span->stretches, span->nr_stretches, sizeof(*span->stretches),
			      compare_stretches);
	}
	return 0;
}

int kspan_explained_add(const struct kspan_time_split *split, struct kspan_explained *sum,
			const struct kspan_explained *span)
{
	if (!sum->nr_summed++ || !span->unexplained)
		sum->unexplained = span->unexplained;
	sum->span.site = span->span.site;
	sum->span.flags |= span->span.flags & KSPAN_SPAN_CROSSED;
	sum->span.cycles += span->span.cycles;
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		sum->cycles[share] += span->cycles[share];
	for (size_t i = 0; i < span->causes.len; i++)
		if (kspan_causes_add(&sum->causes, &span->causes.items[i], &split->stacks))
			return -ENOMEM;
	return 0;
}

int kspan_time_split_sum(struct kspan_time_split *split)
{
	split->sums = calloc(split->nr_spans + 1, sizeof(*split->sums));
	if (!split->sums)
		return -ENOMEM;
	for (size_t i = 0; i < split->nr_spans; i++) {
		split->nr_sums += !i || split->spans[i].span.site != split->spans[i - 1].span.site;
		if (kspan_explained_add(split, &split->sums[split->nr_sums - 1], &split->spans[i]))
			return -ENOMEM;
	}
	for (size_t i = 0; i < split->nr_sums; i++)
		kspan_causes_rank(&split->sums[i].causes, &split->stacks);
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

void kspan_explained_clear(struct kspan_explained *explained)
{
	kspan_causes_clear(&explained->causes);
	kspan_causes_clear(&explained->older_sleeps);
	free(explained->stretches);
	free(explained->sleeps);
	*explained = (struct kspan_explained){ 0 };
}

void kspan_time_split_rewind(struct kspan_time_split *split, uint64_t known_from)
{
	size_t nr_gaps = 0;

	while (split->nr_spans)
		kspan_explained_clear(&split->spans[--split->nr_spans]);
	for (size_t i = 0; i < split->nr_gaps; i++)
		if (split->gaps[i].end > (int64_t)(known_from - split->origin))
			split->gaps[nr_gaps++] = split->gaps[i];
	split->nr_gaps = nr_gaps;
	free(split->threads);
	split->threads = NULL;
	split->nr_threads = 0;
}

void kspan_time_split_clear(struct kspan_time_split *split)
{
	kspan_time_split_rewind(split, split->origin);
	for (size_t i = 0; i < split->nr_sums; i++)
		kspan_explained_clear(&split->sums[i]);
	free(split->spans);
	free(split->sums);
	free(split->gaps);
	kspan_stack_cache_clear(&split->stacks);
	*split = (struct kspan_time_split){ .origin = split->origin };
}
