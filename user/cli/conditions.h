/* SPDX-License-Identifier: GPL-2.0 */
/* What to say of a --when that no site of the run can meet. Functions give an exit status. */
#ifndef KSPAN_CLI_CONDITIONS_H
#define KSPAN_CLI_CONDITIONS_H

#include "analysis/input.h"
#include "cli/options.h"

/* Before COMMAND starts. It only warns of one whose module may yet be loaded and selected. */
int cli_conditions_check(const struct cli_options *options, const struct kspan_input *input);

/* After a run in which nothing fired. */
int cli_conditions_judge(const struct cli_options *options, const struct kspan_summary *sites);

#endif /* KSPAN_CLI_CONDITIONS_H */
