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

/* The end of struct kspan_span. */
struct kspan_shape {
	uint64_t words[4];
	struct kspan_writer submitter;
	const struct kspan_tags *tags;
};

struct kspan_known_shape {
	struct kspan_shape shape;
	uint32_t flags;			/* as they were spelt out */
	uint32_t number;
	struct kspan_known_shape *next;	/* which followed it last time, and is tried first */
};

struct kspan_packed_writer {
	uint8_t *next;
	uint64_t time;			/* of the last event */
	uint32_t nr_events;
	uint32_t nr_shapes;
	struct kspan_known_shape *last;	/* of the last span, or @none */
	struct kspan_known_shape none;
	/* By hash. A shape that loses its place is spelt out again. */
	bool is_used[1 << KSPAN_SHAPE_BITS];
	struct kspan_known_shape shapes[1 << KSPAN_SHAPE_BITS];
	uint8_t bytes[KSPAN_BLOCK_BYTES];
};

void kspan_packed_begin(struct kspan_packed_writer *writer);

/* Returns how many of @events fitted. */
size_t kspan_packed_put(struct kspan_packed_writer *writer, const struct kspan_event *events,
			size_t len);
bool kspan_packed_full(const struct kspan_packed_writer *writer);

struct kspan_packed_reader {
	struct {
		const struct kspan_span *first_use;	/* in @events */
		unsigned int extras;			/* the fields that it has */
	} shapes[KSPAN_BLOCK_ROWS];
	struct kspan_event events[KSPAN_BLOCK_ROWS];
};

/* @sites, unless NULL, has each site that is known. Returns how many events, or -EBADMSG. */
int kspan_packed_get(struct kspan_packed_reader *reader, uint32_t format, struct kspan_wire block,
		     const struct kspan_idmap *sites);

/* The same, but the events are in reverse order, and at the end of the reader's array. */
int kspan_packed_get_backward(struct kspan_packed_reader *reader, uint32_t format,
			      struct kspan_wire block, const struct kspan_idmap *sites);

#endif /* KSPAN_SOURCE_CAPTURE_PACKED_H */
