/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal of "kspan top". All use of ncurses is behind this. */
#ifndef KSPAN_CLI_COMMANDS_TOP_SCREEN_H
#define KSPAN_CLI_COMMANDS_TOP_SCREEN_H

#include "render/monitor.h"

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

#endif /* KSPAN_CLI_COMMANDS_TOP_SCREEN_H */
