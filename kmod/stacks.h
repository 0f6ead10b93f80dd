/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks that a stream has named already, so that each is named and sent once. */
#ifndef KSPAN_KMOD_STACKS_H
#define KSPAN_KMOD_STACKS_H

#include <linux/hashtable.h>
#include <uapi/kspan.h>

/* A zeroed structure is empty. The caller serialises. */
struct kspan_stacks {
	DECLARE_HASHTABLE(table, 10);
	unsigned int count;
	u64 last_id;
	struct {
		struct kspan_stack_rec record;
		char frames[KSPAN_MAX_FRAMES * KSPAN_NAME_BYTES];
	} newest;
};

/* Returns 0 for a stack that is new. */
u64 kspan_stacks_find(const struct kspan_stacks *stacks, const unsigned long *frames,
		      unsigned int nr);

/* Gives a stack an id and names its frames. The record is good until the next call. */
struct kspan_stack_rec *kspan_stacks_add(struct kspan_stacks *stacks, const unsigned long *frames,
					 unsigned int nr);

/* For when addresses may come to mean something else. Ids are still not reused. */
void kspan_stacks_forget(struct kspan_stacks *stacks);

#endif /* KSPAN_KMOD_STACKS_H */
