/* SPDX-License-Identifier: GPL-2.0 */
/* Loads programs/sched.c, and attaches it to whichever of its hooks this kernel has. */
#ifndef KSPAN_SOURCE_BPF_SCHED_HOOKS_H
#define KSPAN_SOURCE_BPF_SCHED_HOOKS_H

#include "source/bpf/programs/sched.h"

/* The skeleton needs only its size. */
struct name {
	char text[SCHED_NAME_BYTES];
};

#include "sched.skel.h"

/* A program has one link, and may need another for its interrupt's exit. */
#define KSPAN_SCHED_LINKS (2 * sizeof(((struct sched_bpf *)0)->progs) / sizeof(void *))

/* A zeroed structure has nothing. */
struct kspan_sched_hooks {
	struct sched_bpf *bpf;
	struct bpf_link *links[KSPAN_SCHED_LINKS];
	size_t nr_links;
};

/* Each CPU's ring gets 2 to the @ring_bits slots. Returns 0 or a negative errno. Always close. */
int kspan_sched_hooks_open(struct kspan_sched_hooks *hooks, uint32_t nr_cpus, uint32_t ring_bits);
void kspan_sched_hooks_close(struct kspan_sched_hooks *hooks);

/* Counts the events whose program the kernel would not nest. Returns 0 or a negative errno. */
int kspan_sched_hooks_skipped(const struct kspan_sched_hooks *hooks, uint64_t *skipped);

#endif /* KSPAN_SOURCE_BPF_SCHED_HOOKS_H */
