// SPDX-License-Identifier: GPL-2.0
/*
 * The boundaries between stages. This is part of the hot path, and keeps span.c's rules.
 *
 * A stage has no frame of its own. It uses the top one, and settles that as it ends.
 */
#include <linux/kprobes.h>

#include "nest.h"
#include "short_path.h"

static __always_inline void add_inside(struct kspan_bank __percpu *bank, u64 cost, u64 cover)
{
	if (bank == kspan_bank_sink)
		return;
	kspan_local_add(bank->nested_cost, kspan_cost_for_reader(cost));
	kspan_local_add(bank->covered, kspan_cost_for_reader(cover));
}

/* Ends the stage that is under way, or the scope's time before the first. */
static void __kspan_end_stage(struct kspan_stages *stages, struct kspan_frame *frame, u64 now)
{
	const bool is_first = stages->stage == stages->scope;
	const u64 cycles = now - (is_first ? stages->begin : stages->stage_begin);
	struct kspan_bank __percpu *bank = kspan_desc_bank(stages->stage);
	struct kspan_inside inside = {};
	u64 owed = 0;

	if (frame)
		inside = kspan_inside_clamp(kspan_nest_settle(frame), cycles);
	if (is_first) {
		stages->own = (cycles << KSPAN_FINE) - inside.cover;
		stages->owed = 0;
		return;
	}
	/* A cut adds the usual cost of each boundary, and the last one has added what it owed. */
	add_inside(bank, inside.cost, inside.cover);
	if (frame)
		owed = stages->owed + kspan_nest_costs.stage;
	__kspan_count_stage(bank, stages->stage_origin, stages->stage_begin, cycles,
			    min(inside.cost + owed, cycles << KSPAN_FINE));
}
NOKPROBE_SYMBOL(__kspan_end_stage);

static noinline void __kspan_stage_generally(struct kspan_stages *stages, struct kspan_desc *next,
					     u64 now)
{
	struct kspan_frame *frame = kspan_nest_frame(stages->origin);
	struct kspan_bank __percpu *bank = kspan_desc_bank(next);

	__kspan_end_stage(stages, frame, now);
	stages->stage = next;
	stages->stage_begin = now;
	stages->stage_origin = kspan_origin_now(raw_cpu_read(bank->plan));
	if (frame) {
		stages->stage_origin |= KSPAN_ORIGIN_OF_NESTED;
		stages->owed = max_t(s64, kspan_cost_since(now) + kspan_nest_costs.general_stage -
					  kspan_nest_costs.stage, 0);
		frame->stages++;
		frame->earlier_cost += stages->owed;
		frame->earlier_cover += stages->owed;
		add_inside(bank, stages->owed, stages->owed);
	}
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(__kspan_stage_generally);

/* kspan_cycles() keeps registers for the driver's sake, which there is no need to do here. */
static __always_inline u64 read_clock(void)
{
#if defined(CONFIG_X86) && !defined(__KSPAN_NO_COUNTER)
	return __kspan_counter_ready() ? rdtsc() : __kspan_raw_clock();
#else
	return kspan_cycles();
#endif
}

void __kspan_stage(struct kspan_stages *stages, struct kspan_desc *next)
{
	const u64 now = read_clock(), cycles = now - stages->stage_begin;
	struct kspan_bank __percpu *bank;
	struct kspan_frame *frame;

	preempt_disable_notrace();
	bank = kspan_desc_bank(stages->stage);
	frame = kspan_nest_top();
	/* Where no frames are kept, no origin matches, and there is no frame to look at. */
	if (unlikely((u32)stages->stage_origin != raw_cpu_read(bank->nested_origin)) ||
	    !kspan_sets_no_record(bank, cycles) || unlikely(frame->passes))
		return __kspan_stage_generally(stages, next, now);
	stages->stage = next;
	stages->stage_begin = now;
	frame->stages++;
	kspan_count_below_top(bank, cycles);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_stage);
NOKPROBE_SYMBOL(__kspan_stage);

void __kspan_end_stages(struct kspan_stages *stages)
{
	const u64 now = kspan_cycles();

	preempt_disable_notrace();
	__kspan_end_stage(stages, kspan_nest_frame(stages->origin), now);
	__kspan_count_staged(kspan_desc_bank(stages->scope), stages->origin, stages->begin,
			     now - stages->begin, stages->own);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_end_stages);
NOKPROBE_SYMBOL(__kspan_end_stages);
