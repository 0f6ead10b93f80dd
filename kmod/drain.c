// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the per-CPU rings for the stream.
 *
 * Reading goes in rounds. A round visits each CPU once, as far as its head was when the visit
 * began, and ends with a MARK if no slot was still being written. A round may take several calls,
 * since each stops when the caller's buffer is full.
 *
 * SITE and STACK records are not in the rings. They wait in a list of notices, which is always
 * emptied before any further slot, so that a reader learns an id before it meets it. A TAGS is
 * written just before the first span that names it.
 */
#include <linux/slab.h>

#include "decode.h"
#include "drain.h"
#include "tags.h"

struct notice {
	struct list_head node;
	u64 record[];
};

struct output {
	void *next;
	void *end;
};

static bool has_room(const struct output *out, size_t bytes)
{
	return out->next + bytes <= out->end;
}

static void *claim(struct output *out, size_t bytes)
{
	out->next += bytes;
	return out->next - bytes;
}

void kspan_drain_init(struct kspan_drain *drain, u32 serial)
{
	drain->serial = serial;
	mutex_init(&drain->lock);
	INIT_LIST_HEAD(&drain->notices);
}

void kspan_drain_destroy(struct kspan_drain *drain)
{
	struct notice *notice, *next;

	list_for_each_entry_safe(notice, next, &drain->notices, node)
		kfree(notice);
	kspan_stacks_forget(&drain->stacks);
}

static struct notice *new_notice(size_t record_bytes)
{
	return kzalloc(sizeof(struct notice) + record_bytes, GFP_KERNEL | __GFP_NOWARN);
}

int kspan_drain_announce(struct kspan_drain *drain, const struct kspan_site *site)
{
	struct notice *notice = new_notice(kspan_site_encode(NULL, site));

	if (!notice)
		return -ENOMEM;
	kspan_site_encode((void *)notice->record, site);
	mutex_lock(&drain->lock);
	list_add_tail(&notice->node, &drain->notices);
	mutex_unlock(&drain->lock);
	return 0;
}

bool kspan_drain_pending(const struct kspan_drain *drain)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (kspan_ring_pending(cpu))
			return true;
	return READ_ONCE(drain->in_round) || !list_empty(&drain->notices);
}

/* Returns whether all fitted. */
static bool put_notices(struct kspan_drain *drain, struct output *out)
{
	struct notice *notice, *next;

	list_for_each_entry_safe(notice, next, &drain->notices, node) {
		const struct kspan_rec *record = (void *)notice->record;

		if (!has_room(out, record->size))
			return false;
		memcpy(claim(out, record->size), notice->record, record->size);
		list_del(&notice->node);
		kfree(notice);
	}
	return true;
}

/* Short of memory, the span goes without its stack. */
#define STACK_UNNAMED U64_MAX

/* Returns the id for a stack, having queued its STACK record if it is new. */
static u64 name_stack(struct kspan_drain *drain, const unsigned long *frames, unsigned int nr)
{
	u64 id = kspan_stacks_find(&drain->stacks, frames, nr);
	struct kspan_stack_rec *record;
	struct notice *notice;

	if (id)
		return id;
	record = kspan_stacks_add(&drain->stacks, frames, nr);
	notice = new_notice(record->rec.size);
	if (!notice) {
		kspan_stacks_forget(&drain->stacks);
		return STACK_UNNAMED;
	}
	memcpy(notice->record, record, record->rec.size);
	list_add_tail(&notice->node, &drain->notices);
	return record->id;
}

/* The first slot of an extra has all but its frames. */
static struct kspan_span_extra *extra_in_ring(const struct kspan_ring_cursor *cursor)
{
	BUILD_BUG_ON(sizeof(struct kspan_span_extra) > KSPAN_SLOT_BYTES);
	return (void *)kspan_ring_ahead(cursor, KSPAN_SLOT_BYTES);
}

/* Returns the extra of the span at @cursor, having named its stack. */
static struct kspan_span_extra *get_span_extra(struct kspan_drain *drain,
					       const struct kspan_ring_cursor *cursor,
					       unsigned int bytes)
{
	struct kspan_span_extra *extra = extra_in_ring(cursor);
	unsigned int nr = (bytes - sizeof(*extra)) / sizeof(long);

	if (!nr)
		return extra;
	if (!extra->stack_id) {
		kspan_ring_copy_extra(cursor, &drain->extra.span, bytes);
		extra->stack_id = name_stack(drain, drain->extra.span.frames, nr);
	}
	if (extra->stack_id != STACK_UNNAMED)
		return extra;
	drain->extra.span.extra = *extra;
	drain->extra.span.extra.stack_id = 0;
	return &drain->extra.span.extra;
}

/* Names the stack of each unread span that has an extra, or else gives its tags to @visit. */
static void visit_unread(struct kspan_drain *drain, void (*visit)(u32 id))
{
	struct kspan_ring_cursor cursor;
	const struct kspan_slot *slot;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		kspan_ring_visit(&cursor, cpu);
		while ((slot = kspan_ring_peek(&cursor))) {
			unsigned int bytes = KSPAN_TAG_EXTRA_BYTES(slot->tag);
			bool is_long_span = KSPAN_TAG_TYPE(slot->tag) == KSPAN_SLOT_SPAN && bytes;

			if (is_long_span && visit)
				visit(extra_in_ring(&cursor)->tags);
			else if (is_long_span)
				get_span_extra(drain, &cursor, bytes);
			cursor.position += kspan_ring_footprint(bytes);
			cond_resched();
		}
	}
}

void kspan_drain_name_stacks(struct kspan_drain *drain)
{
	mutex_lock(&drain->lock);
	visit_unread(drain, NULL);
	kspan_stacks_forget(&drain->stacks);
	mutex_unlock(&drain->lock);
}

void kspan_drain_visit_tags(struct kspan_drain *drain, void (*visit)(u32 id))
{
	mutex_lock(&drain->lock);
	visit_unread(drain, visit);
	mutex_unlock(&drain->lock);
}

/* Returns whether the reader now knows @id. */
static bool put_tags(struct kspan_drain *drain, struct output *out, u32 id)
{
	if (!id || id == KSPAN_TAGS_OTHER ||
	    kspan_combination_at(id)->announced_to == drain->serial)
		return true;
	if (!has_room(out, KSPAN_TAGS_REC_BYTES))
		return false;
	out->next += kspan_tags_encode(out->next, id);
	kspan_combination_at(id)->announced_to = drain->serial;
	return true;
}

static void put_lost(struct output *out, unsigned int cpu, u64 count, u64 at)
{
	struct kspan_lost_rec lost = { { KSPAN_REC_LOST, sizeof(lost) }, cpu, count, at };

	/* A writer and the reader can both set out to report a gap. One finds it taken. */
	if (count)
		memcpy(claim(out, sizeof(lost)), &lost, sizeof(lost));
}

/* Returns false if the slot must wait, since its notices have used up the room. */
static bool put_slot(struct kspan_drain *drain, struct output *out, const struct kspan_slot *slot)
{
	unsigned int bytes = KSPAN_TAG_EXTRA_BYTES(slot->tag);

	if (KSPAN_TAG_TYPE(slot->tag) == KSPAN_SLOT_SPAN) {
		const struct kspan_span_extra *extra = get_span_extra(drain, &drain->cursor, bytes);

		if (!put_notices(drain, out) || !put_tags(drain, out, extra->tags) ||
		    !has_room(out, KSPAN_DECODED_BYTES))
			return false;
		out->next += kspan_decode_long_span(out->next, slot, extra, drain->cpu);
	} else if (KSPAN_TAG_TYPE(slot->tag) == KSPAN_SLOT_LOG) {
		kspan_ring_copy_extra(&drain->cursor, &drain->extra.log, bytes);
		out->next += kspan_decode_log(out->next, slot, &drain->extra.log, drain->cpu);
	} else {
		put_lost(out, drain->cpu, slot->cycles, slot->begin);
	}
	return true;
}

/* Returns whether the visit is over. If so, there is room for a MARK. */
static bool put_ring(struct kspan_drain *drain, struct output *out)
{
	struct kspan_ring_cursor *cursor = &drain->cursor;
	struct kspan_slot *slot;
	u64 count, at = 0;
	bool fits;

	while ((fits = has_room(out, KSPAN_DECODED_BYTES)) && (slot = kspan_ring_peek(cursor))) {
		if (likely(KSPAN_TAG_IS_SHORT_SPAN(slot->tag))) {
			out->next += kspan_decode_short_spans(out->next, out->end - out->next,
							      cursor, drain->cpu);
			continue;
		}
		fits = put_slot(drain, out, slot);
		if (!fits)
			break;
		kspan_ring_consume(cursor, slot);
	}
	kspan_ring_release(cursor);
	if (!fits)
		return false;

	if (cursor->position != cursor->end)
		drain->complete = false;
	count = kspan_ring_take_lost(cursor, &at);
	put_lost(out, drain->cpu, count, at);
	return true;
}

static void begin_round(struct kspan_drain *drain)
{
	drain->in_round = true;
	drain->complete = true;
	drain->delivered = false;
	drain->began_at = kspan_cycles();
	drain->cpu = cpumask_first(cpu_possible_mask);
	kspan_ring_visit(&drain->cursor, drain->cpu);
}

/* Goes on to the end of the round, or of the room. Offline CPUs are drained too. */
static void put_round(struct kspan_drain *drain, struct output *out)
{
	struct kspan_mark_rec mark = { { KSPAN_REC_MARK, sizeof(mark) }, .at = drain->began_at };

	for (;;) {
		void *before = out->next;
		bool over = put_ring(drain, out);

		drain->delivered |= out->next != before;
		if (!over)
			return;
		drain->cpu = cpumask_next(drain->cpu, cpu_possible_mask);
		if (drain->cpu >= nr_cpu_ids)
			break;
		kspan_ring_visit(&drain->cursor, drain->cpu);
	}
	drain->in_round = false;
	if (drain->delivered && drain->complete)
		memcpy(claim(out, sizeof(mark)), &mark, sizeof(mark));
}

size_t kspan_drain_fill(struct kspan_drain *drain, void *to, size_t room)
{
	struct output out = { to, to + room };

	/* No site is announced while we hold this, so no slot can overtake its notice. */
	mutex_lock(&drain->lock);
	if (put_notices(drain, &out)) {
		if (drain->in_round)
			put_round(drain, &out);
		if (!drain->in_round && out.next == to) {
			begin_round(drain);
			put_round(drain, &out);
		}
	}
	mutex_unlock(&drain->lock);
	return out.next - to;
}
