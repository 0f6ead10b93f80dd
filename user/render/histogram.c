// SPDX-License-Identifier: GPL-2.0
#include "render/histogram.h"

#include <inttypes.h>
#include <string.h>

#include <uapi/kspan_hist.h>

#include "render/figure.h"

#define IDEAL_ROWS	20
#define MAX_GROUP	(KSPAN_HIST_STEPS / 4)	/* or one outlier would merge near peaks */
#define LEAST_GAP_ROWS	3
#define MAX_BAR		50

static const char full_bar[] = "##################################################";

_Static_assert(sizeof(full_bar) == MAX_BAR + 1, "the bar is as long as it may be");

/* Row r has the buckets from r * group on. */
struct picture {
	const struct kspan_view *view;
	const struct kspan_stats *stats;
	uint32_t group;
	uint32_t first_row, last_row;
	uint64_t tallest;
	int bound_width, count_width, bar_width;
};

static uint64_t row_count(const struct picture *picture, uint32_t row)
{
	uint32_t end = (row + 1) * picture->group;
	uint64_t count = 0;

	for (uint32_t i = row * picture->group; i < end && i < KSPAN_HIST_BUCKETS; i++)
		count += picture->stats->buckets[i];
	return count;
}

/* The unbounded bucket ends at the longest span. */
static uint64_t high_bound(const struct kspan_stats *stats, uint32_t index)
{
	return index < KSPAN_HIST_BEYOND ? kspan_hist_high(index) : stats->max;
}

static uint64_t row_high(const struct picture *picture, uint32_t row)
{
	return high_bound(picture->stats, (row + 1) * picture->group - 1);
}

static const char *format_bound(const struct kspan_view *view, uint64_t cycles,
				char text[KSPAN_FIGURE_BYTES])
{
	return kspan_figure_brief(view, kspan_wide_from(cycles), text);
}

static void choose_rows(struct picture *picture)
{
	uint32_t first = 0, last = KSPAN_HIST_BEYOND, group = 1;

	while (first < last && !picture->stats->buckets[first])
		first++;
	while (last > first && !picture->stats->buckets[last])
		last--;
	while (group < MAX_GROUP && last / group - first / group >= IDEAL_ROWS)
		group *= 2;
	picture->group = group;
	picture->first_row = first / group;
	picture->last_row = last / group;
}

static void choose_widths(struct picture *picture)
{
	const struct kspan_view *view = picture->view;
	char text[KSPAN_FIGURE_BYTES];
	int width;

	for (uint32_t row = picture->first_row; row <= picture->last_row; row++)
		if (row_count(picture, row) > picture->tallest)
			picture->tallest = row_count(picture, row);
	picture->count_width = snprintf(NULL, 0, "%" PRIu64, picture->tallest);

	width = (int)strlen(format_bound(view, row_high(picture, picture->last_row), text));
	picture->bound_width = width > 7 ? width : 7;	/* as in "3.21 us" */

	width = (int)view->width - 2 * picture->bound_width - picture->count_width -
		(int)strlen("   ..    |");
	if (!view->width || width > MAX_BAR)
		width = MAX_BAR;
	picture->bar_width = width > 0 ? width : 1;
}

static void put_row(const struct picture *picture, uint32_t row)
{
	char low[KSPAN_FIGURE_BYTES], high[KSPAN_FIGURE_BYTES];
	const struct kspan_view *view = picture->view;
	uint64_t count = row_count(picture, row);
	int bar = (int)kspan_wide_scale(count, picture->bar_width, picture->tallest);

	/* The few that round to nothing are often the ones that matter. */
	fprintf(view->out, "  %*s .. %*s  %*" PRIu64 " |%.*s%s\n", picture->bound_width,
		format_bound(view, kspan_hist_low(row * picture->group), low), picture->bound_width,
		format_bound(view, row_high(picture, row), high), picture->count_width, count, bar,
		full_bar, count && !bar ? "." : "");
}

void kspan_histogram_text(const struct kspan_view *view, const struct kspan_stats *stats)
{
	struct picture picture = { .view = view, .stats = stats };
	bool is_long;

	if (!stats->in_buckets)
		return;
	choose_rows(&picture);
	choose_widths(&picture);
	is_long = picture.last_row - picture.first_row >= IDEAL_ROWS;

	for (uint32_t row = picture.first_row; row <= picture.last_row; row++) {
		uint32_t gap = 0;

		while (is_long && !row_count(&picture, row + gap))
			gap++;
		if (gap >= LEAST_GAP_ROWS) {
			fprintf(view->out, "%*s\n", 2 * picture.bound_width + picture.count_width +
				(int)strlen("   ..    |"), ":");
			row += gap;
		}
		put_row(&picture, row);
	}
}

void kspan_histogram_json(struct kspan_json *json, const struct kspan_clock *clock,
			  const struct kspan_stats *stats)
{
	kspan_json_begin_array(json, "histogram");
	for (uint32_t i = 0; stats->buckets && i < KSPAN_HIST_BUCKETS; i++) {
		if (!stats->buckets[i])
			continue;
		kspan_json_begin_object(json, NULL);
		kspan_json_u64(json, "low_cycles", kspan_hist_low(i));
		kspan_json_u64(json, "high_cycles", high_bound(stats, i));
		kspan_figure_json(json, "low_ps", clock, kspan_wide_from(kspan_hist_low(i)));
		kspan_figure_json(json, "high_ps", clock, kspan_wide_from(high_bound(stats, i)));
		kspan_json_u64(json, "count", stats->buckets[i]);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}
