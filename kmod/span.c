// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path. It runs in any context, takes no lock and allocates nothing.
 * Disabling preemption keeps a span on one CPU and is the RCU read-side section
 * that a cut waits for. `make bench` counts its instructions.
 *
 * What can be on a span's stack is named __kspan_*, for stacks.c to leave it out.
 */
#include <linux/kprobes.h>
#include <linux/math64.h>
#include <linux/random.h>

#include "box.h"
#include "cells.h"
#include "clock.h"
#include "depot.h"
#include "flight.h"
#include "nest.h"
#include "ring.h"
#include "short_path.h"
#include "site.h"
#include "span.h"
#include "tags.h"
#include "trace.h"

/* A statistics pass touches these two lines, its bucket, and the CPU's preemption count. */
static_assert(sizeof(struct kspan_desc) == 64);
static_assert(offsetofend(struct kspan_bank, kept_origin) <= __alignof__(struct kspan_bank));

static_assert(sizeof(cpumask_t) * BITS_PER_BYTE <= __KSPAN_ORIGIN_CPU + 1);

static struct kspan_span_filter filter __read_mostly;
static u64 sample_below __read_mostly;
static DEFINE_PER_CPU(u64, random_state);

void kspan_filter_set(const struct kspan_span_filter *wanted)
{
	unsigned int cpu;

	filter = *wanted;
	sample_below = div_u64(U64_MAX, wanted->sample ?: 1);
	for_each_possible_cpu(cpu)
		per_cpu(random_state, cpu) = get_random_u64();
}

unsigned int kspan_filter_plan(void)
{
	if (filter.stacks)
		return KSPAN_PLAN_STREAM | KSPAN_PLAN_GENERAL | KSPAN_PLAN_STACKS;
	return KSPAN_PLAN_STREAM | (filter.sample > 1 ? KSPAN_PLAN_GENERAL : 0);
}

/* SplitMix64. Every Nth span would lock on to any pattern whose period shares a factor with N. */
static __always_inline bool sampled(void)
{
	u64 x;

	kspan_local_add(random_state, 0x9e3779b97f4a7c15);
	x = kspan_local_read(random_state);
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return (x ^ x >> 31) <= sample_below;
}

/*
 * Returns NULL for a timer that was never zeroed, which has no token, or by chance one of another
 * kind of site, such as a log site, whose bank has no buckets.
 */
static __always_inline struct kspan_series *series_of(u64 handle, u8 kind)
{
	struct kspan_series *series = kspan_series_of_token(lower_32_bits(handle));

	return likely(series && series->kind == kind) ? series : NULL;
}

static __always_inline void keep_min(u64 __percpu *least, u64 cycles)
{
	u64 seen;

	do {
		seen = kspan_local_read(*least);
	} while (cycles < seen && kspan_local_cmpxchg(*least, seen, cycles) != seen);
}

static __always_inline void keep_max(u64 __percpu *most, u64 cycles)
{
	u64 seen;

	do {
		seen = kspan_local_read(*most);
	} while (cycles > seen && kspan_local_cmpxchg(*most, seen, cycles) != seen);
}

static __always_inline void count_any(struct kspan_bank __percpu *bank, u64 cycles)
{
	keep_min(&bank->min, cycles);
	if (cycles < KSPAN_HIST_TOP_CYCLES) {
		keep_max(&bank->ceiling, cycles);
		kspan_count_below_top(bank, cycles);
		return;
	}
	keep_max(&bank->max_long, cycles);
	kspan_local_add(bank->count, 1);
	kspan_local_add(bank->sum, (u64)lower_32_bits(cycles));
	kspan_local_add(bank->sum_long, (u64)upper_32_bits(cycles));
	kspan_local_inc32(bank->buckets[kspan_hist_long_index(cycles)]);
}

/* Where a pass is counted. */
struct tally {
	struct kspan_bank __percpu *site;	/* its site's live bank, which has the plan */
	struct kspan_bank __percpu *own;	/* that, its combination's, or NULL for the cells */
	u32 tags;
};

static __always_inline struct tally untagged(struct kspan_bank __percpu *bank)
{
	return (struct tally){ bank, bank };
}

/* The mask spares a kernel that has UBSAN_BOUNDS its check, and the frame that goes with that. */
static __always_inline struct kspan_bank __percpu *own_bank(const struct kspan_combination *of,
							    struct kspan_bank __percpu *bank)
{
	/* The address orders what we read through it. Pairs with publish_banks(). */
	return READ_ONCE(of->banks[raw_cpu_read(bank->side) & 1]);
}

static __always_inline struct tally tally_of(struct kspan_bank __percpu *bank, u64 handle)
{
	const struct kspan_combination *combination;

	if (!kspan_handle_tags(handle))
		return untagged(bank);
	combination = kspan_combination_of(handle);
	if (unlikely(!combination))
		return (struct tally){ bank, NULL, KSPAN_TAGS_OTHER };
	return (struct tally){ bank, own_bank(combination, bank), kspan_handle_tags(handle) };
}

/*
 * With no room in the cells, a pass goes to its site's remainder. With none for that either, it is
 * counted as if it had no tags.
 */
static __always_inline void fall_back(struct tally *tally)
{
	if (tally->tags != KSPAN_TAGS_OTHER) {
		tally->tags = KSPAN_TAGS_OTHER;
		return;
	}
	kspan_local_add(tally->site->tags_lost, 1);
	*tally = untagged(tally->site);
}

static __always_inline void increment(struct tally *tally, unsigned int counter)
{
	while (tally->tags && !tally->own) {
		if (kspan_cells_increment(tally->site, tally->tags, counter))
			return;
		fall_back(tally);
	}
	kspan_local_add(tally->own->counters[counter], 1);
}

static __always_inline void count_span(struct tally *tally, u64 cycles, u64 bytes)
{
	while (tally->tags && !tally->own) {
		if (kspan_cells_count(tally->site, tally->tags, cycles, bytes))
			return;
		fall_back(tally);
	}
	count_any(tally->own, cycles);
	if (bytes)
		kspan_local_add(tally->own->bytes, bytes);
}

static __always_inline void fill_slot(struct kspan_slot *slot, u32 site, u64 origin, u64 begin,
				      u64 cycles, u64 value)
{
	slot->site_id = site;
	slot->begin = begin;
	slot->cycles = cycles;
	slot->origin = origin;
	slot->value = value;
	kspan_sign(&slot->by, current);
}

/* What the table of passes in flight knew of a request. */
struct submitter {
	struct kspan_signature by;
	u32 stack;
	bool is_known;
};

/* Every field of a span, for the slow paths. */
struct span {
	u64 origin;
	u64 begin;
	u64 cycles;
	u64 value;
	u64 extent;
	u64 laps;
	const struct submitter *submitter;	/* for a request; or NULL */
	u64 nested_cost;
};

static __always_inline bool write_span(struct kspan_bank __percpu *bank, const struct span *span,
				       const struct kspan_span_extra *extra, unsigned int bytes)
{
	struct kspan_slot *slot = kspan_ring_reserve(extra, bytes);

	if (!slot)
		return false;
	fill_slot(slot, raw_cpu_read(bank->site_id), span->origin - __kspan_switches(current),
		  span->begin, span->cycles, span->value);
	kspan_ring_commit(slot, bytes ? KSPAN_TAG(KSPAN_SLOT_SPAN, bytes) :
					KSPAN_TAG_OF_SHORT_SPAN(span->nested_cost));
	return true;
}

/* Out of line, so that other spans do not pay to zero room for the frames. */
static noinline bool __kspan_write_with_stack(struct kspan_bank __percpu *bank,
					      const struct span *span,
					      const struct kspan_span_extra *extra)
{
	struct kspan_stacked_extra stacked = { .extra = *extra };
	unsigned int nr = span->submitter ?
				  kspan_depot_fetch(span->submitter->stack, stacked.frames) :
				  kspan_save_stack(stacked.frames);

	return write_span(bank, span, (void *)&stacked, offsetof(typeof(stacked), frames[nr]));
}
NOKPROBE_SYMBOL(__kspan_write_with_stack);

static __always_inline struct kspan_span_extra extra_of(const struct span *span, u32 tags)
{
	struct kspan_span_extra extra = {
		.extent = span->extent, .laps = span->laps, .tags = tags,
		.nested_cost = span->nested_cost,
	};

	if (span->submitter && span->submitter->is_known) {
		extra.has_submitter = true;
		extra.submitter = span->submitter->by;
	}
	return extra;
}

/* @most_cost is the largest nested cost that the slot itself can hold. */
static __always_inline bool has_extra(const struct span *span, u32 tags, u64 most_cost)
{
	return span->laps || span->submitter || span->nested_cost > most_cost || tags;
}

static noinline bool __kspan_write_long_span(struct kspan_bank __percpu *bank,
					     const struct span *span, u32 tags)
{
	const struct kspan_span_extra extra = extra_of(span, tags);

	if (filter.stacks)
		return __kspan_write_with_stack(bank, span, &extra);
	return write_span(bank, span, &extra, sizeof(extra));
}
NOKPROBE_SYMBOL(__kspan_write_long_span);

static noinline void keep_span(struct kspan_bank __percpu *bank, const struct span *span, u32 tags)
{
	const struct kspan_span_extra extra = extra_of(span, tags);
	const bool is_long = has_extra(span, tags, 0);
	struct kspan_slot slot;

	fill_slot(&slot, raw_cpu_read(bank->token), span->origin - __kspan_switches(current),
		  span->begin, span->cycles, span->value);
	kspan_box_put(&slot, is_long ? KSPAN_BOX_LONG_SPAN : KSPAN_BOX_SPAN, &extra,
		      is_long ? KSPAN_BOX_EXTRA_BYTES : 0);
}
NOKPROBE_SYMBOL(keep_span);

static noinline void trace_one(struct kspan_bank __percpu *bank, const struct span *span, u32 tags)
{
	const struct kspan_series *series = kspan_series_of_token(raw_cpu_read(bank->token));
	char text[KSPAN_TAGS_REC_BYTES];

	kspan_tags_format(text, tags);
	if (series)
		trace_span(series->id, &series->site->names, span->cycles,
			   span->origin & __KSPAN_ORIGIN_VALUE ? span->value : 0, text);
}
NOKPROBE_SYMBOL(trace_one);

/* For a call out of line. A span whose own address is never passed can stay in registers. */
#define COPY_OF(pointer) ((const struct span[]){ *(pointer) })

/* Returns whether the span was valid. */
static __always_inline bool take_span(struct tally tally, const struct span *span)
{
	if ((s64)span->cycles < 0 ||
	    kspan_suspend_crossed(span->origin, span->begin, span->extent)) {
		increment(&tally, KSPAN_COUNTER(invalid));
		return false;
	}
	count_span(&tally, span->cycles, span->origin & __KSPAN_ORIGIN_BYTES ? span->value : 0);
	if (span->laps)
		kspan_local_add(tally.site->laps, span->laps);
	if (trace_span_enabled())
		trace_one(tally.site, COPY_OF(span), tally.tags);
	if (raw_cpu_read(tally.site->plan) & KSPAN_PLAN_KEPT)
		keep_span(tally.site, COPY_OF(span), tally.tags);
	if (!kspan_bank_streams(tally.site))
		return true;

	if (span->cycles < filter.min_cycles || (filter.sample > 1 && !sampled()))
		increment(&tally, KSPAN_COUNTER(filtered));
	else if (has_extra(span, tally.tags, KSPAN_TAG_COST(U32_MAX)) || filter.stacks ?
		 !__kspan_write_long_span(tally.site, COPY_OF(span), tally.tags) :
		 !write_span(tally.site, span, NULL, 0))
		increment(&tally, KSPAN_COUNTER(lost));
	return true;
}

/* Frees the place of a scope that was listed as pending, and returns its origin as it would be. */
static noinline u64 leave_table(u64 origin)
{
	const u32 state = kspan_ticket_state(origin);
	struct kspan_flight *flight = kspan_flight_of(origin);
	u32 switches;

	origin &= ~KSPAN_TICKET;
	if (!flight || data_race(flight->key_kind) != KSPAN_KEY_NONE)
		return origin & ~(u64)__KSPAN_ORIGIN_SWITCHES;
	switches = data_race(flight->switches);
	kspan_flight_free(flight, state);
	return origin | (u64)switches << 32;
}
NOKPROBE_SYMBOL(leave_table);

/* Ends any scope's pass. Its self time is @own, or if that is negative all that nothing covers. */
static __always_inline void take_scope(struct tally tally, struct span *span, s64 own)
{
	struct kspan_frame *frame = kspan_nest_frame(span->origin);
	const bool counts = tally.site != kspan_bank_sink;
	const u64 cycles = max_t(s64, span->cycles, 0);
	const bool was_entered = span->origin & __KSPAN_ORIGIN_SWITCHES;
	const bool straddles = frame && frame->stages && own < 0;
	const struct kspan_nest_costs *costs = &kspan_nest_costs;
	struct kspan_inside inside = {};
	u64 cost = costs->general;

	if (unlikely(span->origin & __KSPAN_ORIGIN_TICKET))
		span->origin = leave_table(span->origin);
	if (frame) {
		inside = kspan_nest_pop(frame);
		if (own >= 0)
			inside.cover = (cycles << KSPAN_FINE) - own;
		if (was_entered) {
			inside.cost += costs->entered_floor;
			inside.cover += costs->entered_floor;
			cost += costs->entered - costs->entered_floor;
		}
		inside = kspan_inside_clamp(inside, cycles);
		span->nested_cost = kspan_cost_for_reader(inside.cost);
	}
	if (counts && take_span(tally, span) && inside.cover) {
		kspan_local_add(tally.site->nested_cost, span->nested_cost);
		kspan_local_add(tally.site->covered, kspan_cost_for_reader(inside.cover));
	}
	if (!kspan_nest_frame(span->origin))
		return;
	kspan_nest_charge(cycles, cost + kspan_cost_since(span->begin + span->cycles), inside.cost);
	if (straddles)
		kspan_nest_straddle(kspan_nest_top());
}

/* Only the end of a plain scope, which is by far the commonest, has a copy of its own. */
static noinline void __kspan_take_scope(struct tally tally, struct span *span, s64 own)
{
	take_scope(tally, span, own);
}
NOKPROBE_SYMBOL(__kspan_take_scope);

void __kspan_count_stage(struct kspan_bank __percpu *bank, u64 origin, u64 begin, u64 cycles,
			 u64 cost)
{
	if (bank != kspan_bank_sink)
		take_span(untagged(bank), &(struct span){
			origin, begin, cycles, .extent = cycles,
			.nested_cost = kspan_cost_for_reader(cost),
		});
}
NOKPROBE_SYMBOL(__kspan_count_stage);

void __kspan_count_staged(struct kspan_bank __percpu *bank, u64 origin, u64 begin, u64 cycles,
			  u64 own)
{
	__kspan_take_scope(untagged(bank),
			   &(struct span){ origin, begin, cycles, .extent = cycles }, own);
}
NOKPROBE_SYMBOL(__kspan_count_staged);

/* Only x86-64 has a use for the result. Elsewhere it would cost a saved register. */
static __always_inline u64 finish(u64 value)
{
	preempt_enable_notrace();
	return IS_ENABLED(CONFIG_X86_64) ? value : 0;
}

/* NOKPROBE_SYMBOL() takes a function's address, for which the compiler would give it an ENDBR. */
#ifdef CONFIG_X86_KERNEL_IBT
#define ONLY_CALLED __noendbr
#else
#define ONLY_CALLED
#endif

/* Each of these is a tail call from the one before, and ends in finish(). */

static noinline u64 __kspan_end_generally(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
					  u64 value, u64 begin)
{
	take_scope(untagged(bank), &(struct span){ origin, begin, cycles, value, .extent = cycles },
		   -1);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_generally);

static noinline u64 __kspan_end_lapping(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
					u64 value, u64 begin)
{
	keep_span(bank, &(struct span){ origin, begin, cycles, value }, 0);
	kspan_count_below_top(bank, cycles);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_lapping);

/*
 * A streamed pass that has a frame, and had nothing inside it. The bank on which its cost is
 * measured has no site, and writes to the dummy ring.
 */
static noinline ONLY_CALLED u64 __kspan_end_entered(struct kspan_bank __percpu *bank, u64 origin,
						    u64 cycles, u64 value, u64 begin)
{
	const struct kspan_nest_costs *costs = &kspan_nest_costs;
	const u64 own_cost = kspan_cost_for_reader(costs->entered_floor);
	const u32 site = raw_cpu_read(bank->site_id);
	struct kspan_ring __percpu *ring = site ? &kspan_rings : &kspan_dummy_rings;
	struct kspan_frame *frame = kspan_nest_top();
	struct kspan_slot *slot;
	u64 position;

	if ((u32)origin != raw_cpu_read(bank->entered_origin) || frame->any ||
	    !kspan_sets_no_record(bank, cycles) || cycles << KSPAN_FINE < costs->entered_floor ||
	    own_cost > KSPAN_TAG_COST(U32_MAX))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	if ((unlikely(cycles < filter.min_cycles) && site) ||
	    !kspan_ring_try_reserve(ring, KSPAN_SLOT_BYTES, &position))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	slot = kspan_ring_local_slot(ring, position);
	fill_slot(slot, site, origin - __kspan_switches(current), begin, cycles, value);
	kspan_ring_commit(slot, KSPAN_TAG_OF_SHORT_SPAN(own_cost));
	kspan_nest_pop_leaf(frame, cycles);
	frame[-1].between += costs->streamed - costs->entered_floor;
	frame[-1].within += costs->entered_floor;
	kspan_count_below_top(bank, cycles);
	kspan_local_add(bank->nested_cost, own_cost);
	kspan_local_add(bank->covered, own_cost);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_entered);

/* Such a pass did not note its switches as it began, so its origin goes as it is. */
static noinline ONLY_CALLED u64 __kspan_end_kept(struct kspan_bank __percpu *bank, u64 origin,
						 u64 cycles, u64 value, u64 begin)
{
	unsigned long position;
	struct kspan_slot *slot;
	struct kspan_box *box;

	if (unlikely((u32)origin != raw_cpu_read(bank->kept_origin)))
		return __kspan_end_entered(bank, origin, cycles, value, begin);
	if (!kspan_sets_no_record(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	if (likely(origin & __KSPAN_ORIGIN_NESTED)) {
		struct kspan_frame *frame = kspan_nest_top();

		if (unlikely(frame->any))
			return __kspan_end_generally(bank, origin, cycles, value, begin);
		kspan_nest_pop_leaf(frame, cycles);
		frame[-1].between += kspan_nest_costs.kept;
	}
	box = raw_cpu_read(kspan_boxes);
	position = kspan_box_reserve(box, KSPAN_SLOT_BYTES);
	slot = kspan_box_slot(box, position);
	if (!kspan_box_claim(slot))
		return __kspan_end_lapping(bank, origin, cycles, value, begin);
	fill_slot(slot, raw_cpu_read(bank->token), origin, begin, cycles, value);
	kspan_box_commit(slot, position, KSPAN_BOX_SPAN);
	kspan_count_below_top(bank, cycles);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_kept);

static noinline ONLY_CALLED u64 __kspan_end_streaming(struct kspan_bank __percpu *bank, u64 origin,
						      u64 cycles, u64 value, u64 begin)
{
	u64 position;

	if (unlikely((u32)origin != raw_cpu_read(bank->stream_origin)) ||
	    !kspan_sets_no_record(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);

	if (cycles < filter.min_cycles) {
		kspan_local_add(bank->filtered, 1);
	} else if (kspan_ring_try_reserve(&kspan_rings, KSPAN_SLOT_BYTES, &position)) {
		struct kspan_slot *slot = kspan_ring_local_slot(&kspan_rings, position);

		fill_slot(slot, raw_cpu_read(bank->site_id), origin - __kspan_switches(current),
			  begin, cycles, value);
		kspan_ring_commit(slot, KSPAN_SLOT_SPAN);
	} else {
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	}
	kspan_count_below_top(bank, cycles);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_streaming);

/*
 * Pops the frame of a pass that had nothing inside it, and that @own can count by its short path.
 */
static __always_inline bool pop_if_leaf(struct kspan_bank __percpu *own, u64 cycles)
{
	struct kspan_frame *frame;

	if (!kspan_sets_no_record(own, cycles))
		return false;
	frame = kspan_nest_top();
	if (unlikely(frame->any))
		return false;
	kspan_nest_pop_leaf(frame, cycles);
	return true;
}

static __always_inline u64 end_nested(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
				      u64 value, u64 begin)
{
	if (unlikely((u32)origin != raw_cpu_read(bank->nested_origin)))
		return __kspan_end_kept(bank, origin, cycles, value, begin);
	if (!pop_if_leaf(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	kspan_count_below_top(bank, cycles);
	value = finish(value);
	/* Or the compiler would jump back to the lone scope's copy of that. */
	barrier();
	return value;
}

#ifdef __my_cpu_var
#define KSPAN_PERCPU_OPERAND __my_cpu_var
#else
#define KSPAN_PERCPU_OPERAND(variable) (*(typeof(variable) __kernel __force *)&(variable))
#endif

/* A bank's quiet origin is set so that this one comparison picks one of the three short paths. */
static __always_inline int compare_origin(u32 origin, struct kspan_bank __percpu *bank)
{
#ifdef CONFIG_X86
	asm goto("cmpl " __percpu_arg(1) ", %0; jb %l[below]; jne %l[above]"
		 : : "r" (origin), "m" (KSPAN_PERCPU_OPERAND(bank->quiet_origin)) : : below, above);
	return 0;
below:
	return -1;
above:
	return 1;
#else
	const u32 quiet = raw_cpu_read(bank->quiet_origin);

	return likely(origin == quiet) ? 0 : origin < quiet ? -1 : 1;
#endif
}

static __always_inline u64 end_in_bank(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
				       u64 value, u64 begin)
{
	const int order = compare_origin(origin, bank);

	if (order < 0)
		return end_nested(bank, origin, cycles, value, begin);
	if (order)
		return __kspan_end_streaming(bank, origin, cycles, value, begin);
	if (!kspan_sets_no_record(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	kspan_count_below_top(bank, cycles);
	return finish(value);
}

u64 __kspan_end_plain(struct kspan_desc *desc, u64 origin, u64 end, u64 kept, u64 begin)
{
	preempt_disable_notrace();
	return end_in_bank(kspan_desc_bank(desc), origin, end - begin, kept, begin);
}
EXPORT_SYMBOL_GPL(__kspan_end_plain);
NOKPROBE_SYMBOL(__kspan_end_plain);

/* The functions for a timer that has a name have no use for a result. */

static noinline void __kspan_end_named(u64 handle, u64 origin, u64 cycles, u64 value, u64 begin,
				       struct kspan_bank __percpu *bank)
{
	__kspan_take_scope(bank == kspan_bank_sink ? untagged(bank) : tally_of(bank, handle),
			   &(struct span){ origin, begin, cycles, value, .extent = cycles }, -1);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(__kspan_end_named);

/* Counts a valid span that needs nothing more in @own, which may be NULL, if it is an easy one. */
static __always_inline bool count_quietly(struct kspan_bank __percpu *own, u64 origin, u64 cycles,
					  u64 value)
{
	if (unlikely(!own) || !kspan_sets_no_record(own, cycles))
		return false;
	if (unlikely(origin & __KSPAN_ORIGIN_BYTES))
		kspan_local_add(own->bytes, value);
	kspan_count_below_top(own, cycles);
	preempt_enable_notrace();
	return true;
}

/*
 * For a request that has no place in the table. Returns whether its end counts. It does if the
 * table was full at its start. It also does if a reset has forgotten it, and it is then counted as
 * started again. Otherwise it is a copy of a timer that has been stopped.
 */
static noinline bool ends_with_no_place(struct kspan_series *series,
					struct kspan_bank __percpu *bank, u64 origin, u64 begin)
{
	const u64 provided_at = data_race(series->provided_at);

	if (begin - provided_at >= data_race(series->forgot_at) - provided_at)
		return !(origin & __KSPAN_ORIGIN_TICKET) &&
		       atomic_long_dec_if_positive(&series->unlisted) >= 0;
	kspan_local_add(bank->started, 1);
	return true;
}
NOKPROBE_SYMBOL(ends_with_no_place);

/* Returns the place of the request that began at @begin, or NULL. */
static __always_inline struct kspan_flight *place_of(u64 handle, u64 origin, u64 begin)
{
	struct kspan_flight *flight;

	if (unlikely(!(origin & __KSPAN_ORIGIN_TICKET)))
		return NULL;
	flight = kspan_flight_of(origin);
	return likely(flight && data_race(flight->timer.begin) == begin &&
		      (u32)data_race(flight->timer.handle) == (u32)handle) ? flight : NULL;
}

static noinline void __kspan_end_request_generally(u64 handle, u64 origin, u64 cycles, u64 value,
						   u64 begin)
{
	struct kspan_series *series = series_of(handle, KSPAN_KIND_TIMER);
	struct kspan_bank __percpu *bank = kspan_series_bank(series);
	u32 thread = origin & __KSPAN_ORIGIN_TICKET ? 0 : origin >> __KSPAN_SLEEPS_SHIFT;
	struct kspan_flight *flight = place_of(handle, origin, begin);
	struct submitter submitter = {};
	u64 switches = 0;

	if (bank == kspan_bank_sink)
		goto out;
	if (flight) {
		data_race(memcpy(&submitter.by, &flight->submitter, sizeof(submitter.by)));
		submitter.stack = data_race(flight->stack);
		switches = (u64)data_race(flight->switches) << 32;
		submitter.is_known = kspan_flight_free(flight, kspan_ticket_state(origin));
	}
	if (!submitter.is_known && !ends_with_no_place(series, bank, origin, begin))
		goto out;

	if (submitter.is_known && kspan_signature_context(&submitter.by) == KSPAN_CONTEXT_TASK)
		thread = submitter.by.tid;
	origin = (origin & ~KSPAN_TICKET) | switches;
	if (!thread || thread != kspan_this_thread())
		origin |= KSPAN_ORIGIN_CROSSED;
	take_span(tally_of(bank, handle), &(struct span){
		origin, begin, cycles, value, .extent = cycles, .submitter = &submitter
	});
out:
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(__kspan_end_request_generally);

static noinline void __kspan_end_request(u64 handle, u64 origin, u64 cycles, u64 value, u64 begin)
{
	const u32 telling = __KSPAN_ORIGIN_RUNNING | __KSPAN_ORIGIN_EPOCH;
	struct kspan_bank __percpu *bank = kspan_series_bank(series_of(handle, KSPAN_KIND_TIMER));
	struct kspan_flight *flight = place_of(handle, origin, begin);
	u32 quiet = raw_cpu_read(bank->quiet_origin);

	/* It may end on any CPU. */
	if (unlikely(!flight || (s32)quiet <= 0 || ((u32)origin ^ quiet) & telling) ||
	    !kspan_flight_free(flight, kspan_ticket_state(origin)))
		return __kspan_end_request_generally(handle, origin, cycles, value, begin);
	if (!count_quietly(tally_of(bank, handle).own, origin, cycles, value))
		__kspan_end_named(handle, origin & ~KSPAN_TICKET, cycles, value, begin, bank);
}
NOKPROBE_SYMBOL(__kspan_end_request);

static noinline void __kspan_end_tagged(u64 handle, u64 origin, u64 cycles, u64 value, u64 begin,
					struct kspan_bank __percpu *bank)
{
	struct kspan_bank __percpu *own = bank == kspan_bank_sink ? NULL :
								    tally_of(bank, handle).own;

	if (!own || (u32)origin != raw_cpu_read(bank->nested_origin) || !pop_if_leaf(own, cycles))
		return __kspan_end_named(handle, origin, cycles, value, begin, bank);
	if (origin & __KSPAN_ORIGIN_BYTES)
		kspan_local_add(own->bytes, value);
	kspan_count_below_top(own, cycles);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(__kspan_end_tagged);

static noinline void __kspan_end_scope(u64 handle, u64 origin, u64 cycles, u64 value, u64 begin)
{
	struct kspan_bank __percpu *bank = kspan_series_bank(series_of(handle, KSPAN_KIND_SCOPE));

	/* An origin whose low half is 0 would match the sink's, or that of a bank that streams. */
	if (unlikely(!(origin & __KSPAN_ORIGIN_RUNNING)))
		bank = kspan_bank_sink;
	if (unlikely(kspan_handle_tags(handle) || origin & __KSPAN_ORIGIN_BYTES ||
		     bank == kspan_bank_sink))
		__kspan_end_tagged(handle, origin, cycles, value, begin, bank);
	else
		end_in_bank(bank, origin, cycles, value, begin);
}
NOKPROBE_SYMBOL(__kspan_end_scope);

/* A combination has banks only while its series has, so here the token need not be looked up. */
static __always_inline bool end_busy_scope(u64 handle, u64 origin, u64 cycles, u64 value)
{
	const u32 tags = kspan_handle_tags(handle);
	const struct kspan_combination *combination = kspan_combination_at(tags);
	const struct kspan_series *series = READ_ONCE(combination->busy_series);
	struct kspan_bank __percpu *bank;

	if (unlikely(!series || data_race(combination->handle) != handle || !kspan_local_usable()))
		return false;
	bank = READ_ONCE(series->live);
	return likely(bank && (u32)origin == raw_cpu_read(bank->quiet_origin)) &&
	       count_quietly(own_bank(combination, bank), origin, cycles, value);
}

void __kspan_end(u64 handle, u64 origin, u64 end, u64 value, u64 begin)
{
	const u64 cycles = end - begin;

	preempt_disable_notrace();
	if (origin & __KSPAN_ORIGIN_OWNED)
		__kspan_end_request(handle, origin, cycles, value, begin);
	else if (!kspan_handle_tags(handle) || !end_busy_scope(handle, origin, cycles, value))
		__kspan_end_scope(handle, origin, cycles, value, begin);
}
EXPORT_SYMBOL_GPL(__kspan_end);
NOKPROBE_SYMBOL(__kspan_end);

void __kspan_between_ns(struct kspan_desc *desc, u64 begin_ns, u64 end_ns)
{
	const u64 ns = end_ns - begin_ns, end = kspan_cycles();
	const u64 cycles = ns > KSPAN_CLOCK_MAX_NS ? U64_MAX : kspan_clock_from_ns(ns);

	__kspan_end_plain(desc, __kspan_stamp(desc), end, 0, end - cycles);
}
EXPORT_SYMBOL_GPL(__kspan_between_ns);
NOKPROBE_SYMBOL(__kspan_between_ns);

void __kspan_end_laps(struct kspan_desc *desc, u64 origin, u64 begin, u64 end, u64 total, u64 laps)
{
	/* Laps that add up to more than their extent were on counters that disagree. */
	const struct span span = {
		.origin = origin,
		.begin = begin,
		.cycles = (s64)(end - begin) < (s64)total ? U64_MAX : total,
		.extent = end - begin,
		.laps = laps,
	};
	struct kspan_bank __percpu *bank;

	preempt_disable_notrace();
	bank = kspan_desc_counting(desc);
	if (bank)
		take_span(untagged(bank), &span);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_end_laps);
NOKPROBE_SYMBOL(__kspan_end_laps);

void __kspan_drop(u64 handle, u64 origin, u64 begin, bool cancelled)
{
	const bool is_request = origin & __KSPAN_ORIGIN_OWNED;
	struct kspan_bank __percpu *bank;
	struct kspan_series *series;
	bool counts;

	preempt_disable_notrace();
	series = series_of(handle, is_request ? KSPAN_KIND_TIMER : KSPAN_KIND_SCOPE);
	bank = kspan_series_bank(series);
	counts = bank != kspan_bank_sink;
	if (is_request && counts) {
		struct kspan_flight *flight = place_of(handle, origin, begin);

		counts = (flight && kspan_flight_free(flight, kspan_ticket_state(origin))) ||
			 ends_with_no_place(series, bank, origin, begin);
	} else if (!is_request && origin & __KSPAN_ORIGIN_TICKET) {
		leave_table(origin);
	}
	if (!is_request && kspan_nest_frame(origin)) {
		const struct kspan_inside inside = kspan_nest_pop(kspan_nest_top());

		kspan_nest_charge(inside.cover >> KSPAN_FINE, kspan_nest_costs.leaf, inside.cost);
	}
	if (counts) {
		struct tally tally = tally_of(bank, handle);

		increment(&tally, cancelled ? KSPAN_COUNTER(cancelled) : KSPAN_COUNTER(abandoned));
	}
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_drop);
NOKPROBE_SYMBOL(__kspan_drop);
