// SPDX-License-Identifier: GPL-2.0
/* Writes and reads the flight recorder's boxes, in any context. box.h describes the protocol. */
#include <linux/kprobes.h>

#include "box.h"

static_assert(KSPAN_BOX_EXTRA_BYTES <= KSPAN_BOX_MORE_BYTES);

DEFINE_PER_CPU(struct kspan_box *, kspan_boxes);

static bool put_slot(struct kspan_box *box, unsigned long position, enum kspan_box_kind kind,
		     const void *from, unsigned int bytes)
{
	struct kspan_slot *slot = kspan_box_slot(box, position);

	if (!kspan_box_claim(slot))
		return false;
	memcpy((void *)slot + sizeof(slot->tag), from, bytes);
	kspan_box_commit(slot, position, kind);
	return true;
}
NOKPROBE_SYMBOL(put_slot);

/* At most three slots are busy, and the smallest box has room for any record between them. */
void kspan_box_put(const struct kspan_slot *first, enum kspan_box_kind kind, const void *extra,
		   unsigned int bytes)
{
	const unsigned int slots = 1 + DIV_ROUND_UP(bytes, KSPAN_BOX_MORE_BYTES);
	struct kspan_box *box = kspan_box_of(smp_processor_id());
	bool is_whole = !box;

	while (!is_whole) {
		unsigned long position = kspan_box_reserve(box, slots * KSPAN_SLOT_BYTES);
		unsigned int done;

		is_whole = put_slot(box, position, kind, (void *)first + sizeof(first->tag),
				    KSPAN_BOX_MORE_BYTES);
		for (done = 0; done < bytes && is_whole; done += KSPAN_BOX_MORE_BYTES) {
			position += KSPAN_SLOT_BYTES;
			is_whole = put_slot(box, position, KSPAN_BOX_MORE, extra + done,
					    min_t(size_t, bytes - done, KSPAN_BOX_MORE_BYTES));
		}
	}
}
NOKPROBE_SYMBOL(kspan_box_put);

struct kspan_box_cursor kspan_box_visit(unsigned int cpu)
{
	struct kspan_box *box = kspan_box_of(cpu);

	return (struct kspan_box_cursor){ box, box ? local_read(&box->head) : 0, cpu };
}

static bool is_lapped(struct kspan_box *box, unsigned long position)
{
	return local_read(&box->head) - position > box->mask + 1;
}

/* Returns the kind of the slot at @position, or 0 unless @to is a whole copy of it. */
static unsigned int copy_slot(struct kspan_box *box, unsigned long position, struct kspan_slot *to)
{
	const struct kspan_slot *slot = kspan_box_slot(box, position);
	const u32 tag = kspan_slot_tag(slot), kind = tag - (u32)position;

	data_race(memcpy(to, slot, sizeof(*to)));
	/* The contents before the tag and the head. Pairs with the barrier in kspan_box_claim(). */
	smp_rmb();
	/* A tag comes round again after 4 GiB, which the head shows. */
	if (READ_ONCE(slot->tag) != tag || is_lapped(box, position))
		return 0;
	to->tag = tag;
	return kind > KSPAN_BOX_BUSY && kind <= KSPAN_BOX_MORE ? kind : 0;
}

static bool copy_extra(const struct kspan_box_cursor *cursor, void *to, unsigned int bytes)
{
	unsigned long position = cursor->position;
	struct kspan_slot more;
	unsigned int done;

	for (done = 0; done < bytes; done += KSPAN_BOX_MORE_BYTES) {
		position += KSPAN_SLOT_BYTES;
		if (copy_slot(cursor->box, position, &more) != KSPAN_BOX_MORE)
			return false;
		memcpy(to + done, (void *)&more + sizeof(more.tag),
		       min_t(size_t, bytes - done, KSPAN_BOX_MORE_BYTES));
	}
	return true;
}

static bool copy_record(const struct kspan_box_cursor *cursor, struct kspan_kept *kept)
{
	kept->cpu = cursor->cpu;
	switch (copy_slot(cursor->box, cursor->position, &kept->slot)) {
	case KSPAN_BOX_SPAN:
		kept->span = (struct kspan_span_extra){ .extent = kept->slot.cycles };
		return true;
	case KSPAN_BOX_LONG_SPAN:
		kept->span.stack_id = 0;
		return copy_extra(cursor, &kept->span, KSPAN_BOX_EXTRA_BYTES);
	case KSPAN_BOX_LOG:
		/* A kernel that is dying may have written anywhere. */
		kept->log = (struct kspan_log_extra){};
		return copy_extra(cursor, &kept->log,
				  min_t(u64, kept->slot.cycles, sizeof(kept->log) - 1));
	default:
		return false;
	}
}

bool kspan_box_previous(struct kspan_box_cursor *cursor, struct kspan_kept *kept)
{
	while (cursor->box) {
		cursor->position -= KSPAN_SLOT_BYTES;
		if (is_lapped(cursor->box, cursor->position)) {
			cursor->was_lapped = (unsigned long)local_read(&cursor->box->head) >
					     cursor->box->mask + 1;
			break;
		}
		if (copy_record(cursor, kept))
			return true;
	}
	return false;
}
