/* SPDX-License-Identifier: GPL-2.0 */
/* The table of options, which serves both parsing and help. */
#ifndef KSPAN_CLI_SPECS_H
#define KSPAN_CLI_SPECS_H

#include <stdbool.h>
#include <stdio.h>

enum cli_option {
	OPTION_FILE,
	OPTION_FUNC,
	OPTION_DETAIL,
	OPTION_PROBE,
	OPTION_DURATION,
	OPTION_INTERVAL,
	OPTION_SLOWER_THAN,
	OPTION_SAMPLE,
	OPTION_STACK,
	OPTION_LOG_LEVEL,
	OPTION_STRICT,
	OPTION_STATS_ONLY,
	OPTION_WHY,
	OPTION_SYNC,
	OPTION_FROM,
	OPTION_TO,
	OPTION_TREE,
	OPTION_SLOWEST,
	OPTION_LOG,
	OPTION_HTML,
	OPTION_FORMAT,
	OPTION_VS,
	OPTION_SELECT,
	OPTION_FIGURE,
	OPTION_FAIL_ABOVE,
	OPTION_SORT,
	OPTION_BY,
	OPTION_ALL,
	OPTION_HIST,
	OPTION_CYCLES,
	OPTION_JSON,
	OPTION_CSV,
	OPTION_OUTPUT,
	OPTION_FORCE,
	OPTION_HELP,
};

#define NR_OPTIONS (OPTION_HELP + 1)

struct cli_spec {
	const char *name;
	const char *value;		/* its name in the help, or NULL if it takes none */
	const char *help;
	unsigned int group;		/* CLI_TAKES_*, or 0 for every command */
	char letter;
};

extern const struct cli_spec cli_specs[NR_OPTIONS];

static inline bool cli_spec_is_taken(const struct cli_spec *spec, unsigned int takes)
{
	return !spec->group || (spec->group & takes);
}

/* A line of help for each option in the groups @takes. */
void cli_specs_describe(FILE *out, unsigned int takes);

#endif /* KSPAN_CLI_SPECS_H */
