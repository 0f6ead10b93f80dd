/* SPDX-License-Identifier: GPL-2.0 */
/* The page of one capture. page/report/data.js gives the types of its JSON. */
#ifndef KSPAN_RENDER_HTML_REPORT_H
#define KSPAN_RENDER_HTML_REPORT_H

#include "analysis/combinations.h"
#include "analysis/grid.h"
#include "analysis/timeline.h"
#include "render/html/writer.h"
#include "render/stats_table.h"

/* The caller sets the first two fields and zeroes the rest. It must not be moved once attached. */
struct kspan_html {
	/* Of the capture, for the commands that the page suggests. */
	const char *name;
	const char *source;		/* the directory of the driver's source; or NULL */

	const struct kspan_input *input;
	struct kspan_result result;
	struct kspan_summary rows;	/* the sites, each followed by its rows */
	struct kspan_combinations combinations;
	struct kspan_grid grid;
	struct kspan_tree tree;
	struct kspan_timelines timelines;
	size_t nr_shown;		/* the entries that the table had room for */
	struct kspan_idmap mentioned;	/* entries of @input->sites */
};

/* Has @input work out the page's pictures, as far as it has the spans for them. */
void kspan_html_attach(struct kspan_html *html, struct kspan_input *input);
void kspan_html_clear(struct kspan_html *html);

/* Once the input has finished, this writes less than 10 MB. Returns 0 or -ENOMEM. */
int kspan_html_render(FILE *out, struct kspan_html *html);

/*
 * The rest is for the page's parts. An array stops once it has spent its share, and so overruns by
 * one item, of at most 30 KB. The cells and the timelines get what the other parts have left of
 * KSPAN_HTML_BYTES, which is at least 2.5 MB. The names and the page's sources come on top.
 */
#define KSPAN_HTML_BYTES		9300000
#define KSPAN_HTML_NOTES_BYTES		30000
#define KSPAN_HTML_SITES_BYTES		2800000
#define KSPAN_HTML_HISTOGRAMS_BYTES	1200000
#define KSPAN_HTML_TAGS_BYTES		1000000
#define KSPAN_HTML_FRAMES		5000	/* of at most 200 bytes */
#define KSPAN_HTML_SOURCE_BYTES		400000
#define KSPAN_HTML_PENDING_BYTES	150000
#define KSPAN_HTML_CELLS_BYTES		3000000	/* at most */
#define KSPAN_HTML_TIMELINES_BYTES	3000000	/* likewise */
#define KSPAN_HTML_NAMES_BYTES		300000

/* The member "site". The page will have its name, if there is room. */
const struct kspan_site_info *kspan_html_mention(struct kspan_html_writer *writer,
						 struct kspan_html *html, uint32_t id);

/* Each of these writes members of the page's object. */
void kspan_html_run(struct kspan_html_writer *writer, const struct kspan_html *html);
void kspan_html_sites(struct kspan_html_writer *writer, struct kspan_html *html);
void kspan_html_frames(struct kspan_html_writer *writer, struct kspan_html *html);
void kspan_html_listings(struct kspan_html_writer *writer, struct kspan_html *html);
void kspan_html_pending(struct kspan_html_writer *writer, struct kspan_html *html);
void kspan_html_cells(struct kspan_html_writer *writer, struct kspan_html *html, size_t bytes);
void kspan_html_timelines(struct kspan_html_writer *writer, struct kspan_html *html, size_t bytes);
/* This comes last, and names the sites that were mentioned but got no row. */
void kspan_html_names(struct kspan_html_writer *writer, struct kspan_html *html);

#endif /* KSPAN_RENDER_HTML_REPORT_H */
