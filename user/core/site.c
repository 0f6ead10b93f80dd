// SPDX-License-Identifier: GPL-2.0
#include "core/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_match.h>

#include "core/macros.h"

static const char *append(char **at, const char *text)
{
	size_t bytes = strlen(text) + 1;
	const char *copy = memcpy(*at, text, bytes);

	*at += bytes;
	return copy;
}

struct kspan_site_info *kspan_site_copy(const struct kspan_site_info *site)
{
	size_t bytes = strlen(site->module) + strlen(site->label) + strlen(site->file) +
		       strlen(site->function) + strlen(site->scope_label ?: "") + 5;
	struct kspan_site_info *copy = malloc(sizeof(*copy) + bytes);
	char *at;

	if (!copy)
		return NULL;
	at = (char *)(copy + 1);
	*copy = *site;
	copy->module = append(&at, site->module);
	copy->label = append(&at, site->label);
	copy->file = append(&at, site->file);
	copy->function = append(&at, site->function);
	copy->scope_label = site->scope_label ? append(&at, site->scope_label) : NULL;
	return copy;
}

bool kspan_site_is_same_build(const struct kspan_site_info *a, const struct kspan_site_info *b)
{
	return a->parent == b->parent && a->source_sum == b->source_sum &&
	       !strcmp(a->function, b->function);
}

bool kspan_site_matches(const struct kspan_site_info *site, const struct kspan_rule *rule)
{
	const struct kspan_names names = {
		.module = site->module,
		.label = site->label,
		.file = site->file,
		.function = site->function,
		.line = site->line,
		.detail = site->detail,
		.log_type = site->log_type,
		.scope_label = site->scope_label,
		.scope_line = site->scope_line,
	};

	return kspan_rule_match(rule, &names);
}

const char *kspan_site_place(const struct kspan_site_info *site, char *text, size_t bytes)
{
	if (kspan_site_is_probe(site))
		snprintf(text, bytes, "-");
	else
		snprintf(text, bytes, "%.*s:%u", KSPAN_NAME_BYTES, site->file, site->line);
	return text;
}

const char *kspan_site_name(const struct kspan_site_info *site, char *text, size_t bytes)
{
	snprintf(text, bytes, "%s%s%s", site->scope_label ?: "", site->scope_label ? " > " : "",
		 site->label);
	return text;
}

const char *kspan_site_title(const struct kspan_site_info *site, char *text, size_t bytes)
{
	char name[2 * KSPAN_NAME_BYTES + 4], row[KSPAN_TAGS_TEXT_BYTES];

	snprintf(text, bytes, "%s:%s%s%s", site->module,
		 kspan_site_name(site, name, sizeof(name)), site->row ? " " : "",
		 kspan_tags_text(site->row, row));
	return text;
}

const char *kspan_site_level_name(const struct kspan_site_info *site)
{
	static const char *const names[] = {
		[KSPAN_LOG_NONE] = "unknown", [KSPAN_LOG_DEBUG] = "debug",
		[KSPAN_LOG_INFO] = "info",    [KSPAN_LOG_WARN] = "warn",
		[KSPAN_LOG_ERROR] = "error",  [KSPAN_LOG_EVENT] = "event",
		[KSPAN_LOG_OP] = "op",	      [KSPAN_LOG_STATE] = "info",
		[KSPAN_LOG_ALLOC] = "info",
	};

	if (!kspan_site_is_log(site))
		return NULL;
	return names[site->log_type < ARRAY_SIZE(names) ? site->log_type : KSPAN_LOG_NONE];
}

const char *kspan_site_kind_name(const struct kspan_site_info *site)
{
	switch (site->kind) {
	case KSPAN_KIND_SCOPE:
		return "scope";
	case KSPAN_KIND_TIMER:
		return "timer";
	case KSPAN_KIND_BETWEEN:
		return "between";
	case KSPAN_KIND_ACCUM:
		return "accum";
	case KSPAN_KIND_LOG:
		return "log";
	case KSPAN_KIND_PROBE:
		return "probe";
	case KSPAN_KIND_STAGE:
		return "stage";
	default:
		return "unknown";
	}
}

const char *kspan_site_state_name(const struct kspan_site_info *site)
{
	if (!(site->flags & KSPAN_SITE_LOADED))
		return "unloaded";
	if (site->flags & KSPAN_SITE_REFUSED)
		return "refused";
	return site->flags & KSPAN_SITE_ON ? "on" : "off";
}

int kspan_site_compare_place(const struct kspan_site_info *a, const struct kspan_site_info *b)
{
	int order = strcmp(a->module, b->module);

	if (!order)
		order = strcmp(a->file, b->file);
	if (!order)
		order = (a->line > b->line) - (a->line < b->line);
	if (!order)
		order = kspan_tags_compare(a->row, b->row);
	return order ? order : (a->id > b->id) - (a->id < b->id);
}

int kspan_site_compare_name(const struct kspan_site_info *a, const struct kspan_site_info *b)
{
	int order = strcmp(a->module, b->module);

	if (!order)
		order = strcmp(a->label, b->label);
	return order ? order : kspan_site_compare_place(a, b);
}
