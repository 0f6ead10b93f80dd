/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a run's stream, with an eye on signals, COMMAND and the time. */
#ifndef KSPAN_CLI_FOLLOW_H
#define KSPAN_CLI_FOLLOW_H

#include "cli/run.h"
#include "source/stream.h"

enum cli_backlog {
	CLI_BACKLOG_NONE,
	CLI_BACKLOG_LATER,		/* some, which needs only time to pass */
	CLI_BACKLOG_NOW,
};

/* Where the events go. Each returns an enum cli_backlog or a negative errno. */
struct cli_sink {
	/* Given each event. CLI_BACKLOG_NOW ends the pass with the batch at hand. */
	int (*take)(void *self, const struct kspan_event *event);
	/* Given a series of spans instead, unless it is NULL. */
	int (*take_spans)(void *self, const struct kspan_event *spans, size_t len);
	/* Does a bounded share of what was put off, once a pass. It may be NULL. */
	int (*work)(void *self, bool ended);
	void *self;
};

/* Each function returns an exit status. */
struct cli_follower {
	struct cli_run *run;
	struct kspan_stream *stream;	/* the module's, or NULL */
	struct cli_sink sink;
	enum cli_backlog backlog;
	uint64_t mark;			/* the latest */
	unsigned int taken;		/* events, in this pass */
	bool emptied;			/* this pass read all that there was */
	bool ended;			/* the stream has no more */
};

/* @run holds the stream. Always close. */
int cli_follow_open(struct cli_follower *follower, struct cli_run *run, struct cli_sink sink);
void cli_follow_close(struct cli_follower *follower);

/* Until the run is @until_ns old, or is to end. */
int cli_follow_until(struct cli_follower *follower, int64_t until_ns);

/* Takes all that has been written so far, and perhaps more. */
int cli_follow_catch_up(struct cli_follower *follower);

/* Takes the rest, once the run has stopped, unless the output fails first. */
int cli_follow_drain(struct cli_follower *follower);

/* Warns if the stream of a run that has stopped lost anything. */
int cli_follow_judge(const struct cli_follower *follower);

#endif /* KSPAN_CLI_FOLLOW_H */
