/* SPDX-License-Identifier: GPL-2.0 */
/* Spans, counted by when they ended and by how long they took. */
#ifndef KSPAN_ANALYSIS_HEATMAP_H
#define KSPAN_ANALYSIS_HEATMAP_H

#include "analysis/input.h"

#define KSPAN_HEATMAPS		64
#define KSPAN_HEAT_COLUMNS	160
/* Lengths below 8 cycles have a row each. Above that an octave has four, up to 2^64. */
#define KSPAN_HEAT_ROWS		252

/* 315 KiB, of which a site touches only the few rows that it uses. */
struct kspan_heatmap {
	uint64_t begin;			/* a reading of the clock */
	double columns_per_cycle;
	uint64_t cells[KSPAN_HEAT_ROWS][KSPAN_HEAT_COLUMNS];
};

/* The maps of the first sites in the summary's order. The caller frees those in @by_site. */
struct kspan_heatmaps {
	const struct kspan_input *input;
	struct kspan_idmap by_site;
};

void kspan_heatmaps_attach(struct kspan_heatmaps *maps, struct kspan_input *input);

/* The shortest span in @row; UINT64_MAX for KSPAN_HEAT_ROWS. */
uint64_t kspan_heatmap_low(unsigned int row);

#endif /* KSPAN_ANALYSIS_HEATMAP_H */
