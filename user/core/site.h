/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_CORE_SITE_H
#define KSPAN_CORE_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/kspan.h>

#include "core/tags.h"

/* Its four names are never NULL. They are untrusted, and must be escaped before they are shown. */
struct kspan_site_info {
	const char *module;
	const char *label;
	const char *file;
	const char *function;
	uint64_t in_flight;		/* KSPAN_KIND_TIMER only */
	uint32_t id;
	uint32_t line;
	uint16_t flags;			/* KSPAN_SITE_* */
	uint8_t kind;			/* enum kspan_site_kind */
	uint8_t detail;
	uint8_t log_type;		/* enum kspan_log_type */
	uint64_t unlisted;		/* timers in flight that a full table could not list */
	const struct kspan_tags *row;	/* if it stands for one row of its site; see flatten.h */
	/* kspan_source_sum() of a scope's file as it was built, or 0. */
	uint32_t source_sum;

	/* These are of a stage's scope. For any other site they are 0 and NULL. */
	uint32_t parent;
	uint32_t scope_line;
	const char *scope_label;
};

/* Returns a copy with its own strings, all in one block for free(), or NULL if memory runs out. */
struct kspan_site_info *kspan_site_copy(const struct kspan_site_info *site);

bool kspan_site_matches(const struct kspan_site_info *site, const struct kspan_rule *rule);

static inline bool kspan_site_is_log(const struct kspan_site_info *site)
{
	return site->kind == KSPAN_KIND_LOG;
}

/* A probe has no file, line or detail. */
static inline bool kspan_site_is_probe(const struct kspan_site_info *site)
{
	return site->kind == KSPAN_KIND_PROBE;
}

static inline bool kspan_site_is_stage(const struct kspan_site_info *site)
{
	return site->scope_label;
}

/* Whether the two differ only in their state, given that they have one id. */
bool kspan_site_is_same_build(const struct kspan_site_info *a, const struct kspan_site_info *b);

#define KSPAN_PLACE_BYTES (KSPAN_NAME_BYTES + 16)

/* Writes "FILE:LINE", or "-" for a probe, and returns @text. */
const char *kspan_site_place(const struct kspan_site_info *site, char *text, size_t bytes);

#define KSPAN_TITLE_BYTES (3 * KSPAN_NAME_BYTES + KSPAN_TAGS_TEXT_BYTES + 12)

/* Writes "LABEL", or "SCOPE > LABEL" for a stage, and returns @text. */
const char *kspan_site_name(const struct kspan_site_info *site, char *text, size_t bytes);

/* Writes "MODULE:" and that, with its row after that if it has one, and returns @text. */
const char *kspan_site_title(const struct kspan_site_info *site, char *text, size_t bytes);

/* "debug", "info", "warn", "error", "event", "op" or "unknown"; NULL unless it is a log site. */
const char *kspan_site_level_name(const struct kspan_site_info *site);

/* "scope", "timer", "between", "accum", "log", "probe", "stage", or else "unknown". */
const char *kspan_site_kind_name(const struct kspan_site_info *site);

/* "on", "off", "unloaded" or "refused". */
const char *kspan_site_state_name(const struct kspan_site_info *site);

/* Total orders, with results as for qsort(): by module and label, or by module, file and line. */
int kspan_site_compare_name(const struct kspan_site_info *a, const struct kspan_site_info *b);
int kspan_site_compare_place(const struct kspan_site_info *a, const struct kspan_site_info *b);

#endif /* KSPAN_CORE_SITE_H */
