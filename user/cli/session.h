/* SPDX-License-Identifier: GPL-2.0 */
/* A run that goes into a capture. Functions return an exit status. */
#ifndef KSPAN_CLI_SESSION_H
#define KSPAN_CLI_SESSION_H

#include "cli/follow.h"
#include "source/capture/recorder.h"
#include "source/sched.h"

/* Zeroed but for the first two, it is ready. Must not move. */
struct cli_session {
	FILE *out;			/* or NULL for the run's own output */
	/* Called at the start and after each cut. Returning false ends the run. */
	bool (*save)(struct cli_session *session);

	struct cli_run run;
	struct cli_follower follower;
	struct kspan_recorder *recorder;
	struct kspan_sched_source *sched;
	bool streams;
};

/* On failure there is nothing to finish. */
int cli_session_start(struct cli_session *session, const struct cli_options *options);

/* Measures until the run ends, and completes the capture. */
int cli_session_measure(struct cli_session *session);

/* As cli_run_finish(), having judged the stream's losses. */
int cli_session_finish(struct cli_session *session, int status);

#endif /* KSPAN_CLI_SESSION_H */
