// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/commands/look.h"

int cli_show(const struct cli_options *options)
{
	return cli_look(options, KSPAN_RESULT_TOTAL, options->sort);
}
