/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets of tags. Each is kept once and for as long as the program runs, so two are equal if their
 * addresses are, and an event can point to one. The empty set is NULL.
 * Only one thread may make them.
 */
#ifndef KSPAN_CORE_TAGS_H
#define KSPAN_CORE_TAGS_H

#include <stddef.h>
#include <stdint.h>

#include <uapi/kspan.h>

/* A row of a table can have a CPU besides a span's tags. */
#define KSPAN_SET_TAGS		(KSPAN_MAX_TAGS + 1)
#define KSPAN_TAGS_TEXT_BYTES	((size_t)2 * KSPAN_SET_TAGS * KSPAN_TAG_BYTES)
#define KSPAN_MAX_TAG_SETS	(1 << 20)

/* Both strings are untrusted, and must be escaped before they are shown. */
struct kspan_tag {
	const char *name;
	const char *value;
};

struct kspan_tags {
	uint32_t serial;		/* from 1, in the order in which the sets were made */
	uint32_t len;
	struct kspan_tag items[KSPAN_SET_TAGS];	/* in order of name */
};

/* Stands for tags that are not known, since there was no room for them. It has no items. */
extern const struct kspan_tags kspan_other_tags;

/*
 * Returns the set of at most KSPAN_SET_TAGS @items, whose strings are cut to fit KSPAN_TAG_BYTES.
 * That is &kspan_other_tags once there are KSPAN_MAX_TAG_SETS sets, or if memory runs out.
 */
const struct kspan_tags *kspan_tags_make(const struct kspan_tag *items, size_t len);

/* Returns NULL if @tags has none of that name. */
const char *kspan_tags_value(const struct kspan_tags *tags, const char *name);

/* A total order by name and value, with results as for qsort(). No tags come first. */
int kspan_tags_compare(const struct kspan_tags *a, const struct kspan_tags *b);

/* Writes "dev=vda,op=read", "(other)" or "", and returns @text. */
const char *kspan_tags_text(const struct kspan_tags *tags, char text[KSPAN_TAGS_TEXT_BYTES]);

/* Calls @visit with each tag of each set that has been made. */
void kspan_tags_visit(void (*visit)(const struct kspan_tag *tag, void *self), void *self);

#endif /* KSPAN_CORE_TAGS_H */
