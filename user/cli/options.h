/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The options of all commands. options.c has the one table of them, and arguments.c reads a command
 * line by it. Functions that return int give an exit status.
 */
#ifndef KSPAN_CLI_OPTIONS_H
#define KSPAN_CLI_OPTIONS_H

#include <stdio.h>

#include "analysis/input.h"
#include "render/view.h"

struct cli_words {
	const char **items;
	size_t len;
};

int cli_words_add(struct cli_words *words, const char *word);

/* What "kspan build" is to time. */
struct cli_building {
	struct cli_words functions;
	struct cli_words files;
	struct cli_words excluded;
	struct cli_words lines;
	bool none;
	bool locks;
};

#define CLI_MAX_OPTIONS 96

/* What a command line says. An option that was not given leaves its field zero, except as noted. */
struct cli_options {
	bool given[CLI_MAX_OPTIONS];	/* for each row of the table */
	const struct cli_view *view;	/* or NULL, if the command has no views */

	/*
	 * There is a rule for each selector. With none given there is one, whose selector is NULL.
	 */
	struct cli_words selectors;
	struct kspan_rule *rules;
	size_t nr_rules;
	struct kspan_rule narrowing;	/* what each rule takes from the options */
	struct cli_words probes;	/* each [MODULE:]FUNCTION, as it was typed */

	char **command;			/* ends in NULL */
	int64_t duration_ps;
	int64_t interval_ps;
	struct kspan_filter filter;
	bool stacks;
	bool strict;
	bool absolute;
	bool stats_only;
	bool why;
	bool sync;
	bool pending;			/* scopes that have not ended are to be listed too */
	int64_t older_than_ps;

	struct kspan_limit *limits;	/* those of --when, or else of --budget */
	size_t nr_limits;
	bool tap;
	int64_t last_ps;		/* these three have their defaults */
	int64_t after_ps;
	uint32_t count;
	const char *exec;

	struct cli_words files;		/* captures */
	size_t nr_old;			/* those before --vs */
	int64_t from_ps;		/* or -1 */
	int64_t to_ps;			/* or -1 */
	uint32_t slowest;
	unsigned int export;		/* a place among the choices of --format */
	unsigned int figures;		/* a bit for each enum kspan_measure */
	double fail_above;		/* a percentage, or -1 */

	struct cli_building build;
	const char *source;

	const char *output;
	bool force;
	enum kspan_format format;
	unsigned int sort;		/* enum kspan_sort */
	unsigned int by;		/* enum kspan_group_by */
	struct kspan_query query;
	struct kspan_query probed_tasks;	/* its conditions on tasks are for the kernel */
	bool all;
	bool histograms;
	bool cycles;
};

struct cli_option {
	/* Where an option's meaning differs between commands, it has several rows: NAME/VARIANT. */
	const char *key;
	const char *value;		/* its name in the help, or NULL if it takes none */
	const char *help;
	/* If this is NULL, the option only counts as given. */
	int (*parse)(struct cli_options *options, const struct cli_option *option,
		     const char *text);
	size_t field;			/* the offset of what it sets, in struct cli_options */
	const char *choices;		/* the words that it takes, with a space after each */
	int64_t least;			/* the least value, or that of the first choice */
	int64_t most;
	bool repeats;
	char letter;
};

extern const struct cli_option cli_option_table[];	/* ends in a row with no key */

/* The length of the option's name, which is the start of its key. */
int cli_option_name_len(const struct cli_option *option);

/* Returns the place of @word in a list of words with a space after each, or -1. */
int cli_find_word(const char *list, const char *word);

struct cli_command;

/* Whether the command, or any of its views, takes the option. */
bool cli_command_takes(const struct cli_command *command, const struct cli_option *option);

/* Prints a line of help for each of those options. */
void cli_options_describe(FILE *out, const struct cli_command *command);

/*
 * Returns the row that @arg names, preferring one that @command takes; or NULL. @value receives
 * a value that is joined on, as in --name=VALUE and -nVALUE, or NULL.
 */
const struct cli_option *cli_option_find(const struct cli_command *command, const char *arg,
					 const char **value);

/* Reads the arguments that follow the command's name, as far as any --help. Always destroy. */
int cli_options_parse(struct cli_options *options, const struct cli_command *command, char **args);
void cli_options_destroy(struct cli_options *options);

/* Whether any of the options in the list @keys was given. */
bool cli_options_has(const struct cli_options *options, const char *keys);

/* In query.c: these two read --by and --where. */
int cli_parse_by(struct cli_options *options, const struct cli_option *option, const char *text);
int cli_parse_where(struct cli_options *options, const struct cli_option *option, const char *text);

/* In limits.c: these read --when and --budget, and the third refuses what cannot go with them. */
int cli_parse_when(struct cli_options *options, const struct cli_option *option, const char *text);
int cli_parse_budget(struct cli_options *options, const struct cli_option *option,
		     const char *text);
/* Whether a scope or a probed call that is still open could fire, or break a budget. */
bool cli_limits_need_pending(const struct cli_options *options);
int cli_check_limits(const struct cli_options *options);

/* Whether --by and --where can be answered only from the spans themselves. */
bool cli_query_needs_spans(const struct cli_options *options);

/* Once all has been read, warns of each tag and value in them that no span had. */
void cli_query_warn(const struct cli_options *options);

/* The part of the options that says what to analyse. */
struct kspan_selection cli_options_selection(const struct cli_options *options);

#endif /* KSPAN_CLI_OPTIONS_H */
