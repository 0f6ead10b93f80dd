// SPDX-License-Identifier: GPL-2.0
#include "core/stack_cache.h"

#include <errno.h>
#include <stdlib.h>

static void forget(struct kspan_stack_cache *stacks, uint64_t id)
{
	struct kspan_stack **slot = &stacks->slots[id % KSPAN_STACK_CACHE_SLOTS];

	if (*slot)
		stacks->bytes -= (*slot)->bytes;
	free(*slot);
	*slot = NULL;
}

int kspan_stack_cache_add(struct kspan_stack_cache *stacks, const struct kspan_stack *stack)
{
	const size_t most = stacks->most_bytes ?: KSPAN_STACK_CACHE_BYTES;
	struct kspan_stack *copy;

	if (!stacks->slots)
		stacks->slots = calloc(KSPAN_STACK_CACHE_SLOTS, sizeof(void *));
	copy = stacks->slots ? kspan_stack_copy(stack) : NULL;
	if (!copy)
		return -ENOMEM;

	/* Half at a time, so that the walk over empty slots is rare. */
	if (stacks->bytes + stack->bytes > most)
		for (uint64_t id = stack->id; stacks->bytes > most / 2; id++)
			forget(stacks, id);
	forget(stacks, stack->id);
	stacks->slots[stack->id % KSPAN_STACK_CACHE_SLOTS] = copy;
	stacks->bytes += stack->bytes;
	return 0;
}

const struct kspan_stack *kspan_stack_cache_find(const struct kspan_stack_cache *stacks,
						 uint64_t id)
{
	const struct kspan_stack *stack;

	if (!id || !stacks->slots)
		return NULL;
	stack = stacks->slots[id % KSPAN_STACK_CACHE_SLOTS];
	return stack && stack->id == id ? stack : NULL;
}

void kspan_stack_cache_clear(struct kspan_stack_cache *stacks)
{
	for (size_t i = 0; stacks->slots && i < KSPAN_STACK_CACHE_SLOTS; i++)
		free(stacks->slots[i]);
	free(stacks->slots);
	*stacks = (struct kspan_stack_cache){ 0 };
}
