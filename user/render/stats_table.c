// SPDX-License-Identifier: GPL-2.0
#include "render/stats_table.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/budget.h"
#include "render/histogram.h"
#include "render/pending.h"
#include "render/run_info.h"
#include "render/stats_rows.h"
#include "render/trigger.h"
#include "render/wrap.h"

#define KEY(key, what)		{ .name = (key), .field = KSPAN_FIELD_##what }
#define COUNTER(counter)	{ .name = #counter, .field = KSPAN_FIELD_OF(counter) }
#define FIGURE(key, unit, what)	{ .name = (key), .field = KSPAN_FIELD_##unit + KSPAN_FIGURE_##what }

static const struct kspan_column series_keys[] = {
	KEY("type", TYPE),
	KEY("begin_ps", BEGIN),
	KEY("duration_ps", DURATION),
};

static const struct kspan_column state_keys[] = {
	KEY("state", STATE),
	KEY("enabled", ENABLED),
};

static const struct kspan_column list_keys[] = {
	KEY("level", LEVEL),
	KEY("parent", PARENT),
};

static const struct kspan_column part_keys[] = {
	KEY("part", PART),
	KEY("key", KEY),
	KEY("comm", COMM),
};

static const struct kspan_column may_lack_key = KEY("may_lack_ps", MAY_LACK);
static const struct kspan_column tags_key = KEY("tags", TAGS), cpu_key = KEY("cpu", CPU);
static const struct kspan_column unknown_tags_key = KEY("unknown_tags", UNKNOWN_TAGS);

static const struct kspan_column parent_key = KEY("parent", PARENT);

static const struct kspan_column later_keys[] = {
	KEY("bytes_per_s", RATE),
	KEY("bytes_per_span_s", SPEED),
	FIGURE("net_sum_ps", PS, NET_SUM),
	FIGURE("net_mean_ps", PS, NET_MEAN),
	FIGURE("self_ps", PS, SELF),
};

static const struct kspan_column stats_keys[] = {
	KEY("count", COUNT),
	FIGURE("sum_ps", PS, SUM),
	FIGURE("min_ps", PS, MIN),
	FIGURE("max_ps", PS, MAX),
	FIGURE("mean_ps", PS, MEAN),
	FIGURE("p50_ps", PS, P50),
	FIGURE("p90_ps", PS, P90),
	FIGURE("p99_ps", PS, P99),
	FIGURE("p999_ps", PS, P999),
	COUNTER(invalid),
	KEY("estimated", ESTIMATED),
	KEY("near_floor", NEAR_FLOOR),
	COUNTER(started),
	COUNTER(cancelled),
	COUNTER(abandoned),
	KEY("in_flight", IN_FLIGHT),
	COUNTER(lost),
	COUNTER(filtered),
	COUNTER(laps),
	FIGURE("lap_mean_ps", PS, LAP_MEAN),
};

static const struct kspan_column cycles_keys[] = {
	FIGURE("sum_cycles", CYCLES, SUM),
	FIGURE("min_cycles", CYCLES, MIN),
	FIGURE("max_cycles", CYCLES, MAX),
	FIGURE("mean_cycles", CYCLES, MEAN),
	FIGURE("p50_cycles", CYCLES, P50),
	FIGURE("p90_cycles", CYCLES, P90),
	FIGURE("p99_cycles", CYCLES, P99),
	FIGURE("p999_cycles", CYCLES, P999),
	FIGURE("lap_mean_cycles", CYCLES, LAP_MEAN),
	FIGURE("net_sum_cycles", CYCLES, NET_SUM),
	FIGURE("net_mean_cycles", CYCLES, NET_MEAN),
	FIGURE("self_cycles", CYCLES, SELF),
};

static const struct kspan_column list_headings[] = {
	{ "MODULE", KSPAN_FIELD_MODULE, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "LABEL", KSPAN_FIELD_NAME, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "STATE", KSPAN_FIELD_STATE, KSPAN_LAYOUT_LEFT, 0 },
	{ "KIND", KSPAN_FIELD_KIND, KSPAN_LAYOUT_LEFT, 3 },
	{ "LEVEL", KSPAN_FIELD_LEVEL, KSPAN_LAYOUT_LEFT, 3 },
	{ "DETAIL", KSPAN_FIELD_DETAIL, KSPAN_LAYOUT_RIGHT, 4 },
	{ "FUNCTION", KSPAN_FIELD_FUNCTION, KSPAN_LAYOUT_KEEP_HEAD, 2 },
	{ "FILE:LINE", KSPAN_FIELD_PLACE, KSPAN_LAYOUT_KEEP_TAIL, 1 },
};

#define READABLE(what) (KSPAN_FIELD_READABLE + KSPAN_FIGURE_##what)

static const struct kspan_column stats_headings[] = {
	{ "MODULE", KSPAN_FIELD_MODULE, KSPAN_LAYOUT_KEEP_HEAD, 6 },
	{ "LABEL", KSPAN_FIELD_NAME, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ NULL, KSPAN_FIELD_PART_NAME, KSPAN_LAYOUT_LEFT, 0 },
	{ "COUNT", KSPAN_FIELD_COUNT, KSPAN_LAYOUT_RIGHT, 0 },
	{ "NET", READABLE(NET_SUM), KSPAN_LAYOUT_RIGHT, 1 },
	{ "NET-MEAN", READABLE(NET_MEAN), KSPAN_LAYOUT_RIGHT, 2 },
	{ "SELF", READABLE(SELF), KSPAN_LAYOUT_RIGHT, 3 },
	{ "TOTAL", READABLE(SUM), KSPAN_LAYOUT_RIGHT, 3 },
	{ "MEAN", READABLE(MEAN), KSPAN_LAYOUT_RIGHT, 7 },
	{ "MIN", READABLE(MIN), KSPAN_LAYOUT_RIGHT, 8 },
	{ "P50", READABLE(P50), KSPAN_LAYOUT_RIGHT, 1 },
	{ "P99", READABLE(P99), KSPAN_LAYOUT_RIGHT, 4 },
	{ "MAX", READABLE(MAX), KSPAN_LAYOUT_RIGHT, 2 },
	{ "BYTES", KSPAN_FIELD_READABLE_BYTES, KSPAN_LAYOUT_RIGHT, 7 },
	{ "RATE", KSPAN_FIELD_READABLE_RATE, KSPAN_LAYOUT_RIGHT, 2 },
	{ "SPEED", KSPAN_FIELD_READABLE_SPEED, KSPAN_LAYOUT_RIGHT, 6 },
	{ "LAPS", KSPAN_FIELD_OF(laps), KSPAN_LAYOUT_RIGHT, 3 },
	{ "PER-LAP", READABLE(LAP_MEAN), KSPAN_LAYOUT_RIGHT, 2 },
	{ "CANCELLED", KSPAN_FIELD_OF(cancelled), KSPAN_LAYOUT_RIGHT, 0 },
	{ "ABANDONED", KSPAN_FIELD_OF(abandoned), KSPAN_LAYOUT_RIGHT, 0 },
	{ "IN-FLIGHT", KSPAN_FIELD_IN_FLIGHT, KSPAN_LAYOUT_RIGHT, 0 },
	{ "FILE:LINE", KSPAN_FIELD_PLACE, KSPAN_LAYOUT_KEEP_TAIL, 5 },
};

static bool has_one_module(const struct kspan_table *table)
{
	const char *module = NULL;

	for (bool first = true; table->step(table->cursor, first); first = false) {
		const char *next = kspan_rows_entry(table->cursor)->site->module;

		if (module && strcmp(module, next) != 0)
			return false;
		module = next;
	}
	return true;
}

/* Whether any row has more than a 0 or a dash there. */
static bool is_used(const struct kspan_table *table, int field)
{
	for (bool first = true; table->step(table->cursor, first); first = false) {
		struct kspan_cell cell = { 0 };

		table->fill(table->cursor, field, &cell);
		if (cell.type != KSPAN_CELL_NONE && strcmp(cell.text, "0") != 0)
			return true;
	}
	return false;
}

/* Fits @column to what the table holds, and says whether it is worth having. */
static bool adapt(struct kspan_column *column, const struct kspan_table *table,
		  const struct kspan_result *result)
{
	const struct kspan_view *view = ((const struct kspan_rows *)table->cursor)->view;
	static const char *const splits[] = {
		[KSPAN_BY_CPU] = "CPU",
		[KSPAN_BY_VALUE] = "VALUE",
		[KSPAN_BY_CONTEXT] = "CONTEXT",
		[KSPAN_BY_TASK] = "TASK",
		[KSPAN_BY_BYTES] = "SIZE",
	};

	switch (column->field) {
	case KSPAN_FIELD_MODULE:
		if (result->kind != KSPAN_RESULT_SITES && has_one_module(table))
			column->drop = KSPAN_DROP_FIRST;
		return true;
	case KSPAN_FIELD_PART_NAME:
		column->name = splits[result->summary->by];
		return column->name;
	case READABLE(NET_SUM):
	case READABLE(NET_MEAN):
		return kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM);
	case READABLE(SELF):
		column->drop = view->shows_self ? 0 : column->drop;
		return view->shows_self ||
		       kspan_summary_differs(result->summary, KSPAN_FIGURE_SELF);
	case READABLE(SUM):
	case READABLE(P50):
		if (kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM))
			column->drop = column->field == READABLE(SUM) ? 7 : 5;
		return true;
	case KSPAN_FIELD_LEVEL:
	case KSPAN_FIELD_READABLE_BYTES:
	case KSPAN_FIELD_READABLE_RATE:
	case KSPAN_FIELD_READABLE_SPEED:
	case KSPAN_FIELD_OF(laps):
	case READABLE(LAP_MEAN):
		return is_used(table, column->field);
	case KSPAN_FIELD_OF(cancelled):
	case KSPAN_FIELD_OF(abandoned):
	case KSPAN_FIELD_IN_FLIGHT:
		if (!is_used(table, column->field))
			column->drop = KSPAN_DROP_FIRST;
		return is_used(table, KSPAN_FIELD_OF(cancelled)) ||
		       is_used(table, KSPAN_FIELD_OF(abandoned)) ||
		       is_used(table, KSPAN_FIELD_IN_FLIGHT);
	default:
		return true;
	}
}

/* The names of the columns that a query's tags have. They must outlast the table. */
struct tag_names {
	char of[KSPAN_MAX_TAGS][KSPAN_TAG_BYTES + sizeof("tag.")];
};

static void add_tag_columns(struct kspan_table *table, const struct kspan_query *query,
			    struct tag_names *names, bool is_text)
{
	for (size_t i = 0; i < query->nr_names; i++) {
		snprintf(names->of[i], sizeof(names->of[i]), "%s%s", is_text ? "" : "tag.",
			 query->names[i]);
		for (char *at = names->of[i]; is_text && *at; at++)
			*at = (char)toupper((unsigned char)*at);
		kspan_table_add(table, &(struct kspan_column){
			names->of[i], KSPAN_FIELD_TAG + (int)i, KSPAN_LAYOUT_KEEP_TAIL, 0
		}, 1);
	}
	if (query->adds_cpu)
		kspan_table_add(table, &(struct kspan_column){
			is_text ? "CPU" : cpu_key.name, KSPAN_FIELD_CPU, KSPAN_LAYOUT_LEFT, 0
		}, 1);
}

static void add_headings(struct kspan_table *table, const struct kspan_result *result,
			 const struct kspan_column *headings, size_t len, struct tag_names *names)
{
	for (size_t i = 0; i < len; i++) {
		struct kspan_column column = headings[i];

		if (column.field == KSPAN_FIELD_PART_NAME && result->summary->by == KSPAN_BY_TAGS)
			add_tag_columns(table, result->summary->query, names, true);
		else if (adapt(&column, table, result))
			kspan_table_add(table, &column, 1);
	}
}

static void put_histograms(struct kspan_rows *rows)
{
	const struct kspan_view *view = rows->view;

	for (bool first = true; kspan_rows_step(rows, first); first = false) {
		const struct kspan_entry *entry = kspan_rows_entry(rows);
		const struct kspan_site_info *site = entry->site;
		char name[KSPAN_PART_NAME_BYTES], part[2 * KSPAN_PART_NAME_BYTES] = "";
		char place[KSPAN_PLACE_BYTES], title[KSPAN_TITLE_BYTES];

		if (!kspan_rows_stats(rows)->in_buckets)
			continue;
		if (rows->part)
			snprintf(part, sizeof(part), " by %s: %s",
				 kspan_group_by_name(rows->result->summary->by),
				 kspan_rows_part_name(rows, name));
		fputc('\n', view->out);
		kspan_wrap(view, "%s (%s)%s", kspan_site_title(site, title, sizeof(title)),
			   kspan_site_place(site, place, sizeof(place)), part);
		kspan_histogram_text(view, kspan_rows_stats(rows));
	}
}

static void put_title(const struct kspan_view *view, const struct kspan_result *result, bool quiet)
{
	int64_t begin_ms = kspan_timespan_begin(result->when) / KSPAN_PS_PER_MS;
	int64_t end_ms = kspan_timespan_end(result->when) / KSPAN_PS_PER_MS;

	if (result->continues)
		fputc('\n', view->out);
	kspan_wrap(view, "%s from %" PRId64 ".%03d s to %" PRId64 ".%03d s%s",
		   result->kind == KSPAN_RESULT_INTERVAL ? "Interval" : "Total", begin_ms / 1000,
		   (int)(begin_ms % 1000), end_ms / 1000, (int)(end_ms % 1000),
		   quiet ? ": no spans" : "");
}

static void render_text(const struct kspan_view *view, const struct kspan_result *result)
{
	bool is_interval = result->kind == KSPAN_RESULT_INTERVAL;
	struct kspan_rows rows = {
		.view = view,
		.result = result,
		.skip_quiet = !view->shows_all &&
			      (is_interval || (view->width && result->kind == KSPAN_RESULT_TOTAL)),
	};
	size_t skipped = kspan_rows_count_skipped(rows);
	bool has_rows = kspan_rows_step(&rows, true);
	struct kspan_table table;
	struct tag_names names;

	kspan_rows_table(&rows, &table);
	if (result->kind == KSPAN_RESULT_SITES)
		add_headings(&table, result, list_headings, ARRAY_SIZE(list_headings), &names);
	else
		add_headings(&table, result, stats_headings, ARRAY_SIZE(stats_headings), &names);

	if (result->moment)
		kspan_moment_text(view, result->moment);
	if (is_interval || result->continues)
		put_title(view, result, !has_rows);
	if (has_rows)
		kspan_table_text(&table, view->out, view->width);
	if (view->histograms)
		put_histograms(&rows);
	if (is_interval)
		kspan_notes_breakdown(view, result);
	if (result->kind != KSPAN_RESULT_TOTAL)
		return;
	if (has_rows)
		fputc('\n', view->out);
	if (skipped)
		kspan_wrap(view, "Not shown: %zu site%s %s; add --all.", skipped,
			   kspan_plural(skipped),
			   kspan_query_narrows(result->summary->query) ? "with no such spans" :
									 "that never fired");
	kspan_notes_total(view, result, &table);
}

static void add_stats_keys(struct kspan_table *table, const struct kspan_view *view)
{
	kspan_table_add(table, stats_keys, ARRAY_SIZE(stats_keys));
	/* The columns above keep their places, and every later counter follows them. */
	for (int i = KSPAN_COUNTER(laps) + 1; i < (int)KSPAN_NR_COUNTERS; i++)
		kspan_table_add(table, &(struct kspan_column){ .name = kspan_counter_at(i)->name,
				.field = KSPAN_FIELD_COUNTER + i },
				kspan_counter_at(i)->of != KSPAN_OF_NESTING);
	kspan_table_add(table, later_keys, ARRAY_SIZE(later_keys));
	if (view->cycles)
		kspan_table_add(table, cycles_keys, ARRAY_SIZE(cycles_keys));
}

static void render_csv(const struct kspan_view *view, const struct kspan_result *result)
{
	struct kspan_rows rows = { .view = view, .result = result };
	struct kspan_table table;
	struct tag_names names;

	kspan_rows_table(&rows, &table);
	if (result->kind == KSPAN_RESULT_INTERVAL || result->continues)
		kspan_table_add(&table, series_keys, ARRAY_SIZE(series_keys));
	kspan_site_columns(&table);
	if (result->summary->by)
		kspan_table_add(&table, part_keys, ARRAY_SIZE(part_keys));
	if (result->summary->by == KSPAN_BY_TAGS)
		add_tag_columns(&table, result->summary->query, &names, false);
	if (result->kind == KSPAN_RESULT_SITES) {
		kspan_table_add(&table, state_keys, ARRAY_SIZE(state_keys));
		kspan_table_add(&table, list_keys, ARRAY_SIZE(list_keys));
	} else {
		add_stats_keys(&table, view);
	}
	if (kspan_group_by_needs_spans(result->summary->by))
		kspan_table_add(&table, &may_lack_key, 1);
	kspan_table_add(&table, &parent_key, result->kind != KSPAN_RESULT_SITES);
	kspan_table_csv(&table, view->out, !result->continues);
}

static void put_json_row(struct kspan_json *json, const struct kspan_table *table)
{
	const struct kspan_rows *rows = table->cursor;

	kspan_table_json_row(table, json);
	if (rows->view->histograms)
		kspan_histogram_json(json, rows->view->clock, kspan_rows_stats(rows));
}

static void put_json_parts(struct kspan_json *json, struct kspan_rows *rows)
{
	struct kspan_table table;

	kspan_rows_table(rows, &table);
	kspan_table_add(&table, part_keys, ARRAY_SIZE(part_keys));
	if (rows->result->summary->by == KSPAN_BY_TAGS) {
		kspan_table_add(&table, &tags_key, 1);
		kspan_table_add(&table, &cpu_key, rows->result->summary->query->adds_cpu);
	}
	add_stats_keys(&table, rows->view);
	kspan_table_add(&table, &may_lack_key, 1);

	kspan_json_begin_array(json, "parts");
	while (rows->part < kspan_rows_entry(rows)->nr_parts) {
		kspan_rows_step(rows, false);
		kspan_json_begin_object(json, NULL);
		put_json_row(json, &table);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

/* It is what --by was given. */
static void put_json_by(struct kspan_json *json, const struct kspan_summary *summary)
{
	const struct kspan_query *query = summary->query;
	char text[KSPAN_TAGS_TEXT_BYTES], *at = text;

	if (summary->by != KSPAN_BY_TAGS) {
		kspan_json_string(json, "by", kspan_group_by_name(summary->by));
		return;
	}
	for (size_t i = 0; i < query->nr_names; i++)
		at = stpcpy(stpcpy(at, i ? "," : ""), query->names[i]);
	stpcpy(at, query->adds_cpu ? ",cpu" : "");
	kspan_json_string(json, "by", text);
}

void kspan_result_json(struct kspan_json *json, const struct kspan_view *view,
		       const struct kspan_result *result)
{
	struct kspan_rows rows = { .view = view, .result = result };
	struct kspan_table table;

	kspan_rows_table(&rows, &table);
	kspan_site_columns(&table);
	kspan_table_add(&table, state_keys, ARRAY_SIZE(state_keys));
	if (result->kind == KSPAN_RESULT_SITES)
		kspan_table_add(&table, list_keys, ARRAY_SIZE(list_keys));
	else
		add_stats_keys(&table, view);
	kspan_table_add(&table, &parent_key, result->kind != KSPAN_RESULT_SITES);
	if (kspan_query_asks_of(result->summary->query, KSPAN_SUBJECT_TAG))
		kspan_table_add(&table, &unknown_tags_key, 1);

	kspan_json_u64(json, "format", KSPAN_JSON_FORMAT);
	if (!kspan_timespan_is_empty(result->when)) {
		kspan_json_s64(json, "begin_ps", result->when.begin);
		kspan_json_s64(json, "duration_ps", result->when.duration);
	}
	if (result->summary->by)
		put_json_by(json, result->summary);
	if (result->filter.has_threshold)
		kspan_json_s64(json, "slower_than_ps", result->filter.slower_than_ps);
	if (result->filter.sample > 1)
		kspan_json_u64(json, "sample", result->filter.sample);
	if (result->info || result->from_events) {
		kspan_json_bool(json, "from_events", result->from_events);
		kspan_json_u64(json, "events_lost", result->lost);
	}
	if (result->info)
		kspan_run_info_json(json, result->info);
	kspan_clock_json(json, view->clock);
	kspan_json_begin_array(json, "sites");
	for (bool first = true; kspan_rows_step(&rows, first); first = false) {
		kspan_json_begin_object(json, NULL);
		put_json_row(json, &table);
		if (result->summary->by)
			put_json_parts(json, &rows);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	if (result->pending)
		kspan_pending_json(json, view, result->summary, result->pending);
	if (result->moment)
		kspan_moment_json(json, result->moment);
	if (result->budgets)
		kspan_budgets_json(json, result->budgets);
}

static void render_json(const struct kspan_view *view, const struct kspan_result *result)
{
	static const char *const types[] = {
		[KSPAN_RESULT_SITES] = "sites",
		[KSPAN_RESULT_TOTAL] = "total",
		[KSPAN_RESULT_INTERVAL] = "interval",
	};
	struct kspan_json json = { .out = view->out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", types[result->kind]);
	kspan_result_json(&json, view, result);
	kspan_json_end_object(&json);
}

void kspan_result_render(const struct kspan_view *view, const struct kspan_result *result)
{
	if (view->format == KSPAN_FORMAT_JSON)
		render_json(view, result);
	else if (view->format == KSPAN_FORMAT_CSV)
		render_csv(view, result);
	else
		render_text(view, result);
}

struct kspan_result kspan_result_of(const struct kspan_input *input)
{
	return (struct kspan_result){
		.kind = KSPAN_RESULT_TOTAL,
		.summary = &input->summary,
		.when = kspan_input_when(input),
		.filter = input->info->filter,
		.info = input->source->replay ? input->info : NULL,
		.from_events = input->from_events,
		.lost = input->lost,
		.pending = &input->pending,
	};
}
