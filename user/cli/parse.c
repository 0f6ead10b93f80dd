// SPDX-License-Identifier: GPL-2.0
#include "cli/parse.h"

#include <ctype.h>
#include <string.h>

#include "cli/message.h"
#include "core/array.h"
#include "core/comparison.h"
#include "core/duration.h"

#define SORT_KEYS "total, count, mean, min, p50, p90, p99, p999, max, name or file"

static bool parse_number(const char *text, uint32_t least, uint32_t most, uint32_t *number)
{
	unsigned long long value;
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	value = strtoull(text, &end, 10);
	*number = (uint32_t)value;
	return !*end && value >= least && value <= most;
}

/* The index of @text among @names, in any case, or -1. */
static int find_name(const char *const *names, size_t len, const char *text)
{
	for (size_t i = 0; i < len; i++)
		if (names[i] && !strcasecmp(text, names[i]))
			return (int)i;
	return -1;
}

int cli_parse_glob(char glob[KSPAN_NAME_BYTES], const char *option, const char *text, size_t len)
{
	if (!len)
		return cli_usage("--%s has no name before its line; write GLOB:LINE", option);
	if (len >= KSPAN_NAME_BYTES)
		return cli_usage("--%s is longer than %d bytes; shorten it with *", option,
				 KSPAN_NAME_BYTES - 1);
	for (size_t i = 0; i < len; i++)
		if (text[i] == '\\' && ++i == len)
			return cli_usage("--%s '%s' ends in a lone \\; write \\\\ to match one",
					 option, text);
	memcpy(glob, text, len);
	glob[len] = '\0';
	return CLI_OK;
}

int cli_parse_file(struct kspan_rule *rule, const char *text)
{
	const char *colon;

	/* As a shell completes it; sites' files are normalised. */
	while (!strncmp(text, "./", 2) && text[2])
		text += 2;
	colon = strrchr(text, ':');
	if (!colon || (colon > text && colon[-1] == '\\'))
		return cli_parse_glob(rule->file, "file", text, strlen(text));
	if (!parse_number(colon + 1, 1, UINT32_MAX, &rule->line))
		return cli_usage("bad line in --file '%.300s'; give a number, as in pci.c:961",
				 text);
	return cli_parse_glob(rule->file, "file", text, colon - text);
}

int cli_parse_detail(struct kspan_rule *rule, const char *text)
{
	uint32_t detail;

	if (!parse_number(text, 0, KSPAN_DETAIL_ALL, &detail))
		return cli_usage("bad --detail '%.300s'; give a number from 0 to %d", text,
				 KSPAN_DETAIL_ALL);
	rule->max_detail = detail;
	return CLI_OK;
}

int cli_parse_time(int64_t *ps, const char *option, const char *text, int64_t least_ps)
{
	enum kspan_duration_error error = kspan_duration_parse(text, ps);
	char least[KSPAN_DURATION_TEXT_BYTES];

	if (error)
		return cli_usage("bad %s '%.300s': %s", option, text,
				 kspan_duration_strerror(error));
	if (*ps < least_ps)
		return cli_usage("the %s '%.300s' is too short; give at least %s", option, text,
				 kspan_duration_format(least_ps, least));
	return CLI_OK;
}

int cli_parse_sort(enum kspan_sort *sort, const char *text)
{
	static const char *const keys[] = {
		[KSPAN_SORT_TOTAL] = "total", [KSPAN_SORT_COUNT] = "count",
		[KSPAN_SORT_MEAN] = "mean",   [KSPAN_SORT_MIN] = "min",
		[KSPAN_SORT_P50] = "p50",     [KSPAN_SORT_P90] = "p90",
		[KSPAN_SORT_P99] = "p99",     [KSPAN_SORT_P999] = "p999",
		[KSPAN_SORT_MAX] = "max",     [KSPAN_SORT_NAME] = "name",
		[KSPAN_SORT_FILE] = "file",
	};
	int found = find_name(keys, ARRAY_SIZE(keys), text);

	if (found < 0)
		return cli_usage("cannot sort by '%.300s'; use " SORT_KEYS, text);
	*sort = found;
	return CLI_OK;
}

int cli_parse_split(enum kspan_split *split, const char *text)
{
	for (*split = KSPAN_SPLIT_CPU; *split <= KSPAN_SPLIT_TASK; ++*split)
		if (!strcasecmp(text, kspan_split_name(*split)))
			return CLI_OK;
	return cli_usage("cannot break down by '%.300s'; use --by cpu, value, context or task",
			 text);
}

int cli_parse_level(struct kspan_rule *rule, const char *text)
{
	static const char *const names[] = {
		[KSPAN_LEVEL_DEBUG] = "debug", [KSPAN_LEVEL_INFO] = "info",
		[KSPAN_LEVEL_WARN] = "warn",   [KSPAN_LEVEL_ERROR] = "error",
		[KSPAN_LEVEL_OFF] = "off",
	};
	int found = find_name(names, ARRAY_SIZE(names), text);

	if (found < 0)
		return cli_usage("bad --log-level '%.300s'; use debug, info, warn, error or off",
				 text);
	rule->log_level = found;
	return CLI_OK;
}

int cli_parse_sample(uint32_t *sample, const char *text)
{
	if (!parse_number(text, 1, UINT32_MAX, sample))
		return cli_usage("bad --sample '%.300s'; give a number from 1 to %u", text,
				 UINT32_MAX);
	return CLI_OK;
}

int cli_parse_slowest(uint32_t *count, const char *text)
{
	if (!parse_number(text, 1, CLI_MAX_SLOWEST, count))
		return cli_usage("bad --slowest '%.300s'; give a number from 1 to %d", text,
				 CLI_MAX_SLOWEST);
	return CLI_OK;
}

int cli_parse_export(enum cli_export *export, const char *text)
{
	static const char *const names[] = {
		[CLI_EXPORT_TRACE] = "trace",
		[CLI_EXPORT_FOLDED] = "folded",
		[CLI_EXPORT_CSV] = "csv",
		[CLI_EXPORT_JSONL] = "jsonl",
	};
	int found = find_name(names, ARRAY_SIZE(names), text);

	if (found < 0)
		return cli_usage("there is no format '%.300s'; use trace, folded, csv or jsonl",
				 text);
	*export = found;
	return CLI_OK;
}

int cli_parse_figure(unsigned int *figures, const char *text)
{
	const char *names[KSPAN_MEASURES];
	int found;

	for (enum kspan_measure measure = 0; measure < KSPAN_MEASURES; measure++)
		names[measure] = kspan_measure_name(measure);
	found = find_name(names, ARRAY_SIZE(names), text);
	if (found < 0)
		return cli_usage("diff has no figure '%.300s'; use mean, p50 or p99", text);
	*figures |= 1U << found;
	return CLI_OK;
}

int cli_parse_percent(double *percent, const char *text)
{
	size_t len = strspn(text, "0123456789.");
	char *end;

	*percent = strtod(text, &end);
	if (!len || len > 16 || end != text + len ||
	    (*end && strcmp(end + (*end == ' '), "%") != 0))
		return cli_usage("bad percentage '%.300s'; give a number such as 5 or 2.5", text);
	return CLI_OK;
}
