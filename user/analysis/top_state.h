/* SPDX-License-Identifier: GPL-2.0 */
/* What "kspan top" shows, and what its keys do. It does not depend on a terminal. */
#ifndef KSPAN_ANALYSIS_TOP_STATE_H
#define KSPAN_ANALYSIS_TOP_STATE_H

#include "core/summary.h"

#define KSPAN_TREND_LEN			12
#define KSPAN_TOP_FILTER_BYTES	64

/* Any other key is its byte. */
enum kspan_key {
	KSPAN_KEY_UP = 0x100,
	KSPAN_KEY_DOWN,
	KSPAN_KEY_PAGE_UP,
	KSPAN_KEY_PAGE_DOWN,
	KSPAN_KEY_HOME,
	KSPAN_KEY_END,
	KSPAN_KEY_ERASE,
};

enum kspan_page {
	KSPAN_PAGE_TABLE,
	KSPAN_PAGE_HISTOGRAM,
	KSPAN_PAGE_HELP,
};

/* The p99 of the latest intervals, oldest first: its cycles plus 1, or 0 for no spans. */
struct kspan_trend {
	uint64_t levels[KSPAN_TREND_LEN];
};

/* The caller sets @total and @sort and zeroes the rest. */
struct kspan_top {
	struct kspan_summary *total;	/* the caller's, which changes only just before an update */
	struct kspan_summary latest;
	int64_t total_ps;
	int64_t latest_ps;
	struct kspan_idmap trends;

	const struct kspan_entry **rows;	/* those that pass the filter, in order */
	size_t nr_rows;
	size_t nr_sites;
	size_t cursor;
	uint32_t chosen;		/* the site that the cursor keeps to, if @follows */
	bool follows;

	enum kspan_page page;
	enum kspan_sort sort;
	char filter[KSPAN_TOP_FILTER_BYTES];
	bool typing;			/* keys go to the filter */
	bool whole_run;
	bool paused;
	bool done;

	/* Rendering keeps these within the screen. */
	size_t first_row;
	size_t first_line;		/* of the other pages */
	size_t page_len;
};

/* Takes over @interval, which is left empty. Returns 0 or -ENOMEM. */
int kspan_top_update(struct kspan_top *top, struct kspan_summary *interval,
		     int64_t length_ps);

void kspan_top_press(struct kspan_top *top, int key);
void kspan_top_clear(struct kspan_top *top);

/* Returns the length of the time that the rows cover. */
static inline int64_t kspan_top_length_ps(const struct kspan_top *top)
{
	return top->whole_run ? top->total_ps : top->latest_ps;
}

#endif /* KSPAN_ANALYSIS_TOP_STATE_H */
