// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/message.h"

int cli_top(const struct cli_options *options)
{
	(void)options;
	return cli_fail("this kspan was built without ncurses, which top needs; %s",
			"use 'kspan stat -i 1s', or build it with libncurses-dev");
}
