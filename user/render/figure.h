/* SPDX-License-Identifier: GPL-2.0 */
/* A number of cycles, as every view writes it. Those that take @text return it. */
#ifndef KSPAN_RENDER_FIGURE_H
#define KSPAN_RENDER_FIGURE_H

#include "core/stats.h"
#include "render/json.h"
#include "render/view.h"

#define KSPAN_FIGURE_BYTES	(KSPAN_U128_TEXT_BYTES + sizeof(" cycles"))

#define KSPAN_MARK_NEAR_FLOOR	'*'
#define KSPAN_MARK_ESTIMATE	'~'

/* "3.21 us", or "7850 cycles" if @view wants those. */
const char *kspan_figure_text(const struct kspan_view *view, struct kspan_u128 cycles,
			      char text[KSPAN_FIGURE_BYTES]);

/* The same with no "cycles", for a column. */
const char *kspan_figure_brief(const struct kspan_view *view, struct kspan_u128 cycles,
			       char text[KSPAN_FIGURE_BYTES]);

/* The seconds from the reading @origin to the reading @cycles, as in "0.001204311". */
const char *kspan_figure_moment(const struct kspan_clock *clock, uint64_t origin, uint64_t cycles,
				char text[KSPAN_FIGURE_BYTES]);

/* "512 B", "4 KiB" or "1.25 MiB", and then @suffix. */
const char *kspan_figure_size(double bytes, const char *suffix, char text[KSPAN_FIGURE_BYTES]);

/* Writes a number of cycles as picoseconds. */
void kspan_figure_json(struct kspan_json *json, const char *key, const struct kspan_clock *clock,
		       struct kspan_u128 cycles);

/* A KSPAN_MARK_*, or 0 if the figure can be taken as it stands. */
char kspan_figure_mark(const struct kspan_stats *stats, enum kspan_figure figure,
		       const struct kspan_clock *clock);

#endif /* KSPAN_RENDER_FIGURE_H */
