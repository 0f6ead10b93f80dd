/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal of "kspan top". All use of ncurses is behind this, in top_screen.c. */
#ifndef KSPAN_CLI_COMMANDS_TOP_TERMINAL_H
#define KSPAN_CLI_COMMANDS_TOP_TERMINAL_H

#include <stddef.h>

#include "render/top.h"

/* Both return an exit status. The check changes nothing, so it can come before the run. */
int cli_screen_check(void);
int cli_screen_open(void);
void cli_screen_close(void);

/* Learns the terminal's size anew, and has the next frame repaint all of it. */
void cli_screen_resize(void);

/* Sets what @frame needs for rendering. */
void cli_screen_measure(struct kspan_frame *frame);
void cli_screen_draw(const struct kspan_frame *frame);

/* A byte or an enum kspan_key; -1 if none is waiting. */
int cli_screen_key(void);

/* Holds back what COMMAND and we would write over top's screen, until that has closed. */

#define CLI_HELD_BYTES 65536

struct cli_held_output {
	int saved[3];			/* the real standard files */
	int pipe_fd;			/* COMMAND's output; it is always drained */
	int messages_fd;		/* our own go to a file, since nobody would drain them */
	size_t len;
	size_t dropped;
	char tail[2 * CLI_HELD_BYTES];
};

/* Gives the standard files to a COMMAND that is about to start. Returns an exit status. */
int cli_held_output_open(struct cli_held_output *held);

/* Once it has started: takes the terminal back, except for our messages. */
void cli_held_output_reclaim(const struct cli_held_output *held);

/* Reads once, without waiting. Returns as read() does. */
int cli_held_output_drain(struct cli_held_output *held);

/* Restores the standard files, and writes what was held to standard error. */
void cli_held_output_close(struct cli_held_output *held);

#endif /* KSPAN_CLI_COMMANDS_TOP_TERMINAL_H */
