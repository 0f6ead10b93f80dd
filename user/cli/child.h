/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The COMMAND of a run. It stays in our process group, so that it keeps the
 * terminal. Its orphans become our children, so that they can be ended with it.
 */
#ifndef KSPAN_CLI_CHILD_H
#define KSPAN_CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct cli_pids {
	pid_t *pids;
	size_t len;
	size_t room;
};

/* A zeroed structure stands for no child. */
struct cli_child {
	const char *name;
	pid_t pid;			/* 0 once it has been reaped */
	int wait_status;
	bool stdout_to_stderr;		/* the caller may set this, for all that it starts */
	struct cli_pids helpers;	/* those that have not been reaped */
	struct cli_pids strangers;	/* children from before it, such as a shell's >(...) */
};

/* Returns an exit status. It gets no blocked or newly ignored signals, and none of our files. */
int cli_child_start(struct cli_child *child, char **argv);

/* Runs @script in a session of its own, which is not ended with the child. A failure is told. */
void cli_child_start_helper(struct cli_child *child, const char *script);

/* It ends them instead once @stop_fd is readable. */
void cli_child_await_helpers(struct cli_child *child, int stop_fd);

/* Reaps what has exited, and says whether the child is among that. It never waits. */
bool cli_child_has_exited(struct cli_child *child);

/* For one that has exited: CLI_OK or CLI_COMMAND_FAILED. */
int cli_child_verdict(const struct cli_child *child);

/* Ends it and all that it started, within seconds. If @interrupted, it may be ending by itself. */
void cli_child_end(struct cli_child *child, bool interrupted);

void cli_child_destroy(struct cli_child *child);

#endif /* KSPAN_CLI_CHILD_H */
