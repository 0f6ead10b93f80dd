// SPDX-License-Identifier: GPL-2.0
/* The timeline's data. Times count from the slow span's begin, so that doubles hold them. */
#include <inttypes.h>

#include "render/events.h"
#include "render/html/writer.h"
#include "render/why.h"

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
static void put_span(struct kspan_html_writer *writer, const struct kspan_timeline *timeline,
		     const struct kspan_span *span)
{
	char text[KSPAN_TAGS_TEXT_BYTES];

	if (kspan_site_nests(kspan_html_mention(writer, span->site)))
		put_who(writer, &span->writer);
	kspan_json_u64(&writer->json, "cpu", span->writer.cpu);
	put_offset(writer, "at", timeline, span->begin);
	kspan_html_time(writer, "extent", kspan_u128_from(span->extent));
	if (span->cycles != span->extent)
		kspan_html_time(writer, "length", kspan_u128_from(span->cycles));
	if (span->flags & KSPAN_SPAN_BYTES)
		kspan_json_u64(&writer->json, "bytes", span->value);
	else if (span->flags & KSPAN_SPAN_VALUE)
		kspan_html_text(writer, "value", "0x%" PRIx64, span->value);
	if (span->tags)
		kspan_html_text(writer, "tags", "%s", kspan_tags_text(span->tags, text));
	if (span->flags & KSPAN_SPAN_SUBMITTED)
		kspan_html_text(writer, "submitter", "%s",
				kspan_writer_name(&span->submitter, text));
}

/* Writes a log line, as members of an open object. */
static void put_line(struct kspan_html_writer *writer, const struct kspan_timeline *timeline,
		     const struct kspan_line *line)
{
	const struct kspan_site_info *site = kspan_html_mention(writer, line->site);
	char message[KSPAN_MESSAGE_BYTES], tags[KSPAN_MESSAGE_BYTES];

	put_who(writer, &line->writer);
	put_offset(writer, "at", timeline, line->at);
	kspan_html_text(writer, "text", "%s%s", kspan_log_message(site, line, message),
			kspan_line_remarks(site, line, tags));
}

static void put_nearby(struct kspan_html_writer *writer, const char *key, size_t bytes,
		       const struct kspan_timeline *timeline, const struct kspan_nearby *nearby)
{
	kspan_html_begin_array(writer, key, bytes);
	for (size_t i = 0; i < nearby->len && kspan_html_has_room(writer); i++) {
		const struct kspan_event *event = &nearby->items[i].event;

		kspan_json_begin_object(&writer->json, NULL);
		if (event->type == KSPAN_EVENT_LOG)
			put_line(writer, timeline, &event->line);
		else
			put_span(writer, timeline, &event->span);
		kspan_json_end_object(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

static void put_why(struct kspan_html_writer *writer, const struct kspan_explained *span)
{
	struct kspan_json *json = &writer->json;
	char text[KSPAN_CAUSE_BYTES];

	kspan_json_begin_object(json, "why");
	kspan_json_string(json, "unexplained", span->unexplained);
	kspan_json_bool(json, "of_submitter", kspan_explained_is_of_submitter(span));
	kspan_json_begin_object(json, "shares");
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		kspan_json_s64(json, kspan_share_name(share),
			       kspan_explained_ps(span, share, writer->clock));
	kspan_json_end_object(json);

	kspan_json_u64(json, "nr_stretches", span->nr_stretches + span->stretches_left_out);
	kspan_html_begin_array(writer, "stretches", KSPAN_HTML_WHY_BYTES);
	for (size_t i = 0; i < span->nr_stretches && kspan_html_has_room(writer); i++) {
		const struct kspan_stretch *stretch = &span->stretches[i];

		kspan_json_begin_object(json, NULL);
		kspan_json_string(json, "share", kspan_share_name(stretch->cause.share));
		kspan_html_time(writer, "at", kspan_u128_from(stretch->offset));
		kspan_html_time(writer, "extent", kspan_u128_from(stretch->cause.cycles));
		kspan_html_text(writer, "text", "%.160s",
				kspan_cause_text(&writer->html->timelines.outliers.split,
						 &stretch->cause, text));
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

static void put_timeline(struct kspan_html_writer *writer, const struct kspan_timeline *timeline)
{
	const struct kspan_timelines *all = &writer->html->timelines;
	uint64_t origin = writer->html->result.info->begin.cycles;
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_html_text(writer, "origin", "%" PRId64,
			kspan_clock_offset_ps(writer->clock, origin, timeline->slow.begin));
	put_offset(writer, "from", timeline, timeline->slow.begin + timeline->when.begin);
	put_offset(writer, "to", timeline,
		   timeline->slow.begin + kspan_timespan_end(timeline->when));
	if (timeline == all->items && all->outliers.has_lead)
		put_offset(writer, "trigger", timeline, writer->html->result.info->trigger.at);

	kspan_json_begin_object(json, "slow");
	put_span(writer, timeline, &timeline->slow);
	kspan_json_end_object(json);
	if (all->outliers.split.nr_spans)
		put_why(writer, &all->outliers.split.spans[timeline - all->items]);

	kspan_json_u64(json, "nr_spans", timeline->spans.seen);
	put_nearby(writer, "spans", KSPAN_HTML_SPANS_BYTES, timeline, &timeline->spans);
	kspan_json_u64(json, "nr_lines", timeline->lines.seen);
	put_nearby(writer, "lines", KSPAN_HTML_LINES_BYTES, timeline, &timeline->lines);
	kspan_json_end_object(json);
}

void kspan_html_timelines(struct kspan_html_writer *writer)
{
	kspan_json_begin_array(&writer->json, "timelines");
	for (size_t i = 0; i < writer->html->timelines.len; i++)
		put_timeline(writer, &writer->html->timelines.items[i]);
	kspan_json_end_array(&writer->json);
}
