/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's BTF says of the functions to probe, and of the kernel's own BPF. */
#ifndef KSPAN_SOURCE_BPF_TYPES_H
#define KSPAN_SOURCE_BPF_TYPES_H

#include "source/functions.h"

struct btf;

struct kspan_function_type {
	int btf_fd;			/* its module's, or 0 */
	uint32_t btf_id;		/* or 0 if BTF does not describe it */
	bool returns_int;
};

/* The ids of the kernel's functions for a session, or zeroes if it has none. */
struct kspan_session_calls {
	int is_return;
	int cookie;
	bool has_fsession;
};

/* A zeroed structure is ready. It keeps the types of the module that was last asked about. */
struct kspan_types {
	struct btf *kernel;
	const char *module;
	struct btf *of_module;
	int module_fd;
	uint32_t *functions;		/* their ids, by name, if many are to be looked up */
	size_t nr_functions;
	int *fds;
	size_t nr_fds;
	size_t fds_room;
};

struct kspan_session_calls kspan_types_session(struct kspan_types *types);

/* @is_one_of_many says that an index will pay for itself. The descriptor lasts until the end. */
struct kspan_function_type kspan_types_find(struct kspan_types *types,
					    const struct kspan_symbol *symbol, bool is_one_of_many);

void kspan_types_clear(struct kspan_types *types);

#endif /* KSPAN_SOURCE_BPF_TYPES_H */
