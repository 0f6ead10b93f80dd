// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the module's records into events. Nothing in a record is trusted: each size, offset and
 * string is checked against the record's length. A record of an unknown type is skipped, and so
 * are fields past the known ones, so that a newer module can be read.
 */
#include "source/records.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uapi/kspan_hist.h>

#include "core/macros.h"
#include "source/task_stack.h"

#define BUFFER_BYTES		((size_t)256 << 10)
#define READ_AHEAD_BYTES	((size_t)256 << 20)

_Static_assert(BUFFER_BYTES > KSPAN_RECORD_MAX_BYTES, "any record fits");

/* Records grow at their ends. Each type needs only what it had in the first release with it. */
#define UP_TO(type, last) (offsetof(struct type, last) + sizeof(((struct type *)0)->last))

static const uint16_t least_sizes[] = {
	[KSPAN_REC_SITE] = UP_TO(kspan_site_rec, reserved),
	[KSPAN_REC_STATS] = UP_TO(kspan_stats_rec, counts.laps),
	[KSPAN_REC_SPAN] = UP_TO(kspan_span_rec, stack),
	[KSPAN_REC_LOST] = UP_TO(kspan_lost_rec, at),
	[KSPAN_REC_MARK] = UP_TO(kspan_mark_rec, at),
	[KSPAN_REC_STACK] = UP_TO(kspan_stack_rec, id),
	[KSPAN_REC_LOG] = UP_TO(kspan_log_rec, number),
	[KSPAN_REC_TAGS] = UP_TO(kspan_tags_rec, reserved),
	[KSPAN_REC_PENDING] = UP_TO(kspan_pending_rec, key),
	[KSPAN_REC_PENDING_STACK] = UP_TO(kspan_stack_rec, id),
};

/* Returns NULL unless the string lies whole in the record, after its fields. */
static const char *string_at(const void *record, size_t at)
{
	const struct kspan_rec *rec = record;
	const char *bytes = record;

	if (at < least_sizes[rec->type] || at >= rec->size)
		return NULL;
	return memchr(bytes + at, '\0', rec->size - at) ? bytes + at : NULL;
}

static bool decode_site(const struct kspan_site_rec *rec, struct kspan_site_info *site)
{
	*site = (struct kspan_site_info){
		.module = string_at(rec, rec->module_at),
		.label = string_at(rec, rec->label_at),
		.file = string_at(rec, rec->file_at),
		.function = string_at(rec, rec->function_at),
		.in_flight = rec->in_flight,
		.id = rec->id,
		.line = rec->line,
		.flags = rec->flags,
		.kind = rec->kind,
		.detail = rec->detail,
		.log_type = rec->log_type,
	};
	/* The fields end where the strings begin. */
	if (site->module && rec->module_at >= UP_TO(kspan_site_rec, unlisted))
		site->unlisted = rec->unlisted;
	if (site->module && rec->module_at >= UP_TO(kspan_site_rec, source_sum)) {
		site->source_sum = rec->source_sum;
		site->scope_label = string_at(rec, rec->scope_label_at);
		site->parent = site->scope_label ? rec->parent : 0;
		site->scope_line = site->scope_label ? rec->scope_line : 0;
	}
	return site->module && site->label && site->file && site->function;
}

/* The counts end where the buckets begin. A counter that the module does not have reads as 0. */
static bool decode_stats(const struct kspan_stats_rec *rec, struct kspan_counted *counted,
			 struct kspan_record_reader *reader)
{
	size_t end = rec->nr_buckets ? rec->buckets_at : rec->rec.size;
	struct kspan_counts *counts = &reader->counts;

	if (end < least_sizes[KSPAN_REC_STATS] || end % KSPAN_RECORD_ALIGN ||
	    end + rec->nr_buckets * sizeof(struct kspan_bucket) > rec->rec.size)
		return false;

	*counts = (struct kspan_counts){ 0 };
	memcpy(counts, &rec->counts,
	       (end < sizeof(*rec) ? end : sizeof(*rec)) -
		       offsetof(struct kspan_stats_rec, counts));
	*counted = (struct kspan_counted){
		.counts = counts,
		.buckets = (const void *)((const char *)rec + end),
		.nr_buckets = rec->nr_buckets,
		.site = rec->site,
		.cpu = rec->cpu,
		.tags = reader->stats_tags,
	};
	for (uint32_t i = 0; i < counted->nr_buckets; i++)
		if (counted->buckets[i].index >= KSPAN_HIST_LONG_BUCKETS)
			return false;
	return true;
}

static inline void decode_short_span(const struct kspan_span_rec *rec, struct kspan_span *span)
{
	span->begin = rec->begin;
	span->cycles = rec->cycles;
	span->extent = rec->extent;
	span->value = rec->value;
	span->laps = rec->laps;
	span->stack = rec->stack;
	span->nested_cost = 0;
	span->writer = rec->writer;
	span->writer.comm[KSPAN_COMM_BYTES - 1] = '\0';
	span->site = rec->site;
	span->begin_cpu = rec->begin_cpu;
	span->flags = rec->flags & ~(KSPAN_SPAN_TAGGED | KSPAN_SPAN_SUBMITTED);
	span->submitter = (struct kspan_writer){ 0 };
	span->tags = NULL;
}

/* Tags that were never named are not known, like those for which the module had no room. */
static const struct kspan_tags *tags_of(const struct kspan_record_reader *reader, uint32_t id)
{
	if (!id || id == KSPAN_TAGS_OTHER)
		return id ? &kspan_other_tags : NULL;
	return kspan_idmap_get(&reader->tags, id & KSPAN_TAGS_PLACE) ?:
		       (const void *)&kspan_other_tags;
}

static inline void decode_span(const struct kspan_long_span_rec *rec, size_t size,
			       struct kspan_span *span, const struct kspan_record_reader *reader)
{
	decode_short_span(&rec->span, span);
	if (size < UP_TO(kspan_long_span_rec, nested_cost))
		return;
	span->nested_cost = rec->nested_cost;
	if (rec->tags)
		kspan_span_set_tags(span, tags_of(reader, rec->tags));
	if (rec->flags & KSPAN_LONG_SUBMITTER) {
		span->flags |= KSPAN_SPAN_SUBMITTED;
		span->submitter = rec->submitter;
		span->submitter.comm[KSPAN_COMM_BYTES - 1] = '\0';
	}
}

static bool learn_tags(const struct kspan_tags_rec *rec, struct kspan_record_reader *reader)
{
	struct kspan_tag items[KSPAN_MAX_TAGS];
	size_t at = rec->tags_at;

	if (rec->nr_tags > KSPAN_MAX_TAGS)
		return false;
	for (struct kspan_tag *tag = items; tag < items + rec->nr_tags; tag++) {
		tag->name = string_at(rec, at);
		tag->value = tag->name ? string_at(rec, at + strlen(tag->name) + 1) : NULL;
		if (!tag->value)
			return false;
		at += strlen(tag->name) + strlen(tag->value) + 2;
	}
	if (rec->id == KSPAN_TAGS_OTHER) {
		reader->stats_tags = &kspan_other_tags;
		return true;
	}
	reader->stats_tags = kspan_tags_make(items, rec->nr_tags);
	kspan_idmap_put(&reader->tags, rec->id & KSPAN_TAGS_PLACE, (void *)reader->stats_tags);
	return true;
}

static bool decode_stack(const struct kspan_stack_rec *rec, struct kspan_stack *stack)
{
	*stack = (struct kspan_stack){ .id = rec->id, .frames = "", .nr_frames = rec->nr_frames };
	for (uint32_t i = 0; i < stack->nr_frames; i++) {
		const char *frame = string_at(rec, rec->frames_at + stack->bytes);

		if (!frame)
			return false;
		if (!i)
			stack->frames = frame;
		stack->bytes += strlen(frame) + 1;
	}
	return true;
}

/* Short of memory, a pending pass goes without its stack. */
static bool learn_stack(const struct kspan_stack_rec *rec, struct kspan_record_reader *reader)
{
	struct kspan_stack stack, *copy;

	if (!decode_stack(rec, &stack))
		return false;
	copy = kspan_idmap_get(&reader->stacks, stack.id) ? NULL : kspan_stack_copy(&stack);
	if (copy && kspan_idmap_put(&reader->stacks, stack.id, copy))
		free(copy);
	return true;
}

static bool is_task_in_scope(const struct kspan_pending_rec *rec)
{
	return !*rec->key && rec->submitter.context == KSPAN_CONTEXT_TASK;
}

static bool decode_pending(const struct kspan_pending_rec *rec, struct kspan_pending *pending,
			   const struct kspan_record_reader *reader)
{
	*pending = (struct kspan_pending){
		.begin = rec->begin,
		.submitter = rec->submitter,
		.tags = tags_of(reader, rec->tags),
		.stack = is_task_in_scope(rec) ?
				 kspan_idmap_get(&reader->task_stacks, rec->submitter.tid) :
				 kspan_idmap_get(&reader->stacks, rec->stack),
		.site = rec->site,
	};
	pending->submitter.comm[KSPAN_COMM_BYTES - 1] = '\0';
	memcpy(pending->key, rec->key, sizeof(pending->key) - 1);
	return true;
}

static bool decode_log(const struct kspan_log_rec *rec, struct kspan_line *line)
{
	*line = (struct kspan_line){
		.at = rec->at,
		.number = rec->number,
		.text = string_at(rec, rec->text_at),
		.name = string_at(rec, rec->name_at),
		.writer = rec->writer,
		.site = rec->site,
		.truncated = rec->flags & KSPAN_LOG_TRUNCATED,
	};
	line->writer.comm[KSPAN_COMM_BYTES - 1] = '\0';
	return line->text && line->name;
}

static bool decode(const void *bytes, enum kspan_rec_type type, struct kspan_event *event,
		   struct kspan_record_reader *reader)
{
	const struct kspan_lost_rec *lost = bytes;
	const struct kspan_mark_rec *mark = bytes;

	event->type = KSPAN_EVENT_UNKNOWN;
	switch (type) {
	case KSPAN_REC_SITE:
		event->type = KSPAN_EVENT_SITE;
		reader->stats_tags = NULL;
		return decode_site(bytes, &event->site);
	case KSPAN_REC_STATS:
		event->type = KSPAN_EVENT_COUNTED;
		return decode_stats(bytes, &event->counted, reader);
	case KSPAN_REC_SPAN:
		event->type = KSPAN_EVENT_SPAN;
		decode_span(bytes, ((const struct kspan_rec *)bytes)->size, &event->span, reader);
		return true;
	case KSPAN_REC_LOST:
		event->type = KSPAN_EVENT_LOST;
		event->lost = (struct kspan_lost){ .at = lost->at, .count = lost->count };
		event->lost.cpu = lost->cpu;
		return true;
	case KSPAN_REC_MARK:
		event->type = KSPAN_EVENT_MARK;
		event->mark = mark->at;
		return true;
	case KSPAN_REC_STACK:
		event->type = KSPAN_EVENT_STACK;
		return decode_stack(bytes, &event->stack);
	case KSPAN_REC_LOG:
		event->type = KSPAN_EVENT_LOG;
		return decode_log(bytes, &event->line);
	case KSPAN_REC_TAGS:
		return learn_tags(bytes, reader);
	case KSPAN_REC_PENDING:
		event->type = KSPAN_EVENT_PENDING;
		return decode_pending(bytes, &event->pending, reader);
	case KSPAN_REC_PENDING_STACK:
		return learn_stack(bytes, reader);
	}
	return true;
}

int kspan_record_decode(const void *bytes, size_t len, struct kspan_event *event,
			struct kspan_record_reader *reader)
{
	const struct kspan_rec *rec = bytes;

	if (len < sizeof(*rec))
		return 0;
	if (!rec->size || rec->size % KSPAN_RECORD_ALIGN)
		return -EBADMSG;
	if (len < rec->size)
		return 0;
	if (rec->type < ARRAY_SIZE(least_sizes) && rec->size < least_sizes[rec->type])
		return -EBADMSG;
	return decode(bytes, rec->type, event, reader) ? rec->size : -EBADMSG;
}

void kspan_records_find_tasks(struct kspan_record_reader *reader)
{
	const struct kspan_pending_rec *rec;

	for (size_t at = 0; at + sizeof(*rec) <= reader->end; at += rec->rec.size) {
		struct kspan_writer task;
		struct kspan_stack *stack;

		rec = (const void *)(reader->bytes + at);
		if (!rec->rec.size || rec->rec.size % KSPAN_RECORD_ALIGN ||
		    reader->task_stacks.len == KSPAN_MAX_TASK_STACKS)
			return;
		if (rec->rec.type != KSPAN_REC_PENDING || !is_task_in_scope(rec) ||
		    kspan_idmap_get(&reader->task_stacks, rec->submitter.tid))
			continue;
		task = rec->submitter;
		task.comm[KSPAN_COMM_BYTES - 1] = '\0';
		stack = kspan_task_is_here(&task) ? kspan_task_stack(task.tid) : NULL;
		if (kspan_idmap_put(&reader->task_stacks, task.tid, stack))
			free(stack);
	}
}

void kspan_records_clear(struct kspan_record_reader *reader)
{
	free(reader->bytes);
	kspan_idmap_clear(&reader->tags, NULL);
	kspan_idmap_clear(&reader->stacks, free);
	kspan_idmap_clear(&reader->task_stacks, free);
	*reader = (struct kspan_record_reader){ 0 };
}

static bool is_span_of(const void *bytes, uint16_t size)
{
	const struct kspan_rec head = { KSPAN_REC_SPAN, size };

	return !memcmp(bytes, &head, sizeof(head));
}

/* The fast path, which takes most of a stream. Returns how many spans it took. */
static int take_spans(struct kspan_record_reader *reader, struct kspan_event *events, size_t room)
{
	const size_t least = sizeof(struct kspan_span_rec);
	const size_t most = sizeof(struct kspan_long_span_rec);
	const size_t whole = (reader->end - reader->next) / most;
	struct kspan_event *event = events, *end = events + (whole < room ? whole : room);
	const char *next = reader->bytes + reader->next;

	for (; event < end; event++) {
		if (is_span_of(next, least)) {
			decode_span((const void *)next, least, &event->span, reader);
			next += least;
		} else if (is_span_of(next, most)) {
			decode_span((const void *)next, most, &event->span, reader);
			next += most;
		} else {
			break;
		}
		event->type = KSPAN_EVENT_SPAN;
	}
	reader->next = next - reader->bytes;
	return (int)(event - events);
}

int kspan_records_take(struct kspan_record_reader *reader, struct kspan_event *events, int room)
{
	int len = 0;

	while (len < room && reader->next < reader->end) {
		int spans = take_spans(reader, &events[len], room - len), size;
		struct kspan_event *event = &events[len];

		len += spans;
		if (spans)
			continue;

		size = kspan_record_decode(reader->bytes + reader->next, reader->end - reader->next,
					   event, reader);
		if (size <= 0)
			return len ? len : size;
		reader->next += size;
		len += event->type != KSPAN_EVENT_UNKNOWN;
		if (event->type == KSPAN_EVENT_COUNTED)
			event->counted.is_short = reader->has_short_histograms &&
						  kspan_counted_reaches_beyond(&event->counted);
		if (event->type == KSPAN_EVENT_COUNTED || event->type == KSPAN_EVENT_MARK)
			break;
	}
	return len;
}

/* Returns as read() does, with a negative errno on failure. The buffer becomes @room bytes long. */
static ssize_t fill(struct kspan_record_reader *reader, int fd, size_t room)
{
	char *bytes = room == reader->room ? reader->bytes : realloc(reader->bytes, room);
	ssize_t got;

	if (!bytes)
		return -ENOMEM;
	reader->bytes = bytes;
	reader->room = room;
	got = TEMP_FAILURE_RETRY(read(fd, bytes + reader->end, room - reader->end));
	if (got < 0)
		return -errno;
	reader->end += got;
	return got;
}

int kspan_records_read(struct kspan_record_reader *reader, int fd, struct kspan_event *events,
		       int room)
{
	for (;;) {
		int len = kspan_records_take(reader, events, room);
		ssize_t got;

		if (len)
			return len;

		reader->end -= reader->next;
		if (reader->end)
			memmove(reader->bytes, reader->bytes + reader->next, reader->end);
		reader->next = 0;
		got = fill(reader, fd, BUFFER_BYTES);
		if (got <= 0)
			return !got && reader->end ? -EBADMSG : (int)got;
	}
}

void kspan_records_read_ahead(struct kspan_record_reader *reader, int fd)
{
	size_t room = reader->room ? reader->room : BUFFER_BYTES;

	if (reader->end == room)
		room *= 2;
	if (room <= READ_AHEAD_BYTES)
		fill(reader, fd, room);
}
