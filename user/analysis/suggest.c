// SPDX-License-Identifier: GPL-2.0
#include "analysis/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include <uapi/kspan_match.h>

/* A shorter string is part of too many others. */
#define LEAST_PART_BYTES 3

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours. Only three rows are needed. */
static unsigned int edits(const char *a, size_t a_len, const char *b, size_t b_len)
{
	unsigned int rows[3][KSPAN_NAME_BYTES] = { 0 };

	for (size_t j = 0; j <= b_len; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_len; i++) {
		const unsigned int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		unsigned int *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_len; j++) {
			row[j] = least(least(above[j], row[j - 1]) + 1,
				       above[j - 1] + !same(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				row[j] = least(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_len % 3][b_len];
}

unsigned int kspan_suggest_distance(const char *typed, const char *name)
{
	size_t typed_len = strlen(typed), name_len = strlen(name);
	unsigned int distance;

	if (typed_len >= KSPAN_NAME_BYTES || name_len >= KSPAN_NAME_BYTES)
		return KSPAN_SUGGEST_FAR;
	distance = edits(typed, typed_len, name, name_len);
	if (distance <= (typed_len > name_len ? typed_len : name_len) / 3 ||
	    (typed_len >= LEAST_PART_BYTES && strcasestr(name, typed)) ||
	    (name_len >= LEAST_PART_BYTES && strcasestr(typed, name)))
		return distance;
	return KSPAN_SUGGEST_FAR;
}

static unsigned int glob_distance(const char *glob, const char *name)
{
	return !*glob || kspan_glob_match(glob, name) ? 0 : kspan_suggest_distance(glob, name);
}

static void forget(struct kspan_suggestions *found, size_t at)
{
	for (found->len--; at < found->len; at++) {
		memcpy(found->selectors[at], found->selectors[at + 1], KSPAN_SELECTOR_BYTES);
		found->distances[at] = found->distances[at + 1];
	}
}

/* Whether the character in these bytes survives a glob, a message and a shell's single quotes. */
static bool can_be_pasted(const char *character, size_t bytes)
{
	unsigned char first = *character;

	if (bytes == 1)
		return first >= ' ' && first <= '~' && first != '\\' && first != '\'';
	return first >= 0xc2 && bytes == 2U + (first >= 0xe0) + (first >= 0xf0);
}

/* Appends as much of @name as fits, with '?' for each character that cannot be pasted. */
static void append_glob(char selector[KSPAN_SELECTOR_BYTES], const char *name)
{
	for (const char *next; *name; name = next) {
		size_t len = strlen(selector);
		bool plain;

		next = kspan_glob_next(name);
		plain = can_be_pasted(name, next - name);
		snprintf(selector + len, KSPAN_SELECTOR_BYTES - len, "%.*s", (int)(next - name),
			 plain ? name : "?");
	}
}

static void offer(struct kspan_suggestions *found, unsigned int distance, const char *module,
		  const char *label)
{
	char selector[KSPAN_SELECTOR_BYTES] = "";
	size_t at;

	if (distance == KSPAN_SUGGEST_FAR)
		return;
	append_glob(selector, module);
	append_glob(selector, *label ? ":" : "");
	append_glob(selector, label);

	/* It competes with itself if it is there, and otherwise with the last of a full list. */
	for (at = 0; at < found->len; at++)
		if (!strcmp(found->selectors[at], selector) || at == KSPAN_SUGGESTIONS - 1)
			break;
	if (at < found->len) {
		if (found->distances[at] <= distance)
			return;
		forget(found, at);
	}

	for (at = found->len++; at && found->distances[at - 1] > distance; at--) {
		memcpy(found->selectors[at], found->selectors[at - 1], KSPAN_SELECTOR_BYTES);
		found->distances[at] = found->distances[at - 1];
	}
	memcpy(found->selectors[at], selector, sizeof(selector));
	found->distances[at] = distance;
}

void kspan_suggest_selectors(const struct kspan_summary *sites, const struct kspan_rule *rule,
			     struct kspan_suggestions *found)
{
	found->len = 0;
	for (size_t i = 0; i < sites->nr_entries; i++) {
		const struct kspan_site_info *site = sites->entries[i]->site;
		unsigned int module = glob_distance(rule->module, site->module), label;
		const char *name = site->scope_label ?: site->label;

		if (!*rule->label) {
			offer(found, module, site->module, "");
			/* A label typed where its module belongs. It comes after any module. */
			label = glob_distance(rule->module, name);
			if (label != KSPAN_SUGGEST_FAR)
				label += KSPAN_NAME_BYTES;
			offer(found, label, site->module, name);
			continue;
		}
		label = glob_distance(rule->label, name);
		/* The right label is worth offering in any module, after those that are near. */
		if (module == KSPAN_SUGGEST_FAR && !strcmp(rule->label, name))
			module = KSPAN_NAME_BYTES;
		if (module != KSPAN_SUGGEST_FAR && label != KSPAN_SUGGEST_FAR)
			offer(found, module + label, site->module, name);
	}
}
