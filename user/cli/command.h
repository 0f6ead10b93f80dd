/* SPDX-License-Identifier: GPL-2.0 */
/* What each subcommand says about itself. Dispatch, parsing, help and completion all go by this. */
#ifndef KSPAN_CLI_COMMAND_H
#define KSPAN_CLI_COMMAND_H

#include "cli/options.h"

/* Sets of options that several commands take. A list has their names, with a space after each. */
#define CLI_SELECTING	"file func detail "
#define CLI_RUNNING	CLI_SELECTING "probe duration "
#define CLI_WRITING	"output force "
#define CLI_TABULATING	"sort by all hist cycles "

enum cli_operands {
	CLI_NO_OPERANDS,
	CLI_SELECTORS,
	CLI_RUN,			/* selectors, and a COMMAND after "--" */
	CLI_CAPTURE,			/* a FILE, and then selectors */
	CLI_CAPTURES,
	CLI_BUILD,			/* only a COMMAND after "--" */
};

struct cli_report;

/* One way of showing a capture. */
struct cli_view {
	const char *option;	/* which chooses it; NULL for the first, which is the default */
	const char *options;		/* those that it takes besides the command's own */
	const char *json_options;	/* and those that it takes only with --json */
	int (*show)(struct cli_report *report);
};

struct cli_command {
	const char *name;
	int (*run)(const struct cli_options *options);	/* returns an exit status */
	enum cli_operands operands;
	const char *options;		/* every other option is refused */
	const struct cli_view *views;
	size_t nr_views;
	const char *summary;		/* one line, for the list of commands */
	const char *about;		/* the rest of its help, as whole lines */
	const char *examples;
};

/* Whether the option named @key goes with @view, which is not the default one. */
bool cli_view_takes(const struct cli_command *command, const struct cli_view *view, const char *key,
		    bool is_json);

extern const struct cli_command cli_list, cli_stat, cli_log, cli_top, cli_record, cli_why,
	cli_report, cli_export, cli_diff, cli_enable, cli_disable, cli_reset, cli_show, cli_pending,
	cli_doctor, cli_build, cli_annotate, cli_snapshot;

/*
 * Prints what may follow @words on a command line, for the shell. The last is the one being typed.
 */
int cli_complete(const struct cli_command *const *commands, char **words);

#endif /* KSPAN_CLI_COMMAND_H */
