/* SPDX-License-Identifier: GPL-2.0 */
/* A list of rules, of which the last to match a site decides. */
#ifndef KSPAN_KMOD_RULE_H
#define KSPAN_KMOD_RULE_H

#include <linux/list.h>
#include <uapi/kspan_match.h>

struct kspan_rule_entry {
	struct list_head node;
	bool selects;			/* or makes an exception to the rules before it */
	u32 flags;			/* KSPAN_RULE_* */
	struct kspan_rule rule;
};

/* For a rule that is in a list, or NULL. */
static inline u32 kspan_rule_flags(const struct kspan_rule *rule)
{
	return rule ? container_of(rule, struct kspan_rule_entry, rule)->flags : 0;
}

/* Whether a rule from user space is well formed. */
bool kspan_rule_valid(const struct kspan_rule *rule);

/* Appends a copy, dropping the rules that it supersedes. Returns 0, -ENOSPC or -ENOMEM. */
int kspan_rules_add(struct list_head *rules, const struct kspan_rule *rule, bool selects,
		    u32 flags);

/* Returns the rule that selects a site, whatever its level, or NULL. */
const struct kspan_rule *kspan_rules_find(const struct list_head *rules,
					  const struct kspan_names *site);

void kspan_rules_clear(struct list_head *rules);

#endif /* KSPAN_KMOD_RULE_H */
