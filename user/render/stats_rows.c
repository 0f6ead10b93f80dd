// SPDX-License-Identifier: GPL-2.0
#include "render/stats_rows.h"

#include <inttypes.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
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
	for (size_t i = 0; i < KSPAN_NR_COUNTERS; i++)
		if (stats->counters[i])
			return false;
	return !stats->count;
}

static bool is_shown(const struct kspan_rows *rows)
{
	if (kspan_site_is_log(kspan_rows_entry(rows)->site))
		return rows->result->kind == KSPAN_RESULT_SITES;
	if (rows->result->kind != KSPAN_RESULT_INTERVAL &&
	    kspan_rows_entry(rows)->site->in_flight &&
	    !kspan_query_narrows(rows->result->summary->query))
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

static size_t count_parts(const struct kspan_rows *rows)
{
	if (rows->view->format != KSPAN_FORMAT_TEXT)
		return kspan_rows_entry(rows)->nr_parts;
	return kspan_entry_telling_parts(rows->result->summary, kspan_rows_entry(rows));
}

bool kspan_rows_step(struct kspan_rows *rows, bool first)
{
	if (!first && rows->part < count_parts(rows)) {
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
		kspan_cell_u64(cell, field == KSPAN_FIELD_BEGIN ? result->when.begin :
								  result->when.duration);
}

void kspan_site_columns(struct kspan_table *table)
{
	static const struct kspan_column columns[] = {
		{ .name = "id", .field = KSPAN_FIELD_ID },
		{ .name = "kind", .field = KSPAN_FIELD_KIND },
		{ .name = "module", .field = KSPAN_FIELD_MODULE },
		{ .name = "label", .field = KSPAN_FIELD_LABEL },
		{ .name = "file", .field = KSPAN_FIELD_FILE },
		{ .name = "line", .field = KSPAN_FIELD_LINE },
		{ .name = "function", .field = KSPAN_FIELD_FUNCTION },
		{ .name = "detail", .field = KSPAN_FIELD_DETAIL },
	};

	kspan_table_add(table, columns, ARRAY_SIZE(columns));
}

void kspan_site_cell(const struct kspan_site_info *site, int field, struct kspan_cell *cell)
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
	case KSPAN_FIELD_NAME:
		kspan_cell_text(cell, kspan_site_name(site, cell->buffer, sizeof(cell->buffer)));
		break;
	case KSPAN_FIELD_PARENT:
		if (kspan_site_is_stage(site))
			kspan_cell_u64(cell, site->parent);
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

static const char *name_sizes(uint64_t least, char text[KSPAN_PART_NAME_BYTES])
{
	char size[KSPAN_FIGURE_BYTES];

	snprintf(text, KSPAN_PART_NAME_BYTES, "%s%s", kspan_figure_size((double)least, "", size),
		 least > 1 ? "+" : "");
	return text;
}

static const char *name_tags(const struct kspan_rows *rows, char text[KSPAN_PART_NAME_BYTES])
{
	const struct kspan_part *part = part_of(rows);
	size_t len = strlen(kspan_part_key(part, text));

	if (rows->result->summary->query->adds_cpu)
		snprintf(text + len, KSPAN_PART_NAME_BYTES - len, "%scpu=%" PRIu64, len ? "," : "",
			 part->key);
	return *text ? text : "(no tag)";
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
	case KSPAN_PART_TAGS:
		return name_tags(rows, text);
	case KSPAN_PART_BYTES:
		return name_sizes(part->key, text);
	case KSPAN_PART_NO_VALUE:
		return rows->result->summary->by == KSPAN_BY_BYTES ? "(no size)" : "(no value)";
	case KSPAN_PART_OTHER:
		return "(other)";
	case KSPAN_PART_UNSEEN:
		if (!part->stats.filtered)
			return "(lost)";
		return part->stats.lost ? "(lost, filtered)" : "(filtered)";
	default:
		return kspan_part_key(part, text);
	}
}

/* In text, a row that has no tags of its own says what it is in the first of their columns. */
static void fill_tag(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	const struct kspan_query *query = rows->result->summary->query;
	const struct kspan_part *part = part_of(rows);

	if (!part || part->kind != KSPAN_PART_TAGS) {
		if (rows->view->format == KSPAN_FORMAT_TEXT)
			kspan_cell_text(cell, field == KSPAN_FIELD_TAG ?
					kspan_rows_part_name(rows, cell->buffer) : "");
	} else if (field == KSPAN_FIELD_TAGS) {
		kspan_cell_tags(cell, part->tags);
	} else if (field == KSPAN_FIELD_CPU) {
		kspan_cell_u64(cell, part->key);
	} else if (kspan_tags_value(part->tags, query->names[field - KSPAN_FIELD_TAG])) {
		kspan_cell_text(cell, kspan_tags_value(part->tags,
						       query->names[field - KSPAN_FIELD_TAG]));
	}
}

static void fill_part(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	static const char *const kinds[] = {
		[KSPAN_PART_CPU] = "cpu",	    [KSPAN_PART_VALUE] = "value",
		[KSPAN_PART_TASK] = "task",	    [KSPAN_PART_CONTEXT] = "context",
		[KSPAN_PART_NO_VALUE] = "no_value", [KSPAN_PART_OTHER] = "other",
		[KSPAN_PART_UNSEEN] = "unseen",	    [KSPAN_PART_TAGS] = "tags",
		[KSPAN_PART_BYTES] = "bytes",
	};
	const struct kspan_part *part = part_of(rows);

	if (field >= KSPAN_FIELD_TAGS)
		fill_tag(rows, field, cell);
	else if (field == KSPAN_FIELD_PART_NAME)
		kspan_cell_text(cell, kspan_rows_part_name(rows, cell->buffer));
	else if (field == KSPAN_FIELD_PART)
		kspan_cell_text(cell, part ? kinds[part->kind] : "all");
	else if (field == KSPAN_FIELD_KEY && part && part->kind < KSPAN_PART_NO_VALUE)
		kspan_cell_text(cell, kspan_part_key(part, cell->buffer));
	else if (field == KSPAN_FIELD_COMM && part && part->kind == KSPAN_PART_TASK)
		kspan_cell_text(cell, part->comm);
	else if (field == KSPAN_FIELD_MAY_LACK && part && part->kind < KSPAN_PART_NO_VALUE)
		kspan_cell_u128(cell, kspan_clock_sum_ps(rows->view->clock, part->may_lack));
}

static bool is_known(const struct kspan_rows *rows, unsigned int place)
{
	const struct kspan_part *part = part_of(rows);
	bool by_tags = rows->result->summary->by == KSPAN_BY_TAGS;

	/* These are counted before a pass has any tags. */
	if (place == KSPAN_COUNTER(started) || place >= KSPAN_COUNTER(table_full)) {
		if ((part && by_tags) ||
		    kspan_query_asks_of(rows->result->summary->query, KSPAN_SUBJECT_TAG))
			return false;
	}
	/* A pass that gave no span is not in the stream, so no part made from that has it. */
	return kspan_counter_at(place)->of != KSPAN_OF_PASSES || !part || by_tags ||
	       part->kind == KSPAN_PART_CPU;
}

static void fill_counter(const struct kspan_rows *rows, unsigned int place, struct kspan_cell *cell)
{
	const struct kspan_counter *counter = kspan_counter_at(place);

	if (!kspan_counter_applies(counter, kspan_rows_entry(rows)->site->kind) ||
	    (counter->of != KSPAN_OF_SPANS && rows->result->from_events))
		return;
	if (is_known(rows, place))
		kspan_cell_u64(cell, kspan_rows_stats(rows)->counters[place]);
}

static void fill_size(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	const struct kspan_stats *stats = kspan_rows_stats(rows);
	bool is_rate = field == KSPAN_FIELD_RATE || field == KSPAN_FIELD_READABLE_RATE;
	double seconds = kspan_u128_to_double(stats->sum) / (double)rows->view->clock->hz;

	if (is_rate)
		seconds = kspan_timespan_is_empty(rows->result->when) ?
				  0 : (double)rows->result->when.duration / KSPAN_PS_PER_S;
	if (stats->bytes && field == KSPAN_FIELD_READABLE_BYTES) {
		kspan_cell_text(cell, kspan_figure_size((double)stats->bytes, "", cell->buffer));
	} else if (stats->bytes && seconds > 0 && field > KSPAN_FIELD_READABLE_BYTES) {
		kspan_cell_text(cell, kspan_figure_size((double)stats->bytes / seconds, "/s",
							cell->buffer));
	} else if (stats->bytes && seconds > 0) {
		snprintf(cell->buffer, sizeof(cell->buffer), "%.0f",
			 (double)stats->bytes / seconds);
		cell->type = KSPAN_CELL_LITERAL;
		cell->text = cell->buffer;
	}
}

static void fill_count(const struct kspan_rows *rows, int field, struct kspan_cell *cell)
{
	const struct kspan_site_info *site = kspan_rows_entry(rows)->site;
	const struct kspan_stats *stats = kspan_rows_stats(rows);

	switch (field) {
	case KSPAN_FIELD_COUNT:
		kspan_cell_u64(cell, stats->count);
		break;
	case KSPAN_FIELD_ESTIMATED:
		/*
		 * If any percentile is an estimate then the highest is too, so one test is enough.
		 */
		kspan_cell_bool(cell, kspan_stats_is_estimate(stats, KSPAN_FIGURE_P999));
		break;
	case KSPAN_FIELD_NEAR_FLOOR:
		kspan_cell_bool(cell,
				kspan_stats_near_floor(stats, KSPAN_FIGURE_P50, rows->view->clock));
		break;
	case KSPAN_FIELD_IN_FLIGHT:
		if (site->kind == KSPAN_KIND_TIMER && !rows->result->from_events && !rows->part &&
		    !kspan_query_narrows(rows->result->summary->query))
			kspan_cell_u64(cell, site->in_flight);
		break;
	case KSPAN_FIELD_UNKNOWN_TAGS:
		kspan_cell_u64(cell, kspan_rows_entry(rows)->unknown_tags);
		break;
	default:
		fill_size(rows, field, cell);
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
		kspan_cell_u128(cell, kspan_stats_ps(stats, figure, clock));
	} else if (unit == KSPAN_FIELD_CYCLES || rows->view->cycles || !stats->count) {
		kspan_cell_u128(cell, kspan_stats_cycles(stats, figure));
	} else {
		kspan_duration_format_u128(kspan_stats_ps(stats, figure, clock), cell->buffer);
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
	else if (field >= KSPAN_FIELD_COUNTER)
		fill_counter(rows, field - KSPAN_FIELD_COUNTER, cell);
	else if (field >= KSPAN_FIELD_COUNT)
		fill_count(rows, field, cell);
	else if (field >= KSPAN_FIELD_PART)
		fill_part(rows, field, cell);
	else if (field >= KSPAN_FIELD_ID)
		kspan_site_cell(kspan_rows_entry(rows)->site, field, cell);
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
