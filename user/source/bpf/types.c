// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/types.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/macros.h"

static struct btf *kernel_of(struct kspan_types *types)
{
	if (!types->kernel)
		types->kernel = btf__load_vmlinux_btf();
	return types->kernel;
}

static const char *name_of(const struct btf *btf, uint32_t id)
{
	return btf__name_by_offset(btf, btf__type_by_id(btf, id)->name_off);
}

struct kspan_session_calls kspan_types_session(struct kspan_types *types)
{
	const struct btf *btf = kernel_of(types);
	struct kspan_session_calls calls = { 0 };
	uint32_t prototype;

	if (btf) {
		calls.is_return = btf__find_by_name_kind(btf, "bpf_session_is_return",
							 BTF_KIND_FUNC);
		calls.cookie = btf__find_by_name_kind(btf, "bpf_session_cookie", BTF_KIND_FUNC);
	}
	if (calls.is_return <= 0 || calls.cookie <= 0)
		return (struct kspan_session_calls){ 0 };
	/* The calls gained their argument for fsession's sake. */
	prototype = btf__type_by_id(btf, calls.cookie)->type;
	calls.has_fsession = btf_vlen(btf__type_by_id(btf, prototype));
	return calls;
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

static void forget_module(struct kspan_types *types)
{
	if (types->of_module != types->kernel)
		btf__free(types->of_module);
	free(types->functions);
	types->of_module = NULL;
	types->functions = NULL;
	types->nr_functions = 0;
	types->module_fd = 0;
}

static void turn_to(struct kspan_types *types, const char *module)
{
	int *fds;

	forget_module(types);
	types->module = module;
	if (!strcmp(module, KSPAN_CORE_KERNEL)) {
		types->of_module = types->kernel;
		return;
	}
	fds = kspan_array_grow(types->fds, types->nr_fds, &types->fds_room, sizeof(*fds));
	if (!fds)
		return;
	types->fds = fds;
	types->module_fd = open_module_btf(module);
	if (types->module_fd < 0)
		return;
	fds[types->nr_fds++] = types->module_fd;
	types->of_module = btf__load_module_btf(module, types->kernel);
}

/* A module's types come after the kernel's, which may have a function of the same name. */
static uint32_t first_id(const struct kspan_types *types)
{
	return types->of_module == types->kernel ? 1 : btf__type_cnt(types->kernel);
}

static int compare_ids(const void *a, const void *b, void *btf)
{
	return strcmp(name_of(btf, *(const uint32_t *)a), name_of(btf, *(const uint32_t *)b));
}

static void make_index(struct kspan_types *types)
{
	struct btf *btf = types->of_module;

	types->functions = calloc(btf__type_cnt(btf), sizeof(*types->functions));
	if (!types->functions)
		return;
	for (uint32_t id = first_id(types); id < btf__type_cnt(btf); id++)
		if (btf_is_func(btf__type_by_id(btf, id)))
			types->functions[types->nr_functions++] = id;
	qsort_r(types->functions, types->nr_functions, sizeof(uint32_t), compare_ids, btf);
}

static uint32_t find_id(const struct kspan_types *types, const char *name)
{
	const struct btf *btf = types->of_module;

	for (size_t low = 0, high = types->nr_functions; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(name_of(btf, types->functions[middle]), name);

		if (!order)
			return types->functions[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (uint32_t id = first_id(types); !types->functions && id < btf__type_cnt(btf); id++)
		if (btf_is_func(btf__type_by_id(btf, id)) && !strcmp(name_of(btf, id), name))
			return id;
	return 0;
}

static bool returns_int(const struct btf *btf, uint32_t id)
{
	const struct btf_type *prototype = btf__type_by_id(btf, btf__type_by_id(btf, id)->type);
	int result = btf__resolve_type(btf, prototype->type);

	return result > 0 && btf_is_int(btf__type_by_id(btf, result)) &&
	       !strcmp(name_of(btf, result), "int");
}

struct kspan_function_type kspan_types_find(struct kspan_types *types,
					    const struct kspan_symbol *symbol, bool is_one_of_many)
{
	struct kspan_function_type type = { 0 };

	if (!kernel_of(types) || symbol->has_namesake)
		return type;
	if (!types->module || strcmp(types->module, symbol->module) != 0)
		turn_to(types, symbol->module);
	if (!types->of_module)
		return type;
	if (is_one_of_many && !types->functions)
		make_index(types);

	type.btf_fd = types->module_fd;
	type.btf_id = find_id(types, symbol->name);
	type.returns_int = type.btf_id && returns_int(types->of_module, type.btf_id);
	return type;
}

void kspan_types_clear(struct kspan_types *types)
{
	forget_module(types);
	while (types->nr_fds)
		close(types->fds[--types->nr_fds]);
	free(types->fds);
	btf__free(types->kernel);
	*types = (struct kspan_types){ 0 };
}
