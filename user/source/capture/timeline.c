// SPDX-License-Identifier: GPL-2.0
#include "source/capture/timeline.h"

#include <errno.h>
#include <stddef.h>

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
#define EXTRAS		(KSPAN_SPAN_VALUE | HAS_LAPS | HAS_STACK)

void kspan_timeline_begin(struct kspan_timeline_writer *writer)
{
	writer->next = writer->bytes;
	writer->time = 0;
	writer->nr_events = 0;
	writer->nr_shapes = 0;
	memset(writer->numbers, 0, sizeof(writer->numbers));
}

static uint8_t *put_writer(uint8_t *to, uint32_t site, const struct kspan_writer *who)
{
	to = kspan_put_number(to, site);
	to = kspan_put_number(to, who->tid);
	to = kspan_put_number(to, who->cpu);
	to = kspan_put_number(to, who->context);
	return kspan_put_string(to, who->comm, sizeof(who->comm));
}

static uint32_t get_writer(struct kspan_wire *block, const struct kspan_idmap *sites,
			   struct kspan_writer *who)
{
	uint32_t site = kspan_get_at_most(block, UINT32_MAX);

	block->bad |= !kspan_idmap_get(sites, site);
	who->tid = kspan_get_at_most(block, UINT32_MAX);
	who->cpu = kspan_get_at_most(block, UINT16_MAX);
	who->context = kspan_get_at_most(block, UINT8_MAX);
	who->reserved = 0;
	kspan_get_text(block, who->comm, sizeof(who->comm));
	return site;
}

static uint64_t step_to(struct kspan_timeline_writer *writer, uint64_t time)
{
	uint64_t step = kspan_zigzag(time - writer->time);

	writer->time = time;
	return step;
}

static uint8_t *put_shape(struct kspan_timeline_writer *writer, uint8_t *to,
			  const struct kspan_span *span, unsigned int flags)
{
	struct kspan_shape shape, *known;
	uint64_t *words = shape.words;
	unsigned int slot;

	/* The byte that is reserved in a writer is 0, which leaves room to tell extras apart. */
	memcpy(&shape, (const char *)span + SHAPE_AT, sizeof(shape));
	words[0] ^= htole64((uint64_t)(flags >> 8) << 56);
	slot = (words[0] * UINT64_C(0x9e3779b97f4a7c15) +
		words[3] * UINT64_C(0xbf58476d1ce4e5b9)) >>
	       (64 - KSPAN_SHAPE_BITS);
	known = &writer->shapes[slot];
	if (writer->numbers[slot] && known->words[0] == words[0] && known->words[1] == words[1] &&
	    known->words[2] == words[2] && known->words[3] == words[3])
		return kspan_put_number(to, writer->numbers[slot]);

	*known = shape;
	writer->numbers[slot] = ROW_FIRST_SHAPE + writer->nr_shapes++;
	to = put_writer(kspan_put_number(to, ROW_NEW_SHAPE), span->site, &span->writer);
	return kspan_put_number(kspan_put_number(to, span->begin_cpu), flags);
}

static uint8_t *put_span(struct kspan_timeline_writer *writer, uint8_t *to,
			 const struct kspan_span *span)
{
	uint64_t step = step_to(writer, kspan_span_end(span));
	unsigned int step_width = kspan_width_of(step), width = kspan_width_of(span->cycles);
	unsigned int flags = span->flags;

	if (span->laps || span->stack)
		flags |= (span->laps ? HAS_LAPS : 0) | (span->stack ? HAS_STACK : 0);
	to = put_shape(writer, to, span, flags);
	*to++ = (width - 1) << 3 | (step_width - 1);
	to = kspan_put_fixed(kspan_put_fixed(to, step, step_width), span->cycles, width);
	if (!(flags & EXTRAS))
		return to;

	if (flags & KSPAN_SPAN_VALUE)
		to = kspan_put_number(to, span->value);
	if (flags & HAS_LAPS)
		to = kspan_put_number(kspan_put_number(to, span->laps), span->extent);
	return flags & HAS_STACK ? kspan_put_number(to, span->stack) : to;
}

static uint8_t *put_sched(uint8_t *to, const struct kspan_sched *sched)
{
	to = kspan_put_number(kspan_put_number(to, sched->kind), sched->cpu);
	to = kspan_put_number(kspan_put_number(to, sched->tid), sched->other);
	to = kspan_put_number(kspan_put_number(to, sched->context), sched->stack);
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
	sched->stack = kspan_get_at_most(block, UINT32_MAX);
	sched->cycles = kspan_get_number(block);
	kspan_get_text(block, sched->name, sizeof(sched->name));
}

static uint8_t *put_other(struct kspan_timeline_writer *writer, uint8_t *to,
			  const struct kspan_event *event)
{
	const struct kspan_line *line = &event->line;

	if (event->type == KSPAN_EVENT_MARK)
		return kspan_put_number(kspan_put_number(to, ROW_MARK),
					step_to(writer, event->mark));
	if (event->type == KSPAN_EVENT_SCHED) {
		to = kspan_put_number(to, ROW_SCHED);
		return put_sched(kspan_put_number(to, step_to(writer, event->sched.at)),
				 &event->sched);
	}
	if (event->type == KSPAN_EVENT_LOST) {
		to = kspan_put_number(kspan_put_number(to, ROW_LOST),
				      step_to(writer, event->lost.at));
		return kspan_put_number(kspan_put_number(to, event->lost.cpu), event->lost.count);
	}
	to = kspan_put_number(kspan_put_number(to, ROW_LOG), step_to(writer, line->at));
	to = put_writer(to, line->site, &line->writer);
	to = kspan_put_number(kspan_put_number(to, line->truncated), line->number);
	to = kspan_put_string(to, line->name, KSPAN_NAME_BYTES);
	return kspan_put_string(to, line->text, KSPAN_LOG_TEXT_BYTES);
}

/* There is room for one more row at or before this. */
static const uint8_t *last_row(const struct kspan_timeline_writer *writer)
{
	return writer->bytes + sizeof(writer->bytes) - ROW_BYTES;
}

bool kspan_timeline_full(const struct kspan_timeline_writer *writer)
{
	return writer->nr_events == KSPAN_TIMELINE_EVENTS || writer->next > last_row(writer);
}

size_t kspan_timeline_put(struct kspan_timeline_writer *writer, const struct kspan_event *events,
			  size_t len)
{
	const size_t room = KSPAN_TIMELINE_EVENTS - writer->nr_events;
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
	span->begin = time - span->extent;
	block->bad |= span->extent > INT64_MAX || span->cycles > span->extent;
	return time;
}

static uint64_t get_other(struct kspan_wire *block, uint64_t row, uint64_t time,
			  const struct kspan_idmap *sites, struct kspan_event *event)
{
	time += kspan_unzigzag(kspan_get_number(block));
	if (row == ROW_MARK) {
		event->type = KSPAN_EVENT_MARK;
		event->mark = time;
	} else if (row == ROW_LOST) {
		event->type = KSPAN_EVENT_LOST;
		event->lost = (struct kspan_lost){ .at = time };
		event->lost.cpu = kspan_get_at_most(block, UINT16_MAX);
		event->lost.count = kspan_get_number(block);
	} else if (row == ROW_SCHED) {
		event->type = KSPAN_EVENT_SCHED;
		event->sched.at = time;
		get_sched(block, &event->sched);
	} else if (row == ROW_LOG) {
		event->type = KSPAN_EVENT_LOG;
		event->line.at = time;
		event->line.site = get_writer(block, sites, &event->line.writer);
		event->line.truncated = kspan_get_at_most(block, 1);
		event->line.number = kspan_get_number(block);
		event->line.name = kspan_get_string(block, KSPAN_NAME_BYTES);
		event->line.text = kspan_get_string(block, KSPAN_LOG_TEXT_BYTES);
	} else {
		block->bad = true;
	}
	return time;
}

/* Returns the shape's extras. */
static unsigned int get_shape(struct kspan_wire *block, const struct kspan_idmap *sites,
			      struct kspan_span *span)
{
	unsigned int flags;

	span->site = get_writer(block, sites, &span->writer);
	span->begin_cpu = kspan_get_at_most(block, UINT16_MAX);
	flags = kspan_get_at_most(block, UINT16_MAX);
	span->flags = flags & ~(HAS_LAPS | HAS_STACK);
	return flags & EXTRAS;
}

int kspan_timeline_get(struct kspan_timeline_reader *reader, struct kspan_wire block,
		       const struct kspan_idmap *sites)
{
	unsigned int len = 0, nr_shapes = 0;
	uint64_t time = 0;

	for (; block.next < block.end && !block.bad && len < KSPAN_TIMELINE_EVENTS; len++) {
		struct kspan_event *event = &reader->events[len];
		uint64_t row = kspan_get_number(&block), shape = row - ROW_FIRST_SHAPE;

		if (shape < nr_shapes) {
			memcpy((char *)&event->span + SHAPE_AT,
			       (char *)&reader->events[reader->first_use[shape]].span + SHAPE_AT,
			       sizeof(struct kspan_shape));
		} else if (row == ROW_NEW_SHAPE) {
			shape = nr_shapes++;
			reader->first_use[shape] = len;
			reader->extras[shape] = get_shape(&block, sites, &event->span);
		} else {
			time = get_other(&block, row, time, sites, event);
			continue;
		}
		event->type = KSPAN_EVENT_SPAN;
		time = get_span(&block, time, reader->extras[shape], &event->span);
	}
	return block.bad || block.next != block.end ? -EBADMSG : (int)len;
}
