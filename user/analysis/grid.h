/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Spans, added up in cells by site, tags and size, by when they ended and by how long they took.
 * From those the page works out any stretch of time without having the spans.
 *
 * The cells begin fine, and become coarser whenever there are too many. Once they are as coarse as
 * is of use, a site that has a large part of them forgets its tags, sizes and frames. If there is
 * no such site, the last ones in the summary's order are dropped.
 */
#ifndef KSPAN_ANALYSIS_GRID_H
#define KSPAN_ANALYSIS_GRID_H

#include "analysis/tree.h"

/* These take 22 MiB. */
#define KSPAN_GRID_CELLS (1U << 18)

/* The cells of a series differ only in their column and row. */
struct kspan_grid_series {
	const struct kspan_tags *tags;
	uint32_t rank;			/* of the site in the summary */
	uint32_t frame;			/* 0; or the place of a node in the tree, plus one */
};

struct kspan_grid_cell {
	struct kspan_grid_series series;
	uint32_t column;
	uint16_t row;			/* its first bucket; 0 for a frame */
	uint8_t size;			/* 0 for none; or the bits in the size, plus one */
	uint64_t count;
	uint64_t sum;			/* these three are cycles */
	uint64_t min;
	uint64_t max;
	uint64_t nested_cost;
	uint64_t bytes;
	uint64_t laps;
};

struct kspan_grid_site {
	uint32_t rank;
	uint32_t nr_cells;		/* scratch for shrinking */
	bool is_plain;			/* it has forgotten its tags, sizes and frames */
};

/* A zeroed structure is empty. */
struct kspan_grid {
	const struct kspan_input *input;
	uint64_t begin;			/* a reading of the clock */
	uint64_t cycles;		/* from there to the end of the last column */
	unsigned int column_shift;	/* a column has 2 to this power of cycles */
	unsigned int row_shift;		/* and a row of buckets, from the 64th bucket on */
	uint32_t nr_sites;		/* those of a later rank have been dropped */
	struct kspan_grid_site *sites;	/* by rank */
	/* Once finished, these are in order of series, size, column and row. */
	struct kspan_grid_cell *cells;
	uint32_t nr_cells;

	struct kspan_idmap by_id;
	uint32_t *slots;		/* each is a place in @cells plus one, or 0 */
};

/* Has @input fill @grid with its selected spans, and with those that @tree places. */
void kspan_grid_attach(struct kspan_grid *grid, struct kspan_input *input, struct kspan_tree *tree);

/* Makes a finished grid smaller by at least a quarter. */
void kspan_grid_shrink(struct kspan_grid *grid);

/* Whether the two are of one series and size. */
bool kspan_grid_is_same_series(const struct kspan_grid_cell *a, const struct kspan_grid_cell *b);

void kspan_grid_clear(struct kspan_grid *grid);

#endif /* KSPAN_ANALYSIS_GRID_H */
