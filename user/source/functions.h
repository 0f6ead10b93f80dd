/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running kernel's functions: which a pattern names, and why one cannot be probed.
 *
 * A compiler may make several symbols of one function. A clone, such as NAME.constprop.0 or
 * NAME.isra.0, is all of it, for some of its callers. A part, NAME.part.0, is what is left once
 * its start has been inlined, and is called by those copies of the start and by NAME itself.
 * NAME.cold is only jumped to. It may also make one symbol's code serve for two functions.
 */
#ifndef KSPAN_SOURCE_FUNCTIONS_H
#define KSPAN_SOURCE_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/kspan.h>

#define KSPAN_MAX_PROBES	64
#define KSPAN_MAX_SYMBOLS	256		/* over all of them */
#define KSPAN_CORE_KERNEL	"vmlinux"	/* stands for a module's name */

struct kspan_symbol {
	char module[KSPAN_MODULE_BYTES];
	char name[KSPAN_NAME_BYTES];
	char function[KSPAN_NAME_BYTES];	/* as in the source; "f|g" if it serves for both */
	uint64_t address;		/* or 0, if the kernel hides it */
	unsigned int copies;		/* symbols of this name in this module */
	bool is_part;
};

struct kspan_matches {
	struct kspan_symbol symbols[KSPAN_MAX_SYMBOLS];	/* a function's are together */
	size_t len;
	bool has_module;		/* MODULE is loaded */
	bool has_data;			/* it names a variable */
};

/* @pattern is [MODULE:]FUNCTION. Returns 0, -E2BIG as soon as too many match, or another errno. */
int kspan_functions_match(const char *pattern, struct kspan_matches *matches);

/* How many symbols, from the one at @first on, are of its function. */
size_t kspan_function_len(const struct kspan_matches *matches, size_t first);

/* Both are false if the kernel will not tell. */
bool kspan_symbol_is_blacklisted(const struct kspan_symbol *symbol);
bool kspan_symbol_is_notrace(const struct kspan_symbol *symbol);

/* Opens a file of tracefs, wherever that is mounted. Returns it, or a negative errno. */
int kspan_tracefs_open(const char *name, int flags);

#endif /* KSPAN_SOURCE_FUNCTIONS_H */
