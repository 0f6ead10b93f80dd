/* SPDX-License-Identifier: GPL-2.0 */
/* What --budget and --tap add to the commands that print a table of statistics. */
#ifndef KSPAN_CLI_BUDGET_H
#define KSPAN_CLI_BUDGET_H

#include "cli/options.h"
#include "render/stats_table.h"

/* Prints @result with the verdicts on any budgets, and returns the exit status that those give. */
int cli_print_judged(const struct cli_options *options, const struct kspan_view *view,
		     const struct kspan_result *result);

#endif /* KSPAN_CLI_BUDGET_H */
