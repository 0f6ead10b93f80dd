// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/commands/look.h"

int cli_list(const struct cli_options *options)
{
	return cli_look(options, KSPAN_RESULT_SITES, KSPAN_SORT_FILE);
}
