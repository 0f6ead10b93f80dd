/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latest part of a run's timeline, in memory: blocks like a capture's, of which the oldest are
 * dropped. Functions that return int give 0 or a negative errno.
 */
#ifndef KSPAN_SOURCE_CAPTURE_WINDOW_H
#define KSPAN_SOURCE_CAPTURE_WINDOW_H

#include <stddef.h>

#include "core/run_info.h"

struct kspan_window;

/* It holds at most @most_bytes of compressed events. Returns NULL if memory runs out. */
struct kspan_window *kspan_window_open(const struct kspan_run_info *info, size_t most_bytes);
void kspan_window_close(struct kspan_window *window);

/* Takes any event, in the order of the stream, and keeps those of the timeline. */
int kspan_window_add(struct kspan_window *window, const struct kspan_event *event);
int kspan_window_add_spans(struct kspan_window *window, const struct kspan_event *spans,
			   size_t len);

/* At the end of the run, puts in order the events that are still waiting for a MARK. */
int kspan_window_finish(struct kspan_window *window);

/* Frees the blocks that have nothing from the reading @from on. */
void kspan_window_forget(struct kspan_window *window, uint64_t from);

/* The reading from which on it has every event. */
uint64_t kspan_window_begin(const struct kspan_window *window);

/* Gives @take, in order and in batches, the events that were written between two readings. */
int kspan_window_replay(struct kspan_window *window, uint64_t from, uint64_t to,
			int (*take)(void *self, const struct kspan_event *events, size_t len),
			void *self);

#endif /* KSPAN_SOURCE_CAPTURE_WINDOW_H */
