/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What was done to each object of a build. Its notes lie beside it, so that a later build which
 * has nothing to do can still say what is timed. Each is a line of fields with tabs between them.
 */
#ifndef KSPAN_BUILD_NOTES_H
#define KSPAN_BUILD_NOTES_H

#include "build/choices.h"

/* The environment has the directory of the "kspan build" that is under way. */
#define RUN_VARIABLE "KSPAN_BUILD_DIR"

/* A note's first field. The comments give the rest. */
enum note_kind {
	NOTE_CHOICES = 'c',		/* as they are encoded; this one comes first */
	NOTE_MATCHED = 'g',		/* the place of one among them */
	NOTE_MODULE = 'm',		/* its name */
	NOTE_FUNCTION = 'f',		/* its place, and its name */
	NOTE_LINES = 'l',		/* MODULE:FUNCTION, its place, and how many */
	NOTE_LOCK = 'k',		/* its place */
	NOTE_LEFT = 'x',		/* why, and what was left alone */
	NOTE_LICENCE = 'z',		/* the module, and a licence that is not the GPL */
};

/* A field may be NULL, and then so are those after it. */
void notes_add(words_t *notes, enum note_kind kind, const char *a, const char *b, const char *c);

void notes_save(const words_t *notes, const char *object);

/* Says what the build in the directory @run has timed, and what to do next. Returns a status. */
int notes_summarize(const char *run, const choices_t *choices, bool has_failed);

/* Where the notes of @object lie: beside it, or in the directory @run if that is not NULL. */
const char *notes_path(const char *object, const char *run);

#endif /* KSPAN_BUILD_NOTES_H */
