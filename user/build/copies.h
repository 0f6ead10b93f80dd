/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler is given copies of the driver's files, with the edits in them. #line directives
 * keep the names and line numbers of the source.
 */
#ifndef KSPAN_BUILD_COPIES_H
#define KSPAN_BUILD_COPIES_H

#include "build/unit.h"

struct inclusion {
	struct file *from;
	size_t at;			/* the offset of the name in that */
	const char *path;
	struct file *file;		/* or NULL if that is not the driver's own */
};

struct copies {
	struct unit *unit;
	const char *root;		/* of the driver, with a slash at its end */
	LIST(struct inclusion) inclusions;	/* those that the own files make */
	size_t kernel_inclusion;	/* from 1: the one that first reached printk.h; or 0 */
};

/*
 * Adds to the unit the files that are the driver's own. Those lie under its root or beside the
 * main file, and are included by name from another of its own.
 */
void copies_find_files(struct copies *copies);

/* Writes each file that has edits, or includes one that has, under @scratch. Returns how many. */
size_t copies_write(struct copies *copies, const char *scratch);

/* Whether the file includes a name that a macro gives, which its copy cannot be told of. */
bool copies_need_directory(const struct file *file);

/*
 * Puts the names of the source in the place of the copies', in a compiler's list of dependencies.
 */
void copies_mend_dependencies(const struct copies *copies, const char *path);

#endif /* KSPAN_BUILD_COPIES_H */
