/* SPDX-License-Identifier: GPL-2.0 */
/* A scope's stages, laid beside the lines of its source. */
#ifndef KSPAN_ANALYSIS_LISTING_H
#define KSPAN_ANALYSIS_LISTING_H

#include "core/summary.h"

/* A larger file is not taken for source. */
#define KSPAN_SOURCE_BYTES ((size_t)16 << 20)

enum kspan_source_state {
	KSPAN_SOURCE_FOUND,
	KSPAN_SOURCE_MISSING,
	KSPAN_SOURCE_CHANGED,
};

struct kspan_listed {
	const char *text;		/* untrusted; the stage's label if there is no source */
	const struct kspan_entry *stage;	/* or NULL */
	uint32_t line;
};

/* The caller sets @scope and zeroes the rest. */
struct kspan_listing {
	const struct kspan_entry *scope;
	enum kspan_source_state state;
	/* In order; a line with several stages comes once for each. */
	struct kspan_listed *lines;
	size_t nr_lines;

	size_t lines_room;
	char *source;
};

/* Whether @summary has a stage of the scope @id. */
bool kspan_summary_has_stages(const struct kspan_summary *summary, uint32_t id);

/*
 * Looks for the scope's file under the directory @root, unless that is NULL. Returns 0 or -ENOMEM.
 * The listing must be cleared either way.
 */
int kspan_listing_make(struct kspan_listing *listing, const struct kspan_summary *summary,
		       const char *root);
void kspan_listing_clear(struct kspan_listing *listing);

#endif /* KSPAN_ANALYSIS_LISTING_H */
