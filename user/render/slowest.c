// SPDX-License-Identifier: GPL-2.0
#include "render/slowest.h"

#include <inttypes.h>
#include <string.h>

#include "core/array.h"
#include "render/events.h"
#include "render/facts.h"
#include "render/figure.h"
#include "render/prose.h"
#include "render/trust.h"
#include "render/why.h"

#define MAX_INDENT	8
#define TAGS_BYTES	128

enum field { AFTER, TIME, WHAT, PLACE };

struct cursor {
	const struct kspan_view *view;
	const struct kspan_slow *slow;
	size_t at;
};

static const struct kspan_column headings[] = {
	{ "AFTER", AFTER, KSPAN_LAYOUT_RIGHT, 0 },
	{ "TIME", TIME, KSPAN_LAYOUT_RIGHT, 0 },
	{ "INSIDE", WHAT, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "FILE:LINE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 1 },
};

static const char *length_of(const struct kspan_view *view, uint64_t cycles,
			     char text[KSPAN_FIGURE_BYTES])
{
	return kspan_figure_text(view, kspan_wide_from(cycles), text);
}

static const char *tags_of(const struct kspan_span *span, char text[TAGS_BYTES])
{
	FILE *out = fmemopen(memset(text, 0, TAGS_BYTES), TAGS_BYTES - 1, "w");

	if (!out)
		return "";
	kspan_log_span_tags(out, span);
	if (span->laps)
		fprintf(out, " [%" PRIu64 " lap%s]", span->laps, kspan_plural(span->laps));
	fclose(out);
	return text;
}

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->at = first ? 0 : cursor->at + 1;
	return cursor->at < cursor->slow->nr_inside;
}

static void describe(const struct kspan_inner *inner, char *text, size_t room)
{
	int indent = 2 * (inner->depth < MAX_INDENT ? (int)inner->depth : MAX_INDENT);
	const struct kspan_line *line = &inner->event.line;
	const struct kspan_site *site = inner->site;
	char message[KSPAN_MESSAGE_BYTES], tags[TAGS_BYTES];
	bool named;

	if (inner->event.type == KSPAN_EVENT_SPAN) {
		snprintf(text, room, "%*s%s%s", indent, "", site->label,
			 tags_of(&inner->event.span, tags));
		return;
	}
	named = *line->name && site->log_type != KSPAN_LOG_ALLOC;
	snprintf(text, room, "%*s%s: %s%s%s%s%s", indent, "", kspan_site_level_name(site),
		 kspan_log_message(site, line, message), line->truncated ? " [truncated]" : "",
		 named ? " [" : "", named ? line->name : "", named ? "]" : "");
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_inner *inner = &cursor->slow->inside[cursor->at];

	if (field == AFTER)
		length_of(cursor->view, kspan_inner_begin(inner) - cursor->slow->span.begin,
			  cell->buffer);
	else if (field == WHAT)
		describe(inner, cell->buffer, sizeof(cell->buffer));
	else if (field == PLACE)
		kspan_site_place(inner->site, cell->buffer, sizeof(cell->buffer));
	else if (inner->event.type == KSPAN_EVENT_SPAN)
		length_of(cursor->view, inner->event.span.cycles, cell->buffer);
	else
		return;
	kspan_cell_text(cell, cell->buffer);
}

static void put_inside_text(const struct kspan_view *view, const struct kspan_slow *slow)
{
	struct cursor cursor = { .view = view, .slow = slow };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };

	kspan_table_add(&table, headings, ARRAY_SIZE(headings));
	if (!kspan_span_has_track(&slow->span))
		kspan_prose(view, "It has no one thread, so nothing is inside it.");
	else if (slow->nr_inside)
		kspan_table_text(&table, view->out, view->width);
	if (slow->spans_left_out)
		kspan_prose(view, "Left out: %" PRIu64 " span%s, none longer than those shown.",
			    slow->spans_left_out, kspan_plural(slow->spans_left_out));
	if (slow->lines_left_out)
		kspan_prose(view, "Left out: %" PRIu64 " earlier log line%s.", slow->lines_left_out,
			    kspan_plural(slow->lines_left_out));
}

void kspan_slow_heading(const struct kspan_view *view, const struct kspan_facts *facts,
			const struct kspan_site *site, const struct kspan_span *span,
			const struct kspan_stack *stack, size_t rank)
{
	char length[KSPAN_FIGURE_BYTES], end[KSPAN_FIGURE_BYTES], tags[TAGS_BYTES];
	char place[KSPAN_PLACE_BYTES];

	kspan_figure_moment(view->clock, facts->begin.cycles, kspan_span_end(span), end);
	kspan_prose(view, "#%zu %s %s:%s (%s)%s", rank, length_of(view, span->cycles, length),
		    site->module, site->label, kspan_site_place(site, place, sizeof(place)),
		    tags_of(span, tags));
	kspan_prose(view, "Ended at %s s on cpu%u, in %s/%u, %s context.", end,
		    span->writer.cpu, span->writer.comm, span->writer.tid,
		    kspan_context_name(span->writer.context));
	for (size_t at = 0; stack && at < stack->bytes; at += strlen(stack->frames + at) + 1)
		kspan_prose(view, "%s %s", at ? "from" : "Stack:", stack->frames + at);
	if (span->stack && !stack)
		kspan_prose(view, "There were too many stacks to keep this one.");
}

static void put_text(const struct kspan_view *view, const struct kspan_slowest *slowest,
		     const struct kspan_why *why, const struct kspan_result *result)
{
	for (size_t i = 0; i < slowest->nr_spans; i++) {
		const struct kspan_slow *slow = &slowest->spans[i];

		kspan_slow_heading(view, result->facts,
				   kspan_summary_site(result->summary, slow->span.site),
				   &slow->span, slow->stack, i + 1);
		if (why)
			kspan_why_text(view, why, &why->spans[i]);
		put_inside_text(view, slow);
		fputc('\n', view->out);
	}
	kspan_prose(view, "The slowest %zu of %" PRIu64 " selected span%s.", slowest->nr_spans,
		    slowest->offered, kspan_plural(slowest->offered));
	if (slowest->lost)
		kspan_prose(view, "The stream lost %" PRIu64 ", so a slower one may be missing.",
			    slowest->lost);
	if (slowest->thinned)
		kspan_prose(view, "Only spans that passed --slower-than or --sample are here.");
	kspan_facts_text(view, result->facts);
	kspan_trust_text(view);
}

static void put_slow_json(struct kspan_json *json, struct kspan_event_row *row,
			  const struct kspan_site *site, const struct kspan_slow *slow)
{
	const struct kspan_event event = { .type = KSPAN_EVENT_SPAN, .span = slow->span };

	kspan_event_row_set(row, site, &event);
	kspan_table_json_row(&row->table, json);
	kspan_stack_json(json, slow->stack);
	kspan_json_bool(json, "one_thread", kspan_span_has_track(&slow->span));
	kspan_json_u64(json, "spans_left_out", slow->spans_left_out);
	kspan_json_u64(json, "lines_left_out", slow->lines_left_out);
	kspan_json_begin_array(json, "inside");
	for (size_t i = 0; i < slow->nr_inside; i++) {
		kspan_json_begin_object(json, NULL);
		kspan_json_u64(json, "depth", slow->inside[i].depth);
		kspan_event_row_set(row, slow->inside[i].site, &slow->inside[i].event);
		kspan_table_json_row(&row->table, json);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

static void put_json(const struct kspan_view *view, const struct kspan_slowest *slowest,
		     const struct kspan_why *why, const struct kspan_result *result)
{
	struct kspan_json json = { .out = view->out };
	struct kspan_event_row row;

	kspan_event_row_init(&row, result->facts);
	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "slowest");
	kspan_result_json(&json, view, result);
	kspan_json_u64(&json, "count", slowest->offered);
	kspan_json_u64(&json, "lost", slowest->lost);
	kspan_json_begin_array(&json, "spans");
	for (size_t i = 0; i < slowest->nr_spans; i++) {
		const struct kspan_slow *slow = &slowest->spans[i];

		kspan_json_begin_object(&json, NULL);
		put_slow_json(&json, &row, kspan_summary_site(result->summary, slow->span.site),
			      slow);
		if (why)
			kspan_why_json(&json, view->clock, why, &why->spans[i]);
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_json_end_object(&json);
}

void kspan_slowest_render(const struct kspan_view *view, const struct kspan_slowest *slowest,
			  const struct kspan_why *why, const struct kspan_result *result)
{
	(view->format == KSPAN_FORMAT_JSON ? put_json : put_text)(view, slowest, why, result);
}
