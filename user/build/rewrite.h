/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out what kspan-instrument does to one file. Every edit is the insertion of one of two fixed
 * strings, so deleting those restores the file.
 */
#ifndef KSPAN_BUILD_REWRITE_H
#define KSPAN_BUILD_REWRITE_H

#include "build/support.h"

/* What has come of a name, from worst to best. */
enum outcome { UNMATCHED, SKIPPED, EXPLAINED, SERVED };

struct wish {
	const char *glob;
	enum outcome outcome;
};

struct rewrite {
	const char *path;
	bool is_named;			/* and not found in a directory */
	struct text before;
	struct text after;
	words_t report;			/* a line for each scope that is added or removed */
	bool keeps_include;
};

/* A whole command line, and what has come of it so far. */
struct job {
	LIST(struct rewrite) files;
	LIST(struct wish) wishes;
	bool undoes;
	bool is_quiet;
	bool is_dry;
	size_t already;			/* scopes that were there */
	int status;
};

/* Sets the file's @after and @report. Returns NULL, or a message if it cannot be edited. */
const char *rewrite_plan(struct job *job, struct rewrite *file);

#endif /* KSPAN_BUILD_REWRITE_H */
