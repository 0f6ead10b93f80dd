/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a pair of programs around a function: as fentry and fexit if it can, or else as kprobes. */
#ifndef KSPAN_SOURCE_BPF_HOOK_H
#define KSPAN_SOURCE_BPF_HOOK_H

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdint.h>

#include "source/functions.h"

/*
 * Kprobes, defined through tracefs: those that perf defines can follow only ten
 * or so calls at once. What returns int returns a negative errno on failure.
 */

/* A zeroed structure has no kprobes. */
struct kspan_kprobes {
	char group[32];			/* of their trace events */
	int control_fd;
	int janitor_fd;
};

/* Returns a perf event for the entry to @symbol, or for its return. -ENODEV without tracefs. */
int kspan_kprobes_open(struct kspan_kprobes *kprobes, const struct kspan_symbol *symbol,
		       uint32_t hook, bool is_return);

/* Once its perf events are closed. */
void kspan_kprobes_remove(const struct kspan_kprobes *kprobes, uint32_t hook);

struct kspan_kretprobe_counts {
	int64_t hits;		/* returns that it saw, whether or not its program ran */
	int64_t misses;		/* calls that it could not follow */
};

/* Fills in the kernel's counts so far, for each hook that has a kretprobe. */
void kspan_kprobes_count(const struct kspan_kprobes *kprobes,
			 struct kspan_kretprobe_counts counts[KSPAN_MAX_SYMBOLS]);

void kspan_kprobes_destroy(struct kspan_kprobes *kprobes);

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
