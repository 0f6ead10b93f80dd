// SPDX-License-Identifier: GPL-2.0
/* The listeners that choose the outliers, split their time, and look inside. See outliers.h. */
#include "analysis/outliers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int set_lead(struct kspan_outliers *outliers, const struct kspan_span *span,
		    const struct kspan_stack *stack)
{
	kspan_slow_clear(&outliers->lead);
	outliers->lead.span = *span;
	outliers->lead.stack = stack ? kspan_stack_copy(stack) : NULL;
	outliers->has_lead = true;
	return stack && !outliers->lead.stack ? -ENOMEM : 0;
}

static uint64_t distance(const struct kspan_span *span, uint64_t at)
{
	const uint64_t end = kspan_span_end(span);

	return kspan_is_before(end, at) ? at - end : end - at;
}

/* A pass that fired while it was pending may have ended since, on any CPU. */
static bool leads(const struct kspan_outliers *outliers, const struct kspan_event *event)
{
	const struct kspan_trigger *trigger = &outliers->input->info->trigger;
	const struct kspan_span *span = &event->span;

	if (trigger->cause == KSPAN_TRIGGER_SPAN)
		return kspan_span_is_same(span, &trigger->span);
	if (trigger->cause == KSPAN_TRIGGER_PENDING)
		return span->site == trigger->span.site && span->begin == trigger->span.begin;
	return trigger->cause > KSPAN_TRIGGER_NONE && outliers->leads_with == KSPAN_LEAD_NEAREST &&
	       kspan_input_wants(outliers->input, event) &&
	       (!outliers->has_lead ||
		distance(span, trigger->at) <= distance(&outliers->lead.span, trigger->at));
}

static int offer_pending(struct kspan_outliers *outliers, const struct kspan_pending *pending)
{
	const struct kspan_trigger *trigger = &outliers->input->info->trigger;
	struct kspan_span span = trigger->span;

	if (trigger->cause != KSPAN_TRIGGER_PENDING || outliers->has_lead ||
	    pending->site != span.site || pending->begin != span.begin)
		return 0;
	span.submitter = pending->submitter;
	span.flags = KSPAN_SPAN_CROSSED | KSPAN_SPAN_SUBMITTED;
	kspan_span_set_tags(&span, pending->tags);
	outliers->lead_is_open = true;
	return set_lead(outliers, &span, pending->stack);
}

static int offer_among(struct kspan_idmap *groups, uint32_t id, size_t limit,
		       const struct kspan_span *span, const struct kspan_stack *stack)
{
	struct kspan_slowest *group = kspan_idmap_provide(groups, id, sizeof(*group));

	if (!group)
		return -ENOMEM;
	group->limit = limit;
	return kspan_slowest_offer(group, span, stack);
}

int kspan_outliers_offer(void *self, const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;
	struct kspan_outliers *outliers = self;
	const struct kspan_stack *stack;

	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stack_cache_add(&outliers->stacks, &event->stack);
	if (event->type == KSPAN_EVENT_PENDING && outliers->leads_with)
		return offer_pending(outliers, &event->pending);
	if (event->type != KSPAN_EVENT_SPAN)
		return kspan_time_split_learn(&outliers->split, event);

	stack = span->stack ? kspan_stack_cache_find(&outliers->stacks, span->stack) : NULL;
	if (outliers->leads_with && leads(outliers, event) && set_lead(outliers, span, stack))
		return -ENOMEM;
	if (!kspan_outliers_wants(outliers, event))
		return 0;
	if (outliers->per_site &&
	    offer_among(&outliers->of_sites, span->site, outliers->per_site, span, stack))
		return -ENOMEM;
	if (outliers->tag_sets && span->tags &&
	    offer_among(&outliers->of_tags, span->tags->serial, 1, span, stack))
		return -ENOMEM;
	return kspan_slowest_offer(&outliers->chosen, span, stack);
}

static struct kspan_slowest *slowest_of(const struct kspan_outliers *outliers, size_t entry)
{
	return kspan_idmap_get(&outliers->of_sites,
			       outliers->input->summary.entries[entry]->site->id);
}

/* Deals out the room one rank at a time, so that no site loses its slowest to another's tenth. */
static void share_room(const struct kspan_outliers *outliers, size_t *quotas)
{
	size_t room = outliers->limit - outliers->chosen.nr_spans, before = 0;

	for (size_t rank = 0; room != before; rank++) {
		before = room;
		for (size_t i = 0; i < outliers->input->summary.nr_entries && room; i++) {
			const struct kspan_slowest *of_site = slowest_of(outliers, i);

			if (of_site && rank < of_site->offered && rank < of_site->limit) {
				quotas[i]++;
				room--;
			}
		}
	}
}

/* Moves the slowest of @group to the chosen, unless they are among the first @nr_earlier. */
static void choose_among(struct kspan_outliers *outliers, struct kspan_slowest *group, size_t quota,
			 size_t nr_earlier)
{
	struct kspan_slowest *chosen = &outliers->chosen;

	for (size_t rank = 0; rank < quota && chosen->nr_spans < outliers->limit; rank++) {
		struct kspan_slow *slow = &group->spans[rank];
		bool is_new = true;

		for (size_t i = 0; i < nr_earlier; i++)
			is_new &= !kspan_span_is_same(&chosen->spans[i].span, &slow->span);
		if (!is_new)
			continue;
		chosen->spans[chosen->nr_spans++] = *slow;
		*slow = (struct kspan_slow){ 0 };
	}
}

static int choose_of_tags(struct kspan_outliers *outliers)
{
	struct kspan_slowest of_all = { .limit = outliers->tag_sets };
	int err = 0;

	for (uint32_t i = 0; i < outliers->of_tags.room && !err; i++) {
		struct kspan_slowest *of_set = outliers->of_tags.slots[i].item;

		if (!of_set)
			continue;
		kspan_slowest_rank(of_set);
		err = kspan_slowest_offer(&of_all, &of_set->spans->span, of_set->spans->stack);
	}
	kspan_slowest_rank(&of_all);
	choose_among(outliers, &of_all, of_all.nr_spans, outliers->chosen.nr_spans);
	kspan_slowest_clear(&of_all);
	return err;
}

static int choose_of_sites(struct kspan_outliers *outliers)
{
	const bool wants_all = outliers->input->info->filter.has_threshold;
	const size_t nr_sites = outliers->input->summary.nr_entries;
	const size_t nr_earlier = outliers->chosen.nr_spans;
	size_t *quotas = calloc(nr_sites + 1, sizeof(*quotas));

	if (!quotas)
		return -ENOMEM;
	share_room(outliers, quotas);
	for (size_t i = 0; i < nr_sites; i++) {
		struct kspan_slowest *of_site = slowest_of(outliers, i);

		if (!of_site)
			continue;
		kspan_slowest_rank(of_site);
		outliers->left_out += (wants_all ? of_site->offered : of_site->nr_spans) -
				      quotas[i];
		choose_among(outliers, of_site, quotas[i], nr_earlier);
	}
	free(quotas);
	return 0;
}

static int choose_of_groups(struct kspan_outliers *outliers)
{
	struct kspan_slow *spans = reallocarray(outliers->chosen.spans, outliers->limit,
						sizeof(*spans));

	if (!spans)
		return -ENOMEM;
	outliers->chosen.spans = spans;
	return choose_of_tags(outliers) ?: choose_of_sites(outliers);
}

static int put_lead_first(struct kspan_outliers *outliers)
{
	struct kspan_slowest *chosen = &outliers->chosen;
	struct kspan_slow *spans = reallocarray(chosen->spans, chosen->nr_spans + 1,
						sizeof(*spans));
	size_t at = 0;

	if (!spans)
		return -ENOMEM;
	chosen->spans = spans;
	while (at < chosen->nr_spans && !kspan_span_is_same(&spans[at].span, &outliers->lead.span))
		at++;
	/* It takes the place of its own copy, or else of the last if there is no room. */
	at -= at && at == outliers->limit;
	if (at < chosen->nr_spans)
		kspan_slow_clear(&spans[at]);
	else
		chosen->nr_spans++;
	memmove(spans + 1, spans, at * sizeof(*spans));
	spans[0] = outliers->lead;
	outliers->lead = (struct kspan_slow){ 0 };
	return 0;
}

int kspan_outliers_choose(void *self)
{
	struct kspan_outliers *outliers = self;

	kspan_slowest_rank(&outliers->chosen);
	if (outliers->per_site && choose_of_groups(outliers))
		return -ENOMEM;
	return outliers->has_lead ? put_lead_first(outliers) : 0;
}

static int begin_split(void *self)
{
	struct kspan_outliers *outliers = self;
	const struct kspan_run_info *info = outliers->input->info;

	for (size_t i = 0; i < outliers->chosen.nr_spans; i++)
		if (kspan_time_split_pick(&outliers->split, &outliers->chosen.spans[i].span))
			return -ENOMEM;
	return kspan_time_split_begin(&outliers->split,
				      info->trigger.cause ? info->trigger.from : info->begin.cycles,
				      info->damage);
}

static int follow_threads(void *self, const struct kspan_event *event)
{
	struct kspan_outliers *outliers = self;
	const struct kspan_site_info *site = kspan_input_site_of(outliers->input, event);

	if (event->type == KSPAN_EVENT_SPAN && kspan_site_is_stage(site))
		return kspan_time_split_stage(&outliers->split, site, &event->span);
	return kspan_time_split_follow(&outliers->split, event);
}

static int end_split(void *self)
{
	struct kspan_outliers *outliers = self;

	return kspan_time_split_finish(&outliers->split) ?: kspan_time_split_sum(&outliers->split);
}

void kspan_outliers_attach(struct kspan_outliers *outliers, struct kspan_input *input)
{
	outliers->input = input;
	outliers->chosen.limit = outliers->overall;
	outliers->split.origin = input->info->begin.cycles;

	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_FIRST, outliers,
		.take = kspan_outliers_offer, .end = kspan_outliers_choose
	});
	if (input->info->has_sched)
		kspan_input_add(input, (struct kspan_listener){
			KSPAN_SWEEP_FORWARD, outliers,
			.begin = begin_split, .take = follow_threads, .end = end_split
		});
}

static int begin_inside(void *self)
{
	return kspan_slowest_index(&((struct kspan_outliers *)self)->chosen);
}

/* What was not selected is shown too, since it may be why the span was slow. */
static int take_inside(void *self, const struct kspan_event *event)
{
	struct kspan_outliers *outliers = self;
	const struct kspan_site_info *site = kspan_input_site_of(outliers->input, event);

	return site ? kspan_slowest_fill(&outliers->chosen, site, event) : 0;
}

static int end_inside(void *self)
{
	kspan_slowest_finish(&((struct kspan_outliers *)self)->chosen);
	return 0;
}

void kspan_outliers_look_inside(struct kspan_outliers *outliers)
{
	kspan_input_add(outliers->input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, outliers,
		.begin = begin_inside, .take = take_inside, .end = end_inside
	});
}

static int begin_around(void *self)
{
	struct kspan_outliers *outliers = self;

	return kspan_meanwhile_begin(&outliers->meanwhile, outliers->input, &outliers->chosen);
}

static int take_around(void *self, const struct kspan_event *spans, size_t len)
{
	struct kspan_outliers *outliers = self;

	for (size_t i = 0; i < len && outliers->meanwhile.nr_places; i++)
		kspan_meanwhile_add(&outliers->meanwhile, &spans[i].span);
	return 0;
}

/* Either order would do, so it shares a reading that is made anyway. */
void kspan_outliers_look_around(struct kspan_outliers *outliers)
{
	kspan_input_add(outliers->input, (struct kspan_listener){
		outliers->input->info->has_sched ? KSPAN_SWEEP_FORWARD : KSPAN_SWEEP_BACKWARD,
		outliers, .begin = begin_around, .take_spans = take_around
	});
}

static void destroy_slowest(void *slowest)
{
	kspan_slowest_clear(slowest);
	free(slowest);
}

void kspan_outliers_clear(struct kspan_outliers *outliers)
{
	kspan_slowest_clear(&outliers->chosen);
	kspan_slow_clear(&outliers->lead);
	kspan_time_split_clear(&outliers->split);
	kspan_meanwhile_clear(&outliers->meanwhile);
	kspan_idmap_clear(&outliers->of_sites, destroy_slowest);
	kspan_idmap_clear(&outliers->of_tags, destroy_slowest);
	kspan_stack_cache_clear(&outliers->stacks);
}
