// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what each form of pass adds to the span around it. Loops of empty passes take the real
 * hot path, on descriptors that no reader sees. The frame around a loop shows how much of its time
 * is accounted for already, and the rest is the cost that was to be found.
 */
#include <linux/irqflags.h>

#include "box.h"
#include "clock.h"
#include "nest.h"
#include "ring.h"

#define PASSES	128
#define ROUNDS	7

static struct kspan_desc scope, stage;

static noinline void pass_scopes(void)
{
	unsigned int left;

	for (left = PASSES; left; left--) {
		__KSPAN_SCOPE(&scope);
		barrier();
	}
}

static struct kspan_stages stages;

static noinline void pass_stages(void)
{
	unsigned int left;

	for (left = PASSES; left; left--) {
		if (unlikely(stages.origin))
			__kspan_stage(&stages, &stage);
		barrier();
	}
}

/* Returns the least over some rounds of what a pass takes, less what it is known to cost. */
static s64 unexplained(void (*loop)(void))
{
	s64 least = S64_MAX, taken;
	unsigned int round;
	unsigned long flags;

	for (round = 0; round < ROUNDS; round++) {
		local_irq_save(flags);
		stages.stage_origin = (stage.stamp & ~__KSPAN_STAMP_ENTER) | smp_processor_id();
		stages.stage_begin = kspan_cycles();
		this_cpu_add(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
		taken = kspan_cycles();
		loop();
		taken = kspan_cost_since(taken);
		least = min_t(s64, least, taken - kspan_nest_pop(kspan_nest_top()).cost);
		local_irq_restore(flags);
	}
	return div_s64(least, PASSES);
}

/* No span sets a record in such a bank, so only the plan can send one down the general path. */
static void prepare(unsigned int plan, u32 more_stamp)
{
	const u32 origin = __KSPAN_ORIGIN_RUNNING | READ_ONCE(kspan_epoch) | KSPAN_ORIGIN_OF_NESTED;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kspan_bank *bank = per_cpu_ptr(scope.bank, cpu);

		kspan_bank_clear(bank);
		bank->min = 0;
		bank->ceiling = KSPAN_HIST_TOP_CYCLES - 1;
	}
	kspan_bank_plan(scope.bank, origin, KSPAN_PLAN_NESTED | plan);
	scope.stamp = origin | kspan_clock_stamp() | more_stamp;
	stage.stamp = origin;
}

/*
 * The mean of the bank's spans. A rare long one, which an NMI or a host has held up, is left out.
 */
static u64 usual_span(void)
{
	u64 count = 0, sum = 0, least = U64_MAX;
	unsigned int cpu, index;

	for (index = 0; index < KSPAN_HIST_BEYOND; index++) {
		const u64 cycles = kspan_hist_middle(index);

		if (least != U64_MAX && cycles > 2 * least + 2)
			break;
		for_each_possible_cpu(cpu) {
			const u32 more = per_cpu_ptr(scope.bank, cpu)->buckets[index];

			count += more;
			sum += more * cycles;
		}
		if (2 * count >= PASSES * ROUNDS)
			least = min(least, cycles);
	}
	return div64_u64(sum << KSPAN_FINE, count ?: 1);
}

static u64 excess(s64 cost, s64 over)
{
	return max_t(s64, cost - over, 0);
}

/* This CPU's box is set aside meanwhile, so that what it has is not overwritten. */
static s64 unexplained_if_kept(void)
{
	static union {
		struct kspan_box box;
		struct kspan_slot room[1 + 64];
	} scratch = { .box.mask = 64 * KSPAN_SLOT_BYTES - 1 };
	struct kspan_box *own;
	unsigned long flags;
	s64 cost;

	local_irq_save(flags);
	own = xchg(this_cpu_ptr(&kspan_boxes), &scratch.box);
	prepare(KSPAN_PLAN_KEPT, 0);
	cost = unexplained(pass_scopes);
	this_cpu_write(kspan_boxes, own);
	local_irq_restore(flags);
	return cost;
}

/* No initialiser can set up the dummy rings: Linux 6.12 does not relocate per-CPU data. */
static s64 unexplained_if_streamed(void)
{
	static struct kspan_slot slot;
	unsigned int cpu;

	prepare(KSPAN_PLAN_STREAM, KSPAN_STAMP_ENTER);
	for_each_possible_cpu(cpu) {
		struct kspan_ring *ring = per_cpu_ptr(&kspan_dummy_rings, cpu);
		struct kspan_bank *bank = per_cpu_ptr(scope.bank, cpu);

		ring->slots = &slot;
		ring->limit = U64_MAX;
		bank->entered_origin |= KSPAN_ORIGIN_OF_STREAMED;
		bank->stream_origin = 0;
	}
	return unexplained(pass_scopes);
}

static void measure_scopes(struct kspan_nest_costs *costs)
{
	const s64 off = unexplained(pass_scopes);

	prepare(0, 0);
	static_branch_enable(&scope.key);
	costs->leaf = excess(unexplained(pass_scopes), off);
	costs->floor = min(usual_span(), costs->leaf);
	costs->kept = excess(unexplained_if_kept(), off);
	prepare(KSPAN_PLAN_GENERAL, 0);
	costs->general = excess(unexplained(pass_scopes), off);
	prepare(KSPAN_PLAN_GENERAL, KSPAN_STAMP_ENTER);
	costs->entered = excess(unexplained(pass_scopes), off);
	costs->entered_floor = min(excess(usual_span(), costs->floor), costs->entered);
	costs->streamed = excess(unexplained_if_streamed(), off);
	static_branch_disable(&scope.key);
}

static void measure_stages(struct kspan_nest_costs *costs)
{
	s64 off;

	stages = (struct kspan_stages){ .scope = &scope, .stage = &stage };
	off = unexplained(pass_stages);
	stages.origin = stage.stamp;
	prepare(0, 0);
	costs->stage = excess(unexplained(pass_stages), off);
	prepare(KSPAN_PLAN_GENERAL, 0);
	costs->general_stage = excess(unexplained(pass_stages), off);
}

int kspan_nest_measure(void)
{
	scope.bank = kspan_bank_alloc(0, 0, 0, 0, true);
	if (!scope.bank)
		return -ENOMEM;
	stage.bank = scope.bank;
	kspan_nest_costs = (struct kspan_nest_costs){};
	measure_scopes(&kspan_nest_costs);
	measure_stages(&kspan_nest_costs);
	free_percpu(scope.bank);
	return 0;
}
