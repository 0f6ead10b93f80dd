// SPDX-License-Identifier: GPL-2.0
#include "core/tags.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kept {
	struct kspan_tags tags;
	struct kept *older;
	char strings[];
};

const struct kspan_tags kspan_other_tags = { .serial = UINT32_MAX };

static void *sets;			/* a tree of tsearch()'s */
static struct kept *newest;

static int compare_strings(const char *a, const char *b)
{
	return strncmp(a, b, KSPAN_TAG_BYTES - 1);
}

static int compare_tags(const void *left, const void *right)
{
	const struct kspan_tag *a = left, *b = right;

	return compare_strings(a->name, b->name) ?: compare_strings(a->value, b->value);
}

static int compare_sets(const void *left, const void *right)
{
	const struct kspan_tags *a = left, *b = right;
	int order = 0;

	for (size_t i = 0; i < a->len && i < b->len && !order; i++)
		order = compare_tags(&a->items[i], &b->items[i]);
	return order ?: (a->len > b->len) - (a->len < b->len);
}

int kspan_tags_compare(const struct kspan_tags *a, const struct kspan_tags *b)
{
	if (!a || !b)
		return !b - !a;
	if (a == &kspan_other_tags || b == &kspan_other_tags)
		return (a == &kspan_other_tags) - (b == &kspan_other_tags);
	return compare_sets(a, b);
}

static const char *append(char **at, const char *text)
{
	const char *copy = *at;

	*at = mempcpy(*at, text, strnlen(text, KSPAN_TAG_BYTES - 1));
	*(*at)++ = '\0';
	return copy;
}

static const struct kspan_tags *keep(const struct kspan_tags *wanted)
{
	uint32_t serial = newest ? newest->tags.serial + 1 : 1;
	size_t bytes = 0;
	struct kept *kept;
	char *at;

	for (size_t i = 0; i < wanted->len; i++)
		bytes += strlen(wanted->items[i].name) + strlen(wanted->items[i].value) + 2;
	kept = serial > KSPAN_MAX_TAG_SETS ? NULL : malloc(sizeof(*kept) + bytes);
	if (!kept)
		return &kspan_other_tags;

	*kept = (struct kept){ { .serial = serial, .len = wanted->len }, newest };
	at = kept->strings;
	for (size_t i = 0; i < wanted->len; i++) {
		kept->tags.items[i].name = append(&at, wanted->items[i].name);
		kept->tags.items[i].value = append(&at, wanted->items[i].value);
	}
	if (!tsearch(&kept->tags, &sets, compare_sets)) {
		free(kept);
		return &kspan_other_tags;
	}
	newest = kept;
	return &kept->tags;
}

const struct kspan_tags *kspan_tags_make(const struct kspan_tag *items, size_t len)
{
	struct kspan_tags wanted = { .len = len };
	void **found;

	if (!len)
		return NULL;
	qsort(memcpy(wanted.items, items, len * sizeof(*items)), len, sizeof(*items), compare_tags);
	found = tfind(&wanted, &sets, compare_sets);
	return found ? *found : keep(&wanted);
}

const char *kspan_tags_value(const struct kspan_tags *tags, const char *name)
{
	for (size_t i = 0; tags && i < tags->len; i++)
		if (!strcmp(tags->items[i].name, name))
			return tags->items[i].value;
	return NULL;
}

const char *kspan_tags_text(const struct kspan_tags *tags, char text[KSPAN_TAGS_TEXT_BYTES])
{
	int len = snprintf(text, KSPAN_TAGS_TEXT_BYTES, "%s",
			   tags == &kspan_other_tags ? "(other)" : "");

	for (size_t i = 0; tags && i < tags->len; i++)
		len += snprintf(text + len, KSPAN_TAGS_TEXT_BYTES - len, "%s%s=%s", i ? "," : "",
				tags->items[i].name, tags->items[i].value);
	return text;
}

void kspan_tags_visit(void (*visit)(const struct kspan_tag *tag, void *self), void *self)
{
	for (const struct kept *kept = newest; kept; kept = kept->older)
		for (size_t i = 0; i < kept->tags.len; i++)
			visit(&kept->tags.items[i], self);
}
