// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/hook.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static int hold(struct kspan_hook *hook, int fd)
{
	if (fd >= 0)
		hook->fds[hook->nr_fds++] = fd;
	return fd;
}

static int copy_program(const struct bpf_program *program, enum bpf_prog_type type,
			struct bpf_prog_load_opts *options)
{
	return bpf_prog_load(type, bpf_program__name(program), "GPL", bpf_program__insns(program),
			     bpf_program__insn_cnt(program), options);
}

static int open_module_btf(const char *module)
{
	for (uint32_t id = 0; !bpf_btf_get_next_id(id, &id);) {
		char name[KSPAN_MODULE_BYTES] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		uint32_t bytes = sizeof(info);
		int fd = bpf_btf_get_fd_by_id(id);

		if (fd < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(fd, &info, &bytes) && info.kernel_btf &&
		    !strcmp(name, module))
			return fd;
		close(fd);
	}
	return -ENOENT;
}

/* A module's types come after the kernel's, which may have a function of the same name. */
static int find_in_module(struct btf *kernel, const struct kspan_symbol *symbol)
{
	struct btf *btf = btf__load_module_btf(symbol->module, kernel);
	int found = -ENOENT;

	for (uint32_t id = btf__type_cnt(kernel); btf && id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (btf_is_func(type) &&
		    !strcmp(btf__name_by_offset(btf, type->name_off), symbol->name))
			found = (int)id;
	}
	btf__free(btf);
	return found;
}

static int trace(struct kspan_hook *hook, const struct bpf_program *program,
		 enum bpf_attach_type type, int btf_fd, int btf_id)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .expected_attach_type = type,
		    .attach_btf_obj_fd = btf_fd, .attach_btf_id = btf_id);
	LIBBPF_OPTS(bpf_link_create_opts, link, .tracing.cookie = hook->cookie);
	int fd = hold(hook, copy_program(program, BPF_PROG_TYPE_TRACING, &load));

	if (fd >= 0)
		fd = hold(hook, bpf_link_create(fd, 0, type, &link));
	return fd < 0 ? fd : 0;
}

static int attach_trampoline(struct kspan_hooks *hooks, struct kspan_hook *hook,
			     const struct kspan_symbol *symbol)
{
	int btf_fd = 0, id, err;

	if (!hooks->kernel_btf)
		hooks->kernel_btf = btf__load_vmlinux_btf();
	if (!hooks->kernel_btf)
		return -ENOENT;
	if (!strcmp(symbol->module, KSPAN_CORE_KERNEL)) {
		id = btf__find_by_name_kind(hooks->kernel_btf, symbol->name, BTF_KIND_FUNC);
	} else {
		id = find_in_module(hooks->kernel_btf, symbol);
		btf_fd = id < 0 ? id : open_module_btf(symbol->module);
	}
	if (id < 0 || btf_fd < 0)
		return -ENOENT;

	/* The entry is first, so no return lacks one. The last to be attached runs first. */
	err = trace(hook, hooks->fentry, BPF_TRACE_FENTRY, btf_fd, id);
	if (!err)
		err = trace(hook, hooks->spare, BPF_TRACE_FEXIT, btf_fd, id);
	if (!err)
		err = trace(hook, hooks->fexit, BPF_TRACE_FEXIT, btf_fd, id);
	if (btf_fd)
		close(btf_fd);
	return err;
}

static int attach_kprobe(struct kspan_hooks *hooks, struct kspan_hook *hook,
			 const struct kspan_symbol *symbol, bool is_return)
{
	LIBBPF_OPTS(bpf_link_create_opts, link, .perf_event.bpf_cookie = hook->cookie);
	const struct bpf_program *program = is_return ? hooks->kretprobe : hooks->kprobe;
	int event = kspan_kprobes_open(&hooks->kprobes, symbol, hook->number, is_return);
	int fd = hold(hook, event);

	if (fd >= 0)
		fd = hold(hook, copy_program(program, BPF_PROG_TYPE_KPROBE, NULL));
	if (fd >= 0)
		fd = hold(hook, bpf_link_create(fd, event, BPF_PERF_EVENT, &link));
	return fd < 0 ? fd : 0;
}

int kspan_hook_attach(struct kspan_hooks *hooks, struct kspan_hook *hook,
		      const struct kspan_symbol *symbol, uint32_t number, uint64_t cookie)
{
	int err;

	*hook = (struct kspan_hook){ .number = number, .cookie = cookie };
	if (hooks->fentry && !attach_trampoline(hooks, hook, symbol))
		return 0;
	kspan_hook_detach(hooks, hook);

	hook->is_kprobe = true;
	err = attach_kprobe(hooks, hook, symbol, false);
	if (!err)
		err = attach_kprobe(hooks, hook, symbol, true);
	if (err)
		kspan_hook_detach(hooks, hook);
	return err;
}

void kspan_hook_detach(const struct kspan_hooks *hooks, struct kspan_hook *hook)
{
	while (hook->nr_fds)
		close(hook->fds[--hook->nr_fds]);
	if (hook->is_kprobe)
		kspan_kprobes_remove(&hooks->kprobes, hook->number);
}

uint64_t kspan_hook_skipped(const struct kspan_hook *hook)
{
	struct bpf_prog_info info = { 0 };
	uint32_t bytes = sizeof(info);

	bpf_obj_get_info_by_fd(hook->fds[hook->nr_fds - 2], &info, &bytes);
	return info.recursion_misses;
}

void kspan_hooks_destroy(struct kspan_hooks *hooks)
{
	kspan_kprobes_destroy(&hooks->kprobes);
	btf__free(hooks->kernel_btf);
}
