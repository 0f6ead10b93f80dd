/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_CLI_COMMANDS_LOOK_H
#define KSPAN_CLI_COMMANDS_LOOK_H

#include "cli/options.h"
#include "render/result.h"

/* Prints the selected sites as they are now, changing nothing. Returns an exit status. */
int cli_look(const struct cli_options *options, enum kspan_result_kind kind, enum kspan_sort sort);

#endif /* KSPAN_CLI_COMMANDS_LOOK_H */
