/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture that a command reads, and what to say about it. Functions that return int give an
 * exit status.
 */
#ifndef KSPAN_CLI_CAPTURE_H
#define KSPAN_CLI_CAPTURE_H

#include "cli/output.h"

/* The structure must not be moved while it is open. */
struct cli_capture {
	const struct cli_options *options;
	const char *name;		/* for messages */
	int fd;
	struct kspan_source *source;
	struct kspan_input input;
};

/* "-" is standard input. On failure there is nothing to close. */
int cli_capture_open(struct cli_capture *capture, const struct cli_options *options,
		     const char *path);

/* Returns @status. */
int cli_capture_close(struct cli_capture *capture, int status);

/* Fails, naming @what, if the capture has only statistics. */
int cli_capture_need_spans(const struct cli_capture *capture, const char *what);

/* Runs the first sweep, and then warns of any damage unless it @is_quiet. */
int cli_capture_read(struct cli_capture *capture, bool is_quiet);

/* Says on stderr what went on at the trigger of a capture that has just been written. */
void cli_capture_tell_moment(const char *path);

/* A command that shows one capture. */
struct cli_report {
	struct cli_capture capture;
	struct kspan_input *input;
	struct cli_output output;
	struct kspan_view view;
};

/* Opens the capture and the output that @options name, calls @show, and closes them. */
int cli_report_with(const struct cli_options *options, int (*show)(struct cli_report *report));

/* Runs the analyses that have been attached. It fails if a selector matches nothing. */
int cli_report_analyse(struct cli_report *report);

/* The sweep in which to write events as they come. An absolute time needs the cuts after it. */
static inline enum kspan_sweep cli_event_sweep(const struct kspan_view *view)
{
	return view->monotonic ? KSPAN_SWEEP_LAST : KSPAN_SWEEP_FIRST;
}

/* Ends the reading early if the output fails during @sweep. */
void cli_report_writes_in(struct cli_report *report, enum kspan_sweep sweep);

/* The view that replays a capture as "kspan log" prints a run. It is in commands/log.c. */
int cli_show_log(struct cli_report *report);

/* The view that "kspan annotate" has of a run, and its check of --source. */
int cli_show_annotated(struct cli_report *report);
int cli_check_source(const struct cli_options *options);

#endif /* KSPAN_CLI_CAPTURE_H */
