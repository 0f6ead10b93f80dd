// SPDX-License-Identifier: GPL-2.0
#include "render/outliers.h"

#include <inttypes.h>
#include <string.h>

#include "core/macros.h"
#include "render/events.h"
#include "render/figure.h"
#include "render/meanwhile.h"
#include "render/pending.h"
#include "render/run_info.h"
#include "render/stats_table.h"
#include "render/why.h"
#include "render/wrap.h"

#define MAX_INDENT	8
#define REMARKS_BYTES	(KSPAN_REMARKS_BYTES + 32)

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
	return kspan_figure_text(view, kspan_u128_from(cycles), text);
}

static const char *remarks_of(const struct kspan_span *span, char text[REMARKS_BYTES])
{
	size_t len = strlen(kspan_span_remarks(span, text));

	if (span->laps)
		snprintf(text + len, REMARKS_BYTES - len, " [%" PRIu64 " lap%s]", span->laps,
			 kspan_plural(span->laps));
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
	const struct kspan_site_info *site = inner->site;
	char message[KSPAN_MESSAGE_BYTES], remarks[REMARKS_BYTES];
	bool named;

	if (inner->event.type == KSPAN_EVENT_SPAN) {
		snprintf(text, room, "%*s%s%s", indent, "", site->label,
			 remarks_of(&inner->event.span, remarks));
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
	if (!kspan_span_has_track(&slow->span) && !(slow->span.flags & KSPAN_SPAN_CROSSED))
		kspan_wrap(view, "It has no one thread, so nothing is inside it.");
	else if (slow->nr_inside)
		kspan_table_text(&table, view->out, view->width);
	if (slow->spans_left_out)
		kspan_wrap(view, "Left out: %" PRIu64 " span%s, none longer than those shown.",
			   slow->spans_left_out, kspan_plural(slow->spans_left_out));
	if (slow->lines_left_out)
		kspan_wrap(view, "Left out: %" PRIu64 " earlier log line%s.", slow->lines_left_out,
			   kspan_plural(slow->lines_left_out));
}

static const struct kspan_site_info *site_of(const struct kspan_outliers *outliers,
					     const struct kspan_span *span)
{
	return kspan_input_site(outliers->input, span->site);
}

/* Says which span the @nth chosen one is, and where its time went if that is known. */
static void put_outlier_text(const struct kspan_view *view, const struct kspan_outliers *outliers,
			     size_t nth, uint64_t rank)
{
	char length[KSPAN_FIGURE_BYTES], end[KSPAN_FIGURE_BYTES], remarks[REMARKS_BYTES];
	const struct kspan_stack *stack = outliers->chosen.spans[nth].stack;
	const struct kspan_span *span = &outliers->chosen.spans[nth].span;
	const struct kspan_site_info *site = site_of(outliers, span);
	char place[KSPAN_PLACE_BYTES], who[KSPAN_WRITER_NAME_BYTES], number[24] = "";
	const bool is_open = !nth && outliers->lead_is_open;

	kspan_figure_moment(view->clock, outliers->input->info->begin.cycles, kspan_span_end(span),
			    end);
	if (rank)
		snprintf(number, sizeof(number), "#%" PRIu64 " ", rank);
	kspan_wrap(view, "%s%s %s:%s (%s)%s", number, length_of(view, span->cycles, length),
		   site->module, site->label, kspan_site_place(site, place, sizeof(place)),
		   remarks_of(span, remarks));
	if (span->flags & KSPAN_SPAN_SUBMITTED && span->flags & KSPAN_SPAN_CROSSED)
		kspan_wrap(view, "Submitted on cpu%u %s %s.", span->submitter.cpu,
			   span->submitter.context == KSPAN_CONTEXT_TASK ? "by" : "in",
			   kspan_writer_name(&span->submitter, who));
	if (is_open)
		kspan_wrap(view, "It was still open when the capture was written.");
	else
		kspan_wrap(view, "Ended at %s s on cpu%u, in %s%s context.", end, span->writer.cpu,
			   kspan_writer_name(&span->writer, who),
			   span->writer.context == KSPAN_CONTEXT_TASK ? ", task" : "");
	for (size_t at = 0; stack && at < stack->bytes; at += strlen(stack->frames + at) + 1)
		kspan_wrap(view, "%s %s", at ? "from" : "Stack:", stack->frames + at);
	if (span->stack && !stack)
		kspan_wrap(view, "There were too many stacks to keep this one.");
	if (outliers->split.nr_spans)
		kspan_why_text(view, &outliers->split, &outliers->split.spans[nth]);
	kspan_meanwhile_text(view, &outliers->meanwhile, nth, span);
}

/* The same, as members of an open object. */
static void put_outlier_json(struct kspan_json *json, struct kspan_event_row *row,
			     const struct kspan_outliers *outliers, size_t nth)
{
	const struct kspan_slow *slow = &outliers->chosen.spans[nth];
	const struct kspan_event event = { .type = KSPAN_EVENT_SPAN, .span = slow->span };

	kspan_event_row_set(row, site_of(outliers, &slow->span), &event);
	kspan_event_row_json(row, json, slow->stack, false);
	if (outliers->split.nr_spans)
		kspan_why_json(json, &row->info->clock, &outliers->split,
			       &outliers->split.spans[nth]);
	kspan_meanwhile_json(json, row, &outliers->meanwhile, nth);
}

void kspan_outlier_text(const struct kspan_view *view, const struct kspan_outliers *outliers,
			size_t nth, uint64_t rank)
{
	put_outlier_text(view, outliers, nth, rank);
	put_inside_text(view, &outliers->chosen.spans[nth]);
}

static void put_slowest_text(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	const struct kspan_slowest *chosen = &outliers->chosen;
	const struct kspan_input *input = outliers->input;

	for (size_t i = 0; i < chosen->nr_spans; i++) {
		kspan_outlier_text(view, outliers, i, i + 1);
		fputc('\n', view->out);
	}

	kspan_wrap(view, "The slowest %zu of %" PRIu64 " selected span%s.", chosen->nr_spans,
		   chosen->offered, kspan_plural(chosen->offered));
	if (input->lost_by_the_end)
		kspan_wrap(view, "The stream lost %" PRIu64 ", so a slower one may be missing.",
			   input->lost_by_the_end);
	if (kspan_filter_thins(&input->info->filter))
		kspan_wrap(view, "Only spans that passed --slower-than or --sample are here.");
	kspan_query_text(view, input->selection.query);
	kspan_run_info_text(view, input->info);
	kspan_clock_text(view);
	kspan_pending_notes(view, &input->summary, &input->pending);
}

static void put_inside_json(struct kspan_json *json, struct kspan_event_row *row,
			    const struct kspan_outliers *outliers, const struct kspan_slow *slow)
{
	kspan_json_bool(json, "one_thread", kspan_span_has_track(&slow->span));
	kspan_json_u64(json, "spans_left_out", slow->spans_left_out);
	kspan_json_u64(json, "lines_left_out", slow->lines_left_out);

	kspan_json_begin_array(json, "inside");
	for (size_t i = 0; i < slow->nr_inside; i++) {
		const struct kspan_event *event = &slow->inside[i].event;
		uint64_t stack = event->type == KSPAN_EVENT_SPAN ? event->span.stack : 0;

		kspan_json_begin_object(json, NULL);
		kspan_json_u64(json, "depth", slow->inside[i].depth);
		kspan_event_row_set(row, slow->inside[i].site, event);
		kspan_event_row_json(row, json, kspan_stack_cache_find(&outliers->stacks, stack),
				     false);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

void kspan_outlier_json(struct kspan_json *json, const char *key,
			const struct kspan_outliers *outliers, size_t nth)
{
	struct kspan_event_row row;

	kspan_event_row_init(&row, outliers->input->info);
	kspan_json_begin_object(json, key);
	put_outlier_json(json, &row, outliers, nth);
	put_inside_json(json, &row, outliers, &outliers->chosen.spans[nth]);
	kspan_json_end_object(json);
}

static void put_slowest_json(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	const struct kspan_result result = kspan_result_of(outliers->input);
	struct kspan_json json = { .out = view->out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "slowest");
	kspan_result_json(&json, view, &result);
	kspan_json_u64(&json, "count", outliers->chosen.offered);
	kspan_json_u64(&json, "lost", outliers->input->lost_by_the_end);

	kspan_json_begin_array(&json, "spans");
	for (size_t i = 0; i < outliers->chosen.nr_spans; i++)
		kspan_outlier_json(&json, NULL, outliers, i);
	kspan_json_end_array(&json);
	kspan_json_end_object(&json);
}

void kspan_slowest_render(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	(view->format == KSPAN_FORMAT_JSON ? put_slowest_json : put_slowest_text)(view, outliers);
}

static void put_why_text(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	bool has_threshold = outliers->input->info->filter.has_threshold;
	const struct kspan_time_split *split = &outliers->split;

	for (size_t i = 0, rank = 0; i < split->nr_spans; i++) {
		rank = i && split->spans[i].span.site == split->spans[i - 1].span.site ? rank + 1 :
											 1;
		put_outlier_text(view, outliers, i, rank);
		fputc('\n', view->out);
	}

	kspan_clock_text(view);
	if (outliers->left_out)
		kspan_wrap(view, "Left out: %" PRIu64 " more %s.", outliers->left_out,
			   has_threshold ? "that passed the threshold" :
			   "of the slowest, since there are too many sites; select fewer");
	if (!split->nr_sums && kspan_query_narrows(outliers->input->selection.query))
		kspan_wrap(view, "No span met --where%s.",
			   has_threshold ? " and the threshold" : "");
	else if (!split->nr_sums)
		kspan_wrap(view, has_threshold ? "No span was slower than the threshold." :
						 "No span ended in the run.");
	for (size_t i = 0; i < split->nr_sums; i++)
		kspan_why_verdict(view, split, site_of(outliers, &split->sums[i].span),
				  &split->sums[i]);
	kspan_pending_notes(view, &outliers->input->summary, &outliers->input->pending);
}

static void put_json_lines(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	struct kspan_json json = { .out = view->out };
	struct kspan_event_row row;

	kspan_event_row_init(&row, outliers->input->info);
	for (size_t i = 0; i < outliers->split.nr_spans; i++) {
		kspan_json_begin_object(&json, NULL);
		put_outlier_json(&json, &row, outliers, i);
		kspan_json_end_object(&json);
	}
}

static void put_why_json(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	struct kspan_result result = kspan_result_of(outliers->input);
	const struct kspan_time_split *split = &outliers->split;
	struct kspan_json json = { .out = view->out };

	result.info = outliers->input->info;
	put_json_lines(view, outliers);
	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "left_out", outliers->left_out);
	kspan_json_begin_array(&json, "explained");
	for (size_t i = 0; i < split->nr_sums; i++) {
		kspan_json_begin_object(&json, NULL);
		kspan_json_u64(&json, "site", split->sums[i].span.site);
		kspan_json_u64(&json, "count", split->sums[i].nr_summed);
		kspan_why_json(&json, view->clock, split, &split->sums[i]);
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_result_json(&json, view, &result);
	kspan_json_end_object(&json);
}

void kspan_why_render(const struct kspan_view *view, const struct kspan_outliers *outliers)
{
	(view->format == KSPAN_FORMAT_JSON ? put_why_json : put_why_text)(view, outliers);
}

void kspan_why_render_batch(const struct kspan_view *view, const struct kspan_outliers *batch,
			    uint64_t nr_before)
{
	if (view->format == KSPAN_FORMAT_JSON)
		return put_json_lines(view, batch);
	for (size_t i = 0; i < batch->split.nr_spans; i++) {
		put_outlier_text(view, batch, i, nr_before + i + 1);
		fputc('\n', view->out);
	}
}
