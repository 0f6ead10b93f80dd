/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that a command's output goes to, and what becomes of what was in it.
 *
 * A file with contents is never written to. The new contents go to a second file beside it, and
 * the two change places by renaming, so a command that fails or is killed destroys nothing. A
 * file that the shell has opened for us is written through that descriptor, so ">>" appends.
 */
#ifndef KSPAN_CLI_DESTINATION_H
#define KSPAN_CLI_DESTINATION_H

#include "cli/options.h"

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

#endif /* KSPAN_CLI_DESTINATION_H */
