/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_RENDER_VIEW_H
#define KSPAN_RENDER_VIEW_H

#include <stdbool.h>
#include <stdio.h>

#include "core/clock.h"

struct kspan_monotonic;

enum kspan_format {
	KSPAN_FORMAT_TEXT,
	KSPAN_FORMAT_JSON,
	KSPAN_FORMAT_CSV,
};

/* Where and how to show a result. Errors are left in @out. */
struct kspan_view {
	FILE *out;
	const struct kspan_clock *clock;
	enum kspan_format format;
	unsigned int width;		/* columns to fit text to, or 0 for no limit */
	bool cycles;			/* in place of time in text, and beside it otherwise */
	bool shows_all;			/* sites that never fired, even where there is a width */
	bool shows_self;		/* even where it is the same as the total */
	bool is_coloured;
	bool histograms;		/* not in CSV */
	const struct kspan_monotonic *monotonic;	/* for absolute times; or NULL */
};

#endif /* KSPAN_RENDER_VIEW_H */
