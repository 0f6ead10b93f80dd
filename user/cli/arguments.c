// SPDX-License-Identifier: GPL-2.0
/* Reads a command line, by the table of options and by what its command says that it takes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_match.h>

#include "analysis/suggest.h"
#include "cli/command.h"
#include "cli/message.h"
#include "core/duration.h"

struct parser {
	struct cli_options *options;
	const struct cli_command *command;
	char **next;
	char time[64];			/* a number and its unit, joined */
};

static bool names(const char *arg, const struct cli_option *option, const char **value)
{
	int len = cli_option_name_len(option);

	if (arg[1] == '-' && !strncmp(arg + 2, option->key, len) &&
	    (!arg[2 + len] || arg[2 + len] == '=')) {
		*value = arg[2 + len] ? arg + 3 + len : NULL;
		return true;
	}
	if (!option->letter || arg[1] != option->letter || (!option->value && arg[2]))
		return false;
	*value = arg[2] ? arg + 2 : NULL;
	return true;
}

const struct cli_option *cli_option_find(const struct cli_command *command, const char *arg,
					 const char **value)
{
	const struct cli_option *found = NULL;

	for (const struct cli_option *option = cli_option_table; option->key; option++)
		if (names(arg, option, value) && (!found || cli_command_takes(command, option)))
			found = option;
	return found;
}

static int refuse_option(const struct cli_command *command, const char *arg)
{
	const char *start = arg + strspn(arg, "-");
	unsigned int least = KSPAN_SUGGEST_FAR;
	char typed[64], name[64], nearest[64];

	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(start, "="), start);
	for (const struct cli_option *option = cli_option_table; option->key; option++) {
		snprintf(name, sizeof(name), "%.*s", cli_option_name_len(option), option->key);
		if (cli_command_takes(command, option) &&
		    kspan_suggest_distance(typed, name) < least) {
			least = kspan_suggest_distance(typed, name);
			memcpy(nearest, name, sizeof(name));
		}
	}
	if (least != KSPAN_SUGGEST_FAR)
		return cli_usage("unknown option '%.300s'; did you mean --%s?", arg, nearest);
	return cli_usage("unknown option '%.300s'; see 'kspan %s --help'", arg, command->name);
}

/* Unquoted, "1.5 ms" is two arguments. A time needs a unit, so the second can mean nothing else. */
static const char *join_unit(struct parser *parser, const char *number)
{
	int64_t ps;

	if (!*parser->next || !**parser->next ||
	    kspan_duration_parse(number, &ps) != KSPAN_DURATION_NO_UNIT ||
	    snprintf(parser->time, sizeof(parser->time), "%s %s", number, *parser->next) >=
		    (int)sizeof(parser->time) ||
	    kspan_duration_parse(parser->time, &ps) == KSPAN_DURATION_BAD_UNIT)
		return number;
	parser->next++;
	return parser->time;
}

/* No module's name has such an ending. */
static bool looks_like_a_capture(const char *selector)
{
	const char *dot = selector ? strrchr(selector, '.') : NULL;

	return dot && !strcmp(dot, ".kspan") && !strchr(selector, ':');
}

static int make_rules(struct cli_options *options)
{
	options->nr_rules = options->selectors.len ? options->selectors.len : 1;
	if (options->nr_rules > KSPAN_MAX_RULES)
		return cli_usage("there are more than %d selectors; join some with *",
				 KSPAN_MAX_RULES);
	options->rules = calloc(options->nr_rules, sizeof(*options->rules));
	if (!options->rules)
		return cli_fail_errno("read the selectors", -ENOMEM);

	for (size_t i = 0; i < options->nr_rules; i++) {
		const char *selector = options->selectors.items[i];
		int err;

		if (looks_like_a_capture(selector))
			return cli_usage("'%.300s' is a capture, where a selector belongs; use 'kspan report FILE' or 'kspan diff OLD NEW'",
					 selector);
		options->rules[i] = options->narrowing;
		err = selector ? kspan_rule_select(&options->rules[i], selector) : 0;
		if (err == -ENAMETOOLONG)
			return cli_usage("the selector '%.40s...' is too long; shorten it with *",
					 selector);
		if (err)
			return cli_usage("bad selector '%.300s'; write MODULE or MODULE:LABEL, with * for any and \\\\ for a backslash",
					 selector);
	}
	return CLI_OK;
}

static int parse_option(struct parser *parser, const char *arg)
{
	const struct cli_command *command = parser->command;
	const char *value = NULL;
	const struct cli_option *option = cli_option_find(command, arg, &value);
	bool *given;
	int len;

	if (!option)
		return refuse_option(command, arg);
	len = cli_option_name_len(option);
	given = &parser->options->given[option - cli_option_table];
	if (!cli_command_takes(command, option))
		return cli_usage("%s does not take --%.*s; see 'kspan %s --help'", command->name,
				 len, option->key, command->name);
	if (!option->value && value)
		return cli_usage("--%.*s takes no value; give it alone", len, option->key);

	if (option->value) {
		/* "-o --json" is a slip, and not a wish for a file of that name. */
		if (!value && *parser->next && strncmp(*parser->next, "--", 2) != 0)
			value = *parser->next++;
		if (!value || !*value)
			return cli_usage("--%.*s needs a value; write --%.*s %s", len, option->key,
					 len, option->key, option->value);
		if (*given && !option->repeats)
			return cli_usage("--%.*s is given twice; keep one", len, option->key);
		if (!strcmp(option->value, "TIME"))
			value = join_unit(parser, value);
	}

	if (option->parse && option->parse(parser->options, option, value))
		return CLI_USAGE;
	*given = true;
	return CLI_OK;
}

static int parse_argument(struct parser *parser)
{
	const struct cli_command *command = parser->command;
	struct cli_options *options = parser->options;
	bool wants_file = command->operands == CLI_CAPTURES ||
			  (command->operands == CLI_CAPTURE && !options->files.len);
	const char *arg = *parser->next++;

	if (!strcmp(arg, "--")) {
		if (command->operands != CLI_RUN && command->operands != CLI_BUILD)
			return cli_usage("%s does not run a command; use 'kspan stat -- COMMAND'",
					 command->name);
		if (!*parser->next)
			return cli_usage("there is no command after '--'; add one, or leave it out");
		options->command = parser->next;
	} else if (wants_file && (arg[0] != '-' || !arg[1])) {
		options->files.items[options->files.len++] = arg;
	} else if (arg[0] == '-') {
		return parse_option(parser, arg);
	} else if (command->operands == CLI_BUILD) {
		return cli_usage("'%.300s' comes before '--'; quote a glob, and write 'kspan build [OPTION...] -- COMMAND'",
				 arg);
	} else if (command->operands != CLI_NO_OPERANDS) {
		options->selectors.items[options->selectors.len++] = arg;
	} else {
		return cli_usage("%s does not take '%.300s'; see 'kspan %s --help'", command->name,
				 arg, command->name);
	}
	return CLI_OK;
}

bool cli_view_takes(const struct cli_command *command, const struct cli_view *view, const char *key,
		    bool is_json)
{
	return !strcmp(key, view->option) || cli_find_word(command->options, key) >= 0 ||
	       cli_find_word(view->options, key) >= 0 ||
	       (is_json && cli_find_word(view->json_options, key) >= 0);
}

/* Finds the view that was chosen, and refuses any option that is only for the others. */
static int choose_view(struct cli_options *options, const struct cli_command *command)
{
	const struct cli_view *view = command->views;
	char key[32];

	for (size_t i = 1; i < command->nr_views; i++) {
		snprintf(key, sizeof(key), "%s ", command->views[i].option);
		if (!cli_options_has(options, key))
			continue;
		if (view->option)
			return cli_usage("--%s and --%s cannot go together; choose one",
					 view->option, command->views[i].option);
		view = &command->views[i];
	}
	options->view = view;
	if (view && !view->option && cli_options_has(options, "older-than "))
		return cli_usage("--older-than is for the list of what was open; add --pending");
	if (view && !view->option && options->source)
		return cli_usage("--source is for the times of lines; add --annotate or --html");

	for (size_t i = 0; view && view->option && cli_option_table[i].key; i++) {
		const char *given = cli_option_table[i].key;

		if (!options->given[i] ||
		    cli_view_takes(command, view, given, options->format == KSPAN_FORMAT_JSON))
			continue;
		if (!strcmp(given, "csv"))
			return cli_usage("--%s has no CSV; use 'kspan export --format csv'",
					 view->option);
		if (cli_view_takes(command, view, given, true))
			return cli_usage("--%s does not take --%s without --json; add that, or leave one of them out",
					 view->option, given);
		return cli_usage("--%s does not take --%s; leave one of them out", view->option,
				 given);
	}
	return CLI_OK;
}

static int check_together(const struct cli_options *options, const struct cli_command *command)
{
	if (command->operands == CLI_CAPTURE && !options->files.len)
		return cli_usage("%s needs a capture; make one with 'kspan record -o FILE'",
				 command->name);
	if (options->to_ps >= 0 && options->to_ps < options->from_ps)
		return cli_usage("--to is before --from; swap them");
	if (options->sort == KSPAN_SORT_SELF &&
	    (cli_options_has(options, "from to ") || kspan_query_needs_spans(&options->query) ||
	     kspan_query_asks_of(&options->query, KSPAN_SUBJECT_TAG)))
		return cli_usage("self time is known only for a whole run and for each CPU; leave out --sort self, or use 'kspan report --tree'");
	if (options->histograms && options->format == KSPAN_FORMAT_CSV)
		return cli_usage("a histogram does not fit in CSV; use --hist with --json");
	if (options->probes.len && !options->selectors.len &&
	    !cli_options_has(options, CLI_SELECTING) &&
	    cli_options_has(options, "stack log-level "))
		return cli_usage("probes have no stacks and no log lines; leave out --%s, or select some scopes too",
				 options->stacks ? "stack" : "log-level");
	return CLI_OK;
}

int cli_options_parse(struct cli_options *options, const struct cli_command *command, char **args)
{
	struct parser parser = { .options = options, .command = command, .next = args };
	size_t nr_args = 0;

	while (args[nr_args])
		nr_args++;
	*options = (struct cli_options){
		.selectors.items = calloc(nr_args + 1, sizeof(char *)),
		.files.items = calloc(nr_args + 1, sizeof(char *)),
		.from_ps = -1,
		.to_ps = -1,
		.last_ps = KSPAN_PS_PER_S,
		.after_ps = KSPAN_PS_PER_S / 2,
		.count = 1,
		.fail_above = -1,
	};
	if (!options->selectors.items || !options->files.items)
		return cli_fail_errno("read the arguments", -ENOMEM);
	kspan_rule_init(&options->narrowing);

	while (*parser.next && !options->command) {
		if (parse_argument(&parser))
			return CLI_USAGE;
		if (cli_options_has(options, "help "))
			return CLI_OK;
	}
	options->filter.has_threshold = cli_options_has(options, "slower-than slower-than/why ");
	return choose_view(options, command) ?: check_together(options, command) ?:
	       cli_check_limits(options) ?: make_rules(options);
}

struct kspan_selection cli_options_selection(const struct cli_options *options)
{
	return (struct kspan_selection){
		.is_windowed = cli_options_has(options, "from to "),
		.from_ps = options->from_ps,
		.to_ps = options->to_ps,
		.by = options->by,
		.query = &options->query,
		.older_than_ps = options->older_than_ps,
		.ordering = { options->sort, cli_options_has(options, "sort ") },
	};
}

void cli_options_destroy(struct cli_options *options)
{
	free(options->selectors.items);
	free(options->files.items);
	free(options->probes.items);
	free(options->rules);
	free(options->limits);
	free(options->build.functions.items);
	free(options->build.files.items);
	free(options->build.excluded.items);
	free(options->build.lines.items);
}
