/* SPDX-License-Identifier: GPL-2.0 */
/* The views of a capture. Each reads it, prints, and returns an exit status. */
#ifndef KSPAN_CLI_COMMANDS_REPORT_H
#define KSPAN_CLI_COMMANDS_REPORT_H

#include "cli/input.h"
#include "cli/output.h"

struct cli_report {
	struct cli_input input;
	struct cli_output output;
	struct kspan_view view;
};

/* Opens the capture and the output that @options name, runs @view, and closes them. */
int cli_report_with(const struct cli_options *options, int (*view)(struct cli_report *report));

int cli_report_tree(struct cli_report *report);
int cli_report_slowest(struct cli_report *report);
int cli_report_html(struct cli_report *report);

/* As 'kspan log' prints a run, in the view's format. */
int cli_report_log(struct cli_report *report);

#endif /* KSPAN_CLI_COMMANDS_REPORT_H */
