/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a snapshot whose size is not known beforehand. All of it needs kspan_lock. */
#ifndef KSPAN_KMOD_LISTING_H
#define KSPAN_KMOD_LISTING_H

#include <linux/types.h>

struct kspan_run;

/* A zeroed structure is empty. */
struct kspan_listing {
	void *records;
	size_t bytes;
	size_t room;
	unsigned long *tags_told;	/* a bit for each combination */
};

/* Returns zeroed room for @bytes more, or NULL. What was there may move. */
void *kspan_listing_append(struct kspan_listing *listing, size_t bytes);

/* Adds the TAGS for *@id, unless it has it. One that has gone becomes KSPAN_TAGS_OTHER. */
int kspan_listing_tags(struct kspan_listing *listing, u32 *id);

void kspan_listing_clear(struct kspan_listing *listing);

/*
 * In pending.c: adds what had begun by @now and has not ended, for @run's sites, or with no run for
 * those that are on. Returns 0 or -ENOMEM.
 */
int kspan_list_pending(struct kspan_listing *listing, const struct kspan_run *run, u64 now);

/*
 * In box_list.c: adds what the flight recorder has. Returns 0, -ENOMEM, or -ENODATA if it is off.
 */
int kspan_list_boxes(struct kspan_listing *listing);

#endif /* KSPAN_KMOD_LISTING_H */
