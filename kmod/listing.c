// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "listing.h"
#include "memory.h"
#include "tags.h"

void *kspan_listing_append(struct kspan_listing *listing, size_t bytes)
{
	if (listing->bytes + bytes > listing->room) {
		size_t room = max3(2 * listing->room, listing->bytes + bytes, (size_t)SZ_16K);
		void *records = kspan_zalloc_gently(room);

		if (!records)
			return NULL;
		if (listing->bytes)
			memcpy(records, listing->records, listing->bytes);
		kvfree(listing->records);
		listing->records = records;
		listing->room = room;
	}
	listing->bytes += bytes;
	return listing->records + listing->bytes - bytes;
}

int kspan_listing_tags(struct kspan_listing *listing, u32 *id)
{
	const u32 mask = kspan_tags()->mask;
	struct kspan_tags_rec *record;

	*id = kspan_tags_still(*id);
	if (!*id || *id == KSPAN_TAGS_OTHER)
		return 0;
	if (!listing->tags_told)
		listing->tags_told = kspan_zalloc_gently(BITS_TO_LONGS(mask + 1) * sizeof(long));
	if (!listing->tags_told)
		return -ENOMEM;
	if (__test_and_set_bit(*id & mask, listing->tags_told))
		return 0;
	record = kspan_listing_append(listing, kspan_tags_encode(NULL, *id));
	if (record)
		kspan_tags_encode(record, *id);
	return record ? 0 : -ENOMEM;
}

void kspan_listing_clear(struct kspan_listing *listing)
{
	kvfree(listing->records);
	kvfree(listing->tags_told);
	*listing = (struct kspan_listing){};
}
