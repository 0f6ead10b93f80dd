/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a capture. Functions return 0 or a negative errno; write errors are left in the file. */
#ifndef KSPAN_SOURCE_CAPTURE_RECORDER_H
#define KSPAN_SOURCE_CAPTURE_RECORDER_H

#include <stdio.h>

#include "core/event.h"
#include "core/run_info.h"

struct kspan_recorder;

/* Writes the header and @info. Always close. */
int kspan_recorder_open(struct kspan_recorder **opened, FILE *out,
			const struct kspan_run_info *info);
void kspan_recorder_close(struct kspan_recorder *recorder);

/* Takes any event, in the order of the stream. */
int kspan_recorder_add(struct kspan_recorder *recorder, const struct kspan_event *event);

/* The same for many SPAN events, at less cost for each. */
int kspan_recorder_add_spans(struct kspan_recorder *recorder, const struct kspan_event *spans,
			     size_t len);

/* For a caller whose whole timeline is in order already. @self is the recorder. */
int kspan_recorder_add_ordered(void *self, const struct kspan_event *events, size_t len);

/* Writes all but the events that are waiting for a MARK. A CUT does this too. */
int kspan_recorder_flush(struct kspan_recorder *recorder);

/* Writes the rest, and marks the capture as whole. */
int kspan_recorder_finish(struct kspan_recorder *recorder);

uint64_t kspan_recorder_bytes(const struct kspan_recorder *recorder);

#endif /* KSPAN_SOURCE_CAPTURE_RECORDER_H */
