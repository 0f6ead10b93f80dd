// SPDX-License-Identifier: GPL-2.0
#include "render/wrap.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "render/escape.h"

#define LINE_BYTES	1024
#define INDENT		2
#define LEAST_WIDTH	6		/* for the text, after any lead or indent */

static bool is_inside_a_time(const char *space)
{
	const char *unit = space + 1 + !!strspn(space + 1, "pnum");

	return isdigit((unsigned char)space[-1]) && *unit == 's' &&
	       !isalpha((unsigned char)unit[1]);
}

/* The last space in @text[1] to @text[@len] at which a line may end, or NULL. */
static const char *find_break(const char *text, size_t len)
{
	const char *space = memrchr(text + 1, ' ', len);

	if (space && is_inside_a_time(space))
		return memrchr(text + 1, ' ', space - text - 1) ?: space;
	return space;
}

static void fold(const struct kspan_view *view, const char *lead, size_t indent, const char *text)
{
	char escaped[KSPAN_ESCAPED_BYTES(LINE_BYTES)];
	const char *rest = kspan_escape(escaped, sizeof(escaped), text);
	size_t used = strlen(lead);

	do {
		size_t len = view->width < indent + LEAST_WIDTH ? strlen(rest) :
			     kspan_text_head(rest, view->width - used);
		const char *space = rest[len] ? find_break(rest, len) : NULL;

		if (space)
			len = space - rest;
		fprintf(view->out, "%*s%.*s\n", (int)used, lead, (int)len, rest);
		rest += len + strspn(rest + len, " ");
		lead = "";
		used = indent;
	} while (*rest);
}

void kspan_wrap(const struct kspan_view *view, const char *format, ...)
{
	char line[LINE_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fold(view, "", INDENT, line);
}

void kspan_wrap_beside(const struct kspan_view *view, const char *lead, const char *text)
{
	fold(view, lead, strlen(lead), text);
}
