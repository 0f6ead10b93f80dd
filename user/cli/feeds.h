/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets up what a run measures, or says why it cannot. This is all that a run knows of the kernel,
 * so a test can stand in for it. Functions that return int give an exit status.
 */
#ifndef KSPAN_CLI_FEEDS_H
#define KSPAN_CLI_FEEDS_H

#include "cli/options.h"
#include "source/device.h"

/* What a run takes besides statistics. Each includes those before it. */
enum cli_stream {
	CLI_STREAM_NONE,		/* it leaves the stream to others */
	CLI_STREAM_SPANS,
	CLI_STREAM_LINES,
	CLI_STREAM_SCHED,
};

/* The structure must not be moved. The caller zeroes it. */
struct cli_feeds {
	struct kspan_live live;
	struct kspan_device device;
	bool has_module;		/* or only probes are timed */
	bool warned_refused;
};

/* Opens the feeds and starts the run. Always close. */
int cli_feeds_start(struct cli_feeds *feeds, const struct cli_options *options,
		    enum cli_stream stream);

/* After the run, fails for each selector that matched none of its @sites. */
int cli_feeds_judge(struct cli_feeds *feeds, const struct cli_options *options,
		    const struct kspan_summary *sites);

void cli_feeds_close(struct cli_feeds *feeds);

/* In probe.c: attaches to the functions of --probe. @feed is set once there is one to close. */
int cli_probes_attach(struct kspan_feed **feed, const struct cli_options *options,
		      const struct cli_feeds *feeds);

/* Hands the conditions of --where task= to the probes, which test them in the kernel. */
void cli_probes_take_tasks(struct cli_options *options);

#endif /* KSPAN_CLI_FEEDS_H */
