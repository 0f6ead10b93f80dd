/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live run: the one loop that reads it, cuts it and decides when it ends.
 *
 * A command starts the run, attaches its analyses to the run's input, measures, prints and
 * finishes. The run ends when COMMAND exits, its time is up, a signal comes or its output fails.
 * Functions that return int give an exit status.
 */
#ifndef KSPAN_CLI_RUN_H
#define KSPAN_CLI_RUN_H

#include "cli/child.h"
#include "cli/feeds.h"
#include "cli/output.h"

enum cli_run_state {
	CLI_RUN_GOING,
	CLI_RUN_COMMAND_EXITED,
	CLI_RUN_CUT_SHORT,		/* by its duration, a signal, its output or the command */
};

/* How much work a command has put off. */
enum cli_backlog {
	CLI_BACKLOG_NONE,
	CLI_BACKLOG_LATER,		/* some, which needs only time to pass */
	CLI_BACKLOG_NOW,
};

/* The structure must not be moved. */
struct cli_run {
	const struct cli_options *options;
	struct cli_output output;
	struct kspan_view view;
	struct cli_feeds feeds;
	struct kspan_input input;
	struct cli_child child;

	/* A command may set these once the run has started. */
	int64_t cut_every_ns;		/* or 0, for no cut but the last */
	int64_t next_cut_ns;		/* or -1, for the next multiple of @cut_every_ns */
	bool is_paused;			/* no cut is made meanwhile, but the last */
	bool lists_pending;		/* a cut does, though it is not the last */
	bool wants_turn;		/* call @work as soon as this batch of events is done */
	int wake_fd;			/* call @work when this is readable; or -1 */
	/* Does a bounded share of work between batches. Returns an enum cli_backlog or an errno. */
	int (*work)(void *self);
	void *self;

	enum cli_run_state state;
	struct kspan_clock warned_clock;	/* the clock when it was last warned about */
	int64_t begin_ns;		/* on CLOCK_MONOTONIC */
	int64_t signalled_ns;		/* into the run, when the first signal was taken */
	int stop_signal;		/* that signal, or 0 */
	int stop_fd;			/* readable when such a signal is pending */
	int child_fd;			/* readable when a child changes state */
	bool is_hurried;		/* Ctrl-C was pressed when the run was already ending */
	bool ended_child;
};

/* On failure there is nothing to finish, and the output is untouched. */
int cli_run_start(struct cli_run *run, const struct cli_options *options, enum cli_stream stream);

/*
 * The same in two steps, for a command that must see the run's sites before COMMAND starts. It
 * calls cli_output_begin_run() itself, once it has something to write.
 */
int cli_run_prepare(struct cli_run *run, const struct cli_options *options, enum cli_stream stream);
int cli_run_launch(struct cli_run *run);

/* Reads the run to its end, and finishes its input. COMMAND is ended before the last CUT event. */
int cli_run_measure(struct cli_run *run);

/* Warns of the stream's losses, frees all, and returns the gravest of @status and the run's own. */
int cli_run_finish(struct cli_run *run, int status);

int64_t cli_run_elapsed_ns(const struct cli_run *run);

/* Has the run make its last cut as soon as it can. */
void cli_run_end(struct cli_run *run);

/* Whether Ctrl-C has been pressed since the run began to end. */
bool cli_run_is_hurried(struct cli_run *run);

static inline bool cli_run_is_cutting(const struct cli_run *run)
{
	return run->feeds.live.cut != KSPAN_CUT_NONE;
}

#endif /* KSPAN_CLI_RUN_H */
