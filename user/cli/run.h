/* SPDX-License-Identifier: GPL-2.0 */
/* A run, from its rules to its exit status: start, wait and cut in turn, stop, print, finish. */
#ifndef KSPAN_CLI_RUN_H
#define KSPAN_CLI_RUN_H

#include "cli/child.h"
#include "cli/context.h"
#include "render/result.h"
#include "source/probes.h"

#define CLI_NS_PER_MS	INT64_C(1000000)
#define CLI_NEVER	INT64_MAX

enum cli_run_state {
	CLI_RUN_GOING,
	CLI_RUN_COMMAND_EXITED,
	CLI_RUN_CUT_SHORT,		/* by its duration, a signal, its output or a failure */
};

/* What a run takes from the stream. */
enum cli_stream {
	CLI_STREAM_NONE,		/* it leaves it to others */
	CLI_STREAM_SPANS,
	CLI_STREAM_ALL,			/* log lines too */
};

/* Must not move. Functions that return int return an exit status. */
struct cli_run {
	struct cli_context context;
	struct cli_child child;
	struct kspan_probes *probes;	/* or NULL */
	struct kspan_summary total;	/* up to the last cut */
	struct kspan_filter filter;	/* in force on its stream */
	/* If set, it is given each cut as well. It returns 0 or a negative errno. */
	int (*keep)(void *keeper, const struct kspan_snapshot *cut);
	void *keeper;
	enum cli_run_state state;
	struct kspan_anchor began;
	uint64_t cut_cycles;
	int64_t begin_ns;		/* CLOCK_MONOTONIC */
	int64_t signalled_ns;		/* into the run, when the first signal was taken */
	int stop_signal;		/* that signal, or 0 */
	int stop_fd;			/* readable when one is pending */
	int child_fd;			/* readable when a child changes state */
	bool warned_refused;
	bool ended_child;
	bool stopped;			/* the last cut is made */
};

/* On failure there is nothing to finish, and the output is untouched. */
int cli_run_start(struct cli_run *run, const struct cli_options *options, enum cli_stream stream);

int64_t cli_run_elapsed_ns(const struct cli_run *run);

/* False if only probes are timed. The device is then not open. */
static inline bool cli_run_has_module(const struct cli_run *run)
{
	return run->context.device.fd >= 0;
}

/* This instant, on the run's clock and on CLOCK_MONOTONIC. Returns 0 or a negative errno. */
int cli_run_anchor(const struct cli_run *run, struct kspan_anchor *now);

/*
 * Flushes the output, then sleeps until the run is @until_ns old or @fd, which
 * may be -1, is readable. Returns false, at once, if the run is to end.
 */
bool cli_run_wait(struct cli_run *run, int fd, int64_t until_ns);

/* Adds what was counted since the last cut to the total, and to @interval unless that is NULL. */
int cli_run_cut(struct cli_run *run, struct kspan_summary *interval);

/* The last cut. Then it ends COMMAND, so that nothing is written over the results. */
int cli_run_stop(struct cli_run *run, struct kspan_summary *interval);

/* Once the run is to end: whether Ctrl-C has been pressed since. */
bool cli_run_is_hurried(struct cli_run *run);

/* The stretch from the reading @from_cycles to the last cut. */
struct kspan_timespan cli_run_since(const struct cli_run *run, uint64_t from_cycles);

/* Asks the module about its clock again, checks its rate, and warns of a change. */
void cli_run_refresh_clock(struct cli_run *run);

/* The total of a run that has stopped, sorted, on the clock as the module now knows it. */
struct kspan_result cli_run_total(struct cli_run *run);

/* Frees all. Returns the gravest of @status and what went wrong with the run itself. */
int cli_run_finish(struct cli_run *run, int status);

#endif /* KSPAN_CLI_RUN_H */
