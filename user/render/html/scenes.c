// SPDX-License-Identifier: GPL-2.0
/* The timeline's data. Times count from the slow span's begin, so that doubles hold them. */
#include <inttypes.h>

#include "render/html/writer.h"
#include "render/log.h"
#include "render/why.h"

static void put_offset(struct kspan_html_writer *writer, const char *key,
		       const struct kspan_scene *scene, uint64_t cycles)
{
	kspan_json_s64(&writer->json, key,
		       kspan_clock_offset_ps(writer->clock, scene->slow.begin, cycles));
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

/* Its members. */
static void put_span(struct kspan_html_writer *writer, const struct kspan_scene *scene,
		     const struct kspan_span *span)
{
	if (kspan_site_nests(kspan_html_mention(writer, span->site)))
		put_who(writer, &span->writer);
	kspan_json_u64(&writer->json, "cpu", span->writer.cpu);
	put_offset(writer, "at", scene, span->begin);
	kspan_html_time(writer, "extent", kspan_wide_from(span->extent));
	if (span->cycles != span->extent)
		kspan_html_time(writer, "length", kspan_wide_from(span->cycles));
	if (span->flags & KSPAN_SPAN_VALUE)
		kspan_html_text(writer, "value", "0x%" PRIx64, span->value);
}

/* Likewise. */
static void put_line(struct kspan_html_writer *writer, const struct kspan_scene *scene,
		     const struct kspan_line *line)
{
	const struct kspan_site *site = kspan_html_mention(writer, line->site);
	char message[KSPAN_MESSAGE_BYTES], tags[KSPAN_MESSAGE_BYTES];

	put_who(writer, &line->writer);
	put_offset(writer, "at", scene, line->at);
	kspan_html_text(writer, "text", "%s%s", kspan_log_message(site, line, message),
			kspan_log_line_tags(site, line, tags));
}

static void put_sights(struct kspan_html_writer *writer, const char *key, size_t bytes,
		       const struct kspan_scene *scene, const struct kspan_sights *sights)
{
	kspan_html_begin_array(writer, key, bytes);
	for (size_t i = 0; i < sights->len && kspan_html_has_room(writer); i++) {
		const struct kspan_event *event = &sights->items[i].event;

		kspan_json_begin_object(&writer->json, NULL);
		if (event->type == KSPAN_EVENT_LOG)
			put_line(writer, scene, &event->line);
		else
			put_span(writer, scene, &event->span);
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
		kspan_html_time(writer, "at", kspan_wide_from(stretch->offset));
		kspan_html_time(writer, "extent", kspan_wide_from(stretch->cause.cycles));
		kspan_html_text(writer, "text", "%.160s",
				kspan_cause_text(&writer->html->why, &stretch->cause, text));
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}

static void put_scene(struct kspan_html_writer *writer, const struct kspan_scene *scene)
{
	uint64_t origin = writer->html->result.facts->begin.cycles;
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_html_text(writer, "origin", "%" PRId64,
			kspan_clock_offset_ps(writer->clock, origin, scene->slow.begin));
	put_offset(writer, "from", scene, scene->begin);
	put_offset(writer, "to", scene, scene->begin + scene->extent);

	kspan_json_begin_object(json, "slow");
	put_span(writer, scene, &scene->slow);
	kspan_json_end_object(json);
	if (writer->html->why.nr_spans)
		put_why(writer, &writer->html->why.spans[scene - writer->html->scenes]);

	kspan_json_u64(json, "nr_spans", scene->spans.seen);
	put_sights(writer, "spans", KSPAN_HTML_SPANS_BYTES, scene, &scene->spans);
	kspan_json_u64(json, "nr_lines", scene->lines.seen);
	put_sights(writer, "lines", KSPAN_HTML_LINES_BYTES, scene, &scene->lines);
	kspan_json_end_object(json);
}

void kspan_html_scenes(struct kspan_html_writer *writer)
{
	kspan_json_begin_array(&writer->json, "scenes");
	for (size_t i = 0; i < writer->html->nr_scenes; i++)
		put_scene(writer, &writer->html->scenes[i]);
	kspan_json_end_array(&writer->json);
}
