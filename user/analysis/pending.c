// SPDX-License-Identifier: GPL-2.0
#include "analysis/pending.h"

#include <errno.h>

#include "core/macros.h"

int kspan_pending_add(struct kspan_pending_list *list, const struct kspan_summary *sites,
		      const struct kspan_pending *pending)
{
	const struct kspan_writer *submitter = &pending->submitter;
	struct kspan_pending *items;

	if (!kspan_idmap_get(&sites->by_id, pending->site) || list->len == KSPAN_MAX_PENDING)
		return 0;
	if (kspan_query_narrows(sites->query) &&
	    !kspan_query_admits(sites->query, pending->tags, submitter, submitter)) {
		list->left_out++;
		return 0;
	}
	items = kspan_array_grow(list->items, list->len, &list->room, sizeof(*items));
	if (!items)
		return -ENOMEM;
	list->items = items;
	items[list->len] = *pending;
	items[list->len].stack = pending->stack ? kspan_stack_copy(pending->stack) : NULL;
	if (pending->stack && !items[list->len].stack)
		return -ENOMEM;
	list->len++;
	return 0;
}

static int compare_ages(const void *a, const void *b, void *list)
{
	uint64_t one = kspan_pending_age(list, a), other = kspan_pending_age(list, b);

	return (one < other) - (one > other);
}

void kspan_pending_finish(struct kspan_pending_list *list, uint64_t now, uint64_t least_cycles)
{
	bool is_sorted = true;

	/* The module's come in order, and only a probe's need sorting. */
	list->now = now;
	for (size_t i = 1; i < list->len && is_sorted; i++)
		is_sorted = compare_ages(&list->items[i - 1], &list->items[i], list) <= 0;
	if (!is_sorted)
		qsort_r(list->items, list->len, sizeof(*list->items), compare_ages, list);
	while (list->len && kspan_pending_age(list, &list->items[list->len - 1]) < least_cycles) {
		free((void *)list->items[--list->len].stack);
		list->left_out++;
	}
}

void kspan_pending_clear(struct kspan_pending_list *list)
{
	for (size_t i = 0; i < list->len; i++)
		free((void *)list->items[i].stack);
	free(list->items);
	*list = (struct kspan_pending_list){ 0 };
}
