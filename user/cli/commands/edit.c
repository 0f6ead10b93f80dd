// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/edit.h"

#include <errno.h>

#include "cli/context.h"
#include "cli/message.h"
#include "render/result.h"

static void print_affected(struct cli_context *context, struct kspan_summary *known)
{
	const struct kspan_result result = {
		.kind = KSPAN_RESULT_SITES,
		.summary = known,
		.when = KSPAN_TIMESPAN_EMPTY,
	};

	kspan_summary_keep(known, context->options->rules, context->options->nr_rules);
	kspan_summary_sort(known, KSPAN_SORT_FILE);
	kspan_result_render(&context->view, &result);
}

int cli_edit(const struct cli_options *options, const struct cli_edit *edit)
{
	struct kspan_summary known = { 0 };
	struct cli_context context;
	int status = cli_context_open(&context, options, true);
	bool short_of_memory = false;
	int err = 0;

	if (status)
		return status;
	for (size_t i = 0; i < options->nr_rules && !err; i++) {
		err = edit->request(&context.device, &options->rules[i]);
		/* Sites were refused, which need not stop the other selectors. */
		if (err == -ENOMEM) {
			short_of_memory = true;
			err = 0;
		}
	}

	if (err == -ENOSPC)
		status = cli_fail("cannot %s: there are %d rules; clear them with 'kspan disable'",
				  edit->action, KSPAN_MAX_RULES);
	else if (err)
		status = cli_fail_errno(edit->action, err);
	else
		status = cli_context_snapshot(&context, KSPAN_SNAPSHOT_OF_SITES, &known);
	if (!status)
		status = edit->review(&context, &known);
	if (!status && (options->format != KSPAN_FORMAT_TEXT || options->output))
		print_affected(&context, &known);
	if (!status && short_of_memory)
		status = cli_fail("cannot %s, or not all, for lack of memory; 'kspan list' shows which are on",
				  edit->action);
	kspan_summary_clear(&known);
	return cli_context_close(&context, status);
}
