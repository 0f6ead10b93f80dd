// SPDX-License-Identifier: GPL-2.0
#include "analysis/heatmap.h"

#include <errno.h>
#include <stdlib.h>

#define STEP_BITS	2
#define STEPS		(1U << STEP_BITS)

/* A span that ended outside the map goes in the nearest column. */
static void add_span(struct kspan_heatmap *map, const struct kspan_span *span)
{
	unsigned int shift = (63 ^ __builtin_clzll(span->cycles | STEPS)) - STEP_BITS;
	uint64_t *row = map->cells[(span->cycles >> shift) + shift * STEPS];
	double at = (double)(int64_t)(kspan_span_end(span) - map->begin) * map->columns_per_cycle;

	if (at >= KSPAN_HEAT_COLUMNS)
		at = KSPAN_HEAT_COLUMNS - 1;
	row[at > 0 ? (size_t)at : 0]++;
}

uint64_t kspan_heatmap_low(unsigned int row)
{
	if (row >= KSPAN_HEAT_ROWS)
		return UINT64_MAX;
	return row < STEPS ? row : (uint64_t)(STEPS + row % STEPS) << (row / STEPS - 1);
}

static int make_maps(void *self)
{
	struct kspan_heatmaps *maps = self;
	const struct kspan_summary *summary = &maps->input->summary;
	const struct kspan_run_info *info = maps->input->info;
	struct kspan_timespan when = kspan_input_when_recorded(maps->input);
	uint64_t cycles = kspan_clock_to_cycles(&info->clock, when.duration);

	for (size_t i = 0; i < summary->nr_entries && maps->by_site.len < KSPAN_HEATMAPS; i++) {
		const struct kspan_site_info *site = summary->entries[i]->site;
		struct kspan_heatmap *map;

		if (kspan_site_is_log(site))
			continue;
		map = kspan_idmap_provide(&maps->by_site, site->id, sizeof(*map));
		if (!map)
			return -ENOMEM;
		map->begin = info->begin.cycles + kspan_clock_to_cycles(&info->clock, when.begin);
		map->columns_per_cycle = cycles ? KSPAN_HEAT_COLUMNS / (double)cycles : 0;
	}
	return 0;
}

static int take(void *self, const struct kspan_event *event)
{
	struct kspan_heatmaps *maps = self;
	struct kspan_heatmap *map;

	if (event->type != KSPAN_EVENT_SPAN)
		return 0;
	map = kspan_idmap_get(&maps->by_site, event->span.site);
	if (map && kspan_input_wants(maps->input, event))
		add_span(map, &event->span);
	return 0;
}

/* Any order would do. This one shares its reading with the tree. */
void kspan_heatmaps_attach(struct kspan_heatmaps *maps, struct kspan_input *input)
{
	maps->input = input;
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, maps, .begin = make_maps, .take = take
	});
}
