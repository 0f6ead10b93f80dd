// SPDX-License-Identifier: GPL-2.0
/* A label may have blanks and operators of its own, so a limit is read from its end. */
#include "core/limit.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_match.h>

#include "core/duration.h"
#include "core/macros.h"

static const char blanks[] = " \t\r\n";

static char *trim(char *text)
{
	size_t len;

	text += strspn(text, blanks);
	for (len = strlen(text); len && strchr(blanks, text[len - 1]);)
		text[--len] = '\0';
	return text;
}

/* Ends @text at its last operator, and returns what follows that; or NULL if there is none. */
static char *take_operator(struct kspan_limit *limit, char *text)
{
	static const struct {
		const char *sign;
		bool is_above, or_equal;
	} operators[] = {
		{ ">=", true, true }, { "<=", false, true }, { ">", true }, { "<" },
		{ "\u2265", true, true }, { "\u2264", false, true },
	};

	for (size_t at = strlen(text); at--;) {
		for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
			const size_t len = strlen(operators[i].sign);

			if (strncmp(text + at, operators[i].sign, len) != 0)
				continue;
			limit->is_above = operators[i].is_above;
			limit->or_equal = operators[i].or_equal;
			text[at] = '\0';
			return text + at + len;
		}
	}
	return NULL;
}

/* Reads "99" or "99.9", and "999" as the tables have it. Returns 0 unless it is a percentile. */
static uint32_t share_of(const char *digits)
{
	const size_t len = strlen(digits);
	char number[32];
	int64_t share;

	if (len > 2 && strspn(digits, "9") == len)
		snprintf(number, sizeof(number), "99.%.12s us", digits + 2);
	else
		snprintf(number, sizeof(number), "%.14s us", digits);
	/* A percentage in millionths has the digits of so many microseconds in picoseconds. */
	return !kspan_duration_parse(number, &share) && share <= KSPAN_LIMIT_WHOLE ? share : 0;
}

/* Takes the last word off @text if it is a figure. Returns NULL, or what is wrong with it. */
static const char *take_figure(struct kspan_limit *limit, char *text)
{
	static const char *const names[] = {
		[KSPAN_LIMIT_PENDING] = "pending", [KSPAN_LIMIT_ERROR] = "error",
		[KSPAN_LIMIT_MEAN] = "mean", [KSPAN_LIMIT_MAX] = "max",
	};
	char *word = text + strlen(text);
	size_t len;

	while (word > text && !strchr(blanks, word[-1]))
		word--;
	len = strlen(word);
	for (size_t i = KSPAN_LIMIT_PENDING; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(word, names[i]))
			limit->figure = i;
	if (len > 1 && len < sizeof(limit->figure_name) && tolower((unsigned char)*word) == 'p' &&
	    strspn(word + 1, "0123456789.") == len - 1) {
		limit->figure = KSPAN_LIMIT_PERCENTILE;
		limit->share = share_of(word + 1);
		if (!limit->share)
			return "a percentile lies above 0 and is at most 100";
	}
	for (size_t i = 0; limit->figure && i < len; i++)
		limit->figure_name[i] = (char)tolower((unsigned char)word[i]);
	if (limit->figure)
		*word = '\0';
	return NULL;
}

const char *kspan_limit_parse(struct kspan_limit *limit, const char *text)
{
	char copy[KSPAN_LIMIT_BYTES], *selector, *time;
	enum kspan_duration_error error;
	const char *problem;

	memset(limit, 0, sizeof(*limit));
	kspan_rule_init(&limit->rule);
	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return "it is too long; shorten its selector with *";
	selector = trim(copy);
	snprintf(limit->text, sizeof(limit->text), "%s", selector);

	time = take_operator(limit, selector);
	problem = take_figure(limit, trim(selector));
	if (problem)
		return problem;
	if (limit->figure == KSPAN_LIMIT_ERROR && time)
		return "an error has no time to compare";
	if (limit->figure != KSPAN_LIMIT_ERROR && !time)
		return "it has no < or >, which a shell takes for itself unless it is in quotes";
	error = time ? kspan_duration_parse(time, &limit->ps) : KSPAN_DURATION_OK;
	if (error)
		return kspan_duration_strerror(error);

	selector = trim(selector);
	if (strpbrk(selector, "<>= \t") && strcspn(selector, "<>= \t") < strcspn(selector, ":"))
		return "what comes before its operator is not a selector and a figure";
	if (*selector && kspan_rule_select(&limit->rule, selector))
		return "its selector is not MODULE or MODULE:LABEL";
	/* An error's label is its format, so its scope's module is what counts. */
	if (limit->figure == KSPAN_LIMIT_ERROR)
		limit->rule.log_level = KSPAN_LEVEL_ERROR;
	return NULL;
}

bool kspan_limit_selects(const struct kspan_limit *limit, const struct kspan_site_info *site)
{
	struct kspan_site_info alone = *site;

	if (limit->figure == KSPAN_LIMIT_ERROR ? site->log_type != KSPAN_LOG_ERROR :
						 kspan_site_is_log(site))
		return false;
	alone.scope_label = NULL;
	return kspan_site_matches(&alone, &limit->rule) &&
	       !(kspan_site_is_stage(site) && kspan_site_matches(site, &limit->rule));
}

uint64_t kspan_limit_cycles(const struct kspan_limit *limit, const struct kspan_clock *clock)
{
	const uint64_t nearest = kspan_clock_to_cycles(clock, limit->ps);

	return nearest + (nearest < UINT64_MAX &&
			  !kspan_limit_is_exceeded(limit, kspan_clock_to_ps(clock, nearest)));
}
