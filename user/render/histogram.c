// SPDX-License-Identifier: GPL-2.0
#include "render/histogram.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include <uapi/kspan_hist.h>

#include "render/figure.h"

#define IDEAL_ROWS	20
#define LEAST_PER_OCTAVE 4	/* with fewer, one outlier would merge peaks that are close */
#define LEAST_GAP_ROWS	3
#define MAX_BAR		50

static const char full_bar[] = "##################################################";

_Static_assert(sizeof(full_bar) == MAX_BAR + 1, "the bar is as long as it may be");

/*
 * The buckets of an octave are equal in cycles, so on a logarithmic axis the first is twice as
 * wide as the last. A row is the whole buckets that come nearest to an even share of the octave,
 * which keeps its count exact. Its bar is that count over the row's true width.
 */
struct row {
	uint32_t first, last;		/* buckets */
	uint64_t count;
	double density;
};

struct picture {
	const struct kspan_view *view;
	const struct kspan_stats *stats;
	struct row rows[KSPAN_HIST_LONG_BUCKETS];
	size_t nr_rows;
	double densest;
	int bound_width, count_width, bar_width;
};

/* The unbounded bucket ends at the longest span. */
static uint64_t high_bound(const struct kspan_stats *stats, uint32_t index)
{
	return index < kspan_stats_beyond(stats) ? kspan_hist_low(index + 1) - 1 : stats->max;
}

static const char *format_bound(const struct kspan_view *view, uint64_t cycles,
				char text[KSPAN_FIGURE_BYTES])
{
	return kspan_figure_brief(view, kspan_u128_from(cycles), text);
}

/* Where a bucket begins on the axis, in octaves. A span of 0 cycles is put one below that of 1. */
static double position(uint32_t bucket)
{
	return bucket ? log2((double)kspan_hist_low(bucket)) : -1;
}

/* The even share of an octave in which a bucket's middle lies. */
static long share_of(const struct kspan_stats *stats, uint32_t bucket, unsigned int per_octave)
{
	if (bucket == kspan_stats_beyond(stats))
		return LONG_MAX;
	return lround(floor((position(bucket) + position(bucket + 1)) / 2 * per_octave));
}

/* A row's width has no bearing on its count if the row holds a whole peak, or one whole cycle. */
static bool is_spread_over(const struct kspan_stats *stats, const struct row *row)
{
	if (row->last == kspan_stats_beyond(stats) ||
	    (row->first == row->last && row->last < KSPAN_HIST_STEPS))
		return false;
	for (uint32_t i = row->first; i <= row->last; i++)
		if (!stats->buckets[i])
			return false;
	return stats->buckets[row->last + 1] || (row->first && stats->buckets[row->first - 1]);
}

static struct row row_around(const struct kspan_stats *stats, uint32_t bucket,
			     unsigned int per_octave)
{
	long share = share_of(stats, bucket, per_octave);
	struct row row = { .first = bucket, .last = bucket };

	while (row.first && share_of(stats, row.first - 1, per_octave) == share)
		row.first--;
	while (row.last < kspan_stats_beyond(stats) &&
	       share_of(stats, row.last + 1, per_octave) == share)
		row.last++;
	for (uint32_t i = row.first; i <= row.last; i++)
		row.count += stats->buckets[i];

	row.density = (double)row.count;
	if (is_spread_over(stats, &row))
		row.density /= (position(row.last + 1) - position(row.first)) * per_octave;
	return row;
}

static void choose_rows(struct picture *picture)
{
	uint32_t first = 0, last = kspan_stats_beyond(picture->stats);
	unsigned int per_octave = KSPAN_HIST_STEPS;

	while (first < last && !picture->stats->buckets[first])
		first++;
	while (last > first && !picture->stats->buckets[last])
		last--;
	while (per_octave > LEAST_PER_OCTAVE &&
	       (position(last) - position(first)) * per_octave >= IDEAL_ROWS)
		per_octave /= 2;
	for (uint32_t bucket = first; bucket <= last; picture->nr_rows++) {
		picture->rows[picture->nr_rows] = row_around(picture->stats, bucket, per_octave);
		bucket = picture->rows[picture->nr_rows].last + 1;
	}
}

static void choose_widths(struct picture *picture)
{
	uint64_t highest = high_bound(picture->stats, picture->rows[picture->nr_rows - 1].last);
	const struct kspan_view *view = picture->view;
	char text[KSPAN_FIGURE_BYTES];
	uint64_t most = 0;
	int width;

	for (size_t i = 0; i < picture->nr_rows; i++) {
		if (picture->rows[i].count > most)
			most = picture->rows[i].count;
		picture->densest = fmax(picture->densest, picture->rows[i].density);
	}
	picture->count_width = snprintf(NULL, 0, "%" PRIu64, most);

	width = (int)strlen(format_bound(view, highest, text));
	picture->bound_width = width > 7 ? width : 7;	/* as in "3.21 us" */

	width = (int)view->width - 2 * picture->bound_width - picture->count_width -
		(int)strlen("   ..    |");
	if (!view->width || width > MAX_BAR)
		width = MAX_BAR;
	picture->bar_width = width > 0 ? width : 1;
}

static void put_row(const struct picture *picture, const struct row *row)
{
	int bar = (int)lround(row->density / fmax(picture->densest, DBL_MIN) * picture->bar_width);
	char low[KSPAN_FIGURE_BYTES], high[KSPAN_FIGURE_BYTES];
	const struct kspan_view *view = picture->view;

	/* The few that round to nothing are often the ones that matter. */
	fprintf(view->out, "  %*s .. %*s  %*" PRIu64 " |%.*s%s\n", picture->bound_width,
		format_bound(view, kspan_hist_low(row->first), low), picture->bound_width,
		format_bound(view, high_bound(picture->stats, row->last), high),
		picture->count_width, row->count, bar, full_bar, row->count && !bar ? "." : "");
}

void kspan_histogram_text(const struct kspan_view *view, const struct kspan_stats *stats)
{
	struct picture picture = { .view = view, .stats = stats };

	if (!stats->in_buckets)
		return;
	choose_rows(&picture);
	choose_widths(&picture);

	for (size_t i = 0; i < picture.nr_rows; i++) {
		size_t gap = 0;

		while (picture.nr_rows > IDEAL_ROWS && i + gap + 1 < picture.nr_rows &&
		       !picture.rows[i + gap].count)
			gap++;
		if (gap >= LEAST_GAP_ROWS) {
			fprintf(view->out, "%*s\n", 2 * picture.bound_width + picture.count_width +
				(int)strlen("   ..    |"), ":");
			i += gap;
		}
		put_row(&picture, &picture.rows[i]);
	}
}

void kspan_histogram_json(struct kspan_json *json, const struct kspan_clock *clock,
			  const struct kspan_stats *stats)
{
	kspan_json_begin_array(json, "histogram");
	for (uint32_t i = 0; stats->buckets && i < KSPAN_HIST_LONG_BUCKETS; i++) {
		if (!stats->buckets[i])
			continue;
		kspan_json_begin_object(json, NULL);
		kspan_json_u64(json, "low_cycles", kspan_hist_low(i));
		kspan_json_u64(json, "high_cycles", high_bound(stats, i));
		kspan_figure_json(json, "low_ps", clock, kspan_u128_from(kspan_hist_low(i)));
		kspan_figure_json(json, "high_ps", clock, kspan_u128_from(high_bound(stats, i)));
		kspan_json_u64(json, "count", stats->buckets[i]);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}
