/* SPDX-License-Identifier: GPL-2.0 */
/* The passes that had begun and not ended, gathered from PENDING events. */
#ifndef KSPAN_ANALYSIS_PENDING_H
#define KSPAN_ANALYSIS_PENDING_H

#include "core/summary.h"

/* The module's largest table holds fewer. Only a damaged capture has more, which are dropped. */
#define KSPAN_MAX_PENDING (1 << 20)

/* A zeroed structure is empty. */
struct kspan_pending_list {
	struct kspan_pending *items;	/* each with a stack of its own */
	size_t len;
	size_t room;
	size_t left_out;		/* by the query, or for being too young */
	uint64_t now;			/* the reading that their ages count to */
};

/* Keeps @pending if @sites has its site, and their query admits it. Returns 0 or -ENOMEM. */
int kspan_pending_add(struct kspan_pending_list *list, const struct kspan_summary *sites,
		      const struct kspan_pending *pending);

/* Puts the oldest first, and drops those that had been open for less than @least_cycles by @now. */
void kspan_pending_finish(struct kspan_pending_list *list, uint64_t now, uint64_t least_cycles);

static inline uint64_t kspan_pending_age(const struct kspan_pending_list *list,
					 const struct kspan_pending *pending)
{
	return (int64_t)(list->now - pending->begin) > 0 ? list->now - pending->begin : 0;
}

void kspan_pending_clear(struct kspan_pending_list *list);

#endif /* KSPAN_ANALYSIS_PENDING_H */
