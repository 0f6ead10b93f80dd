// SPDX-License-Identifier: GPL-2.0
#include "analysis/explainer.h"

#include <errno.h>
#include <stdlib.h>

#include "core/duration.h"

#define BATCH_EVERY_PS		(50 * KSPAN_PS_PER_MS)

/* What overlaps a request may end after it, and is waited for this long. */
#define REQUEST_WAITS_PS	(200 * KSPAN_PS_PER_MS)

/* The spans that one replay explains. They are the outliers' chosen for that long. */
struct batch {
	struct kspan_slow *sources[KSPAN_WHY_SPANS];
	struct kspan_slow spans[KSPAN_WHY_SPANS];
	size_t len;
	const uint64_t *mark;		/* or NULL, once the run has ended */
};

static uint64_t cycles_of(const struct kspan_explainer *explainer, int64_t ps)
{
	return kspan_clock_to_cycles(&explainer->outliers.input->info->clock, ps);
}

static void gather(struct kspan_explainer *explainer, struct batch *batch,
		   struct kspan_slowest *from)
{
	for (size_t i = 0; from && i < from->nr_spans; i++) {
		const struct kspan_span *span = &from->spans[i].span;
		const uint64_t due = kspan_span_end(span) + (span->flags & KSPAN_SPAN_CROSSED ?
				     cycles_of(explainer, REQUEST_WAITS_PS) : 0);

		if (from->spans[i].explained)
			continue;
		if (batch->len == KSPAN_WHY_SPANS || (batch->mark && kspan_span_is_timely(span) &&
						      !kspan_is_before(due, *batch->mark)))
			explainer->is_waiting = true;
		else
			batch->sources[batch->len++] = &from->spans[i];
	}
}

static const struct kspan_site_info *copy_of_stage(struct kspan_explainer *explainer,
						   const struct kspan_site_info *stage)
{
	struct kspan_site_info *copy = kspan_idmap_get(&explainer->stages, stage->id);

	if (copy)
		return copy;
	copy = kspan_site_copy(stage);
	if (!copy || !kspan_idmap_put(&explainer->stages, stage->id, copy))
		return copy;
	free(copy);
	return NULL;
}

static int follow(void *self, const struct kspan_event *events, size_t len)
{
	struct kspan_explainer *explainer = self;
	struct kspan_outliers *outliers = &explainer->outliers;
	int err = 0;

	for (const struct kspan_event *event = events; event < events + len && !err; event++) {
		const struct kspan_site_info *site;

		if (event->type != KSPAN_EVENT_SPAN) {
			err = kspan_time_split_follow(&outliers->split, event);
			continue;
		}
		if (outliers->meanwhile.nr_places)
			kspan_meanwhile_add(&outliers->meanwhile, &event->span);
		site = kspan_input_site(outliers->input, event->span.site);
		if (!kspan_site_is_stage(site))
			continue;
		site = copy_of_stage(explainer, site);
		err = site ? kspan_time_split_stage(&outliers->split, site, &event->span) : -ENOMEM;
	}
	return err;
}

static int replay_for_chosen(struct kspan_explainer *explainer)
{
	struct kspan_outliers *outliers = &explainer->outliers;
	const uint64_t known_from = kspan_window_begin(explainer->window);
	struct kspan_timespan when = KSPAN_TIMESPAN_EMPTY;
	const uint64_t origin = outliers->split.origin;

	for (size_t i = 0; i < outliers->chosen.nr_spans; i++) {
		const struct kspan_span *span = &outliers->chosen.spans[i].span;

		if (kspan_time_split_pick(&outliers->split, span))
			return -ENOMEM;
		if (kspan_span_is_timely(span))
			when = kspan_timespan_expand(when, kspan_span_when(span, origin));
	}
	if (kspan_time_split_begin(&outliers->split, known_from, false) ||
	    kspan_meanwhile_begin(&outliers->meanwhile, outliers->input, &outliers->chosen))
		return -ENOMEM;
	return kspan_window_replay(explainer->window, origin + when.begin,
				   origin + kspan_timespan_end(when) +
				   (outliers->meanwhile.nr_places ?
				    cycles_of(explainer, REQUEST_WAITS_PS) : 0),
				   follow, explainer) ?:
	       kspan_time_split_finish(&outliers->split);
}

static int keep_batch(struct kspan_outliers *outliers, struct batch *batch)
{
	for (size_t i = 0; i < batch->len; i++) {
		struct kspan_slow *slow = batch->sources[i];

		slow->explained = malloc(sizeof(*slow->explained));
		if (!slow->explained)
			return -ENOMEM;
		*slow->explained = outliers->split.spans[i];
		slow->overlapping = outliers->meanwhile.of[i];
		outliers->split.spans[i] = (struct kspan_explained){ 0 };
		outliers->meanwhile.of[i] = NULL;
	}
	return 0;
}

static int tell_batch(struct kspan_explainer *explainer, struct batch *batch)
{
	const struct kspan_time_split *split = &explainer->outliers.split;
	struct kspan_slowest *fresh = &explainer->fresh;
	size_t kept = 0;

	explainer->tell(explainer->self, &explainer->outliers, explainer->nr_told);
	explainer->nr_told += batch->len;
	for (size_t i = 0; i < batch->len; i++) {
		struct kspan_explained *sum = kspan_idmap_provide(&explainer->sums,
								  batch->spans[i].span.site,
								  sizeof(*sum));

		if (!sum || kspan_explained_add(split, sum, &split->spans[i]))
			return -ENOMEM;
		/* A run of days may meet any number of wakers. */
		if (sum->causes.len > 1024)
			kspan_causes_rank(&sum->causes, &split->stacks);
		kspan_slow_clear(batch->sources[i]);
		batch->sources[i]->passed = true;
	}

	explainer->outliers.left_out += fresh->offered - fresh->nr_spans;
	for (size_t i = 0; i < fresh->nr_spans; i++)
		if (!fresh->spans[i].passed)
			fresh->spans[kept++] = fresh->spans[i];
	fresh->nr_spans = kept;
	fresh->offered = kept;
	return 0;
}

static int compare_ends(const void *left, const void *right)
{
	const struct kspan_slow *a = *(struct kspan_slow *const *)left;
	const struct kspan_slow *b = *(struct kspan_slow *const *)right;
	const int64_t later = (int64_t)(kspan_span_end(&a->span) - kspan_span_end(&b->span));

	return (later > 0) - (later < 0);
}

static int explain_batch(struct kspan_explainer *explainer, struct batch *batch)
{
	struct kspan_outliers *outliers = &explainer->outliers;
	int err;

	qsort(batch->sources, batch->len, sizeof(void *), compare_ends);
	for (size_t i = 0; i < batch->len; i++)
		batch->spans[i] = *batch->sources[i];
	outliers->chosen = (struct kspan_slowest){ .spans = batch->spans, .nr_spans = batch->len };
	err = replay_for_chosen(explainer);
	if (!err)
		err = explainer->per_site ? keep_batch(outliers, batch) :
					    tell_batch(explainer, batch);
	outliers->chosen = (struct kspan_slowest){ 0 };
	kspan_meanwhile_clear(&outliers->meanwhile);
	kspan_time_split_rewind(&outliers->split, kspan_window_begin(explainer->window));
	return err;
}

static int explain_due(struct kspan_explainer *explainer, const uint64_t *mark)
{
	const struct kspan_idmap *of_sites = &explainer->outliers.of_sites;
	struct batch *batch = malloc(sizeof(*batch));
	int err = batch ? 0 : -ENOMEM;

	for (bool is_full = true; is_full && !err;) {
		batch->len = 0;
		batch->mark = mark;
		explainer->is_waiting = false;
		gather(explainer, batch, &explainer->fresh);
		for (uint32_t i = 0; i < of_sites->room; i++)
			gather(explainer, batch, of_sites->slots[i].item);
		is_full = batch->len == KSPAN_WHY_SPANS;
		err = batch->len ? explain_batch(explainer, batch) : 0;
	}
	free(batch);
	return err;
}

static int take(void *self, const struct kspan_event *event)
{
	struct kspan_explainer *explainer = self;
	int err = kspan_window_add(explainer->window, event) ?:
		  kspan_outliers_offer(&explainer->outliers, event);

	if (err || event->type != KSPAN_EVENT_MARK || !explainer->is_waiting ||
	    kspan_is_before(event->mark, explainer->next_batch))
		return err;
	explainer->next_batch = event->mark + cycles_of(explainer, BATCH_EVERY_PS);
	return explain_due(explainer, &event->mark);
}

static int offer_to_tell(struct kspan_explainer *explainer, const struct kspan_event *event)
{
	const struct kspan_outliers *outliers = &explainer->outliers;

	if (!kspan_outliers_wants(outliers, event))
		return 0;
	return kspan_slowest_offer(&explainer->fresh, &event->span,
				   kspan_stack_cache_find(&outliers->stacks, event->span.stack));
}

static int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	struct kspan_explainer *explainer = self;
	int err = kspan_window_add_spans(explainer->window, spans, len);

	explainer->is_waiting = true;
	for (size_t i = 0; i < len && !err; i++)
		err = explainer->per_site ? kspan_outliers_offer(&explainer->outliers, &spans[i]) :
					    offer_to_tell(explainer, &spans[i]);
	return err;
}

/* Puts each explanation where a replay for the chosen spans would have left it. */
static int hand_over_kept(struct kspan_outliers *outliers)
{
	struct kspan_slowest *chosen = &outliers->chosen;

	if (kspan_outliers_choose(outliers) ||
	    kspan_meanwhile_begin(&outliers->meanwhile, outliers->input, chosen))
		return -ENOMEM;
	for (size_t i = 0; i < chosen->nr_spans; i++) {
		struct kspan_slow *slow = &chosen->spans[i];

		if (kspan_time_split_pick(&outliers->split, &slow->span))
			return -ENOMEM;
		outliers->split.spans[i] = *slow->explained;
		*slow->explained = (struct kspan_explained){ 0 };
		if (slow->overlapping)
			*outliers->meanwhile.of[i] = *slow->overlapping;
	}
	return kspan_time_split_sum(&outliers->split);
}

static int hand_over_sums(struct kspan_explainer *explainer)
{
	const struct kspan_summary *summary = &explainer->outliers.input->summary;
	struct kspan_time_split *split = &explainer->outliers.split;

	split->sums = calloc(explainer->sums.len + 1, sizeof(*split->sums));
	for (size_t i = 0; split->sums && i < summary->nr_entries; i++) {
		struct kspan_explained *sum =
			kspan_idmap_get(&explainer->sums, summary->entries[i]->site->id);

		if (!sum)
			continue;
		kspan_causes_rank(&sum->causes, &split->stacks);
		split->sums[split->nr_sums++] = *sum;
		*sum = (struct kspan_explained){ 0 };
	}
	return split->sums ? 0 : -ENOMEM;
}

static int finish(void *self)
{
	struct kspan_explainer *explainer = self;
	int err = kspan_window_finish(explainer->window) ?: explain_due(explainer, NULL);

	if (err)
		return err;
	return explainer->per_site ? hand_over_kept(&explainer->outliers) :
				     hand_over_sums(explainer);
}

int kspan_explainer_attach(struct kspan_explainer *explainer, struct kspan_input *input)
{
	explainer->outliers = (struct kspan_outliers){
		.per_site = explainer->per_site,
		.limit = KSPAN_WHY_SPANS,
		.split.origin = input->info->begin.cycles,
		.input = input,
	};
	explainer->fresh.limit = KSPAN_WHY_SPANS;
	explainer->next_batch = input->info->begin.cycles;
	explainer->window = kspan_window_open(input->info, (size_t)KSPAN_EXPLAINER_MIB << 20);
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_FIRST, explainer, .take = take, .take_spans = take_spans, .end = finish
	});
	return explainer->window ? 0 : -ENOMEM;
}

static void destroy_sum(void *sum)
{
	kspan_explained_clear(sum);
	free(sum);
}

void kspan_explainer_clear(struct kspan_explainer *explainer)
{
	kspan_outliers_clear(&explainer->outliers);
	kspan_window_close(explainer->window);
	kspan_slowest_clear(&explainer->fresh);
	kspan_idmap_clear(&explainer->sums, destroy_sum);
	kspan_idmap_clear(&explainer->stages, free);
}
