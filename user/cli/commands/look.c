// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/look.h"

#include "cli/context.h"
#include "cli/message.h"
#include "cli/selection.h"

static int print_selected(struct cli_context *context, struct kspan_summary *summary,
			  enum kspan_result_kind kind, enum kspan_sort sort)
{
	const struct cli_options *options = context->options;
	const struct kspan_result result = {
		.kind = kind,
		.summary = summary,
		.when = KSPAN_TIMESPAN_EMPTY,
	};
	int status = cli_selection_require(options, summary, summary);

	kspan_summary_keep(summary, options->rules, options->nr_rules);
	if (!summary->nr_entries) {
		if (status)
			return status;
		cli_selection_warn(options, summary, 0);
	} else if (kind == KSPAN_RESULT_TOTAL && !kspan_summary_spans(summary).count &&
		   !kspan_summary_count_sites(summary, NULL, KSPAN_SITE_ON)) {
		cli_warn("none of these sites is on; leave them counting with 'kspan enable'");
	}
	cli_selection_warn_refused(&context->device, summary);

	kspan_summary_sort(summary, sort);
	kspan_result_render(&context->view, &result);
	return status;
}

int cli_look(const struct cli_options *options, enum kspan_result_kind kind, enum kspan_sort sort)
{
	enum kspan_snapshot_kind snapshot = kind == KSPAN_RESULT_SITES ? KSPAN_SNAPSHOT_OF_SITES :
									 KSPAN_SNAPSHOT_OF_TOTALS;
	struct kspan_summary summary = { .split = options->split };
	struct cli_context context;
	int status = cli_context_open(&context, options, false);

	if (status)
		return status;
	/* The totals may go back to when the module was loaded. */
	if (kind == KSPAN_RESULT_TOTAL && context.device.info.wakes)
		context.clock.flags |= KSPAN_CLOCK_SUSPENDED;
	status = cli_context_snapshot(&context, snapshot, &summary);
	if (!status)
		status = print_selected(&context, &summary, kind, sort);
	kspan_summary_clear(&summary);
	return cli_context_close(&context, status);
}
