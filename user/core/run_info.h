/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture says about its run. */
#ifndef KSPAN_CORE_RUN_INFO_H
#define KSPAN_CORE_RUN_INFO_H

#include <stdbool.h>

#include "core/event.h"
#include "core/limit.h"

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

/* Why a capture has only a window of spans. */
enum kspan_trigger_cause {
	KSPAN_TRIGGER_NO_WINDOW,	/* it has the whole run */
	KSPAN_TRIGGER_NONE,		/* nothing fired, so it has the end of the run */
	KSPAN_TRIGGER_SPAN,
	KSPAN_TRIGGER_PENDING,
	KSPAN_TRIGGER_ERROR,
	KSPAN_TRIGGER_SIGNAL,
	KSPAN_TRIGGER_SNAPSHOT,		/* of the flight recorder, which has no statistics */
};

struct kspan_trigger {
	enum kspan_trigger_cause cause;
	char condition[KSPAN_LIMIT_BYTES];	/* or empty */
	uint64_t at;
	uint64_t from;			/* no event from here to @to has been dropped */
	uint64_t to;
	uint64_t limit_mib;		/* the limit that has moved @from later; or 0 */
	uint64_t repeats;		/* how often a condition was met again by @to */

	/* What fired: a span, a pass that was pending up to @at, or an error's instant. */
	struct kspan_span span;		/* only its site, begin, extent and writer */
};

static inline bool kspan_trigger_has_site(const struct kspan_trigger *trigger)
{
	return trigger->cause >= KSPAN_TRIGGER_SPAN && trigger->cause <= KSPAN_TRIGGER_ERROR;
}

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
	struct kspan_trigger trigger;

	/* As of the latest cut that has been read. The statistics run up to @end. */
	struct kspan_clock clock;
	struct kspan_anchor end;
	enum kspan_damage damage;		/* known once all has been read */
	uint64_t intact_bytes;			/* of a capture, before that damage */
};

#endif /* KSPAN_CORE_RUN_INFO_H */
