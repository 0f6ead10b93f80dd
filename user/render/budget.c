// SPDX-License-Identifier: GPL-2.0
#include "render/budget.h"

#include <inttypes.h>

#include "core/duration.h"
#include "render/escape.h"
#include "render/wrap.h"

/* Text has this many sites of a budget, the worst first. JSON has all. */
#define SHOWN_SITES 10

static const char *const verdicts[] = { "kept", "unsure", "broken", "unfired" };

static void put_site(const struct kspan_view *view, const char *lead,
		     const struct kspan_budgets *budgets, const struct kspan_limit *budget,
		     const struct kspan_entry *entry, const struct kspan_judgement *judgement)
{
	char title[KSPAN_TITLE_BYTES], figure[KSPAN_DURATION_TEXT_BYTES] = "unknown";
	char range[32] = "", allowed[48] = "", pending[64] = "";
	const char *doubt = "";

	if (judgement->ps >= 0)
		kspan_duration_format(judgement->ps, figure);
	if (judgement->over_most > judgement->over_least)
		snprintf(range, sizeof(range), " to %" PRIu64, judgement->over_most);
	if (budget->figure == KSPAN_LIMIT_PERCENTILE)
		snprintf(allowed, sizeof(allowed), ", where %" PRIu64 " may be",
			 judgement->allowed);
	if (judgement->pending_over)
		snprintf(pending, sizeof(pending), ", as are %" PRIu64 " still open",
			 judgement->pending_over);
	if (judgement->verdict == KSPAN_VERDICT_UNSURE)
		doubt = budgets->unseen || entry->unknown_tags ?
			" Spans that were lost, filtered or not kept could decide it." :
			" That is within the histogram's rounding; move the limit by 4%.";
	kspan_wrap(view, "%s%s: %s is %s, and %" PRIu64 "%s of %" PRIu64 " span%s over%s%s.%s",
		   lead, kspan_site_title(entry->site, title, sizeof(title)), budget->figure_name,
		   figure, judgement->over_least, range, entry->stats.count,
		   entry->stats.count == 1 ? " was" : "s were", allowed, pending, doubt);
}

static void put_sites(const struct kspan_view *view, const char *lead,
		      const struct kspan_budgets *budgets, const struct kspan_limit *budget)
{
	const enum kspan_verdict worst = kspan_budget_verdict(budgets, budget);
	struct kspan_judgement judgement;
	size_t count = 0;

	/* Where some site is not within it, those that are would only be in the way. */
	for (int verdict = KSPAN_VERDICT_BROKEN; verdict >= (worst != KSPAN_VERDICT_KEPT);
	     verdict--) {
		for (size_t i = 0; i < budgets->summary->nr_entries; i++) {
			const struct kspan_entry *entry = budgets->summary->entries[i];

			if (kspan_budget_judge(budgets, budget, entry, &judgement) &&
			    (int)judgement.verdict == verdict && count++ < SHOWN_SITES)
				put_site(view, lead, budgets, budget, entry, &judgement);
		}
	}
	if (count > SHOWN_SITES)
		kspan_wrap(view, "%sAnd %zu more; --json has them all.", lead, count - SHOWN_SITES);
	if (worst == KSPAN_VERDICT_UNFIRED)
		kspan_wrap(view, "%sNo site that it selects had a span; check its selector against the table's names.",
			   lead);
}

void kspan_budgets_text(const struct kspan_view *view, const struct kspan_budgets *budgets)
{
	static const char *const phrases[] = {
		"is kept", "can be neither passed nor failed", "is broken", "is not met",
	};

	for (size_t i = 0; i < budgets->len; i++) {
		const struct kspan_limit *budget = &budgets->items[i];

		kspan_wrap(view, "The budget '%s' %s.", budget->text,
			   phrases[kspan_budget_verdict(budgets, budget)]);
		put_sites(view, "- ", budgets, budget);
	}
}

static void put_site_json(struct kspan_json *json, const struct kspan_entry *entry,
			  const struct kspan_judgement *judgement)
{
	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "id", entry->site->id);
	kspan_json_string(json, "module", entry->site->module);
	kspan_json_string(json, "label", entry->site->label);
	kspan_json_string(json, "verdict", verdicts[judgement->verdict]);
	if (judgement->ps >= 0)
		kspan_json_s64(json, "figure_ps", judgement->ps);
	else
		kspan_json_null(json, "figure_ps");
	kspan_json_u64(json, "count", entry->stats.count);
	kspan_json_u64(json, "over_least", judgement->over_least);
	kspan_json_u64(json, "over_most", judgement->over_most);
	kspan_json_u64(json, "pending_over", judgement->pending_over);
	kspan_json_end_object(json);
}

void kspan_budgets_json(struct kspan_json *json, const struct kspan_budgets *budgets)
{
	struct kspan_judgement judgement;

	kspan_json_begin_array(json, "budgets");
	for (size_t nth = 0; nth < budgets->len; nth++) {
		const struct kspan_limit *budget = &budgets->items[nth];

		kspan_json_begin_object(json, NULL);
		kspan_json_string(json, "budget", budget->text);
		kspan_json_string(json, "figure", budget->figure_name);
		kspan_json_s64(json, "limit_ps", budget->ps);
		kspan_json_string(json, "verdict", verdicts[kspan_budget_verdict(budgets, budget)]);
		kspan_json_begin_array(json, "sites");
		for (size_t i = 0; i < budgets->summary->nr_entries; i++)
			if (kspan_budget_judge(budgets, budget, budgets->summary->entries[i],
					       &judgement))
				put_site_json(json, budgets->summary->entries[i], &judgement);
		kspan_json_end_array(json);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

void kspan_budgets_tap(FILE *out, const struct kspan_budgets *budgets)
{
	const struct kspan_view view = { .out = out, .clock = budgets->clock };
	char name[KSPAN_ESCAPED_BYTES(KSPAN_LIMIT_BYTES)];

	fprintf(out, "KTAP version 1\n1..%zu\n", budgets->len);
	for (size_t i = 0; i < budgets->len; i++) {
		const struct kspan_limit *budget = &budgets->items[i];

		put_sites(&view, "# ", budgets, budget);
		fprintf(out, "%sok %zu ", kspan_budget_verdict(budgets, budget) ? "not " : "",
			i + 1);
		/* A # would begin a directive, and KTAP has no way to escape one. */
		for (const char *at = kspan_escape(name, sizeof(name), budget->text); *at; at++)
			fprintf(out, *at == '#' ? "\\x%02x" : "%c", *at);
		fputc('\n', out);
	}
}
