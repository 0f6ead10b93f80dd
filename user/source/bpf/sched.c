// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the records of programs/sched.c into events.
 *
 * A round notes how far each CPU's ring has come. It gives the stacks that had been sent by then,
 * each ring up to that point, and last the gaps.
 */
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
#include "source/axis.h"
#include "source/bpf.h"
#include "source/bpf/sched_hooks.h"
#include "source/bpf/shared.h"

/* A loss is counted a little after the time that its event would have had. */
#define LOSS_SLACK_NS	1000000
#define POLL_NS		(25 * KSPAN_NS_PER_MS)

/* The CPUs divide so many slots, if each then has the least. */
#define ALL_RING_BITS	18
#define LEAST_RING_BITS	15

_Static_assert(SCHED_NAME_BYTES == KSPAN_SCHED_NAME_BYTES, "names are copied whole");

struct cpu_reader {
	uint64_t head;		/* as this round began */
	uint64_t lost;		/* so far */
};

struct sched_feed {
	struct kspan_feed feed;
	struct kspan_sched_hooks hooks;
	struct ring_buffer *stack_ring;
	struct sched_ring *rings;
	struct sched_record *slots;
	struct cpu_reader *cpus;
	uint32_t nr_cpus;
	uint32_t ring_bits;
	struct kspan_axis axis;
	uint64_t skipped;	/* so far */

	uint64_t round_ns;	/* when this round began */
	uint64_t last_round_ns;
	uint32_t stacks_due;
	uint32_t stacks_given;
	uint32_t cpu;		/* that is being read; past @nr_cpus between rounds */
	struct kspan_event *next;	/* during a read */
	char frames[SCHED_FRAMES * SCHED_FRAME_BYTES];	/* of the stack that was given last */
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* The kernel gives the address of what it cannot name. */
static bool is_nameless(const char *frame)
{
	return !*frame || starts_with(frame, "0x");
}

static bool is_tracing(const char *frame)
{
	return is_nameless(frame) || starts_with(frame, "bpf_") || starts_with(frame, "__bpf_") ||
	       starts_with(frame, "__traceiter_");
}

/* Only an error stops libbpf, and there is room for only one stack. */
static int give_stack(void *self, void *data, size_t bytes)
{
	const struct sched_stack_record *record = data;
	struct sched_feed *sched = self;
	char *frames = sched->frames, *end = frames;
	struct kspan_event event = {
		.type = KSPAN_EVENT_SLEEP_STACK,
		.stack = { .id = record->id, .frames = frames },
	};

	(void)bytes;
	for (unsigned int i = 0; i < record->nr_frames; i++) {
		const char *frame = record->frames[i];

		if (!event.stack.nr_frames && is_tracing(frame))
			continue;
		end = stpcpy(end, is_nameless(frame) ? "?" : frame) + 1;
		event.stack.nr_frames++;
	}
	event.stack.bytes = end - frames;
	*sched->next++ = event;
	sched->stacks_given++;
	return -ENOSPC;
}

static void give_sched(struct sched_feed *sched, const struct sched_record *record, uint32_t seal)
{
	static const uint8_t kinds[] = {
		[RECORD_SLEEP] = KSPAN_SCHED_SLEEP,
		[RECORD_PREEMPT] = KSPAN_SCHED_PREEMPT,
		[RECORD_WAKE] = KSPAN_SCHED_WAKE,
		[RECORD_HARDIRQ] = KSPAN_SCHED_HARDIRQ,
		[RECORD_HARDIRQ_END] = KSPAN_SCHED_HARDIRQ_END,
		[RECORD_SOFTIRQ] = KSPAN_SCHED_SOFTIRQ,
		[RECORD_SOFTIRQ_END] = KSPAN_SCHED_SOFTIRQ_END,
		[RECORD_SPIN] = KSPAN_SCHED_SPIN,
		[RECORD_SPIN_END] = KSPAN_SCHED_SPIN_END,
	};
	const enum sched_record_kind kind = (uint8_t)seal;
	struct kspan_event *event = sched->next++;

	event->type = KSPAN_EVENT_SCHED;
	event->sched = (struct kspan_sched){
		.at = kspan_axis_cycles(&sched->axis, record->ns),
		.stack = kind == RECORD_WAKE ? 0 : record->stack,
		.tid = record->tid,
		.other = kind <= RECORD_WAKE ? record->other : 0,
		.cpu = sched->cpu,
		.kind = kinds[kind],
		.context = seal >> SEAL_CONTEXT_SHIFT & SEAL_CONTEXT_MASK,
		.follows_on = seal & SEAL_FOLLOWS_ON,
	};
	if (kind == RECORD_WAKE && record->waking_ns < record->ns)
		event->sched.cycles =
			event->sched.at - kspan_axis_cycles(&sched->axis, record->waking_ns);
	if (kind <= RECORD_HARDIRQ || kind == RECORD_SOFTIRQ)
		memcpy(event->sched.name, record->name,
		       strnlen(record->name, SCHED_NAME_BYTES - 1));
}

/* Returns whether it has given all that the ring has for this round. */
static bool read_ring(struct sched_feed *sched, const struct kspan_event *end)
{
	const struct sched_record *slots = sched->slots + ((size_t)sched->cpu << sched->ring_bits);
	struct sched_ring *ring = &sched->rings[sched->cpu];
	uint64_t tail;

	for (tail = ring->tail; tail < sched->cpus[sched->cpu].head && sched->next < end; tail++) {
		const struct sched_record *record = &slots[tail & ((1U << sched->ring_bits) - 1)];
		const uint32_t seal = __atomic_load_n(&record->seal, __ATOMIC_ACQUIRE);

		if (seal >> SEAL_LAP_SHIFT != (uint16_t)((tail >> sched->ring_bits) + 1))
			break;
		give_sched(sched, record, seal);
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	return sched->next < end;
}

/* Nothing says when events were lost, so a gap reaches back to the round before. */
static void give_gap_if_grown(struct sched_feed *sched, uint64_t *known, uint64_t lost)
{
	const bool is_of_a_cpu = sched->cpu < sched->nr_cpus;
	uint64_t from, at;

	if (lost == *known)
		return;
	*known = lost;
	from = kspan_axis_cycles(&sched->axis, sched->last_round_ns - LOSS_SLACK_NS);
	at = kspan_axis_cycles(&sched->axis, kspan_monotonic_ns(CLOCK_MONOTONIC));
	*sched->next++ = (struct kspan_event){ KSPAN_EVENT_SCHED, .sched = {
		.at = at,
		.cycles = at - from < at ? at - from : at,
		.cpu = is_of_a_cpu ? sched->cpu : 0,
		.kind = is_of_a_cpu ? KSPAN_SCHED_CPU_GAP : KSPAN_SCHED_GAP,
	} };
}

static void begin_round(struct sched_feed *sched)
{
	sched->last_round_ns = sched->round_ns;
	sched->round_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	for (uint32_t cpu = 0; cpu < sched->nr_cpus; cpu++)
		sched->cpus[cpu].head = __atomic_load_n(&sched->rings[cpu].head, __ATOMIC_ACQUIRE);
	sched->stacks_due = __atomic_load_n(&sched->hooks.bpf->bss->stacks_sent, __ATOMIC_ACQUIRE);
	sched->cpu = 0;
}

/* Returns how many events it gave. That is 0 only once the round is over. */
static int go_on(struct sched_feed *sched, struct kspan_event *events, int room)
{
	uint64_t skipped;
	int err;

	sched->next = events;
	/*
	 * One that is still being named on another CPU holds up those after it, but not for long.
	 */
	while ((int32_t)(sched->stacks_due - sched->stacks_given) > 0) {
		err = ring_buffer__consume(sched->stack_ring);
		if (err < 0)
			return err == -ENOSPC ? 1 : err;
	}
	for (; sched->cpu < sched->nr_cpus; sched->cpu++) {
		if (!read_ring(sched, events + room))
			return room;
		give_gap_if_grown(sched, &sched->cpus[sched->cpu].lost,
				  __atomic_load_n(&sched->rings[sched->cpu].lost,
						  __ATOMIC_RELAXED));
	}
	if (sched->next > events)
		return (int)(sched->next - events);

	err = kspan_sched_hooks_skipped(&sched->hooks, &skipped);
	if (err)
		return err;
	give_gap_if_grown(sched, &sched->skipped, skipped);
	sched->cpu++;
	return (int)(sched->next - events);
}

static int read_events(struct kspan_feed *feed, const struct kspan_anchor *now,
		       struct kspan_event *events, int room)
{
	struct sched_feed *sched = container_of(feed, struct sched_feed, feed);
	int len;

	kspan_axis_add(&sched->axis, now);
	len = sched->cpu > sched->nr_cpus ? 0 : go_on(sched, events, room);
	if (len || sched->round_ns > now->monotonic_ns)
		return len;
	begin_round(sched);
	return go_on(sched, events, room);
}

static int load(struct sched_feed *sched)
{
	int err, nr_cpus = libbpf_num_possible_cpus();
	const struct sched_bpf *bpf;

	if (nr_cpus < 0)
		return nr_cpus;
	sched->nr_cpus = nr_cpus;
	sched->cpu = nr_cpus + 1;
	sched->ring_bits = LEAST_RING_BITS;
	while (sched->nr_cpus << sched->ring_bits < 1U << ALL_RING_BITS)
		sched->ring_bits++;
	sched->round_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	err = kspan_sched_hooks_open(&sched->hooks, sched->nr_cpus, sched->ring_bits);
	if (err)
		return err;

	bpf = sched->hooks.bpf;
	sched->cpus = calloc(sched->nr_cpus, sizeof(*sched->cpus));
	sched->rings = kspan_array_share(bpf->maps.rings);
	sched->slots = kspan_array_share(bpf->maps.slots);
	sched->stack_ring =
		ring_buffer__new(bpf_map__fd(bpf->maps.stack_ring), give_stack, sched, NULL);
	return sched->cpus && sched->rings && sched->slots && sched->stack_ring ? 0 : -ENOMEM;
}

static int start(struct kspan_feed *feed, struct kspan_run_info *info)
{
	struct sched_feed *sched = container_of(feed, struct sched_feed, feed);

	kspan_axis_init(&sched->axis, &info->clock, &info->begin);
	return 0;
}

static void close_sched(struct kspan_feed *feed)
{
	struct sched_feed *sched = container_of(feed, struct sched_feed, feed);

	if (sched->rings)
		kspan_array_unshare(sched->hooks.bpf->maps.rings, sched->rings);
	if (sched->slots)
		kspan_array_unshare(sched->hooks.bpf->maps.slots, sched->slots);
	ring_buffer__free(sched->stack_ring);
	kspan_sched_hooks_close(&sched->hooks);
	free(sched->cpus);
	free(sched);
}

int kspan_sched_open(struct kspan_feed **feed)
{
	static const struct kspan_feed_ops ops = {
		.start = start,
		.read = read_events,
		.close = close_sched,
	};
	struct sched_feed *sched = calloc(1, sizeof(*sched));
	int err;

	if (!sched)
		return -ENOMEM;
	sched->feed = (struct kspan_feed){ .ops = &ops, .fd = -1, .poll_ns = POLL_NS };
	err = load(sched);
	if (err)
		close_sched(&sched->feed);
	else
		*feed = &sched->feed;
	return err;
}
