/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture says about its run. */
#ifndef KSPAN_CORE_RUN_INFO_H
#define KSPAN_CORE_RUN_INFO_H

#include <stdbool.h>

#include "core/clock.h"

/* A filter chooses the spans that are streamed. The statistics always count them all. */

/* A zeroed filter passes every span. */
struct kspan_filter {
	int64_t slower_than_ps;
	bool has_threshold;
	uint32_t sample;		/* one in this many of the rest; 0 is 1 */
};

static inline bool kspan_filter_thins(const struct kspan_filter *filter)
{
	return filter->has_threshold || filter->sample > 1;
}

/* The shortest span that passes, which is the first to be shown as longer than the threshold. */
static inline uint64_t kspan_filter_min_cycles(const struct kspan_filter *filter,
					       const struct kspan_clock *clock)
{
	uint64_t nearest = kspan_clock_to_cycles(clock, filter->slower_than_ps);

	if (!filter->has_threshold)
		return 0;
	return nearest + (kspan_clock_to_ps(clock, nearest) <= filter->slower_than_ps);
}

#define KSPAN_COMMAND_BYTES 4096

enum kspan_damage {
	KSPAN_DAMAGE_NONE,
	KSPAN_DAMAGE_CUT_SHORT,
	KSPAN_DAMAGE_CORRUPT,
};

/* Its strings are untrusted, and must be escaped before they are shown. */
struct kspan_run_info {
	char host[KSPAN_NAME_BYTES];
	char kernel[KSPAN_NAME_BYTES];
	char machine[KSPAN_NAME_BYTES];
	char tool[KSPAN_NAME_BYTES];		/* the version that recorded it */
	char command[KSPAN_COMMAND_BYTES];	/* as a shell would take it; or empty */
	uint64_t unix_ns;			/* when it began */
	uint32_t nr_cpus;
	bool stats_only;
	bool has_sched;				/* it was recorded with --why */
	struct kspan_filter filter;
	struct kspan_anchor begin;

	/* As of the latest cut that has been read. The statistics run up to @end. */
	struct kspan_clock clock;
	struct kspan_anchor end;
	enum kspan_damage damage;		/* known once all has been read */
	uint64_t intact_bytes;			/* of a capture, before that damage */
};

#endif /* KSPAN_CORE_RUN_INFO_H */
