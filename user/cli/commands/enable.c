// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/commands/edit.h"
#include "cli/message.h"
#include "cli/selection.h"

static int review(struct cli_context *context, struct kspan_summary *known)
{
	const struct cli_options *options = context->options;

	cli_selection_warn(options, known, KSPAN_SITE_LOADED);
	kspan_summary_keep(known, options->rules, options->nr_rules);
	cli_selection_warn_refused(&context->device, known);
	return CLI_OK;
}

int cli_enable(const struct cli_options *options)
{
	static const struct cli_edit edit = { "enable the sites", kspan_device_enable, review };

	return cli_edit(options, &edit);
}
