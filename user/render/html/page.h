/* SPDX-License-Identifier: GPL-2.0 */
/* A report as one web page that needs nothing else. Its sources are in page/. */
#ifndef KSPAN_RENDER_HTML_PAGE_H
#define KSPAN_RENDER_HTML_PAGE_H

#include "analysis/heatmap.h"
#include "analysis/timeline.h"
#include "analysis/tree.h"
#include "render/stats_table.h"

/* A zeroed structure is empty. */
struct kspan_html {
	const struct kspan_input *input;
	struct kspan_result result;
	struct kspan_summary rows;	/* the sites, each followed by its rows */
	struct kspan_heatmaps heatmaps;
	struct kspan_tree tree;
	struct kspan_timelines timelines;
};

/* Has @input work out the page's pictures, if it has the spans for them. */
void kspan_html_attach(struct kspan_html *html, struct kspan_input *input);
void kspan_html_clear(struct kspan_html *html);

/* Once the input has finished, this writes less than 10 MB. Returns 0 or -ENOMEM. */
int kspan_html_render(FILE *out, struct kspan_html *html);

/* The sources, as text. */
extern const char kspan_html_head[], kspan_html_style[], kspan_html_body[], kspan_html_script[];

#endif /* KSPAN_RENDER_HTML_PAGE_H */
