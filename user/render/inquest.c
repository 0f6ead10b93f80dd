// SPDX-License-Identifier: GPL-2.0
#include "render/inquest.h"

#include <inttypes.h>

#include "render/events.h"
#include "render/prose.h"
#include "render/slowest.h"
#include "render/trust.h"
#include "render/why.h"

static const struct kspan_site *site_of(const struct kspan_inquest *inquest, size_t nth)
{
	return kspan_summary_site(inquest->result.summary, inquest->why->spans[nth].span.site);
}

/* Adds up the spans from @first on that are of its site, and returns how many they are. */
static size_t sum_site(const struct kspan_why *why, size_t first, struct kspan_explained *sum)
{
	const struct kspan_explained *spans = &why->spans[first];
	size_t len = 0;

	*sum = (struct kspan_explained){ .unexplained = spans->unexplained };
	for (; first + len < why->nr_spans && spans[len].span.site == spans->span.site; len++) {
		const struct kspan_explained *span = &spans[len];

		if (!span->unexplained)
			sum->unexplained = NULL;
		sum->span.cycles += span->span.cycles;
		for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
			sum->cycles[share] += span->cycles[share];
		for (size_t cause = 0; cause < span->nr_causes; cause++)
			kspan_causes_add(sum->causes, &sum->nr_causes, &span->causes[cause]);
	}
	kspan_causes_sort(sum->causes, sum->nr_causes);
	return len;
}

static void put_verdict(const struct kspan_view *view, const struct kspan_why *why,
			const struct kspan_site *site, const struct kspan_explained *sum,
			size_t len)
{
	struct kspan_cause chief = { 0 };
	char text[KSPAN_CAUSE_BYTES], which[48] = "slowest span";

	if (len > 1)
		snprintf(which, sizeof(which), "%zu slowest spans", len);
	if (sum->unexplained) {
		kspan_prose(view, "%s:%s: the %s cannot be explained: %s.", site->module,
			    site->label, which, sum->unexplained);
		return;
	}
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		if (sum->cycles[share] > sum->cycles[chief.share])
			chief.share = share;
	for (size_t i = 0; i < sum->nr_causes && !chief.cycles; i++)
		if (sum->causes[i].share == chief.share)
			chief = sum->causes[i];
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
	struct kspan_explained sum;

	for (size_t i = 0, rank = 0; i < why->nr_spans; i++) {
		const struct kspan_span *span = &why->spans[i].span;

		rank = i && span->site == why->spans[i - 1].span.site ? rank + 1 : 1;
		kspan_slow_heading(view, facts, site_of(inquest, i), span,
				   kspan_stacks_find(inquest->stacks, span->stack), rank);
		kspan_why_text(view, why, &why->spans[i]);
		fputc('\n', view->out);
	}
	kspan_trust_text(view);
	if (inquest->left_out)
		kspan_prose(view, "Left out: %" PRIu64 " more that passed the threshold.",
			    inquest->left_out);
	if (!why->nr_spans)
		kspan_prose(view, "No span %s.", facts->filter.has_threshold ?
			    "was slower than the threshold" : "ended in the run");
	for (size_t i = 0, len; i < why->nr_spans; i += len) {
		len = sum_site(why, i, &sum);
		put_verdict(view, why, site_of(inquest, i), &sum, len);
	}
}

static void put_json(const struct kspan_view *view, const struct kspan_inquest *inquest)
{
	const struct kspan_why *why = inquest->why;
	struct kspan_json json = { .out = view->out };
	struct kspan_explained sum;
	struct kspan_event_row row;

	kspan_event_row_init(&row, inquest->result.facts);
	for (size_t i = 0; i < why->nr_spans; i++) {
		const struct kspan_event event = { KSPAN_EVENT_SPAN, .span = why->spans[i].span };

		kspan_json_begin_object(&json, NULL);
		kspan_event_row_set(&row, site_of(inquest, i), &event);
		kspan_table_json_row(&row.table, &json);
		kspan_stack_json(&json, kspan_stacks_find(inquest->stacks, event.span.stack));
		kspan_why_json(&json, view->clock, why, &why->spans[i]);
		kspan_json_end_object(&json);
	}

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "left_out", inquest->left_out);
	kspan_json_begin_array(&json, "explained");
	for (size_t i = 0, len; i < why->nr_spans; i += len) {
		len = sum_site(why, i, &sum);
		kspan_json_begin_object(&json, NULL);
		kspan_json_u64(&json, "site", why->spans[i].span.site);
		kspan_json_u64(&json, "count", len);
		kspan_why_json(&json, view->clock, why, &sum);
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
