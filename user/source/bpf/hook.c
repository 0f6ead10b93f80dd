// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/hook.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These are newer than the oldest headers and libbpf that kspan builds with. */
#define ATTACH_KPROBE_SESSION	((enum bpf_attach_type)56)
#define ATTACH_FSESSION		((enum bpf_attach_type)58)

struct multi_link_info {
	uint32_t type_and_ids[4];
	uint64_t addresses;
	uint32_t count;
	uint32_t flags;
	uint64_t missed;
};

/* A program that serves several functions asks the kernel which it is running for. */
#define ANY_COOKIE (-1)

static int hold(struct kspan_hook *hook, int fd)
{
	if (fd >= 0)
		hook->fds[hook->nr_fds++] = fd;
	return fd;
}

static void fill_blank(struct bpf_insn *insn, const struct kspan_session_calls *session, int cookie)
{
	const bool is_call = insn->code == (BPF_JMP | BPF_CALL);
	const struct bpf_insn move = { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = cookie };

	if (insn->code == move.code && insn->imm == PROBE_BLANK_TEMPLATE) {
		insn->imm = 0;
	} else if (is_call && insn->imm == PROBE_BLANK_COOKIE) {
		insn->imm = BPF_FUNC_get_attach_cookie;
		if (cookie != ANY_COOKIE)
			*insn = move;
	} else if (is_call &&
		   (insn->imm == PROBE_BLANK_IS_RETURN || insn->imm == PROBE_BLANK_NOTE)) {
		insn->src_reg = BPF_PSEUDO_KFUNC_CALL;
		insn->imm = insn->imm == PROBE_BLANK_NOTE ? session->cookie : session->is_return;
	}
}

static int copy_program(const struct kspan_hooks *hooks, const struct bpf_program *template,
			enum bpf_prog_type type, struct bpf_prog_load_opts *options, int cookie)
{
	const size_t len = bpf_program__insn_cnt(template);
	struct bpf_insn *insns = calloc(len, sizeof(*insns));
	int fd;

	if (!insns)
		return -ENOMEM;
	memcpy(insns, bpf_program__insns(template), len * sizeof(*insns));
	for (size_t i = 0; i < len; i++)
		fill_blank(&insns[i], &hooks->session, cookie);
	options->log_buf = hooks->log;
	options->log_size = hooks->log ? KSPAN_HOOK_LOG_BYTES : 0;
	fd = bpf_prog_load(type, bpf_program__name(template), "GPL", insns, len, options);
	if (fd < 0 && hooks->log)
		dprintf(STDERR_FILENO, "%s: %s\n", bpf_program__name(template), hooks->log);
	free(insns);
	return fd;
}

/* Returns the program. */
static int trace(const struct kspan_hooks *hooks, struct kspan_hook *hook,
		 const struct bpf_program *template, enum bpf_attach_type type)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .expected_attach_type = type,
		    .attach_btf_obj_fd = hook->type.btf_fd, .attach_btf_id = hook->type.btf_id);
	int fd = hold(hook, copy_program(hooks, template, BPF_PROG_TYPE_TRACING, &load,
					 (int)hook->cookie));
	int link = fd < 0 ? fd : hold(hook, bpf_link_create(fd, 0, type, NULL));

	return link < 0 ? link : fd;
}

static int attach_trampoline(const struct kspan_hooks *hooks, struct kspan_hook *hook)
{
	int fd;

	if (!hook->type.btf_id || hook->symbol->has_namesake)
		return -ENOENT;
	if (hook->route == PROBE_BY_FSESSION)
		return hooks->session.has_fsession ?
			       trace(hooks, hook, hooks->fsession, ATTACH_FSESSION) : -EOPNOTSUPP;

	/* The entry is first, so no return lacks one. The last to be attached runs first. */
	fd = trace(hooks, hook, hooks->fentry, BPF_TRACE_FENTRY);
	if (fd >= 0)
		fd = trace(hooks, hook, hooks->spare, BPF_TRACE_FEXIT);
	return fd < 0 ? fd : trace(hooks, hook, hooks->fexit, BPF_TRACE_FEXIT);
}

/* Returns the program, or 0 if that is shared. */
static int attach_kprobe(struct kspan_hooks *hooks, struct kspan_hook *hook, bool is_return)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = hook->cookie);
	LIBBPF_OPTS(bpf_prog_load_opts, load);
	const struct bpf_program *template = is_return ? hooks->kretprobe : hooks->kprobe;
	int event, link, own = 0, *shared = &hooks->shared_fds[is_return];

	if (hook->symbol->has_namesake && !hook->symbol->address)
		return -ENOTUNIQ;
	event = hold(hook, kspan_kprobes_open(&hooks->kprobes, hook->symbol, hook->number,
					      is_return));
	if (event < 0)
		return event;
	if (hooks->kprobes.nr_hooks <= KSPAN_FEW_HOOKS + 1)
		own = hold(hook, copy_program(hooks, template, BPF_PROG_TYPE_KPROBE, &load,
					      (int)hook->cookie));
	else if (!*shared)
		*shared = copy_program(hooks, template, BPF_PROG_TYPE_KPROBE, &load, ANY_COOKIE);
	link = own ?: *shared;
	if (link >= 0)
		link = hold(hook, bpf_link_create(link, event, BPF_PERF_EVENT, &options));
	return link < 0 ? link : own;
}

int kspan_hook_attach(struct kspan_hooks *hooks, struct kspan_hook *hook, enum probe_route route)
{
	int fd;

	hook->route = route;
	if (route == PROBE_BY_KPROBE) {
		fd = attach_kprobe(hooks, hook, false);
		if (fd >= 0)
			fd = attach_kprobe(hooks, hook, true);
	} else {
		fd = attach_trampoline(hooks, hook);
	}
	if (fd < 0) {
		kspan_hook_detach(hooks, hook);
		return fd;
	}
	hook->return_fd = fd;
	return 0;
}

static int link_many(int program, struct kspan_hook *const *members, size_t len)
{
	uint64_t *addresses = calloc(2 * len, sizeof(*addresses)), *cookies = addresses + len;
	union bpf_attr attr;
	int fd;

	if (!addresses)
		return -ENOMEM;
	for (size_t i = 0; i < len; i++) {
		addresses[i] = members[i]->symbol->address;
		cookies[i] = members[i]->cookie;
	}
	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = program;
	attr.link_create.attach_type = ATTACH_KPROBE_SESSION;
	attr.link_create.kprobe_multi.cnt = len;
	attr.link_create.kprobe_multi.addrs = (uintptr_t)addresses;
	attr.link_create.kprobe_multi.cookies = (uintptr_t)cookies;
	fd = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));
	if (fd < 0)
		fd = -errno;
	free(addresses);
	return fd;
}

int kspan_hook_attach_many(struct kspan_hooks *hooks, struct kspan_hook *link,
			   struct kspan_hook *const *members, size_t len)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .expected_attach_type = ATTACH_KPROBE_SESSION);
	int fd = hold(link, copy_program(hooks, hooks->multi, BPF_PROG_TYPE_KPROBE, &load,
					 ANY_COOKIE));

	link->route = PROBE_BY_MULTI;
	link->return_fd = fd;
	if (fd >= 0)
		fd = hold(link, link_many(fd, members, len));
	if (fd < 0) {
		kspan_hook_detach(hooks, link);
		return fd;
	}
	for (size_t i = 0; i < len; i++)
		members[i]->route = PROBE_BY_MULTI;
	return 0;
}

void kspan_hook_detach(const struct kspan_hooks *hooks, struct kspan_hook *hook)
{
	while (hook->nr_fds)
		close(hook->fds[--hook->nr_fds]);
	if (hook->route == PROBE_BY_KPROBE)
		kspan_kprobes_remove(&hooks->kprobes, hook->number);
	hook->route = PROBE_BY_FSESSION;
	hook->return_fd = 0;
}

uint64_t kspan_hook_skipped(const struct kspan_hook *hook)
{
	struct bpf_prog_info program = { 0 };
	struct multi_link_info link = { 0 };
	uint32_t bytes = sizeof(program);

	if (!hook->return_fd)
		return 0;
	bpf_obj_get_info_by_fd(hook->return_fd, &program, &bytes);
	bytes = sizeof(link);
	if (hook->route == PROBE_BY_MULTI)
		bpf_obj_get_info_by_fd(hook->fds[1], &link, &bytes);
	return program.recursion_misses + link.missed;
}

void kspan_hooks_destroy(struct kspan_hooks *hooks)
{
	for (int i = 0; i < 2; i++)
		if (hooks->shared_fds[i] > 0)
			close(hooks->shared_fds[i]);
	kspan_kprobes_destroy(&hooks->kprobes);
	free(hooks->log);
}
