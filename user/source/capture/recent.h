/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that it takes to write a capture of a run's latest events: a window of its timeline, the
 * stacks that those name, and its statistics so far. Functions return 0 or a negative errno.
 */
#ifndef KSPAN_SOURCE_CAPTURE_RECENT_H
#define KSPAN_SOURCE_CAPTURE_RECENT_H

#include "core/stack_cache.h"
#include "core/summary.h"
#include "source/capture/totals.h"
#include "source/capture/window.h"

/* The caller zeroes it. */
struct kspan_recent {
	struct kspan_window *window;
	struct kspan_totals totals;
	struct kspan_stack_cache stacks;
	struct kspan_stack_cache sleep_stacks;
};

int kspan_recent_open(struct kspan_recent *recent, const struct kspan_run_info *info,
		      size_t most_bytes);
void kspan_recent_close(struct kspan_recent *recent);

/* Takes any event. Spans may also go straight to the window. */
int kspan_recent_add(struct kspan_recent *recent, const struct kspan_event *event);

/* Writes @sites, the events from @from to @to, and the statistics, but no PENDING or CUT. */
int kspan_recent_write(struct kspan_recent *recent, struct kspan_recorder *recorder,
		       const struct kspan_summary *sites, uint64_t from, uint64_t to);

#endif /* KSPAN_SOURCE_CAPTURE_RECENT_H */
