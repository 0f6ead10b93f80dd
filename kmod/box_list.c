// SPDX-License-Identifier: GPL-2.0
/* Turns what the flight recorder has into records, in order of their ends. */
#include <linux/sort.h>

#include "box.h"
#include "decode.h"
#include "listing.h"
#include "site.h"
#include "tokens.h"

struct entry {
	u64 end;
	size_t offset;			/* of its record, among those that were found */
};

struct lister {
	struct kspan_listing *listing;
	struct kspan_listing found;	/* each CPU's records, newest first */
	struct kspan_listing entries;
	struct kspan_mark_rec whole_from;
};

static int add_record(struct lister *lister, struct kspan_kept *kept)
{
	const struct kspan_series *series = kspan_series_of_token(kept->slot.site_id);
	const size_t offset = lister->found.bytes;
	struct entry *entry;
	void *record;

	/* Its driver has gone, and it has been reset since. */
	if (!series)
		return 0;
	record = kspan_listing_append(&lister->found, KSPAN_DECODED_BYTES);
	entry = kspan_listing_append(&lister->entries, sizeof(*entry));
	if (!record || !entry ||
	    (!kspan_kept_is_line(kept) && kspan_listing_tags(lister->listing, &kept->span.tags)))
		return -ENOMEM;
	kept->slot.site_id = series->id;
	*entry = (struct entry){ kspan_kept_end(kept), offset };
	lister->found.bytes = offset + (kspan_kept_is_line(kept) ?
		kspan_decode_log(record, &kept->slot, &kept->log, kept->cpu) :
		kspan_decode_long_span(record, &kept->slot, &kept->span, kept->cpu));
	return 0;
}

static int add_box(struct lister *lister, unsigned int cpu)
{
	struct kspan_box_cursor cursor = kspan_box_visit(cpu);
	struct kspan_mark_rec *mark = &lister->whole_from;
	u64 oldest = kspan_cycles();
	struct kspan_kept kept;
	int err = 0;

	while (!err && kspan_box_previous(&cursor, &kept)) {
		if (kspan_kept_is_timely(&kept))
			oldest = kspan_kept_end(&kept);
		err = add_record(lister, &kept);
		cond_resched();
	}
	if (cursor.was_lapped && (!mark->rec.size || (s64)(oldest - mark->at) > 0))
		*mark = (struct kspan_mark_rec){ { KSPAN_REC_MARK, sizeof(*mark) }, .at = oldest };
	return err;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	cond_resched();
	if (a->end != b->end)
		return (s64)(a->end - b->end) > 0 ? 1 : -1;
	return a->offset < b->offset ? 1 : -1;
}

static int put_in_order(struct lister *lister)
{
	const size_t len = lister->entries.bytes / sizeof(struct entry);
	const size_t mark_bytes = lister->whole_from.rec.size;
	struct entry *entries = lister->entries.records;
	void *to = kspan_listing_append(lister->listing, mark_bytes + lister->found.bytes);
	size_t i;

	if (!to)
		return mark_bytes + len ? -ENOMEM : 0;
	memcpy(to, &lister->whole_from, mark_bytes);
	to += mark_bytes;
	sort(entries, len, sizeof(*entries), compare_entries, NULL);
	for (i = 0; i < len; i++) {
		const void *record = lister->found.records + entries[i].offset;
		const size_t bytes = ((const struct kspan_rec *)record)->size;

		memcpy(to, record, bytes);
		to += bytes;
		cond_resched();
	}
	return 0;
}

int kspan_list_boxes(struct kspan_listing *listing)
{
	struct lister lister = { listing };
	int err = kspan_box_bytes() ? 0 : -ENODATA;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		err = err ?: add_box(&lister, cpu);
	err = err ?: put_in_order(&lister);
	kspan_listing_clear(&lister.found);
	kspan_listing_clear(&lister.entries);
	return err;
}
