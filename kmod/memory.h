/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The account of what sites' counters take, and its limit. The account has their
 * banks, their totals and each run's totals. The limit only keeps a site from
 * getting its banks: one that has them always gets its totals, and stays exact.
 */
#ifndef KSPAN_KMOD_MEMORY_H
#define KSPAN_KMOD_MEMORY_H

#include <linux/types.h>
#include <uapi/kspan.h>

/*
 * As kvzalloc(), except that it never compacts memory to find adjacent pages, which would
 * disturb the machine just as it is measured. Free it with kvfree().
 */
void *kspan_zalloc_gently(size_t bytes);

void kspan_memory_init(void);
void kspan_memory_exit(void);

/* The answer holds for as long as the caller keeps kspan_lock. */
bool kspan_memory_has_room(size_t bytes);
bool kspan_memory_has_room_to_spare(size_t bytes);	/* within half of the limit */

void kspan_memory_charge(size_t bytes);
void kspan_memory_uncharge(size_t bytes);

unsigned int kspan_memory_limit_mb(void);

/* Fills in memory_bytes and memory_limit_bytes. */
void kspan_memory_describe(struct kspan_info *info);

#endif /* KSPAN_KMOD_MEMORY_H */
