/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Explains a live run's slow spans as it goes, in bounded memory.
 *
 * It keeps a window of the latest events. A span that may be among the slowest waits until its
 * events are in, and is then explained by a replay of that part of the window. The explanation is
 * kept with the span, or else told at once. Functions that return int give 0 or a negative errno.
 */
#ifndef KSPAN_ANALYSIS_EXPLAINER_H
#define KSPAN_ANALYSIS_EXPLAINER_H

#include "analysis/outliers.h"
#include "source/capture/window.h"

/* Of a span that began before this many MiB of compressed events, the start is unknown. */
#define KSPAN_EXPLAINER_MIB 64

/* The caller sets the first three fields, and zeroes the rest. */
struct kspan_explainer {
	size_t per_site;		/* how many of each site to keep for the end; or 0 */
	/* If that is 0, this gets all the selected spans, in batches and in order of their ends. */
	void (*tell)(void *self, const struct kspan_outliers *batch, uint64_t nr_before);
	void *self;

	/* Once the input has finished: the spans that were kept, and each site's sum. */
	struct kspan_outliers outliers;
	bool is_waiting;		/* some spans are still to be explained */

	struct kspan_window *window;
	struct kspan_slowest fresh;	/* those that are to be told */
	struct kspan_idmap sums;	/* of those that have been, by site */
	struct kspan_idmap stages;	/* copies, since a driver may be rebuilt during the run */
	uint64_t nr_told;
	uint64_t next_batch;		/* the earliest MARK at which to make one */
};

int kspan_explainer_attach(struct kspan_explainer *explainer, struct kspan_input *input);
void kspan_explainer_clear(struct kspan_explainer *explainer);

#endif /* KSPAN_ANALYSIS_EXPLAINER_H */
