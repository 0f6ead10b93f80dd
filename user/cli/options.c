// SPDX-License-Identifier: GPL-2.0
/* The table of options, and the values that they take. */
#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/outliers.h"
#include "analysis/triggers.h"
#include "cli/command.h"
#include "cli/message.h"
#include "core/duration.h"

#define FIELD(name)	offsetof(struct cli_options, name)
#define NAME(option)	cli_option_name_len(option), (option)->key
#define HELP_COLUMN	29

int cli_option_name_len(const struct cli_option *option)
{
	return (int)strcspn(option->key, "/");
}

int cli_find_word(const char *list, const char *word)
{
	size_t len = strlen(word);

	for (int place = 0; list && *list; list = strchr(list, ' ') + 1, place++)
		if (strcspn(list, " ") == len && !strncasecmp(list, word, len))
			return place;
	return -1;
}

int cli_words_add(struct cli_words *words, const char *word)
{
	const char **items = reallocarray(words->items, words->len + 1, sizeof(*items));

	if (!items)
		return cli_fail_errno("read the arguments", -ENOMEM);
	words->items = items;
	items[words->len++] = word;
	return CLI_OK;
}

static void *field_of(struct cli_options *options, const struct cli_option *option)
{
	return (char *)options + option->field;
}

static int flag(struct cli_options *options, const struct cli_option *option, const char *text)
{
	(void)text;
	*(bool *)field_of(options, option) = true;
	return CLI_OK;
}

static int string(struct cli_options *options, const struct cli_option *option, const char *text)
{
	*(const char **)field_of(options, option) = text;
	return CLI_OK;
}

static int append(struct cli_options *options, const struct cli_option *option, const char *text)
{
	return cli_words_add(field_of(options, option), text);
}

static bool read_number(const char *text, int64_t least, int64_t most, uint32_t *number)
{
	char *end;
	long long value = strtoll(text, &end, 10);

	*number = (uint32_t)value;
	return isdigit((unsigned char)*text) && !*end && value >= least && value <= most;
}

static int read_bounded(const struct cli_option *option, const char *text, uint32_t *number)
{
	if (read_number(text, option->least, option->most, number))
		return CLI_OK;
	return cli_usage("bad --%.*s '%.300s'; give a number from %" PRId64 " to %" PRId64,
			 NAME(option), text, option->least, option->most);
}

static int number(struct cli_options *options, const struct cli_option *option, const char *text)
{
	return read_bounded(option, text, field_of(options, option));
}

static int read_choice(const struct cli_option *option, const char *text, unsigned int *choice)
{
	int place = cli_find_word(option->choices, text), len = 0;
	char list[256];

	*choice = option->least + place;
	if (place >= 0)
		return CLI_OK;
	for (const char *word = option->choices, *next; *word; word = next) {
		next = strchr(word, ' ') + 1;
		len += snprintf(list + len, sizeof(list) - len, "%s%.*s",
				!len ? "" : *next ? ", " : " or ", (int)(next - word - 1), word);
	}
	return cli_usage("bad --%.*s '%.300s'; use %s", NAME(option), text, list);
}

static int choice(struct cli_options *options, const struct cli_option *option, const char *text)
{
	return read_choice(option, text, field_of(options, option));
}

static int duration(struct cli_options *options, const struct cli_option *option, const char *text)
{
	int64_t *ps = field_of(options, option);
	enum kspan_duration_error error = kspan_duration_parse(text, ps);
	char least[KSPAN_DURATION_TEXT_BYTES];

	if (error)
		return cli_usage("bad --%.*s '%.300s': %s", NAME(option), text,
				 kspan_duration_strerror(error));
	if (*ps < option->least)
		return cli_usage("--%.*s '%.300s' is too short; give at least %s", NAME(option),
				 text, kspan_duration_format(option->least, least));
	return CLI_OK;
}

static int copy_glob(char *to, const struct cli_option *option, const char *text, size_t len)
{
	if (!len)
		return cli_usage("--%s has no name before its line; write GLOB:LINE", option->key);
	if (len >= KSPAN_NAME_BYTES)
		return cli_usage("--%s is longer than %d bytes; shorten it with *", option->key,
				 KSPAN_NAME_BYTES - 1);
	for (size_t i = 0; i < len; i++)
		if (text[i] == '\\' && ++i == len)
			return cli_usage("--%s '%s' ends in a lone \\; write \\\\ to match one",
					 option->key, text);
	memcpy(to, text, len);
	to[len] = '\0';
	return CLI_OK;
}

static int glob(struct cli_options *options, const struct cli_option *option, const char *text)
{
	return copy_glob(field_of(options, option), option, text, strlen(text));
}

static int place(struct cli_options *options, const struct cli_option *option, const char *text)
{
	const char *colon;

	/* A shell completes a name with "./" before it, and sites' files have none. */
	while (!strncmp(text, "./", 2) && text[2])
		text += 2;
	colon = strrchr(text, ':');
	if (!colon || (colon > text && colon[-1] == '\\'))
		return glob(options, option, text);
	if (!read_number(colon + 1, 1, UINT32_MAX, &options->narrowing.line))
		return cli_usage("bad line in --file '%.300s'; give a number, as in pci.c:961",
				 text);
	return copy_glob(options->narrowing.file, option, text, colon - text);
}

static int detail(struct cli_options *options, const struct cli_option *option, const char *text)
{
	uint32_t value;
	int status = read_bounded(option, text, &value);

	options->narrowing.max_detail = value;
	return status;
}

static int level(struct cli_options *options, const struct cli_option *option, const char *text)
{
	unsigned int value;
	int status = read_choice(option, text, &value);

	options->narrowing.log_level = value;
	return status;
}

static int figure(struct cli_options *options, const struct cli_option *option, const char *text)
{
	unsigned int measure;

	if (read_choice(option, text, &measure))
		return CLI_USAGE;
	options->figures |= 1U << measure;
	return CLI_OK;
}

static int percent(struct cli_options *options, const struct cli_option *option, const char *text)
{
	size_t len = strspn(text, "0123456789.");
	char *end;

	*(double *)field_of(options, option) = strtod(text, &end);
	if (!len || len > 16 || end != text + len ||
	    (*end && strcmp(end + (*end == ' '), "%") != 0))
		return cli_usage("bad percentage '%.300s'; give a number such as 5 or 2.5", text);
	return CLI_OK;
}

static int format(struct cli_options *options, const struct cli_option *option, const char *text)
{
	(void)text;
	if (options->format != KSPAN_FORMAT_TEXT && options->format != option->least)
		return cli_usage("--json and --csv cannot go together; choose one");
	options->format = option->least;
	return CLI_OK;
}

static int versus(struct cli_options *options, const struct cli_option *option, const char *text)
{
	(void)option;
	(void)text;
	if (cli_options_has(options, "vs "))
		return cli_usage("--vs is given twice; keep one");
	options->nr_old = options->files.len;
	return CLI_OK;
}

const struct cli_option cli_option_table[] = {
	{ "file", "GLOB[:LINE]", "only sites in these files, or on that line",
	  .parse = place, .field = FIELD(narrowing.file) },
	{ "func", "GLOB", "only sites in these functions",
	  .parse = glob, .field = FIELD(narrowing.function) },
	{ "detail", "N", "only sites of detail N or lower", detail, .most = KSPAN_DETAIL_ALL },
	{ "func/build", "GLOB", "only these functions, in its headers too",
	  append, FIELD(build.functions), .repeats = true },
	{ "file/build", "GLOB", "only the functions of these files or headers",
	  append, FIELD(build.files), .repeats = true },
	{ "exclude", "GLOB", "leave these functions or files alone",
	  append, FIELD(build.excluded), .repeats = true },
	{ "none", NULL, "no function but those that --lines names",
	  .parse = flag, .field = FIELD(build.none) },
	{ "lines", "GLOB", "also each line of these functions",
	  append, FIELD(build.lines), .repeats = true },
	{ "locks", NULL, "also each wait for a lock, and each hold",
	  .parse = flag, .field = FIELD(build.locks) },
	{ "probe", "[MODULE:]FUNC", "time kernel functions with BPF; a glob, and\nmay be repeated",
	  append, FIELD(probes), .repeats = true },
	{ "duration", "TIME", "end the run after this long, such as 10s",
	  duration, FIELD(duration_ps), .least = KSPAN_PS_PER_NS, .letter = 'd' },
	{ "interval", "TIME", "print each interval too, such as 500ms",
	  duration, FIELD(interval_ps), .least = KSPAN_PS_PER_MS, .letter = 'i' },
	{ "interval/top", "TIME", "refresh this often, and not every second",
	  duration, FIELD(interval_ps), .least = KSPAN_PS_PER_MS, .letter = 'i' },
	{ "slower-than", "TIME", "stream only spans longer than this",
	  .parse = duration, .field = FIELD(filter.slower_than_ps) },
	{ "slower-than/why", "TIME", "explain every span longer than this, as it happens",
	  .parse = duration, .field = FIELD(filter.slower_than_ps) },
	{ "sample", "N", "stream one span in N, at random",
	  number, FIELD(filter.sample), .least = 1, .most = UINT32_MAX },
	{ "stack", NULL, "show who called each scope or sent each request",
	  .parse = flag, .field = FIELD(stacks) },
	{ "stack/enable", NULL, "have each request remember its submitter's stack",
	  .parse = flag, .field = FIELD(stacks) },
	{ "pending/enable", NULL, "have 'kspan pending' list tasks inside scopes too",
	  .parse = flag, .field = FIELD(pending) },
	{ "log-level", "NAME",
	  "log lines from debug, info (the default),\nwarn or error up; or off",
	  level, .choices = "debug info warn error off ", .least = KSPAN_LEVEL_DEBUG },
	{ "strict", NULL, "exit with 3 if the stream lost anything",
	  .parse = flag, .field = FIELD(strict) },
	{ "strict/capture", NULL, "exit with 3 if it has losses or is cut short",
	  .parse = flag, .field = FIELD(strict) },
	{ "stats-only", NULL, "leave the spans and log lines out",
	  .parse = flag, .field = FIELD(stats_only) },
	{ "why", NULL, "keep scheduler and interrupt events too",
	  .parse = flag, .field = FIELD(why) },
	{ "sync", NULL, "keep the capture safe from a crash of the machine",
	  .parse = flag, .field = FIELD(sync) },
	{ "last", "TIME", "keep only this much before a trigger; 1s if\nthere is a --when",
	  duration, FIELD(last_ps), .least = KSPAN_PS_PER_NS },
	{ "when", "CONDITION",
	  "trigger on 'SELECTOR>TIME', 'SELECTOR pending>TIME'\nor 'error'; may be repeated",
	  cli_parse_when, .repeats = true },
	{ "after", "TIME", "keep this much after a trigger, and not 500ms",
	  .parse = duration, .field = FIELD(after_ps) },
	{ "count", "N", "go on for N triggers, in numbered files",
	  number, FIELD(count), .least = 1, .most = KSPAN_MAX_TRIGGERS },
	{ "exec", "COMMAND", "run this in a shell at each trigger",
	  .parse = string, .field = FIELD(exec) },
	{ "budget", "LIMIT",
	  "exit with 3 unless 'SELECTOR FIGURE<TIME' holds,\nof mean, max or any pN; may be repeated",
	  cli_parse_budget, .repeats = true },
	{ "tap", NULL, "write only the budgets, as KTAP", .parse = flag, .field = FIELD(tap) },
	{ "from", "TIME", "only spans that ended this late in the run or later",
	  .parse = duration, .field = FIELD(from_ps) },
	{ "to", "TIME", "only those that ended by then", .parse = duration, .field = FIELD(to_ps) },
	{ "tree", .help = "show how spans nest, with total and self time" },
	{ "slowest", "N", "show the N slowest spans in detail",
	  number, FIELD(slowest), .least = 1, .most = KSPAN_MAX_SLOWEST },
	{ "slowest/why", "N", "explain the N slowest spans of each site",
	  number, FIELD(slowest), .least = 1, .most = KSPAN_MAX_SLOWEST },
	{ "log", .help = "replay the run, as 'kspan log' prints it" },
	{ "pending", .help = "list what was still open when the run ended" },
	{ "annotate", .help = "print source, with the time of each line" },
	{ "source", "DIR", "where the driver's source is, if not here",
	  .parse = string, .field = FIELD(source) },
	{ "html", .help = "write one web page, with pictures" },
	{ "format", "NAME", "trace, folded, csv or jsonl",
	  choice, FIELD(export), .choices = "trace folded csv jsonl " },
	{ "absolute", NULL, "give times on CLOCK_MONOTONIC, as other tracers can",
	  .parse = flag, .field = FIELD(absolute) },
	{ "vs", NULL, "the old captures come before this, the new after", .parse = versus },
	{ "select", "SELECTOR", "only these sites; may be repeated",
	  append, FIELD(selectors), .repeats = true },
	{ "figure", "NAME", "compare only mean, p50 or p99; may be repeated",
	  figure, .choices = "mean p50 p99 ", .repeats = true },
	{ "fail-above", "PERCENT",
	  "exit with 3 on a regression of more than this, or\nwith 5 if one cannot be ruled out",
	  .parse = percent, .field = FIELD(fail_above) },
	{ "sort", "KEY",
	  "total (the default), count, mean, min, p50, p90,\np99, p999, max, self, name or file",
	  choice, FIELD(sort),
	  .choices = "total count mean min p50 p90 p99 p999 max self name file " },
	{ "by", "KEY",
	  "add a row for each value of some tags, as in\ndev,op, and each cpu; or, from spans, for each\nvalue, context, task or size in bytes",
	  cli_parse_by, .choices = "cpu value context task bytes " },
	{ "by/show", "KEY", "add a row for each value of some tags, as in\ndev,op, and each cpu",
	  cli_parse_by, .choices = "cpu " },
	{ "where", "NAME=GLOB",
	  "only spans with such a tag, task, context or cpu;\nalso NAME!=GLOB, and may be repeated",
	  cli_parse_where, .repeats = true },
	{ "where/when", "NAME=GLOB",
	  "trigger only for such a tag, task, context or cpu;\nalso NAME!=GLOB, and may be repeated",
	  cli_parse_where, .repeats = true },
	{ "older-than", "TIME", "only what has been open for this long",
	  .parse = duration, .field = FIELD(older_than_ps) },
	{ "all", NULL, "on a terminal too, show sites that never fired",
	  .parse = flag, .field = FIELD(all) },
	{ "hist", NULL, "show how each site's times are spread",
	  .parse = flag, .field = FIELD(histograms) },
	{ "cycles", NULL, "give times in cycles of the clock",
	  .parse = flag, .field = FIELD(cycles) },
	{ "json", NULL, "write JSON", format, .least = KSPAN_FORMAT_JSON },
	{ "csv", NULL, "write CSV", format, .least = KSPAN_FORMAT_CSV },
	{ "output", "FILE", "write the results to FILE", string, FIELD(output), .letter = 'o' },
	{ "output/record", "FILE", "write the capture to FILE",
	  string, FIELD(output), .letter = 'o' },
	{ "force", NULL, "replace FILE even if it is a capture",
	  flag, FIELD(force), .letter = 'f' },
	{ "force/record", NULL, "replace FILE if it exists", flag, FIELD(force), .letter = 'f' },
	{ "help", NULL, "show this help", .letter = 'h' },
	{ 0 }
};

_Static_assert(ARRAY_SIZE(cli_option_table) <= CLI_MAX_OPTIONS, "each row has a place in the options' given");

bool cli_options_has(const struct cli_options *options, const char *keys)
{
	for (size_t i = 0; cli_option_table[i].key; i++)
		if (options->given[i] && cli_find_word(keys, cli_option_table[i].key) >= 0)
			return true;
	return false;
}

static bool view_takes(const struct cli_view *view, const char *key)
{
	return cli_find_word(view->options, key) >= 0;
}

bool cli_command_takes(const struct cli_command *command, const struct cli_option *option)
{
	for (size_t i = 0; i < command->nr_views; i++)
		if (view_takes(&command->views[i], option->key) ||
		    !strcmp(command->views[i].option ?: "", option->key))
			return true;
	return cli_find_word(command->options, option->key) >= 0 || option->letter == 'h';
}

/* If the default view takes the option, this names the views that do not. */
static void describe_exceptions(FILE *out, const struct cli_command *command, const char *key)
{
	bool is_first = true;

	for (size_t i = 1; i < command->nr_views && view_takes(command->views, key); i++) {
		const struct cli_view *view = &command->views[i];

		if (view_takes(view, key))
			continue;
		fprintf(out, "%*s%s--%s", is_first * HELP_COLUMN, "",
			is_first ? "(not with " : ", ", view->option);
		is_first = false;
	}
	if (!is_first)
		fputs(")\n", out);
}

void cli_options_describe(FILE *out, const struct cli_command *command)
{
	for (const struct cli_option *option = cli_option_table; option->key; option++) {
		int used;

		if (!cli_command_takes(command, option))
			continue;
		used = option->letter ? fprintf(out, "  -%c, ", option->letter) :
					fprintf(out, "      ");
		used += fprintf(out, "--%.*s %s", NAME(option), option->value ?: "");
		for (const char *line = option->help; *line; used = 0) {
			int len = (int)strcspn(line, "\n");

			fprintf(out, "%*s%.*s\n", HELP_COLUMN - used, "", len, line);
			line += len + (line[len] == '\n');
		}
		describe_exceptions(out, command, option->key);
	}
}
