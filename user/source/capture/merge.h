/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges the CPUs' batches into one series, in the order in which their events were written. That
 * is nearly the order of their ends, and exactly so within a thread, which is what nesting needs.
 * It costs far less than sorting.
 *
 * An event's key is the latest end so far on its CPU. That lies between its own
 * end and its writing, so a thread's next span has a later key on any CPU.
 */
#ifndef KSPAN_SOURCE_CAPTURE_MERGE_H
#define KSPAN_SOURCE_CAPTURE_MERGE_H

#include <stddef.h>

#include "core/event.h"

/* With this many waiting, they go without waiting for a MARK. */
#define KSPAN_MERGE_EVENTS ((size_t)1 << 20)

struct kspan_merge_queue;

/*
 * The caller sets @origin, @take and @self, and zeroes the rest. Functions return 0 or a negative
 * errno.
 */
struct kspan_merge {
	uint64_t origin;		/* a reading near the events */
	int (*take)(void *self, const struct kspan_event *events, size_t len);
	void *self;
	size_t limit;			/* optional: a lower one than KSPAN_MERGE_EVENTS */

	struct kspan_merge_queue *queues;	/* by CPU and source */
	struct kspan_merge_queue **heap;
	size_t nr_queues;
	size_t waiting;
	size_t nr_lines;		/* among those */
};

/* Takes events that are each a SPAN, LOG, LOST or SCHED. */
int kspan_merge_push(struct kspan_merge *merge, const struct kspan_event *events, size_t len);

/* Passes on what was written by the time of a MARK; or, with none, all. */
int kspan_merge_release(struct kspan_merge *merge, const uint64_t *mark);

void kspan_merge_destroy(struct kspan_merge *merge);

#endif /* KSPAN_SOURCE_CAPTURE_MERGE_H */
