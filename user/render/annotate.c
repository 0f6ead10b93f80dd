// SPDX-License-Identifier: GPL-2.0
#include "render/annotate.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/listing.h"
#include "core/macros.h"
#include "render/escape.h"
#include "render/figure.h"
#include "render/run_info.h"
#include "render/table.h"
#include "render/wrap.h"

#define BAR_COLUMNS	8
#define HOT_SHARE	0.1

/* A narrow terminal keeps this much for the source before it gives up any figure. */
#define SOURCE_COLUMNS	32

enum field {
	COUNT, TOTAL, SHARE, P99, MAX, BAR, LINE, TEXT,
	SITE, LABEL, SUM_PS, NET_PS, SELF_PS, PERCENT, P99_PS, MAX_PS,
};

static const struct kspan_column headings[] = {
	{ "COUNT", COUNT, KSPAN_LAYOUT_RIGHT, 1 },
	{ "TOTAL", TOTAL, KSPAN_LAYOUT_RIGHT, 0 },
	{ "SHARE", SHARE, KSPAN_LAYOUT_RIGHT, 2 },
	{ "P99", P99, KSPAN_LAYOUT_RIGHT, 5 },
	{ "MAX", MAX, KSPAN_LAYOUT_RIGHT, 4 },
	{ "", BAR, KSPAN_LAYOUT_LEFT, 3 },
	{ "LINE", LINE, KSPAN_LAYOUT_RIGHT, 0 },
};

static const struct kspan_column keys[] = {
	{ .name = "line", .field = LINE },
	{ .name = "text", .field = TEXT },
	{ .name = "site", .field = SITE },
	{ .name = "label", .field = LABEL },
	{ .name = "count", .field = COUNT },
	{ .name = "sum_ps", .field = SUM_PS },
	{ .name = "net_sum_ps", .field = NET_PS },
	{ .name = "self_ps", .field = SELF_PS },
	{ .name = "share_percent", .field = PERCENT },
	{ .name = "p99_ps", .field = P99_PS },
	{ .name = "max_ps", .field = MAX_PS },
};

struct cursor {
	const struct kspan_view *view;
	const struct kspan_listing *listing;
	size_t at;
};

static struct kspan_u128 time_of(const struct kspan_stats *stats)
{
	return kspan_stats_cycles(stats,
				  stats->lacks_net ? KSPAN_FIGURE_SUM : KSPAN_FIGURE_NET_SUM);
}

/* A run can end in the middle of a scope, and then its stages have more time than it has. */
static double share_of(const struct kspan_listing *listing, const struct kspan_listed *line)
{
	double whole = kspan_u128_to_double(time_of(&listing->scope->stats));
	double part = line->stage ? kspan_u128_to_double(time_of(&line->stage->stats)) : 0;

	return part < whole ? part / whole : part > 0;
}

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->at = first ? 0 : cursor->at + 1;
	return cursor->at < cursor->listing->nr_lines;
}

static void fill_ps(const struct cursor *cursor, const struct kspan_stats *stats,
		    enum kspan_figure figure, struct kspan_cell *cell)
{
	if (kspan_stats_has(stats, figure))
		kspan_cell_u128(cell, kspan_stats_ps(stats, figure, cursor->view->clock));
}

static void fill_readable(const struct cursor *cursor, const struct kspan_stats *stats, int field,
			  double share, struct kspan_cell *cell)
{
	const enum kspan_figure figure = field == P99 ? KSPAN_FIGURE_P99 : KSPAN_FIGURE_MAX;

	if (field == SHARE)
		snprintf(cell->buffer, sizeof(cell->buffer), "%.1f%%", 100 * share);
	else if (field == BAR)
		snprintf(cell->buffer, sizeof(cell->buffer), "%.*s",
			 (int)(share * BAR_COLUMNS + 0.7), "########");
	else
		kspan_figure_brief(cursor->view,
				   field == TOTAL ? time_of(stats) :
						    kspan_stats_cycles(stats, figure),
				   cell->buffer);
	kspan_cell_text(cell, cell->buffer);
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_listed *line = &cursor->listing->lines[cursor->at];
	const struct kspan_stats *stats = line->stage ? &line->stage->stats : NULL;
	const double share = share_of(cursor->listing, line);

	if (cursor->view->format == KSPAN_FORMAT_TEXT)
		kspan_cell_text(cell, "");
	if (field == LINE)
		return kspan_cell_u64(cell, line->line);
	if (field == TEXT)
		return kspan_cell_text(cell, line->text);
	if (!stats)
		return;

	switch (field) {
	case SITE:
		return kspan_cell_u64(cell, line->stage->site->id);
	case LABEL:
		return kspan_cell_text(cell, line->stage->site->label);
	case COUNT:
		return kspan_cell_u64(cell, stats->count);
	case SUM_PS:
		return fill_ps(cursor, stats, KSPAN_FIGURE_SUM, cell);
	case NET_PS:
		return fill_ps(cursor, stats, KSPAN_FIGURE_NET_SUM, cell);
	case SELF_PS:
		return fill_ps(cursor, stats, KSPAN_FIGURE_SELF, cell);
	case P99_PS:
		return fill_ps(cursor, stats, KSPAN_FIGURE_P99, cell);
	case MAX_PS:
		return fill_ps(cursor, stats, KSPAN_FIGURE_MAX, cell);
	case PERCENT:
		snprintf(cell->buffer, sizeof(cell->buffer), "%.4f", 100 * share);
		cell->type = KSPAN_CELL_LITERAL;
		cell->text = cell->buffer;
		return;
	default:
		if (stats->count)
			fill_readable(cursor, stats, field, share, cell);
	}
}

/* Writes as much of a line of source as fits in @width columns. A tab takes up to @tab of them. */
static void put_source(FILE *out, const char *text, size_t width, size_t tab)
{
	char plain[KSPAN_CELL_BYTES], shown[KSPAN_ESCAPED_BYTES(KSPAN_CELL_BYTES)];
	size_t len = 0;

	for (; *text && len + tab < sizeof(plain); text++)
		do
			plain[len++] = *text == '\t' ? ' ' : *text;
		while (*text == '\t' && len % tab);
	plain[len] = '\0';
	kspan_escape(shown, sizeof(shown), plain);
	if (kspan_text_width(shown) > width)
		fprintf(out, "  %.*s>", (int)kspan_text_head(shown, width - 1), shown);
	else if (len)
		fprintf(out, "  %s", shown);
}

/* The margin is a table of its own, to whose lines the source is added. */
static int put_lines(const struct kspan_view *view, const struct kspan_listing *listing)
{
	struct cursor cursor = { view, listing };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };
	const unsigned int kept = view->width < 2 * SOURCE_COLUMNS ? view->width / 2 :
								     SOURCE_COLUMNS;
	char *margin = NULL, *rest;
	size_t bytes, used;
	FILE *out = open_memstream(&margin, &bytes);

	if (!out)
		return -ENOMEM;
	kspan_table_add(&table, headings, ARRAY_SIZE(headings));
	kspan_table_text(&table, out, view->width - kept);
	if (fclose(out)) {
		free(margin);
		return -ENOMEM;
	}

	rest = margin;
	used = strcspn(margin, "\n") + 2;
	fprintf(view->out, "%s\n", strsep(&rest, "\n"));
	for (size_t i = 0; i < listing->nr_lines; i++) {
		bool is_bold = view->is_coloured &&
			       share_of(listing, &listing->lines[i]) >= HOT_SHARE;

		fprintf(view->out, "%s%s", is_bold ? "\033[1;31m" : "", strsep(&rest, "\n"));
		if (!view->width || view->width > used)
			put_source(view->out, listing->lines[i].text,
				   view->width ? view->width - used : SIZE_MAX,
				   view->width && view->width < used + 100 ? 2 : 8);
		fputs(is_bold ? "\033[m\n" : "\n", view->out);
	}
	free(margin);
	return 0;
}

static int put_text(const struct kspan_view *view, const struct kspan_listing *listing)
{
	char title[KSPAN_TITLE_BYTES], place[KSPAN_PLACE_BYTES], length[KSPAN_FIGURE_BYTES];
	const struct kspan_site_info *site = listing->scope->site;
	const struct kspan_stats *stats = &listing->scope->stats;
	const struct kspan_listed *hottest = listing->lines;

	kspan_wrap(view, "%s (%s): %s in %" PRIu64 " span%s",
		   kspan_site_title(site, title, sizeof(title)),
		   kspan_site_place(site, place, sizeof(place)),
		   kspan_figure_text(view, time_of(stats), length), stats->count,
		   kspan_plural(stats->count));
	if (put_lines(view, listing))
		return -ENOMEM;
	for (size_t i = 0; i < listing->nr_lines; i++)
		if (share_of(listing, &listing->lines[i]) > share_of(listing, hottest))
			hottest = &listing->lines[i];
	if (share_of(listing, hottest) > 0)
		kspan_wrap(view, "Most time: %s:%u, %.1f%%.", site->file, hottest->line,
			   100 * share_of(listing, hottest));
	if (listing->state == KSPAN_SOURCE_CHANGED)
		kspan_wrap(view, "%s has changed since the build, so these are only the timed lines, as they were then.",
			   site->file);
	else if (listing->state == KSPAN_SOURCE_MISSING)
		kspan_wrap(view, "%s is not here, so these are only the timed lines; name its directory with --source.",
			   site->file);
	fputc('\n', view->out);
	return 0;
}

static void put_json(struct kspan_json *json, const struct kspan_view *view,
		     const struct kspan_listing *listing)
{
	static const char *const states[] = { "found", "missing", "changed" };
	const struct kspan_site_info *site = listing->scope->site;
	struct cursor cursor = { view, listing };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };

	kspan_table_add(&table, keys, ARRAY_SIZE(keys));
	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "site", site->id);
	kspan_json_string(json, "module", site->module);
	kspan_json_string(json, "label", site->label);
	kspan_json_string(json, "file", site->file);
	kspan_json_string(json, "source", states[listing->state]);
	kspan_json_begin_array(json, "lines");
	for (bool first = true; step(&cursor, first); first = false) {
		kspan_json_begin_object(json, NULL);
		kspan_table_json_row(&table, json);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

static void put_notes(const struct kspan_view *view, const struct kspan_result *result,
		      size_t quiet)
{
	if (quiet)
		kspan_wrap(view, "Not shown: %zu scope%s with stages but no spans.", quiet,
			   kspan_plural(quiet));
	if (kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM))
		kspan_wrap(view, "TOTAL and SHARE leave out what the timing added. P99 and MAX include it.");
	kspan_query_text(view, result->summary->query);
	if (result->from_events && result->lost)
		kspan_wrap(view,
			   "Worked out from the recorded spans, which lack up to %" PRIu64 " lost.",
			   result->lost);
	if (result->info)
		kspan_run_info_text(view, result->info);
	kspan_clock_text(view);
}

int kspan_annotate_render(const struct kspan_view *view, const struct kspan_result *result,
			  const char *root)
{
	const struct kspan_summary *summary = result->summary;
	const bool is_json = view->format == KSPAN_FORMAT_JSON;
	struct kspan_json json = { .out = view->out };
	size_t quiet = 0;
	int err = 0;

	if (is_json) {
		kspan_json_begin_object(&json, NULL);
		kspan_json_string(&json, "type", "annotate");
		kspan_result_json(&json, view, result);
		kspan_json_begin_array(&json, "functions");
	}
	for (size_t i = 0; i < summary->nr_entries && !err; i++) {
		struct kspan_listing listing = { .scope = summary->entries[i] };
		const struct kspan_site_info *site = listing.scope->site;

		if (site->kind != KSPAN_KIND_SCOPE || !kspan_summary_has_stages(summary, site->id))
			continue;
		quiet += !listing.scope->stats.count;
		if (listing.scope->stats.count)
			err = kspan_listing_make(&listing, summary, root);
		if (!err && listing.nr_lines && is_json)
			put_json(&json, view, &listing);
		else if (!err && listing.nr_lines)
			err = put_text(view, &listing);
		kspan_listing_clear(&listing);
	}
	if (is_json) {
		kspan_json_end_array(&json);
		kspan_json_end_object(&json);
	} else {
		put_notes(view, result, quiet);
	}
	return err;
}
