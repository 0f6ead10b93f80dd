/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running kernel's functions: which of them some patterns name.
 *
 * A compiler may make several symbols of one function. A clone, such as NAME.constprop.0 or
 * NAME.isra.0, is all of it, for some of its callers. A part, NAME.part.0, is what is left once
 * its start has been inlined, and is called by those copies of the start and by NAME itself.
 * NAME.cold is only jumped to. It may also make one symbol's code serve for two functions.
 */
#ifndef KSPAN_SOURCE_FUNCTIONS_H
#define KSPAN_SOURCE_FUNCTIONS_H

#include "source/kallsyms.h"

#define KSPAN_MAX_PROBES	4096
#define KSPAN_MAX_SYMBOLS	(2 * KSPAN_MAX_PROBES)	/* over all of them */

struct kspan_symbol {
	const char *module;		/* these two point into the list */
	const char *name;
	/* As in the source; "f|g" if it serves for both, and "f#2" for the second of that name. */
	char function[KSPAN_NAME_BYTES];
	uint64_t address;		/* or 0, if the kernel hides it */
	uint32_t number;		/* of its function, from 0 */
	bool has_namesake;		/* in its module, so only its address tells which it is */
	bool is_part;
	bool has_parts;			/* its function does */
	bool is_repeated;		/* it is also one of another function's symbols */
};

/* A zeroed structure is empty. Free @symbols. */
struct kspan_functions {
	struct kspan_symbol *symbols;	/* in order of their functions' numbers */
	size_t nr_symbols;
	uint32_t len;
};

/* What one pattern matched. */
struct kspan_matches {
	const struct kspan_listed *first;	/* or NULL */
	const struct kspan_listed *elsewhere;	/* one in another module than that; or NULL */
	bool has_module;			/* MODULE is loaded */
	bool has_data;				/* it names a variable */
};

/* Marks in @list the symbols of @pattern, which is [MODULE:]FUNCTION. */
struct kspan_matches kspan_functions_match(struct kspan_symbol_list *list, const char *pattern);

/* Makes functions of all that are marked. Returns 0, -E2BIG or -ENOMEM. */
int kspan_functions_gather(struct kspan_functions *functions, const struct kspan_symbol_list *list);

#endif /* KSPAN_SOURCE_FUNCTIONS_H */
