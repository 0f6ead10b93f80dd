// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the sweeps that input.h describes. The summary is itself a listener, and always the first.
 *
 * Two replays are the input's own. One counts the spans that follow a damaged capture's last cut,
 * and the other makes a breakdown exact after it has had to drop some keys.
 */
#include "analysis/input.h"

#include <assert.h>
#include <errno.h>

/* The bounds of a window that is open at that end. They leave its length room in 64 bits. */
#define WINDOW_LIMIT (INT64_MAX / 2)

static int64_t window_bound(const struct kspan_clock *clock, int64_t ps, int64_t otherwise)
{
	uint64_t cycles = kspan_clock_to_cycles(clock, ps);

	if (ps < 0)
		return otherwise;
	return cycles > WINDOW_LIMIT ? WINDOW_LIMIT : (int64_t)cycles;
}

void kspan_input_open(struct kspan_input *input, struct kspan_source *source,
		      const struct kspan_selection *selection)
{
	const struct kspan_run_info *info = &source->info;
	int64_t from, to;

	*input = (struct kspan_input){
		.source = source,
		.info = info,
		.selection = *selection,
		.from_events = selection->is_windowed ||
			       kspan_query_needs_spans(selection->query) ||
			       info->trigger.cause == KSPAN_TRIGGER_SNAPSHOT,
		.summary = {
			.by = selection->by,
			.query = selection->query,
			.max_parts = selection->max_rows,
		},
		.sites = selection->nr_rules ? &input->all_sites : &input->summary,
		.end_cycles = info->begin.cycles,
		.breakdown = { .by = selection->by, .sort = selection->ordering.sort },
		.gaps.origin = info->begin.cycles,
	};
	if (!selection->is_windowed) {
		input->selection.from_ps = -1;
		input->selection.to_ps = -1;
	}
	from = window_bound(&info->clock, input->selection.from_ps, -WINDOW_LIMIT);
	to = window_bound(&info->clock, input->selection.to_ps, WINDOW_LIMIT);
	input->window = kspan_timespan_from_ends(from, to);
	input->gaps.moment = input->window.begin;

	/* A breakdown that has had to drop some keys is made exact by a replay. */
	source->will_replay = selection->by == KSPAN_BY_VALUE || selection->by == KSPAN_BY_TASK;
}

void kspan_input_close(struct kspan_input *input)
{
	kspan_summary_clear(&input->summary);
	kspan_summary_clear(&input->all_sites);
	kspan_pending_clear(&input->pending);
	kspan_breakdown_clear(&input->breakdown);
	kspan_gaps_rewind(&input->gaps);
}

void kspan_input_add(struct kspan_input *input, struct kspan_listener listener)
{
	assert(input->nr_listeners < KSPAN_INPUT_LISTENERS);
	input->listeners[input->nr_listeners++] = listener;
	input->source->will_replay |= listener.sweep != KSPAN_SWEEP_FIRST;
}

static int add_site(struct kspan_input *input, const struct kspan_event *event)
{
	const struct kspan_selection *selection = &input->selection;
	bool selected = !selection->nr_rules || kspan_input_selects(input, event->site.id);
	int err = selection->nr_rules ? kspan_summary_add(&input->all_sites, event) : 0;

	for (size_t i = 0; i < selection->nr_rules && !selected; i++)
		selected = kspan_site_matches(&event->site, &selection->rules[i]);
	return err || !selected ? err : kspan_summary_add(&input->summary, event);
}

static int add_counted(struct kspan_input *input, const struct kspan_event *event)
{
	struct kspan_entry *entry = kspan_idmap_get(&input->summary.by_id, event->counted.site);

	input->counted_lost += event->counted.counts->lost;
	if (!entry || input->from_events)
		return 0;
	entry->last_cut = input->nr_cuts + 1;
	return kspan_summary_add(&input->summary, event);
}

/* The readings may be of two CPUs whose counters disagree, so this never runs backwards. */
static struct kspan_timespan stretch_ps(const struct kspan_run_info *info, uint64_t from,
					uint64_t to)
{
	int64_t begin_ps = kspan_clock_offset_ps(&info->clock, info->begin.cycles, from);
	int64_t end_ps = kspan_clock_offset_ps(&info->clock, info->begin.cycles, to);

	begin_ps = begin_ps > 0 ? begin_ps : 0;
	return kspan_timespan_from_ends(begin_ps, end_ps > begin_ps ? end_ps : begin_ps);
}

static void add_lost(struct kspan_input *input, const struct kspan_lost *lost)
{
	int64_t at = (int64_t)(lost->at - input->info->begin.cycles);

	if (kspan_input_in_window(input, lost->at))
		input->lost += lost->count;
	if (lost->is_repeated)
		return;
	input->placed_lost += lost->count;
	/* A gap before the window may reach into a span that ends inside it. */
	if (!input->selection.is_windowed || at <= kspan_timespan_end(input->window))
		input->lost_by_the_end += lost->count;
}

static int count_event(struct kspan_input *input, const struct kspan_event *event)
{
	int err;

	if (!kspan_input_wants(input, event))
		return 0;
	err = input->from_events ? kspan_summary_count(&input->summary, event) : 0;
	return err ? err : kspan_breakdown_add(&input->breakdown, event);
}

int kspan_input_tally(const struct kspan_input *input, struct kspan_summary *summary,
		      const struct kspan_event *event)
{
	if (!input->from_events || event->type == KSPAN_EVENT_SITE)
		return kspan_summary_add(summary, event);
	if (event->type != KSPAN_EVENT_SPAN || !kspan_input_wants(input, event))
		return 0;
	/* A summary that has been cleared meets its sites again only at the next cut. */
	return kspan_summary_add(summary, &(struct kspan_event){
		KSPAN_EVENT_SITE, .site = *kspan_input_site(input, event->span.site)
	}) ?: kspan_summary_count(summary, event);
}

/* Only the list of the latest cut counts. */
static void renew_pending(struct kspan_input *input)
{
	if (input->pending_cut != input->nr_cuts)
		kspan_pending_clear(&input->pending);
	input->pending_cut = input->nr_cuts;
}

static int summarise(void *self, const struct kspan_event *event)
{
	struct kspan_input *input = self;

	switch (event->type) {
	case KSPAN_EVENT_SITE:
		return add_site(input, event);
	case KSPAN_EVENT_COUNTED:
		return add_counted(input, event);
	case KSPAN_EVENT_CUT:
		renew_pending(input);
		input->nr_cuts++;
		input->interval = stretch_ps(input->info, input->end_cycles, event->cut.at.cycles);
		input->end_cycles = event->cut.at.cycles;
		break;
	case KSPAN_EVENT_SPAN:
	case KSPAN_EVENT_LOG:
		return count_event(input, event);
	case KSPAN_EVENT_LOST:
		add_lost(input, &event->lost);
		break;
	case KSPAN_EVENT_PENDING:
		renew_pending(input);
		return kspan_pending_add(&input->pending, &input->summary, &event->pending);
	case KSPAN_EVENT_UNKNOWN:
	case KSPAN_EVENT_MARK:
	case KSPAN_EVENT_STACK:
	case KSPAN_EVENT_SCHED:
	case KSPAN_EVENT_SLEEP_STACK:
		break;
	}
	return 0;
}

/* Most summaries come from the statistics alone, and so need not look at a span. */
static int summarise_spans(void *self, const struct kspan_event *spans, size_t len)
{
	struct kspan_input *input = self;
	int err = 0;

	if (!input->from_events && !kspan_group_by_needs_spans(input->selection.by))
		return 0;
	for (size_t i = 0; i < len && !err; i++)
		err = count_event(input, &spans[i]);
	return err;
}

/* The listeners that share one reading of the events. */
struct sweep {
	struct kspan_listener listeners[KSPAN_INPUT_LISTENERS + 1];
	size_t len;
	bool follows_gaps;
};

static void gather(struct sweep *sweep, struct kspan_input *input, enum kspan_sweep which)
{
	sweep->len = 0;
	sweep->follows_gaps = which != KSPAN_SWEEP_BACKWARD && input->window.begin > 0;
	if (which == KSPAN_SWEEP_FIRST)
		sweep->listeners[sweep->len++] = (struct kspan_listener){
			.self = input, .take = summarise, .take_spans = summarise_spans
		};
	for (size_t i = 0; i < input->nr_listeners; i++)
		if (input->listeners[i].sweep == which)
			sweep->listeners[sweep->len++] = input->listeners[i];
}

/* @events is either a series of spans, or one other event. */
static int deliver(const struct sweep *sweep, const struct kspan_event *events, size_t len)
{
	int result = 0;

	for (const struct kspan_listener *listener = sweep->listeners;
	     listener < sweep->listeners + sweep->len && !result; listener++) {
		if (events->type == KSPAN_EVENT_SPAN && listener->take_spans)
			result = listener->take_spans(listener->self, events, len);
		else
			for (size_t i = 0; listener->take && i < len && !result; i++)
				result = listener->take(listener->self, &events[i]);
	}
	return result;
}

/* A gap that began before the window and reaches into it is told again at the window's start. */
static int repeat_gaps(struct kspan_input *input, const struct sweep *sweep)
{
	struct kspan_event lost;
	int result = 0;

	while (!result && sweep->follows_gaps && kspan_gaps_next(&input->gaps, &lost))
		result = deliver(sweep, &lost, 1);
	return result;
}

static int step(struct kspan_input *input, const struct sweep *sweep)
{
	const struct kspan_event *events = NULL, *end;
	int result = 0, len = input->is_stopped ? 0 : input->source->read(input->source, &events);

	if (len < 0 || input->is_stopped)
		return len;
	if (!len) {
		input->gaps.has_come |= (int64_t)(input->info->end.cycles - input->gaps.origin) >=
					input->gaps.moment;
		result = repeat_gaps(input, sweep);
	}

	for (end = len ? events + len : events; events < end && !result;) {
		const struct kspan_event *first = events++;

		if (sweep->follows_gaps)
			result = kspan_gaps_add(&input->gaps, first) ?: repeat_gaps(input, sweep);
		else if (first->type == KSPAN_EVENT_SPAN)
			while (events < end && events->type == KSPAN_EVENT_SPAN)
				events++;
		if (!result)
			result = deliver(sweep, first, events - first);
	}
	input->is_stopped = result == KSPAN_INPUT_STOP;
	return result < 0 ? result : len;
}

static int run_sweep(struct kspan_input *input, const struct sweep *sweep)
{
	int len;

	do
		len = step(input, sweep);
	while (len > 0);
	return len;
}

static int replay(struct kspan_input *input, enum kspan_replay how, const struct sweep *sweep)
{
	kspan_gaps_rewind(&input->gaps);
	input->source->replay(input->source, how);
	return run_sweep(input, sweep);
}

int kspan_input_step(struct kspan_input *input)
{
	struct sweep sweep;

	gather(&sweep, input, KSPAN_SWEEP_FIRST);
	return step(input, &sweep);
}

/* A capture that is damaged can end with spans that its statistics do not have. */
static int count_past_last_cut(void *self, const struct kspan_event *event)
{
	struct kspan_input *input = self;
	const struct kspan_site_info *site = kspan_input_site_of(input, event);
	const struct kspan_entry *entry;
	uint64_t end;

	if (!site || !kspan_input_wants(input, event))
		return 0;
	end = event->type == KSPAN_EVENT_LOG ? event->line.at : kspan_span_end(&event->span);
	if ((int64_t)(end - input->info->end.cycles) <= 0)
		return 0;
	if ((int64_t)(end - input->end_cycles) > 0)
		input->end_cycles = end;

	/* The damage may lie in the middle of a cut, after this site's statistics. */
	entry = kspan_idmap_get(&input->summary.by_id, site->id);
	if (input->from_events || entry->last_cut > input->nr_cuts)
		return 0;
	return kspan_summary_count(&input->summary, event);
}

static int break_down_again(void *self, const struct kspan_event *event)
{
	struct kspan_input *input = self;

	return kspan_input_wants(input, event) ? kspan_breakdown_add(&input->breakdown, event) : 0;
}

int kspan_input_read(struct kspan_input *input)
{
	struct sweep sweep;
	int err;

	gather(&sweep, input, KSPAN_SWEEP_FIRST);
	err = run_sweep(input, &sweep);

	sweep = (struct sweep){ .listeners[0].self = input, .len = 1 };
	if (!err && input->info->damage) {
		sweep.listeners[0].take = count_past_last_cut;
		err = replay(input, KSPAN_REPLAY_RECENT, &sweep);
	}
	if (!err && input->breakdown.wants_replay && input->source->replay) {
		sweep.listeners[0].take = break_down_again;
		kspan_breakdown_rewind(&input->breakdown);
		err = replay(input, KSPAN_REPLAY_FORWARD, &sweep);
	}
	if (!err)
		err = kspan_breakdown_apply(&input->breakdown, &input->summary);
	kspan_summary_order(&input->summary, input->selection.ordering);
	/* The list is of the run's end, which a window may stop short of. */
	if (input->selection.to_ps >= 0 &&
	    kspan_timespan_end(input->window) < (int64_t)(input->end_cycles - input->gaps.origin))
		kspan_pending_clear(&input->pending);
	kspan_pending_finish(&input->pending, input->info->end.cycles,
			     kspan_clock_to_cycles(&input->info->clock,
						   input->selection.older_than_ps));

	/* The statistics can know of losses that no event places, and those may be anywhere. */
	if (input->counted_lost > input->placed_lost && !input->info->trigger.cause)
		input->lost += input->counted_lost - input->placed_lost;
	if (input->lost > input->lost_by_the_end)
		input->lost_by_the_end = input->lost;
	return err;
}

int kspan_input_finish(struct kspan_input *input)
{
	struct sweep sweep;
	int err = 0;

	for (int which = KSPAN_SWEEP_FIRST; which <= KSPAN_SWEEP_LAST; which++) {
		const struct kspan_listener *all = sweep.listeners;

		gather(&sweep, input, which);
		if (err || input->is_stopped || !sweep.len)
			continue;
		if (which != KSPAN_SWEEP_FIRST) {
			for (size_t i = 0; i < sweep.len && !err; i++)
				err = all[i].begin ? all[i].begin(all[i].self) : 0;
			err = err ?: replay(input, which == KSPAN_SWEEP_BACKWARD ?
					    KSPAN_REPLAY_BACKWARD : KSPAN_REPLAY_FORWARD, &sweep);
		}
		for (size_t i = 0; i < sweep.len && !err; i++)
			err = all[i].end ? all[i].end(all[i].self) : 0;
	}
	return err;
}

static struct kspan_timespan whole_run(const struct kspan_input *input)
{
	return stretch_ps(input->info, input->info->begin.cycles, input->end_cycles);
}

static struct kspan_timespan selected_of(const struct kspan_input *input,
					 struct kspan_timespan when)
{
	const struct kspan_selection *selection = &input->selection;
	int64_t begin_ps = selection->from_ps > when.begin ? selection->from_ps : when.begin;
	int64_t end_ps = kspan_timespan_end(when);

	if (selection->to_ps >= 0 && selection->to_ps < end_ps)
		end_ps = selection->to_ps;
	return kspan_timespan_from_ends(begin_ps, end_ps > begin_ps ? end_ps : begin_ps);
}

struct kspan_timespan kspan_input_when_recorded(const struct kspan_input *input)
{
	const struct kspan_trigger *trigger = &input->info->trigger;

	return selected_of(input, !trigger->cause ? whole_run(input) :
			   stretch_ps(input->info, trigger->cause == KSPAN_TRIGGER_SNAPSHOT ?
				      input->info->begin.cycles : trigger->from, trigger->to));
}

struct kspan_timespan kspan_input_when(const struct kspan_input *input)
{
	return input->from_events ? kspan_input_when_recorded(input) :
				    selected_of(input, whole_run(input));
}
