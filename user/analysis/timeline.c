// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline.h"

#include <errno.h>

#include "core/duration.h"
#include "core/macros.h"

#define RANK_OWN (UINT64_C(1) << 63)

#define TAG_SETS	48
#define BINS		4096
#define WORDS		(KSPAN_TIMELINES / 64)

/* For each part of the run, the timelines that have begun by its end and those that reach it. */
struct kspan_timeline_index {
	uint64_t begin;
	unsigned int shift;
	uint64_t begun[BINS][WORDS];
	uint64_t reaching[BINS][WORDS];
};

static int compare_ranks(const void *a, const void *b)
{
	const struct kspan_ranked_event *one = a, *other = b;

	return (one->rank < other->rank) - (one->rank > other->rank);
}

static void cut_to(struct kspan_nearby *nearby, size_t len)
{
	while (nearby->len > len)
		kspan_event_release(&nearby->items[--nearby->len].event);
}

static void keep_highest(struct kspan_nearby *nearby)
{
	const size_t limit = nearby->limit;

	if (nearby->len)
		qsort(nearby->items, nearby->len, sizeof(*nearby->items), compare_ranks);
	if (nearby->len <= limit)
		return;
	cut_to(nearby, limit);
	nearby->least_rank = nearby->items[limit - 1].rank + 1;
}

static int offer(struct kspan_nearby *nearby, const struct kspan_event *event, uint64_t rank)
{
	struct kspan_ranked_event *items;

	nearby->seen++;
	if (rank < nearby->least_rank)
		return 0;
	if (nearby->len == 2 * nearby->limit)
		keep_highest(nearby);
	items = kspan_array_grow(nearby->items, nearby->len, &nearby->room, sizeof(*items));
	if (!items)
		return -ENOMEM;
	nearby->items = items;
	items += nearby->len;
	*items = (struct kspan_ranked_event){ .event = *event, .rank = rank };
	if (event->type == KSPAN_EVENT_LOG && kspan_line_keep(&items->event.line))
		return -ENOMEM;
	nearby->len++;
	return 0;
}

static uint64_t rank_of(const struct kspan_timeline *timeline, const struct kspan_writer *writer,
			uint64_t merit)
{
	bool own = kspan_span_has_track(&timeline->slow) &&
		   kspan_track_of(writer) == kspan_track_of(&timeline->slow.writer);

	return (own ? RANK_OWN : 0) | (merit < RANK_OWN - 2 ? merit : RANK_OWN - 2);
}

static int add_line(struct kspan_timeline *timeline, const struct kspan_event *event)
{
	uint64_t before = event->line.at - timeline->slow.begin - timeline->when.begin;
	uint64_t after = timeline->when.duration - before;

	return offer(&timeline->lines, event,
		     rank_of(timeline, &event->line.writer, before < after ? before : after));
}

static int add_event(struct kspan_timeline *timeline, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_LOG)
		return add_line(timeline, event);
	if (kspan_span_is_same(&timeline->slow, &event->span))
		return 0;
	return offer(&timeline->spans, event,
		     rank_of(timeline, &event->span.writer, event->span.extent));
}

/* The trigger's timeline takes in the trigger, and goes back further, for what led up to it. */
static void widen_for_trigger(struct kspan_timeline *timeline, const struct kspan_run_info *info)
{
	const uint64_t origin = timeline->slow.begin;
	const int64_t least = (int64_t)kspan_clock_to_cycles(&info->clock, KSPAN_PS_PER_MS);
	const int64_t first = (int64_t)(info->trigger.from - origin);
	const int64_t length = timeline->when.duration < INT64_MAX / 4 ? timeline->when.duration :
									 0;
	const int64_t begin = -(length > least ? length : least);
	const struct kspan_timespan before = kspan_timespan_instant(begin > first ? begin : first);
	const struct kspan_timespan at = kspan_timespan_instant(info->trigger.at - origin);

	timeline->when = kspan_timespan_expand(kspan_timespan_expand(timeline->when, before), at);
}

static size_t bin_of(const struct kspan_timeline_index *index, int64_t offset)
{
	if (offset < 0)
		return 0;
	return offset >> index->shift < BINS ? offset >> index->shift : BINS - 1;
}

static int make_index(struct kspan_timelines *timelines)
{
	const struct kspan_input *input = timelines->outliers.input;
	const struct kspan_timespan run = kspan_input_when_recorded(input);
	const struct kspan_clock *clock = &input->info->clock;
	struct kspan_timeline_index *index = calloc(1, sizeof(*index));

	if (!index)
		return -ENOMEM;
	timelines->index = index;
	index->begin = input->info->begin.cycles + kspan_clock_to_cycles(clock, run.begin);
	while (kspan_clock_to_cycles(clock, run.duration) >> index->shift >= BINS)
		index->shift++;

	for (size_t i = 0; i < timelines->len; i++) {
		const struct kspan_timeline *timeline = &timelines->items[i];
		const uint64_t from = timeline->slow.begin + timeline->when.begin - index->begin;
		const size_t last = bin_of(index, from + timeline->when.duration);

		for (size_t bin = bin_of(index, from); bin < BINS; bin++)
			index->begun[bin][i / 64] |= UINT64_C(1) << i % 64;
		for (size_t bin = 0; bin <= last; bin++)
			index->reaching[bin][i / 64] |= UINT64_C(1) << i % 64;
	}
	return 0;
}

static int begin(void *self)
{
	struct kspan_timelines *timelines = self;
	const struct kspan_slowest *chosen = &timelines->outliers.chosen;

	for (; timelines->len < chosen->nr_spans; timelines->len++) {
		const struct kspan_span *slow = &chosen->spans[timelines->len].span;
		/* This keeps the timeline within the range of a signed offset. */
		int64_t extent = slow->extent < INT64_MAX / 2 ? (int64_t)slow->extent :
								INT64_MAX / 2;
		int64_t margin = extent / 4 + 1;

		timelines->items[timelines->len] = (struct kspan_timeline){
			.slow = *slow,
			.when = kspan_timespan_from_ends(-margin, extent + margin),
			.spans.limit = KSPAN_TIMELINE_SPANS /
				       (timelines->len < KSPAN_FULL_TIMELINES ? 1 : 4),
			.lines.limit = KSPAN_TIMELINE_LINES,
		};
	}
	if (timelines->outliers.has_lead)
		widen_for_trigger(timelines->items, timelines->outliers.input->info);
	return make_index(timelines);
}

/* A timeline shows what was not selected too, since that may be why its span was slow. */
static int take(void *self, const struct kspan_event *event)
{
	struct kspan_timelines *timelines = self;
	const struct kspan_timeline_index *index = timelines->index;
	const uint64_t *begun, *reaching;
	struct kspan_timespan when;

	if (event->type != KSPAN_EVENT_SPAN && event->type != KSPAN_EVENT_LOG)
		return 0;
	when = kspan_event_when(event, index->begin);
	begun = index->begun[bin_of(index, (uint64_t)when.begin + when.duration)];
	reaching = index->reaching[bin_of(index, when.begin)];
	for (size_t word = 0; word < WORDS; word++) {
		for (uint64_t near = begun[word] & reaching[word]; near; near &= near - 1) {
			struct kspan_timeline *timeline =
				&timelines->items[64 * word + __builtin_ctzll(near)];

			when = kspan_event_when(event, timeline->slow.begin);
			if (kspan_timespan_overlaps(timeline->when, when) &&
			    add_event(timeline, event))
				return -ENOMEM;
		}
	}
	return 0;
}

static int finish(void *self)
{
	struct kspan_timelines *timelines = self;

	for (size_t i = 0; i < timelines->len; i++) {
		keep_highest(&timelines->items[i].spans);
		keep_highest(&timelines->items[i].lines);
	}
	return 0;
}

/* The slowest of all are often of one site, so the first sites and tags get their own too. */
void kspan_timelines_attach(struct kspan_timelines *timelines, struct kspan_input *input)
{
	timelines->outliers = (struct kspan_outliers){
		.overall = KSPAN_FULL_TIMELINES,
		.tag_sets = TAG_SETS,
		.per_site = KSPAN_USUAL_PER_SITE,
		.limit = KSPAN_TIMELINES,
		.leads_with = KSPAN_LEAD_NEAREST,
	};
	kspan_outliers_attach(&timelines->outliers, input);
	kspan_outliers_look_inside(&timelines->outliers);
	kspan_outliers_look_around(&timelines->outliers);
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, timelines, .begin = begin, .take = take, .end = finish
	});
}

void kspan_timelines_clear(struct kspan_timelines *timelines)
{
	for (size_t i = 0; i < timelines->len; i++) {
		cut_to(&timelines->items[i].lines, 0);
		free(timelines->items[i].lines.items);
		free(timelines->items[i].spans.items);
	}
	free(timelines->index);
	kspan_outliers_clear(&timelines->outliers);
}
