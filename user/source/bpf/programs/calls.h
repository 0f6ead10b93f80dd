/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of calls under way. A call is known by the address of its stack frame, which no other
 * live call shares, so recursion, idle tasks and interrupts need no special care.
 */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_CALLS_H
#define KSPAN_SOURCE_BPF_PROGRAMS_CALLS_H

#include "source/bpf/programs/context.h"
#include "source/bpf/programs/probe.h"

#define COOKIE_SHIFT	48
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/*
 * This is not a BPF hash map, since that takes a lock, and so is slower and fails under an
 * interrupt.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << PROBE_SET_BITS);
	__type(key, __u32);
	__type(value, struct probe_set);
} sets SEC(".maps");

static __always_inline struct probe_set *set_of(__u64 key)
{
	__u32 index = key * GOLDEN_RATIO >> (64 - PROBE_SET_BITS);

	return bpf_map_lookup_elem(&sets, &index);
}

static __always_inline __u64 key_of(__u64 frame, __u32 cookie)
{
	/* A part that is reached by a tail call has its caller's frame, but another cookie. */
	return (frame ^ (__u64)cookie << COOKIE_SHIFT) | 1;
}

static __always_inline struct probe_call *find(__u64 key)
{
	struct probe_set *set = set_of(key);

#pragma unroll
	for (int i = 0; set && i < PROBE_WAYS; i++)
		if (set->calls[i].key == key)
			return &set->calls[i];
	return NULL;
}

static __always_inline struct probe_call *claim(__u64 key)
{
	struct probe_set *set = set_of(key);

#pragma unroll
	for (int i = 0; set && i < PROBE_WAYS; i++)
		if (!__sync_val_compare_and_swap(&set->calls[i].key, 0, key))
			return &set->calls[i];
	return NULL;
}

/* A full barrier, since another CPU may claim the slot at once. */
static __always_inline void release(struct probe_call *slot)
{
	__sync_lock_test_and_set(&slot->key, 0);
}

/* The key of a slot that belongs to the current task and context, and not to a call. */
static __always_inline __u64 own_key(__u32 number)
{
	return key_of(bpf_get_current_task() + 2 * current_context(), number);
}

/*
 * A function that goes on into its own part is one call, so it leaves a mark. The part takes the
 * mark, or else the return does.
 */
static __always_inline void leave_mark(__u32 cookie)
{
	__u64 key = own_key(cookie & PROBE_NUMBER);

	if (!find(key))
		claim(key);
}

static __always_inline bool take_mark(__u32 cookie)
{
	struct probe_call *mark = find(own_key(cookie & PROBE_NUMBER));

	if (mark)
		release(mark);
	return mark;
}

/*
 * The calls on one stack add their cost and their time to a track, and each takes the difference
 * between its two ends as what was inside it. The outermost has the track's slot.
 */
static __always_inline void join_track(struct probe_call *call)
{
	__u64 key = own_key(PROBE_NUMBER);
	struct probe_call *track = find(key);

	call->is_outermost = !track;
	if (!track)
		track = claim(key);
	call->nested_cost = track ? track->nested_cost : 0;
	call->covered = track ? track->covered : 0;
}

/* Leaves in @call what was inside it. */
static __always_inline void leave_track(struct probe_call *call, __u64 cycles,
					const struct probe_cost *cost)
{
	struct probe_call *track = find(own_key(PROBE_NUMBER));
	__u64 covered = call->covered;

	call->nested_cost = track ? track->nested_cost - call->nested_cost : 0;
	call->covered = track ? track->covered - covered : 0;
	if (!track)
		return;
	track->nested_cost += cost->whole;
	track->covered = covered + (cycles << KSPAN_COST_SHIFT) + cost->outside;
	if (call->is_outermost)
		release(track);
}

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_CALLS_H */
