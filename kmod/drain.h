/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the rings' slots into the records of the uapi, a CPU at a time. */
#ifndef KSPAN_KMOD_DRAIN_H
#define KSPAN_KMOD_DRAIN_H

#include "ring.h"
#include "site.h"
#include "stacks.h"

struct kspan_drain {
	struct mutex lock;		/* below kspan_lock; never waits for user space */
	struct list_head notices;	/* records that must come before any more slots */
	u32 serial;			/* the stream's */
	struct kspan_stacks stacks;
	union {
		struct kspan_stacked_extra span;
		struct kspan_log_extra log;
	} extra;			/* of the slot in hand */

	/* A round visits every CPU once, and ends with a MARK. */
	bool in_round;
	bool complete;			/* no slot was left because it was still being written */
	bool delivered;
	u64 began_at;
	unsigned int cpu;
	struct kspan_ring_cursor cursor;
};

void kspan_drain_init(struct kspan_drain *drain, u32 serial);
void kspan_drain_destroy(struct kspan_drain *drain);

/* Queues a site's SITE record. */
int kspan_drain_announce(struct kspan_drain *drain, const struct kspan_site *site);

/* Names the frames of every unread stack now, and forgets which addresses it has seen. */
void kspan_drain_name_stacks(struct kspan_drain *drain);

/* Calls @visit with the tags of every unread span. */
void kspan_drain_visit_tags(struct kspan_drain *drain, void (*visit)(u32 id));

bool kspan_drain_pending(const struct kspan_drain *drain);

/* Writes whole records. It returns 0 only if no CPU has any to give. */
size_t kspan_drain_fill(struct kspan_drain *drain, void *to, size_t room);

#endif /* KSPAN_KMOD_DRAIN_H */
