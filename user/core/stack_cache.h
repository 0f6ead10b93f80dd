/* SPDX-License-Identifier: GPL-2.0 */
/* The latest stacks of a stream, by id, in bounded memory. */
#ifndef KSPAN_CORE_STACK_CACHE_H
#define KSPAN_CORE_STACK_CACHE_H

#include <stddef.h>

#include "core/event.h"

#define KSPAN_STACK_CACHE_SLOTS	65536
#define KSPAN_STACK_CACHE_BYTES	((size_t)32 << 20)

/* A zeroed structure is empty. */
struct kspan_stack_cache {
	struct kspan_stack **slots;	/* by id, which counts up, modulo their number */
	size_t bytes;			/* of frames */
	size_t most_bytes;		/* optional: a lower limit than the one above */
};

/* Copies @stack, and forgets the oldest to make room. Returns 0 or -ENOMEM. */
int kspan_stack_cache_add(struct kspan_stack_cache *stacks, const struct kspan_stack *stack);

/* NULL for the id 0, and for one that is forgotten. It lasts until the next is added. */
const struct kspan_stack *kspan_stack_cache_find(const struct kspan_stack_cache *stacks,
						 uint64_t id);

void kspan_stack_cache_clear(struct kspan_stack_cache *stacks);

#endif /* KSPAN_CORE_STACK_CACHE_H */
