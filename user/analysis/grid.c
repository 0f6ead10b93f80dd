// SPDX-License-Identifier: GPL-2.0
#include "analysis/grid.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SLOT_BITS	19
#define FINEST_COLUMNS	65536
#define FEWEST_COLUMNS	128
#define MOST_ROW_SHIFT	3		/* which leaves an octave four rows */

_Static_assert(2 * KSPAN_GRID_CELLS <= 1 << SLOT_BITS, "the hash table is at most half full");

bool kspan_grid_is_same_series(const struct kspan_grid_cell *a, const struct kspan_grid_cell *b)
{
	return a->series.rank == b->series.rank && a->series.frame == b->series.frame &&
	       a->series.tags == b->series.tags && a->size == b->size;
}

static uint32_t serial_of(const struct kspan_grid_cell *cell)
{
	return cell->series.tags ? cell->series.tags->serial : 0;
}

static uint32_t *slot_of(const struct kspan_grid *grid, const struct kspan_grid_cell *cell)
{
	const uint64_t series = ((uint64_t)cell->series.rank * 65599 + cell->series.frame) * 65599 +
				(uint64_t)serial_of(cell) * 67 + cell->size;
	uint32_t at = kspan_key_hash((series * 65599 + cell->column) * 2053 + cell->row, SLOT_BITS);

	for (; grid->slots[at]; at = (at + 1) % (1U << SLOT_BITS)) {
		const struct kspan_grid_cell *held = &grid->cells[grid->slots[at] - 1];

		if (held->column == cell->column && held->row == cell->row &&
		    kspan_grid_is_same_series(held, cell))
			break;
	}
	return &grid->slots[at];
}

/* Adds @cell, whose row may be any bucket, to what the grid keeps of it. There must be room. */
static void merge(struct kspan_grid *grid, struct kspan_grid_cell cell)
{
	struct kspan_grid_cell *held;
	uint32_t *slot;

	if (cell.series.rank >= grid->nr_sites)
		return;
	if (grid->sites[cell.series.rank].is_plain) {
		if (cell.series.frame)
			return;
		cell.series.tags = NULL;
		cell.size = 0;
	}
	if (cell.row >= 2 * KSPAN_HIST_STEPS)
		cell.row = cell.row >> grid->row_shift << grid->row_shift;

	slot = slot_of(grid, &cell);
	if (!*slot) {
		grid->cells[grid->nr_cells++] = cell;
		*slot = grid->nr_cells;
		return;
	}
	held = &grid->cells[*slot - 1];
	held->count += cell.count;
	held->sum += cell.sum;
	held->min = cell.min < held->min ? cell.min : held->min;
	held->max = cell.max > held->max ? cell.max : held->max;
	held->nested_cost += cell.nested_cost;
	held->bytes += cell.bytes;
	held->laps += cell.laps;
}

static void give_up_sites(struct kspan_grid *grid)
{
	struct kspan_grid_site *largest = grid->sites;
	uint32_t dropped = 0;

	for (uint32_t rank = 0; rank < grid->nr_sites; rank++)
		grid->sites[rank].nr_cells = 0;
	for (uint32_t i = 0; i < grid->nr_cells; i++) {
		struct kspan_grid_site *site = &grid->sites[grid->cells[i].series.rank];

		if (++site->nr_cells > largest->nr_cells)
			largest = site;
	}
	if (!largest->is_plain && largest->nr_cells > grid->nr_cells / 4) {
		largest->is_plain = true;
		return;
	}
	while (grid->nr_sites && dropped <= grid->nr_cells / 4)
		dropped += grid->sites[--grid->nr_sites].nr_cells;
}

/* Columns are joined down to 2,048. From there on, rows and columns take turns. */
static void coarsen(struct kspan_grid *grid)
{
	const uint64_t last_column = grid->cycles >> grid->column_shift;
	const unsigned int was = grid->column_shift;
	const uint32_t len = grid->nr_cells;

	if (grid->row_shift < MOST_ROW_SHIFT && last_column < 2048U >> grid->row_shift)
		grid->row_shift++;
	else if (last_column >= FEWEST_COLUMNS)
		grid->column_shift++;
	else
		give_up_sites(grid);

	memset(grid->slots, 0, sizeof(*grid->slots) << SLOT_BITS);
	grid->nr_cells = 0;
	for (uint32_t i = 0; i < len; i++) {
		grid->cells[i].column >>= grid->column_shift - was;
		merge(grid, grid->cells[i]);
	}
}

static void make_room(struct kspan_grid *grid)
{
	const uint32_t most = grid->nr_cells / 4 * 3;

	while (grid->nr_cells > most)
		coarsen(grid);
}

/* A span that ended outside the grid goes in the nearest column. */
static uint32_t column_of(const struct kspan_grid *grid, const struct kspan_span *span)
{
	const uint64_t at = kspan_span_end(span) - grid->begin;

	return (int64_t)at < 0 ? 0 : (at < grid->cycles ? at : grid->cycles) >> grid->column_shift;
}

static void add_span(struct kspan_grid *grid, const struct kspan_span *span, uint32_t frame)
{
	const struct kspan_grid_site *site = kspan_idmap_get(&grid->by_id, span->site);
	const bool has_size = !frame && span->flags & KSPAN_SPAN_BYTES;
	const uint64_t bytes = has_size ? span->value : 0;

	if (grid->nr_cells == KSPAN_GRID_CELLS)
		make_room(grid);
	merge(grid, (struct kspan_grid_cell){
		{ span->tags, site->rank, frame },
		.column = column_of(grid, span),
		.row = frame ? 0 : kspan_hist_long_index(span->cycles),
		.size = has_size + (bytes ? 64 - __builtin_clzll(bytes) : 0),
		.count = 1, .sum = span->cycles, .min = span->cycles, .max = span->cycles,
		.nested_cost = span->nested_cost, .bytes = bytes, .laps = span->laps,
	});
}

static void take_placed(void *self, size_t node, const struct kspan_span *span)
{
	add_span(self, span, node + 1);
}

static int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	struct kspan_grid *grid = self;

	for (size_t i = 0; i < len; i++)
		if (kspan_input_wants(grid->input, &spans[i]))
			add_span(grid, &spans[i].span, 0);
	return 0;
}

static int begin(void *self)
{
	struct kspan_grid *grid = self;
	const struct kspan_summary *summary = &grid->input->summary;
	const struct kspan_run_info *info = grid->input->info;
	const struct kspan_timespan when = kspan_input_when_recorded(grid->input);

	grid->begin = info->begin.cycles + kspan_clock_to_cycles(&info->clock, when.begin);
	grid->cycles = kspan_clock_to_cycles(&info->clock, when.duration);
	while (grid->cycles >> grid->column_shift >= FINEST_COLUMNS)
		grid->column_shift++;

	grid->sites = calloc(summary->nr_entries + 1, sizeof(*grid->sites));
	grid->cells = calloc(KSPAN_GRID_CELLS, sizeof(*grid->cells));
	grid->slots = calloc(1U << SLOT_BITS, sizeof(*grid->slots));
	if (!grid->sites || !grid->cells || !grid->slots)
		return -ENOMEM;
	for (; grid->nr_sites < summary->nr_entries; grid->nr_sites++) {
		struct kspan_grid_site *site = &grid->sites[grid->nr_sites];

		site->rank = grid->nr_sites;
		if (kspan_idmap_put(&grid->by_id, summary->entries[site->rank]->site->id, site))
			return -ENOMEM;
	}
	return 0;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
	return (a > b) - (a < b);
}

static int compare_cells(const void *left, const void *right)
{
	const struct kspan_grid_cell *a = left, *b = right;
	int order = compare_numbers(a->series.rank, b->series.rank);

	order = order ?: compare_numbers(a->series.frame, b->series.frame);
	order = order ?: kspan_tags_compare(a->series.tags, b->series.tags);
	order = order ?: compare_numbers(a->size, b->size);
	order = order ?: compare_numbers(a->column, b->column);
	return order ?: compare_numbers(a->row, b->row);
}

static int finish(void *self)
{
	struct kspan_grid *grid = self;

	qsort(grid->cells, grid->nr_cells, sizeof(*grid->cells), compare_cells);
	return 0;
}

void kspan_grid_shrink(struct kspan_grid *grid)
{
	make_room(grid);
	finish(grid);
}

/* Any order would do. This one shares its reading with the tree. */
void kspan_grid_attach(struct kspan_grid *grid, struct kspan_input *input, struct kspan_tree *tree)
{
	grid->input = input;
	tree->placed = take_placed;
	tree->placed_self = grid;
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, grid, .begin = begin, .take_spans = take_spans, .end = finish
	});
}

void kspan_grid_clear(struct kspan_grid *grid)
{
	kspan_idmap_clear(&grid->by_id, NULL);
	free(grid->sites);
	free(grid->cells);
	free(grid->slots);
	*grid = (struct kspan_grid){ 0 };
}
