/* SPDX-License-Identifier: GPL-2.0 */
/* Where results go: open it before the work, so that a bad name wastes none, and close it. */
#ifndef KSPAN_CLI_OUTPUT_H
#define KSPAN_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/destination.h"

/* Must not move while it is open. */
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

/* How to show results on it. */
struct kspan_view cli_output_view(const struct cli_output *output,
				  const struct cli_options *options,
				  const struct kspan_clock *clock);

/* From here on the file can be read as it grows. Returns an exit status. */
int cli_output_begin_run(struct cli_output *output);

/* Returns false once there is no point in writing more. */
bool cli_output_flush(struct cli_output *output);

/*
 * Returns @status, or CLI_FAILED if a write failed. A reader that has left is
 * no failure. After a failure, a file that had contents still has them.
 */
int cli_output_close(struct cli_output *output, int status);

#endif /* KSPAN_CLI_OUTPUT_H */
