/* SPDX-License-Identifier: GPL-2.0 */
/* Holds back what COMMAND and we would write over top's screen, until that has closed. */
#ifndef KSPAN_CLI_COMMANDS_TOP_ASIDE_H
#define KSPAN_CLI_COMMANDS_TOP_ASIDE_H

#include <stddef.h>

#define CLI_ASIDE_BYTES 65536

struct cli_aside {
	int saved[3];			/* the real standard files */
	int pipe_fd;			/* COMMAND's output; it is always drained */
	int messages_fd;		/* ours, apart, since nobody would drain them */
	size_t len;
	size_t dropped;
	char tail[2 * CLI_ASIDE_BYTES];
};

/* Gives the standard files to a COMMAND that is about to start. Returns an exit status. */
int cli_aside_open(struct cli_aside *aside);

/* Once it has started: takes the terminal back, but for our messages. */
void cli_aside_reclaim(const struct cli_aside *aside);

/* Reads once, without waiting. Returns as read() does. */
int cli_aside_drain(struct cli_aside *aside);

/* Restores the standard files, and writes what was held to standard error. */
void cli_aside_close(struct cli_aside *aside);

#endif /* KSPAN_CLI_COMMANDS_TOP_ASIDE_H */
