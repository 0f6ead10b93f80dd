// SPDX-License-Identifier: GPL-2.0
#include "render/html/page.h"

#include <stdlib.h>

#include "analysis/flatten.h"
#include "render/html/writer.h"

/* The assembler finds the files by -I, and the Makefile knows that this depends on them. */
#define SOURCE(file) ".incbin \"render/html/page/" file "\"\n"
#define EMBED(name, sources) \
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n" sources \
		".byte 0\n.popsection")

EMBED(kspan_html_head, SOURCE("head.html"));
EMBED(kspan_html_style, SOURCE("page.css"));
EMBED(kspan_html_body, SOURCE("body.html"));
EMBED(kspan_html_script, SOURCE("data.js") SOURCE("draw.js") SOURCE("table.js")
			 SOURCE("histogram.js") SOURCE("percentiles.js") SOURCE("heatmap.js")
			 SOURCE("flame.js") SOURCE("timeline.js") SOURCE("page.js"));

void kspan_html_attach(struct kspan_html *html, struct kspan_input *input)
{
	html->input = input;
	if (input->info->stats_only)
		return;
	kspan_heatmaps_attach(&html->heatmaps, input);
	kspan_tree_attach(&html->tree, input);
	kspan_timelines_attach(&html->timelines, input);
}

void kspan_html_clear(struct kspan_html *html)
{
	kspan_idmap_clear(&html->heatmaps.by_site, free);
	kspan_summary_clear(&html->rows);
	kspan_tree_clear(&html->tree);
	kspan_timelines_clear(&html->timelines);
}

int kspan_html_render(FILE *out, struct kspan_html *html)
{
	struct kspan_flattener flattener = { 0 };
	int err;

	html->result = kspan_result_of(html->input);
	err = html->result.summary->by ?
		      kspan_flatten(&flattener, html->result.summary, &html->rows) : 0;
	kspan_flattener_clear(&flattener);
	if (err)
		return err;
	fprintf(out, "%s<style>\n%s</style>\n%s", kspan_html_head, kspan_html_style,
		kspan_html_body);
	fputs("<script id=\"data\" type=\"application/json\">\n", out);
	err = kspan_html_data(out, html);
	fprintf(out, "</script>\n<script>\n%s</script>\n", kspan_html_script);
	return err;
}
