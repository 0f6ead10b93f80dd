/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lies inside each span, for its net and self time.
 *
 * While several scopes are on, each pass pushes a frame as it begins. As it ends it pops that, and
 * adds its length and its cost to the frame below. The frames are a CPU's, so an interrupt's passes
 * count for whatever it interrupted. A task that leaves its CPU takes its frames along, so those of
 * other tasks do not.
 *
 * A pass on a short path has a cost that was measured beforehand. Any other reads the clock once
 * more, and so measures most of its own. Costs here are in cycles, shifted left by KSPAN_FINE.
 */
#ifndef KSPAN_KMOD_NEST_H
#define KSPAN_KMOD_NEST_H

#include <kspan.h>

#include "bank.h"

#define KSPAN_FINE 8

/* Those above the top are all zeros. */
struct kspan_frame {
	union {
		struct {
			/* That ended directly inside it, since its last stage began. */
			u32 passes;
			u32 stages;	/* boundaries */
		};
		u64 any;
	};
	u64 children;			/* the passes' lengths, in whole cycles */
	u64 between;			/* their cost outside those lengths, beyond a leaf's */
	u64 within;			/* and inside them */
	u64 earlier_cost;		/* of its earlier stages */
	u64 earlier_cover;
} __aligned(__KSPAN_FRAME_BYTES);

struct kspan_nest_costs {
	u64 leaf;			/* of a scope on the short path */
	u64 floor;			/* the part of that which its own span reads */
	u64 kept;			/* more, if it goes to the flight recorder */
	u64 streamed;			/* more, if it goes to the stream */
	/* What a scope on the general path cannot measure by itself. */
	u64 general;
	u64 entered;			/* more, if it began out of line */
	u64 entered_floor;		/* the part of that which its own span reads */
	u64 stage;			/* of a boundary on the short path */
	u64 general_stage;
};

extern struct kspan_nest_costs kspan_nest_costs;

/* What a span had inside it. */
struct kspan_inside {
	u64 cost;
	u64 cover;			/* the cost, and the net time of the passes */
};

/* All of these need preemption disabled. An interrupt leaves the top frame where it found it. */

static __always_inline struct kspan_frame *kspan_nest_top(void)
{
	return raw_cpu_read(__kspan_nest.top);
}

/* The bottom frame is nobody's. A pass whose frame has been lost finds that one, or none. */
static __always_inline struct kspan_frame *kspan_nest_frame(u64 origin)
{
	struct kspan_frame *frame = kspan_nest_top();

	return origin & __KSPAN_ORIGIN_NESTED && (u16)(unsigned long)frame ? frame : NULL;
}

/* For a frame that is still all zeros. */
static __always_inline void kspan_nest_pop_leaf(struct kspan_frame *frame, u64 cycles)
{
	raw_cpu_sub(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
	frame[-1].children += cycles;
	frame[-1].passes++;
}

/* Moves what has ended since the last boundary to the frame's earlier stages, and returns it. */
static __always_inline struct kspan_inside kspan_nest_settle(struct kspan_frame *frame)
{
	const u64 outside = frame->passes * kspan_nest_costs.leaf + frame->between;
	const struct kspan_inside inside = {
		outside + frame->within,
		outside + (frame->children << KSPAN_FINE) - frame->passes * kspan_nest_costs.floor,
	};

	frame->earlier_cost += inside.cost;
	frame->earlier_cover += inside.cover;
	frame->passes = 0;
	frame->children = 0;
	frame->between = 0;
	frame->within = 0;
	return inside;
}

static __always_inline struct kspan_inside kspan_nest_pop(struct kspan_frame *frame)
{
	const u64 boundaries = frame->stages * kspan_nest_costs.stage;
	struct kspan_inside inside;

	kspan_nest_settle(frame);
	inside.cost = frame->earlier_cost + boundaries;
	inside.cover = frame->earlier_cover + boundaries;
	frame->stages = 0;
	frame->earlier_cost = 0;
	frame->earlier_cover = 0;
	/* An interrupt that comes after the pop will use this frame. */
	barrier();
	raw_cpu_sub(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
	return inside;
}

/* Costs are measured with some error, and no span can have more inside it than its length. */
static __always_inline struct kspan_inside kspan_inside_clamp(struct kspan_inside inside,
							      u64 cycles)
{
	const s64 most = cycles << KSPAN_FINE;

	inside.cost = max_t(s64, min_t(s64, inside.cost, most), 0);
	inside.cover = max_t(s64, min_t(s64, inside.cover, most), inside.cost);
	return inside;
}

static __always_inline u64 kspan_cost_for_reader(u64 cost)
{
	return (cost + BIT(KSPAN_FINE - KSPAN_COST_SHIFT - 1)) >> (KSPAN_FINE - KSPAN_COST_SHIFT);
}

/* The time from the reading @since until now. */
static __always_inline u64 kspan_cost_since(u64 since)
{
	return max_t(s64, kspan_cycles() - since, 0) << KSPAN_FINE;
}

/* Adds to the top frame, if there is one, a pass that took no short path and cost @cost. */
static __always_inline void kspan_nest_charge(u64 cycles, u64 cost, u64 within)
{
	struct kspan_frame *frame = kspan_nest_frame(__KSPAN_ORIGIN_NESTED);

	if (!frame)
		return;
	frame->passes++;
	frame->children += cycles;
	frame->between += cost - kspan_nest_costs.leaf;
	frame->within += within;
}

/*
 * For the frame below a pass that had boundaries of an outer scope inside it. That pass lies in no
 * one stage, so it counts for the scope alone. The frame is marked as having had a boundary, at no
 * cost, since it may be that of another such pass.
 */
static __always_inline void kspan_nest_straddle(struct kspan_frame *frame)
{
	kspan_nest_settle(frame);
	frame->stages++;
	frame->earlier_cost -= kspan_nest_costs.stage;
	frame->earlier_cover -= kspan_nest_costs.stage;
}

int kspan_nest_init(void);
void kspan_nest_exit(void);

/* The rest need kspan_lock. */

/* Returns whether frames are kept. That takes memory, and the kernel's tracepoints. */
bool kspan_nest_start(void);
void kspan_nest_stop(void);

/* False if frames were wanted and could not be kept, so that net and self times are not known. */
bool kspan_nest_is_possible(void);

/* Sets kspan_nest_costs, while no site pushes frames. */
int kspan_nest_measure(void);

#endif /* KSPAN_KMOD_NEST_H */
