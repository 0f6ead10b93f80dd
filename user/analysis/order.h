/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts events that come in batches by CPU in order of end time, in bounded
 * memory. It waits for the clock and not for each CPU, so an idle one holds
 * nothing up. Events that end together keep the order in which they came.
 */
#ifndef KSPAN_ANALYSIS_ORDER_H
#define KSPAN_ANALYSIS_ORDER_H

#include <stddef.h>

#include "core/event.h"

/* With this many bytes of log lines the queue is full, however few events it has. */
#define KSPAN_ORDER_TEXT_BYTES ((size_t)16 << 20)

struct kspan_order_key;

struct kspan_order {
	struct kspan_order_key *heap;	/* @len keys, then the numbers of the freed slots */
	struct kspan_event *slots;
	uint32_t len;
	uint32_t used;			/* slots that were ever filled */
	uint32_t capacity;
	size_t text_bytes;		/* held for log lines */
	struct kspan_event gone;	/* the text of the last line to be popped */
	uint64_t origin;
	uint64_t hold_cycles;
	uint64_t arrivals;
	int64_t ripe;			/* from @origin: what ended by then may go */
	int64_t latest;			/* from @origin: the last end among those gone */
};

/**
 * kspan_order_init() - Start with no events.
 * @order: what to set up
 * @origin: a reading near the events, from which the counter may wrap
 * @hold_cycles: how long to wait for a span that was held up before its writing
 * @capacity: the most events to hold, at least 1; when full, the earliest goes at once
 *
 * Return: 0 or -ENOMEM.
 */
int kspan_order_init(struct kspan_order *order, uint64_t origin, uint64_t hold_cycles,
		     uint32_t capacity);
void kspan_order_destroy(struct kspan_order *order);

/*
 * Takes a SPAN, LOG, LOST or MARK, and ignores the rest. It must not be full. Returns 0 or -ENOMEM.
 */
int kspan_order_push(struct kspan_order *order, const struct kspan_event *event);

static inline bool kspan_order_is_full(const struct kspan_order *order)
{
	return order->len == order->capacity || order->text_bytes >= KSPAN_ORDER_TEXT_BYTES;
}

/* Lets everything go, since no more will come. */
void kspan_order_finish(struct kspan_order *order);

/*
 * Gives the next event that may go, if any. It is @late if one that ended after
 * it has gone. Its text lasts until the next call.
 */
bool kspan_order_pop(struct kspan_order *order, struct kspan_event *event, bool *late);

#endif /* KSPAN_ANALYSIS_ORDER_H */
