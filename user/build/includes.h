/* SPDX-License-Identifier: GPL-2.0 */
/* Where kspan-instrument's #include goes in a file, and whether one must stay. */
#ifndef KSPAN_BUILD_INCLUDES_H
#define KSPAN_BUILD_INCLUDES_H

#include "build/outline.h"

#define OUR_INCLUDE "#include <kspan.h> /* kspan-instrument */"

typedef LIST(size_t) offsets_t;

/*
 * Adds the edits that give an #include to each of @braces, which are in order. Returns 0, or the
 * line of the first that has no spare line above it.
 */
unsigned int includes_place(struct outline *outline, const offsets_t *braces);

/* Whether @text uses kspan above any #include of it that is sure to count. */
bool includes_are_lacking(const char *path, struct text text);

#endif /* KSPAN_BUILD_INCLUDES_H */
