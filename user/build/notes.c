// SPDX-License-Identifier: GPL-2.0
#include "build/notes.h"

#include <errno.h>

#include "core/source_sum.h"

void notes_add(words_t *notes, enum note_kind kind, const char *a, const char *b, const char *c)
{
	const char *const fields[] = { a, b, c, NULL };
	const char *note = format("%c", kind);

	for (size_t i = 0; fields[i]; i++) {
		char *field = format("%s", fields[i]);

		for (char *at = field; (at = strpbrk(at, "\t\n"));)
			*at = ' ';
		note = format("%s\t%s", note, field);
	}
	list_add(notes, note);
}

/* kbuild's "make clean" removes the first kind. DKMS removes its whole directory as it ends. */
const char *notes_path(const char *object, const char *run)
{
	if (!run)
		return format("%s/.%s.kspan.tmp", directory_of(object), basename(object));
	return format("%s/%08x-%s", run, kspan_source_sum(object), basename(object));
}

/* The same as make's $(abspath), by which kspan-build.mk lists the objects. */
static const char *absolute(const char *path)
{
	char *whole = format("%s/%s", *path == '/' ? "" : real_path("."), path);
	const char *result = "", *part;

	while ((part = strsep(&whole, "/"))) {
		if (!strcmp(part, ".."))
			result = format("%.*s", (int)((strrchr(result, '/') ?: result) - result),
					result);
		else if (*part && strcmp(part, ".") != 0)
			result = format("%s/%s", result, part);
	}
	return result;
}

void notes_save(const words_t *notes, const char *object)
{
	const char *const paths[] = {
		notes_path(object, NULL), notes_path(absolute(object), getenv(RUN_VARIABLE))
	};
	size_t len = 0;
	char *text, *end;

	list_each(note, notes)
		len += strlen(*note) + 1;
	text = allocate(len + 1);
	end = text;
	list_each(note, notes)
		end = stpcpy(stpcpy(end, *note), "\n");
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (!write_file(paths[i], (struct text){ text, len }))
			die("cannot write %s: %s; check for free space", paths[i], strerror(errno));
}
