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

size_t kspan_decode_short_spans(struct kspan_span_rec *to, size_t room,
				struct kspan_ring_cursor *cursor, unsigned int cpu)
{
	struct kspan_slot *first = kspan_ring_ahead(cursor, 0), *slot = first;
	struct kspan_slot *end = first + min(room / sizeof(*to), kspan_ring_straight(cursor));

	for (; slot < end && kspan_slot_tag(slot) == KSPAN_SLOT_SPAN; slot++, to++) {
		if (likely(is_plain(slot->origin)))
			put_span(to, slot, KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_ONE_THREAD, cpu);
		else
			put_span(to, slot, flags_of(slot->origin), cpu);
		kspan_slot_clear(slot);
	}
	cursor->position += (slot - first) * KSPAN_SLOT_BYTES;
	return (slot - first) * sizeof(*to);
}

size_t kspan_decode_long_span(struct kspan_long_span_rec *to, const struct kspan_slot *slot,
			      const struct kspan_span_extra *extra, unsigned int cpu)
{
	*to = (struct kspan_long_span_rec){ .tags = extra->tags,
					    .nested_cost = extra->nested_cost };
	put_span(&to->span, slot, flags_of(slot->origin), cpu);
	to->span.extent = extra->extent;
	to->span.laps = extra->laps;
	to->span.stack = extra->stack_id;
	if (extra->has_submitter) {
		to->flags = KSPAN_LONG_SUBMITTER;
		kspan_writer_set(&to->submitter, &extra->submitter, to->span.begin_cpu);
	}
	if (to->tags || to->flags || to->nested_cost)
		to->span.rec.size = sizeof(*to);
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
