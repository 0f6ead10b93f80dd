// SPDX-License-Identifier: GPL-2.0
/* One queue for each ring, and a merge of their heads. merge.h explains the order. */
#include "source/capture/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct kspan_merge_queue {
	struct kspan_event *events;	/* a line's strings are our own */
	int64_t *keys;
	size_t first;
	size_t len;
	size_t room;
	int64_t latest;
};

static int add_queues(struct kspan_merge *merge, size_t nr)
{
	struct kspan_merge_queue *queues = reallocarray(merge->queues, nr, sizeof(*queues));
	struct kspan_merge_queue **heap;

	if (!queues)
		return -ENOMEM;
	merge->queues = queues;
	heap = reallocarray(merge->heap, nr, sizeof(void *));
	if (!heap)
		return -ENOMEM;
	merge->heap = heap;
	while (merge->nr_queues < nr)
		queues[merge->nr_queues++] = (struct kspan_merge_queue){ .latest = INT64_MIN };
	return 0;
}

static void drop_texts(struct kspan_merge *merge, const struct kspan_event *events, size_t len)
{
	for (size_t i = 0; merge->nr_lines && i < len; i++) {
		if (events[i].type != KSPAN_EVENT_LOG)
			continue;
		kspan_event_release(&events[i]);
		merge->nr_lines--;
	}
}

/* Each source has an order of its own on each CPU. */
enum { FROM_MODULE, FROM_PROBES, FROM_SCHEDULER, NR_SOURCES };

static size_t ring_of(const struct kspan_event *event)
{
	switch (event->type) {
	case KSPAN_EVENT_SPAN:
		return (size_t)event->span.writer.cpu * NR_SOURCES +
		       (event->span.flags & KSPAN_SPAN_PROBED ? FROM_PROBES : FROM_MODULE);
	case KSPAN_EVENT_LOG:
		return (size_t)event->line.writer.cpu * NR_SOURCES + FROM_MODULE;
	case KSPAN_EVENT_SCHED:
		return (size_t)event->sched.cpu * NR_SOURCES + FROM_SCHEDULER;
	case KSPAN_EVENT_LOST:
		return (size_t)(uint16_t)event->lost.cpu * NR_SOURCES + FROM_MODULE;
	case KSPAN_EVENT_UNKNOWN:
	case KSPAN_EVENT_SITE:
	case KSPAN_EVENT_COUNTED:
	case KSPAN_EVENT_CUT:
	case KSPAN_EVENT_MARK:
	case KSPAN_EVENT_STACK:
	case KSPAN_EVENT_SLEEP_STACK:
	case KSPAN_EVENT_PENDING:
		break;
	}
	return 0;	/* These have no CPU, and are never queued. */
}

/* Returns the event's queue, with room for @more; or NULL. */
static struct kspan_merge_queue *queue_for(struct kspan_merge *merge,
					   const struct kspan_event *event, size_t more)
{
	size_t ring = ring_of(event), room;
	struct kspan_merge_queue *queue;
	void *grown;

	if (ring >= merge->nr_queues && add_queues(merge, ring + 1))
		return NULL;
	queue = &merge->queues[ring];
	if (queue->len + more <= queue->room)
		return queue;

	room = 2 * (queue->len + more);
	grown = reallocarray(queue->events, room, sizeof(*queue->events));
	if (!grown)
		return NULL;
	queue->events = grown;
	grown = reallocarray(queue->keys, room, sizeof(*queue->keys));
	if (!grown)
		return NULL;
	queue->keys = grown;
	queue->room = room;
	return queue;
}

static int64_t later_of(int64_t key, uint64_t time, uint64_t origin)
{
	return (int64_t)(time - origin) > key ? (int64_t)(time - origin) : key;
}

/* Queues the first span, and those after it from the same ring. Returns how many there were. */
static size_t queue_spans(struct kspan_merge_queue *queue, const struct kspan_event *events,
			  size_t len, uint64_t origin)
{
	const unsigned int probed = events->span.flags & KSPAN_SPAN_PROBED;
	const uint16_t cpu = events->span.writer.cpu;
	int64_t *keys = queue->keys + queue->len, latest = queue->latest;
	struct kspan_event *queued = queue->events + queue->len;
	size_t nr = 0;

	for (const struct kspan_event *event = events; nr < len; event++) {
		const struct kspan_span *span = &event->span;

		if (event->type != KSPAN_EVENT_SPAN || span->writer.cpu != cpu ||
		    (span->flags & KSPAN_SPAN_PROBED) != probed)
			break;
		if (kspan_span_is_timely(span))
			latest = later_of(latest, kspan_span_end(span), origin);
		queued[nr] = *event;
		keys[nr++] = latest;
	}
	queue->latest = latest;
	return nr;
}

static int queue_other(struct kspan_merge *merge, struct kspan_merge_queue *queue,
		       const struct kspan_event *event)
{
	queue->events[queue->len] = *event;
	if (event->type == KSPAN_EVENT_LOG) {
		if (kspan_line_keep(&queue->events[queue->len].line))
			return -ENOMEM;
		merge->nr_lines++;
		queue->latest = later_of(queue->latest, event->line.at, merge->origin);
	} else if (event->type == KSPAN_EVENT_SCHED) {
		queue->latest = later_of(queue->latest, event->sched.at, merge->origin);
	}
	queue->keys[queue->len] = queue->latest;
	return 0;
}

int kspan_merge_push(struct kspan_merge *merge, const struct kspan_event *events, size_t len)
{
	while (len) {
		struct kspan_merge_queue *queue = queue_for(merge, events, len);
		size_t nr = 1;

		if (!queue)
			return -ENOMEM;
		if (events->type == KSPAN_EVENT_SPAN)
			nr = queue_spans(queue, events, len, merge->origin);
		else if (queue_other(merge, queue, events))
			return -ENOMEM;
		queue->len += nr;
		merge->waiting += nr;
		events += nr;
		len -= nr;
	}
	return merge->waiting < (merge->limit ?: KSPAN_MERGE_EVENTS) ?
		       0 : kspan_merge_release(merge, NULL);
}

static int64_t next_key(const struct kspan_merge_queue *queue)
{
	return queue->keys[queue->first];
}

static void sift_down(struct kspan_merge_queue **heap, size_t len, size_t at)
{
	struct kspan_merge_queue *queue = heap[at];

	for (size_t child; (child = 2 * at + 1) < len; at = child) {
		child += child + 1 < len && next_key(heap[child + 1]) < next_key(heap[child]);
		if (next_key(queue) <= next_key(heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = queue;
}

/* Each queue may at some time have held nearly all, and would keep that much room for ever. */
static void give_back_room(struct kspan_merge *merge)
{
	size_t room = 0;

	for (size_t ring = 0; ring < merge->nr_queues; ring++) {
		struct kspan_merge_queue *queue = &merge->queues[ring];
		const size_t less = queue->len + 1;

		if (room + queue->room > 2 * merge->limit && less < queue->room) {
			queue->events = reallocarray(queue->events, less, sizeof(*queue->events)) ?:
					queue->events;
			queue->keys = reallocarray(queue->keys, less, sizeof(*queue->keys)) ?:
				      queue->keys;
			queue->room = less;
		}
		room += queue->room;
	}
}

static void close_up(struct kspan_merge *merge)
{
	for (size_t ring = 0; ring < merge->nr_queues; ring++) {
		struct kspan_merge_queue *queue = &merge->queues[ring];

		if (!queue->first)
			continue;
		merge->waiting -= queue->first;
		queue->len -= queue->first;
		memmove(queue->events, queue->events + queue->first,
			queue->len * sizeof(*queue->events));
		memmove(queue->keys, queue->keys + queue->first, queue->len * sizeof(*queue->keys));
		queue->first = 0;
	}
}

/* How many of the top queue's events come before any other's, and no later than @until. */
static size_t leading(struct kspan_merge_queue *const *heap, size_t len, int64_t until)
{
	const struct kspan_merge_queue *top = heap[0];
	size_t end = top->first;

	for (size_t child = 1; child <= 2 && child < len; child++)
		if (next_key(heap[child]) < until)
			until = next_key(heap[child]);
	if (top->keys[top->len - 1] <= until)
		return top->len - top->first;
	while (top->keys[end] <= until)
		end++;
	return end - top->first;
}

int kspan_merge_release(struct kspan_merge *merge, const uint64_t *mark)
{
	int64_t until = mark ? (int64_t)(*mark - merge->origin) : INT64_MAX;
	struct kspan_merge_queue **heap = merge->heap;
	size_t len = 0;
	int err = 0;

	for (size_t ring = 0; ring < merge->nr_queues; ring++)
		if (merge->queues[ring].len)
			heap[len++] = &merge->queues[ring];
	for (size_t at = len / 2; at--;)
		sift_down(heap, len, at);

	while (len && next_key(heap[0]) <= until && !err) {
		const struct kspan_event *events = heap[0]->events + heap[0]->first;
		size_t nr = leading(heap, len, until);

		err = merge->take(merge->self, events, nr);
		drop_texts(merge, events, nr);
		heap[0]->first += nr;
		if (heap[0]->first == heap[0]->len)
			heap[0] = heap[--len];
		if (len > 1)
			sift_down(heap, len, 0);
	}
	close_up(merge);
	if (merge->limit)
		give_back_room(merge);
	return err;
}

void kspan_merge_destroy(struct kspan_merge *merge)
{
	for (size_t ring = 0; ring < merge->nr_queues; ring++) {
		drop_texts(merge, merge->queues[ring].events, merge->queues[ring].len);
		free(merge->queues[ring].events);
		free(merge->queues[ring].keys);
	}
	free(merge->queues);
	free(merge->heap);
}
