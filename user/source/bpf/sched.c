// SPDX-License-Identifier: GPL-2.0
/* Loads programs/sched.c, and turns its records into events. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
#include "sched.skel.h"
#include "source/axis.h"
#include "source/bpf.h"
#include "source/bpf/programs/sched.h"

/* A loss is counted a little after the time that its event would have had. */
#define LOSS_SLACK_NS	1000000
#define POLL_NS		(25 * KSPAN_NS_PER_MS)

/* A program has one link, and may need another for its interrupt's exit. */
#define MAX_LINKS	(2 * sizeof(((struct sched_bpf *)0)->progs) / sizeof(void *))

_Static_assert(SCHED_NAME_BYTES == KSPAN_SCHED_NAME_BYTES, "names are copied whole");

struct sched_feed {
	struct kspan_feed feed;
	struct sched_bpf *bpf;
	struct ring_buffer *ring;
	struct bpf_link *links[MAX_LINKS];
	size_t nr_links;
	struct kspan_axis axis;
	uint64_t losses;	/* so far */
	uint64_t checked_ns;	/* when they were last counted */

	uint64_t latest_ns;	/* of the last record that was given */
	struct kspan_event *next;	/* during a read */
	struct kspan_event *end;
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

static void give_stack(struct sched_feed *sched, const struct sched_stack_record *record)
{
	char *frames = sched->frames, *end = frames;
	struct kspan_event event = {
		.type = KSPAN_EVENT_SLEEP_STACK,
		.stack = { .id = record->id, .frames = frames },
	};

	for (unsigned int i = 0; i < record->nr_frames; i++) {
		const char *frame = record->frames[i];

		if (!event.stack.nr_frames && is_tracing(frame))
			continue;
		end = stpcpy(end, is_nameless(frame) ? "?" : frame) + 1;
		event.stack.nr_frames++;
	}
	event.stack.bytes = end - frames;
	*sched->next++ = event;
}

static void give_sched(struct sched_feed *sched, const struct sched_record *record)
{
	static const uint8_t kinds[] = {
		[RECORD_SLEEP] = KSPAN_SCHED_SLEEP,
		[RECORD_PREEMPT] = KSPAN_SCHED_PREEMPT,
		[RECORD_WAKE] = KSPAN_SCHED_WAKE,
		[RECORD_HARDIRQ] = KSPAN_SCHED_HARDIRQ,
		[RECORD_HARDIRQ_END] = KSPAN_SCHED_HARDIRQ_END,
		[RECORD_SOFTIRQ] = KSPAN_SCHED_SOFTIRQ,
		[RECORD_SOFTIRQ_END] = KSPAN_SCHED_SOFTIRQ_END,
	};
	struct kspan_event event = {
		.type = KSPAN_EVENT_SCHED,
		.sched = {
			.at = kspan_axis_cycles(&sched->axis, record->ns),
			.stack = record->stack,
			.tid = record->tid,
			.other = record->other,
			.cpu = record->cpu,
			.kind = kinds[record->kind],
			.context = record->context,
		},
	};

	if (record->kind == RECORD_WAKE && record->waking_ns < record->ns)
		event.sched.cycles =
			event.sched.at - kspan_axis_cycles(&sched->axis, record->waking_ns);
	memcpy(event.sched.name, record->name, sizeof(event.sched.name));
	*sched->next++ = event;
}

/* Only an error stops libbpf. A stack ends the batch too, since there is room for only one. */
static int on_record(void *self, void *data, size_t bytes)
{
	const struct sched_record *record = data;
	struct sched_feed *sched = self;

	(void)bytes;
	if (record->kind == RECORD_STACK) {
		give_stack(sched, data);
		return -ENOSPC;
	}
	give_sched(sched, record);
	sched->latest_ns = record->ns;
	return sched->next == sched->end ? -ENOSPC : 0;
}

/* Counts the events that found the ring full, and those whose program the kernel would not nest. */
static int count_losses(const struct sched_feed *sched, uint64_t *losses)
{
	struct bpf_program *program;

	*losses = __atomic_load_n(&sched->bpf->bss->lost, __ATOMIC_RELAXED);
	bpf_object__for_each_program(program, sched->bpf->obj) {
		struct bpf_prog_info info;
		__u32 bytes = sizeof(info);
		int err;

		memset(&info, 0, sizeof(info));
		err = bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &bytes);
		if (err)
			return err;
		*losses += info.recursion_misses;
	}
	return 0;
}

/* The kernel does not say when it skipped a program, so a gap reaches back to the last check. */
static int give_gap(struct sched_feed *sched)
{
	struct kspan_event event = { .type = KSPAN_EVENT_SCHED, .sched.kind = KSPAN_SCHED_GAP };
	uint64_t from_ns = sched->checked_ns - LOSS_SLACK_NS;
	uint64_t now_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	uint64_t losses;
	int err = count_losses(sched, &losses);

	if (err)
		return err;
	sched->checked_ns = now_ns;
	if (losses == sched->losses)
		return 0;
	sched->losses = losses;
	event.sched.at = kspan_axis_cycles(&sched->axis, kspan_monotonic_ns(CLOCK_MONOTONIC));
	event.sched.cycles = event.sched.at - kspan_axis_cycles(&sched->axis, from_ns);
	if (event.sched.cycles > event.sched.at)
		event.sched.cycles = event.sched.at;
	*sched->next++ = event;
	return 1;
}

static int read_events(struct kspan_feed *feed, const struct kspan_anchor *now,
		       struct kspan_event *events, int room)
{
	struct sched_feed *sched = container_of(feed, struct sched_feed, feed);
	int err = 0;

	kspan_axis_add(&sched->axis, now);
	sched->next = events;
	sched->end = events + room;
	if (sched->latest_ns <= now->monotonic_ns)
		err = ring_buffer__consume(sched->ring);
	if (err < 0 && err != -ENOSPC)
		return err;
	if (sched->next > events)
		return (int)(sched->next - events);
	return sched->checked_ns > now->monotonic_ns ? 0 : give_gap(sched);
}

static int attach(struct sched_feed *sched, struct bpf_program *program,
		  const char *tracepoint)
{
	struct bpf_link *link = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT ?
					bpf_program__attach_raw_tracepoint(program, tracepoint) :
					bpf_program__attach(program);

	if (!link)
		return -errno;
	sched->links[sched->nr_links++] = link;
	return 0;
}

/* A hardirq's exit is watched first, so that no entry is left without one. */
static int attach_with_exit(struct sched_feed *sched, struct bpf_program *program)
{
	const char *tracepoint = strchr(bpf_program__section_name(program), '/') + 1;
	int err = 0;

	if (starts_with(bpf_program__name(program), "kspan_in_")) {
		int stem = (int)(strlen(tracepoint) - strlen("entry"));
		char exit_point[64];

		snprintf(exit_point, sizeof(exit_point), "%.*sexit", stem, tracepoint);
		err = attach(sched, sched->bpf->progs.kspan_irq_exit, exit_point);
	}
	return err ?: attach(sched, program, tracepoint);
}

static int attach_all(struct sched_feed *sched)
{
	struct bpf_program *hardirq_exit = sched->bpf->progs.kspan_irq_exit;
	struct bpf_program *softirq_exit = sched->bpf->progs.kspan_soft_exit;
	struct bpf_program *program;
	int err = attach(sched, softirq_exit, NULL);

	if (err)
		return err;
	bpf_object__for_each_program(program, sched->bpf->obj) {
		bool is_optional = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT;

		if (program == hardirq_exit || program == softirq_exit)
			continue;
		err = attach_with_exit(sched, program);
		if (err && !(err == -ENOENT && is_optional))
			return err;
	}
	return 0;
}

/* After its heading, this file has a line for each softirq, in the order of their numbers. */
static int name_softirqs(char names[SCHED_SOFTIRQS][SCHED_NAME_BYTES])
{
	FILE *file = fopen("/proc/softirqs", "re");
	unsigned int vector = 0;

	if (!file)
		return -errno;
	while (vector < SCHED_SOFTIRQS && fscanf(file, "%*[^\n] %31[^:]", names[vector]) == 1)
		vector++;
	fclose(file);
	return 0;
}

static int load(struct sched_feed *sched)
{
	sched->bpf = sched_bpf__open_and_load();
	if (!sched->bpf)
		return -errno;
	sched->ring = ring_buffer__new(bpf_map__fd(sched->bpf->maps.ring), on_record, sched,
				       NULL);
	if (!sched->ring)
		return -errno;
	sched->checked_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	return name_softirqs(sched->bpf->bss->softirq_names) ?: attach_all(sched);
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

	while (sched->nr_links)
		bpf_link__destroy(sched->links[--sched->nr_links]);
	ring_buffer__free(sched->ring);
	sched_bpf__destroy(sched->bpf);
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
