/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Combinations of tags. A timer's handle has its site's token, and above that the id of its
 * combination, so a span's tags are one number from its first tag to the reader.
 *
 * A combination is a parent and one more tag. tags.c finds or makes them in any context, in a
 * table that is allocated beforehand. Their spans are counted in cells.h's shared table until they
 * are busy. combinations.c does the rest, under kspan_lock: it gives banks to those that are busy,
 * folds those banks at a cut, and frees the longest idle when the table is filling up.
 */
#ifndef KSPAN_KMOD_TAGS_H
#define KSPAN_KMOD_TAGS_H

#include <kspan.h>

#include "bank.h"

/* It is padded with zeros. */
union kspan_tag_value {
	u64 words[KSPAN_TAG_BYTES / sizeof(u64)];
	char text[KSPAN_TAG_BYTES];
};

struct kspan_series;

struct kspan_combination {
	/* A lookup reads these. All but the first are constant while it is in a chain. */
	struct kspan_combination *next;
	u64 key;			/* the sum of @parent and @tag, to save a comparison */
	u64 handle;			/* its id is its place, below a count of uses */
	union kspan_tag_value value;

	struct kspan_bank __percpu *banks[2];	/* by its site's side; NULL if not busy */
	const struct kspan_series *busy_series;	/* its site's, while it has them; or NULL */
	u64 parent;			/* the handle that this tag was added to */
	u64 tag;			/* the id of the tag's descriptor */
	u32 id;				/* as in @handle, but 0 once it is going or free */
	atomic_t children;		/* or -1 if it may have none, since it is going or free */
	bool is_chained;
	u32 announced_to;		/* the serial of the last stream to be told of it */
	char name[KSPAN_TAG_BYTES];
	char shown[KSPAN_TAG_BYTES];	/* the value as text */
	unsigned long active_at;	/* in jiffies: when made, or last found in use */
};

struct kspan_tag_table {
	u32 mask;			/* one less than the number of places */
	struct kspan_combination *places;
	unsigned long *taken;		/* a bit for each place */
	atomic_t nr_taken;
	u32 next_place;			/* where to look for a free one */
	u32 nr_kept;			/* this many stay, however long they are idle */
};

/* Until a driver that has tags is timed, this is a table with no room. It is never NULL. */
extern struct kspan_tag_table *kspan_tag_table;

/* The heads of the chains by which combinations are found; or NULL until there is a table. */
#define KSPAN_CHAIN_BITS 16
extern struct kspan_combination **kspan_tag_chains;

static __always_inline struct kspan_tag_table *kspan_tags(void)
{
	/* The address orders what we read through it. Pairs with kspan_combinations_provide(). */
	return READ_ONCE(kspan_tag_table);
}

static __always_inline u32 kspan_handle_tags(u64 handle)
{
	return upper_32_bits(handle);
}

/* The place of an id that is known to be in use. */
static __always_inline struct kspan_combination *kspan_combination_at(u32 id)
{
	const struct kspan_tag_table *table = kspan_tags();

	return &table->places[id & table->mask];
}

/* Context: Preemption disabled. Returns NULL unless a handle that has tags is still good. */
static __always_inline struct kspan_combination *kspan_combination_of(u64 handle)
{
	struct kspan_combination *combination = kspan_combination_at(kspan_handle_tags(handle));

	if (unlikely(READ_ONCE(combination->id) != kspan_handle_tags(handle)))
		return NULL;
	return likely(data_race(combination->handle) == handle) ? combination : NULL;
}

/* Context: The same, or kspan_lock held. Returns @id, or KSPAN_TAGS_OTHER if that has gone. */
static inline u32 kspan_tags_still(u32 id)
{
	return !id || READ_ONCE(kspan_combination_at(id)->id) == id ? id : KSPAN_TAGS_OTHER;
}

/* Returns NULL for the first tag of a span. */
static inline struct kspan_combination *kspan_combination_parent(const struct kspan_combination *of)
{
	u32 id = kspan_handle_tags(of->parent);

	return id ? kspan_combination_at(id) : NULL;
}

/* Fills @path with @last's tags, in the order in which they were given. Returns how many. */
unsigned int kspan_combination_path(const struct kspan_combination *last,
				    const struct kspan_combination *path[KSPAN_MAX_TAGS]);

struct kspan_combination **kspan_combination_chain(const struct kspan_combination *combination);

/* Gives a driver's descriptor its id, as the driver is loaded. */
void kspan_tag_identify(struct kspan_tag_desc *tag);

/* No TAGS record, and no text from kspan_tags_format(), is longer. */
#define KSPAN_TAGS_REC_BYTES (sizeof(struct kspan_tags_rec) + 2 * KSPAN_MAX_TAGS * KSPAN_TAG_BYTES)

/* Writes all of a TAGS record, unless @to is NULL. Returns the record's size. */
size_t kspan_tags_encode(struct kspan_tags_rec *to, u32 id);

/* Context: Any. Writes "dev=vda,op=read", "(other)", or "" for the id 0. */
void kspan_tags_format(char *to, u32 id);

#endif /* KSPAN_KMOD_TAGS_H */
