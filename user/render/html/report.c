// SPDX-License-Identifier: GPL-2.0
#include "render/html/report.h"

#include "analysis/flatten.h"
#include "render/html/page.h"

void kspan_html_attach(struct kspan_html *html, struct kspan_input *input)
{
	html->input = input;
	kspan_combinations_attach(&html->combinations, input);
	if (input->info->stats_only)
		return;
	kspan_tree_attach(&html->tree, input);
	kspan_grid_attach(&html->grid, input, &html->tree);
	kspan_timelines_attach(&html->timelines, input);
}

void kspan_html_clear(struct kspan_html *html)
{
	kspan_summary_clear(&html->rows);
	kspan_combinations_clear(&html->combinations);
	kspan_grid_clear(&html->grid);
	kspan_tree_clear(&html->tree);
	kspan_timelines_clear(&html->timelines);
	kspan_idmap_clear(&html->mentioned, NULL);
}

/* One of @parts equal shares of what is left of the page, but no more than @most. */
static size_t share_of_rest(struct kspan_html_writer *writer, size_t parts, size_t most)
{
	const size_t share = (KSPAN_HTML_BYTES - kspan_html_written(writer)) / parts;

	return share < most ? share : most;
}

static void put_report(struct kspan_html_writer *writer, void *self)
{
	struct kspan_html *html = self;

	kspan_html_run(writer, html);
	kspan_html_sites(writer, html);
	kspan_html_frames(writer, html);
	kspan_html_listings(writer, html);
	kspan_html_pending(writer, html);
	kspan_html_cells(writer, html, share_of_rest(writer, 2, KSPAN_HTML_CELLS_BYTES));
	kspan_html_timelines(writer, html, share_of_rest(writer, 1, KSPAN_HTML_TIMELINES_BYTES));
	kspan_html_names(writer, html);
}

int kspan_html_render(FILE *out, struct kspan_html *html)
{
	struct kspan_flattener flattener = { 0 };
	int err;

	html->result = kspan_result_of(html->input);
	err = html->result.summary->by ?
		      kspan_flatten(&flattener, html->result.summary, &html->rows) : 0;
	kspan_flattener_clear(&flattener);
	return err ?: kspan_page_render(out, KSPAN_PAGE_REPORT, &html->input->info->clock,
					put_report, html);
}
