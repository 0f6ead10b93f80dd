// SPDX-License-Identifier: GPL-2.0
#include "render/html/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <uapi/kspan_hist.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/figure.h"
#include "render/pending.h"
#include "render/run_info.h"
#include "render/stats_rows.h"
#include "render/trigger.h"
#include "render/wrap.h"

static void put_notices(const struct kspan_view *view, const struct kspan_html *html)
{
	const struct kspan_result *result = &html->result;
	char from[KSPAN_DURATION_TEXT_BYTES], to[KSPAN_DURATION_TEXT_BYTES];
	uint64_t invalid = 0;

	for (size_t i = 0; i < result->summary->nr_entries; i++)
		invalid += result->summary->entries[i]->stats.invalid;
	if (invalid)
		kspan_wrap(view, "Not counted: %" PRIu64 " invalid (%s).", invalid,
			   kspan_invalid_reason(view->clock, NULL));
	kspan_query_text(view, result->summary->query);
	if (result->from_events)
		kspan_wrap(view, "From %s to %s only, worked out from the recorded spans.",
			   kspan_duration_format(kspan_timespan_begin(result->when), from),
			   kspan_duration_format(kspan_timespan_end(result->when), to));
	if (html->result.lost)
		kspan_wrap(view, "Lost while recording: %s%" PRIu64 " of the spans and log lines.",
			   result->from_events ? "up to " : "", html->result.lost);
	if (result->filter.has_threshold)
		kspan_wrap(view, "Only spans slower than %s were recorded.",
			   kspan_duration_format(result->filter.slower_than_ps, from));
	if (result->filter.sample > 1)
		kspan_wrap(view, "Only 1 span in %u was recorded.", result->filter.sample);
	if (html->result.lost || kspan_filter_thins(&result->filter))
		kspan_wrap(view, "The heat map, flame graph and timeline lack the others%s.",
			   result->from_events ? ", as does the table" :
						 "; the table and histograms count every span");
	kspan_notes_breakdown(view, result);
	kspan_pending_notes(view, result->summary, result->pending);
	if (html->tree.too_deep || html->tree.too_many || html->tree.crowded)
		kspan_wrap(view, "The flame graph lacks spans: the nesting is too deep or varied.");
}

static void put_info(const struct kspan_view *view, const struct kspan_html *html)
{
	kspan_run_info_text(view, html->result.info);
}

static void put_trigger(const struct kspan_view *view, const struct kspan_html *html)
{
	const struct kspan_trigger *trigger = &html->result.info->trigger;
	char text[KSPAN_TRIGGER_TEXT_BYTES];

	if (trigger->cause > KSPAN_TRIGGER_NONE)
		kspan_wrap(view, "%s.", kspan_trigger_text(html->input, trigger, text));
}

static void put_clock(const struct kspan_view *view, const struct kspan_html *html)
{
	(void)html;
	kspan_clock_text(view);
}

/* The lines that @put prints, as one string. */
static void put_lines(struct kspan_html_writer *writer, const char *key,
		      void (*put)(const struct kspan_view *view, const struct kspan_html *html))
{
	char *text = NULL;
	size_t bytes;
	struct kspan_view view = { .out = open_memstream(&text, &bytes), .clock = writer->clock };

	if (view.out)
		put(&view, writer->html);
	if (!view.out || fclose(view.out))
		writer->err = -ENOMEM;
	kspan_json_string(&writer->json, key, text ? text : "");
	free(text);
}

static void put_run(struct kspan_html_writer *writer)
{
	const struct kspan_result *result = &writer->html->result;
	const struct kspan_timespan recorded = kspan_input_when_recorded(writer->html->input);
	struct kspan_json *json = &writer->json;

	kspan_html_text(writer, "host", "%s", result->info->host);
	put_lines(writer, "recorded", put_info);
	put_lines(writer, "trigger", put_trigger);
	put_lines(writer, "clock", put_clock);
	put_lines(writer, "notices", put_notices);
	kspan_json_bool(json, "stats_only", result->info->stats_only);
	kspan_json_s64(json, "spans_begin", recorded.begin);
	kspan_json_s64(json, "spans_duration", recorded.duration);
	kspan_json_s64(json, "duration", result->when.duration);
	kspan_json_bool(json, "has_net",
			kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM));
	kspan_json_bool(json, "has_self",
			kspan_summary_differs(result->summary, KSPAN_FIGURE_SELF));
	kspan_json_u64(json, "nr_spans", kspan_summary_spans(result->summary).count);
}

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
		char mark;

		marks[i] = ' ';
		if (!kspan_stats_has(stats, figures[i])) {
			kspan_json_null(&writer->json, NULL);
			continue;
		}
		kspan_json_number(&writer->json, NULL,
				  kspan_u128_format(kspan_stats_ps(stats, figures[i], clock), ps));
		mark = kspan_figure_mark(stats, figures[i], clock);
		if (mark)
			marks[i] = mark;
	}
	kspan_json_end_array(&writer->json);
	kspan_json_string(&writer->json, "marks", marks);
}

static void put_name(struct kspan_html_writer *writer, const struct kspan_site_info *site)
{
	char title[KSPAN_TITLE_BYTES];

	kspan_json_u64(&writer->json, "id", site->id);
	kspan_html_text(writer, "name", "%s", kspan_site_title(site, title, sizeof(title)));
}

static bool put_site(struct kspan_html_writer *writer, const struct kspan_entry *entry)
{
	const struct kspan_site_info *site = entry->site;
	char place[KSPAN_PLACE_BYTES];

	kspan_json_begin_object(&writer->json, NULL);
	put_name(writer, site);
	kspan_html_text(writer, "place", "%s", kspan_site_place(site, place, sizeof(place)));
	kspan_html_text(writer, "func", "%s", site->function);
	kspan_json_string(&writer->json, "kind", kspan_site_kind_name(site));
	if (site->row)
		kspan_json_bool(&writer->json, "is_row", true);
	if (entry->stats.bytes)
		kspan_json_u64(&writer->json, "bytes", entry->stats.bytes);
	kspan_json_u64(&writer->json, "count", entry->stats.count);
	put_figures(writer, &entry->stats);
	kspan_json_end_object(&writer->json);

	if (kspan_idmap_get(&writer->unnamed, site->id))
		kspan_idmap_put(&writer->unnamed, site->id, NULL);
	return true;
}

static bool put_histogram(struct kspan_html_writer *writer, const struct kspan_entry *entry)
{
	const uint64_t *buckets = entry->stats.buckets;
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "site", entry->site->id);
	kspan_json_u64(json, "beyond", kspan_stats_beyond(&entry->stats));
	kspan_json_begin_array(json, "buckets");
	for (uint32_t i = 0; buckets && i < KSPAN_HIST_LONG_BUCKETS; i++) {
		if (!buckets[i])
			continue;
		kspan_json_u64(json, NULL, i);
		kspan_json_u64(json, NULL, buckets[i]);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
	return true;
}

static bool put_heatmap(struct kspan_html_writer *writer, const struct kspan_entry *entry)
{
	const struct kspan_heatmap *map =
		kspan_idmap_get(&writer->html->heatmaps.by_site, entry->site->id);
	struct kspan_json *json = &writer->json;

	if (!map)
		return entry->site->row;
	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "site", entry->site->id);
	kspan_json_begin_array(json, "cells");
	for (unsigned int row = 0; row < KSPAN_HEAT_ROWS; row++) {
		for (unsigned int column = 0; column < KSPAN_HEAT_COLUMNS; column++) {
			if (!map->cells[row][column])
				continue;
			kspan_json_u64(json, NULL, column);
			kspan_json_u64(json, NULL, row);
			kspan_json_u64(json, NULL, map->cells[row][column]);
		}
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
	return true;
}

static const struct kspan_summary *rows_of(const struct kspan_html *html)
{
	return html->result.summary->by ? &html->rows : html->result.summary;
}

/* An array of what @put writes for each site of spans, until it refuses or @bytes are spent. */
static void put_each(struct kspan_html_writer *writer, const char *key, size_t bytes,
		     bool (*put)(struct kspan_html_writer *writer, const struct kspan_entry *entry))
{
	const struct kspan_summary *summary = rows_of(writer->html);

	kspan_html_begin_array(writer, key, bytes);
	for (size_t i = 0; i < summary->nr_entries && kspan_html_has_room(writer); i++)
		if (!kspan_site_is_log(summary->entries[i]->site) &&
		    !put(writer, summary->entries[i]))
			break;
	kspan_json_end_array(&writer->json);
}

static void put_sites(struct kspan_html_writer *writer)
{
	const struct kspan_summary *summary = rows_of(writer->html);
	struct kspan_json *json = &writer->json;
	size_t nr_sites = 0, nr_rows = 0;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		nr_rows += !!summary->entries[i]->site->row;
		nr_sites += !summary->entries[i]->site->row &&
			    !kspan_site_is_log(summary->entries[i]->site);
	}
	kspan_json_u64(json, "nr_rows", nr_rows);
	kspan_json_u64(json, "nr_sites", nr_sites);
	put_each(writer, "sites", KSPAN_HTML_SITES_BYTES, put_site);

	kspan_json_begin_array(json, "bucket_edges");
	for (uint32_t i = 0; i < KSPAN_HIST_LONG_BUCKETS; i++)
		kspan_html_time(writer, NULL, kspan_u128_from(kspan_hist_low(i)));
	kspan_json_end_array(json);
	put_each(writer, "histograms", KSPAN_HTML_HISTOGRAMS_BYTES, put_histogram);

	kspan_json_u64(json, "columns", KSPAN_HEAT_COLUMNS);
	kspan_json_begin_array(json, "row_edges");
	for (unsigned int row = 0; row <= KSPAN_HEAT_ROWS; row++)
		kspan_html_time(writer, NULL, kspan_u128_from(kspan_heatmap_low(row)));
	kspan_json_end_array(json);
	put_each(writer, "heatmaps", KSPAN_HTML_HEATMAPS_BYTES, put_heatmap);
}

static void put_names(struct kspan_html_writer *writer)
{
	kspan_html_begin_array(writer, "names", KSPAN_HTML_NAMES_BYTES);
	for (uint32_t i = 0; i < writer->unnamed.room && kspan_html_has_room(writer); i++) {
		const struct kspan_entry *entry = writer->unnamed.slots[i].item;

		if (!entry)
			continue;
		kspan_json_begin_object(&writer->json, NULL);
		put_name(writer, entry->site);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

int kspan_html_data(FILE *out, const struct kspan_html *html)
{
	struct kspan_html_writer writer;

	if (kspan_html_open(&writer, out, html))
		return -ENOMEM;
	kspan_json_begin_object(&writer.json, NULL);
	put_run(&writer);
	kspan_html_frames(&writer);
	kspan_html_timelines(&writer);
	put_sites(&writer);
	/* This comes last, and names the sites that were mentioned but got no row. */
	put_names(&writer);
	kspan_json_end_object(&writer.json);
	return kspan_html_close(&writer);
}
