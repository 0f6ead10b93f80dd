// SPDX-License-Identifier: GPL-2.0
#include "render/inquest.h"

#include <inttypes.h>

#include "render/events.h"
#include "render/prose.h"
#include "render/slowest.h"
#include "render/trust.h"
#include "render/why.h"

static const struct kspan_site *site_of(const struct kspan_inquest *inquest,
					const struct kspan_explained *explained)
{
	return kspan_summary_site(inquest->result.summary, explained->span.site);
}

static void put_verdict(const struct kspan_view *view, const struct kspan_why *why,
			const struct kspan_site *site, const struct kspan_explained *sum)
{
	struct kspan_cause chief = { 0 };
	char text[KSPAN_CAUSE_BYTES], which[48] = "slowest span";

	if (sum->nr_summed > 1)
		snprintf(which, sizeof(which), "%zu slowest spans", sum->nr_summed);
	if (sum->unexplained) {
		kspan_prose(view, "%s:%s: the %s cannot be explained: %s.", site->module,
			    site->label, which, sum->unexplained);
		return;
	}
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		if (sum->cycles[share] > sum->cycles[chief.share])
			chief.share = share;
	for (size_t i = 0; i < sum->causes.len && !chief.cycles; i++)
		if (sum->causes.items[i].share == chief.share)
			chief = sum->causes.items[i];
	/* The share is of the whole part, which its largest cause may not fill. */
	kspan_prose(view, "%s:%s: the %s spent %u%% %s%s.", site->module, site->label, which,
		    kspan_why_percent(sum->cycles[chief.share], sum->span.cycles),
		    kspan_cause_text(why, &chief, text),
		    chief.cycles && kspan_why_percent(chief.cycles, sum->cycles[chief.share]) < 90 ?
		    ", among other causes" : "");
}

static void put_text(const struct kspan_view *view, const struct kspan_inquest *inquest)
{
	const struct kspan_facts *facts = inquest->result.facts;
	const struct kspan_why *why = inquest->why;

	for (size_t i = 0, rank = 0; i < why->nr_spans; i++) {
		const struct kspan_span *span = &why->spans[i].span;

		rank = i && span->site == why->spans[i - 1].span.site ? rank + 1 : 1;
		kspan_slow_heading(view, facts, site_of(inquest, &why->spans[i]), span,
				   kspan_stacks_find(inquest->stacks, span->stack), rank);
		kspan_why_text(view, why, &why->spans[i]);
		fputc('\n', view->out);
	}
	kspan_trust_text(view);
	if (inquest->left_out)
		kspan_prose(view, "Left out: %" PRIu64 " more %s.", inquest->left_out,
			    facts->filter.has_threshold ? "that passed the threshold" :
			    "of the slowest, since there are too many sites; select fewer");
	if (!why->nr_spans)
		kspan_prose(view, "No span %s.", facts->filter.has_threshold ?
			    "was slower than the threshold" : "ended in the run");
	for (size_t i = 0; i < why->nr_sums; i++)
		put_verdict(view, why, site_of(inquest, &why->sums[i]), &why->sums[i]);
}

static void put_json(const struct kspan_view *view, const struct kspan_inquest *inquest)
{
	const struct kspan_why *why = inquest->why;
	struct kspan_json json = { .out = view->out };
	struct kspan_event_row row;

	kspan_event_row_init(&row, inquest->result.facts);
	for (size_t i = 0; i < why->nr_spans; i++) {
		const struct kspan_event event = { KSPAN_EVENT_SPAN, .span = why->spans[i].span };

		kspan_json_begin_object(&json, NULL);
		kspan_event_row_set(&row, site_of(inquest, &why->spans[i]), &event);
		kspan_table_json_row(&row.table, &json);
		kspan_stack_json(&json, kspan_stacks_find(inquest->stacks, event.span.stack));
		kspan_why_json(&json, view->clock, why, &why->spans[i]);
		kspan_json_end_object(&json);
	}

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "left_out", inquest->left_out);
	kspan_json_begin_array(&json, "explained");
	for (size_t i = 0; i < why->nr_sums; i++) {
		kspan_json_begin_object(&json, NULL);
		kspan_json_u64(&json, "site", why->sums[i].span.site);
		kspan_json_u64(&json, "count", why->sums[i].nr_summed);
		kspan_why_json(&json, view->clock, why, &why->sums[i]);
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_result_json(&json, view, &inquest->result);
	kspan_json_end_object(&json);
}

void kspan_inquest_render(const struct kspan_view *view, const struct kspan_inquest *inquest)
{
	(view->format == KSPAN_FORMAT_JSON ? put_json : put_text)(view, inquest);
}
