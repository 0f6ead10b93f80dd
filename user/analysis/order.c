// SPDX-License-Identifier: GPL-2.0
#include "analysis/order.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct kspan_order_key {
	int64_t end;
	uint64_t arrival;
	uint32_t slot;
};

int kspan_order_init(struct kspan_order *order, uint64_t origin, uint64_t hold_cycles,
		     uint32_t capacity)
{
	/* Slots are reused, so a quiet run touches only the first pages of these. */
	*order = (struct kspan_order){
		.heap = calloc(capacity, sizeof(*order->heap)),
		.slots = calloc(capacity, sizeof(*order->slots)),
		.capacity = capacity,
		.origin = origin,
		.hold_cycles = hold_cycles,
		.ripe = INT64_MIN,
		.latest = INT64_MIN,
	};
	if (order->heap && order->slots)
		return 0;
	free(order->heap);
	free(order->slots);
	*order = (struct kspan_order){ 0 };
	return -ENOMEM;
}

void kspan_order_destroy(struct kspan_order *order)
{
	for (uint32_t i = 0; i < order->len; i++)
		kspan_event_release(&order->slots[order->heap[i].slot]);
	kspan_event_release(&order->gone);
	free(order->heap);
	free(order->slots);
	*order = (struct kspan_order){ 0 };
}

static bool before(const struct kspan_order_key *a, const struct kspan_order_key *b)
{
	return a->end != b->end ? a->end < b->end : a->arrival < b->arrival;
}

static void insert(struct kspan_order *order, const struct kspan_event *event, uint64_t end)
{
	struct kspan_order_key *heap = order->heap;
	uint32_t at = order->len++;
	struct kspan_order_key key = {
		.end = (int64_t)(end - order->origin),
		.arrival = order->arrivals++,
		.slot = at < order->used ? heap[at].slot : order->used++,
	};

	order->slots[key.slot] = *event;
	for (; at && before(&key, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = key;
}

static void remove_first(struct kspan_order *order)
{
	struct kspan_order_key *heap = order->heap;
	struct kspan_order_key last = heap[--order->len];
	uint32_t freed = heap[0].slot, at = 0;

	for (uint32_t child = 1; child < order->len; child = 2 * at + 1) {
		if (child + 1 < order->len && before(&heap[child + 1], &heap[child]))
			child++;
		if (!before(&heap[child], &last))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = last;
	heap[order->len].slot = freed;
}

static size_t text_bytes(const struct kspan_line *line)
{
	return strlen(line->text) + strlen(line->name) + 2;
}

static int insert_line(struct kspan_order *order, const struct kspan_event *event)
{
	struct kspan_event copy = *event;

	if (kspan_line_keep(&copy.line))
		return -ENOMEM;
	order->text_bytes += text_bytes(&copy.line);
	insert(order, &copy, copy.line.at);
	return 0;
}

int kspan_order_push(struct kspan_order *order, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SPAN) {
		insert(order, event, kspan_span_end(&event->span));
	} else if (event->type == KSPAN_EVENT_LOG) {
		return insert_line(order, event);
	} else if (event->type == KSPAN_EVENT_LOST) {
		insert(order, event, event->lost.at);
	} else if (event->type == KSPAN_EVENT_MARK) {
		int64_t ripe = (int64_t)(event->mark - order->origin - order->hold_cycles);

		if (ripe > order->ripe)
			order->ripe = ripe;
	}
	return 0;
}

void kspan_order_finish(struct kspan_order *order)
{
	order->ripe = INT64_MAX;
}

bool kspan_order_pop(struct kspan_order *order, struct kspan_event *event, bool *late)
{
	const struct kspan_order_key *first = order->heap;

	if (!order->len || (first->end > order->ripe && !kspan_order_is_full(order)))
		return false;
	*event = order->slots[first->slot];
	if (event->type == KSPAN_EVENT_LOG) {
		kspan_event_release(&order->gone);
		order->gone = *event;
		order->text_bytes -= text_bytes(&event->line);
	}
	*late = first->end < order->latest;
	if (!*late)
		order->latest = first->end;
	remove_first(order);
	return true;
}
