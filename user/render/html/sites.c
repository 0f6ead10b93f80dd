// SPDX-License-Identifier: GPL-2.0
/* The table's data: each site's figures, its histogram, and those of its tags. */
#include <errno.h>

#include "render/figure.h"
#include "render/html/report.h"

static void put_figures(struct kspan_html_writer *writer, const struct kspan_stats *stats)
{
	static const enum kspan_figure figures[] = {
		KSPAN_FIGURE_SUM, KSPAN_FIGURE_MEAN, KSPAN_FIGURE_MIN, KSPAN_FIGURE_P50,
		KSPAN_FIGURE_P90, KSPAN_FIGURE_P99, KSPAN_FIGURE_P999, KSPAN_FIGURE_MAX,
		KSPAN_FIGURE_NET_SUM, KSPAN_FIGURE_NET_MEAN, KSPAN_FIGURE_SELF,
	};
	char marks[ARRAY_SIZE(figures) + 1] = "", ps[KSPAN_U128_TEXT_BYTES];
	const struct kspan_clock *clock = writer->clock;

	kspan_json_begin_array(&writer->json, "figures");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		marks[i] = ' ';
		if (!kspan_stats_has(stats, figures[i])) {
			kspan_json_null(&writer->json, NULL);
			continue;
		}
		kspan_json_number(&writer->json, NULL,
				  kspan_u128_format(kspan_stats_ps(stats, figures[i], clock), ps));
		marks[i] = kspan_figure_mark(stats, figures[i], clock) ?: ' ';
	}
	kspan_json_end_array(&writer->json);
	kspan_json_string(&writer->json, "marks", marks);
}

static void put_counters(struct kspan_html_writer *writer, const struct kspan_stats *stats)
{
	kspan_html_if_any(writer, "bytes", stats->bytes);
	kspan_html_if_any(writer, "laps", stats->laps);
	kspan_html_if_any(writer, "cancelled", stats->cancelled);
	kspan_html_if_any(writer, "abandoned", stats->abandoned);
}

static void put_name(struct kspan_html_writer *writer, const struct kspan_site_info *site)
{
	char title[KSPAN_TITLE_BYTES];

	kspan_json_u64(&writer->json, "id", site->id);
	kspan_html_text(writer, "name", "%s", kspan_site_title(site, title, sizeof(title)));
}

static void put_site(struct kspan_html_writer *writer, const struct kspan_html *html,
		     const struct kspan_entry *entry)
{
	const struct kspan_summary *summary = html->result.summary;
	const struct kspan_site_info *site = entry->site;
	struct kspan_json *json = &writer->json;
	char place[KSPAN_PLACE_BYTES];

	kspan_json_begin_object(json, NULL);
	put_name(writer, site);
	kspan_html_text(writer, "place", "%s", kspan_site_place(site, place, sizeof(place)));
	kspan_html_text(writer, "func", "%s", site->function);
	kspan_json_string(json, "kind", kspan_site_kind_name(site));
	if (kspan_site_is_stage(site))
		kspan_json_u64(json, "scope", site->parent);
	if (site->row)
		kspan_json_bool(json, "is_row", true);
	if (summary->by == KSPAN_BY_TAGS && !summary->query->adds_cpu)
		kspan_html_tags(writer, site->row);
	if (!site->row && !html->result.from_events && !kspan_query_narrows(summary->query))
		kspan_html_if_any(writer, "in_flight", site->in_flight);
	put_counters(writer, &entry->stats);
	kspan_json_u64(json, "count", entry->stats.count);
	put_figures(writer, &entry->stats);
	kspan_json_end_object(json);
}

static void put_histogram(struct kspan_html_writer *writer, const struct kspan_html *html,
			  const struct kspan_entry *entry)
{
	(void)html;
	if (!entry->stats.count)
		return;
	kspan_json_begin_object(&writer->json, NULL);
	kspan_json_u64(&writer->json, "site", entry->site->id);
	kspan_html_histogram(writer, &entry->stats);
	kspan_json_end_object(&writer->json);
}

static const struct kspan_summary *rows_of(const struct kspan_html *html)
{
	return html->result.summary->by ? &html->rows : html->result.summary;
}

/* An array of what @put writes for each site of spans. Returns how many entries it got through. */
static size_t put_each(struct kspan_html_writer *writer, const struct kspan_html *html,
		       const char *key, size_t bytes,
		       void (*put)(struct kspan_html_writer *writer, const struct kspan_html *html,
				   const struct kspan_entry *entry))
{
	const size_t limit = kspan_html_begin_array(writer, key, bytes);
	const struct kspan_summary *summary = rows_of(html);
	size_t i;

	for (i = 0; i < summary->nr_entries && kspan_html_is_under(writer, limit); i++)
		if (!kspan_site_is_log(summary->entries[i]->site))
			put(writer, html, summary->entries[i]);
	kspan_json_end_array(&writer->json);
	return i;
}

static void put_combinations(struct kspan_html_writer *writer, const void *self)
{
	const struct kspan_entry *entry = self;

	kspan_json_begin_array(&writer->json, "combinations");
	for (size_t i = 0; i < entry->nr_parts; i++) {
		const struct kspan_stats *stats = &entry->parts[i].stats;

		kspan_json_begin_object(&writer->json, NULL);
		kspan_html_tags(writer, entry->parts[i].tags);
		put_counters(writer, stats);
		kspan_html_histogram(writer, stats);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

/* A site has all of its combinations or none, since a tag's figures are the sum of several. */
static void put_tagged(struct kspan_html_writer *writer, const struct kspan_html *html)
{
	const size_t limit = kspan_html_begin_array(writer, "tagged", KSPAN_HTML_TAGS_BYTES);
	const struct kspan_combinations *all = &html->combinations;
	const struct kspan_summary *summary = html->result.summary;

	for (size_t i = 0; i < summary->nr_entries && kspan_html_is_under(writer, limit); i++) {
		const uint32_t id = summary->entries[i]->site->id;
		const struct kspan_entry *entry = kspan_idmap_get(&all->summary.by_id, id);

		if (!entry || (!entry->nr_parts && !kspan_idmap_get(&all->left_out, id)))
			continue;
		kspan_json_begin_object(&writer->json, NULL);
		kspan_json_u64(&writer->json, "site", id);
		if (entry->nr_parts &&
		    kspan_html_measure(writer, put_combinations, entry) < limit - writer->bytes &&
		    kspan_html_is_under(writer, limit))
			put_combinations(writer, entry);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

void kspan_html_sites(struct kspan_html_writer *writer, struct kspan_html *html)
{
	const struct kspan_summary *summary = rows_of(html);
	size_t nr_sites = 0, nr_rows = 0;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_site_info *site = summary->entries[i]->site;

		if (kspan_site_is_log(site))
			continue;
		nr_rows += !!site->row;
		nr_sites += !site->row;
	}
	kspan_json_u64(&writer->json, "nr_rows", nr_rows);
	kspan_json_u64(&writer->json, "nr_sites", nr_sites);
	html->nr_shown = put_each(writer, html, "sites", KSPAN_HTML_SITES_BYTES, put_site);
	put_each(writer, html, "histograms", KSPAN_HTML_HISTOGRAMS_BYTES, put_histogram);
	put_tagged(writer, html);
}

const struct kspan_site_info *kspan_html_mention(struct kspan_html_writer *writer,
						 struct kspan_html *html, uint32_t id)
{
	struct kspan_entry *entry = kspan_idmap_get(&html->input->sites->by_id, id);

	if (kspan_idmap_put(&html->mentioned, id, entry))
		writer->err = -ENOMEM;
	kspan_json_u64(&writer->json, "site", id);
	return entry->site;
}

void kspan_html_names(struct kspan_html_writer *writer, struct kspan_html *html)
{
	const size_t limit = kspan_html_begin_array(writer, "names", KSPAN_HTML_NAMES_BYTES);
	struct kspan_idmap *mentioned = &html->mentioned;

	for (size_t i = 0; i < html->nr_shown; i++) {
		const struct kspan_site_info *site = rows_of(html)->entries[i]->site;

		if (!kspan_site_is_log(site) && kspan_idmap_get(mentioned, site->id))
			kspan_idmap_put(mentioned, site->id, NULL);
	}
	for (uint32_t i = 0; i < mentioned->room && kspan_html_is_under(writer, limit); i++) {
		const struct kspan_entry *entry = mentioned->slots[i].item;

		if (!entry)
			continue;
		kspan_json_begin_object(&writer->json, NULL);
		put_name(writer, entry->site);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}
