/* SPDX-License-Identifier: GPL-2.0 */
/* What kept a thread from running, with the whole time of each cause. None is ever dropped. */
#ifndef KSPAN_CORE_CAUSES_H
#define KSPAN_CORE_CAUSES_H

#include "core/stacks.h"

enum kspan_share {
	KSPAN_SHARE_RUNNING,
	KSPAN_SHARE_ASLEEP,
	KSPAN_SHARE_RUNNABLE,
	KSPAN_SHARE_HARDIRQ,
	KSPAN_SHARE_SOFTIRQ,
	KSPAN_SHARE_UNKNOWN,
	KSPAN_NR_SHARES,
};

const char *kspan_share_name(enum kspan_share share);

/* Who woke it, who preempted it, or which interrupt hit it. */
struct kspan_cause {
	uint64_t cycles;
	uint32_t stack;			/* at which it slept, or 0 */
	uint32_t tid;
	uint8_t share;			/* enum kspan_share */
	bool is_task;			/* and so has a tid */
	char name[KSPAN_SCHED_NAME_BYTES];	/* or empty */
};

/* Zeroed, it is empty. Until it is ranked, one cause may be in several items. */
struct kspan_causes {
	struct kspan_cause *items;
	size_t len;
	size_t room;
};

/* @stacks has those that the causes name, since one stack may have two ids. 0 or -ENOMEM. */
int kspan_causes_add(struct kspan_causes *causes, const struct kspan_cause *more,
		     const struct kspan_stacks *stacks);

/* Leaves one item for each cause, with the largest first. */
void kspan_causes_rank(struct kspan_causes *causes, const struct kspan_stacks *stacks);

void kspan_causes_clear(struct kspan_causes *causes);

#endif /* KSPAN_CORE_CAUSES_H */
