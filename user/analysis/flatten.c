// SPDX-License-Identifier: GPL-2.0
#include "analysis/flatten.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The module's ids lie below 2^31, and the probes' just above. */
#define FIRST_ID 0xc0000000U

struct row_id {
	uint64_t key;
	uint32_t id;
};

static int compare_ids(const void *left, const void *right)
{
	const struct row_id *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

/* Returns 0 if memory runs out. */
static uint32_t id_of(struct kspan_flattener *flattener, const struct kspan_site_info *site)
{
	const struct row_id wanted = {
		(uint64_t)site->id << 32 | site->row->serial, FIRST_ID + flattener->nr_ids
	};
	struct row_id **found = tfind(&wanted, &flattener->ids, compare_ids), *kept;

	if (found)
		return (*found)->id;
	kept = malloc(sizeof(*kept));
	if (!kept ||
	    !tsearch(memcpy(kept, &wanted, sizeof(wanted)), &flattener->ids, compare_ids)) {
		free(kept);
		return 0;
	}
	flattener->nr_ids++;
	return wanted.id;
}

static const struct kspan_tags *row_of(const struct kspan_summary *summary,
				       const struct kspan_part *part)
{
	struct kspan_tag items[KSPAN_SET_TAGS];
	char key[KSPAN_PART_KEY_BYTES];
	size_t len = 0;

	if (part->kind == KSPAN_PART_OTHER)
		return &kspan_other_tags;
	if (part->kind != KSPAN_PART_TAGS) {
		items[0].name = kspan_group_by_name(summary->by);
		items[0].value = part->kind == KSPAN_PART_TASK ? part->comm :
				 part->kind == KSPAN_PART_NO_VALUE ? "-" :
								     kspan_part_key(part, key);
		return kspan_tags_make(items, 1);
	}

	for (; len < summary->query->nr_names; len++) {
		items[len].name = summary->query->names[len];
		items[len].value = kspan_tags_value(part->tags, items[len].name) ?: "-";
	}
	snprintf(key, sizeof(key), "%" PRIu64, part->key);
	if (summary->query->adds_cpu)
		items[len++] = (struct kspan_tag){ "cpu", key };
	return kspan_tags_make(items, len);
}

static int add(struct kspan_summary *flat, const struct kspan_site_info *site,
	       const struct kspan_stats *stats)
{
	int err = kspan_summary_add(flat, &(struct kspan_event){ KSPAN_EVENT_SITE, .site = *site });
	struct kspan_entry *entry = kspan_idmap_get(&flat->by_id, site->id);

	return err ? err : kspan_stats_merge(&entry->stats, stats);
}

int kspan_flatten(struct kspan_flattener *flattener, const struct kspan_summary *summary,
		  struct kspan_summary *flat)
{
	int err = 0;

	for (size_t i = 0; i < summary->nr_entries && !err; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		err = add(flat, entry->site, &entry->stats);
		for (size_t j = 0; j < kspan_entry_telling_parts(summary, entry) && !err; j++) {
			struct kspan_site_info site = *entry->site;

			if (entry->parts[j].kind == KSPAN_PART_UNSEEN)
				continue;
			site.row = row_of(summary, &entry->parts[j]);
			site.id = id_of(flattener, &site);
			err = site.id ? add(flat, &site, &entry->parts[j].stats) : -ENOMEM;
		}
	}
	return err;
}

void kspan_flattener_clear(struct kspan_flattener *flattener)
{
	tdestroy(flattener->ids, free);
	*flattener = (struct kspan_flattener){ 0 };
}
