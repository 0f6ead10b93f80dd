// SPDX-License-Identifier: GPL-2.0
#include "render/top.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/escape.h"
#include "render/figure.h"
#include "render/histogram.h"
#include "render/run_info.h"
#include "render/table.h"
#include "render/wrap.h"

/* The clock's lines give way, on a screen that would have fewer than this for the page. */
#define LEAST_PAGE_LINES	4
#define LEVELS			8

enum field { NAME, RATE, SHARE, P50, P99, MAX, TREND, PLACE };

/* Headings are as wide as their figures get, so that the columns keep still. */
static const struct kspan_column columns[] = {
	{ "SITE", NAME, KSPAN_LAYOUT_KEEP_TAIL, 0 },
	{ "RATE/s", RATE, KSPAN_LAYOUT_RIGHT, 0 },
	{ " SHARE", SHARE, KSPAN_LAYOUT_RIGHT, 2 },
	{ "    P50", P50, KSPAN_LAYOUT_RIGHT, 3 },
	{ "    P99", P99, KSPAN_LAYOUT_RIGHT, 1 },
	{ "    MAX", MAX, KSPAN_LAYOUT_RIGHT, 4 },
	{ "P99 TREND", TREND, KSPAN_LAYOUT_LEFT, 5 },
	{ "WHERE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 6 },
};

static const char *const sorts[] = {
	[KSPAN_SORT_TOTAL] = "share", [KSPAN_SORT_COUNT] = "rate", [KSPAN_SORT_MEAN] = "mean",
	[KSPAN_SORT_MIN] = "min",     [KSPAN_SORT_P50] = "p50",	   [KSPAN_SORT_P90] = "p90",
	[KSPAN_SORT_P99] = "p99",     [KSPAN_SORT_P999] = "p99.9", [KSPAN_SORT_MAX] = "max",
	[KSPAN_SORT_NAME] = "name",   [KSPAN_SORT_FILE] = "file", [KSPAN_SORT_SELF] = "self",
};

static const char help[] =
	"r s 5 9 m n  Sort by rate, share, p50, p99, max or name\n"
	"/            Filter by name or file; Enter keeps it, Esc clears it\n"
	"t            The whole run, or the last interval\n"
	"p, Space     Pause the screen; counting goes on\n"
	"Enter, h     Open or close the histogram of a site\n"
	"Up, Down     Move; so do j, k, PgUp, PgDn, Home, End, g and G\n"
	"?            Open or close this help\n"
	"q            Quit\n"
	"\n"
	"SHARE is net time over time passed; 100% is one CPU or request.\n"
	"P99 TREND has a bar for each interval, from 0 to the site's highest.\n"
	"* is near the clock's floor, and ~ is an estimate.\n";

struct cursor {
	const struct kspan_top *top;
	const struct kspan_clock *clock;
	bool unicode;
	size_t row;
};

static bool step(void *self, bool first)
{
	struct cursor *at = self;
	const struct kspan_top *top = at->top;

	at->row = first ? top->first_row : at->row + 1;
	return at->row < top->nr_rows && at->row - top->first_row < top->page_len;
}

/* LC_NUMERIC is never set, so a point is a point. */
static void format_rate(char *text, double rate)
{
	const char *prefix = " kMG";

	for (; rate >= 999.5 && prefix[1]; prefix++)
		rate /= 1000;
	snprintf(text, KSPAN_CELL_BYTES, "%.*f%.*s", rate ? (rate < 99.95) + (rate < 9.995) : 0,
		 rate, *prefix != ' ', prefix);
}

static void format_trend(char *text, const struct kspan_trend *trend, bool unicode)
{
	uint64_t highest = 1;

	for (size_t i = 0; trend && i < KSPAN_TREND_LEN; i++)
		if (trend->levels[i] > highest)
			highest = trend->levels[i];
	for (size_t i = 0; trend && i < KSPAN_TREND_LEN; i++) {
		int level = (int)((double)trend->levels[i] / (double)highest * (LEVELS - 1) + 0.5);

		if (!trend->levels[i]) {
			*text++ = ' ';
		} else if (unicode) {
			/* U+2581 to U+2588. */
			text = stpcpy(text, "\xe2\x96");
			*text++ = (char)(0x81 + level);
		} else {
			*text++ = "_.:-=+*#"[level];
		}
	}
	*text = '\0';
}

static void fill_figure(struct kspan_cell *cell, const struct kspan_stats *stats,
			enum kspan_figure figure, const struct kspan_clock *clock)
{
	if (!kspan_stats_has(stats, figure)) {
		kspan_cell_text(cell, "-");
		return;
	}
	kspan_duration_format_u128(kspan_stats_ps(stats, figure, clock), cell->buffer);
	cell->mark = kspan_figure_mark(stats, figure, clock);
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *at = self;
	const struct kspan_entry *entry = at->top->rows[at->row];
	const struct kspan_stats *stats = &entry->stats;
	const struct kspan_site_info *site = entry->site;
	double seconds = (double)kspan_top_length_ps(at->top) / KSPAN_PS_PER_S;
	enum kspan_figure sum = at->top->sort == KSPAN_SORT_SELF ? KSPAN_FIGURE_SELF :
								   KSPAN_FIGURE_NET_SUM;
	double cycles = kspan_u128_to_double(kspan_stats_has(stats, sum) ?
					     kspan_stats_cycles(stats, sum) : stats->sum);
	char *text = cell->buffer;

	if ((field == RATE || field == SHARE) && seconds <= 0)
		return;
	kspan_cell_text(cell, text);
	if (field == NAME)
		kspan_site_title(site, text, KSPAN_CELL_BYTES);
	else if (field == PLACE)
		kspan_site_place(site, text, KSPAN_CELL_BYTES);
	else if (field == RATE)
		format_rate(text, (double)stats->count / seconds);
	else if (field == SHARE)
		snprintf(text, KSPAN_CELL_BYTES, "%.1f%%",
			 100 * cycles / (double)at->clock->hz / seconds);
	else if (field == TREND)
		format_trend(text, kspan_idmap_get(&at->top->trends, site->id), at->unicode);
	else if (field == MAX)
		fill_figure(cell, stats, KSPAN_FIGURE_MAX, at->clock);
	else
		fill_figure(cell, stats, field == P50 ? KSPAN_FIGURE_P50 : KSPAN_FIGURE_P99,
			    at->clock);
}

static void put_status(const struct kspan_top *top, FILE *out)
{
	char length[KSPAN_DURATION_TEXT_BYTES];
	const char *noun = "site";

	for (size_t i = 0; i < top->nr_rows; i++)
		if (top->rows[i]->site->row)
			noun = "row";
	if (top->typing) {
		fputs("Filter: ", out);
		kspan_escape_text(out, top->filter);
		fputs("_\n", out);
		return;
	}
	fprintf(out, "%s%s %s, by %s: %zu", top->paused ? "PAUSED. " : "",
		top->whole_run ? "Whole run of" : "Last",
		kspan_duration_format(kspan_top_length_ps(top), length),
		sorts[top->sort], top->nr_rows);
	if (*top->filter) {
		fprintf(out, " of %zu %ss match '", top->nr_sites, noun);
		kspan_escape_text(out, top->filter);
		fputc('\'', out);
	} else {
		fprintf(out, " %s%s", noun, kspan_plural(top->nr_rows));
	}
	fputs(". ? for help, q to quit.\n", out);
}

static void put_table(struct kspan_top *top, const struct kspan_view *view, bool unicode)
{
	struct cursor at = { .top = top, .clock = view->clock, .unicode = unicode };
	struct kspan_table table = { .cursor = &at, .step = step, .fill = fill };
	size_t len = top->page_len;

	if (top->first_row + len > top->nr_rows)
		top->first_row = top->nr_rows > len ? top->nr_rows - len : 0;
	if (top->cursor < top->first_row)
		top->first_row = top->cursor;
	if (top->cursor >= top->first_row + len)
		top->first_row = top->cursor - len + 1;

	kspan_table_add(&table, columns, ARRAY_SIZE(columns));
	kspan_table_text(&table, view->out, view->width);
	if (!top->nr_sites)
		kspan_wrap(view, "No site is selected yet; load a driver built with kspan.");
}

static void put_histogram(const struct kspan_top *top, const struct kspan_view *view)
{
	const struct kspan_entry *entry = top->rows[top->cursor];
	const struct kspan_site_info *site = entry->site;
	struct kspan_view unfolded = *view;
	char place[KSPAN_PLACE_BYTES], title[KSPAN_TITLE_BYTES];

	unfolded.width = 0;
	kspan_wrap(&unfolded, "%s, %" PRIu64 " span%s, at %s",
		   kspan_site_title(site, title, sizeof(title)), entry->stats.count,
		   kspan_plural(entry->stats.count),
		   kspan_site_place(site, place, sizeof(place)));
	kspan_histogram_text(view, &entry->stats);
	if (!entry->stats.count && !top->whole_run)
		kspan_wrap(view, "Press t for the whole run.");
}

static size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

static const char *skip_lines(const char *text, size_t count)
{
	for (; count && *text; text++)
		count -= *text == '\n';
	return text;
}

/* A heading, then the lines that scroll under it. Returns NULL for lack of memory. */
static char *make_page(struct kspan_top *top, struct kspan_view view, bool unicode)
{
	char *text = NULL;
	size_t bytes;

	view.out = open_memstream(&text, &bytes);
	if (!view.out)
		return NULL;
	if (top->page == KSPAN_PAGE_TABLE)
		put_table(top, &view, unicode);
	else if (top->page == KSPAN_PAGE_HISTOGRAM)
		put_histogram(top, &view);
	else
		fprintf(view.out, "Keys\n%s", help);
	fclose(view.out);
	return text;
}

static char *make_footer(struct kspan_view view)
{
	char *text = NULL;
	size_t bytes;

	view.out = open_memstream(&text, &bytes);
	if (!view.out)
		return NULL;
	kspan_clock_text(&view);
	fclose(view.out);
	return text;
}

static void put_page(struct kspan_top *top, const char *page, FILE *out)
{
	const char *body = skip_lines(page, 1);
	size_t len = count_lines(body), room = top->page_len;
	size_t hidden = len > room && top->page != KSPAN_PAGE_TABLE ? len - room : 0;

	if (top->first_line > hidden)
		top->first_line = hidden;
	fwrite(page, 1, body - page, out);
	body = skip_lines(body, top->first_line);
	fwrite(body, 1, skip_lines(body, room) - body, out);
	for (; len < room; len++)
		fputc('\n', out);
}

int kspan_top_render(struct kspan_top *top, const struct kspan_clock *clock,
		     struct kspan_frame *frame)
{
	const struct kspan_view view = { .clock = clock, .width = frame->width };
	size_t room = frame->height > 2 ? frame->height - 2 : 1, bytes;
	char *footer = make_footer(view), *page;
	FILE *out;

	frame->text = NULL;
	if (!footer)
		return -ENOMEM;
	if (room < count_lines(footer) + LEAST_PAGE_LINES)
		*footer = '\0';
	top->page_len = room - count_lines(footer);

	page = make_page(top, view, frame->unicode);
	out = page ? open_memstream(&frame->text, &bytes) : NULL;
	if (out) {
		put_status(top, out);
		put_page(top, page, out);
		fputs(footer, out);
		fclose(out);
	}
	free(page);
	free(footer);

	frame->heading_line = 1;
	frame->cursor_line = -1;
	if (top->page == KSPAN_PAGE_TABLE && top->nr_rows)
		frame->cursor_line = (int)(2 + top->cursor - top->first_row);
	return frame->text ? 0 : -ENOMEM;
}
