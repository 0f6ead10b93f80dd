// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "debugfs_text.h"
#include "internal.h"
#include "plan.h"

static char *enable;
module_param(enable, charp, 0400);
MODULE_PARM_DESC(enable,
		 "Sites to time from the start: MODULE[:LABEL], with commas between several");

/* An errno cannot say what was wrong, so the kernel log does. */
static int obey(const char *verb, u8 level, u32 flags, const char *selector)
{
	struct kspan_rule *rule = kmalloc(sizeof(*rule), GFP_KERNEL);
	int err;

	if (!rule)
		return -ENOMEM;
	kspan_rule_init(rule);
	rule->log_level = level;
	err = *selector ? kspan_rule_select(rule, selector) : 0;
	if (err) {
		pr_err_ratelimited("the selector '%*pE' is %s; write MODULE or MODULE:LABEL\n",
				   (int)strnlen(selector, 64), selector,
				   err == -ENAMETOOLONG ? "too long" : "incomplete");
	} else if (!strcmp(verb, "enable") || !strcmp(verb, "disable")) {
		err = kspan_standing_add(rule, *verb == 'e', flags);
	} else if (!strcmp(verb, "reset")) {
		kspan_sites_reset(rule);
	} else {
		pr_err_ratelimited("the command '%*pE' is unknown; write enable, disable or reset\n",
				   (int)strnlen(verb, 64), verb);
		err = -EINVAL;
	}
	kfree(rule);
	return err;
}

static int level_of(const char *name)
{
	int level = match_string(kspan_level_names, ARRAY_SIZE(kspan_level_names), name);

	if (level < 0)
		pr_err_ratelimited("that level is unknown; write debug, info, warn, error or off\n");
	return level;
}

/* Takes the settings from the front of a selector. Returns the level, or -EINVAL. */
static int take_settings(char **selector, u32 *flags)
{
	int level = KSPAN_LEVEL_DEFAULT;

	/* No module's name has an equals sign. */
	while (level >= 0 && (*selector)[strcspn(*selector, "=: \t")] == '=') {
		char *word = *selector, *end = word + strcspn(word, " \t");

		*selector = skip_spaces(end);
		*end = '\0';
		if (str_has_prefix(word, "level=")) {
			level = level_of(word + strlen("level="));
		} else if (!strcmp(word, "pending=1")) {
			*flags |= KSPAN_RULE_PENDING;
		} else if (!strcmp(word, "stack=1") && IS_ENABLED(CONFIG_STACKTRACE)) {
			*flags |= KSPAN_RULE_STACKS;
		} else {
			pr_err_ratelimited("the setting '%*pE' is unknown; write level=NAME, pending=1 or, with CONFIG_STACKTRACE, stack=1\n",
					   (int)strnlen(word, 64), word);
			level = -EINVAL;
		}
	}
	return level;
}

int kspan_control_obey(char *text)
{
	int err = 0;

	while (!err && text) {
		char *line = strim(strsep(&text, "\n"));
		char *verb = strsep(&line, " \t=");
		char *selector = line ? skip_spaces(line) : verb + strlen(verb);
		u32 flags = 0;
		int level = take_settings(&selector, &flags);

		if (*verb || line)
			err = level < 0 ? level : obey(verb, level, flags, selector);
	}
	return err;
}

/* As strsep() at a comma, but "\," stays in the selector. */
static char *next_selector(char **list)
{
	char *start = *list, *end = start;

	while (*end && *end != ',')
		end += end[0] == '\\' && end[1] ? 2 : 1;
	*list = *end ? end + 1 : NULL;
	*end = '\0';
	return start;
}

int kspan_control_init(void)
{
	char *copy = kstrdup(enable ?: "", GFP_KERNEL), *list = copy;
	int err = copy ? 0 : -ENOMEM;

	while (!err && list) {
		const char *selector = next_selector(&list);

		if (*selector)
			err = obey("enable", KSPAN_LEVEL_DEFAULT, 0, selector);
		/*
		 * When kspan is built in, a second try would take a reboot, so a bad selector is
		 * skipped.
		 */
		if (IS_BUILTIN(CONFIG_KSPAN))
			err = 0;
	}
	kfree(copy);
	return err;
}
