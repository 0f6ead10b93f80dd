/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a pair of programs around a function: as fentry and fexit if it can, or else as kprobes. */
#ifndef KSPAN_SOURCE_BPF_HOOK_H
#define KSPAN_SOURCE_BPF_HOOK_H

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "source/bpf/kprobes.h"

/* What all hooks share. Set the programs, which are loaded, and zero the rest. */
struct kspan_hooks {
	const struct bpf_program *fentry;	/* or NULL, to use only kprobes */
	const struct bpf_program *fexit;
	const struct bpf_program *spare;	/* a second fexit */
	const struct bpf_program *kprobe;
	const struct bpf_program *kretprobe;
	struct btf *kernel_btf;
	struct kspan_kprobes kprobes;
};

struct kspan_hook {
	int fds[6];			/* programs and links; the last is the return's link */
	unsigned int nr_fds;
	uint32_t number;		/* among the hooks, below KSPAN_MAX_SYMBOLS */
	uint64_t cookie;		/* for its programs */
	bool is_kprobe;
};

/* Returns 0, or a negative errno with nothing attached. */
int kspan_hook_attach(struct kspan_hooks *hooks, struct kspan_hook *hook,
		      const struct kspan_symbol *symbol, uint32_t number, uint64_t cookie);
void kspan_hook_detach(const struct kspan_hooks *hooks, struct kspan_hook *hook);

/* The calls so far for which the kernel would not run the return's program. */
uint64_t kspan_hook_skipped(const struct kspan_hook *hook);

void kspan_hooks_destroy(struct kspan_hooks *hooks);

#endif /* KSPAN_SOURCE_BPF_HOOK_H */
