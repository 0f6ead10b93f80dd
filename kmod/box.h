/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder: a box for each CPU, which keeps its latest records and needs no reader.
 *
 * A box is a ring of the stream's slots, whose writers never wait and overwrite the oldest. Each
 * slot's tag has its position, and so its lap. A writer takes positions with one addition, marks
 * each slot as busy, fills it and stores its tag. A writer that has lapped one whom it interrupted
 * finds that slot busy, and takes other positions. So no two ever write to one slot at once, and a
 * reader can trust a copy if the tag was the right one both before and after it.
 */
#ifndef KSPAN_KMOD_BOX_H
#define KSPAN_KMOD_BOX_H

#include <asm/local.h>
#include <kspan.h>

#include "ring.h"

/* The low bits of a tag, where a position has zeros. */
enum kspan_box_kind {
	KSPAN_BOX_BUSY = 1,
	KSPAN_BOX_SPAN,
	KSPAN_BOX_LONG_SPAN,		/* with a struct kspan_span_extra in the next slot */
	KSPAN_BOX_LOG,			/* its cycles are the bytes of its struct kspan_log_extra */
	KSPAN_BOX_MORE,			/* all of it but the tag is part of an extra */
};

#define KSPAN_BOX_MORE_BYTES (KSPAN_SLOT_BYTES - sizeof(u32))

/* How much of a struct kspan_span_extra is kept. */
#define KSPAN_BOX_EXTRA_BYTES offsetof(struct kspan_span_extra, stack_id)

/* A slot has its site's token in the place of the id, since that can be looked up with no lock. */
struct kspan_box {
	local_t head;			/* in bytes */
	unsigned long mask;
	struct kspan_slot slots[];
};

DECLARE_PER_CPU(struct kspan_box *, kspan_boxes);	/* or NULL */

static __always_inline struct kspan_box *kspan_box_of(unsigned int cpu)
{
	/* The address orders what we read through it. Pairs with provide_box(). */
	return READ_ONCE(per_cpu(kspan_boxes, cpu));
}

/* A writer needs preemption disabled. */

static __always_inline unsigned long kspan_box_reserve(struct kspan_box *box, unsigned int bytes)
{
	return local_add_return(bytes, &box->head) - bytes;
}

static __always_inline struct kspan_slot *kspan_box_slot(struct kspan_box *box,
							 unsigned long position)
{
	return (void *)box->slots + (position & box->mask);
}

/* Returns false if a writer that we have interrupted is filling that slot. */
static __always_inline bool kspan_box_claim(struct kspan_slot *slot)
{
	if (unlikely(data_race(slot->tag) == KSPAN_BOX_BUSY))
		return false;
	WRITE_ONCE(slot->tag, KSPAN_BOX_BUSY);
	/* The mark before the contents. Pairs with the barrier in copy_slot(). */
	smp_wmb();
	return true;
}

static __always_inline void kspan_box_commit(struct kspan_slot *slot, unsigned long position,
					     enum kspan_box_kind kind)
{
	kspan_ring_commit(slot, (u32)position + kind);
}

/* Context: Any, with preemption disabled. Keeps all of @first but its tag, and @bytes of @extra. */
void kspan_box_put(const struct kspan_slot *first, enum kspan_box_kind kind, const void *extra,
		   unsigned int bytes);

/* A whole record, as a reader has copied it. */
struct kspan_kept {
	struct kspan_slot slot;
	union {
		struct kspan_span_extra span;
		struct kspan_log_extra log;
	};
	unsigned int cpu;
};

static inline bool kspan_kept_is_line(const struct kspan_kept *kept)
{
	return kept->slot.tag % KSPAN_SLOT_BYTES == KSPAN_BOX_LOG;
}

/* Whether it ended as it was kept. KSPAN_BETWEEN() may be given any time at all. */
static inline bool kspan_kept_is_timely(const struct kspan_kept *kept)
{
	return kspan_kept_is_line(kept) || !(kept->slot.origin & __KSPAN_ORIGIN_UNKNOWN);
}

static inline u64 kspan_kept_end(const struct kspan_kept *kept)
{
	return kept->slot.begin + (kspan_kept_is_line(kept) ? 0 : kept->span.extent);
}

/* Reads one box from its newest record back, while its writers go on. */
struct kspan_box_cursor {
	struct kspan_box *box;		/* or NULL */
	unsigned long position;
	unsigned int cpu;
	bool was_lapped;		/* it stopped since older records have been overwritten */
};

/* Context: Any, with kspan_lock held or preemption disabled from the first to the last call. */
struct kspan_box_cursor kspan_box_visit(unsigned int cpu);
bool kspan_box_previous(struct kspan_box_cursor *cursor, struct kspan_kept *kept);

/* box_size.c has the parameter flight_kb, and the boxes' memory. */
int kspan_boxes_init(void);
void kspan_boxes_exit(void);

/* Context: kspan_lock held. Returns each box's size, or 0 while the recorder is off. */
unsigned int kspan_box_bytes(void);

/* box_dump.c prints the last records at an oops or a panic, while it is armed. Both may sleep. */
int kspan_box_dump_arm(void);
void kspan_box_dump_disarm(void);

#endif /* KSPAN_KMOD_BOX_H */
