/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A block of a capture's timeline: SPAN, LOG, LOST, SCHED and MARK events. A block
 * needs no other, so blocks can be read in any order.
 *
 * Most of a span repeats: its site, thread, CPUs, flags, submitter and tags. That is its shape,
 * which a block spells out once and then numbers.
 */
#ifndef KSPAN_SOURCE_CAPTURE_PACKED_H
#define KSPAN_SOURCE_CAPTURE_PACKED_H

#include "core/event.h"
#include "core/idmap.h"
#include "source/capture/block.h"

#define KSPAN_BLOCK_ROWS	8192	/* the most in a block */
#define KSPAN_SHAPE_BITS	10

/* The end of struct kspan_span. The last two are kept only if the span's flags call for one. */
struct kspan_shape {
	uint64_t words[4];
	struct kspan_writer submitter;
	const struct kspan_tags *tags;
};

struct kspan_packed_writer {
	uint8_t *next;
	uint64_t time;			/* of the last event */
	uint32_t nr_events;
	uint32_t nr_shapes;
	/* By hash. A shape that loses its place is spelt out again. */
	uint16_t numbers[1 << KSPAN_SHAPE_BITS];
	struct kspan_shape shapes[1 << KSPAN_SHAPE_BITS];
	uint8_t bytes[KSPAN_BLOCK_BYTES];
};

void kspan_packed_begin(struct kspan_packed_writer *writer);

/* Returns how many of @events fitted. */
size_t kspan_packed_put(struct kspan_packed_writer *writer, const struct kspan_event *events,
			size_t len);
bool kspan_packed_full(const struct kspan_packed_writer *writer);

struct kspan_packed_reader {
	uint16_t first_use[KSPAN_BLOCK_ROWS];	/* of each shape, in @events */
	uint32_t extras[KSPAN_BLOCK_ROWS];		/* the fields that each shape has */
	struct kspan_event events[KSPAN_BLOCK_ROWS];
};

/* @sites, unless NULL, has each site that is known. Returns how many events, or -EBADMSG. */
int kspan_packed_get(struct kspan_packed_reader *reader, uint32_t format, struct kspan_wire block,
		     const struct kspan_idmap *sites);

#endif /* KSPAN_SOURCE_CAPTURE_PACKED_H */
