/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from a site's id, which may be any 32-bit number, to a pointer. */
#ifndef KSPAN_CORE_IDMAP_H
#define KSPAN_CORE_IDMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A slot in a table of 2^@bits. */
static inline uint32_t kspan_key_hash(uint64_t key, unsigned int bits)
{
	return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

struct kspan_idmap_slot {
	void *item;			/* or NULL */
	uint32_t id;
	bool is_used;
};

/* A zeroed map is empty. To visit every item, look at each of the @room slots. */
struct kspan_idmap {
	struct kspan_idmap_slot *slots;
	uint32_t room;			/* 2^@bits, and at least twice @len */
	uint32_t len;
	unsigned int bits;
};

/* Returns the slot that has @id, or the unused one where it belongs. The map must have slots. */
static inline struct kspan_idmap_slot *kspan_idmap_slot(const struct kspan_idmap *map, uint32_t id)
{
	uint32_t at = kspan_key_hash(id, map->bits);

	while (map->slots[at].id != id && map->slots[at].is_used)
		at = (at + 1) & (map->room - 1);
	return &map->slots[at];
}

static inline void *kspan_idmap_get(const struct kspan_idmap *map, uint32_t id)
{
	return map->room ? kspan_idmap_slot(map, id)->item : NULL;
}

/* Returns 0 or -ENOMEM. Replacing an item, even by NULL, cannot fail. */
int kspan_idmap_put(struct kspan_idmap *map, uint32_t id, void *item);

/* Returns the item for @id, which is @bytes of zeroes if it is new; or NULL if memory runs out. */
void *kspan_idmap_provide(struct kspan_idmap *map, uint32_t id, size_t bytes);

/* Passes each item to @destroy, unless that is NULL, and leaves the map empty. */
void kspan_idmap_clear(struct kspan_idmap *map, void (*destroy)(void *item));

#endif /* KSPAN_CORE_IDMAP_H */
