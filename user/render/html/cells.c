// SPDX-License-Identifier: GPL-2.0
/* The grid, from which the page draws the heat map and works out a stretch of time. */
#include "render/html/report.h"

/* Writes the series that begins at @cell, and returns the cell after it. */
static const struct kspan_grid_cell *put_series(struct kspan_html_writer *writer,
						const struct kspan_grid *grid,
						const struct kspan_grid_cell *cell)
{
	const struct kspan_entry *entry = grid->input->summary.entries[cell->series.rank];
	const struct kspan_grid_cell *end = cell;
	struct kspan_json *json = &writer->json;
	bool has_cost = false, has_bytes = false, has_laps = false;

	for (; end < grid->cells + grid->nr_cells && kspan_grid_is_same_series(cell, end); end++) {
		has_cost |= !!end->nested_cost;
		has_bytes |= !!end->bytes;
		has_laps |= !!end->laps;
	}
	kspan_json_begin_object(json, NULL);
	if (cell->series.frame)
		kspan_json_u64(json, "node", cell->series.frame - 1);
	else
		kspan_json_u64(json, "site", entry->site->id);
	kspan_html_tags(writer, cell->series.tags);
	kspan_html_if_any(writer, "size", cell->size);
	kspan_html_if_any(writer, "extras", has_cost | has_bytes << 1 | has_laps << 2);

	kspan_json_begin_array(json, "cells");
	for (uint32_t column = 0; cell < end; column = cell++->column) {
		kspan_json_u64(json, NULL, cell->column - column);
		kspan_json_u64(json, NULL, cell->count);
		kspan_json_u64(json, NULL, cell->sum);
		if (cell->count > 1 && !cell->series.frame) {
			kspan_json_u64(json, NULL, cell->min);
			kspan_json_u64(json, NULL, cell->max);
		}
		if (has_cost)
			kspan_json_u64(json, NULL, cell->nested_cost);
		if (has_bytes)
			kspan_json_u64(json, NULL, cell->bytes);
		if (has_laps)
			kspan_json_u64(json, NULL, cell->laps);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
	return end;
}

static void put_grid(struct kspan_html_writer *writer, const void *self)
{
	const struct kspan_grid *grid = self;
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, "grid");
	kspan_json_u64(json, "columns", (grid->cycles >> grid->column_shift) + 1);
	kspan_json_u64(json, "column_shift", grid->column_shift);
	kspan_json_u64(json, "row_shift", grid->row_shift);
	kspan_json_u64(json, "cost_shift", KSPAN_COST_SHIFT);
	kspan_json_bool(json, "lacks_sites",
			grid->input && grid->nr_sites < grid->input->summary.nr_entries);

	kspan_json_begin_array(json, "plain_sites");
	for (uint32_t rank = 0; grid->input && rank < grid->nr_sites; rank++)
		if (grid->sites[rank].is_plain)
			kspan_json_u64(json, NULL, grid->input->summary.entries[rank]->site->id);
	kspan_json_end_array(json);

	kspan_json_begin_array(json, "series");
	for (uint32_t at = 0; grid->input && at < grid->nr_cells;)
		at = put_series(writer, grid, &grid->cells[at]) - grid->cells;
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

void kspan_html_cells(struct kspan_html_writer *writer, struct kspan_html *html, size_t bytes)
{
	while (html->grid.nr_cells && kspan_html_measure(writer, put_grid, &html->grid) > bytes)
		kspan_grid_shrink(&html->grid);
	put_grid(writer, &html->grid);
}
