/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that change the module's standing state have in common. */
#ifndef KSPAN_CLI_COMMANDS_EDIT_H
#define KSPAN_CLI_COMMANDS_EDIT_H

#include "cli/context.h"

struct cli_edit {
	const char *action;		/* to follow "cannot" */
	/* Sent for each selector. Returns 0 or a negative errno. */
	int (*request)(const struct kspan_device *device, const struct kspan_rule *rule);
	/* Given every site as it is afterwards. Returns an exit status. */
	int (*review)(struct cli_context *context, struct kspan_summary *known);
};

/* Returns an exit status. */
int cli_edit(const struct cli_options *options, const struct cli_edit *edit);

#endif /* KSPAN_CLI_COMMANDS_EDIT_H */
