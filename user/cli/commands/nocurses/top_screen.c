// SPDX-License-Identifier: GPL-2.0
/* Without ncurses the check always fails, so nothing else here is reached. */
#include "cli/commands/top_terminal.h"
#include "cli/message.h"

int cli_screen_check(void)
{
	return cli_fail("this kspan was built without ncurses, which top needs; use 'kspan stat -i 1s', or build it with libncurses-dev");
}

int cli_screen_open(void)
{
	return cli_screen_check();
}

void cli_screen_close(void)
{
}

void cli_screen_draw(const struct kspan_frame *frame)
{
	(void)frame;
}

void cli_screen_measure(struct kspan_frame *frame)
{
	(void)frame;
}

void cli_screen_resize(void)
{
}

int cli_screen_key(void)
{
	return -1;
}
