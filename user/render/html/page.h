/* SPDX-License-Identifier: GPL-2.0 */
/* One web page that needs nothing else. Its sources are in page/. */
#ifndef KSPAN_RENDER_HTML_PAGE_H
#define KSPAN_RENDER_HTML_PAGE_H

#include "render/html/writer.h"

enum kspan_page { KSPAN_PAGE_REPORT, KSPAN_PAGE_DIFF };

/*
 * Writes a page whose data is an object, with the members that @put writes. Returns 0 or -ENOMEM.
 */
int kspan_page_render(FILE *out, enum kspan_page page, const struct kspan_clock *clock,
		      void (*put)(struct kspan_html_writer *writer, void *self), void *self);

#endif /* KSPAN_RENDER_HTML_PAGE_H */
