// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes and decodes a timeline block. Documentation/capture.rst defines the rows.
 *
 * A row's time is the difference from the row before. The writer remembers shapes in a hash table,
 * with the one that followed each, and the reader remembers the first span that had each. Any row
 * or field that the reader does not know has a length, and is skipped.
 */
#include "source/capture/packed.h"

#include <errno.h>
#include <stddef.h>

#include "core/macros.h"
#include "source/capture/fields.h"

#define ROW_BYTES	1024		/* no row that is written is longer */
#define SHAPE_AT	offsetof(struct kspan_span, writer)

_Static_assert(SHAPE_AT + sizeof(struct kspan_shape) == sizeof(struct kspan_span),
	       "a shape is the end of a span");

/* A row's first number. */
enum {
	ROW_NEW_SHAPE = 0,
	ROW_LOG = 1,
	ROW_LOST = 2,
	ROW_MARK = 3,
	ROW_SCHED = 4,
	ROW_FIRST_SHAPE = 16,
};

/* A shape's flags are a span's, and these. */
#define HAS_LAPS	(1U << 14)
#define HAS_STACK	(1U << 15)
#define HAS_MORE	(1U << 16)	/* fields with a length, for a later release to define */
#define HAS_COST	(1U << 17)
#define EXTRAS		(KSPAN_SPAN_VALUE | HAS_LAPS | HAS_STACK | HAS_MORE | HAS_COST)

void kspan_packed_begin(struct kspan_packed_writer *writer)
{
	writer->next = writer->bytes;
	writer->time = 0;
	writer->nr_events = 0;
	writer->nr_shapes = 0;
	writer->none = (struct kspan_known_shape){ .flags = UINT32_MAX, .next = &writer->none };
	writer->last = &writer->none;
	memset(writer->is_used, 0, sizeof(writer->is_used));
}

static uint8_t *put_writer(uint8_t *to, uint32_t site, const struct kspan_writer *who)
{
	return kspan_put_writer(kspan_put_number(to, site), who);
}

static uint32_t get_writer(struct kspan_wire *block, const struct kspan_idmap *sites,
			   struct kspan_writer *who)
{
	uint32_t site = kspan_get_at_most(block, UINT32_MAX);

	block->bad |= sites && !kspan_idmap_get(sites, site);
	kspan_get_writer(block, who);
	return site;
}

static uint64_t step_to(struct kspan_packed_writer *writer, uint64_t time)
{
	uint64_t step = kspan_zigzag(time - writer->time);

	writer->time = time;
	return step;
}

static kspan_rare uint8_t *spell_shape(uint8_t *to, const struct kspan_span *span,
				       unsigned int flags)
{
	uint8_t *end;

	*to++ = ROW_NEW_SHAPE;
	end = put_writer(to + KSPAN_WIRE_LENGTH_BYTES, span->site, &span->writer);
	end = kspan_put_number(kspan_put_number(end, span->begin_cpu), flags);
	if (flags & KSPAN_SPAN_SUBMITTED)
		end = kspan_put_writer(end, &span->submitter);
	if (flags & KSPAN_SPAN_TAGGED)
		end = kspan_put_tags(end, span->tags);
	return kspan_put_length(to, end);
}

static inline uint64_t shape_word(const struct kspan_span *span, size_t index)
{
	uint64_t word;

	memcpy(&word, (const char *)span + SHAPE_AT + index * sizeof(word), sizeof(word));
	return word;
}

static inline bool has_shape(const struct kspan_span *span, unsigned int flags,
			     const struct kspan_known_shape *known)
{
	const struct kspan_shape *shape = &known->shape;

	return shape->words[3] == shape_word(span, 3) && shape->words[0] == shape_word(span, 0) &&
	       shape->words[1] == shape_word(span, 1) && shape->words[2] == shape_word(span, 2) &&
	       known->flags == flags &&
	       (!(flags & (KSPAN_SPAN_SUBMITTED | KSPAN_SPAN_TAGGED)) ||
		(shape->tags == span->tags &&
		 !memcmp(&shape->submitter, &span->submitter, sizeof(span->submitter))));
}

/* For a span whose shape is not the one that was expected. */
static uint8_t *put_any_shape(struct kspan_packed_writer *writer, uint8_t *to,
			      const struct kspan_span *span, unsigned int flags)
{
	uint64_t key = shape_word(span, 0) * UINT64_C(0xbf58476d1ce4e5b9) + shape_word(span, 3);
	struct kspan_known_shape *known;
	size_t place;

	if (flags & (KSPAN_SPAN_SUBMITTED | KSPAN_SPAN_TAGGED))
		key += (span->tags ? span->tags->serial : 0) * UINT64_C(0x10001) +
		       span->submitter.tid * UINT64_C(0x94d049bb133111eb);
	place = kspan_key_hash(key + flags, KSPAN_SHAPE_BITS);
	known = &writer->shapes[place];
	writer->last->next = known;
	writer->last = known;
	if (writer->is_used[place] && has_shape(span, flags, known))
		return kspan_put_number(to, known->number);

	writer->is_used[place] = true;
	memcpy(&known->shape, (const char *)span + SHAPE_AT, sizeof(known->shape));
	known->flags = flags;
	known->number = ROW_FIRST_SHAPE + writer->nr_shapes++;
	known->next = known;
	return spell_shape(to, span, flags);
}

static inline uint8_t *put_shape(struct kspan_packed_writer *writer, uint8_t *to,
				 const struct kspan_span *span, unsigned int flags)
{
	struct kspan_known_shape *expected = writer->last->next;

	if (!has_shape(span, flags, expected))
		return put_any_shape(writer, to, span, flags);
	writer->last = expected;
	return kspan_put_number(to, expected->number);
}

static inline uint8_t *put_times(struct kspan_packed_writer *writer, uint8_t *to,
				 const struct kspan_span *span)
{
	const uint64_t step = step_to(writer, kspan_span_end(span)), cycles = span->cycles;
	const size_t step_width = kspan_width_of(step), width = kspan_width_of(cycles);

	*to = (width - 1) * 8 + step_width - 1;
	return kspan_put_fixed(kspan_put_fixed(to + 1, step, step_width), cycles, width);
}

static inline uint8_t *put_span(struct kspan_packed_writer *writer, uint8_t *to,
				const struct kspan_span *span)
{
	unsigned int flags = span->flags | (span->nested_cost ? HAS_COST : 0);

	if (span->laps | span->stack)
		flags |= (span->laps ? HAS_LAPS : 0) | (span->stack ? HAS_STACK : 0);
	to = put_times(writer, put_shape(writer, to, span, flags), span);
	if (flags & EXTRAS & ~HAS_COST) {
		if (flags & KSPAN_SPAN_VALUE)
			to = kspan_put_number(to, span->value);
		if (flags & HAS_LAPS)
			to = kspan_put_number(kspan_put_number(to, span->laps), span->extent);
		if (flags & HAS_STACK)
			to = kspan_put_number(to, span->stack);
	}
	return flags & HAS_COST ? kspan_put_number(to, span->nested_cost) : to;
}

#define FOLLOWS_ON 0x40U	/* beside a context */

static uint8_t *put_sched(uint8_t *to, const struct kspan_sched *sched)
{
	to = kspan_put_number(kspan_put_number(to, sched->kind), sched->cpu);
	to = kspan_put_number(kspan_put_number(to, sched->tid), sched->other);
	to = kspan_put_number(to, sched->context | (sched->follows_on ? FOLLOWS_ON : 0));
	to = kspan_put_number(to, sched->stack);
	return kspan_put_string(kspan_put_number(to, sched->cycles), sched->name,
				sizeof(sched->name));
}

static void get_sched(struct kspan_wire *block, struct kspan_sched *sched)
{
	sched->kind = kspan_get_at_most(block, UINT8_MAX);
	sched->cpu = kspan_get_at_most(block, UINT16_MAX);
	sched->tid = kspan_get_at_most(block, UINT32_MAX);
	sched->other = kspan_get_at_most(block, UINT32_MAX);
	sched->context = kspan_get_at_most(block, UINT8_MAX);
	sched->follows_on = sched->context & FOLLOWS_ON;
	sched->context &= ~FOLLOWS_ON;
	sched->stack = kspan_get_at_most(block, UINT32_MAX);
	sched->cycles = kspan_get_number(block);
	kspan_get_text(block, sched->name, sizeof(sched->name));
}

static uint8_t *put_line(uint8_t *to, const struct kspan_line *line)
{
	to = put_writer(to, line->site, &line->writer);
	to = kspan_put_number(kspan_put_number(to, line->truncated), line->number);
	to = kspan_put_string(to, line->name, KSPAN_NAME_BYTES);
	return kspan_put_string(to, line->text, KSPAN_LOG_TEXT_BYTES);
}

/* Any row but a span's is its type, its step, and the length of its fields. */
static uint8_t *put_other(struct kspan_packed_writer *writer, uint8_t *to,
			  const struct kspan_event *event)
{
	uint8_t row = ROW_MARK, *end;
	uint64_t at = event->mark;

	if (event->type == KSPAN_EVENT_SCHED) {
		row = ROW_SCHED;
		at = event->sched.at;
	} else if (event->type == KSPAN_EVENT_LOST) {
		row = ROW_LOST;
		at = event->lost.at;
	} else if (event->type == KSPAN_EVENT_LOG) {
		row = ROW_LOG;
		at = event->line.at;
	}
	to = kspan_put_number(kspan_put_number(to, row), step_to(writer, at));

	end = to + KSPAN_WIRE_LENGTH_BYTES;
	if (row == ROW_SCHED)
		end = put_sched(end, &event->sched);
	else if (row == ROW_LOST)
		end = kspan_put_number(kspan_put_number(end, event->lost.cpu), event->lost.count);
	else if (row == ROW_LOG)
		end = put_line(end, &event->line);
	return kspan_put_length(to, end);
}

/* There is room for one more row at or before this. */
static const uint8_t *last_row(const struct kspan_packed_writer *writer)
{
	return writer->bytes + sizeof(writer->bytes) - ROW_BYTES;
}

bool kspan_packed_full(const struct kspan_packed_writer *writer)
{
	return writer->nr_events == KSPAN_BLOCK_ROWS || writer->next > last_row(writer);
}

size_t kspan_packed_put(struct kspan_packed_writer *writer, const struct kspan_event *events,
			size_t len)
{
	const size_t room = KSPAN_BLOCK_ROWS - writer->nr_events;
	const struct kspan_event *event = events, *end = events + (len < room ? len : room);
	uint8_t *to = writer->next;

	for (; event < end && to <= last_row(writer); event++)
		to = event->type == KSPAN_EVENT_SPAN ? put_span(writer, to, &event->span) :
						       put_other(writer, to, event);
	writer->next = to;
	writer->nr_events += event - events;
	return event - events;
}

/* Returns false for a type of row that is newer than this program. */
static kspan_rare bool get_other(struct kspan_wire *fields, uint64_t row, uint64_t time,
				 const struct kspan_idmap *sites, struct kspan_event *event)
{
	switch (row) {
	case ROW_MARK:
		event->type = KSPAN_EVENT_MARK;
		event->mark = time;
		return true;
	case ROW_LOST:
		event->type = KSPAN_EVENT_LOST;
		event->lost = (struct kspan_lost){ .at = time };
		event->lost.cpu = kspan_get_at_most(fields, UINT16_MAX);
		event->lost.count = kspan_get_number(fields);
		return true;
	case ROW_SCHED:
		event->type = KSPAN_EVENT_SCHED;
		event->sched.at = time;
		get_sched(fields, &event->sched);
		return true;
	case ROW_LOG:
		event->type = KSPAN_EVENT_LOG;
		event->line.at = time;
		event->line.site = get_writer(fields, sites, &event->line.writer);
		event->line.truncated = kspan_get_at_most(fields, 1);
		event->line.number = kspan_get_number(fields);
		event->line.name = kspan_get_string(fields, KSPAN_NAME_BYTES);
		event->line.text = kspan_get_string(fields, KSPAN_LOG_TEXT_BYTES);
		return true;
	}
	return false;
}

/* Returns which optional fields the shape's spans have. */
static kspan_rare unsigned int get_shape(struct kspan_wire *fields, const struct kspan_idmap *sites,
					 struct kspan_span *span)
{
	uint64_t flags;

	span->site = get_writer(fields, sites, &span->writer);
	span->begin_cpu = kspan_get_at_most(fields, UINT16_MAX);
	flags = kspan_get_number(fields);
	span->flags = flags & (HAS_LAPS - 1);
	span->submitter = (struct kspan_writer){ 0 };
	if (flags & KSPAN_SPAN_SUBMITTED)
		kspan_get_writer(fields, &span->submitter);
	span->tags = flags & KSPAN_SPAN_TAGGED ? kspan_get_tags(fields) : NULL;
	return flags & EXTRAS;
}

/* Format 1 has no lengths. There a row's fields begin at once, and end wherever they end. */
static inline struct kspan_wire open_fields(struct kspan_wire *block, uint32_t format)
{
	return format == 1 ? *block : kspan_get_fields(block);
}

static inline void close_fields(struct kspan_wire *block, uint32_t format, struct kspan_wire fields)
{
	if (format == 1)
		block->next = fields.next;
	block->bad |= fields.bad;
}

/* Sets the times of a span whose shape is set. Returns when it ended. */
static inline uint64_t get_span(struct kspan_wire *block, uint64_t time, unsigned int extras,
				struct kspan_event *event)
{
	struct kspan_span *span = &event->span;
	const uint8_t *from = block->next;
	const size_t step_width = (*from & 7) + 1, width = (*from >> 3) + 1;
	uint64_t extent;

	if (width > 8 || (size_t)(block->end - from) <= step_width + width) {
		block->bad = true;
		return time;
	}
	time += kspan_unzigzag(kspan_peek_fixed(from + 1, step_width));
	extent = kspan_peek_fixed(from + 1 + step_width, width);
	block->next = from + 1 + step_width + width;

	event->type = KSPAN_EVENT_SPAN;
	span->cycles = extent;
	span->value = 0;
	span->laps = 0;
	span->stack = 0;
	span->nested_cost = 0;
	if (extras) {
		if (extras & KSPAN_SPAN_VALUE)
			span->value = kspan_get_number(block);
		if (extras & HAS_LAPS) {
			span->laps = kspan_get_number(block);
			extent = kspan_get_number(block);
			block->bad |= span->cycles > extent;
		}
		if (extras & HAS_STACK)
			span->stack = kspan_get_number(block);
		if (extras & HAS_COST)
			span->nested_cost = kspan_get_number(block);
		if (extras & HAS_MORE)
			kspan_get_fields(block);
	}
	block->bad |= extent > INT64_MAX;
	span->extent = extent;
	span->begin = time - extent;
	return time;
}

/* Fills the reader's events from its first on, or with a @stride of -1 from its last back. */
static kspan_flat int get_rows(struct kspan_packed_reader *reader, uint32_t format,
			       struct kspan_wire block, const struct kspan_idmap *sites,
			       ptrdiff_t stride)
{
	struct kspan_event *event = &reader->events[stride < 0 ? KSPAN_BLOCK_ROWS - 1 : 0];
	size_t room = KSPAN_BLOCK_ROWS, nr_shapes = 0;
	uint64_t time = 0;

	while (block.next < block.end && !block.bad) {
		uint64_t row = kspan_get_number(&block), shape = row - ROW_FIRST_SHAPE;
		struct kspan_wire fields;
		bool is_known;

		if (shape < nr_shapes) {
			memcpy((char *)&event->span + SHAPE_AT,
			       (char *)reader->shapes[shape].first_use + SHAPE_AT,
			       sizeof(struct kspan_shape));
			time = get_span(&block, time, reader->shapes[shape].extras, event);
		} else if (row == ROW_NEW_SHAPE) {
			shape = nr_shapes++;
			reader->shapes[shape].first_use = &event->span;
			fields = open_fields(&block, format);
			reader->shapes[shape].extras = get_shape(&fields, sites, &event->span);
			close_fields(&block, format, fields);
			time = get_span(&block, time, reader->shapes[shape].extras, event);
		} else {
			time += kspan_unzigzag(kspan_get_number(&block));
			fields = open_fields(&block, format);
			is_known = get_other(&fields, row, time, sites, event);
			fields.bad |= !is_known && (format == 1 || row >= ROW_FIRST_SHAPE);
			close_fields(&block, format, fields);
			if (!is_known)
				continue;
		}
		if (!--room)
			break;
		event += stride;
	}
	return block.bad || block.next != block.end ? -EBADMSG : (int)(KSPAN_BLOCK_ROWS - room);
}

int kspan_packed_get(struct kspan_packed_reader *reader, uint32_t format, struct kspan_wire block,
		     const struct kspan_idmap *sites)
{
	return get_rows(reader, format, block, sites, 1);
}

int kspan_packed_get_backward(struct kspan_packed_reader *reader, uint32_t format,
			      struct kspan_wire block, const struct kspan_idmap *sites)
{
	return get_rows(reader, format, block, sites, -1);
}
