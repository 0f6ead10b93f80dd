// SPDX-License-Identifier: GPL-2.0
#include "render/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "render/escape.h"
#include "render/events.h"
#include "render/figure.h"
#include "render/wrap.h"

struct so_far {
	struct kspan_u128 sum_cycles;
	uint64_t max_cycles;
	uint64_t count;
};

static uint64_t origin_of(const struct kspan_log *log)
{
	return log->row.info->begin.cycles;
}

static void put_stamp(const struct kspan_log *log, uint64_t cycles, unsigned int cpu)
{
	char text[KSPAN_FIGURE_BYTES];

	fprintf(log->view->out, "%s cpu%u ",
		kspan_figure_moment(log->view->clock, origin_of(log), cycles, text), cpu);
}

static void put_head(const struct kspan_log *log, uint64_t cycles,
		     const struct kspan_writer *writer, const struct kspan_site_info *site)
{
	FILE *out = log->view->out;
	char place[KSPAN_PLACE_BYTES];

	put_stamp(log, cycles, writer->cpu);
	kspan_escape_text(out, writer->comm);
	fprintf(out, "/%u ", writer->tid);
	kspan_escape_text(out, kspan_site_place(site, place, sizeof(place)));
	fputs("] ", out);
}

static void put_tail(FILE *out, const struct kspan_writer *writer, bool late)
{
	if (writer->context != KSPAN_CONTEXT_TASK)
		fprintf(out, " [%s]", kspan_context_name(writer->context));
	fputs(late ? " [late]\n" : "\n", out);
}

/* A request's line begins with its submitter. This names the other end, unless the tail does. */
static void put_other_end(FILE *out, const struct kspan_span *span)
{
	bool by_task = span->submitter.context == KSPAN_CONTEXT_TASK;
	char who[KSPAN_WRITER_NAME_BYTES];

	if (!(span->flags & KSPAN_SPAN_SUBMITTED) || !(span->flags & KSPAN_SPAN_CROSSED) ||
	    (by_task && span->writer.context != KSPAN_CONTEXT_TASK))
		return;
	fputs(by_task ? " [ended by " : " [submitted in ", out);
	kspan_escape_text(out, kspan_writer_name(by_task ? &span->writer : &span->submitter, who));
	fputc(']', out);
}

static void put_span_text(const struct kspan_log *log, const struct kspan_site_info *site,
			  const struct kspan_span *span, bool late)
{
	const struct so_far *so_far = kspan_idmap_get(&log->so_far, span->site);
	const struct kspan_stack *stack = kspan_stack_cache_find(&log->stacks, span->stack);
	const char *bound = kspan_filter_thins(&log->row.info->filter) || log->lost ? ">=" : "";
	char length[KSPAN_FIGURE_BYTES], sum[KSPAN_FIGURE_BYTES], max[KSPAN_FIGURE_BYTES];
	const struct kspan_view *view = log->view;
	struct kspan_writer head = *kspan_span_owner(span);
	char remarks[KSPAN_REMARKS_BYTES];
	FILE *out = view->out;

	if (head.context != KSPAN_CONTEXT_TASK)
		head = span->writer;
	head.cpu = span->writer.cpu;
	put_head(log, kspan_span_end(span), &head, site);
	if (kspan_site_is_stage(site)) {
		kspan_escape_text(out, site->scope_label);
		fputs(" > ", out);
	}
	kspan_escape_text(out, site->label);
	fprintf(out, " time: %s", kspan_figure_text(view, kspan_u128_from(span->cycles), length));
	if (span->laps)
		fprintf(out, " in %" PRIu64 " lap%s over %s", span->laps, kspan_plural(span->laps),
			kspan_figure_text(view, kspan_u128_from(span->extent), length));
	fprintf(out, " (cumulative: %s%s, max: %s%s, #called: %s%" PRIu64 ")", bound,
		kspan_figure_text(view, so_far->sum_cycles, sum), bound,
		kspan_figure_text(view, kspan_u128_from(so_far->max_cycles), max), bound,
		so_far->count);
	kspan_escape_text(out, kspan_span_remarks(span, remarks));
	put_other_end(out, span);
	put_tail(out, &span->writer, late);
	if (stack)
		kspan_stack_text(out, stack);
	else if (span->stack)
		fputs("    (too many stacks to keep this one)\n", out);
}

static void put_line_text(const struct kspan_log *log, const struct kspan_site_info *site,
			  const struct kspan_line *line, bool late)
{
	FILE *out = log->view->out;
	char text[KSPAN_MESSAGE_BYTES];

	put_head(log, line->at, &line->writer, site);
	kspan_escape_text(out, site->function);
	fprintf(out, "() %s: ", kspan_site_level_name(site));
	kspan_escape_text(out, kspan_log_message(site, line, text));
	kspan_escape_text(out, kspan_line_remarks(site, line, text));
	put_tail(out, &line->writer, late);
}

static void put_lost(const struct kspan_log *log, const struct kspan_lost *lost)
{
	struct kspan_json json = { .out = log->view->out };

	if (log->view->format != KSPAN_FORMAT_JSON) {
		const char *plural = kspan_plural(lost->count);

		put_stamp(log, lost->at, lost->cpu);
		fprintf(log->view->out, "lost %" PRIu64 " span%s", lost->count, plural);
		if (log->has_log_sites)
			fprintf(log->view->out, " or log line%s", plural);
		fputc('\n', log->view->out);
		return;
	}
	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "lost");
	kspan_json_u64(&json, "cpu", lost->cpu);
	kspan_json_u64(&json, "count", lost->count);
	kspan_json_s64(&json, "begin_ps",
		       kspan_clock_offset_ps(log->view->clock, origin_of(log), lost->at));
	if (log->view->monotonic)
		kspan_json_s64(&json, "begin_monotonic_ns",
			       kspan_monotonic_at(log->view->monotonic, lost->at));
	kspan_json_end_object(&json);
}

static void put_json(struct kspan_log *log, const struct kspan_site_info *site,
		     const struct kspan_event *event, bool late)
{
	uint64_t stack = event->type == KSPAN_EVENT_SPAN ? event->span.stack : 0;
	struct kspan_json json = { .out = log->view->out };

	kspan_event_row_set(&log->row, site, event);
	kspan_json_begin_object(&json, NULL);
	kspan_event_row_json(&log->row, &json, kspan_stack_cache_find(&log->stacks, stack), late);
	kspan_json_end_object(&json);
}

static int count_span(struct kspan_log *log, const struct kspan_span *span)
{
	struct so_far *so_far = kspan_idmap_provide(&log->so_far, span->site, sizeof(*so_far));

	if (!so_far)
		return -ENOMEM;
	so_far->sum_cycles = kspan_u128_add(so_far->sum_cycles, kspan_u128_from(span->cycles));
	if (span->cycles > so_far->max_cycles)
		so_far->max_cycles = span->cycles;
	so_far->count++;
	log->delivered++;
	return 0;
}

static int add_span_or_line(struct kspan_log *log, const struct kspan_event *event, bool late)
{
	bool is_span = event->type == KSPAN_EVENT_SPAN;
	const struct kspan_entry *entry =
		kspan_idmap_get(&log->sites->by_id, is_span ? event->span.site : event->line.site);

	if (!entry || (!is_span && !kspan_site_is_log(entry->site)))
		return -EBADMSG;
	if (is_span && count_span(log, &event->span))
		return -ENOMEM;
	log->lines += !is_span;
	if (log->muted) {
		log->skipped++;
		return 0;
	}

	log->late += late;
	if (log->view->format == KSPAN_FORMAT_JSON)
		put_json(log, entry->site, event, late);
	else if (is_span)
		put_span_text(log, entry->site, &event->span, late);
	else
		put_line_text(log, entry->site, &event->line, late);
	return 0;
}

int kspan_log_add(struct kspan_log *log, const struct kspan_event *event, bool late)
{
	if (event->type == KSPAN_EVENT_SPAN || event->type == KSPAN_EVENT_LOG)
		return add_span_or_line(log, event, late);
	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stack_cache_add(&log->stacks, &event->stack);
	if (event->type == KSPAN_EVENT_SITE)
		log->has_log_sites |= kspan_site_is_log(&event->site);
	if (event->type == KSPAN_EVENT_LOST) {
		log->lost += event->lost.count;
		if (!log->muted)
			put_lost(log, &event->lost);
	}
	return 0;
}

/* A gap does not say what it held, so a window counts all its losses as spans. */
static struct kspan_stream_counts spans_of(const struct kspan_result *total)
{
	struct kspan_stream_counts spans = kspan_summary_spans(total->summary);

	if (total->from_events) {
		spans.count += total->lost;
		spans.lost = total->lost;
	}
	return spans;
}

static void close_text(const struct kspan_log *log, const struct kspan_result *total)
{
	struct kspan_stream_counts spans = spans_of(total);
	struct kspan_stream_counts lines = kspan_summary_lines(total->summary);
	const struct kspan_view *view = log->view;

	if (log->delivered || log->lines || log->lost)
		fputc('\n', view->out);
	kspan_result_render(view, total);
	kspan_wrap(view, "Stream: %" PRIu64 " delivered, %" PRIu64 " lost, %" PRIu64
		   " filtered, %" PRIu64 " late.",
		   log->delivered, spans.lost, spans.filtered, log->late);
	if (lines.count)
		kspan_wrap(view, "Log lines: %" PRIu64 " delivered, %" PRIu64 " lost.",
			   log->lines, lines.lost);
}

static void close_json(const struct kspan_log *log, const struct kspan_result *total)
{
	struct kspan_stream_counts spans = spans_of(total);
	struct kspan_stream_counts lines = kspan_summary_lines(total->summary);
	struct kspan_json json = { .out = log->view->out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "count", spans.count);
	kspan_json_u64(&json, "delivered", log->delivered);
	kspan_json_u64(&json, "lost", spans.lost);
	kspan_json_u64(&json, "filtered", spans.filtered);
	kspan_json_u64(&json, "late", log->late);
	kspan_json_begin_object(&json, "lines");
	kspan_json_u64(&json, "count", lines.count);
	kspan_json_u64(&json, "delivered", log->lines);
	kspan_json_u64(&json, "lost", lines.lost);
	kspan_json_end_object(&json);
	kspan_result_json(&json, log->view, total);
	kspan_json_end_object(&json);
}

void kspan_log_close(const struct kspan_log *log, const struct kspan_result *total)
{
	if (log->view->format == KSPAN_FORMAT_JSON)
		close_json(log, total);
	else
		close_text(log, total);
}

void kspan_log_init(struct kspan_log *log, const struct kspan_view *view,
		    const struct kspan_run_info *info, const struct kspan_summary *sites)
{
	*log = (struct kspan_log){ .view = view, .sites = sites };
	kspan_event_row_init(&log->row, info);
	kspan_event_row_add_monotonic(&log->row, view->monotonic);
}

void kspan_log_destroy(struct kspan_log *log)
{
	kspan_idmap_clear(&log->so_far, free);
	kspan_stack_cache_clear(&log->stacks);
}
