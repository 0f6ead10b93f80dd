// SPDX-License-Identifier: GPL-2.0
#include "analysis/time_split.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *kspan_share_name(enum kspan_share share)
{
	static const char *const names[] = { "running", "asleep",  "runnable",
					     "hardirq", "softirq", "unknown" };

	return names[share];
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_stacks(const struct kspan_stack_cache *stacks, uint32_t a_id, uint32_t b_id)
{
	const struct kspan_stack *a = kspan_stack_cache_find(stacks, a_id);
	const struct kspan_stack *b = kspan_stack_cache_find(stacks, b_id);

	if (!a || !b)
		return compare(!a, !b) ?: compare(a_id, b_id);
	return a == b ? 0 : compare(a->bytes, b->bytes) ?: memcmp(a->frames, b->frames, a->bytes);
}

static int compare_identity(const void *left, const void *right, void *stacks)
{
	const struct kspan_cause *a = left, *b = right;

	return compare(a->share, b->share) ?: compare(a->tid, b->tid) ?:
	       strcmp(a->name, b->name) ?: compare_stacks(stacks, a->stack, b->stack);
}

static int compare_size(const void *left, const void *right, void *stacks)
{
	const struct kspan_cause *a = left, *b = right;

	return compare(b->cycles, a->cycles) ?: compare_identity(a, b, stacks);
}

static void join_equals(struct kspan_causes *causes, const struct kspan_stack_cache *stacks)
{
	struct kspan_cause *items = causes->items, *last = items;

	if (!causes->len)
		return;
	qsort_r(items, causes->len, sizeof(*items), compare_identity, (void *)stacks);
	for (size_t i = 1; i < causes->len; i++) {
		if (compare_identity(last, &items[i], (void *)stacks))
			*++last = items[i];
		else
			last->cycles += items[i].cycles;
	}
	causes->len = last + 1 - items;
}

/* After joining, at least half of the array is left free, so that joining is rare. */
static int make_room(struct kspan_causes *causes, const struct kspan_stack_cache *stacks)
{
	struct kspan_cause *items;
	size_t room;

	join_equals(causes, stacks);
	room = 2 * (causes->len + 2);
	if (room <= causes->room)
		return 0;
	items = reallocarray(causes->items, room, sizeof(*items));
	if (!items)
		return -ENOMEM;
	causes->items = items;
	causes->room = room;
	return 0;
}

int kspan_causes_add(struct kspan_causes *causes, const struct kspan_cause *more,
		     const struct kspan_stack_cache *stacks)
{
	if (causes->len == causes->room && make_room(causes, stacks))
		return -ENOMEM;
	causes->items[causes->len++] = *more;
	return 0;
}

void kspan_causes_rank(struct kspan_causes *causes, const struct kspan_stack_cache *stacks)
{
	join_equals(causes, stacks);
	if (causes->len)
		qsort_r(causes->items, causes->len, sizeof(*causes->items), compare_size,
			(void *)stacks);
}

void kspan_causes_clear(struct kspan_causes *causes)
{
	free(causes->items);
	*causes = (struct kspan_causes){ 0 };
}
