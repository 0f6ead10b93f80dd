/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts a capture's times on CLOCK_MONOTONIC. NTP steers that clock, so a time is placed between the
 * anchors around it, which are those of the run's start and of its cuts.
 */
#ifndef KSPAN_ANALYSIS_MONOTONIC_H
#define KSPAN_ANALYSIS_MONOTONIC_H

#include "analysis/input.h"

/* A zeroed structure is ready to attach. It is complete once the first sweep is over. */
struct kspan_monotonic {
	const struct kspan_run_info *info;
	struct kspan_anchor *anchors;	/* cycles rise along it, and nanoseconds never fall */
	size_t len;
	size_t room;
	bool ran_backwards;		/* so one reading can stand for two times */
};

/* Returns 0 or -ENOMEM. Always clear. */
int kspan_monotonic_attach(struct kspan_monotonic *map, struct kspan_input *input);
void kspan_monotonic_clear(struct kspan_monotonic *map);

/* Whether the counter may not have kept step with the clock between two of the anchors. */
static inline bool kspan_monotonic_is_doubtful(const struct kspan_monotonic *map)
{
	return map->info->clock.flags & (KSPAN_CLOCK_SUSPENDED | KSPAN_CLOCK_UNSTEADY);
}

/* To the nearest nanosecond, and never below 0. A later reading never gives an earlier time. */
int64_t kspan_monotonic_at(const struct kspan_monotonic *map, uint64_t cycles);

#endif /* KSPAN_ANALYSIS_MONOTONIC_H */
