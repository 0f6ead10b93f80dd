// SPDX-License-Identifier: GPL-2.0
#include "analysis/moment.h"

#include <errno.h>
#include <stdlib.h>

static const struct kspan_trigger *trigger_of(const struct kspan_moment *moment)
{
	return &moment->outliers.input->info->trigger;
}

static int64_t merit_of(const struct kspan_event *event, enum kspan_moment_part part,
			uint64_t origin)
{
	const struct kspan_timespan when = kspan_event_when(event, origin);

	if (part == KSPAN_MOMENT_BEFORE)
		return kspan_timespan_end(when);
	return event->type == KSPAN_EVENT_LOG ? INT64_MAX : when.duration;
}

static int offer(struct kspan_few_events *few, const struct kspan_event *event,
		 enum kspan_moment_part part, uint64_t origin)
{
	struct kspan_event *place = few->items, copy = *event;

	few->seen++;
	for (size_t i = 1; i < few->len; i++)
		if (merit_of(&few->items[i], part, origin) < merit_of(place, part, origin))
			place = &few->items[i];
	if (few->len == KSPAN_MOMENT_EVENTS &&
	    merit_of(event, part, origin) < merit_of(place, part, origin))
		return 0;
	if (event->type == KSPAN_EVENT_LOG && kspan_line_keep(&copy.line))
		return -ENOMEM;
	if (few->len == KSPAN_MOMENT_EVENTS)
		kspan_event_release(place);
	else
		place = &few->items[few->len++];
	*place = copy;
	return 0;
}

/* Whether it is what fired, or is shown inside that. */
static bool is_own(const struct kspan_moment *moment, const struct kspan_event *event,
		   const struct kspan_writer *writer)
{
	const struct kspan_span *lead;

	if (!moment->outliers.has_lead)
		return false;
	lead = &moment->outliers.chosen.spans[0].span;
	if (event->type == KSPAN_EVENT_SPAN && kspan_span_is_same(&event->span, lead))
		return true;
	return kspan_span_has_track(lead) &&
	       kspan_track_of(writer) == kspan_track_of(&lead->writer) &&
	       (event->type == KSPAN_EVENT_LOG || kspan_span_has_track(&event->span)) &&
	       kspan_timespan_includes(kspan_span_when(lead, lead->begin),
				       kspan_event_when(event, lead->begin));
}

static int take(void *self, const struct kspan_event *event)
{
	const struct kspan_writer *writer = event->type == KSPAN_EVENT_LOG ? &event->line.writer :
									     &event->span.writer;
	struct kspan_moment *moment = self;
	const uint64_t origin = trigger_of(moment)->span.begin;
	enum kspan_moment_part part;
	struct kspan_timespan when;

	if ((event->type != KSPAN_EVENT_SPAN && event->type != KSPAN_EVENT_LOG) ||
	    writer->cpu >= moment->nr_cpus)
		return 0;
	when = kspan_event_when(event, origin);
	if (when.begin > (int64_t)trigger_of(moment)->span.extent || is_own(moment, event, writer))
		return 0;
	part = kspan_timespan_end(when) < 0 ? KSPAN_MOMENT_BEFORE : KSPAN_MOMENT_AROUND;
	return offer(&moment->cpus[writer->cpu][part], event, part, origin);
}

static int begin(void *self)
{
	struct kspan_moment *moment = self;
	const size_t nr_cpus = moment->outliers.input->info->nr_cpus;

	moment->cpus = calloc(nr_cpus + 1, sizeof(*moment->cpus));
	moment->nr_cpus = moment->cpus ? nr_cpus : 0;
	return moment->cpus ? 0 : -ENOMEM;
}

static int compare_begins(const void *a, const void *b, void *origin)
{
	return kspan_timespan_compare_begin(kspan_event_when(a, *(uint64_t *)origin),
					    kspan_event_when(b, *(uint64_t *)origin));
}

static int finish(void *self)
{
	struct kspan_moment *moment = self;
	uint64_t origin = trigger_of(moment)->span.begin;

	for (size_t cpu = 0; cpu < moment->nr_cpus; cpu++)
		for (int part = 0; part < KSPAN_MOMENT_PARTS; part++)
			qsort_r(moment->cpus[cpu][part].items, moment->cpus[cpu][part].len,
				sizeof(struct kspan_event), compare_begins, &origin);
	return 0;
}

void kspan_moment_attach(struct kspan_moment *moment, struct kspan_input *input)
{
	moment->outliers.leads_with = KSPAN_LEAD_FIRED;
	kspan_outliers_attach(&moment->outliers, input);
	kspan_outliers_look_inside(&moment->outliers);
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, moment, .begin = begin, .take = take, .end = finish
	});
}

void kspan_moment_clear(struct kspan_moment *moment)
{
	for (size_t cpu = 0; cpu < moment->nr_cpus; cpu++)
		for (int part = 0; part < KSPAN_MOMENT_PARTS; part++)
			for (size_t i = 0; i < moment->cpus[cpu][part].len; i++)
				kspan_event_release(&moment->cpus[cpu][part].items[i]);
	free(moment->cpus);
	kspan_outliers_clear(&moment->outliers);
}
