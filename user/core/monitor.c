// SPDX-License-Identifier: GPL-2.0
#include "core/monitor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"

#define ESCAPE		0x1b
#define KILL_LINE	0x15		/* Ctrl-U */

static bool passes(const struct kspan_site *site, const char *filter)
{
	char name[2 * KSPAN_NAME_BYTES + 2];
	size_t len = strnlen(site->module, KSPAN_NAME_BYTES);

	if (!*filter)
		return true;
	memcpy(name, site->module, len);
	name[len++] = ':';
	*(char *)mempcpy(name + len, site->label, strnlen(site->label, KSPAN_NAME_BYTES)) = '\0';
	return strcasestr(name, filter) || strcasestr(site->file, filter);
}

static void arrange(struct kspan_monitor *monitor)
{
	struct kspan_summary *shown = monitor->whole_run ? monitor->total : &monitor->latest;
	bool found = false;

	kspan_summary_sort(shown, monitor->sort);
	monitor->nr_rows = 0;
	monitor->nr_sites = 0;
	monitor->cursor = 0;
	for (size_t i = 0; monitor->rows && i < shown->nr_entries; i++) {
		const struct kspan_entry *entry = shown->entries[i];

		if (kspan_site_is_log(entry->site))
			continue;
		monitor->nr_sites++;
		if (!passes(entry->site, monitor->filter))
			continue;
		if (monitor->follows && entry->site->id == monitor->chosen) {
			monitor->cursor = monitor->nr_rows;
			found = true;
		}
		monitor->rows[monitor->nr_rows++] = entry;
	}
	if (!found && monitor->page == KSPAN_PAGE_HISTOGRAM)
		monitor->page = KSPAN_PAGE_TABLE;
}

static int extend_trend(struct kspan_idmap *trends, const struct kspan_entry *entry)
{
	struct kspan_trend *trend = kspan_idmap_get(trends, entry->site->id);
	const struct kspan_stats *stats = &entry->stats;

	if (!trend) {
		trend = calloc(1, sizeof(*trend));
		if (!trend || kspan_idmap_put(trends, entry->site->id, trend)) {
			free(trend);
			return -ENOMEM;
		}
	}
	memmove(trend->levels, trend->levels + 1, sizeof(trend->levels) - sizeof(*trend->levels));
	trend->levels[KSPAN_TREND_LEN - 1] =
		stats->count ? kspan_stats_percentile(stats, 990) + 1 : 0;
	return 0;
}

int kspan_monitor_update(struct kspan_monitor *monitor, struct kspan_summary *interval,
			 int64_t length_ps)
{
	int err;

	kspan_summary_clear(&monitor->latest);
	monitor->latest = *interval;
	*interval = (struct kspan_summary){ 0 };
	monitor->latest_ps = length_ps;
	if (__builtin_add_overflow(monitor->total_ps, length_ps, &monitor->total_ps))
		monitor->total_ps = INT64_MAX;

	/* Every site of an interval is in the total. */
	free(monitor->rows);
	monitor->rows = calloc(monitor->total->nr_entries + 1, sizeof(void *));
	err = monitor->rows ? 0 : -ENOMEM;
	for (size_t i = 0; i < monitor->latest.nr_entries && !err; i++)
		err = extend_trend(&monitor->trends, monitor->latest.entries[i]);
	arrange(monitor);
	return err;
}

static void type(struct kspan_monitor *monitor, int key)
{
	char *filter = monitor->filter;
	size_t len = strlen(filter);

	if (key == ESCAPE || key == KILL_LINE) {
		len = 0;
	} else if (key == KSPAN_KEY_ERASE) {
		/* All the bytes of a character. */
		while (len && (filter[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && len + 1 < sizeof(monitor->filter)) {
		filter[len++] = (char)key;
	}
	filter[len] = '\0';
	monitor->typing = key != '\n' && key != ESCAPE;
	arrange(monitor);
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

static void follow_cursor(struct kspan_monitor *monitor)
{
	monitor->chosen = monitor->rows[monitor->cursor]->site->id;
	monitor->follows = true;
}

static void toggle_page(struct kspan_monitor *monitor, enum kspan_page page)
{
	monitor->page = monitor->page == page ? KSPAN_PAGE_TABLE : page;
	monitor->first_line = 0;
}

static void press_in_table(struct kspan_monitor *monitor, int key)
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
			monitor->sort = sorts[i].sort;
			monitor->follows = false;
			arrange(monitor);
		}
	}
	if (key == '/')
		monitor->typing = true;
	else if (key == ESCAPE)
		type(monitor, key);
	if (!monitor->nr_rows)
		return;
	if (key == '\n' || key == 'h') {
		follow_cursor(monitor);
		toggle_page(monitor, KSPAN_PAGE_HISTOGRAM);
	} else if (scroll(&monitor->cursor, monitor->nr_rows - 1, monitor->page_len, key)) {
		follow_cursor(monitor);
	}
}

void kspan_monitor_press(struct kspan_monitor *monitor, int key)
{
	if (monitor->typing) {
		type(monitor, key);
	} else if (key == 'q') {
		monitor->done = true;
	} else if (key == 'p' || key == ' ') {
		monitor->paused = !monitor->paused;
	} else if (key == 't') {
		monitor->whole_run = !monitor->whole_run;
		arrange(monitor);
	} else if (key == '?') {
		toggle_page(monitor, KSPAN_PAGE_HELP);
	} else if (monitor->page == KSPAN_PAGE_TABLE) {
		press_in_table(monitor, key);
	} else if (key == ESCAPE || key == '\n' || key == 'h') {
		monitor->page = KSPAN_PAGE_TABLE;
	} else {
		scroll(&monitor->first_line, SIZE_MAX, monitor->page_len, key);
	}
}

void kspan_monitor_clear(struct kspan_monitor *monitor)
{
	kspan_summary_clear(&monitor->latest);
	kspan_idmap_clear(&monitor->trends, free);
	free(monitor->rows);
	*monitor = (struct kspan_monitor){ 0 };
}
