// SPDX-License-Identifier: GPL-2.0
#include "analysis/combinations.h"

static int count(struct kspan_combinations *combinations, uint32_t site,
		 const struct kspan_event *event)
{
	struct kspan_summary *summary = &combinations->summary;
	struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, site);
	int err;

	if (!entry || kspan_idmap_get(&combinations->left_out, site))
		return 0;
	err = kspan_input_tally(combinations->input, summary, event);
	if (err || (entry->nr_parts <= KSPAN_SITE_COMBINATIONS &&
		    summary->nr_parts <= (size_t)4 * KSPAN_SITE_COMBINATIONS))
		return err;
	summary->nr_parts -= entry->nr_parts;
	kspan_entry_clear_parts(entry);
	return kspan_idmap_put(&combinations->left_out, site, entry);
}

static int take(void *self, const struct kspan_event *event)
{
	struct kspan_combinations *combinations = self;

	if (event->type == KSPAN_EVENT_SITE &&
	    kspan_input_selects(combinations->input, event->site.id))
		return kspan_summary_add(&combinations->summary, event);
	if (event->type == KSPAN_EVENT_COUNTED && event->counted.tags)
		return count(combinations, event->counted.site, event);
	if (event->type == KSPAN_EVENT_SPAN && event->span.tags)
		return count(combinations, event->span.site, event);
	return 0;
}

void kspan_combinations_attach(struct kspan_combinations *combinations, struct kspan_input *input)
{
	if (input->selection.query)
		combinations->query = *input->selection.query;
	combinations->query.is_by_every_tag = true;
	combinations->query.adds_cpu = false;
	combinations->summary.by = KSPAN_BY_TAGS;
	combinations->summary.query = &combinations->query;
	combinations->input = input;
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_FIRST, combinations, .take = take
	});
}

void kspan_combinations_clear(struct kspan_combinations *combinations)
{
	kspan_summary_clear(&combinations->summary);
	kspan_idmap_clear(&combinations->left_out, NULL);
}
