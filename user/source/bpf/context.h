/* SPDX-License-Identifier: GPL-2.0 */
/* Has the programs of programs/context.h learn how this kernel marks an interrupt. */
#ifndef KSPAN_SOURCE_BPF_CONTEXT_H
#define KSPAN_SOURCE_BPF_CONTEXT_H

#include <bpf/libbpf.h>

/* Two loaded programs, and the variables of theirs that they fill in. */
struct kspan_context_samplers {
	const struct bpf_program *softirq;
	const struct bpf_program *hardirq;
	const __u32 *softirq_offset;
	const __u32 *hardirq_offset;
};

/* Returns 0 or a negative errno; -EOPNOTSUPP if the preemption count shows no interrupt. */
int kspan_context_learn(const struct kspan_context_samplers *samplers);

#endif /* KSPAN_SOURCE_BPF_CONTEXT_H */
