/* SPDX-License-Identifier: GPL-2.0 */
/* The probed calls that had not returned when a run ended. */
#ifndef KSPAN_SOURCE_BPF_CALLS_H
#define KSPAN_SOURCE_BPF_CALLS_H

#include "core/event.h"

/* A zeroed structure is empty. Each item's site is its probe's number, and its stack is its own. */
struct kspan_calls {
	struct kspan_pending *items;
	size_t len;
	size_t room;
};

/* Reads the programs' table, in the map @fd, for calls that began by @at. Returns 0 or an errno. */
int kspan_calls_read(struct kspan_calls *calls, int fd, const struct kspan_anchor *at,
		     const struct kspan_clock *clock);

void kspan_calls_clear(struct kspan_calls *calls);

#endif /* KSPAN_SOURCE_BPF_CALLS_H */
