/* SPDX-License-Identifier: GPL-2.0 */
/* Suggests the name that someone probably meant to type. */
#ifndef KSPAN_ANALYSIS_SUGGEST_H
#define KSPAN_ANALYSIS_SUGGEST_H

#include <limits.h>

#include "core/summary.h"

#define KSPAN_SUGGEST_FAR	UINT_MAX
#define KSPAN_SUGGESTIONS	3
#define KSPAN_SELECTOR_BYTES	(KSPAN_MODULE_BYTES + KSPAN_NAME_BYTES)

/* Nearest first, and each only once. */
struct kspan_suggestions {
	char selectors[KSPAN_SUGGESTIONS][KSPAN_SELECTOR_BYTES];
	unsigned int distances[KSPAN_SUGGESTIONS];
	size_t len;
};

/*
 * Returns the number of typing errors between @typed and @name, whatever their case. It is
 * KSPAN_SUGGEST_FAR for more than one in three, unless one is part of the other.
 */
unsigned int kspan_suggest_distance(const char *typed, const char *name);

/* Selectors of sites in @sites that are near the module and label of @rule. */
void kspan_suggest_selectors(const struct kspan_summary *sites, const struct kspan_rule *rule,
			     struct kspan_suggestions *found);

#endif /* KSPAN_ANALYSIS_SUGGEST_H */
