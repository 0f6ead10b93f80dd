/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One ring of fixed-size slots per CPU. Its writers are that CPU's contexts,
 * which interrupt each other, and its one reader is anywhere.
 *
 * A writer reserves slots by moving head with a compare-and-swap, fills them, and
 * stores the first slot's tag last. The reader stops at a slot with no tag, and
 * clears each tag before it moves tail past it. So no writer waits for another,
 * and none needs to know whether it is nested.
 */
#ifndef KSPAN_KMOD_RING_H
#define KSPAN_KMOD_RING_H

#include <linux/cache.h>
#include <linux/sched.h>
#include <linux/wait.h>
#include <uapi/kspan.h>

#include "local.h"
#include "writer.h"

#define KSPAN_SLOT_BYTES 64

enum kspan_slot_type {
	KSPAN_SLOT_EMPTY,
	KSPAN_SLOT_SPAN,
	KSPAN_SLOT_LOST,
	KSPAN_SLOT_LOG,
};

/*
 * A tag is a type, and the number of bytes that follow in further slots. A short span has none of
 * those, and the rest of its tag is its nested cost.
 */
#define KSPAN_TAG(type, extra_bytes)	((type) | (extra_bytes) << 2)
#define KSPAN_TAG_TYPE(tag)		((tag) & 3)
#define KSPAN_TAG_EXTRA_BYTES(tag)	((tag) >> 2 & 0x1ff)
#define KSPAN_TAG_OF_SHORT_SPAN(cost)	(KSPAN_SLOT_SPAN | (cost) << 11)
#define KSPAN_TAG_IS_SHORT_SPAN(tag)	(((tag) & 0x7ff) == KSPAN_SLOT_SPAN)
#define KSPAN_TAG_COST(tag)		((tag) >> 11)

/* Fields are stored as they are found, and the reader does the decoding. */
struct kspan_slot {
	u32 tag;
	u32 site_id;
	u64 begin;			/* for a gap, when it began */
	u64 cycles;			/* for a gap, how many records it held */
	u64 origin;			/* less __kspan_switches() at the end */
	u64 value;			/* junk unless the origin says so; a log line's number */
	struct kspan_signature by;
} __aligned(KSPAN_SLOT_BYTES);

/* A slot's origin has no ticket, and this says that another thread or context stopped the timer. */
#define KSPAN_ORIGIN_CROSSED __KSPAN_ORIGIN_TICKET

/* What follows a span that has laps, tags, a submitter, a stack or a cost too large for a tag. */
struct kspan_span_extra {
	u64 extent;
	u64 laps;
	u64 nested_cost;
	u32 tags;
	u32 has_submitter;
	struct kspan_signature submitter;
	u64 stack_id;			/* the reader's, once it has named the frames */
};

/* The same with a stack. It ends with its last frame. */
struct kspan_stacked_extra {
	struct kspan_span_extra extra;
	unsigned long frames[KSPAN_MAX_FRAMES];
};

#define KSPAN_LOG_NAME_BYTES 31

/* What follows a log line. It ends with its text's NUL. */
struct kspan_log_extra {
	bool truncated;
	char name[KSPAN_LOG_NAME_BYTES];
	char text[KSPAN_LOG_TEXT_BYTES];
};

static_assert(sizeof(struct kspan_stacked_extra) <= KSPAN_TAG_EXTRA_BYTES(U32_MAX));
static_assert(sizeof(struct kspan_log_extra) <= KSPAN_TAG_EXTRA_BYTES(U32_MAX));

/* Positions are in bytes, and never wrap. */
struct kspan_ring {
	u64 head;
	/* Up to this a writer needs no other check. It is never past tail + bytes. */
	u64 limit;
	void *slots;
	unsigned long mask;
	unsigned long bytes;		/* 0 if this CPU has no slots */
	atomic64_t lost;		/* since the last gap was reported */
	atomic64_t lost_at;
	struct page **pages;		/* under @slots */

	atomic64_t tail ____cacheline_aligned;
};

DECLARE_PER_CPU_ALIGNED(struct kspan_ring, kspan_rings);

/* It has one slot, which nobody reads, and is for measuring what a record costs. */
DECLARE_PER_CPU_ALIGNED(struct kspan_ring, kspan_dummy_rings);

/* Woken when a ring has filled by a quarter. */
extern struct wait_queue_head kspan_ring_readers;

/* Opening and closing are for the holder of the stream, while no bank streams. */
int kspan_rings_open(void);
void kspan_rings_close(void);
unsigned int kspan_ring_bytes(void);

static __always_inline struct kspan_slot *kspan_ring_local_slot(struct kspan_ring __percpu *ring,
								u64 position)
{
	return raw_cpu_read(ring->slots) + (position & raw_cpu_read(ring->mask));
}

/**
 * kspan_ring_try_reserve() - Reserve slots, if that is simple.
 * @ring: &kspan_rings or &kspan_dummy_rings
 * @bytes: how much
 * @position: receives its place
 *
 * Context: Any, with preemption disabled.
 * Return: false if the caller should go on to kspan_ring_reserve().
 */
static __always_inline bool kspan_ring_try_reserve(struct kspan_ring __percpu *ring,
						   unsigned int bytes, u64 *position)
{
	u64 head = kspan_local_read(ring->head);

	*position = head;
	return likely(head + bytes <= kspan_local_read(ring->limit)) &&
	       likely(kspan_local_cmpxchg(ring->head, head, head + bytes) == head);
}

/* For when a record does not fit below the limit. Returns false if the ring is full. */
bool kspan_ring_reserve_past_limit(unsigned int bytes, u64 *position);

/* The bytes of ring that a slot and its extra take. */
static __always_inline unsigned int kspan_ring_footprint(unsigned int extra_bytes)
{
	return KSPAN_SLOT_BYTES + ALIGN(extra_bytes, KSPAN_SLOT_BYTES);
}

/**
 * kspan_ring_reserve() - Reserve a slot, and store the bytes that are to follow it.
 * @extra: those bytes
 * @extra_bytes: how many; may be 0. A constant makes the copy a few moves, or nothing.
 *
 * Context: Any, with preemption disabled.
 * Return: The slot, to be filled and committed; or NULL, having counted a loss.
 */
static __always_inline struct kspan_slot *kspan_ring_reserve(const void *extra,
							     unsigned int extra_bytes)
{
	unsigned int bytes = kspan_ring_footprint(extra_bytes), done;
	u64 position;

	if (!kspan_ring_try_reserve(&kspan_rings, bytes, &position) &&
	    !kspan_ring_reserve_past_limit(bytes, &position))
		return NULL;
	for (done = 0; done < extra_bytes; done += KSPAN_SLOT_BYTES)
		__builtin_memcpy(kspan_ring_local_slot(&kspan_rings,
						       position + KSPAN_SLOT_BYTES + done),
				 extra + done,
				 min_t(unsigned int, extra_bytes - done, KSPAN_SLOT_BYTES));
	return kspan_ring_local_slot(&kspan_rings, position);
}

static __always_inline void kspan_ring_commit(struct kspan_slot *slot, u32 tag)
{
	/* Contents before tag. Pairs with the acquire in kspan_slot_tag(). */
	smp_store_release(&slot->tag, tag);
}

/* The reader's view of one ring, up to where its head was. */
struct kspan_ring_cursor {
	struct kspan_ring *ring;
	u64 position;
	u64 end;
};

void kspan_ring_visit(struct kspan_ring_cursor *cursor, unsigned int cpu);

/* The slot that lies @offset bytes past the cursor. */
static inline struct kspan_slot *kspan_ring_ahead(const struct kspan_ring_cursor *cursor,
						  unsigned int offset)
{
	return cursor->ring->slots + ((cursor->position + offset) & cursor->ring->mask);
}

/* How many slots lie from the cursor to its end, or to where the ring wraps. */
static inline size_t kspan_ring_straight(const struct kspan_ring_cursor *cursor)
{
	size_t to_wrap = cursor->ring->bytes - (cursor->position & cursor->ring->mask);

	return min_t(size_t, cursor->end - cursor->position, to_wrap) / KSPAN_SLOT_BYTES;
}

static inline u32 kspan_slot_tag(const struct kspan_slot *slot)
{
	/* Tag before contents. Pairs with the release in kspan_ring_commit(). */
	return smp_load_acquire(&slot->tag);
}

static inline void kspan_slot_clear(struct kspan_slot *slot)
{
	WRITE_ONCE(slot->tag, KSPAN_SLOT_EMPTY);
}

/* Returns NULL at the end, or at a slot that is still being written. */
static inline struct kspan_slot *kspan_ring_peek(const struct kspan_ring_cursor *cursor)
{
	struct kspan_slot *slot;

	if (cursor->position == cursor->end)
		return NULL;
	slot = kspan_ring_ahead(cursor, 0);
	return kspan_slot_tag(slot) ? slot : NULL;
}

/* Copies out what follows the slot at the cursor, which may wrap. */
void kspan_ring_copy_extra(const struct kspan_ring_cursor *cursor, void *to, unsigned int bytes);

/* Any slot may later be the first of a record, so the place of the tag is cleared in each. */
static inline void kspan_ring_consume(struct kspan_ring_cursor *cursor, struct kspan_slot *slot)
{
	u64 end = cursor->position + kspan_ring_footprint(KSPAN_TAG_EXTRA_BYTES(slot->tag));

	for (; cursor->position != end; cursor->position += KSPAN_SLOT_BYTES)
		kspan_slot_clear(kspan_ring_ahead(cursor, 0));
}

/* Gives the consumed slots back to the writers. */
void kspan_ring_release(const struct kspan_ring_cursor *cursor);

/* Takes the gap at the end of an empty ring, which no later record has marked. */
u64 kspan_ring_take_lost(const struct kspan_ring_cursor *cursor, u64 *at);

bool kspan_ring_pending(unsigned int cpu);

#endif /* KSPAN_KMOD_RING_H */
