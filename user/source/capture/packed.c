// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes and decodes a timeline block. Documentation/capture.rst defines the rows.
 *
 * A row's time is the difference from the row before. The writer remembers shapes in a hash table,
 * and the reader remembers the first span that had each. Any row or field that the reader does not
 * know has a length, and is skipped.
 */
#include "source/capture/packed.h"

#include <errno.h>
#include <stddef.h>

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
	memset(writer->numbers, 0, sizeof(writer->numbers));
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

static uint8_t *spell_shape(uint8_t *to, const struct kspan_span *span, unsigned int flags)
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

static uint8_t *put_shape(struct kspan_packed_writer *writer, uint8_t *to,
			  const struct kspan_span *span, unsigned int flags)
{
	const bool is_long = flags & (KSPAN_SPAN_SUBMITTED | KSPAN_SPAN_TAGGED);
	struct kspan_shape *known;
	uint64_t words[4], mixed;
	unsigned int slot;

	/* The byte that is reserved in a writer is 0, which leaves room to tell extras apart. */
	memcpy(words, (const char *)span + SHAPE_AT, sizeof(words));
	words[0] ^= htole64((uint64_t)(flags >> 14) << 56);
	mixed = words[3];
	if (is_long)
		mixed += (span->tags ? span->tags->serial : 0) * UINT64_C(0x10001) +
			 span->submitter.tid * UINT64_C(0x94d049bb133111eb);
	slot = (words[0] * UINT64_C(0x9e3779b97f4a7c15) + mixed * UINT64_C(0xbf58476d1ce4e5b9)) >>
	       (64 - KSPAN_SHAPE_BITS);
	known = &writer->shapes[slot];
	if (writer->numbers[slot] && known->words[0] == words[0] && known->words[1] == words[1] &&
	    known->words[2] == words[2] && known->words[3] == words[3] &&
	    (!is_long || (known->tags == span->tags &&
			  !memcmp(&known->submitter, &span->submitter, sizeof(span->submitter)))))
		return kspan_put_number(to, writer->numbers[slot]);

	memcpy(known->words, words, sizeof(words));
	known->submitter = span->submitter;
	known->tags = span->tags;
	writer->numbers[slot] = ROW_FIRST_SHAPE + writer->nr_shapes++;
	return spell_shape(to, span, flags);
}

static uint8_t *put_span(struct kspan_packed_writer *writer, uint8_t *to,
			 const struct kspan_span *span)
{
	uint64_t step = step_to(writer, kspan_span_end(span));
	unsigned int step_width = kspan_width_of(step), width = kspan_width_of(span->cycles);
	unsigned int flags = span->flags;

	if (span->laps | span->stack | span->nested_cost)
		flags |= (span->laps ? HAS_LAPS : 0) | (span->stack ? HAS_STACK : 0) |
			 (span->nested_cost ? HAS_COST : 0);
	to = put_shape(writer, to, span, flags);
	*to++ = (width - 1) << 3 | (step_width - 1);
	to = kspan_put_fixed(kspan_put_fixed(to, step, step_width), span->cycles, width);
	if (!(flags & EXTRAS))
		return to;

	if (flags & KSPAN_SPAN_VALUE)
		to = kspan_put_number(to, span->value);
	if (flags & HAS_LAPS)
		to = kspan_put_number(kspan_put_number(to, span->laps), span->extent);
	if (flags & HAS_STACK)
		to = kspan_put_number(to, span->stack);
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

/* Sets the times of a span whose shape is set. Returns when it ended. */
static inline uint64_t get_span(struct kspan_wire *block, uint64_t time, unsigned int extras,
				struct kspan_span *span)
{
	const uint8_t *from = block->next;
	unsigned int step_width = (*from & 7) + 1, width = (*from >> 3 & 7) + 1;

	if ((size_t)(block->end - from) <= step_width + width || *from >> 6) {
		block->bad = true;
		return time;
	}
	time += kspan_unzigzag(kspan_peek_fixed(from + 1, step_width));
	span->cycles = kspan_peek_fixed(from + 1 + step_width, width);
	block->next = from + 1 + step_width + width;

	span->value = extras & KSPAN_SPAN_VALUE ? kspan_get_number(block) : 0;
	span->laps = extras & HAS_LAPS ? kspan_get_number(block) : 0;
	span->extent = extras & HAS_LAPS ? kspan_get_number(block) : span->cycles;
	span->stack = extras & HAS_STACK ? kspan_get_number(block) : 0;
	span->nested_cost = extras & HAS_COST ? kspan_get_number(block) : 0;
	if (extras & HAS_MORE)
		kspan_get_fields(block);
	span->begin = time - span->extent;
	block->bad |= span->extent > INT64_MAX || span->cycles > span->extent;
	return time;
}

/* Returns false for a type of row that is newer than this program. */
static bool get_other(struct kspan_wire *fields, uint64_t row, uint64_t time,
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
static unsigned int get_shape(struct kspan_wire *fields, const struct kspan_idmap *sites,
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
static struct kspan_wire open_fields(struct kspan_wire *block, uint32_t format)
{
	return format == 1 ? *block : kspan_get_fields(block);
}

static void close_fields(struct kspan_wire *block, uint32_t format, struct kspan_wire fields)
{
	if (format == 1)
		block->next = fields.next;
	block->bad |= fields.bad;
}

int kspan_packed_get(struct kspan_packed_reader *reader, uint32_t format, struct kspan_wire block,
		     const struct kspan_idmap *sites)
{
	unsigned int len = 0, nr_shapes = 0;
	uint64_t time = 0;

	while (block.next < block.end && !block.bad && len < KSPAN_BLOCK_ROWS) {
		struct kspan_event *event = &reader->events[len];
		uint64_t row = kspan_get_number(&block), shape = row - ROW_FIRST_SHAPE;
		struct kspan_wire fields;

		if (shape < nr_shapes) {
			memcpy((char *)&event->span + SHAPE_AT,
			       (char *)&reader->events[reader->first_use[shape]].span + SHAPE_AT,
			       sizeof(struct kspan_shape));
		} else if (row == ROW_NEW_SHAPE) {
			shape = nr_shapes++;
			reader->first_use[shape] = len;
			fields = open_fields(&block, format);
			reader->extras[shape] = get_shape(&fields, sites, &event->span);
			close_fields(&block, format, fields);
		} else {
			time += kspan_unzigzag(kspan_get_number(&block));
			fields = open_fields(&block, format);
			if (get_other(&fields, row, time, sites, event))
				len++;
			else
				fields.bad |= format == 1 || row >= ROW_FIRST_SHAPE;
			close_fields(&block, format, fields);
			continue;
		}
		event->type = KSPAN_EVENT_SPAN;
		time = get_span(&block, time, reader->extras[shape], &event->span);
		len++;
	}
	return block.bad || block.next != block.end ? -EBADMSG : (int)len;
}
