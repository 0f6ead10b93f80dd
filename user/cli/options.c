// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_match.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/parse.h"
#include "cli/specs.h"
#include "core/duration.h"
#include "core/suggest.h"

struct parser {
	struct cli_options *options;
	const struct cli_command *command;
	char **next;
	bool seen[NR_OPTIONS];
	char time[64];			/* a number and its unit, joined */
};

static int set_format(struct cli_options *options, enum kspan_format format)
{
	if (options->format != KSPAN_FORMAT_TEXT && options->format != format)
		return cli_usage("--json and --csv cannot go together; choose one");
	options->format = format;
	return CLI_OK;
}

static int set_view(struct cli_options *options, enum cli_view view)
{
	if (options->view != CLI_VIEW_TABLE && options->view != view)
		return cli_usage("give only one of --tree, --slowest, --log and --html");
	options->view = view;
	return CLI_OK;
}

static int apply(struct cli_options *options, enum cli_option id, const char *value)
{
	options->narrowed |= cli_specs[id].group == CLI_TAKES_SELECTORS;

	switch (id) {
	case OPTION_FILE:
		return cli_parse_file(&options->narrowing, value);
	case OPTION_FUNC:
		return cli_parse_glob(options->narrowing.function, "func", value, strlen(value));
	case OPTION_DETAIL:
		return cli_parse_detail(&options->narrowing, value);
	case OPTION_DURATION:
		return cli_parse_time(&options->duration_ps, "duration", value, KSPAN_PS_PER_NS);
	case OPTION_INTERVAL:
		return cli_parse_time(&options->interval_ps, "interval", value, KSPAN_PS_PER_MS);
	case OPTION_SLOWER_THAN:
		options->filter.has_threshold = true;
		return cli_parse_time(&options->filter.slower_than_ps, "threshold", value, 0);
	case OPTION_SAMPLE:
		return cli_parse_sample(&options->filter.sample, value);
	case OPTION_LOG_LEVEL:
		return cli_parse_level(&options->narrowing, value);
	case OPTION_SORT:
		return cli_parse_sort(&options->sort, value);
	case OPTION_BY:
		return cli_parse_split(&options->split, value);
	case OPTION_JSON:
		return set_format(options, KSPAN_FORMAT_JSON);
	case OPTION_CSV:
		return set_format(options, KSPAN_FORMAT_CSV);
	case OPTION_FROM:
		return cli_parse_time(&options->from_ps, "start", value, 0);
	case OPTION_TO:
		return cli_parse_time(&options->to_ps, "end", value, 0);
	case OPTION_TREE:
		return set_view(options, CLI_VIEW_TREE);
	case OPTION_SLOWEST:
		if (cli_parse_slowest(&options->slowest, value))
			return CLI_USAGE;
		return set_view(options, CLI_VIEW_SLOWEST);
	case OPTION_LOG:
		return set_view(options, CLI_VIEW_LOG);
	case OPTION_HTML:
		return set_view(options, CLI_VIEW_HTML);
	case OPTION_FORMAT:
		return cli_parse_export(&options->export, value);
	case OPTION_FIGURE:
		return cli_parse_figure(&options->figures, value);
	case OPTION_FAIL_ABOVE:
		return cli_parse_percent(&options->fail_above, value);
	case OPTION_VS:
		if (options->versus)
			return cli_usage("--vs is given twice; keep one");
		options->versus = true;
		options->nr_old = options->nr_files;
		break;
	case OPTION_SELECT:
		options->selectors[options->nr_rules++] = value;
		break;
	case OPTION_STATS_ONLY:
		options->stats_only = true;
		break;
	case OPTION_PROBE:
		options->probes[options->nr_probes++] = value;
		break;
	case OPTION_WHY:
		options->why = true;
		break;
	case OPTION_SYNC:
		options->sync = true;
		break;
	case OPTION_FORCE:
		options->force = true;
		break;
	case OPTION_OUTPUT:
		options->output = value;
		break;
	case OPTION_STRICT:
		options->strict = true;
		break;
	case OPTION_STACK:
		options->stacks = true;
		break;
	case OPTION_ALL:
		options->all = true;
		break;
	case OPTION_HIST:
		options->histograms = true;
		break;
	case OPTION_CYCLES:
		options->cycles = true;
		break;
	case OPTION_HELP:
		options->help = true;
		break;
	}
	return CLI_OK;
}

/* Also finds a value that is joined on, as in --name=VALUE and -nVALUE. */
static const struct cli_spec *find_option(const char *arg, const char **value)
{
	for (size_t i = 0; i < NR_OPTIONS; i++) {
		const struct cli_spec *spec = &cli_specs[i];
		size_t len = strlen(spec->name);

		if (arg[1] == '-' && !strncmp(arg + 2, spec->name, len) &&
		    (!arg[2 + len] || arg[2 + len] == '=')) {
			*value = arg[2 + len] ? arg + 3 + len : NULL;
			return spec;
		}
		if (spec->letter && arg[1] == spec->letter && (spec->value || !arg[2])) {
			*value = arg[2] ? arg + 2 : NULL;
			return spec;
		}
	}
	return NULL;
}

static int refuse_option(const struct cli_command *command, const char *arg)
{
	const char *name = arg + strspn(arg, "-"), *nearest = NULL;
	unsigned int least = KSPAN_SUGGEST_FAR;
	char typed[64];

	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(name, "="), name);
	for (size_t i = 0; i < NR_OPTIONS; i++) {
		unsigned int distance = kspan_suggest_distance(typed, cli_specs[i].name);

		if (cli_spec_is_taken(&cli_specs[i], command->takes) && distance < least) {
			least = distance;
			nearest = cli_specs[i].name;
		}
	}
	if (nearest)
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

static int parse_option(struct parser *parser, const char *arg)
{
	const struct cli_command *command = parser->command;
	const char *value = NULL;
	const struct cli_spec *spec = find_option(arg, &value);

	if (!spec)
		return refuse_option(command, arg);
	if (!cli_spec_is_taken(spec, command->takes))
		return cli_usage("%s does not take --%s; see 'kspan %s --help'", command->name,
				 spec->name, command->name);
	if (!spec->value) {
		if (value)
			return cli_usage("--%s takes no value; give it alone", spec->name);
		return apply(parser->options, spec - cli_specs, "");
	}

	/* "-o --json" is a slip, and not a wish for a file of that name. */
	if (!value && *parser->next && strncmp(*parser->next, "--", 2) != 0)
		value = *parser->next++;
	if (!value || !*value)
		return cli_usage("--%s needs a value; write --%s %s", spec->name, spec->name,
				 spec->value);
	if (parser->seen[spec - cli_specs] && spec != &cli_specs[OPTION_SELECT] &&
	    spec != &cli_specs[OPTION_PROBE] && spec != &cli_specs[OPTION_FIGURE])
		return cli_usage("--%s is given twice; keep one", spec->name);
	parser->seen[spec - cli_specs] = true;
	if (!strcmp(spec->value, "TIME"))
		value = join_unit(parser, value);
	return apply(parser->options, spec - cli_specs, value);
}

static int parse_command(struct parser *parser)
{
	if (!(parser->command->takes & CLI_TAKES_RUN))
		return cli_usage("%s does not run a command; use 'kspan stat -- COMMAND'",
				 parser->command->name);
	if (!*parser->next)
		return cli_usage("there is no command after '--'; add one, or leave it out");
	parser->options->command = parser->next;
	return CLI_OK;
}

/* No module's name has such an ending. */
static bool looks_like_a_capture(const char *selector)
{
	const char *dot = selector ? strrchr(selector, '.') : NULL;

	return dot && !strcmp(dot, ".kspan") && !strchr(selector, ':');
}

static int make_rules(struct cli_options *options)
{
	if (!options->nr_rules)
		options->nr_rules = 1;
	if (options->nr_rules > KSPAN_MAX_RULES)
		return cli_usage("there are more than %d selectors; join some with *",
				 KSPAN_MAX_RULES);
	options->rules = calloc(options->nr_rules, sizeof(*options->rules));
	if (!options->rules)
		return cli_fail_errno("read the selectors", -ENOMEM);

	for (size_t i = 0; i < options->nr_rules; i++) {
		const char *selector = options->selectors[i];
		int err;

		if (looks_like_a_capture(selector))
			return cli_usage("'%.300s' is a capture, where a selector belongs; %s",
					 selector,
					 "use 'kspan report FILE' or 'kspan diff OLD NEW'");
		options->rules[i] = options->narrowing;
		err = selector ? kspan_rule_select(&options->rules[i], selector) : 0;
		if (err == -ENAMETOOLONG)
			return cli_usage("the selector '%.40s...' is too long; shorten it with *",
					 selector);
		if (err)
			return cli_usage("bad selector '%.300s'; write MODULE or MODULE:LABEL, %s",
					 selector, "with * for any and \\\\ for a backslash");
	}
	return CLI_OK;
}

static bool wants_file(const struct cli_options *options, const struct cli_command *command)
{
	return command->takes & CLI_TAKES_CAPTURES ||
	       (command->takes & CLI_TAKES_CAPTURE && !options->nr_files);
}

static int check_together(const struct cli_options *options, const struct cli_command *command)
{
	if (command->takes & CLI_TAKES_CAPTURE && !options->nr_files)
		return cli_usage("%s needs a capture; make one with 'kspan record -o FILE'",
				 command->name);
	if (options->to_ps >= 0 && options->to_ps < options->from_ps)
		return cli_usage("--to is before --from; swap them");
	if (options->histograms && options->format == KSPAN_FORMAT_CSV)
		return cli_usage("a histogram does not fit in CSV; use --hist with --json");
	if (kspan_split_needs_spans(options->split) &&
	    !(command->takes & (CLI_TAKES_RUN | CLI_TAKES_CAPTURE)))
		return cli_usage("--by %s needs a run, since totals are kept only by CPU; %s %s'",
				 kspan_split_name(options->split), "use 'kspan stat --by",
				 kspan_split_name(options->split));
	return CLI_OK;
}

int cli_options_parse(struct cli_options *options, const struct cli_command *command, char **args)
{
	struct parser parser = { .options = options, .command = command, .next = args };
	int status = CLI_OK;
	size_t nr_args = 0;

	while (args[nr_args])
		nr_args++;
	*options = (struct cli_options){
		.selectors = calloc(nr_args + 1, sizeof(char *)),
		.files = calloc(nr_args + 1, sizeof(char *)),
		.probes = calloc(nr_args + 1, sizeof(char *)),
		.from_ps = -1,
		.to_ps = -1,
		.fail_above = -1,
	};
	if (!options->selectors || !options->files || !options->probes)
		return cli_fail_errno("read the arguments", -ENOMEM);
	kspan_rule_init(&options->narrowing);

	while (*parser.next && !status && !options->command && !options->help) {
		const char *arg = *parser.next++;

		if (!strcmp(arg, "--"))
			status = parse_command(&parser);
		else if (wants_file(options, command) && (arg[0] != '-' || !arg[1]))
			options->files[options->nr_files++] = arg;
		else if (arg[0] == '-')
			status = parse_option(&parser, arg);
		else if (command->takes & CLI_TAKES_SELECTORS)
			options->selectors[options->nr_rules++] = arg;
		else
			status = cli_usage("%s does not take '%.300s'; see 'kspan %s --help'",
					   command->name, arg, command->name);
	}
	if (status || options->help)
		return status;
	return check_together(options, command) ? CLI_USAGE : make_rules(options);
}

void cli_options_destroy(struct cli_options *options)
{
	free(options->selectors);
	free(options->files);
	free(options->probes);
	free(options->rules);
}
