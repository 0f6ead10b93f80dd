/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* Selectors and rules. The module and its readers share this, so that they always agree. */
#ifndef _UAPI_KSPAN_MATCH_H
#define _UAPI_KSPAN_MATCH_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/string.h>
#else
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#endif

#include "kspan.h"

/* What a rule can ask about a site. */
struct kspan_names {
	const char *module;
	const char *label;
	const char *file;
	const char *function;
	__u32 line;
	__u8 detail;
	__u8 log_type;		/* enum kspan_log_type */
	/* A stage goes by its scope's label and line. For any other site the first is NULL. */
	const char *scope_label;
	__u32 scope_line;
};

/* Steps over one UTF-8 character. */
static inline const char *kspan_glob_next(const char *text)
{
	do {
		text++;
	} while ((*text & 0xc0) == 0x80);
	return text;
}

/*
 * '*' matches any run of characters, '?' any one, and '\' makes the next plain.
 * Only the latest star is ever retried, so the time is at most the product of
 * the two lengths.
 */
static inline bool kspan_glob_match(const char *glob, const char *text)
{
	const char *after_star = NULL, *retry = NULL;

	while (*text) {
		const char *plain = glob[0] == '\\' && glob[1] ? glob + 1 : glob;

		if (*glob == '*') {
			after_star = ++glob;
			retry = text;
		} else if (*glob == '?') {
			glob++;
			text = kspan_glob_next(text);
		} else if (*plain == *text) {
			glob = plain + 1;
			text++;
		} else if (after_star) {
			glob = after_star;
			retry = kspan_glob_next(retry);
			text = retry;
		} else {
			return false;
		}
	}
	return !glob[strspn(glob, "*")];
}

/* A file's glob may leave out leading directories. */
static inline bool kspan_glob_match_file(const char *glob, const char *file)
{
	while (!kspan_glob_match(glob, file)) {
		file = strchr(file, '/');
		if (!file)
			return false;
		file++;
	}
	return true;
}

/* The highest level at which a type of line passes. */
static inline __u8 kspan_log_type_level(__u8 log_type)
{
	if (log_type == KSPAN_LOG_STATE || log_type == KSPAN_LOG_ALLOC)
		return KSPAN_LEVEL_INFO;
	return log_type < KSPAN_LOG_ERROR ? log_type : KSPAN_LEVEL_ERROR;
}

/*
 * Whether a rule speaks of a site. For a log site the level then decides. A level
 * is for a whole module, so a rule that sets one ignores a log site's label.
 */
static inline bool kspan_rule_match(const struct kspan_rule *rule, const struct kspan_names *site)
{
	bool any_label = !*rule->label || (site->log_type && rule->log_level);
	const char *label = site->scope_label ? site->scope_label : site->label;

	return site->detail <= rule->max_detail &&
	       (!rule->line || rule->line == (site->scope_label ? site->scope_line : site->line)) &&
	       (!*rule->module || kspan_glob_match(rule->module, site->module)) &&
	       (any_label || kspan_glob_match(rule->label, label)) &&
	       (!*rule->file || kspan_glob_match_file(rule->file, site->file)) &&
	       (!*rule->function || kspan_glob_match(rule->function, site->function));
}

/* Makes the rule that matches every site. */
static inline void kspan_rule_init(struct kspan_rule *rule)
{
	memset(rule, 0, sizeof(*rule));
	rule->max_detail = KSPAN_DETAIL_ALL;
}

/*
 * Sets a rule's module and label from MODULE[:LABEL]. As with modprobe, '-' in
 * the module is '_', and ".ko" may follow it. Returns -EINVAL for an empty part
 * or a '\' with nothing after it, and -ENAMETOOLONG for a part that does not fit.
 */
static inline int kspan_rule_select(struct kspan_rule *rule, const char *selector)
{
	size_t module_len = strcspn(selector, ":"), label_len = 0, suffix_len = 3, i;
	const char *label = selector + module_len;

	for (i = 0; selector[i]; i++) {
		if (selector[i] != '\\')
			continue;
		if (!selector[++i] || i == module_len)
			return -EINVAL;
		if (i + 3 == module_len)
			suffix_len++;	/* In "\.ko", the '\' goes with its dot. */
	}
	if (*label) {
		label_len = strlen(++label);
		if (!label_len)
			return -EINVAL;
	}
	if (module_len > 3 && !memcmp(selector + module_len - 3, ".ko", 3))
		module_len -= suffix_len;
	if (!module_len)
		return -EINVAL;
	if (module_len >= sizeof(rule->module) || label_len >= sizeof(rule->label))
		return -ENAMETOOLONG;

	memset(rule->module, 0, sizeof(rule->module));
	memset(rule->label, 0, sizeof(rule->label));
	for (i = 0; i < module_len; i++)
		rule->module[i] = (char)(selector[i] == '-' ? '_' : selector[i]);
	memcpy(rule->label, label, label_len);
	return 0;
}

#endif /* _UAPI_KSPAN_MATCH_H */
