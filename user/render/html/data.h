/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON in a page. page/data.js gives its types. */
#ifndef KSPAN_RENDER_HTML_DATA_H
#define KSPAN_RENDER_HTML_DATA_H

#include "render/html/page.h"

/* It has no '<', so it cannot end its element or begin a comment. Returns 0 or -ENOMEM. */
int kspan_html_data(FILE *out, const struct kspan_html *html);

#endif /* KSPAN_RENDER_HTML_DATA_H */
