/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the gaps in a capture's stream that began before some moment, and may have gone on past it.
 *
 * A LOST event says only when its gap began. The gap was over by the time of the next record in
 * that CPU's ring. It was also over by the second MARK after it, which is the first whose round of
 * reading must have begun after the loss was read. Events come in order of time, so if neither has
 * closed a gap when the moment comes, the gap may reach the moment.
 */
#ifndef KSPAN_ANALYSIS_GAPS_H
#define KSPAN_ANALYSIS_GAPS_H

#include <stddef.h>

#include "core/event.h"

struct kspan_open_gap;

/* The caller sets @origin and @moment, and zeroes the rest. */
struct kspan_gaps {
	uint64_t origin;		/* the start of the run */
	int64_t moment;			/* in cycles from there */

	struct kspan_open_gap *open;	/* by CPU */
	size_t nr_cpus;
	size_t nr_taken;		/* CPUs that kspan_gaps_next() has been through */
	uint64_t marks;
	bool has_come;			/* also set by the caller, if the events end first */
	bool has_probes;		/* their one ring loses spans on all CPUs at once */
};

/* Takes each event in turn. Returns 0 or -ENOMEM. */
int kspan_gaps_add(struct kspan_gaps *gaps, const struct kspan_event *event);

/* Gives each gap that is known by now to reach the moment, once, as a LOST event at that moment. */
bool kspan_gaps_next(struct kspan_gaps *gaps, struct kspan_event *event);

/* Goes back to the start of the capture, and frees all that it holds. */
void kspan_gaps_rewind(struct kspan_gaps *gaps);

#endif /* KSPAN_ANALYSIS_GAPS_H */
