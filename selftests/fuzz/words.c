// SPDX-License-Identifier: GPL-2.0
/*
 * What is typed: words with a NUL between them. The first is taken as a duration,
 * a glob, a selector and a limit, the second as a name, and all as a command's arguments.
 */
#include <stdlib.h>
#include <uapi/kspan_match.h>

#include "analysis/suggest.h"
#include "cli/command.h"
#include "cli/message.h"
#include "core/duration.h"
#include "core/macros.h"
#include "fuzz.h"

#define MAX_WORDS	16
#define MAX_GLOB_BYTES	64		/* for the reference, which is slow */
#define MAX_DIGITS	22		/* for the reference, in 128 bits */

static uint64_t reference_unit(const char *text, size_t len)
{
	static const struct {
		const char *name;
		uint64_t ps;
	} units[] = {
		{ "ps", 1 }, { "ns", 1e3 }, { "us", 1e6 }, { "\u00b5s", 1e6 }, { "\u03bcs", 1e6 },
		{ "ms", 1e9 }, { "s", 1e12 }, { "m", 60e12 }, { "min", 60e12 }, { "h", 3600e12 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(units[i].name) == len && !strncasecmp(text, units[i].name, len))
			return units[i].ps;
	return 0;
}

/* Returns picoseconds, -1 for no duration, or -2 for too many digits to tell. */
static int64_t reference_duration(const char *text)
{
	unsigned __int128 number = 0, scale = 1;
	bool point = false;
	int digits = 0;
	size_t len;

	text += strspn(text, " \t");
	for (text += *text == '+'; (*text >= '0' && *text <= '9') || *text == '.'; text++) {
		if (*text == '.' && point)
			return -1;
		if (*text == '.') {
			point = true;
			continue;
		}
		if (++digits > MAX_DIGITS)
			return -2;
		number = number * 10 + (*text - '0');
		scale *= point ? 10 : 1;
	}
	text += strspn(text, " \t");
	len = strcspn(text, " \t");
	if (!digits || !reference_unit(text, len) || text[len + strspn(text + len, " \t")])
		return -1;
	number = (number * reference_unit(text, len) + scale / 2) / scale;
	return number > INT64_MAX ? -1 : (int64_t)number;
}

static void duration_is_read_exactly(const char *text)
{
	char printed[KSPAN_DURATION_TEXT_BYTES], reprinted[KSPAN_DURATION_TEXT_BYTES];
	int64_t ps = -1, reread, expected = reference_duration(text);
	enum kspan_duration_error error = kspan_duration_parse(text, &ps);

	REQUIRE(error ? ps == -1 : ps >= 0);
	REQUIRE(expected == -2 || ps == expected);
	if (error)
		return;
	/* Three figures are within half a percent, and print as themselves. */
	REQUIRE(!kspan_duration_parse(kspan_duration_format(ps, printed), &reread));
	REQUIRE(llabs(reread - ps) <= ps / 200);
	REQUIRE(!strcmp(kspan_duration_format(reread, reprinted), printed));
}

/* Whether each tail of the glob matches each tail of the text, from the shortest up. */
static bool reference_match(const char *glob, const char *text)
{
	bool tails[MAX_GLOB_BYTES + 1][MAX_GLOB_BYTES + 1] = {};
	int glob_len = strlen(glob), text_len = strlen(text);

	tails[glob_len][text_len] = true;
	for (int g = glob_len - 1; g >= 0; g--) {
		for (int t = text_len, next = text_len; t >= 0; t--) {
			bool more = t < text_len, whole = (text[t] & 0xc0) != 0x80;
			int plain = g + (glob[g] == '\\' && glob[g + 1]);

			if (glob[g] == '*')
				tails[g][t] = tails[g + 1][t] || (more && tails[g][next]);
			else if (glob[g] == '?')
				tails[g][t] = more && tails[g + 1][next];
			else
				tails[g][t] = text[t] == glob[plain] && tails[plain + 1][t + 1];
			if (whole)
				next = t;
		}
	}
	return tails[0][0];
}

static void glob_agrees_with_the_reference(const char *glob, const char *text)
{
	bool matches = kspan_glob_match(glob, text);

	REQUIRE(!matches || kspan_glob_match_file(glob, text));
	if (strlen(glob) <= MAX_GLOB_BYTES && strlen(text) <= MAX_GLOB_BYTES &&
	    fuzz_is_utf8(glob) && fuzz_is_utf8(text))
		REQUIRE(matches == reference_match(glob, text));
}

static bool is_whole_glob(const char *glob, size_t room)
{
	for (size_t i = 0; i < room && glob[i]; i++)
		if (glob[i] == '\\' && !glob[++i])
			return false;
	return strnlen(glob, room) < room;
}

static void rule_is_sound(const struct kspan_rule *rule)
{
	REQUIRE(is_whole_glob(rule->module, sizeof(rule->module)) && !strchr(rule->module, '-'));
	REQUIRE(is_whole_glob(rule->label, sizeof(rule->label)));
	REQUIRE(is_whole_glob(rule->file, sizeof(rule->file)));
	REQUIRE(is_whole_glob(rule->function, sizeof(rule->function)));
}

static void selector_is_split(const char *selector)
{
	const char *colon = strchr(selector, ':');
	struct kspan_rule rule, before;

	kspan_rule_init(&rule);
	memcpy(&before, &rule, sizeof(rule));
	if (kspan_rule_select(&rule, selector)) {
		REQUIRE(!memcmp(&rule, &before, sizeof(rule)));
		return;
	}
	rule_is_sound(&rule);
	REQUIRE(*rule.module && !strcmp(rule.label, colon ? colon + 1 : ""));
}

/* What it keeps of its text means the same, and its cycles are the first to be over it. */
static void limit_is_read_or_refused(const char *text)
{
	const struct kspan_clock clock = { .hz = 2400000000 };
	struct kspan_limit limit, again;
	uint64_t cycles;

	if (kspan_limit_parse(&limit, text))
		return;
	rule_is_sound(&limit.rule);
	REQUIRE(limit.ps >= 0 && limit.share <= KSPAN_LIMIT_WHOLE);
	REQUIRE(!limit.share == (limit.figure != KSPAN_LIMIT_PERCENTILE));
	REQUIRE(!kspan_limit_parse(&again, limit.text) && !memcmp(&again, &limit, sizeof(limit)));
	if (limit.ps > INT64_MAX / 2)
		return;
	cycles = kspan_limit_cycles(&limit, &clock);
	REQUIRE(kspan_limit_is_exceeded(&limit, kspan_clock_to_ps(&clock, cycles)));
	REQUIRE(!cycles || !kspan_limit_is_exceeded(&limit, kspan_clock_to_ps(&clock, cycles - 1)));
}

/* Whatever is offered after a slip can be typed, and finds the site. */
static void suggestions_select(const char *selector, const char *label)
{
	const struct kspan_event event = {
		.type = KSPAN_EVENT_SITE,
		.site = { .module = "my_drv", .label = label, .file = "", .function = "", .id = 1 },
	};
	struct kspan_summary sites = {};
	struct kspan_suggestions near;
	struct kspan_rule rule;

	kspan_rule_init(&rule);
	if (strlen(label) >= KSPAN_NAME_BYTES || kspan_rule_select(&rule, selector))
		return;
	REQUIRE(!kspan_summary_add(&sites, &event));
	kspan_suggest_selectors(&sites, &rule, &near);
	for (size_t i = 0; i < near.len; i++) {
		REQUIRE(!kspan_rule_select(&rule, near.selectors[i]));
		REQUIRE(kspan_site_matches(&event.site, &rule));
	}
	kspan_summary_clear(&sites);
}

/* Only parsed: to run them would run whatever follows "--". */
static void arguments_are_parsed_or_refused(char **words)
{
	static const struct cli_command *const commands[] = {
		&cli_stat, &cli_report, &cli_record, &cli_diff, &cli_export, &cli_log,
	};
	struct cli_options options;
	int status = cli_options_parse(&options, commands[strlen(*words) % ARRAY_SIZE(commands)],
				       words);

	REQUIRE(status == CLI_OK || status == CLI_USAGE);
	for (size_t i = 0; !status && i < options.nr_rules; i++)
		rule_is_sound(&options.rules[i]);
	cli_options_destroy(&options);
}

void fuzz_words(const uint8_t *data, size_t len)
{
	char *words[MAX_WORDS + 1] = {};
	size_t nr = 0;

	/* Each has a block of its own, so that ASan sees a step past its end. */
	for (size_t at = 0; at < len && nr < MAX_WORDS; at += strlen(words[nr++]) + 1)
		words[nr] = strndup((const char *)data + at, len - at);
	if (!nr)
		return;
	duration_is_read_exactly(words[0]);
	selector_is_split(words[0]);
	limit_is_read_or_refused(words[0]);
	if (nr > 1) {
		glob_agrees_with_the_reference(words[0], words[1]);
		suggestions_select(words[0], words[1]);
	}
	arguments_are_parsed_or_refused(words);
	while (nr)
		free(words[--nr]);
}
