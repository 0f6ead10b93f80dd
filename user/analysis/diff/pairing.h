/* SPDX-License-Identifier: GPL-2.0 */
/* Which site of one build is which of another, when lines, functions and files may have changed. */
#ifndef KSPAN_ANALYSIS_DIFF_PAIRING_H
#define KSPAN_ANALYSIS_DIFF_PAIRING_H

#include <stddef.h>

#include "core/site.h"

#define KSPAN_UNPAIRED SIZE_MAX

struct kspan_candidate {
	const struct kspan_site_info *site;
	size_t age;			/* of two on one line, the lower is preferred */
	size_t partner;			/* the result: an index across, or KSPAN_UNPAIRED */
};

/* Returns 0 or -ENOMEM. */
int kspan_pair_sites(struct kspan_candidate *old, size_t nr_old, struct kspan_candidate *new,
		     size_t nr_new);

#endif /* KSPAN_ANALYSIS_DIFF_PAIRING_H */
