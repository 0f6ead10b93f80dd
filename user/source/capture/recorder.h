/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a capture. Functions return 0 or a negative errno; write errors are left in the file. */
#ifndef KSPAN_SOURCE_CAPTURE_RECORDER_H
#define KSPAN_SOURCE_CAPTURE_RECORDER_H

#include <stdio.h>

#include "core/event.h"
#include "core/facts.h"

struct kspan_recorder;

/* Writes the header and @facts. Always close. */
int kspan_recorder_open(struct kspan_recorder **opened, FILE *out,
			const struct kspan_facts *facts);
void kspan_recorder_close(struct kspan_recorder *recorder);

/* Takes any event, in the order of the stream. */
int kspan_recorder_add(struct kspan_recorder *recorder, const struct kspan_event *event);

/* The same for many SPAN events, at less cost for each. */
int kspan_recorder_add_spans(struct kspan_recorder *recorder, const struct kspan_event *spans,
			     size_t len);

/* Follows the COUNTED events of a cut. Writes all but the events that wait for a MARK. */
int kspan_recorder_cut(struct kspan_recorder *recorder, const struct kspan_clock *clock,
		       const struct kspan_anchor *at);

/* Writes the rest, and marks the capture as whole. */
int kspan_recorder_finish(struct kspan_recorder *recorder);

uint64_t kspan_recorder_bytes(const struct kspan_recorder *recorder);

#endif /* KSPAN_SOURCE_CAPTURE_RECORDER_H */
