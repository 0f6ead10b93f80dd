/* SPDX-License-Identifier: GPL-2.0 */
/* What every CPU was doing at a capture's trigger, and just before it. */
#ifndef KSPAN_ANALYSIS_MOMENT_H
#define KSPAN_ANALYSIS_MOMENT_H

#include "analysis/outliers.h"

#define KSPAN_MOMENT_EVENTS 5		/* of each sort, on each CPU */

/* Each is a SPAN, or a LOG with its own strings. */
struct kspan_few_events {
	struct kspan_event items[KSPAN_MOMENT_EVENTS];
	size_t len;
	uint64_t seen;
};

enum kspan_moment_part {
	KSPAN_MOMENT_AROUND,		/* the longest that overlap it, with log lines foremost */
	KSPAN_MOMENT_BEFORE,		/* the last to end before it began */
	KSPAN_MOMENT_PARTS,
};

/* The moment runs from the beginning of what fired to the trigger. A zeroed structure is empty. */
struct kspan_moment {
	struct kspan_outliers outliers;	/* with what fired, if that is a span or a pending pass */
	/* In order of begin, once finished. */
	struct kspan_few_events (*cpus)[KSPAN_MOMENT_PARTS];
	size_t nr_cpus;
};

/* For an input whose capture has a trigger. What is not selected is found too. */
void kspan_moment_attach(struct kspan_moment *moment, struct kspan_input *input);
void kspan_moment_clear(struct kspan_moment *moment);

#endif /* KSPAN_ANALYSIS_MOMENT_H */
