/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Drives the analyses over one source.
 *
 * An analysis attaches itself by adding listeners. Each belongs to a sweep over the events, and
 * all those of one sweep share a single reading. The first sweep reads the source, and keeps
 * the table of sites and their statistics. The other sweeps are replays, and run only if a listener
 * asks for them.
 *
 * The selection is applied here too, so that every view means the same by "selected", "in the
 * window" and "lost". Functions that return int give a negative errno on failure.
 */
#ifndef KSPAN_ANALYSIS_INPUT_H
#define KSPAN_ANALYSIS_INPUT_H

#include "analysis/breakdown.h"
#include "analysis/gaps.h"
#include "analysis/pending.h"
#include "source/source.h"

#define KSPAN_INPUT_LISTENERS 10

/* A listener returns this when there is no point in going on, as when its output has failed. */
#define KSPAN_INPUT_STOP 1

/* In the order in which they run. */
enum kspan_sweep {
	KSPAN_SWEEP_FIRST,		/* every event, after the summary has had it */
	KSPAN_SWEEP_FORWARD,		/* from here on, only those that a replay gives */
	KSPAN_SWEEP_BACKWARD,
	KSPAN_SWEEP_LAST,		/* forward again, for output */
};

/* A listener gets the events that are not selected too. Each of its functions may be NULL. */
struct kspan_listener {
	enum kspan_sweep sweep;
	void *self;
	int (*begin)(void *self);	/* not called in the first sweep */
	int (*take)(void *self, const struct kspan_event *event);
	/* If this is set, it gets the spans in series, and @take gets only the other events. */
	int (*take_spans)(void *self, const struct kspan_event *spans, size_t len);
	int (*end)(void *self);
};

struct kspan_selection {
	const struct kspan_rule *rules;	/* a site must match one; with none, all are selected */
	size_t nr_rules;
	bool is_windowed;
	int64_t from_ps;	/* the window, from the start of the run; or -1 for no bound */
	int64_t to_ps;
	enum kspan_group_by by;
	const struct kspan_query *query;	/* or NULL */
	struct kspan_ordering ordering;
	int64_t older_than_ps;		/* the least age of a pending pass */
	size_t max_rows;		/* past which reading fails with -E2BIG; or 0 */
};

/* The structure must not be moved while it is open. */
struct kspan_input {
	struct kspan_source *source;
	const struct kspan_run_info *info;	/* times count from info->begin.cycles */
	struct kspan_selection selection;
	bool from_events;		/* the statistics cannot give what is selected */
	struct kspan_timespan window;	/* in cycles from the start of the run */
	struct kspan_listener listeners[KSPAN_INPUT_LISTENERS];
	size_t nr_listeners;
	bool is_stopped;		/* by a listener */

	/* What has been read so far. */
	struct kspan_summary summary;	/* of the selected sites */
	const struct kspan_summary *sites;	/* every site: @summary, or else @all_sites */
	struct kspan_summary all_sites;
	uint64_t nr_cuts;
	struct kspan_timespan interval;	/* between the last two cuts, in picoseconds */
	uint64_t end_cycles;		/* the last cut, or the last span of a damaged capture */

	/* These count spans and log lines. */
	uint64_t lost;			/* in the gaps that meet the window */
	uint64_t lost_by_the_end;	/* in those and all earlier gaps */
	uint64_t counted_lost;		/* in the whole run, by its statistics */
	uint64_t placed_lost;		/* in the whole run, by its LOST events */

	struct kspan_pending_list pending;	/* those that are selected */
	uint64_t pending_cut;		/* how many cuts came before they were listed */
	struct kspan_breakdown breakdown;
	struct kspan_gaps gaps;
};

void kspan_input_open(struct kspan_input *input, struct kspan_source *source,
		      const struct kspan_selection *selection);
void kspan_input_close(struct kspan_input *input);

/* Adds a listener, before anything has been read. The listeners of a sweep run in this order. */
void kspan_input_add(struct kspan_input *input, struct kspan_listener listener);

/* Takes one batch through the first sweep. Returns as the source's read() does. */
int kspan_input_step(struct kspan_input *input);

/* Takes the rest of a source that never waits, and completes the summary. */
int kspan_input_read(struct kspan_input *input);

/* After that, ends the first sweep's listeners and runs the other sweeps. */
int kspan_input_finish(struct kspan_input *input);

/* Adds an event to @summary as the input does to its own, but for any breakdown from spans. */
int kspan_input_tally(const struct kspan_input *input, struct kspan_summary *summary,
		      const struct kspan_event *event);

/* The part of the run that the summary covers, in picoseconds. */
struct kspan_timespan kspan_input_when(const struct kspan_input *input);

/* The part of that from which there are spans. */
struct kspan_timespan kspan_input_when_recorded(const struct kspan_input *input);

/* Every event of a source names a site that has come. */
static inline const struct kspan_site_info *kspan_input_site(const struct kspan_input *input,
							     uint32_t id)
{
	return kspan_summary_site(input->sites, id);
}

/* Returns NULL unless @event is a SPAN or a LOG. */
static inline const struct kspan_site_info *kspan_input_site_of(const struct kspan_input *input,
								const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SPAN)
		return kspan_input_site(input, event->span.site);
	return event->type == KSPAN_EVENT_LOG ? kspan_input_site(input, event->line.site) : NULL;
}

static inline bool kspan_input_selects(const struct kspan_input *input, uint32_t site)
{
	return kspan_idmap_get(&input->summary.by_id, site);
}

/* A span is in the window if its end is. */
static inline bool kspan_input_in_window(const struct kspan_input *input, uint64_t cycles)
{
	return !input->selection.is_windowed ||
	       kspan_timespan_includes_time(input->window,
					    (int64_t)(cycles - input->info->begin.cycles));
}

static inline bool kspan_input_admits(const struct kspan_input *input,
				      const struct kspan_span *span)
{
	const struct kspan_query *query = input->selection.query;

	return !kspan_query_narrows(query) ||
	       kspan_query_admits(query, span->tags, &span->writer, kspan_span_owner(span));
}

/* Returns false for a SPAN, LOG or LOST that the selectors, the query or the window leave out. */
static inline bool kspan_input_wants(const struct kspan_input *input,
				     const struct kspan_event *event)
{
	const struct kspan_query *query = input->selection.query;
	const struct kspan_span *span = &event->span;
	const struct kspan_line *line = &event->line;

	if (event->type == KSPAN_EVENT_SPAN)
		return kspan_input_selects(input, span->site) &&
		       kspan_input_in_window(input, kspan_span_end(span)) &&
		       kspan_input_admits(input, span);
	if (event->type == KSPAN_EVENT_LOG)
		return kspan_input_selects(input, line->site) &&
		       kspan_input_in_window(input, line->at) &&
		       (!kspan_query_narrows(query) ||
			kspan_query_admits(query, NULL, &line->writer, &line->writer));
	return event->type != KSPAN_EVENT_LOST || kspan_input_in_window(input, event->lost.at);
}

#endif /* KSPAN_ANALYSIS_INPUT_H */
