/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's functions: which a pattern names, and why one cannot be probed. */
#ifndef KSPAN_SOURCE_FUNCTIONS_H
#define KSPAN_SOURCE_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include <uapi/kspan.h>

#define KSPAN_MAX_PROBES	64
#define KSPAN_CORE_KERNEL	"vmlinux"	/* stands for a module's name */

struct kspan_function {
	char module[KSPAN_MODULE_BYTES];
	char name[KSPAN_NAME_BYTES];
	unsigned int copies;		/* functions of this name in this module */
};

struct kspan_matches {
	struct kspan_function functions[KSPAN_MAX_PROBES];
	size_t len;
	char variant[KSPAN_NAME_BYTES];	/* what the compiler made of it, as NAME.isra.0; or "" */
	bool has_module;		/* MODULE is loaded */
	bool has_data;			/* it names a variable */
};

/* @pattern is [MODULE:]FUNCTION. Returns 0, -E2BIG as soon as too many match, or another errno. */
int kspan_functions_match(const char *pattern, struct kspan_matches *matches);

/* Both are false if the kernel will not tell. */
bool kspan_function_is_blacklisted(const struct kspan_function *function);
bool kspan_function_is_notrace(const struct kspan_function *function);

#endif /* KSPAN_SOURCE_FUNCTIONS_H */
