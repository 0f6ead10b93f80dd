// SPDX-License-Identifier: GPL-2.0
#include "core/query.h"

#include <stdio.h>

#include <uapi/kspan_match.h>

bool kspan_query_asks_of(const struct kspan_query *query, enum kspan_subject subject)
{
	for (size_t i = 0; query && i < query->nr_conditions; i++)
		if (query->conditions[i].subject == subject)
			return true;
	return false;
}

/* A task goes by its name, by its tid, or by both as they are printed. */
static bool matches_task(const char *glob, const struct kspan_writer *task)
{
	char text[KSPAN_COMM_BYTES + 16];
	int len = snprintf(text, sizeof(text), "%s/", task->comm);

	if (task->context != KSPAN_CONTEXT_TASK)
		return false;
	snprintf(text + len, sizeof(text) - len, "%u", task->tid);
	if (!glob[strspn(glob, "0123456789")] && !strcmp(glob, text + len))
		return true;
	return kspan_glob_match(glob, task->comm) ||
	       (strchr(glob, '/') && kspan_glob_match(glob, text));
}

static bool matches(const struct kspan_condition *condition, const struct kspan_tags *tags,
		    const struct kspan_writer *place, const struct kspan_writer *owner)
{
	const char *value = NULL;
	char cpu[8];

	switch (condition->subject) {
	case KSPAN_SUBJECT_TAG:
		value = kspan_tags_value(tags, condition->name);
		break;
	case KSPAN_SUBJECT_CPU:
		snprintf(cpu, sizeof(cpu), "%u", place->cpu);
		value = cpu;
		break;
	case KSPAN_SUBJECT_CONTEXT:
		value = kspan_context_name(place->context);
		break;
	case KSPAN_SUBJECT_TASK:
		return matches_task(condition->glob, owner);
	}
	return value && kspan_glob_match(condition->glob, value);
}

bool kspan_query_admits(const struct kspan_query *query, const struct kspan_tags *tags,
			const struct kspan_writer *place, const struct kspan_writer *owner)
{
	const struct kspan_condition *all = query->conditions, *end = all + query->nr_conditions;

	for (const struct kspan_condition *one = all; one < end; one++) {
		bool is_met = matches(one, tags, place, owner) != one->excludes;

		if (one->subject == KSPAN_SUBJECT_TAG && tags == &kspan_other_tags)
			return false;
		for (const struct kspan_condition *other = all;
		     other < end && !is_met && !one->excludes; other++)
			is_met = other != one && !other->excludes &&
				 !strcmp(other->name, one->name) &&
				 matches(other, tags, place, owner);
		if (!is_met)
			return false;
	}
	return true;
}

const struct kspan_tags *kspan_query_row(const struct kspan_query *query,
					 const struct kspan_tags *tags)
{
	struct kspan_tag items[KSPAN_MAX_TAGS];
	size_t len = 0;

	if (query->is_by_every_tag)
		return tags;
	for (size_t i = 0; i < query->nr_names; i++) {
		items[len] = (struct kspan_tag){ query->names[i],
						 kspan_tags_value(tags, query->names[i]) };
		len += !!items[len].value;
	}
	return !tags || len == tags->len ? tags : kspan_tags_make(items, len);
}
