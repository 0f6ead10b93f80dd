// SPDX-License-Identifier: GPL-2.0
#include "cli/budget.h"

#include "cli/message.h"
#include "render/budget.h"

static int status_of(const struct kspan_budgets *budgets)
{
	int status = CLI_OK;

	for (size_t i = 0; i < budgets->len; i++) {
		const enum kspan_verdict verdict = kspan_budget_verdict(budgets,
									&budgets->items[i]);

		if (verdict > KSPAN_VERDICT_UNSURE)
			return CLI_GATE;
		if (verdict == KSPAN_VERDICT_UNSURE)
			status = CLI_INCONCLUSIVE;
	}
	return status;
}

int cli_print_judged(const struct cli_options *options, const struct kspan_view *view,
		     const struct kspan_result *result)
{
	struct kspan_budgets budgets = {
		options->limits, options->nr_limits, result->summary, view->clock, result->pending,
	};
	const struct kspan_view aside = { .out = stderr, .clock = view->clock };
	struct kspan_result judged = *result;

	if (result->from_events)
		budgets.unseen = kspan_filter_thins(&result->filter) ? UINT64_MAX : result->lost;
	judged.budgets = budgets.len ? &budgets : NULL;
	if (options->tap) {
		kspan_budgets_tap(view->out, &budgets);
		return status_of(&budgets);
	}
	kspan_result_render(view, &judged);
	if (budgets.len && view->format == KSPAN_FORMAT_TEXT) {
		fputc('\n', view->out);
		kspan_budgets_text(view, &budgets);
	} else if (view->format == KSPAN_FORMAT_CSV) {
		kspan_budgets_text(&aside, &budgets);
	}
	return status_of(&budgets);
}
