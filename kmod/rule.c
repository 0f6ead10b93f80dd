// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "rule.h"

#define terminated(field) memchr(field, '\0', sizeof(field))

bool kspan_rule_valid(const struct kspan_rule *rule)
{
	return terminated(rule->module) && terminated(rule->label) && terminated(rule->file) &&
	       terminated(rule->function) && rule->log_level <= KSPAN_LEVEL_OFF &&
	       !memchr_inv(rule->reserved, 0, sizeof(rule->reserved));
}

/* Whether @wide matches all that @narrow does. It may say no when the answer is yes. */
static bool glob_covers(const char *wide, const char *narrow)
{
	return !*wide || !strcmp(wide, "*") || !strcmp(wide, narrow) ||
	       (*narrow && !strpbrk(narrow, "*?\\") && kspan_glob_match(wide, narrow));
}

static bool covers(const struct kspan_rule *wide, const struct kspan_rule *narrow)
{
	return wide->max_detail >= narrow->max_detail &&
	       (!wide->line || wide->line == narrow->line) &&
	       glob_covers(wide->module, narrow->module) &&
	       glob_covers(wide->label, narrow->label) && glob_covers(wide->file, narrow->file) &&
	       glob_covers(wide->function, narrow->function);
}

static void drop(struct kspan_rule_entry *entry)
{
	list_del(&entry->node);
	kfree(entry);
}

int kspan_rules_add(struct list_head *rules, const struct kspan_rule *rule, bool selects,
		    u32 flags)
{
	struct kspan_rule_entry *added = kmalloc(sizeof(*added), GFP_KERNEL), *entry, *next;
	unsigned int kept = 0;

	if (!added)
		return -ENOMEM;
	added->selects = selects;
	added->flags = flags;
	added->rule = *rule;
	list_add_tail(&added->node, rules);

	/* An exception with no rule before it has no effect either. */
	list_for_each_entry_safe(entry, next, rules, node) {
		if ((entry != added && covers(rule, &entry->rule)) || (!entry->selects && !kept))
			drop(entry);
		else
			kept++;
	}
	if (kept <= KSPAN_MAX_RULES)
		return 0;
	drop(added);
	return -ENOSPC;
}

const struct kspan_rule *kspan_rules_find(const struct list_head *rules,
					  const struct kspan_names *site)
{
	const struct kspan_rule_entry *entry;

	list_for_each_entry_reverse(entry, rules, node)
		if (kspan_rule_match(&entry->rule, site))
			return entry->selects ? &entry->rule : NULL;
	return NULL;
}

void kspan_rules_clear(struct list_head *rules)
{
	struct kspan_rule_entry *entry, *next;

	list_for_each_entry_safe(entry, next, rules, node)
		drop(entry);
}
