/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a driver did while its slow requests were under way. A request that crossed contexts has
 * nothing inside it, so the longest of the same module's spans that overlapped it stand in.
 */
#ifndef KSPAN_ANALYSIS_MEANWHILE_H
#define KSPAN_ANALYSIS_MEANWHILE_H

#include "analysis/input.h"
#include "analysis/slowest.h"

/* Requests overlap each other all the time, so they have few places, and leave the rest to code. */
#define KSPAN_MEANWHILE_SPANS		8
#define KSPAN_MEANWHILE_REQUESTS	3

struct kspan_overlapping {
	/* The longest come first. */
	struct kspan_span spans[KSPAN_MEANWHILE_SPANS + KSPAN_MEANWHILE_REQUESTS];
	size_t len;
	uint64_t seen;
};

struct kspan_meanwhile_place;

/* A zeroed structure is empty. */
struct kspan_meanwhile {
	const struct kspan_input *input;
	struct kspan_overlapping **of;	/* for each chosen span; NULL unless it crossed contexts */
	size_t nr_chosen;
	struct kspan_meanwhile_place *places;
	size_t nr_places;
};

/* Prepares for a sweep, in any order, over every span. Returns 0 or -ENOMEM. */
int kspan_meanwhile_begin(struct kspan_meanwhile *meanwhile, const struct kspan_input *input,
			  const struct kspan_slowest *chosen);
void kspan_meanwhile_add(struct kspan_meanwhile *meanwhile, const struct kspan_span *span);
void kspan_meanwhile_clear(struct kspan_meanwhile *meanwhile);

#endif /* KSPAN_ANALYSIS_MEANWHILE_H */
