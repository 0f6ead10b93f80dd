// SPDX-License-Identifier: GPL-2.0
/*
 * The first sweep keeps the slowest spans. They are then indexed by track and end, so that the
 * second sweep can give each event to the few chosen spans that enclose it.
 */
#include "analysis/slowest.h"

#include <errno.h>

#include "core/macros.h"

/* In order of track and end, so that an event finds the few spans that may hold it. */
struct kspan_slow_place {
	uint64_t track;
	int64_t end;
	int64_t reach;			/* the earliest begin, from here to the track's last */
	struct kspan_slow *slow;
};

static int compare_spans(const struct kspan_span *a, const struct kspan_span *b)
{
	int64_t later = (int64_t)(a->begin - b->begin);

	if (a->cycles != b->cycles)
		return a->cycles > b->cycles ? -1 : 1;
	return (later > 0) - (later < 0);
}

static int compare_slow(const void *a, const void *b)
{
	return compare_spans(&((const struct kspan_slow *)a)->span,
			     &((const struct kspan_slow *)b)->span);
}

void kspan_slowest_rank(struct kspan_slowest *slowest)
{
	if (slowest->spans)
		qsort(slowest->spans, slowest->nr_spans, sizeof(*slowest->spans), compare_slow);
	while (slowest->spans && slowest->nr_spans > slowest->limit)
		kspan_slow_clear(&slowest->spans[--slowest->nr_spans]);
}

/*
 * This gathers twice the limit and then drops half. After that, a span must beat the last one kept.
 */
int kspan_slowest_offer(struct kspan_slowest *slowest, const struct kspan_span *span,
			const struct kspan_stack *stack)
{
	struct kspan_stack *copy = NULL;

	if (!slowest->limit)
		return 0;
	if (!slowest->spans)
		slowest->spans = calloc(2 * slowest->limit, sizeof(*slowest->spans));
	if (!slowest->spans)
		return -ENOMEM;
	if (slowest->nr_spans == 2 * slowest->limit)
		kspan_slowest_rank(slowest);
	if (slowest->offered++ >= slowest->nr_spans + slowest->limit &&
	    compare_spans(span, &slowest->spans[slowest->limit - 1].span) >= 0)
		return 0;
	if (stack) {
		copy = kspan_stack_copy(stack);
		if (!copy)
			return -ENOMEM;
	}
	slowest->spans[slowest->nr_spans++] = (struct kspan_slow){ .span = *span, .stack = copy };
	return 0;
}

/* Times are relative to one of the spans, so that their order holds where the counter wraps. */
static struct kspan_timespan when_of(const struct kspan_slowest *slowest,
				     const struct kspan_span *span)
{
	return kspan_span_when(span, slowest->spans[0].span.begin);
}

static int compare_places(const void *left, const void *right)
{
	const struct kspan_slow_place *a = left, *b = right;

	if (a->track != b->track)
		return a->track < b->track ? -1 : 1;
	return (a->end > b->end) - (a->end < b->end);
}

int kspan_slowest_index(struct kspan_slowest *slowest)
{
	struct kspan_slow_place *places;
	size_t len = 0;

	places = calloc(slowest->nr_spans + 1, sizeof(*places));
	if (!places)
		return -ENOMEM;
	for (size_t i = 0; i < slowest->nr_spans; i++) {
		struct kspan_slow *slow = &slowest->spans[i];

		if (kspan_span_has_track(&slow->span))
			places[len++] = (struct kspan_slow_place){
				.track = kspan_track_of(&slow->span.writer),
				.end = kspan_timespan_end(when_of(slowest, &slow->span)),
				.reach = when_of(slowest, &slow->span).begin,
				.slow = slow,
			};
	}
	qsort(places, len, sizeof(*places), compare_places);
	for (size_t i = len; i-- > 1;)
		if (places[i - 1].track == places[i].track && places[i - 1].reach > places[i].reach)
			places[i - 1].reach = places[i].reach;
	slowest->places = places;
	slowest->nr_places = len;
	return 0;
}

static int append(struct kspan_slow *slow, const struct kspan_inner *inner)
{
	struct kspan_inner *inside = kspan_array_grow(slow->inside, slow->nr_inside,
						      &slow->inside_room, sizeof(*inside));

	if (!inside)
		return -ENOMEM;
	slow->inside = inside;
	inside[slow->nr_inside++] = *inner;
	return 0;
}

static int add_line(struct kspan_slow *slow, struct kspan_inner inner)
{
	if (slow->nr_lines == KSPAN_SLOW_LINES) {
		slow->lines_left_out++;
		return 0;
	}
	if (kspan_line_keep(&inner.event.line))
		return -ENOMEM;
	if (append(slow, &inner)) {
		kspan_event_release(&inner.event);
		return -ENOMEM;
	}
	slow->nr_lines++;
	return 0;
}

/* Among spans of equal length this drops the innermost, so a span that is kept has its parents. */
static int add_span(struct kspan_slow *slow, const struct kspan_inner *inner)
{
	struct kspan_inner *least = NULL;

	if (slow->nr_inside - slow->nr_lines < KSPAN_SLOW_SPANS)
		return append(slow, inner);
	slow->spans_left_out++;
	if (inner->event.span.cycles <= slow->shortest)
		return 0;
	for (struct kspan_inner *at = slow->inside; at < slow->inside + slow->nr_inside; at++) {
		if (at->event.type != KSPAN_EVENT_SPAN)
			continue;
		if (!least || at->event.span.cycles < slow->shortest ||
		    (at->event.span.cycles == slow->shortest && at->arrival > least->arrival)) {
			least = at;
			slow->shortest = at->event.span.cycles;
		}
	}
	if (least && inner->event.span.cycles > slow->shortest)
		*least = *inner;
	return 0;
}

static const struct kspan_slow_place *first_place(const struct kspan_slowest *slowest,
						  const struct kspan_slow_place *key)
{
	size_t low = 0, high = slowest->nr_places;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_places(&slowest->places[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &slowest->places[low];
}

int kspan_slowest_fill(struct kspan_slowest *slowest, const struct kspan_site_info *site,
		       const struct kspan_event *event)
{
	bool is_line = event->type == KSPAN_EVENT_LOG, met = false;
	struct kspan_timespan when;
	struct kspan_slow_place key = { 0 };
	int err = 0;

	if (!slowest->nr_places || (!is_line && !kspan_span_has_track(&event->span)))
		return 0;
	key.track = kspan_track_of(is_line ? &event->line.writer : &event->span.writer);
	when = kspan_event_when(event, slowest->spans[0].span.begin);
	key.end = kspan_timespan_end(when);

	/* The array ends in a place with no track, which stops this loop. */
	for (const struct kspan_slow_place *place = first_place(slowest, &key);
	     !err && place->track == key.track && place->reach <= when.begin;
	     place++) {
		const struct kspan_inner inner = { *event, site, 0, slowest->arrivals++ };
		struct kspan_slow *slow = place->slow;

		if (!kspan_timespan_includes(when_of(slowest, &slow->span), when))
			continue;
		if (is_line) {
			err = add_line(slow, inner);
		} else if (slow->passed || event->span.extent < slow->span.extent) {
			err = add_span(slow, &inner);
		} else if (!met && event->span.site == slow->span.site) {
			slow->passed = true;
			met = true;
		}
	}
	return err;
}

static int compare_inner(const void *left, const void *right)
{
	const struct kspan_inner *a = left, *b = right;
	uint64_t origin = kspan_inner_begin(a);
	int order = kspan_timespan_compare_begin(kspan_event_when(&a->event, origin),
						 kspan_event_when(&b->event, origin));

	if (order)
		return order;
	if (a->event.type != b->event.type)
		return a->event.type == KSPAN_EVENT_SPAN ? -1 : 1;
	/* The later span is the outer, and lines stay as they were written. */
	return (a->arrival < b->arrival) == (a->event.type == KSPAN_EVENT_SPAN) ? -1 : 1;
}

static void arrange(struct kspan_slow *slow)
{
	const uint64_t origin = slow->span.begin;

	if (slow->inside)
		qsort(slow->inside, slow->nr_inside, sizeof(*slow->inside), compare_inner);
	for (size_t i = 0; slow->inside && i < slow->nr_inside; i++) {
		struct kspan_inner *inner = &slow->inside[i];

		for (size_t j = i; j-- && !inner->depth;) {
			const struct kspan_inner *outer = &slow->inside[j];

			if (kspan_site_nests(outer->site) &&
			    kspan_timespan_includes(kspan_event_when(&outer->event, origin),
						    kspan_event_when(&inner->event, origin)))
				inner->depth = outer->depth + 1;
		}
	}
}

void kspan_slowest_finish(struct kspan_slowest *slowest)
{
	for (size_t i = 0; i < slowest->nr_spans; i++)
		arrange(&slowest->spans[i]);
}

void kspan_slow_clear(struct kspan_slow *slow)
{
	for (size_t i = 0; i < slow->nr_inside; i++)
		kspan_event_release(&slow->inside[i].event);
	if (slow->explained)
		kspan_explained_clear(slow->explained);
	free(slow->explained);
	free(slow->overlapping);
	free(slow->inside);
	free(slow->stack);
	*slow = (struct kspan_slow){ 0 };
}

void kspan_slowest_clear(struct kspan_slowest *slowest)
{
	for (size_t i = 0; i < slowest->nr_spans; i++)
		kspan_slow_clear(&slowest->spans[i]);
	free(slowest->spans);
	free(slowest->places);
	*slowest = (struct kspan_slowest){ .limit = slowest->limit };
}
