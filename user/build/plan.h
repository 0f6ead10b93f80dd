/* SPDX-License-Identifier: GPL-2.0 */
/* Decides what to time in one file of a build, and makes the edits for that. */
#ifndef KSPAN_BUILD_PLAN_H
#define KSPAN_BUILD_PLAN_H

#include "build/notes.h"
#include "build/unit.h"

struct plan {
	choices_t choices;
	const char *root;		/* of the driver, with a slash at its end */
	const char *module;
	words_t notes;
};

/* @unit has its own files, as from copies_find_files(). */
void plan_edits(struct plan *plan, struct unit *unit);

/* @path as the driver's author knows it. */
const char *plan_name(const struct plan *plan, const char *path);

#endif /* KSPAN_BUILD_PLAN_H */
