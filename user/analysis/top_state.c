// SPDX-License-Identifier: GPL-2.0
#include "analysis/top_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/macros.h"

#define ESCAPE		0x1b
#define KILL_LINE	0x15		/* Ctrl-U */

static bool passes(const struct kspan_site_info *site, const char *filter)
{
	char name[KSPAN_TITLE_BYTES];

	return !*filter || strcasestr(kspan_site_title(site, name, sizeof(name)), filter) ||
	       strcasestr(site->file, filter);
}

static void arrange(struct kspan_top *top)
{
	struct kspan_summary *shown = top->whole_run ? top->total : &top->latest;
	bool found = false;

	kspan_summary_sort(shown, top->sort);
	top->nr_rows = 0;
	top->nr_sites = 0;
	top->cursor = 0;
	for (size_t i = 0; top->rows && i < shown->nr_entries; i++) {
		const struct kspan_entry *entry = shown->entries[i];

		if (kspan_site_is_log(entry->site))
			continue;
		top->nr_sites++;
		if (!passes(entry->site, top->filter))
			continue;
		if (top->follows && entry->site->id == top->chosen) {
			top->cursor = top->nr_rows;
			found = true;
		}
		top->rows[top->nr_rows++] = entry;
	}
	if (!found && top->page == KSPAN_PAGE_HISTOGRAM)
		top->page = KSPAN_PAGE_TABLE;
}

static int extend_trend(struct kspan_idmap *trends, const struct kspan_entry *entry)
{
	struct kspan_trend *trend = kspan_idmap_provide(trends, entry->site->id, sizeof(*trend));
	const struct kspan_stats *stats = &entry->stats;

	if (!trend)
		return -ENOMEM;
	memmove(trend->levels, trend->levels + 1, sizeof(trend->levels) - sizeof(*trend->levels));
	trend->levels[KSPAN_TREND_LEN - 1] =
		stats->count ? kspan_stats_percentile(stats, 990) + 1 : 0;
	return 0;
}

int kspan_top_update(struct kspan_top *top, struct kspan_summary *interval,
		     int64_t length_ps)
{
	int err;

	kspan_summary_clear(&top->latest);
	top->latest = *interval;
	*interval = (struct kspan_summary){ 0 };
	top->latest_ps = length_ps;
	if (__builtin_add_overflow(top->total_ps, length_ps, &top->total_ps))
		top->total_ps = INT64_MAX;

	/* Every site of an interval is in the total. */
	free(top->rows);
	top->rows = calloc(top->total->nr_entries + 1, sizeof(void *));
	err = top->rows ? 0 : -ENOMEM;
	for (size_t i = 0; i < top->latest.nr_entries && !err; i++)
		err = extend_trend(&top->trends, top->latest.entries[i]);
	arrange(top);
	return err;
}

static void type(struct kspan_top *top, int key)
{
	char *filter = top->filter;
	size_t len = strlen(filter);

	if (key == ESCAPE || key == KILL_LINE) {
		len = 0;
	} else if (key == KSPAN_KEY_ERASE) {
		/* Erase every byte of the last character. */
		while (len && (filter[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && len + 1 < sizeof(top->filter)) {
		filter[len++] = (char)key;
	}
	filter[len] = '\0';
	top->typing = key != '\n' && key != ESCAPE;
	arrange(top);
}

/* Moves @at, within 0 to @last, if @key is one that scrolls. */
static bool scroll(size_t *at, size_t last, size_t page_len, int key)
{
	size_t step = key == KSPAN_KEY_PAGE_UP || key == KSPAN_KEY_PAGE_DOWN ? page_len : 1;

	if (key == KSPAN_KEY_UP || key == 'k' || key == KSPAN_KEY_PAGE_UP)
		*at -= step < *at ? step : *at;
	else if (key == KSPAN_KEY_DOWN || key == 'j' || key == KSPAN_KEY_PAGE_DOWN)
		*at += step < last - *at ? step : last - *at;
	else if (key == KSPAN_KEY_HOME || key == 'g')
		*at = 0;
	else if (key == KSPAN_KEY_END || key == 'G')
		*at = last;
	else
		return false;
	return true;
}

static void follow_cursor(struct kspan_top *top)
{
	top->chosen = top->rows[top->cursor]->site->id;
	top->follows = true;
}

static void toggle_page(struct kspan_top *top, enum kspan_page page)
{
	top->page = top->page == page ? KSPAN_PAGE_TABLE : page;
	top->first_line = 0;
}

static void press_in_table(struct kspan_top *top, int key)
{
	static const struct {
		int key;
		enum kspan_sort sort;
	} sorts[] = {
		{ 'r', KSPAN_SORT_COUNT }, { 's', KSPAN_SORT_TOTAL }, { '5', KSPAN_SORT_P50 },
		{ '9', KSPAN_SORT_P99 },   { 'm', KSPAN_SORT_MAX },   { 'n', KSPAN_SORT_NAME },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sorts); i++) {
		if (key == sorts[i].key) {
			top->sort = sorts[i].sort;
			top->follows = false;
			arrange(top);
		}
	}
	if (key == '/')
		top->typing = true;
	else if (key == ESCAPE)
		type(top, key);
	if (!top->nr_rows)
		return;
	if (key == '\n' || key == 'h') {
		follow_cursor(top);
		toggle_page(top, KSPAN_PAGE_HISTOGRAM);
	} else if (scroll(&top->cursor, top->nr_rows - 1, top->page_len, key)) {
		follow_cursor(top);
	}
}

void kspan_top_press(struct kspan_top *top, int key)
{
	if (top->typing) {
		type(top, key);
	} else if (key == 'q') {
		top->done = true;
	} else if (key == 'p' || key == ' ') {
		top->paused = !top->paused;
	} else if (key == 't') {
		top->whole_run = !top->whole_run;
		arrange(top);
	} else if (key == '?') {
		toggle_page(top, KSPAN_PAGE_HELP);
	} else if (top->page == KSPAN_PAGE_TABLE) {
		press_in_table(top, key);
	} else if (key == ESCAPE || key == '\n' || key == 'h') {
		top->page = KSPAN_PAGE_TABLE;
	} else {
		scroll(&top->first_line, SIZE_MAX, top->page_len, key);
	}
}

void kspan_top_clear(struct kspan_top *top)
{
	kspan_summary_clear(&top->latest);
	kspan_idmap_clear(&top->trends, free);
	free(top->rows);
	*top = (struct kspan_top){ 0 };
}
