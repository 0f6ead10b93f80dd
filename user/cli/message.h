/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages are one line on stderr: what failed, then what to do. Their arguments are escaped, so
 * they may hold any bytes.
 */
#ifndef KSPAN_CLI_MESSAGE_H
#define KSPAN_CLI_MESSAGE_H

#include "core/macros.h"

/* A function of the command line that returns one of these has already said why. */
enum cli_status {
	CLI_OK = 0,
	CLI_FAILED = 1,
	CLI_USAGE = 2,
	CLI_GATE = 3,			/* such as a loss under --strict */
	CLI_COMMAND_FAILED = 4,		/* the results are still given */
	CLI_INCONCLUSIVE = 5,		/* a gate could neither trip nor pass */
};

__printf(1, 2) void cli_note(const char *format, ...);
__printf(1, 2) void cli_warn(const char *format, ...);

/* These give the exit status, for "return cli_fail(...)". */
#define cli_fail(...)	(cli_note(__VA_ARGS__), CLI_FAILED)
#define cli_usage(...)	(cli_note(__VA_ARGS__), CLI_USAGE)

/* For a negative errno with no remedy of its own. @action follows "cannot". Gives CLI_FAILED. */
int cli_fail_errno(const char *action, int err);

#endif /* KSPAN_CLI_MESSAGE_H */
