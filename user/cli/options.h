/* SPDX-License-Identifier: GPL-2.0 */
/* The options of all commands. */
#ifndef KSPAN_CLI_OPTIONS_H
#define KSPAN_CLI_OPTIONS_H

#include "core/filter.h"
#include "core/summary.h"
#include "render/view.h"

/* The groups of arguments that a command can take. */
enum {
	CLI_TAKES_SELECTORS = 1 << 0,	/* with --file, --func and --detail */
	CLI_TAKES_RUN = 1 << 1,		/* -d and -- COMMAND */
	CLI_TAKES_OUTPUT = 1 << 2,	/* -o, --force and --json */
	CLI_TAKES_CSV = 1 << 3,
	CLI_TAKES_TABLE = 1 << 4,	/* --sort, --by, --all, --hist and --cycles */
	CLI_TAKES_INTERVAL = 1 << 5,
	CLI_TAKES_STREAM = 1 << 6,	/* --slower-than and --sample */
	CLI_TAKES_STACK = 1 << 7,
	CLI_TAKES_LEVEL = 1 << 8,
	CLI_TAKES_STRICT = 1 << 9,
	CLI_TAKES_PATH = 1 << 10,	/* -o and --force, with no --json */
	CLI_TAKES_RECORD = 1 << 11,	/* --stats-only, --why and --sync */
	CLI_TAKES_CAPTURE = 1 << 12,	/* a FILE before any selector, --from and --to */
	CLI_TAKES_VIEW = 1 << 13,	/* --tree, --slowest, --log and --html */
	CLI_TAKES_EXPORT = 1 << 14,
	CLI_TAKES_CAPTURES = 1 << 15,	/* FILEs, with --vs, --select, --figure and so on */
	CLI_TAKES_SORT = 1 << 16,	/* --sort and --all, and no more of the table's */
	CLI_TAKES_PROBES = 1 << 17,
	CLI_TAKES_WHY = 1 << 18,	/* --slower-than and --slowest, and no more of theirs */
};

#define CLI_MAX_SLOWEST 1000

enum cli_view {
	CLI_VIEW_TABLE,
	CLI_VIEW_TREE,
	CLI_VIEW_SLOWEST,
	CLI_VIEW_LOG,
	CLI_VIEW_HTML,
};

enum cli_export {
	CLI_EXPORT_NONE,
	CLI_EXPORT_TRACE,
	CLI_EXPORT_FOLDED,
	CLI_EXPORT_CSV,
	CLI_EXPORT_JSONL,
};

struct cli_options {
	/* A rule for each selector; with none given, one rule whose selector is NULL. */
	const char **selectors;
	struct kspan_rule *rules;
	size_t nr_rules;
	struct kspan_rule narrowing;	/* what each rule has from the options */
	bool narrowed;			/* by --file, --func or --detail */

	const char **probes;		/* each [MODULE:]FUNCTION, as it was typed */
	size_t nr_probes;

	char **command;			/* ends in NULL; or NULL */
	int64_t duration_ps;		/* or 0 */
	int64_t interval_ps;		/* or 0 */
	const char *output;		/* or NULL */
	enum kspan_format format;
	enum kspan_sort sort;
	enum kspan_split split;
	struct kspan_filter filter;
	bool stacks;
	bool all;
	bool histograms;
	bool cycles;
	bool strict;
	bool stats_only;
	bool why;
	bool sync;
	bool force;
	bool versus;			/* --vs was given */

	const char **files;		/* captures; with CLI_TAKES_CAPTURE, exactly one */
	size_t nr_files;
	size_t nr_old;			/* those before --vs */
	int64_t from_ps;		/* into the run; or -1, as is the next */
	int64_t to_ps;
	enum cli_view view;
	uint32_t slowest;
	enum cli_export export;
	unsigned int figures;		/* a bit for each enum kspan_measure, or 0 for all */
	double fail_above;		/* percent, or -1 */

	bool help;			/* nothing after it was read */
};

struct cli_command;

/* Reads the arguments that follow @command's name. Returns an exit status. Always destroy. */
int cli_options_parse(struct cli_options *options, const struct cli_command *command, char **args);
void cli_options_destroy(struct cli_options *options);

#endif /* KSPAN_CLI_OPTIONS_H */
