// SPDX-License-Identifier: GPL-2.0
#include "analysis/meanwhile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* In order of end, so that a span finds the few requests that it may overlap. */
struct kspan_meanwhile_place {
	struct kspan_timespan when;
	int64_t reach;			/* the earliest begin, from here to the last */
	const struct kspan_span *request;
	struct kspan_overlapping *found;
};

static struct kspan_timespan when_of(const struct kspan_meanwhile *meanwhile,
				     const struct kspan_span *span)
{
	return kspan_span_when(span, meanwhile->input->info->begin.cycles);
}

static int compare_ends(const void *left, const void *right)
{
	int64_t a = kspan_timespan_end(((const struct kspan_meanwhile_place *)left)->when);
	int64_t b = kspan_timespan_end(((const struct kspan_meanwhile_place *)right)->when);

	return (a > b) - (a < b);
}

int kspan_meanwhile_begin(struct kspan_meanwhile *meanwhile, const struct kspan_input *input,
			  const struct kspan_slowest *chosen)
{
	struct kspan_meanwhile_place *places = calloc(chosen->nr_spans + 1, sizeof(*places));

	*meanwhile = (struct kspan_meanwhile){
		.input = input,
		.of = calloc(chosen->nr_spans + 1, sizeof(void *)),
		.places = places,
	};
	if (!meanwhile->of || !places)
		return -ENOMEM;
	meanwhile->nr_chosen = chosen->nr_spans;
	for (size_t i = 0; i < chosen->nr_spans; i++) {
		const struct kspan_span *span = &chosen->spans[i].span;

		if (!(span->flags & KSPAN_SPAN_CROSSED))
			continue;
		meanwhile->of[i] = calloc(1, sizeof(**meanwhile->of));
		if (!meanwhile->of[i])
			return -ENOMEM;
		places[meanwhile->nr_places++] = (struct kspan_meanwhile_place){
			when_of(meanwhile, span), when_of(meanwhile, span).begin, span,
			meanwhile->of[i]
		};
	}
	qsort(places, meanwhile->nr_places, sizeof(*places), compare_ends);
	for (size_t i = meanwhile->nr_places; i-- > 1;)
		if (places[i - 1].reach > places[i].reach)
			places[i - 1].reach = places[i].reach;
	return 0;
}

static bool is_request(const struct kspan_input *input, const struct kspan_span *span)
{
	return kspan_input_site(input, span->site)->kind == KSPAN_KIND_TIMER;
}

/* Takes out the shortest of @span's own sort if those have no room, and puts it in its place. */
static void offer(const struct kspan_input *input, struct kspan_overlapping *found,
		  const struct kspan_span *span)
{
	const bool sort = is_request(input, span);
	size_t alike = 0, last = 0, at;

	found->seen++;
	for (size_t i = 0; i < found->len; i++) {
		if (is_request(input, &found->spans[i]) == sort) {
			alike++;
			last = i;
		}
	}
	if (alike < (sort ? KSPAN_MEANWHILE_REQUESTS : KSPAN_MEANWHILE_SPANS))
		last = found->len++;
	else if (span->cycles <= found->spans[last].cycles)
		return;
	for (at = last; at && found->spans[at - 1].cycles < span->cycles; at--)
		found->spans[at] = found->spans[at - 1];
	found->spans[at] = *span;
}

void kspan_meanwhile_add(struct kspan_meanwhile *meanwhile, const struct kspan_span *span)
{
	const struct kspan_meanwhile_place *place = meanwhile->places;
	const struct kspan_meanwhile_place *end = place + meanwhile->nr_places;
	const struct kspan_timespan when = when_of(meanwhile, span);
	const struct kspan_input *input = meanwhile->input;

	for (const struct kspan_meanwhile_place *high = end; place < high;) {
		const struct kspan_meanwhile_place *middle = place + (high - place) / 2;

		if (kspan_timespan_end(middle->when) <= when.begin)
			place = middle + 1;
		else
			high = middle;
	}
	for (; place < end && place->reach < kspan_timespan_end(when); place++)
		if (place->when.begin < kspan_timespan_end(when) &&
		    !kspan_span_is_same(place->request, span) &&
		    !strcmp(kspan_input_site(input, span->site)->module,
			    kspan_input_site(input, place->request->site)->module))
			offer(input, place->found, span);
}

void kspan_meanwhile_clear(struct kspan_meanwhile *meanwhile)
{
	for (size_t i = 0; i < meanwhile->nr_chosen; i++)
		free(meanwhile->of[i]);
	free(meanwhile->of);
	free(meanwhile->places);
	*meanwhile = (struct kspan_meanwhile){ 0 };
}
