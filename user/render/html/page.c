// SPDX-License-Identifier: GPL-2.0
#include "render/html/page.h"

#include <errno.h>

/* The assembler finds the files by -I, and the Makefile knows that this depends on them. */
#define SOURCE(file) ".incbin \"render/html/page/" file "\"\n"
#define EMBED(name, sources) \
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n" sources \
		".byte 0\n.popsection")

extern const char kspan_page_head[], kspan_page_style[], kspan_page_script[];
extern const char kspan_report_body[], kspan_report_script[];
extern const char kspan_diff_body[], kspan_diff_script[];

EMBED(kspan_page_head, SOURCE("common/head.html"));
EMBED(kspan_page_style, SOURCE("common/page.css"));
EMBED(kspan_page_script,
	SOURCE("common/text.js") SOURCE("common/tally.js") SOURCE("common/view.js")
	SOURCE("common/draw.js") SOURCE("common/picture.js") SOURCE("common/table.js")
	SOURCE("common/histogram.js") SOURCE("common/percentiles.js"));

EMBED(kspan_report_body, SOURCE("report/body.html"));
EMBED(kspan_report_script,
	SOURCE("report/data.js") SOURCE("report/selection.js") SOURCE("report/commands.js")
	SOURCE("report/sites.js") SOURCE("report/tags.js") SOURCE("report/heatmap.js")
	SOURCE("report/sizes.js") SOURCE("report/flame.js") SOURCE("report/source.js")
	SOURCE("report/pending.js") SOURCE("report/timeline.js") SOURCE("report/slowest.js")
	SOURCE("report/page.js"));

EMBED(kspan_diff_body, SOURCE("diff/body.html"));
EMBED(kspan_diff_script, SOURCE("diff/page.js"));

int kspan_page_render(FILE *out, enum kspan_page page, const struct kspan_clock *clock,
		      void (*put)(struct kspan_html_writer *writer, void *self), void *self)
{
	const bool is_diff = page == KSPAN_PAGE_DIFF;
	struct kspan_html_writer writer;
	int err;

	if (kspan_html_open(&writer, out, clock))
		return -ENOMEM;
	fprintf(out, "%s<style>\n%s</style>\n%s", kspan_page_head, kspan_page_style,
		is_diff ? kspan_diff_body : kspan_report_body);
	fputs("<script id=\"data\" type=\"application/json\">\n", out);
	kspan_json_begin_object(&writer.json, NULL);
	put(&writer, self);
	kspan_json_end_object(&writer.json);
	err = kspan_html_close(&writer);
	fprintf(out, "</script>\n<script>\n%s%s</script>\n", kspan_page_script,
		is_diff ? kspan_diff_script : kspan_report_script);
	return err;
}
