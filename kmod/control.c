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
static int obey(const char *verb, u8 level, const char *selector)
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
		err = kspan_standing_add(rule, *verb == 'e', 0);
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

/* Takes "level=NAME" from the front of a selector. Returns the level, or -EINVAL. */
static int take_level(char **selector)
{
	size_t prefix = str_has_prefix(*selector, "level=");
	char *name = *selector + prefix, *end = name + strcspn(name, " \t");
	int level;

	if (!prefix)
		return KSPAN_LEVEL_DEFAULT;
	*selector = skip_spaces(end);
	*end = '\0';
	level = match_string(kspan_level_names, ARRAY_SIZE(kspan_level_names), name);
	if (level < 0)
		pr_err_ratelimited("that level is unknown; write debug, info, warn, error or off\n");
	return level;
}

int kspan_control_obey(char *text)
{
	int err = 0;

	while (!err && text) {
		char *line = strim(strsep(&text, "\n"));
		char *verb = strsep(&line, " \t=");
		char *selector = line ? skip_spaces(line) : verb + strlen(verb);
		int level = take_level(&selector);

		if (*verb || line)
			err = level < 0 ? level : obey(verb, level, selector);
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
			err = obey("enable", KSPAN_LEVEL_DEFAULT, selector);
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
