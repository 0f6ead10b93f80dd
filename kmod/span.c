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
#include <linux/stacktrace.h>

#include "clock.h"
#include "ring.h"
#include "site.h"
#include "span.h"
#include "trace.h"

/* A statistics pass touches these two lines, its bucket, and the CPU's preemption count. */
static_assert(sizeof(struct kspan_desc) == 64);
static_assert(offsetofend(struct kspan_bank, ceiling) <= __alignof__(struct kspan_bank));

static_assert(KSPAN_COMM_BYTES <= TASK_COMM_LEN);
static_assert(sizeof(cpumask_t) * BITS_PER_BYTE <= __KSPAN_ORIGIN_CPU + 1);

/*
 * The handle of an owned timer has the site's token in its low half. The high half is the pid
 * that started it, or NO_THREAD outside a task.
 */
#define NO_THREAD 0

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
	return KSPAN_PLAN_STREAM | (filter.sample > 1 || filter.stacks ? KSPAN_PLAN_GENERAL : 0);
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

/* The idle tasks all have pid 0, which is NO_THREAD. */
static __always_inline u32 this_thread(void)
{
	return in_task() ? current->pid : NO_THREAD;
}

/*
 * Returns the sink if the site has given back the banks that the pass began with. It also does so
 * for a timer that was never zeroed, which has no token, or by chance one of another kind of site,
 * such as a log site, whose bank has no buckets.
 */
static __always_inline struct kspan_bank __percpu *handle_bank(u64 handle, u64 origin)
{
	const struct kspan_series *series = kspan_series_of_token(lower_32_bits(handle));
	u8 kind = origin & __KSPAN_ORIGIN_OWNED ? KSPAN_KIND_TIMER : KSPAN_KIND_SCOPE;

	if (!series || series->site->kind != kind || !kspan_local_usable())
		return kspan_bank_sink;
	/* The address orders what we read through it. Pairs with kspan_series_switch_bank(). */
	return READ_ONCE(series->live) ?: kspan_bank_sink;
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

/*
 * Whether the span lies between the bank's minimum and maximum. This also screens out invalid
 * spans, which look huge, and those beyond the histogram.
 */
static __always_inline bool sets_no_record(struct kspan_bank __percpu *bank, u64 cycles)
{
	typeof(kspan_own(bank)) own = kspan_own(bank);

	return likely(cycles >= kspan_own_read(own->min)) &&
	       likely(cycles <= kspan_own_read(own->ceiling));
}

static __always_inline void count_below_top(struct kspan_bank __percpu *bank, u64 cycles)
{
	typeof(kspan_own(bank)) own = kspan_own(bank);

	kspan_own_add(own->count, 1);
	kspan_own_add(own->sum, cycles);
	kspan_own_inc32(own->buckets[kspan_hist_index_below_top(cycles)]);
}

static __always_inline void count_any(struct kspan_bank __percpu *bank, u64 cycles)
{
	keep_min(&bank->min, cycles);
	if (cycles < KSPAN_HIST_TOP_CYCLES) {
		keep_max(&bank->ceiling, cycles);
		count_below_top(bank, cycles);
		return;
	}
	keep_max(&bank->max_long, cycles);
	kspan_local_add(bank->count, 1);
	kspan_local_add(bank->sum, (u64)lower_32_bits(cycles));
	kspan_local_add(bank->sum_long, (u64)upper_32_bits(cycles));
	kspan_local_inc32(bank->buckets[kspan_hist_long_index(cycles)]);
}

static __always_inline void fill_slot(struct kspan_slot *slot, struct kspan_bank __percpu *bank,
				      u64 origin, u64 begin, u64 cycles, u64 value)
{
	const struct task_struct *task = current;

	slot->site_id = raw_cpu_read(bank->site_id);
	slot->begin = begin;
	slot->cycles = cycles;
	slot->origin = origin - __kspan_switches(task);
	slot->value = value;
	kspan_ring_sign(slot, task);
}

/* Every field of a span, for the slow paths. */
struct span {
	u64 origin;
	u64 begin;
	u64 cycles;
	u64 value;
	u64 extent;
	u64 laps;
};

static __always_inline void write_span(struct kspan_bank __percpu *bank, const struct span *span,
				       const struct kspan_span_extra *extra, unsigned int bytes)
{
	struct kspan_slot *slot = kspan_ring_reserve(extra, bytes);

	if (!slot) {
		kspan_local_add(bank->lost, 1);
		return;
	}
	fill_slot(slot, bank, span->origin, span->begin, span->cycles, span->value);
	kspan_ring_commit(slot, KSPAN_TAG(KSPAN_SLOT_SPAN, bytes));
}

/*
 * The frame-pointer unwinder warns if an NMI lands in the middle of a task switch, and 32-bit Arm's
 * takes a lock.
 */
#define UNWINDS_IN_NMI \
	(!IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && !IS_ENABLED(CONFIG_ARM_UNWIND))

/* Out of line, so that other spans do not pay to zero room for the frames. */
static noinline void __kspan_write_long_span(struct kspan_bank __percpu *bank,
					     const struct span *span)
{
	struct kspan_span_extra extra = { .extent = span->extent, .laps = span->laps };
	unsigned int frames = 0;

#ifdef CONFIG_STACKTRACE
	if (filter.stacks && (UNWINDS_IN_NMI || !in_nmi()))
		frames = stack_trace_save(extra.frames, ARRAY_SIZE(extra.frames), 0);
#endif
	write_span(bank, span, &extra, offsetof(struct kspan_span_extra, frames[frames]));
}
NOKPROBE_SYMBOL(__kspan_write_long_span);

static noinline void trace_one(struct kspan_bank __percpu *bank, const struct span *span)
{
	const struct kspan_series *series = kspan_series_of_token(raw_cpu_read(bank->token));

	if (series)
		trace_span(series->id, &series->site->names, span->cycles,
			   span->origin & __KSPAN_ORIGIN_VALUE ? span->value : 0);
}
NOKPROBE_SYMBOL(trace_one);

static __always_inline void take_span(struct kspan_bank __percpu *bank, const struct span *span)
{
	if ((s64)span->cycles < 0 ||
	    kspan_suspend_crossed(span->origin, span->begin, span->extent)) {
		kspan_local_add(bank->invalid, 1);
		return;
	}
	count_any(bank, span->cycles);
	if (span->laps)
		kspan_local_add(bank->laps, span->laps);
	if (trace_span_enabled())
		trace_one(bank, span);
	if (!kspan_bank_streams(bank))
		return;
	if (span->cycles < filter.min_cycles || (filter.sample > 1 && !sampled()))
		kspan_local_add(bank->filtered, 1);
	else if (span->laps || filter.stacks)
		__kspan_write_long_span(bank, span);
	else
		write_span(bank, span, NULL, 0);
}

/* Only x86-64 has a use for the result. Elsewhere it would cost a saved register. */
static __always_inline u64 finish(u64 value)
{
	preempt_enable_notrace();
	return IS_ENABLED(CONFIG_X86_64) ? value : 0;
}

/* Each of these is a tail call from the one before, and ends in finish(). */

static noinline u64 __kspan_end_generally(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
					  u64 value, u64 begin)
{
	if (bank != kspan_bank_sink)
		take_span(bank, &(struct span){ origin, begin, cycles, value, .extent = cycles });
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_generally);

static noinline u64 __kspan_end_streaming(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
					  u64 value, u64 begin)
{
	u64 position;

	if (unlikely((u32)origin != raw_cpu_read(bank->stream_origin)) ||
	    !sets_no_record(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);

	if (cycles < filter.min_cycles) {
		kspan_local_add(bank->filtered, 1);
	} else if (kspan_ring_try_reserve(KSPAN_SLOT_BYTES, &position)) {
		struct kspan_slot *slot = kspan_ring_local_slot(position);

		fill_slot(slot, bank, origin, begin, cycles, value);
		kspan_ring_commit(slot, KSPAN_SLOT_SPAN);
	} else {
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	}
	count_below_top(bank, cycles);
	return finish(value);
}
NOKPROBE_SYMBOL(__kspan_end_streaming);

static __always_inline u64 end_in_bank(struct kspan_bank __percpu *bank, u64 origin, u64 cycles,
				       u64 value, u64 begin)
{
	if (unlikely((u32)origin != raw_cpu_read(bank->quiet_origin)))
		return __kspan_end_streaming(bank, origin, cycles, value, begin);
	if (!sets_no_record(bank, cycles))
		return __kspan_end_generally(bank, origin, cycles, value, begin);
	count_below_top(bank, cycles);
	return finish(value);
}

u64 __kspan_end_plain(struct kspan_desc *desc, u64 origin, u64 end, u64 kept, u64 begin)
{
	preempt_disable_notrace();
	return end_in_bank(kspan_desc_bank(desc), origin, end - begin, kept, begin);
}
EXPORT_SYMBOL_GPL(__kspan_end_plain);
NOKPROBE_SYMBOL(__kspan_end_plain);

u64 __kspan_end(u64 handle, u64 origin, u64 end, u64 value, u64 begin)
{
	struct kspan_bank __percpu *bank;
	u32 starter = upper_32_bits(handle);

	preempt_disable_notrace();
	bank = handle_bank(handle, origin);
	/* An origin whose low half is 0 would match the sink's, or that of a bank that streams. */
	if (!(origin & __KSPAN_ORIGIN_OWNED) && origin & __KSPAN_ORIGIN_RUNNING)
		return end_in_bank(bank, origin, end - begin, value, begin);
	if (starter == NO_THREAD || starter != this_thread())
		origin |= KSPAN_ORIGIN_CROSSED;
	return __kspan_end_generally(bank, origin, end - begin, value, begin);
}
EXPORT_SYMBOL_GPL(__kspan_end);
NOKPROBE_SYMBOL(__kspan_end);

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
		take_span(bank, &span);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_end_laps);
NOKPROBE_SYMBOL(__kspan_end_laps);

void __kspan_drop(u64 handle, u64 origin, bool cancelled)
{
	struct kspan_bank __percpu *bank;

	preempt_disable_notrace();
	bank = handle_bank(handle, origin);
	if (bank != kspan_bank_sink && cancelled)
		kspan_local_add(bank->cancelled, 1);
	else if (bank != kspan_bank_sink)
		kspan_local_add(bank->abandoned, 1);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_drop);
NOKPROBE_SYMBOL(__kspan_drop);

/* Counts an owned timer's start, and returns its handle. */
u64 __kspan_claim(struct kspan_desc *desc)
{
	struct kspan_bank __percpu *bank;
	u32 token;

	preempt_disable_notrace();
	bank = kspan_desc_bank(desc);
	token = raw_cpu_read(bank->token);
	if (kspan_local_usable())
		kspan_local_add(bank->started, 1);
	preempt_enable_notrace();
	return (u64)this_thread() << 32 | token;
}
EXPORT_SYMBOL_GPL(__kspan_claim);
NOKPROBE_SYMBOL(__kspan_claim);
