// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "stacks.h"

#define MAX_REMEMBERED 8192

struct stack {
	struct hlist_node node;
	u64 id;
	unsigned int nr;
	unsigned long frames[];
};

static u32 hash_of(const unsigned long *frames, unsigned int nr)
{
	return jhash(frames, nr * sizeof(*frames), 0);
}

u64 kspan_stacks_find(const struct kspan_stacks *stacks, const unsigned long *frames,
		      unsigned int nr)
{
	const struct stack *stack;

	hash_for_each_possible(stacks->table, stack, node, hash_of(frames, nr))
		if (stack->nr == nr && !memcmp(stack->frames, frames, nr * sizeof(*frames)))
			return stack->id;
	return 0;
}

/* If memory runs out, the stack is simply named again when it next appears. */
static void remember(struct kspan_stacks *stacks, const unsigned long *frames, unsigned int nr)
{
	struct stack *stack = kmalloc(struct_size(stack, frames, nr), GFP_KERNEL | __GFP_NOWARN);

	if (!stack)
		return;
	if (stacks->count == MAX_REMEMBERED)
		kspan_stacks_forget(stacks);
	stack->id = stacks->last_id;
	stack->nr = nr;
	memcpy(stack->frames, frames, nr * sizeof(*frames));
	hash_add(stacks->table, &stack->node, hash_of(frames, nr));
	stacks->count++;
}

/* Returns the bytes written, with the NUL. */
static size_t name_frame(char *to, unsigned long address)
{
	size_t len = scnprintf(to, KSPAN_NAME_BYTES, "%pB", (void *)address);

	/* With no symbol that gives the address itself, which a reader may not see. */
	if (str_has_prefix(to, "0x"))
		len = scnprintf(to, KSPAN_NAME_BYTES, "?");
	return len + 1;
}

/*
 * Frames are recognised by name, since a built-in kspan has no address range of its own. This
 * overwrites @name.
 */
static bool is_ours(char *name, unsigned long address)
{
	name_frame(name, address);
	return str_has_prefix(name, "__kspan_") || str_has_prefix(name, "stack_trace_save") ||
	       str_has_prefix(name, "arch_stack_walk");
}

struct kspan_stack_rec *kspan_stacks_add(struct kspan_stacks *stacks, const unsigned long *frames,
					 unsigned int nr)
{
	struct kspan_stack_rec *record = &stacks->newest.record;
	char *text = stacks->newest.frames;
	unsigned int first = 0, i;
	size_t bytes = 0;

	/* How many frames are kspan's own depends on the path and on the compiler. */
	while (first < nr && is_ours(text, frames[first]))
		first++;
	for (i = first; i < nr; i++)
		bytes += name_frame(text + bytes, frames[i]);
	while (bytes % 8)
		text[bytes++] = '\0';

	*record = (struct kspan_stack_rec){
		.rec = { KSPAN_REC_STACK, sizeof(*record) + bytes },
		.frames_at = sizeof(*record),
		.nr_frames = nr - first,
		.id = ++stacks->last_id,
	};
	remember(stacks, frames, nr);
	return record;
}

void kspan_stacks_forget(struct kspan_stacks *stacks)
{
	struct hlist_node *next;
	struct stack *stack;
	unsigned int bucket;

	hash_for_each_safe(stacks->table, bucket, next, stack, node) {
		hash_del(&stack->node);
		kfree(stack);
	}
	stacks->count = 0;
}
