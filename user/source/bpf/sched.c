// SPDX-License-Identifier: GPL-2.0
/* Loads programs/sched.c, and turns its records into events. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/axis.h"
#include "sched.skel.h"
#include "source/bpf/programs/sched.h"
#include "source/monotonic.h"
#include "source/sched.h"

/* A loss is counted a little after the time that its event would have had. */
#define LOSS_SLACK_NS	1000000

/* A program has one link, and may need another for its interrupt's exit. */
#define MAX_LINKS	(2 * sizeof(((struct sched_bpf *)0)->progs) / sizeof(void *))

_Static_assert(SCHED_NAME_BYTES == KSPAN_SCHED_NAME_BYTES, "names are copied whole");

struct kspan_sched_source {
	struct sched_bpf *bpf;
	struct ring_buffer *ring;
	struct bpf_link *links[MAX_LINKS];
	size_t nr_links;
	struct kspan_axis axis;
	uint64_t losses;	/* so far */
	uint64_t checked_ns;	/* when they were last counted */

	/* During a drain: */
	int (*take)(void *self, const struct kspan_event *event);
	void *self;
	uint64_t until_ns;
	bool caught_up;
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

static int give_stack(struct kspan_sched_source *source, const struct sched_stack_record *record)
{
	char frames[sizeof(record->frames)], *end = frames;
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
	return source->take(source->self, &event);
}

static int give_sched(struct kspan_sched_source *source, const struct sched_record *record)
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
			.at = kspan_axis_cycles(&source->axis, record->ns),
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
			event.sched.at - kspan_axis_cycles(&source->axis, record->waking_ns);
	memcpy(event.sched.name, record->name, sizeof(event.sched.name));
	return source->take(source->self, &event);
}

static int on_record(void *self, void *data, size_t bytes)
{
	struct kspan_sched_source *source = self;
	const struct sched_record *record = data;
	int err;

	(void)bytes;
	if (record->kind == RECORD_STACK)
		return give_stack(source, data);
	err = give_sched(source, record);
	if (err || record->ns <= source->until_ns)
		return err;
	/* Only an error stops libbpf, which would chase a busy machine for ever. */
	source->caught_up = true;
	return -EAGAIN;
}

/* Those that found the ring full, and those whose program the kernel would not nest. */
static int count_losses(const struct kspan_sched_source *source, uint64_t *losses)
{
	struct bpf_program *program;

	*losses = __atomic_load_n(&source->bpf->bss->lost, __ATOMIC_RELAXED);
	bpf_object__for_each_program(program, source->bpf->obj) {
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
static int give_gap(struct kspan_sched_source *source)
{
	struct kspan_event event = { .type = KSPAN_EVENT_SCHED, .sched.kind = KSPAN_SCHED_GAP };
	uint64_t from_ns = source->checked_ns - LOSS_SLACK_NS;
	uint64_t now_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	uint64_t losses;
	int err = count_losses(source, &losses);

	if (err)
		return err;
	source->checked_ns = now_ns;
	if (losses == source->losses)
		return 0;
	source->losses = losses;
	event.sched.at = kspan_axis_cycles(&source->axis, kspan_monotonic_ns(CLOCK_MONOTONIC));
	event.sched.cycles = event.sched.at - kspan_axis_cycles(&source->axis, from_ns);
	if (event.sched.cycles > event.sched.at)
		event.sched.cycles = event.sched.at;
	return source->take(source->self, &event);
}

int kspan_sched_drain(struct kspan_sched_source *source, const struct kspan_clock *clock,
		      const struct kspan_anchor *now,
		      int (*take)(void *self, const struct kspan_event *event), void *self)
{
	int err;

	if (source->axis.added)
		kspan_axis_add(&source->axis, now);
	else
		kspan_axis_init(&source->axis, clock, now);
	source->take = take;
	source->self = self;
	source->until_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	source->caught_up = false;
	err = ring_buffer__consume(source->ring);
	if (err < 0 && !source->caught_up)
		return err;
	return give_gap(source);
}

static int attach(struct kspan_sched_source *source, struct bpf_program *program,
		  const char *tracepoint)
{
	struct bpf_link *link = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT ?
					bpf_program__attach_raw_tracepoint(program, tracepoint) :
					bpf_program__attach(program);

	if (!link)
		return -errno;
	source->links[source->nr_links++] = link;
	return 0;
}

/* A hardirq's exit is watched first, so that no entry is left without one. */
static int attach_with_exit(struct kspan_sched_source *source, struct bpf_program *program)
{
	const char *tracepoint = strchr(bpf_program__section_name(program), '/') + 1;
	int err = 0;

	if (starts_with(bpf_program__name(program), "kspan_in_")) {
		int stem = (int)(strlen(tracepoint) - strlen("entry"));
		char exit_point[64];

		snprintf(exit_point, sizeof(exit_point), "%.*sexit", stem, tracepoint);
		err = attach(source, source->bpf->progs.kspan_irq_exit, exit_point);
	}
	return err ?: attach(source, program, tracepoint);
}

static int attach_all(struct kspan_sched_source *source)
{
	struct bpf_program *hardirq_exit = source->bpf->progs.kspan_irq_exit;
	struct bpf_program *softirq_exit = source->bpf->progs.kspan_soft_exit;
	struct bpf_program *program;
	int err = attach(source, softirq_exit, NULL);

	if (err)
		return err;
	bpf_object__for_each_program(program, source->bpf->obj) {
		bool is_optional = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT;

		if (program == hardirq_exit || program == softirq_exit)
			continue;
		err = attach_with_exit(source, program);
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

static int start(struct kspan_sched_source *source)
{
	source->bpf = sched_bpf__open_and_load();
	if (!source->bpf)
		return -errno;
	source->ring = ring_buffer__new(bpf_map__fd(source->bpf->maps.ring), on_record, source,
					NULL);
	if (!source->ring)
		return -errno;
	source->checked_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	return name_softirqs(source->bpf->bss->softirq_names) ?: attach_all(source);
}

int kspan_sched_open(struct kspan_sched_source **source)
{
	int err;

	*source = calloc(1, sizeof(**source));
	if (!*source)
		return -ENOMEM;
	err = start(*source);
	if (err) {
		kspan_sched_close(*source);
		*source = NULL;
	}
	return err;
}

void kspan_sched_close(struct kspan_sched_source *source)
{
	if (!source)
		return;
	while (source->nr_links)
		bpf_link__destroy(source->links[--source->nr_links]);
	ring_buffer__free(source->ring);
	sched_bpf__destroy(source->bpf);
	free(source);
}
