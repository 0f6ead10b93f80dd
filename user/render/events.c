// SPDX-License-Identifier: GPL-2.0
#include "render/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/macros.h"
#include "render/escape.h"

enum field {
	TYPE, SITE, KIND, MODULE, LABEL, PATH, LINE, FUNCTION, CPU, TID, COMM, CONTEXT, BEGIN,
	DURATION, EXTENT, CYCLES, LAPS, VALUE, BEGIN_CPU, SLEPT, PREEMPTED, CROSSED,
	LEVEL, MESSAGE, TRUNCATED, CODE, STATUS, MIGRATED, CODE_NAME, ALLOCATOR, PURPOSE, SIZE,
	TAGS, BYTES, SUBMIT_CPU, SUBMIT_TID, SUBMIT_COMM, SUBMIT_CONTEXT,
	BEGIN_MONOTONIC, END_MONOTONIC,
};

/* A new field goes at the end, so that the columns of CSV keep their places. */
static const char *const keys[] = {
	[TYPE] = "type",
	[SITE] = "site",
	[KIND] = "kind",
	[MODULE] = "module",
	[LABEL] = "label",
	[PATH] = "file",
	[LINE] = "line",
	[FUNCTION] = "function",
	[CPU] = "cpu",
	[TID] = "tid",
	[COMM] = "comm",
	[CONTEXT] = "context",
	[BEGIN] = "begin_ps",
	[DURATION] = "duration_ps",
	[EXTENT] = "extent_ps",
	[CYCLES] = "cycles",
	[LAPS] = "laps",
	[VALUE] = "value",
	[BEGIN_CPU] = "begin_cpu",
	[SLEPT] = "slept",
	[PREEMPTED] = "preempted",
	[CROSSED] = "crossed",
	[LEVEL] = "level",
	[MESSAGE] = "message",
	[TRUNCATED] = "truncated",
	[CODE] = "code",
	[STATUS] = "status",
	[MIGRATED] = "migrated",
	[CODE_NAME] = "code_name",
	[ALLOCATOR] = "allocator",
	[PURPOSE] = "purpose",
	[SIZE] = "size",
	[TAGS] = "tags",
	[BYTES] = "bytes",
	[SUBMIT_CPU] = "submit_cpu",
	[SUBMIT_TID] = "submit_tid",
	[SUBMIT_COMM] = "submit_comm",
	[SUBMIT_CONTEXT] = "submit_context",
};

static bool has_migrated(const struct kspan_span *span)
{
	return (span->flags & KSPAN_SPAN_BEGIN_CPU) && span->begin_cpu != span->writer.cpu;
}

static void fill_submitter(const struct kspan_writer *who, int field, struct kspan_cell *cell)
{
	if (field == SUBMIT_CPU)
		kspan_cell_u64(cell, who->cpu);
	else if (field == SUBMIT_CONTEXT)
		kspan_cell_text(cell, kspan_context_name(who->context));
	else if (field == SUBMIT_TID && who->context == KSPAN_CONTEXT_TASK)
		kspan_cell_u64(cell, who->tid);
	else if (field == SUBMIT_COMM && who->context == KSPAN_CONTEXT_TASK)
		kspan_cell_text(cell, who->comm);
}

static void fill_span(const struct kspan_event_row *row, int field, struct kspan_cell *cell)
{
	const struct kspan_span *span = &row->event->span;
	const struct kspan_clock *clock = &row->info->clock;
	bool one_thread = span->flags & KSPAN_SPAN_ONE_THREAD;

	if (field == DURATION) {
		kspan_cell_u128(cell, kspan_clock_sum_ps(clock, kspan_u128_from(span->cycles)));
	} else if (field == EXTENT) {
		kspan_cell_u128(cell, kspan_clock_sum_ps(clock, kspan_u128_from(span->extent)));
	} else if (field == CYCLES) {
		kspan_cell_u64(cell, span->cycles);
	} else if (field == LAPS && span->laps) {
		kspan_cell_u64(cell, span->laps);
	} else if (field == VALUE && (span->flags & KSPAN_SPAN_VALUE)) {
		snprintf(cell->buffer, sizeof(cell->buffer), "0x%" PRIx64, span->value);
		kspan_cell_text(cell, cell->buffer);
	} else if (field == BEGIN_CPU && (span->flags & KSPAN_SPAN_BEGIN_CPU)) {
		kspan_cell_u64(cell, span->begin_cpu);
	} else if (field == MIGRATED && (span->flags & KSPAN_SPAN_BEGIN_CPU)) {
		kspan_cell_bool(cell, has_migrated(span));
	} else if (field == SLEPT && one_thread) {
		kspan_cell_bool(cell, span->flags & KSPAN_SPAN_SLEPT);
	} else if (field == PREEMPTED && one_thread) {
		kspan_cell_bool(cell, span->flags & KSPAN_SPAN_PREEMPTED);
	} else if (field == CROSSED) {
		kspan_cell_bool(cell, span->flags & KSPAN_SPAN_CROSSED);
	} else if (field == TAGS) {
		kspan_cell_tags(cell, span->tags);
	} else if (field == BYTES && (span->flags & KSPAN_SPAN_BYTES)) {
		kspan_cell_u64(cell, span->value);
	} else if (span->flags & KSPAN_SPAN_SUBMITTED) {
		fill_submitter(&span->submitter, field, cell);
	}
}

static void fill_line(const struct kspan_event_row *row, int field, struct kspan_cell *cell)
{
	const struct kspan_line *line = &row->event->line;

	if (field == LEVEL && kspan_site_is_log(row->site))
		kspan_cell_text(cell, kspan_site_level_name(row->site));
	else if (field == MESSAGE)
		kspan_cell_text(cell, row->message);
	else if (field == TRUNCATED)
		kspan_cell_bool(cell, line->truncated);
	else if (field == CODE && row->site->log_type == KSPAN_LOG_ERROR)
		kspan_cell_s64(cell, (int64_t)line->number);
	else if ((field == STATUS && row->site->log_type == KSPAN_LOG_STATE) ||
		 (field == CODE_NAME && row->site->log_type == KSPAN_LOG_ERROR && *line->name))
		kspan_cell_text(cell, line->name);
	else if ((field == ALLOCATOR || field == PURPOSE) && row->site->log_type == KSPAN_LOG_ALLOC)
		kspan_cell_text(cell, field == ALLOCATOR ? line->name : line->text);
	else if (field == SIZE && row->site->log_type == KSPAN_LOG_ALLOC)
		kspan_cell_u64(cell, line->number);
}

static void fill(const void *cursor, int field, struct kspan_cell *cell)
{
	const struct kspan_event_row *row = cursor;
	const struct kspan_event *event = row->event;
	const struct kspan_site_info *site = row->site;
	bool is_span = event->type == KSPAN_EVENT_SPAN;
	const struct kspan_writer *writer = is_span ? &event->span.writer : &event->line.writer;
	uint64_t begin = is_span ? event->span.begin : event->line.at;

	switch (field) {
	case TYPE:
		return kspan_cell_text(cell, is_span ? "span" : "log");
	case SITE:
		return kspan_cell_u64(cell, site->id);
	case KIND:
		return kspan_cell_text(cell, kspan_site_kind_name(site));
	case MODULE:
		return kspan_cell_text(cell, site->module);
	case LABEL:
		return kspan_cell_text(cell, site->label);
	case PATH:
		if (!kspan_site_is_probe(site))
			kspan_cell_text(cell, site->file);
		return;
	case LINE:
		if (!kspan_site_is_probe(site))
			kspan_cell_u64(cell, site->line);
		return;
	case FUNCTION:
		return kspan_cell_text(cell, site->function);
	case CPU:
		return kspan_cell_u64(cell, writer->cpu);
	case TID:
		return kspan_cell_u64(cell, writer->tid);
	case COMM:
		return kspan_cell_text(cell, writer->comm);
	case CONTEXT:
		return kspan_cell_text(cell, kspan_context_name(writer->context));
	case BEGIN:
		return kspan_cell_s64(cell, kspan_clock_offset_ps(&row->info->clock,
								  row->info->begin.cycles, begin));
	case BEGIN_MONOTONIC:
		return kspan_cell_s64(cell, kspan_monotonic_at(row->monotonic, begin));
	case END_MONOTONIC:
		if (is_span)
			kspan_cell_s64(cell, kspan_monotonic_at(row->monotonic,
								kspan_span_end(&event->span)));
		return;
	default:
		return (is_span ? fill_span : fill_line)(row, field, cell);
	}
}

static bool step(void *cursor, bool first)
{
	return first && ((const struct kspan_event_row *)cursor)->event;
}

void kspan_event_row_init(struct kspan_event_row *row, const struct kspan_run_info *info)
{
	*row = (struct kspan_event_row){
		.table = { .cursor = row, .step = step, .fill = fill },
		.info = info,
	};
	for (int i = 0; i < (int)ARRAY_SIZE(keys); i++)
		kspan_table_add(&row->table, &(struct kspan_column){ .name = keys[i], .field = i },
				1);
}

void kspan_event_row_add_monotonic(struct kspan_event_row *row,
				   const struct kspan_monotonic *monotonic)
{
	static const struct kspan_column columns[] = {
		{ .name = "begin_monotonic_ns", .field = BEGIN_MONOTONIC },
		{ .name = "end_monotonic_ns", .field = END_MONOTONIC },
	};

	row->monotonic = monotonic;
	if (monotonic)
		kspan_table_add(&row->table, columns, ARRAY_SIZE(columns));
}

void kspan_event_row_set(struct kspan_event_row *row, const struct kspan_site_info *site,
			 const struct kspan_event *event)
{
	row->site = site;
	row->event = event;
	if (event->type == KSPAN_EVENT_LOG)
		row->message = kspan_log_message(site, &event->line, row->text);
}

void kspan_event_row_json(const struct kspan_event_row *row, struct kspan_json *json,
			  const struct kspan_stack *stack, bool late)
{
	kspan_table_json_row(&row->table, json);
	kspan_stack_json(json, stack);
	kspan_json_bool(json, "late", late);
}

void kspan_event_row_json_brief(const struct kspan_event_row *row, struct kspan_json *json)
{
	static const enum field brief[] = {
		PATH, LINE, CPU, BEGIN_CPU, TID, DURATION, LAPS, VALUE, SLEPT, PREEMPTED, LEVEL,
		TRUNCATED, CODE, STATUS, TAGS, BYTES, SUBMIT_TID, SUBMIT_COMM, SUBMIT_CONTEXT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(brief); i++) {
		struct kspan_cell cell;

		cell.type = KSPAN_CELL_NONE;
		fill(row, brief[i], &cell);
		if (cell.type != KSPAN_CELL_NONE && (cell.type != KSPAN_CELL_TAGS || cell.tags))
			kspan_cell_json(&cell, json, keys[brief[i]]);
	}
}

void kspan_stack_json(struct kspan_json *json, const struct kspan_stack *stack)
{
	if (stack) {
		kspan_json_begin_array(json, "stack");
		for (size_t at = 0; at < stack->bytes; at += strlen(stack->frames + at) + 1)
			kspan_json_string(json, NULL, stack->frames + at);
		kspan_json_end_array(json);
	} else {
		kspan_json_null(json, "stack");
	}
}

void kspan_stack_text(FILE *out, const struct kspan_stack *stack)
{
	for (size_t at = 0; at < stack->bytes; at += strlen(stack->frames + at) + 1) {
		fputs("    ", out);
		kspan_escape_text(out, stack->frames + at);
		fputc('\n', out);
	}
}

const char *kspan_writer_name(const struct kspan_writer *who, char text[KSPAN_WRITER_NAME_BYTES])
{
	if (who->context == KSPAN_CONTEXT_TASK)
		snprintf(text, KSPAN_WRITER_NAME_BYTES, "%s/%u", who->comm, who->tid);
	else
		snprintf(text, KSPAN_WRITER_NAME_BYTES, "%s", kspan_context_name(who->context));
	return text;
}

const char *kspan_span_remarks(const struct kspan_span *span, char text[KSPAN_REMARKS_BYTES])
{
	bool one_thread = span->flags & KSPAN_SPAN_ONE_THREAD;
	char tags[KSPAN_TAGS_TEXT_BYTES], *at = text;

	*at = '\0';
	if (span->tags)
		at += sprintf(at, " [%s]", kspan_tags_text(span->tags, tags));
	if (span->flags & KSPAN_SPAN_BYTES)
		at += sprintf(at, " [%" PRIu64 " bytes]", span->value);
	else if (span->flags & KSPAN_SPAN_VALUE)
		at += sprintf(at, " [value 0x%" PRIx64 "]", span->value);
	if (has_migrated(span))
		at += sprintf(at, " [from cpu%u]", span->begin_cpu);
	if (one_thread && (span->flags & KSPAN_SPAN_SLEPT))
		at = stpcpy(at, " [slept]");
	if (one_thread && (span->flags & KSPAN_SPAN_PREEMPTED))
		at = stpcpy(at, " [preempted]");
	if (span->flags & KSPAN_SPAN_CROSSED)
		stpcpy(at, " [crossed]");
	return text;
}

const char *kspan_log_message(const struct kspan_site_info *site, const struct kspan_line *line,
			      char text[KSPAN_MESSAGE_BYTES])
{
	if (site->log_type != KSPAN_LOG_ALLOC)
		return line->text;
	snprintf(text, KSPAN_MESSAGE_BYTES, "%" PRIu64 " bytes from %s for %s", line->number,
		 line->name, line->text);
	return text;
}

const char *kspan_line_remarks(const struct kspan_site_info *site, const struct kspan_line *line,
			       char text[KSPAN_MESSAGE_BYTES])
{
	const char *cut = line->truncated ? " [truncated]" : "";

	if (site->log_type == KSPAN_LOG_ERROR)
		snprintf(text, KSPAN_MESSAGE_BYTES, "%s [code %" PRId64 "%s%s]", cut,
			 (int64_t)line->number, *line->name ? ", " : "", line->name);
	else if (site->log_type == KSPAN_LOG_STATE)
		snprintf(text, KSPAN_MESSAGE_BYTES, "%s [status %s]", cut, line->name);
	else
		return cut;
	return text;
}
