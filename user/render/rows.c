// SPDX-License-Identifier: GPL-2.0
#include "render/rows.h"

#include <inttypes.h>

#include "core/duration.h"
#include "render/figure.h"

#define FIGURE_MASK 0xff

const struct kspan_entry *kspan_rows_entry(const struct kspan_rows *rows)
{
	return rows->result->summary->entries[rows->entry];
}

const struct kspan_stats *kspan_rows_stats(const struct kspan_rows *rows)
{
	const struct kspan_entry *entry = kspan_rows_entry(rows);

	return rows->part ? &entry->parts[rows->part - 1].stats : &entry->stats;
}

static bool is_quiet(const struct kspan_stats *stats)
{
	return !stats->count && !stats->invalid && !stats->started && !stats->cancelled &&
	       !stats->abandoned;
}

static bool is_shown(const struct kspan_rows *rows)
{
	if (kspan_site_is_log(kspan_rows_entry(rows)->site))
		return rows->result->kind == KSPAN_RESULT_SITES;
	if (rows->result->kind != KSPAN_RESULT_INTERVAL && kspan_rows_entry(rows)->site->in_flight)
		return true;
	return !rows->skip_quiet || !is_quiet(kspan_rows_stats(rows));
}

size_t kspan_rows_count_skipped(struct kspan_rows rows)
{
	size_t skipped = 0;

	rows.part = 0;
	for (rows.entry = 0; rows.entry < rows.result->summary->nr_entries; rows.entry++)
		skipped += !kspan_site_is_log(kspan_rows_entry(&rows)->site) && !is_shown(&rows);
	return skipped;
}

bool kspan_rows_step(struct kspan_rows *rows, bool first)
{
	if (!first && rows->part < kspan_rows_entry(rows)->nr_parts) {
		rows->part++;
		return true;
	}
	rows->part = 0;
	rows->entry = first ? 0 : rows->entry + 1;
	for (; rows->entry < rows->result->summary->nr_entries; rows->entry++)
		if (is_shown(rows))
			return true;
	return false;
}

static void fill_result(const struct kspan_result *result, int field, struct kspan_cell *cell)
{
	if (field == KSPAN_FIELD_TYPE)
		kspan_cell_text(cell, result->kind == KSPAN_RESULT_INTERVAL ? "interval" : "total");
	else if (!kspan_timespan_is_empty(result->when))
		kspan_cell_u64(cell, field == KSPAN_FIELD_BEGIN ? result->when.begin_ps :
								  result->when.duration_ps);
}

static void fill_site(const struct kspan_site *site, int field, struct kspan_cell *cell)
{
	if (kspan_site_is_probe(site) &&
	    (field == KSPAN_FIELD_FILE || field == KSPAN_FIELD_LINE || field == KSPAN_FIELD_DETAIL))
		return;
	switch (field) {
	case KSPAN_FIELD_ID:
		kspan_cell_u64(cell, site->id);
		break;
	case KSPAN_FIELD_KIND:
		kspan_cell_text(cell, kspan_site_kind_name(site));
		break;
	case KSPAN_FIELD_MODULE:
		kspan_cell_text(cell, site->module);
		break;
	case KSPAN_FIELD_LABEL:
		kspan_cell_text(cell, site->label);
		break;
	case KSPAN_FIELD_FILE:
		kspan_cell_text(cell, site->file);
		break;
	case KSPAN_FIELD_LINE:
		kspan_cell_u64(cell, site->line);
		break;
	case KSPAN_FIELD_PLACE:
		kspan_cell_text(cell, kspan_site_place(site, cell->buffer, sizeof(cell->buffer)));
		break;
	case KSPAN_FIELD_FUNCTION:
		kspan_cell_text(cell, site->function);
		break;
	case KSPAN_FIELD_DETAIL:
		kspan_cell_u64(cell, site->detail);
		break;
	case KSPAN_FIELD_STATE:
		kspan_cell_text(cell, kspan_site_state_name(site));
		break;
	case KSPAN_FIELD_ENABLED:
		kspan_cell_bool(cell, site->flags & KSPAN_SITE_ENABLED);
		break;
	case KSPAN_FIELD_LEVEL:
		if (kspan_site_is_log(site))
			kspan_cell_text(cell, kspan_site_level_name(site));
		break;
	}
}

/* NULL on a site's own row. */
static const struct kspan_part *part_of(const struct kspan_rows *rows)
{
	return rows->part ? &kspan_rows_entry(rows)->parts[rows->part - 1] : NULL;
}

static const char *format_key(const struct kspan_part *part, char text[KSPAN_PART_NAME_BYTES])
{
	if (part->kind == KSPAN_PART_CONTEXT)
		return kspan_context_name(part->key);
	if (part->kind == KSPAN_PART_VALUE)
		snprintf(text, KSPAN_PART_NAME_BYTES, "0x%" PRIx64, part->key);
	else
		snprintf(text, KSPAN_PART_NAME_BYTES, "%" PRIu64, part->key);
	return text;
}

const char *kspan_rows_part_name(const struct kspan_rows *rows, char text[KSPAN_PART_NAME_BYTES])
{
	const struct kspan_part *part = part_of(rows);

	if (!part)
		return "all";
	switch (part->kind) {
	case KSPAN_PART_TASK:
		snprintf(text, KSPAN_PART_NAME_BYTES, "%s/%" PRIu64, part->comm, part->key);
		return text;
	case KSPAN_PART_NO_VALUE:
		return "(no value)";
	case KSPAN_PART_OTHER:
		return "(other)";
	case KSPAN_PART_UNSEEN:
		if (!part->stats.filtered)
			return "(lost)";
		return part->stats.lost ? "(lost, filtered)" : "(filtered)";
	default:
		return format_key(part, text);
	}
}

static void fill_part(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	static const char *const kinds[] = {
		[KSPAN_PART_CPU] = "cpu",	    [KSPAN_PART_VALUE] = "value",
		[KSPAN_PART_TASK] = "task",	    [KSPAN_PART_CONTEXT] = "context",
		[KSPAN_PART_NO_VALUE] = "no_value", [KSPAN_PART_OTHER] = "other",
		[KSPAN_PART_UNSEEN] = "unseen",
	};
	const struct kspan_part *part = part_of(rows);

	if (field == KSPAN_FIELD_PART_NAME)
		kspan_cell_text(cell, kspan_rows_part_name(rows, cell->buffer));
	else if (field == KSPAN_FIELD_PART)
		kspan_cell_text(cell, part ? kinds[part->kind] : "all");
	else if (field == KSPAN_FIELD_KEY && part && part->kind < KSPAN_PART_NO_VALUE)
		kspan_cell_text(cell, format_key(part, cell->buffer));
	else if (field == KSPAN_FIELD_COMM && part && part->kind == KSPAN_PART_TASK)
		kspan_cell_text(cell, part->comm);
	else if (field == KSPAN_FIELD_MAY_LACK && part && part->kind < KSPAN_PART_NO_VALUE)
		kspan_cell_wide(cell, kspan_clock_sum_ps(rows->view->clock, part->may_lack));
}

static void fill_count(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	const struct kspan_entry *entry = kspan_rows_entry(rows);
	const struct kspan_stats *stats = kspan_rows_stats(rows);
	bool is_timer = entry->site->kind == KSPAN_KIND_TIMER;
	bool is_probe = kspan_site_is_probe(entry->site);
	/* A pass that gave no span is not in the stream, so no part made from that has it. */
	bool counted = !rows->result->from_events;
	bool has_passes = counted && (!rows->part || part_of(rows)->kind == KSPAN_PART_CPU);

	switch (field) {
	case KSPAN_FIELD_COUNT:
		kspan_cell_u64(cell, stats->count);
		break;
	case KSPAN_FIELD_INVALID:
		if (has_passes)
			kspan_cell_u64(cell, stats->invalid);
		break;
	case KSPAN_FIELD_ESTIMATED:
		/* If any percentile is an estimate, the highest is. */
		kspan_cell_bool(cell, kspan_stats_is_estimate(stats, KSPAN_FIGURE_P999));
		break;
	case KSPAN_FIELD_NEAR_FLOOR:
		kspan_cell_bool(cell,
				kspan_stats_near_floor(stats, KSPAN_FIGURE_P50, rows->view->clock));
		break;
	case KSPAN_FIELD_STARTED:
		if (is_timer && has_passes)
			kspan_cell_u64(cell, stats->started);
		break;
	case KSPAN_FIELD_CANCELLED:
		if (has_passes && !is_probe)
			kspan_cell_u64(cell, stats->cancelled);
		break;
	case KSPAN_FIELD_ABANDONED:
	case KSPAN_FIELD_MISSED:
		if (has_passes && field == (is_probe ? KSPAN_FIELD_MISSED : KSPAN_FIELD_ABANDONED))
			kspan_cell_u64(cell, stats->abandoned);
		break;
	case KSPAN_FIELD_IN_FLIGHT:
		if (is_timer && counted && !rows->part)
			kspan_cell_u64(cell, entry->site->in_flight);
		break;
	case KSPAN_FIELD_LOST:
		if (counted)
			kspan_cell_u64(cell, stats->lost);
		break;
	case KSPAN_FIELD_FILTERED:
		if (counted)
			kspan_cell_u64(cell, stats->filtered);
		break;
	case KSPAN_FIELD_LAPS:
		if (entry->site->kind == KSPAN_KIND_ACCUM)
			kspan_cell_u64(cell, stats->laps);
		break;
	}
}

static void fill_figure(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	const struct kspan_stats *stats = kspan_rows_stats(rows);
	const struct kspan_clock *clock = rows->view->clock;
	enum kspan_figure figure = field & FIGURE_MASK;
	int unit = field & ~FIGURE_MASK;

	if (!kspan_stats_has(stats, figure))
		return;
	if (unit == KSPAN_FIELD_PS) {
		kspan_cell_wide(cell, kspan_stats_ps(stats, figure, clock));
	} else if (unit == KSPAN_FIELD_CYCLES || rows->view->cycles || !stats->count) {
		kspan_cell_wide(cell, kspan_stats_cycles(stats, figure));
	} else {
		kspan_duration_format_wide(kspan_stats_ps(stats, figure, clock), cell->buffer);
		kspan_cell_text(cell, cell->buffer);
	}

	if (unit == KSPAN_FIELD_READABLE)
		cell->mark = kspan_figure_mark(stats, figure, clock);
}

static void fill(const void *cursor, int field, struct kspan_cell *cell)
{
	const struct kspan_rows *rows = cursor;

	if (field >= KSPAN_FIELD_PS)
		fill_figure(rows, field, cell);
	else if (field >= KSPAN_FIELD_COUNT)
		fill_count(rows, field, cell);
	else if (field >= KSPAN_FIELD_PART)
		fill_part(rows, field, cell);
	else if (field >= KSPAN_FIELD_ID)
		fill_site(kspan_rows_entry(rows)->site, field, cell);
	else
		fill_result(rows->result, field, cell);
}

static bool step(void *cursor, bool first)
{
	return kspan_rows_step(cursor, first);
}

void kspan_rows_table(struct kspan_rows *rows, struct kspan_table *table)
{
	*table = (struct kspan_table){ .cursor = rows, .step = step, .fill = fill };
}
