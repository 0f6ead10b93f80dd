/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_RENDER_WRAP_H
#define KSPAN_RENDER_WRAP_H

#include "core/macros.h"
#include "render/view.h"

/* Writes a line, escaped, and folded between words to the view's width. */
__printf(2, 3) void kspan_wrap(const struct kspan_view *view, const char *format, ...);

/* The same, in a column to the right of @lead, which is ASCII. */
void kspan_wrap_beside(const struct kspan_view *view, const char *lead, const char *text);

static inline const char *kspan_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif /* KSPAN_RENDER_WRAP_H */
