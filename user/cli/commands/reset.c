// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/commands/edit.h"
#include "cli/selection.h"

static int review(struct cli_context *context, struct kspan_summary *known)
{
	return cli_selection_require(context->options, known, known);
}

int cli_reset(const struct cli_options *options)
{
	static const struct cli_edit edit = { "reset the totals", kspan_device_reset, review };

	return cli_edit(options, &edit);
}
