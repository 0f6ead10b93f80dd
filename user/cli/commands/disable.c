// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/commands/edit.h"
#include "cli/message.h"
#include "cli/selection.h"

/* Matching nothing is no error: it may undo a rule for a module that never came. */
static int review(struct cli_context *context, struct kspan_summary *known)
{
	if (cli_selection_is_given(context->options))
		cli_selection_warn(context->options, known, 0);
	return CLI_OK;
}

int cli_disable(const struct cli_options *options)
{
	static const struct cli_edit edit = { "disable the sites", kspan_device_disable, review };

	return cli_edit(options, &edit);
}
