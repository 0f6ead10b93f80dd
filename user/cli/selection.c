// SPDX-License-Identifier: GPL-2.0
#include "cli/selection.h"

#include <string.h>

#include <uapi/kspan_match.h>

#include "analysis/suggest.h"
#include "cli/command.h"
#include "cli/message.h"

#define MIB		(1 << 20)
#define SUBJECT_BYTES	(KSPAN_SELECTOR_BYTES + 3 * KSPAN_NAME_BYTES)
#define REMEDY_BYTES	(KSPAN_SUGGESTIONS * (KSPAN_SELECTOR_BYTES + 8) + 128)

static const char load_a_driver[] = "load a driver that was built with kspan";

bool cli_selection_is_given(const struct cli_options *options)
{
	return options->selectors.len || cli_options_has(options, CLI_SELECTING);
}

/* The selector and what narrows it, as they would be typed. */
static const char *subject(const struct cli_options *options, size_t i, char text[SUBJECT_BYTES])
{
	const struct kspan_rule *rule = &options->rules[i];
	int len = snprintf(text, SUBJECT_BYTES, " %.*s", KSPAN_SELECTOR_BYTES,
			   options->selectors.items[i] ? options->selectors.items[i] : "*");

	if (*rule->file)
		len += snprintf(text + len, SUBJECT_BYTES - len, " --file %s", rule->file);
	if (rule->line)
		len += snprintf(text + len, SUBJECT_BYTES - len, ":%u", rule->line);
	if (*rule->function)
		len += snprintf(text + len, SUBJECT_BYTES - len, " --func %s", rule->function);
	if (rule->max_detail != KSPAN_DETAIL_ALL)
		snprintf(text + len, SUBJECT_BYTES - len, " --detail %u", rule->max_detail);
	return text + 1;
}

/* A rule with a level takes in all of a module's log sites, which must not hide a wrong label. */
static bool names_any(const struct kspan_summary *sites, const struct kspan_rule *rule,
		      unsigned int flags)
{
	struct kspan_rule named = *rule;

	named.log_level = KSPAN_LEVEL_DEFAULT;
	return kspan_summary_count_sites(sites, &named, flags);
}

/* Returns NULL if no name is near. */
static const char *suggest(const struct kspan_rule *rule, const struct kspan_summary *known,
			   char text[REMEDY_BYTES])
{
	struct kspan_suggestions near;
	int len = 0;

	kspan_suggest_selectors(known, rule, &near);
	for (size_t i = 0; i < near.len; i++)
		len += snprintf(text + len, REMEDY_BYTES - len, "%s'%s'%s",
				i ? (i + 1 < near.len ? ", " : " or ") : "did you mean ",
				near.selectors[i], i + 1 < near.len ? "" : "?");
	return near.len ? text : NULL;
}

static const char *remedy(const struct kspan_rule *rule, const struct kspan_summary *known,
			  char text[REMEDY_BYTES])
{
	struct kspan_rule wider;

	if (!known->nr_entries)
		return load_a_driver;
	/* All else that is loaded and named is in the run. */
	if (names_any(known, rule, KSPAN_SITE_LOADED))
		return "it names only log lines; use 'kspan log', at a --log-level that they pass";
	if (names_any(known, rule, 0))
		return "load its module";

	kspan_rule_init(&wider);
	memcpy(wider.module, rule->module, sizeof(wider.module));
	memcpy(wider.label, rule->label, sizeof(wider.label));
	if (kspan_summary_count_sites(known, &wider, 0))
		return "see 'kspan list' for files, functions and details";

	return suggest(rule, known, text) ? text : "see 'kspan list' for the names";
}

void cli_selection_warn(const struct cli_options *options, const struct kspan_summary *known,
			unsigned int flags)
{
	for (size_t i = 0; i < options->nr_rules; i++) {
		char what[SUBJECT_BYTES], how[REMEDY_BYTES];

		if (names_any(known, &options->rules[i], flags))
			continue;
		if (!cli_selection_is_given(options))
			cli_warn("there are no sites yet; %s", load_a_driver);
		else
			cli_warn("'%s' matches nothing yet; %s", subject(options, i, what),
				 remedy(&options->rules[i], known, how));
	}
}

int cli_selection_require(const struct cli_options *options, const struct kspan_summary *matched,
			  const struct kspan_summary *known)
{
	int status = CLI_OK;

	for (size_t i = 0; i < options->nr_rules && cli_selection_is_given(options); i++) {
		char what[SUBJECT_BYTES], how[REMEDY_BYTES];

		if (!names_any(matched, &options->rules[i], 0))
			status = cli_fail("'%s' matched no site; %s", subject(options, i, what),
					  remedy(&options->rules[i], known, how));
	}
	return status;
}

int cli_selection_require_recorded(const struct cli_options *options,
				   const struct kspan_summary *known)
{
	int status = CLI_OK;

	for (size_t i = 0; i < options->nr_rules && cli_selection_is_given(options); i++) {
		char what[SUBJECT_BYTES], how[REMEDY_BYTES];

		if (!names_any(known, &options->rules[i], 0))
			status = cli_fail("'%s' matched no recorded site; %s",
					  subject(options, i, what),
					  suggest(&options->rules[i], known, how) ?
						  how :
						  "see the names in 'kspan report FILE'");
	}
	return status;
}

bool cli_selection_warn_refused(struct kspan_device *device, const struct kspan_summary *sites)
{
	size_t refused = kspan_summary_count_sites(sites, NULL, KSPAN_SITE_REFUSED);

	if (!refused)
		return false;
	/* If this fails, the figures are only a little older. */
	kspan_device_refresh(device);
	cli_warn("%zu of the sites %s refused for lack of memory, with %.1f MiB in use and a limit of %.0f MiB; raise /sys/module/kspan/parameters/memory_mb and try again, select fewer, or 'kspan reset' those that are off",
		 refused, refused == 1 ? "was" : "were", (double)device->info.memory_bytes / MIB,
		 (double)device->info.memory_limit_bytes / MIB);
	return true;
}
