// SPDX-License-Identifier: GPL-2.0
/*
 * A stack claims a place by compare-and-swap, and keeps it for as long as the table lasts. Its
 * number is that place below the top of its hash, so one from an earlier table finds nothing.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "depot.h"
#include "memory.h"

#define ROOM		SZ_8K
#define MAX_TRIES	32
#define FILLING		1	/* no number is this small */

struct kept_stack {
	u32 number;		/* or 0, or FILLING */
	u32 nr;
	unsigned long frames[KSPAN_MAX_FRAMES];
};

static struct kept_stack __rcu *depot;

static u32 number_in(const struct kept_stack *stack)
{
	/* The number before the frames. Pairs with the release in __kspan_depot_save(). */
	return smp_load_acquire(&stack->number);
}

u32 __kspan_depot_save(void)
{
	struct kept_stack *stacks = rcu_dereference_raw(depot);
	unsigned long frames[KSPAN_MAX_FRAMES];
	u32 nr = stacks ? kspan_save_stack(frames) : 0, bytes = nr * sizeof(*frames);
	u32 hash = jhash(frames, bytes, 0) | ROOM, try;

	for (try = 0; nr && try < MAX_TRIES; try++) {
		u32 place = (hash + try * (try + 1) / 2) % ROOM;
		u32 number = round_down(hash, ROOM) | place;
		struct kept_stack *stack = &stacks[place];

		if (number_in(stack) == number && stack->nr == nr &&
		    !data_race(memcmp(stack->frames, frames, bytes)))
			return number;
		if (number_in(stack) || cmpxchg(&stack->number, 0, FILLING))
			continue;
		stack->nr = nr;
		memcpy(stack->frames, frames, bytes);
		/* The frames before the number. Pairs with the acquire in number_in(). */
		smp_store_release(&stack->number, number);
		return number;
	}
	return 0;
}
NOKPROBE_SYMBOL(__kspan_depot_save);

unsigned int kspan_depot_fetch(u32 number, unsigned long frames[KSPAN_MAX_FRAMES])
{
	const struct kept_stack *stacks = rcu_dereference_raw(depot), *stack;

	if (!stacks || number < ROOM)
		return 0;
	stack = &stacks[number % ROOM];
	if (number_in(stack) != number)
		return 0;
	data_race(memcpy(frames, stack->frames, stack->nr * sizeof(*frames)));
	return stack->nr;
}
NOKPROBE_SYMBOL(kspan_depot_fetch);

void kspan_depot_set_wanted(bool wanted)
{
	struct kept_stack *stacks = rcu_dereference_raw(depot);

	if (wanted && !stacks) {
		rcu_assign_pointer(depot, kspan_zalloc_gently(ROOM * sizeof(*stacks)));
	} else if (!wanted && stacks) {
		RCU_INIT_POINTER(depot, NULL);
		synchronize_rcu();
		kvfree(stacks);
	}
}

void kspan_depot_forget_module(const struct module *mod, bool all)
{
	struct kept_stack *stacks, *stack;
	unsigned long *frame;

	rcu_read_lock();
	stacks = rcu_dereference(depot);
	for (stack = stacks; stacks && stack < stacks + ROOM; stack++) {
		if (number_in(stack) < ROOM)
			continue;
		for (frame = stack->frames; frame < stack->frames + stack->nr; frame++)
			if (within_module_init(*frame, mod) || (all && within_module(*frame, mod)))
				WRITE_ONCE(*frame, 0);
	}
	rcu_read_unlock();
}
