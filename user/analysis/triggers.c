// SPDX-License-Identifier: GPL-2.0
#include "analysis/triggers.h"

#include <errno.h>
#include <stdio.h>

#include "core/macros.h"

/* A site's conditions that fire soonest. */
struct watch {
	const struct kspan_limit *of_ended;	/* or NULL; for a span or an error */
	const struct kspan_limit *of_pending;
	uint64_t ended_cycles;
	uint64_t pending_cycles;
	/* The MARK before the last span that met it; or 0. */
	uint64_t met_at;
};

bool kspan_trigger_watches(const struct kspan_limit *condition, const struct kspan_site_info *site)
{
	const bool can_be_pending = site->kind == KSPAN_KIND_TIMER ||
				    site->kind == KSPAN_KIND_SCOPE || kspan_site_is_probe(site);

	return kspan_limit_selects(condition, site) &&
	       (condition->figure != KSPAN_LIMIT_PENDING || can_be_pending);
}

/* What ends between two cuts was pending all the same, so such a condition is for spans too. */
static int learn_site(struct kspan_triggers *triggers, const struct kspan_site_info *site)
{
	struct watch *watch = kspan_idmap_provide(&triggers->sites, site->id, sizeof(*watch));

	if (!watch)
		return -ENOMEM;
	*watch = (struct watch){ NULL, NULL, UINT64_MAX, UINT64_MAX, watch->met_at };
	for (size_t i = 0; i < triggers->nr_conditions; i++) {
		const struct kspan_limit *condition = &triggers->conditions[i];
		const uint64_t cycles = kspan_limit_cycles(condition, &triggers->info->clock);

		if (!kspan_trigger_watches(condition, site))
			continue;
		if (cycles < watch->ended_cycles) {
			watch->of_ended = condition;
			watch->ended_cycles = cycles;
		}
		if (condition->figure == KSPAN_LIMIT_PENDING && cycles < watch->pending_cycles) {
			watch->of_pending = condition;
			watch->pending_cycles = cycles;
		}
	}
	return 0;
}

static int fire(struct kspan_triggers *triggers, enum kspan_trigger_cause cause, uint64_t at,
		const struct kspan_limit *condition, const struct kspan_span *span)
{
	struct kspan_trigger *fired = triggers->fired;

	/* The CPUs' events come in batches, and so not in order of time. */
	for (size_t i = triggers->nr_fired; i--;) {
		if (kspan_is_before(fired[i].to, at) ||
		    kspan_is_before(at, fired[i].at - triggers->before))
			continue;
		fired[i].repeats++;
		return 0;
	}
	if (triggers->nr_fired == triggers->most)
		return 0;
	fired = kspan_array_grow(fired, triggers->nr_fired, &triggers->room, sizeof(*fired));
	if (!fired)
		return -ENOMEM;
	triggers->fired = fired;
	fired += triggers->nr_fired++;
	*fired = (struct kspan_trigger){ cause, .at = at, .to = at + triggers->after,
					 .span = *span };
	snprintf(fired->condition, sizeof(fired->condition), "%s",
		 condition ? condition->text : "");
	return 0;
}

int kspan_triggers_fire(struct kspan_triggers *triggers, enum kspan_trigger_cause cause,
			uint64_t at)
{
	return fire(triggers, cause, at, NULL, &(struct kspan_span){ .begin = at });
}

static bool admits(const struct kspan_triggers *triggers, const struct kspan_span *span)
{
	return !kspan_query_narrows(triggers->query) ||
	       kspan_query_admits(triggers->query, span->tags, &span->writer,
				  kspan_span_owner(span));
}

/* Whether a cut has found it pending, and past that limit, already. */
static bool was_listed(const struct kspan_triggers *triggers, const struct watch *watch,
		       uint64_t begin)
{
	return watch->of_pending && triggers->nr_fired &&
	       !kspan_is_before(triggers->last_cut, begin + watch->pending_cycles);
}

int kspan_triggers_take_spans(struct kspan_triggers *triggers, const struct kspan_event *spans,
			      size_t len)
{
	int err = 0;

	for (size_t i = 0; i < len && !err; i++) {
		const struct kspan_span *span = &spans[i].span;
		struct watch *watch = kspan_idmap_get(&triggers->sites, span->site);

		if (span->cycles < watch->ended_cycles)
			continue;
		watch->met_at = triggers->now;
		if (!admits(triggers, span) ||
		    (watch->of_ended == watch->of_pending &&
		     was_listed(triggers, watch, span->begin)))
			continue;
		err = fire(triggers, KSPAN_TRIGGER_SPAN,
			   kspan_span_is_timely(span) ? kspan_span_end(span) : triggers->now,
			   watch->of_ended, span);
	}
	return err;
}

/* It fires at the moment when it passed its limit, if the window can still have that. */
int kspan_triggers_take_pending(struct kspan_triggers *triggers,
				const struct kspan_pending *pending, uint64_t cut_at)
{
	const struct watch *watch = kspan_idmap_get(&triggers->sites, pending->site);
	const uint64_t at = kspan_later_of(triggers->last_cut,
					   pending->begin + watch->pending_cycles);
	const struct kspan_span span = {
		.begin = pending->begin,
		.cycles = at - pending->begin,
		.extent = at - pending->begin,
		.writer = pending->submitter,
		.site = pending->site,
		.tags = pending->tags,
	};

	if (!watch->of_pending || kspan_is_before(cut_at, at) ||
	    was_listed(triggers, watch, pending->begin) || !admits(triggers, &span))
		return 0;
	return fire(triggers, KSPAN_TRIGGER_PENDING, at, watch->of_pending, &span);
}

static int take_line(struct kspan_triggers *triggers, const struct kspan_line *line)
{
	const struct watch *watch = kspan_idmap_get(&triggers->sites, line->site);
	const struct kspan_span span = {
		.begin = line->at, .writer = line->writer, .site = line->site
	};

	/* A line has no tags, so --where would keep any from firing. */
	if (!watch->of_ended ||
	    (!kspan_query_asks_of(triggers->query, KSPAN_SUBJECT_TAG) && !admits(triggers, &span)))
		return 0;
	return fire(triggers, KSPAN_TRIGGER_ERROR, line->at, watch->of_ended, &span);
}

/* The statistics have the spans that the stream lost. */
static void take_counted(struct kspan_triggers *triggers, const struct kspan_counted *counted)
{
	const struct watch *watch = kspan_idmap_get(&triggers->sites, counted->site);

	if (watch && counted->counts->lost && counted->counts->count &&
	    counted->counts->max >= watch->ended_cycles &&
	    (!watch->met_at || kspan_is_before(watch->met_at, triggers->cut_before)))
		triggers->lost = watch->of_ended;
}

static void take_cut(struct kspan_triggers *triggers, uint64_t at)
{
	triggers->cut_before = triggers->last_cut;
	triggers->last_cut = at;
}

int kspan_triggers_take(struct kspan_triggers *triggers, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_MARK)
		triggers->now = event->mark;
	else if (event->type == KSPAN_EVENT_CUT)
		take_cut(triggers, event->cut.at.cycles);
	else if (event->type == KSPAN_EVENT_COUNTED)
		take_counted(triggers, &event->counted);
	else if (event->type == KSPAN_EVENT_SITE)
		return learn_site(triggers, &event->site);
	else if (event->type == KSPAN_EVENT_LOG)
		return take_line(triggers, &event->line);
	return 0;
}

void kspan_triggers_clear(struct kspan_triggers *triggers)
{
	kspan_idmap_clear(&triggers->sites, free);
	free(triggers->fired);
}
