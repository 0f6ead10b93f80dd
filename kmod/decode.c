// SPDX-License-Identifier: GPL-2.0
#include <kspan.h>

#include "decode.h"

static_assert(sizeof(struct kspan_log_extra) % 8 == 0);

static u32 flags_of(u64 origin)
{
	/* The slot has the switches at the start less those at the end. */
	u64 switches = -(origin & GENMASK_ULL(63, __KSPAN_SLEEPS_SHIFT));
	u32 flags = 0;

	if (!(origin & __KSPAN_ORIGIN_UNKNOWN))
		flags |= KSPAN_SPAN_BEGIN_CPU;
	if (origin & __KSPAN_ORIGIN_VALUE)
		flags |= KSPAN_SPAN_VALUE;
	if (origin & __KSPAN_ORIGIN_BYTES)
		flags |= KSPAN_SPAN_BYTES;
	if (origin & KSPAN_ORIGIN_CROSSED)
		return flags | KSPAN_SPAN_CROSSED;
	if (!(origin & __KSPAN_ORIGIN_SWITCHES))
		return flags;
	if (switches & GENMASK_ULL(__KSPAN_PREEMPTS_SHIFT - 1, 0))
		flags |= KSPAN_SPAN_SLEPT;
	if (switches >> __KSPAN_PREEMPTS_SHIFT)
		flags |= KSPAN_SPAN_PREEMPTED;
	return flags | KSPAN_SPAN_ONE_THREAD;
}

/* A scope that had no value and kept its CPU throughout, as most do. */
static __always_inline bool is_plain(u64 origin)
{
	const u64 telling = GENMASK_ULL(63, 32) | KSPAN_ORIGIN_CROSSED | __KSPAN_ORIGIN_UNKNOWN |
			    __KSPAN_ORIGIN_SWITCHES;

	return (origin & telling) == __KSPAN_ORIGIN_SWITCHES;
}

static __always_inline void put_span(struct kspan_span_rec *to, const struct kspan_slot *slot,
				     u32 flags, unsigned int cpu)
{
	to->rec = (struct kspan_rec){ KSPAN_REC_SPAN, sizeof(*to) };
	to->site = slot->site_id;
	to->begin = slot->begin;
	to->cycles = slot->cycles;
	to->extent = to->cycles;
	kspan_writer_set(&to->writer, &slot->by, cpu);
	to->flags = flags;
	to->begin_cpu = flags & KSPAN_SPAN_BEGIN_CPU ? slot->origin & __KSPAN_ORIGIN_CPU : 0;
	to->reserved = 0;
	to->value = flags & KSPAN_SPAN_VALUE ? slot->value : 0;
	to->laps = 0;
	to->stack = 0;
}

/* Makes a long record of what put_span() has written. */
static __always_inline void lengthen(struct kspan_long_span_rec *to, u32 tags, u64 nested_cost)
{
	to->span.rec.size = sizeof(*to);
	to->tags = tags;
	to->flags = 0;
	to->submitter = (struct kspan_writer){};
	to->nested_cost = nested_cost;
}

size_t kspan_decode_short_spans(void *to, size_t room, struct kspan_ring_cursor *cursor,
				unsigned int cpu)
{
	const size_t most = room / sizeof(struct kspan_long_span_rec);
	struct kspan_slot *first = kspan_ring_ahead(cursor, 0), *slot = first;
	struct kspan_slot *end = first + min(most, kspan_ring_straight(cursor));
	void *next = to;

	for (; slot < end; slot++) {
		const u32 tag = kspan_slot_tag(slot);

		if (!KSPAN_TAG_IS_SHORT_SPAN(tag))
			break;
		if (likely(is_plain(slot->origin)))
			put_span(next, slot, KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_ONE_THREAD, cpu);
		else
			put_span(next, slot, flags_of(slot->origin), cpu);
		kspan_slot_clear(slot);
		if (tag == KSPAN_TAG_OF_SHORT_SPAN(0)) {
			next += sizeof(struct kspan_span_rec);
		} else {
			lengthen(next, 0, KSPAN_TAG_COST(tag));
			next += sizeof(struct kspan_long_span_rec);
		}
	}
	cursor->position += (slot - first) * KSPAN_SLOT_BYTES;
	return next - to;
}

size_t kspan_decode_long_span(struct kspan_long_span_rec *to, const struct kspan_slot *slot,
			      const struct kspan_span_extra *extra, unsigned int cpu)
{
	put_span(&to->span, slot, flags_of(slot->origin), cpu);
	to->span.extent = extra->extent;
	to->span.laps = extra->laps;
	to->span.stack = extra->stack_id;
	if (extra->tags || extra->has_submitter || extra->nested_cost)
		lengthen(to, extra->tags, extra->nested_cost);
	if (extra->has_submitter) {
		to->flags = KSPAN_LONG_SUBMITTER;
		kspan_writer_set(&to->submitter, &extra->submitter, to->span.begin_cpu);
	}
	return to->span.rec.size;
}

size_t kspan_decode_log(struct kspan_log_rec *to, const struct kspan_slot *slot,
			const struct kspan_log_extra *extra, unsigned int cpu)
{
	size_t text_len = strlen(extra->text), name_len = strlen(extra->name);
	size_t name_at = sizeof(*to) + text_len + 1, size = ALIGN(name_at + name_len + 1, 8);

	memset((void *)to, 0, size);
	to->rec = (struct kspan_rec){ KSPAN_REC_LOG, size };
	to->site = slot->site_id;
	to->at = slot->begin;
	kspan_writer_set(&to->writer, &slot->by, cpu);
	to->flags = extra->truncated ? KSPAN_LOG_TRUNCATED : 0;
	to->text_at = sizeof(*to);
	to->name_at = name_at;
	to->number = slot->value;
	memcpy((void *)to + sizeof(*to), extra->text, text_len);
	memcpy((void *)to + name_at, extra->name, name_len);
	return size;
}
