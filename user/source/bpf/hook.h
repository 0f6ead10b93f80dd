/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the programs around functions, by the cheapest route that the kernel has for each, or for
 * many at once. What returns int returns 0 or a negative errno.
 */
#ifndef KSPAN_SOURCE_BPF_HOOK_H
#define KSPAN_SOURCE_BPF_HOOK_H

#include <bpf/libbpf.h>

#include "source/bpf/kprobes.h"
#include "source/bpf/programs/probe.h"
#include "source/bpf/types.h"

/* Past this many symbols, a trampoline and a copy of the programs for each would take too long. */
#define KSPAN_FEW_HOOKS 64

#define KSPAN_HOOK_LOG_BYTES (8 << 20)

/* What all hooks share. Set the loaded templates, @kprobes and @log, and zero the rest. */
struct kspan_hooks {
	const struct bpf_program *fsession;
	const struct bpf_program *fentry;
	const struct bpf_program *fexit;
	const struct bpf_program *spare;	/* a second fexit */
	const struct bpf_program *kprobe;
	const struct bpf_program *kretprobe;
	const struct bpf_program *multi;
	struct kspan_kprobes kprobes;
	char *log;				/* for the verifier's refusals; or NULL */
	struct kspan_session_calls session;
	int shared_fds[2];			/* among many kprobes, and their kretprobes */
};

/* The caller sets the first four fields, and zeroes the rest. */
struct kspan_hook {
	const struct kspan_symbol *symbol;
	struct kspan_function_type type;
	uint32_t number;		/* among the hooks */
	uint32_t cookie;		/* for its programs */

	enum probe_route route;
	int fds[6];			/* programs and links */
	unsigned int nr_fds;
	int return_fd;			/* the one of those whose skips count its calls; or 0 */
};

/* On failure nothing is attached. @route must not be PROBE_BY_MULTI. */
int kspan_hook_attach(struct kspan_hooks *hooks, struct kspan_hook *hook, enum probe_route route);

/* Attaches to the symbols of all @hooks or of none. Only @link then has anything to detach. */
int kspan_hook_attach_many(struct kspan_hooks *hooks, struct kspan_hook *link,
			   struct kspan_hook *const *members, size_t len);

void kspan_hook_detach(const struct kspan_hooks *hooks, struct kspan_hook *hook);

/* How often so far the kernel would not run the return's program, or had no room for a call. */
uint64_t kspan_hook_skipped(const struct kspan_hook *hook);

void kspan_hooks_destroy(struct kspan_hooks *hooks);

#endif /* KSPAN_SOURCE_BPF_HOOK_H */
