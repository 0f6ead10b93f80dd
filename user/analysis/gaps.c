// SPDX-License-Identifier: GPL-2.0
#include "analysis/gaps.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MARKS_TO_CLOSE 2

struct kspan_open_gap {
	uint64_t count;			/* or 0 if the CPU has none */
	int64_t begin;
	uint64_t marks;			/* how many had come before it */
};

static bool is_open(const struct kspan_gaps *gaps, const struct kspan_open_gap *gap)
{
	return gap->count && gaps->marks - gap->marks < MARKS_TO_CLOSE;
}

static int open_gap(struct kspan_gaps *gaps, size_t cpu, uint64_t count, int64_t begin)
{
	struct kspan_open_gap *gap;

	if (cpu >= gaps->nr_cpus) {
		gap = reallocarray(gaps->open, cpu + 1, sizeof(*gap));
		if (!gap)
			return -ENOMEM;
		memset(gap + gaps->nr_cpus, 0, (cpu + 1 - gaps->nr_cpus) * sizeof(*gap));
		gaps->open = gap;
		gaps->nr_cpus = cpu + 1;
	}
	gap = &gaps->open[cpu];
	*gap = (struct kspan_open_gap){
		.count = count + (is_open(gaps, gap) ? gap->count : 0),
		.begin = begin,
		.marks = gaps->marks,
	};
	gaps->nr_taken = 0;
	return 0;
}

/* Returns whether @cycles is before the moment, which has not come yet. */
static bool pass_time(struct kspan_gaps *gaps, uint64_t cycles)
{
	gaps->has_come |= (int64_t)(cycles - gaps->origin) >= gaps->moment;
	return !gaps->has_come;
}

static void see_record(struct kspan_gaps *gaps, size_t cpu, uint64_t cycles)
{
	if (pass_time(gaps, cycles) && !gaps->has_probes && cpu < gaps->nr_cpus &&
	    (int64_t)(cycles - gaps->origin) >= gaps->open[cpu].begin)
		gaps->open[cpu].count = 0;
}

int kspan_gaps_add(struct kspan_gaps *gaps, const struct kspan_event *event)
{
	const struct kspan_lost *lost = &event->lost;

	switch (event->type) {
	case KSPAN_EVENT_SITE:
		gaps->has_probes |= kspan_site_is_probe(&event->site);
		return 0;
	case KSPAN_EVENT_SPAN:
		/* KSPAN_BETWEEN() may be given any time at all. */
		if (event->span.flags & KSPAN_SPAN_BEGIN_CPU)
			see_record(gaps, event->span.writer.cpu, kspan_span_end(&event->span));
		return 0;
	case KSPAN_EVENT_LOG:
		see_record(gaps, event->line.writer.cpu, event->line.at);
		return 0;
	case KSPAN_EVENT_MARK:
		gaps->marks += pass_time(gaps, event->mark);
		return 0;
	case KSPAN_EVENT_LOST:
		if ((int64_t)(lost->at - gaps->origin) >= gaps->moment)
			return 0;
		return open_gap(gaps, (uint16_t)lost->cpu, lost->count,
				(int64_t)(lost->at - gaps->origin));
	case KSPAN_EVENT_UNKNOWN:
	case KSPAN_EVENT_COUNTED:
	case KSPAN_EVENT_CUT:
	case KSPAN_EVENT_STACK:
	case KSPAN_EVENT_SCHED:
	case KSPAN_EVENT_SLEEP_STACK:
	case KSPAN_EVENT_PENDING:
		break;
	}
	return 0;
}

bool kspan_gaps_next(struct kspan_gaps *gaps, struct kspan_event *event)
{
	for (; gaps->has_come && gaps->nr_taken < gaps->nr_cpus; gaps->nr_taken++) {
		struct kspan_open_gap *gap = &gaps->open[gaps->nr_taken];

		if (!is_open(gaps, gap))
			continue;
		event->type = KSPAN_EVENT_LOST;
		event->lost = (struct kspan_lost){
			.at = gaps->origin + gaps->moment,
			.count = gap->count,
			.cpu = gaps->nr_taken,
			.is_repeated = true,
		};
		gap->count = 0;
		return true;
	}
	return false;
}

void kspan_gaps_rewind(struct kspan_gaps *gaps)
{
	free(gaps->open);
	*gaps = (struct kspan_gaps){
		.origin = gaps->origin,
		.moment = gaps->moment,
		.has_probes = gaps->has_probes,
	};
}
