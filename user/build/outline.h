/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of a C file, found with no headers and in every branch of its conditionals.
 *
 * libclang reads the file as many times as it takes to see each branch once. It is not shown the
 * directives, the other branches, or the kernel's attribute macros, which it would not know.
 */
#ifndef KSPAN_BUILD_OUTLINE_H
#define KSPAN_BUILD_OUTLINE_H

#include "build/unit.h"

/* Of an #if, #elif or #else. The whole file is one too. */
struct branch {
	struct branch *parent;
	struct branch *first;		/* of the same conditional */
	struct branch *next;
	bool is_unseen;			/* it, or one inside it, is still to be read */
	bool is_read;			/* in the reading that is under way */
	bool is_dead;			/* it is in an #if 0 */
};

/* What holds just after a token. */
struct position {
	struct branch *branch;
	bool is_inside;			/* a declaration or a body */
};

struct outline {
	struct file *file;
	struct position *positions;	/* one for each token */
	struct branch whole;
	/*
	 * A shared body comes once for each of its heads. One whose head is not understood has no
	 * name.
	 */
	functions_t functions;
};

/* Reads the tokens and the conditionals. The structure must not be moved afterwards. */
void outline_open(struct outline *outline, const char *path, struct text text);

/* Returns false if the file's braces do not balance. */
bool outline_find_functions(struct outline *outline);

/* What holds at @offset, which is not in a token. */
struct position outline_position(struct outline *outline, size_t offset);

/* Whether @inner is compiled only if @outer is. */
bool branch_encloses(const struct branch *outer, const struct branch *inner);

#endif /* KSPAN_BUILD_OUTLINE_H */
