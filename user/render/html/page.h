/* SPDX-License-Identifier: GPL-2.0 */
/* A report as one page that needs nothing else. Its sources are in page/. */
#ifndef KSPAN_RENDER_HTML_PAGE_H
#define KSPAN_RENDER_HTML_PAGE_H

#include "core/heatmap.h"
#include "core/scene.h"
#include "core/tree.h"
#include "core/why.h"
#include "render/result.h"

#define KSPAN_HTML_HEATMAPS	64
#define KSPAN_HTML_SCENES	24

struct kspan_html {
	struct kspan_result result;	/* of a capture */
	const struct kspan_summary *known;	/* every site that the rest names */
	uint64_t lost;			/* spans and lines */
	struct kspan_idmap heatmaps;	/* by site, for the first of the result's */
	struct kspan_tree tree;
	struct kspan_scene scenes[KSPAN_HTML_SCENES];
	size_t nr_scenes;
	struct kspan_why why;		/* of each scene's slow span, or of none */
};

/* Writes less than 10 MB, whatever @html holds. Returns 0 or -ENOMEM. */
int kspan_html_render(FILE *out, const struct kspan_html *html);

/* The sources, as text. */
extern const char kspan_html_head[], kspan_html_style[], kspan_html_body[], kspan_html_script[];

#endif /* KSPAN_RENDER_HTML_PAGE_H */
