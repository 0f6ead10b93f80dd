// SPDX-License-Identifier: GPL-2.0
/* The timeline's data. Times count from the slow span's begin, so that doubles hold them. */
#include <inttypes.h>

#include "render/events.h"
#include "render/html/report.h"
#include "render/outliers.h"
#include "render/why.h"

#define FULL_BYTES	100000		/* the most for one timeline */
#define LEAST_BYTES	6000

/* The timeline that is being written. */
struct cursor {
	struct kspan_html *html;
	const struct kspan_timeline *timeline;
	size_t nth;
};

static void put_offset(struct kspan_html_writer *writer, const char *key,
		       const struct kspan_timeline *timeline, uint64_t cycles)
{
	kspan_json_s64(&writer->json, key,
		       kspan_clock_offset_ps(writer->clock, timeline->slow.begin, cycles));
}

static void put_who(struct kspan_html_writer *writer, const struct kspan_writer *who)
{
	const char *context = kspan_context_name(who->context);

	if (kspan_track_is_cpu(who))
		kspan_html_text(writer, "who", "cpu%u %s", who->cpu, context);
	else if (who->context == KSPAN_CONTEXT_TASK)
		kspan_html_text(writer, "who", "%s/%u", who->comm, who->tid);
	else
		kspan_html_text(writer, "who", "%s/%u %s", who->comm, who->tid, context);
}

/* Writes a span, as members of an open object. */
static void put_span(struct kspan_html_writer *writer, const struct cursor *at,
		     const struct kspan_span *span)
{
	char text[KSPAN_WRITER_NAME_BYTES];

	if (kspan_site_nests(kspan_html_mention(writer, at->html, span->site)))
		put_who(writer, &span->writer);
	kspan_json_u64(&writer->json, "cpu", span->writer.cpu);
	put_offset(writer, "at", at->timeline, span->begin);
	kspan_html_time(writer, "extent", kspan_u128_from(span->extent));
	if (span->cycles != span->extent)
		kspan_html_time(writer, "length", kspan_u128_from(span->cycles));
	if (span->flags & KSPAN_SPAN_BYTES)
		kspan_json_u64(&writer->json, "bytes", span->value);
	else if (span->flags & KSPAN_SPAN_VALUE)
		kspan_html_text(writer, "value", "0x%" PRIx64, span->value);
	kspan_html_tags(writer, span->tags);
	if (span->flags & KSPAN_SPAN_SUBMITTED)
		kspan_html_text(writer, "submitter", "%s",
				kspan_writer_name(&span->submitter, text));
}

/* Writes a log line, as members of an open object. */
static void put_line(struct kspan_html_writer *writer, const struct cursor *at,
		     const struct kspan_line *line)
{
	const struct kspan_site_info *site = kspan_html_mention(writer, at->html, line->site);
	char message[KSPAN_MESSAGE_BYTES], tags[KSPAN_MESSAGE_BYTES];

	put_who(writer, &line->writer);
	put_offset(writer, "at", at->timeline, line->at);
	kspan_html_text(writer, "text", "%s%s", kspan_log_message(site, line, message),
			kspan_line_remarks(site, line, tags));
}

static void put_nearby(struct kspan_html_writer *writer, const char *key, size_t bytes,
		       const struct cursor *at, const struct kspan_nearby *nearby)
{
	const size_t limit = kspan_html_begin_array(writer, key, bytes);

	for (size_t i = 0; i < nearby->len && kspan_html_is_under(writer, limit); i++) {
		const struct kspan_event *event = &nearby->items[i].event;

		kspan_json_begin_object(&writer->json, NULL);
		if (event->type == KSPAN_EVENT_LOG)
			put_line(writer, at, &event->line);
		else
			put_span(writer, at, &event->span);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

static void put_why(struct kspan_html_writer *writer, const struct cursor *at, size_t bytes)
{
	const struct kspan_time_split *split = &at->html->timelines.outliers.split;
	const struct kspan_explained *span = &split->spans[at->nth];
	struct kspan_json *json = &writer->json;
	char text[KSPAN_CAUSE_BYTES];
	size_t limit;

	kspan_json_begin_object(json, "why");
	kspan_json_string(json, "unexplained", span->unexplained);
	kspan_json_bool(json, "of_submitter", kspan_explained_is_of_submitter(span));
	kspan_json_begin_object(json, "shares");
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		kspan_json_s64(json, kspan_share_name(share),
			       kspan_explained_ps(span, share, writer->clock));
	kspan_json_end_object(json);

	kspan_json_u64(json, "nr_stretches", span->nr_stretches + span->stretches_left_out);
	limit = kspan_html_begin_array(writer, "stretches", bytes);
	for (size_t i = 0; i < span->nr_stretches && kspan_html_is_under(writer, limit); i++) {
		const struct kspan_stretch *stretch = &span->stretches[i];

		kspan_json_begin_object(json, NULL);
		kspan_json_string(json, "share", kspan_share_name(stretch->cause.share));
		kspan_html_time(writer, "at", kspan_u128_from(stretch->offset));
		kspan_html_time(writer, "extent", kspan_u128_from(stretch->cause.cycles));
		kspan_html_text(writer, "text", "%.160s",
				kspan_cause_text(split, &stretch->cause, text));
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

static void put_account(const struct kspan_view *view, const void *self)
{
	const struct cursor *at = self;

	kspan_outlier_text(view, &at->html->timelines.outliers, at->nth, 0);
}

static void put_timeline(struct kspan_html_writer *writer, const struct cursor *at, size_t bytes)
{
	const struct kspan_outliers *outliers = &at->html->timelines.outliers;
	const size_t limit = kspan_html_written(writer) + bytes;
	const struct kspan_run_info *info = at->html->result.info;
	const struct kspan_timeline *timeline = at->timeline;
	const uint64_t begin = timeline->slow.begin;
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_html_text(writer, "origin", "%" PRId64,
			kspan_clock_offset_ps(writer->clock, info->begin.cycles, begin));
	kspan_html_text(writer, "end", "%" PRId64,
			kspan_clock_offset_ps(writer->clock, info->begin.cycles,
					      kspan_span_end(&timeline->slow)));
	put_offset(writer, "from", timeline, begin + timeline->when.begin);
	put_offset(writer, "to", timeline, begin + kspan_timespan_end(timeline->when));
	if (!at->nth && outliers->has_lead)
		put_offset(writer, "trigger", timeline, info->trigger.at);
	kspan_json_bool(json, "is_open", !at->nth && outliers->lead_is_open);
	kspan_json_bool(json, "has_stack", outliers->chosen.spans[at->nth].stack);

	kspan_json_begin_object(json, "slow");
	put_span(writer, at, &timeline->slow);
	kspan_json_end_object(json);
	kspan_html_lines(writer, "account", bytes * 2 / 3, put_account, at);
	if (outliers->split.nr_spans)
		put_why(writer, at, bytes / 6);

	kspan_json_u64(json, "nr_lines", timeline->lines.seen);
	put_nearby(writer, "lines", bytes / 6, at, &timeline->lines);
	kspan_json_u64(json, "nr_spans", timeline->spans.seen);
	put_nearby(writer, "spans", kspan_html_is_under(writer, limit) ? limit - writer->bytes : 0,
		   at, &timeline->spans);
	kspan_json_end_object(json);
}

/* The first few may take up to half of @bytes, and the others share what those have left. */
void kspan_html_timelines(struct kspan_html_writer *writer, struct kspan_html *html, size_t bytes)
{
	const size_t limit = kspan_html_begin_array(writer, "timelines", bytes);
	const struct kspan_timelines *all = &html->timelines;

	for (size_t i = 0; i < all->len && kspan_html_is_under(writer, limit); i++) {
		size_t share = i < KSPAN_FULL_TIMELINES ? bytes / 2 / KSPAN_FULL_TIMELINES :
							  (limit - writer->bytes) / (all->len - i);

		share = share < LEAST_BYTES ? LEAST_BYTES : share;
		put_timeline(writer, &(struct cursor){ html, &all->items[i], i },
			     share < FULL_BYTES ? share : FULL_BYTES);
	}
	kspan_json_end_array(&writer->json);
}
