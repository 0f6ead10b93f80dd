/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of every combination of tags, whatever --by asks for. */
#ifndef KSPAN_ANALYSIS_COMBINATIONS_H
#define KSPAN_ANALYSIS_COMBINATIONS_H

#include "analysis/input.h"

/* A site with more is left out, as are further sites once there are four times as many in all. */
#define KSPAN_SITE_COMBINATIONS 4096

/* A zeroed structure is empty. It must not be moved once it is attached. */
struct kspan_combinations {
	/* Of the selected sites, with a part for each set of tags. */
	struct kspan_summary summary;
	struct kspan_idmap left_out;	/* has an item for each site that was */
	struct kspan_query query;
	const struct kspan_input *input;
};

void kspan_combinations_attach(struct kspan_combinations *combinations, struct kspan_input *input);
void kspan_combinations_clear(struct kspan_combinations *combinations);

#endif /* KSPAN_ANALYSIS_COMBINATIONS_H */
