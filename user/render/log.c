// SPDX-License-Identifier: GPL-2.0
#include "render/log.h"

#include <inttypes.h>
#include <string.h>

#include "render/escape.h"
#include "render/events.h"
#include "render/figure.h"
#include "render/prose.h"

static int64_t offset_ps(const struct kspan_log *log, uint64_t cycles)
{
	return kspan_clock_offset_ps(log->view->clock, log->origin, cycles);
}

static void put_stamp(const struct kspan_log *log, uint64_t cycles, unsigned int cpu)
{
	char text[KSPAN_FIGURE_BYTES];

	fprintf(log->view->out, "%s cpu%u ",
		kspan_figure_moment(log->view->clock, log->origin, cycles, text), cpu);
}

static void put_head(const struct kspan_log *log, uint64_t cycles,
		     const struct kspan_writer *writer, const struct kspan_site *site)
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

static bool has_migrated(const struct kspan_span *span)
{
	return (span->flags & KSPAN_SPAN_BEGIN_CPU) && span->begin_cpu != span->writer.cpu;
}

void kspan_log_span_tags(FILE *out, const struct kspan_span *span)
{
	bool one_thread = span->flags & KSPAN_SPAN_ONE_THREAD;

	if (span->flags & KSPAN_SPAN_VALUE)
		fprintf(out, " [value 0x%" PRIx64 "]", span->value);
	if (has_migrated(span))
		fprintf(out, " [from cpu%u]", span->begin_cpu);
	if (one_thread && (span->flags & KSPAN_SPAN_SLEPT))
		fputs(" [slept]", out);
	if (one_thread && (span->flags & KSPAN_SPAN_PREEMPTED))
		fputs(" [preempted]", out);
	if (span->flags & KSPAN_SPAN_CROSSED)
		fputs(" [crossed]", out);
}

static void put_stack_text(FILE *out, const struct kspan_stack *stack)
{
	for (size_t at = 0; at < stack->bytes; at += strlen(stack->frames + at) + 1) {
		fputs("    ", out);
		kspan_escape_text(out, stack->frames + at);
		fputc('\n', out);
	}
}

static void put_span_text(const struct kspan_log *log, const struct kspan_span *span, bool late)
{
	const struct kspan_site_tally *so_far = kspan_tally_of(&log->tally, span->site);
	const struct kspan_stack *stack = kspan_stacks_find(&log->stacks, span->stack);
	const char *bound = log->thinned || log->tally.lost ? ">=" : "";
	char length[KSPAN_FIGURE_BYTES], sum[KSPAN_FIGURE_BYTES], max[KSPAN_FIGURE_BYTES];
	const struct kspan_view *view = log->view;
	FILE *out = view->out;

	put_head(log, kspan_span_end(span), &span->writer, so_far->site);
	kspan_escape_text(out, so_far->site->label);
	fprintf(out, " time: %s", kspan_figure_text(view, kspan_wide_from(span->cycles), length));
	if (span->laps)
		fprintf(out, " in %" PRIu64 " lap%s over %s", span->laps, kspan_plural(span->laps),
			kspan_figure_text(view, kspan_wide_from(span->extent), length));
	fprintf(out, " (cumulative: %s%s, max: %s%s, #called: %s%" PRIu64 ")", bound,
		kspan_figure_text(view, so_far->sum_cycles, sum), bound,
		kspan_figure_text(view, kspan_wide_from(so_far->max_cycles), max), bound,
		so_far->count);
	kspan_log_span_tags(out, span);
	put_tail(out, &span->writer, late);
	if (stack)
		put_stack_text(out, stack);
	else if (span->stack)
		fputs("    (too many stacks to keep this one)\n", out);
}

static void begin_json(struct kspan_json *json, const char *type, const struct kspan_site *site,
		       const struct kspan_writer *writer)
{
	kspan_json_begin_object(json, NULL);
	kspan_json_string(json, "type", type);
	kspan_json_u64(json, "site", site->id);
	kspan_json_string(json, "module", site->module);
	kspan_json_string(json, "label", site->label);
	if (kspan_site_is_probe(site)) {
		kspan_json_null(json, "file");
		kspan_json_null(json, "line");
	} else {
		kspan_json_string(json, "file", site->file);
		kspan_json_u64(json, "line", site->line);
	}
	kspan_json_string(json, "function", site->function);
	kspan_json_u64(json, "cpu", writer->cpu);
	kspan_json_u64(json, "tid", writer->tid);
	kspan_json_string(json, "comm", writer->comm);
	kspan_json_string(json, "context", kspan_context_name(writer->context));
}

static void put_u64_if(struct kspan_json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		kspan_json_u64(json, key, value);
	else
		kspan_json_null(json, key);
}

static void put_bool_if(struct kspan_json *json, const char *key, bool known, bool value)
{
	if (known)
		kspan_json_bool(json, key, value);
	else
		kspan_json_null(json, key);
}

static void put_span_json(const struct kspan_log *log, const struct kspan_span *span, bool late)
{
	const struct kspan_site *site = kspan_tally_of(&log->tally, span->site)->site;
	bool has_begin_cpu = span->flags & KSPAN_SPAN_BEGIN_CPU;
	bool one_thread = span->flags & KSPAN_SPAN_ONE_THREAD;
	struct kspan_json json = { .out = log->view->out };
	char value[sizeof("0x") + 16];

	snprintf(value, sizeof(value), "0x%" PRIx64, span->value);
	begin_json(&json, "span", site, &span->writer);
	kspan_json_string(&json, "kind", kspan_site_kind_name(site));
	put_u64_if(&json, "begin_cpu", has_begin_cpu, span->begin_cpu);
	kspan_json_u64(&json, "cycles", span->cycles);
	kspan_json_s64(&json, "begin_ps", offset_ps(log, span->begin));
	kspan_figure_json(&json, "duration_ps", log->view->clock, kspan_wide_from(span->cycles));
	kspan_figure_json(&json, "extent_ps", log->view->clock, kspan_wide_from(span->extent));
	put_u64_if(&json, "laps", span->laps, span->laps);
	kspan_json_string(&json, "value", span->flags & KSPAN_SPAN_VALUE ? value : NULL);
	put_bool_if(&json, "migrated", has_begin_cpu, has_migrated(span));
	put_bool_if(&json, "slept", one_thread, span->flags & KSPAN_SPAN_SLEPT);
	put_bool_if(&json, "preempted", one_thread, span->flags & KSPAN_SPAN_PREEMPTED);
	kspan_json_bool(&json, "crossed", span->flags & KSPAN_SPAN_CROSSED);
	kspan_stack_json(&json, kspan_stacks_find(&log->stacks, span->stack));
	kspan_json_bool(&json, "late", late);
	kspan_json_end_object(&json);
}

const char *kspan_log_message(const struct kspan_site *site, const struct kspan_line *line,
			      char text[KSPAN_MESSAGE_BYTES])
{
	if (site->log_type != KSPAN_LOG_ALLOC)
		return line->text;
	snprintf(text, KSPAN_MESSAGE_BYTES, "%" PRIu64 " bytes from %s for %s", line->number,
		 line->name, line->text);
	return text;
}

const char *kspan_log_line_tags(const struct kspan_site *site, const struct kspan_line *line,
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

static void put_line_text(const struct kspan_log *log, const struct kspan_line *line, bool late)
{
	const struct kspan_site *site = kspan_tally_of(&log->tally, line->site)->site;
	FILE *out = log->view->out;
	char text[KSPAN_MESSAGE_BYTES];

	put_head(log, line->at, &line->writer, site);
	kspan_escape_text(out, site->function);
	fprintf(out, "() %s: ", kspan_site_level_name(site));
	kspan_escape_text(out, kspan_log_message(site, line, text));
	kspan_escape_text(out, kspan_log_line_tags(site, line, text));
	put_tail(out, &line->writer, late);
}

static void put_line_json(const struct kspan_log *log, const struct kspan_line *line, bool late)
{
	const struct kspan_site *site = kspan_tally_of(&log->tally, line->site)->site;
	bool is_error = site->log_type == KSPAN_LOG_ERROR;
	bool is_alloc = site->log_type == KSPAN_LOG_ALLOC;
	struct kspan_json json = { .out = log->view->out };
	char text[KSPAN_MESSAGE_BYTES];

	begin_json(&json, "log", site, &line->writer);
	kspan_json_s64(&json, "begin_ps", offset_ps(log, line->at));
	kspan_json_string(&json, "level", kspan_site_level_name(site));
	kspan_json_string(&json, "message", kspan_log_message(site, line, text));
	kspan_json_bool(&json, "truncated", line->truncated);
	if (is_error)
		kspan_json_s64(&json, "code", (int64_t)line->number);
	else
		kspan_json_null(&json, "code");
	kspan_json_string(&json, "code_name", is_error && *line->name ? line->name : NULL);
	kspan_json_string(&json, "status", site->log_type == KSPAN_LOG_STATE ? line->name : NULL);
	kspan_json_string(&json, "allocator", is_alloc ? line->name : NULL);
	kspan_json_string(&json, "purpose", is_alloc ? line->text : NULL);
	put_u64_if(&json, "size", is_alloc, line->number);
	kspan_json_bool(&json, "late", late);
	kspan_json_end_object(&json);
}

static void put_lost(const struct kspan_log *log, const struct kspan_lost *lost)
{
	struct kspan_json json = { .out = log->view->out };

	if (log->view->format != KSPAN_FORMAT_JSON) {
		const char *plural = kspan_plural(lost->count);

		put_stamp(log, lost->at, lost->cpu);
		fprintf(log->view->out, "lost %" PRIu64 " span%s", lost->count, plural);
		if (log->tally.has_log_sites)
			fprintf(log->view->out, " or log line%s", plural);
		fputc('\n', log->view->out);
		return;
	}
	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "lost");
	kspan_json_u64(&json, "cpu", lost->cpu);
	kspan_json_u64(&json, "count", lost->count);
	kspan_json_s64(&json, "begin_ps", offset_ps(log, lost->at));
	kspan_json_end_object(&json);
}

int kspan_log_add(struct kspan_log *log, const struct kspan_event *event, bool late)
{
	bool is_json = log->view->format == KSPAN_FORMAT_JSON;
	int err = kspan_tally_add(&log->tally, event);

	if (err)
		return err;
	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stacks_add(&log->stacks, &event->stack);
	if (event->type == KSPAN_EVENT_LOST && !log->muted)
		put_lost(log, &event->lost);
	if (event->type != KSPAN_EVENT_SPAN && event->type != KSPAN_EVENT_LOG)
		return 0;
	if (log->muted) {
		log->skipped++;
		return 0;
	}

	log->late += late;
	if (event->type == KSPAN_EVENT_SPAN)
		(is_json ? put_span_json : put_span_text)(log, &event->span, late);
	else
		(is_json ? put_line_json : put_line_text)(log, &event->line, late);
	return 0;
}

/* A gap does not say what it held, so a window lays all its losses to the spans. */
static struct kspan_books spans_of(const struct kspan_result *total)
{
	struct kspan_books spans = kspan_summary_spans(total->summary);

	if (total->from_events) {
		spans.count += total->lost;
		spans.lost = total->lost;
	}
	return spans;
}

static void close_text(const struct kspan_log *log, const struct kspan_result *total)
{
	struct kspan_books spans = spans_of(total);
	struct kspan_books lines = kspan_summary_lines(total->summary);
	const struct kspan_view *view = log->view;

	if (log->tally.delivered || log->tally.lines || log->tally.lost)
		fputc('\n', view->out);
	kspan_result_render(view, total);
	kspan_prose(view, "Stream: %" PRIu64 " delivered, %" PRIu64 " lost, %" PRIu64
		    " filtered, %" PRIu64 " late.",
		    log->tally.delivered, spans.lost, spans.filtered, log->late);
	if (lines.count)
		kspan_prose(view, "Log lines: %" PRIu64 " delivered, %" PRIu64 " lost.",
			    log->tally.lines, lines.lost);
}

static void close_json(const struct kspan_log *log, const struct kspan_result *total)
{
	struct kspan_books spans = spans_of(total);
	struct kspan_books lines = kspan_summary_lines(total->summary);
	struct kspan_json json = { .out = log->view->out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "count", spans.count);
	kspan_json_u64(&json, "delivered", log->tally.delivered);
	kspan_json_u64(&json, "lost", spans.lost);
	kspan_json_u64(&json, "filtered", spans.filtered);
	kspan_json_u64(&json, "late", log->late);
	kspan_json_begin_object(&json, "lines");
	kspan_json_u64(&json, "count", lines.count);
	kspan_json_u64(&json, "delivered", log->tally.lines);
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

void kspan_log_destroy(struct kspan_log *log)
{
	kspan_tally_clear(&log->tally);
	kspan_stacks_clear(&log->stacks);
}
