/* SPDX-License-Identifier: GPL-2.0 */
/* One screen of "kspan top", as plain text. */
#ifndef KSPAN_RENDER_TOP_H
#define KSPAN_RENDER_TOP_H

#include "analysis/top_state.h"

struct kspan_frame {
	unsigned int width;		/* at least 1, as is the height */
	unsigned int height;
	bool unicode;			/* the sparklines may use block elements */

	/* The result. */
	char *text;			/* safe UTF-8, for free(); lines may exceed the width */
	int heading_line;		/* from 0; or -1, as is the next */
	int cursor_line;
};

/* Formats only the rows that show, and scrolls to the cursor. Returns 0 or -ENOMEM. */
int kspan_top_render(struct kspan_top *top, const struct kspan_clock *clock,
		     struct kspan_frame *frame);

#endif /* KSPAN_RENDER_TOP_H */
