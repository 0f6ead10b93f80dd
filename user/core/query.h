/* SPDX-License-Identifier: GPL-2.0 */
/* What --by and --where ask of spans. A zeroed query asks nothing, and so does NULL. */
#ifndef KSPAN_CORE_QUERY_H
#define KSPAN_CORE_QUERY_H

#include "core/event.h"

#define KSPAN_MAX_CONDITIONS 64

enum kspan_subject {
	KSPAN_SUBJECT_TAG,
	KSPAN_SUBJECT_CPU,
	KSPAN_SUBJECT_CONTEXT,		/* from here on, the statistics cannot tell */
	KSPAN_SUBJECT_TASK,
};

struct kspan_condition {
	enum kspan_subject subject;
	char name[KSPAN_TAG_BYTES];
	char glob[KSPAN_NAME_BYTES];
	bool excludes;			/* it was written with != */
};

/*
 * Of the conditions on one name, a span must meet any that has = and all that have !=. It must do
 * so for every name. A tag that it lacks matches no glob.
 */
struct kspan_query {
	char names[KSPAN_MAX_TAGS][KSPAN_TAG_BYTES];	/* the tags to make rows by */
	size_t nr_names;
	bool is_by_every_tag;		/* and not by @names */
	bool adds_cpu;			/* each of those rows is of one CPU */
	struct kspan_condition conditions[KSPAN_MAX_CONDITIONS];
	size_t nr_conditions;
};

/* Whether any condition is on that subject. */
bool kspan_query_asks_of(const struct kspan_query *query, enum kspan_subject subject);

static inline bool kspan_query_narrows(const struct kspan_query *query)
{
	return query && query->nr_conditions;
}

static inline bool kspan_query_needs_spans(const struct kspan_query *query)
{
	return kspan_query_asks_of(query, KSPAN_SUBJECT_CONTEXT) ||
	       kspan_query_asks_of(query, KSPAN_SUBJECT_TASK);
}

/**
 * kspan_query_admits() - Tell whether something meets the conditions.
 * @query: has some
 * @tags: its tags. If those are &kspan_other_tags, it meets no condition on a tag.
 * @place: has its CPU and context
 * @owner: has its task, unless that is in an interrupt
 */
bool kspan_query_admits(const struct kspan_query *query, const struct kspan_tags *tags,
			const struct kspan_writer *place, const struct kspan_writer *owner);

/* Those of @tags that the rows are by. */
const struct kspan_tags *kspan_query_row(const struct kspan_query *query,
					 const struct kspan_tags *tags);

#endif /* KSPAN_CORE_QUERY_H */
