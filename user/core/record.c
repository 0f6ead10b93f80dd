// SPDX-License-Identifier: GPL-2.0
#include "core/record.h"

#include <errno.h>
#include <string.h>

#include <uapi/kspan_hist.h>

/* A string that lies whole in the record, after its @fixed_bytes; or NULL. */
static const char *string_at(const void *record, size_t fixed_bytes, size_t at)
{
	const struct kspan_rec *rec = record;
	const char *bytes = record;

	if (at < fixed_bytes || at >= rec->size)
		return NULL;
	return memchr(bytes + at, '\0', rec->size - at) ? bytes + at : NULL;
}

static bool decode_site(const struct kspan_site_rec *rec, size_t size, struct kspan_site *site)
{
	if (size < sizeof(*rec))
		return false;
	*site = (struct kspan_site){
		.module = string_at(rec, sizeof(*rec), rec->module_at),
		.label = string_at(rec, sizeof(*rec), rec->label_at),
		.file = string_at(rec, sizeof(*rec), rec->file_at),
		.function = string_at(rec, sizeof(*rec), rec->function_at),
		.in_flight = rec->in_flight,
		.id = rec->id,
		.line = rec->line,
		.flags = rec->flags,
		.kind = rec->kind,
		.detail = rec->detail,
		.log_type = rec->log_type,
	};
	return site->module && site->label && site->file && site->function;
}

static bool decode_stats(const struct kspan_stats_rec *rec, size_t size,
			 struct kspan_counted *counted)
{
	if (size < sizeof(*rec))
		return false;
	*counted = (struct kspan_counted){
		.counts = &rec->counts,
		.nr_buckets = rec->nr_buckets,
		.site = rec->site,
		.cpu = rec->cpu,
	};
	if (!rec->nr_buckets)
		return true;
	if (rec->buckets_at < sizeof(*rec) || rec->buckets_at % KSPAN_RECORD_ALIGN ||
	    rec->buckets_at + rec->nr_buckets * sizeof(struct kspan_bucket) > size)
		return false;

	counted->buckets = (const void *)((const char *)rec + rec->buckets_at);
	for (uint32_t i = 0; i < counted->nr_buckets; i++)
		if (counted->buckets[i].index >= KSPAN_HIST_BUCKETS)
			return false;
	return true;
}

static inline bool decode_span(const struct kspan_span_rec *rec, size_t size,
			       struct kspan_span *span)
{
	if (size < sizeof(*rec))
		return false;
	span->begin = rec->begin;
	span->cycles = rec->cycles;
	span->extent = rec->extent;
	span->value = rec->value;
	span->laps = rec->laps;
	span->stack = rec->stack;
	span->writer = rec->writer;
	span->writer.comm[KSPAN_COMM_BYTES - 1] = '\0';
	span->site = rec->site;
	span->begin_cpu = rec->begin_cpu;
	span->flags = rec->flags;
	return true;
}

static bool decode_stack(const struct kspan_stack_rec *rec, size_t size, struct kspan_stack *stack)
{
	if (size < sizeof(*rec))
		return false;
	*stack = (struct kspan_stack){ .id = rec->id, .frames = "", .nr_frames = rec->nr_frames };
	for (uint32_t i = 0; i < stack->nr_frames; i++) {
		const char *frame = string_at(rec, sizeof(*rec), rec->frames_at + stack->bytes);

		if (!frame)
			return false;
		if (!i)
			stack->frames = frame;
		stack->bytes += strlen(frame) + 1;
	}
	return true;
}

static bool decode_log(const struct kspan_log_rec *rec, size_t size, struct kspan_line *line)
{
	if (size < sizeof(*rec))
		return false;
	*line = (struct kspan_line){
		.at = rec->at,
		.number = rec->number,
		.text = string_at(rec, sizeof(*rec), rec->text_at),
		.name = string_at(rec, sizeof(*rec), rec->name_at),
		.writer = rec->writer,
		.site = rec->site,
		.truncated = rec->flags & KSPAN_LOG_TRUNCATED,
	};
	line->writer.comm[KSPAN_COMM_BYTES - 1] = '\0';
	return line->text && line->name;
}

static bool decode_lost(const struct kspan_lost_rec *rec, size_t size, struct kspan_lost *lost)
{
	if (size < sizeof(*rec))
		return false;
	*lost = (struct kspan_lost){ .at = rec->at, .count = rec->count, .cpu = rec->cpu };
	return true;
}

static bool decode_mark(const struct kspan_mark_rec *rec, size_t size, uint64_t *mark)
{
	if (size < sizeof(*rec))
		return false;
	*mark = rec->at;
	return true;
}

int kspan_record_decode(const void *bytes, size_t len, struct kspan_event *event)
{
	const struct kspan_rec *rec = bytes;
	bool sound = true;

	if (len < sizeof(*rec))
		return 0;
	if (!rec->size || rec->size % KSPAN_RECORD_ALIGN)
		return -EBADMSG;
	if (len < rec->size)
		return 0;

	switch (rec->type) {
	case KSPAN_REC_SITE:
		event->type = KSPAN_EVENT_SITE;
		sound = decode_site(bytes, rec->size, &event->site);
		break;
	case KSPAN_REC_STATS:
		event->type = KSPAN_EVENT_COUNTED;
		sound = decode_stats(bytes, rec->size, &event->counted);
		break;
	case KSPAN_REC_SPAN:
		event->type = KSPAN_EVENT_SPAN;
		sound = decode_span(bytes, rec->size, &event->span);
		break;
	case KSPAN_REC_LOST:
		event->type = KSPAN_EVENT_LOST;
		sound = decode_lost(bytes, rec->size, &event->lost);
		break;
	case KSPAN_REC_MARK:
		event->type = KSPAN_EVENT_MARK;
		sound = decode_mark(bytes, rec->size, &event->mark);
		break;
	case KSPAN_REC_STACK:
		event->type = KSPAN_EVENT_STACK;
		sound = decode_stack(bytes, rec->size, &event->stack);
		break;
	case KSPAN_REC_LOG:
		event->type = KSPAN_EVENT_LOG;
		sound = decode_log(bytes, rec->size, &event->line);
		break;
	default:
		event->type = KSPAN_EVENT_UNKNOWN;
	}
	return sound ? rec->size : -EBADMSG;
}

size_t kspan_records_decode_spans(const void *bytes, size_t len, struct kspan_event *events,
				  size_t room)
{
	const struct kspan_span_rec *rec = bytes;
	size_t nr = 0;

	if (room > len / sizeof(*rec))
		room = len / sizeof(*rec);
	for (; nr < room; rec++) {
		if (rec->rec.type != KSPAN_REC_SPAN || rec->rec.size != sizeof(*rec))
			break;
		events[nr].type = KSPAN_EVENT_SPAN;
		decode_span(rec, sizeof(*rec), &events[nr++].span);
	}
	return nr;
}

int kspan_records_each(const void *records, size_t bytes,
		       int (*take)(void *self, const struct kspan_event *event), void *self)
{
	for (size_t at = 0; at < bytes;) {
		struct kspan_event event;
		int size = kspan_record_decode((const char *)records + at, bytes - at, &event);
		int err = size > 0 ? take(self, &event) : -EBADMSG;

		if (err)
			return err;
		at += size;
	}
	return 0;
}
