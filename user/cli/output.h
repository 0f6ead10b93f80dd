/* SPDX-License-Identifier: GPL-2.0 */
/* Where results go: open it before the work, so that a bad name wastes none, and close it. */
#ifndef KSPAN_CLI_OUTPUT_H
#define KSPAN_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/options.h"

/*
 * The file that a command's output goes to, and what becomes of what was in it.
 *
 * A file with contents is never written to. The new contents go to a second file beside it, and
 * the two change places by renaming, so a command that fails or is killed destroys nothing. A
 * file that the shell has opened for us is written through that descriptor, so ">>" appends.
 */

/* Functions that return int return an exit status. */
struct cli_destination {
	const char *name;		/* as it was typed, or NULL for stdout */
	int fd;
	char *path;			/* links followed; NULL unless we opened a regular file */
	char *beside;			/* the second file, or NULL if @path had no contents */
	bool created;			/* there was no file before */
	bool swapped;			/* @path has the new contents, and @beside the old */
};

/* Refuses to write over an input, or over a capture without --force. @options may be NULL. */
int cli_destination_open(struct cli_destination *to, const struct cli_options *options);

/* Gives the new contents the file's name now, for output that people read as it grows. */
int cli_destination_publish(struct cli_destination *to);

/* Makes the file's name survive a crash of the machine. */
void cli_destination_sync_name(const struct cli_destination *to);

enum cli_outcome {
	CLI_OUTCOME_NOTHING,		/* all is left as it was found */
	CLI_OUTCOME_PARTIAL,		/* the new contents are kept, but do not replace old ones */
	CLI_OUTCOME_WHOLE,
};

/* Call it after closing @to->fd, since close() can be the first to tell of a failed write. */
int cli_destination_settle(struct cli_destination *to, enum cli_outcome outcome);

/* The structure must not be moved while it is open. */
struct cli_output {
	FILE *file;
	struct cli_destination to;
	int err;			/* of the first write that failed; later ones are dropped */
	int stop_fd;			/* once readable, a stalled reader is given up on; or -1 */
	unsigned int width;		/* columns to fit text to, or 0 for no limit */
	bool stopping;			/* as if @stop_fd were readable */
	bool is_stdout;			/* by any name */
	bool is_pipe;			/* or socket */
	bool is_of_a_run;
	bool has_bytes;
	bool is_worthless;		/* the command sets this if what it wrote holds no result */
};

/* Opens the file of -o, or stdout if there is none or @options is NULL. Returns an exit status. */
int cli_output_open(struct cli_output *output, const struct cli_options *options);

/* Refuses a @command that would write a capture to nowhere, or to a terminal. */
int cli_check_capture_output(const struct cli_options *options, const char *command);

/* The columns to fit text to, or 0 unless @fd is a terminal. */
unsigned int cli_terminal_width(int fd);

/* How to show results on it. */
struct kspan_view cli_output_view(const struct cli_output *output,
				  const struct cli_options *options,
				  const struct kspan_clock *clock);

/* From here on the file can be read as it grows. Returns an exit status. */
int cli_output_begin_run(struct cli_output *output);

/* Returns false once there is no point in writing more. */
bool cli_output_flush(struct cli_output *output);

/* The same, and if it @is_for_a_crash, it also waits for the disk. */
bool cli_output_sync(struct cli_output *output, bool is_for_a_crash);

/*
 * Returns @status, or CLI_FAILED if a write failed. A reader that has left is
 * no failure. After a failure, a file that had contents still has them.
 */
int cli_output_close(struct cli_output *output, int status);

/* Refuses --html where it would go to a terminal, or beside another format. */
int cli_output_check_page(const struct cli_options *options);

#endif /* KSPAN_CLI_OUTPUT_H */
