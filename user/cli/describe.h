/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture says of the machine and the command. */
#ifndef KSPAN_CLI_DESCRIBE_H
#define KSPAN_CLI_DESCRIBE_H

#include "core/run_info.h"

/* Fills in the names and the date of a run that began @age_ns ago. @command may be NULL. */
void cli_describe(struct kspan_run_info *info, char *const *command, int64_t age_ns);

#endif /* KSPAN_CLI_DESCRIBE_H */
