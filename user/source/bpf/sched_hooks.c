// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/sched_hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "source/bpf/context.h"

static int attach(struct kspan_sched_hooks *hooks, struct bpf_program *program,
		  const char *tracepoint)
{
	struct bpf_link *link = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT ?
					bpf_program__attach_raw_tracepoint(program, tracepoint) :
					bpf_program__attach(program);

	if (!link)
		return -errno;
	hooks->links[hooks->nr_links++] = link;
	return 0;
}

/* A hardirq's exit is watched first, so that no entry is left without one. */
static int attach_with_exit(struct kspan_sched_hooks *hooks, struct bpf_program *program)
{
	const char *tracepoint = strchr(bpf_program__section_name(program), '/') + 1;
	int err = 0;

	if (!strncmp(bpf_program__name(program), "kspan_in_", strlen("kspan_in_"))) {
		int stem = (int)(strlen(tracepoint) - strlen("entry"));
		char exit_point[64];

		snprintf(exit_point, sizeof(exit_point), "%.*sexit", stem, tracepoint);
		err = attach(hooks, hooks->bpf->progs.kspan_irq_exit, exit_point);
	}
	return err ?: attach(hooks, program, tracepoint);
}

static int attach_all(struct kspan_sched_hooks *hooks)
{
	const struct sched_bpf *bpf = hooks->bpf;
	struct bpf_program *program;

	bpf_object__for_each_program(program, bpf->obj) {
		bool is_optional = bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT;
		int err;

		if (!strchr(bpf_program__section_name(program), '/') ||
		    program == bpf->progs.kspan_softirq)
			continue;
		err = attach_with_exit(hooks, program);
		if (err && !(err == -ENOENT && is_optional))
			return err;
	}
	/* Where it cannot be traced, the tracepoints still tell of most spins. */
	if (bpf_program__autoload(bpf->progs.kspan_slow_got) &&
	    !attach(hooks, bpf->progs.kspan_slow_got, NULL))
		attach(hooks, bpf->progs.kspan_slow_wait, NULL);
	return 0;
}

/* After its heading, this file has a line for each softirq, in the order of their numbers. */
static int name_softirqs(struct name names[SCHED_SOFTIRQS])
{
	FILE *file = fopen("/proc/softirqs", "re");
	unsigned int vector = 0;

	if (!file)
		return -errno;
	while (vector < SCHED_SOFTIRQS && fscanf(file, "%*[^\n] %31[^:]", names[vector].text) == 1)
		vector++;
	fclose(file);
	return 0;
}

static bool aim_at(const struct sched_bpf *bpf, const char *function)
{
	return !bpf_program__set_attach_target(bpf->progs.kspan_slow_got, 0, function) &&
	       !bpf_program__set_attach_target(bpf->progs.kspan_slow_wait, 0, function);
}

static int load(struct kspan_sched_hooks *hooks, uint32_t nr_cpus, uint32_t ring_bits,
		bool with_slow_path)
{
	struct sched_bpf *bpf = sched_bpf__open();

	hooks->bpf = bpf;
	if (!bpf)
		return -errno;
	bpf->rodata->ring_bits = ring_bits;
	bpf_map__set_max_entries(bpf->maps.rings, nr_cpus);
	bpf_map__set_max_entries(bpf->maps.slots, nr_cpus << ring_bits);
	with_slow_path = with_slow_path && (aim_at(bpf, "native_queued_spin_lock_slowpath") ||
					    aim_at(bpf, "queued_spin_lock_slowpath"));
	bpf_program__set_autoload(bpf->progs.kspan_slow_got, with_slow_path);
	bpf_program__set_autoload(bpf->progs.kspan_slow_wait, with_slow_path);
	return sched_bpf__load(bpf);
}

int kspan_sched_hooks_open(struct kspan_sched_hooks *hooks, uint32_t nr_cpus, uint32_t ring_bits)
{
	int err = load(hooks, nr_cpus, ring_bits, true);

	/* A kernel that has no trampolines refuses even to load their programs. */
	if (err && hooks->bpf) {
		sched_bpf__destroy(hooks->bpf);
		err = load(hooks, nr_cpus, ring_bits, false);
	}
	return err ?: kspan_context_learn(&(struct kspan_context_samplers){
		.softirq = hooks->bpf->progs.kspan_softirq,
		.hardirq = hooks->bpf->progs.kspan_hardirq,
		.softirq_offset = &hooks->bpf->bss->softirq_offset,
		.hardirq_offset = &hooks->bpf->bss->hardirq_offset,
	}) ?: name_softirqs(hooks->bpf->bss->softirq_names) ?: attach_all(hooks);
}

int kspan_sched_hooks_skipped(const struct kspan_sched_hooks *hooks, uint64_t *skipped)
{
	struct bpf_program *program;

	*skipped = 0;
	bpf_object__for_each_program(program, hooks->bpf->obj) {
		struct bpf_prog_info info;
		__u32 bytes = sizeof(info);
		int err;

		/* A spin that is skipped is inside one of ours, or inside an interrupt of that. */
		if (!strncmp(bpf_program__name(program), "kspan_lock_", strlen("kspan_lock_")) ||
		    !strncmp(bpf_program__name(program), "kspan_slow_", strlen("kspan_slow_")))
			continue;
		memset(&info, 0, sizeof(info));
		err = bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &bytes);
		if (err)
			return err;
		*skipped += info.recursion_misses;
	}
	return 0;
}

void kspan_sched_hooks_close(struct kspan_sched_hooks *hooks)
{
	while (hooks->nr_links)
		bpf_link__destroy(hooks->links[--hooks->nr_links]);
	sched_bpf__destroy(hooks->bpf);
}
