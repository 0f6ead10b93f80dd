// SPDX-License-Identifier: GPL-2.0
/* The source of each scope that has stages. The page takes the times from the stages' rows. */
#include "analysis/listing.h"
#include "render/html/report.h"

#define TAB_COLUMNS	4
#define LINE_BYTES	300

static void put_line(struct kspan_html_writer *writer, const struct kspan_listed *line)
{
	char text[LINE_BYTES];
	size_t len = 0;

	for (const char *at = line->text; *at && len + TAB_COLUMNS < sizeof(text); at++)
		do
			text[len++] = *at == '\t' ? ' ' : *at;
		while (*at == '\t' && len % TAB_COLUMNS);

	kspan_json_begin_object(&writer->json, NULL);
	kspan_json_u64(&writer->json, "line", line->line);
	kspan_html_text(writer, "text", "%.*s", (int)len, text);
	if (line->stage)
		kspan_json_u64(&writer->json, "site", line->stage->site->id);
	kspan_json_end_object(&writer->json);
}

static void put_listing(struct kspan_html_writer *writer, const struct kspan_html *html,
			const struct kspan_listing *listing, size_t limit)
{
	static const char *const states[] = { "found", "missing", "changed" };
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "site", listing->scope->site->id);
	kspan_json_string(json, "source", html->source ? states[listing->state] : "unasked");
	kspan_json_u64(json, "nr_lines", listing->nr_lines);
	kspan_json_begin_array(json, "lines");
	for (size_t i = 0; i < listing->nr_lines && kspan_html_is_under(writer, limit); i++)
		put_line(writer, &listing->lines[i]);
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

void kspan_html_listings(struct kspan_html_writer *writer, struct kspan_html *html)
{
	const size_t limit = kspan_html_begin_array(writer, "listings", KSPAN_HTML_SOURCE_BYTES);
	const struct kspan_summary *summary = html->result.summary;

	for (size_t i = 0; i < summary->nr_entries && kspan_html_is_under(writer, limit); i++) {
		struct kspan_listing listing = { .scope = summary->entries[i] };
		const struct kspan_site_info *site = listing.scope->site;

		if (site->kind != KSPAN_KIND_SCOPE || !listing.scope->stats.count ||
		    !kspan_summary_has_stages(summary, site->id))
			continue;
		writer->err = writer->err ?: kspan_listing_make(&listing, summary, html->source);
		put_listing(writer, html, &listing, limit);
		kspan_listing_clear(&listing);
	}
	kspan_json_end_array(&writer->json);
}
