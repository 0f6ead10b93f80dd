/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts times from CLOCK_MONOTONIC, which is BPF's clock, on the spans' axis.
 * NTP steers that clock, so a time is placed between the anchors around it.
 */
#ifndef KSPAN_SOURCE_AXIS_H
#define KSPAN_SOURCE_AXIS_H

#include <stdint.h>
#include <time.h>

#include "core/clock.h"

#define KSPAN_AXIS_ANCHORS 256

struct kspan_axis {
	struct kspan_anchor anchors[KSPAN_AXIS_ANCHORS];	/* the latest, in a ring */
	uint64_t rates[KSPAN_AXIS_ANCHORS];	/* cycles per ns from each on, times 2^32 */
	uint64_t added;
};

void kspan_axis_init(struct kspan_axis *axis, const struct kspan_clock *clock,
		     const struct kspan_anchor *first);

/* Call it often. It keeps only anchors that lie far enough apart to give a good rate. */
void kspan_axis_add(struct kspan_axis *axis, const struct kspan_anchor *now);

/* Past the last anchor it goes on at the last rate, so the next anchor may move it a little. */
uint64_t kspan_axis_cycles(const struct kspan_axis *axis, uint64_t monotonic_ns);

/* CLOCK_MONOTONIC or CLOCK_MONOTONIC_RAW as BPF reads it, with no time namespace's offset. */
uint64_t kspan_monotonic_ns(clockid_t clock);

#endif /* KSPAN_SOURCE_AXIS_H */
