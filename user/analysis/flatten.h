/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each row of a summary an entry of its own, for the views that know only sites. Such an
 * entry's site is a copy with another id, whose @row says which row it is.
 */
#ifndef KSPAN_ANALYSIS_FLATTEN_H
#define KSPAN_ANALYSIS_FLATTEN_H

#include "core/summary.h"

/* Keeps the ids, so that a row has the same one in every summary. A zeroed structure is empty. */
struct kspan_flattener {
	void *ids;			/* a tree of tsearch()'s */
	uint32_t nr_ids;
};

/*
 * Fills the empty @flat with each site of @summary, and then its rows. Tasks go by their names
 * alone, since a tid means nothing in another run. Returns 0 or -ENOMEM.
 */
int kspan_flatten(struct kspan_flattener *flattener, const struct kspan_summary *summary,
		  struct kspan_summary *flat);

void kspan_flattener_clear(struct kspan_flattener *flattener);

#endif /* KSPAN_ANALYSIS_FLATTEN_H */
