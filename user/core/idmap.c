// SPDX-License-Identifier: GPL-2.0
#include "core/idmap.h"

#include <errno.h>
#include <stdlib.h>

static int grow(struct kspan_idmap *map)
{
	struct kspan_idmap grown = { .len = map->len, .bits = map->room ? map->bits + 1 : 6 };

	grown.room = 1U << grown.bits;
	grown.slots = calloc(grown.room, sizeof(*grown.slots));
	if (!grown.slots)
		return -ENOMEM;
	for (uint32_t i = 0; i < map->room; i++)
		if (map->slots[i].is_used)
			*kspan_idmap_slot(&grown, map->slots[i].id) = map->slots[i];
	free(map->slots);
	*map = grown;
	return 0;
}

int kspan_idmap_put(struct kspan_idmap *map, uint32_t id, void *item)
{
	if (!map->room || !kspan_idmap_slot(map, id)->is_used) {
		if (2 * map->len == map->room && grow(map))
			return -ENOMEM;
		map->len++;
	}
	*kspan_idmap_slot(map, id) = (struct kspan_idmap_slot){ item, id, true };
	return 0;
}

void *kspan_idmap_provide(struct kspan_idmap *map, uint32_t id, size_t bytes)
{
	void *item = kspan_idmap_get(map, id);

	if (item)
		return item;
	item = calloc(1, bytes);
	if (item && !kspan_idmap_put(map, id, item))
		return item;
	free(item);
	return NULL;
}

void kspan_idmap_clear(struct kspan_idmap *map, void (*destroy)(void *item))
{
	for (uint32_t i = 0; destroy && i < map->room; i++)
		if (map->slots[i].item)
			destroy(map->slots[i].item);
	free(map->slots);
	*map = (struct kspan_idmap){ 0 };
}
