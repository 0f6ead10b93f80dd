// SPDX-License-Identifier: GPL-2.0
#include "analysis/time_split.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *kspan_share_name(enum kspan_share share)
{
	static const char *const names[] = {
		"running", "asleep", "runnable", "hardirq", "softirq", "spinning", "unknown",
	};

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

static int compare_place(const struct kspan_cause *a, const struct kspan_cause *b,
			 const struct kspan_stack_cache *stacks)
{
	return compare(a->share, b->share) ?: compare_stacks(stacks, a->stack, b->stack) ?:
	       compare(a->stage ? a->stage->id + 1ULL : 0, b->stage ? b->stage->id + 1ULL : 0);
}

static int compare_identity(const void *left, const void *right, void *stacks)
{
	const struct kspan_cause *a = left, *b = right;

	return compare_place(a, b, stacks) ?: compare(a->is_several, b->is_several) ?:
	       compare(a->tid, b->tid) ?: strcmp(a->name, b->name);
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

static bool is_small(const struct kspan_cause *cause, uint64_t of_place)
{
	return cause->is_several || (*cause->name && cause->cycles < of_place / KSPAN_CAUSES_SHOWN);
}

/* Takes the names from the small causes of the place that @first begins. Returns the next place. */
static struct kspan_cause *blur_place(struct kspan_cause *first, const struct kspan_cause *end,
				      const struct kspan_stack_cache *stacks)
{
	struct kspan_cause *next, *cause;
	uint64_t cycles = 0;
	size_t nr_small = 0;

	for (next = first; next < end && !compare_place(first, next, stacks); next++)
		cycles += next->cycles;
	for (cause = first; cause < next; cause++)
		nr_small += is_small(cause, cycles);
	for (cause = first; nr_small > 1 && cause < next; cause++)
		if (is_small(cause, cycles))
			*cause = (struct kspan_cause){ .cycles = cause->cycles,
						       .stage = cause->stage,
						       .stack = cause->stack,
						       .share = cause->share,
						       .is_several = true };
	return next;
}

void kspan_causes_rank(struct kspan_causes *causes, const struct kspan_stack_cache *stacks)
{
	join_equals(causes, stacks);
	if (causes->len > KSPAN_CAUSES_SHOWN) {
		const struct kspan_cause *end = causes->items + causes->len;

		for (struct kspan_cause *first = causes->items; first < end;)
			first = blur_place(first, end, stacks);
		join_equals(causes, stacks);
	}
	if (causes->len)
		qsort_r(causes->items, causes->len, sizeof(*causes->items), compare_size,
			(void *)stacks);
}

void kspan_causes_clear(struct kspan_causes *causes)
{
	free(causes->items);
	*causes = (struct kspan_causes){ 0 };
}
