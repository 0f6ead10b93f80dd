// SPDX-License-Identifier: GPL-2.0
/*
 * Lists what has begun and not ended. It only reads the table of passes in flight, so no driver
 * waits for it, and a pass that ends meanwhile may or may not be listed.
 */
#include <linux/list_sort.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "clock.h"
#include "depot.h"
#include "flight.h"
#include "memory.h"
#include "snapshot.h"
#include "stacks.h"
#include "tags.h"
#include "tokens.h"

struct pass {
	struct list_head node;
	u32 site_id;
	struct kspan_flight flight;
};

struct lister {
	struct kspan_snapshot *list;
	size_t room;
	struct list_head passes;
	struct kspan_stacks stacks;
	unsigned long tags_told[];	/* a bit for each combination */
};

static bool is_listed(const struct kspan_series *series, const struct kspan_run *run)
{
	return series && series->live && (!run || kspan_series_watch(series, run));
}

static bool may_have_passes(const struct kspan_run *run)
{
	const struct kspan_series *series;

	list_for_each_entry(series, &kspan_live_series, node)
		if (BIT(series->kind) & KSPAN_KINDS_NAMED && is_listed(series, run))
			return kspan_flights;
	return false;
}

static int gather(struct lister *lister, const struct kspan_run *run, u64 now)
{
	struct kspan_flight flight;
	u32 place;

	kspan_for_each_flight(place, &flight) {
		const struct kspan_series *series = kspan_series_of_token(flight.timer.handle);
		struct pass *pass;

		/* After a suspend that restarted the counter, all we know is that it is older. */
		if (READ_ONCE(kspan_suspend.wakes) &&
		    (s64)(kspan_cycles() - flight.timer.begin) < 0)
			flight.timer.begin = kspan_suspend.woke_at;
		if (!is_listed(series, run) || (s64)(now - flight.timer.begin) < 0)
			continue;
		pass = kmalloc(sizeof(*pass), GFP_KERNEL | __GFP_NOWARN);
		if (!pass)
			return -ENOMEM;
		pass->site_id = series->id;
		pass->flight = flight;
		list_add_tail(&pass->node, &lister->passes);
	}
	return 0;
}

static int compare_begin(void *unused, const struct list_head *a, const struct list_head *b)
{
	cond_resched();
	return (s64)(list_entry(a, struct pass, node)->flight.timer.begin -
		     list_entry(b, struct pass, node)->flight.timer.begin) > 0;
}

/* Returns zeroed room for one more record, or NULL. */
static void *append(struct lister *lister, size_t bytes)
{
	struct kspan_snapshot *list = lister->list;

	if (list->bytes + bytes > lister->room) {
		size_t room = max_t(size_t, 2 * lister->room, SZ_16K);
		void *records = kspan_zalloc_gently(room);

		if (!records)
			return NULL;
		if (list->bytes)
			memcpy(records, list->records, list->bytes);
		kvfree(list->records);
		list->records = records;
		lister->room = room;
	}
	list->bytes += bytes;
	return list->records + list->bytes - bytes;
}

static int put_tags(struct lister *lister, u64 handle, u32 *id)
{
	struct kspan_tags_rec *record;

	*id = kspan_handle_tags(handle);
	if (*id && !kspan_combination_of(handle))
		*id = KSPAN_TAGS_OTHER;
	if (!*id || *id == KSPAN_TAGS_OTHER ||
	    __test_and_set_bit(*id & kspan_tags()->mask, lister->tags_told))
		return 0;
	record = append(lister, kspan_tags_encode(NULL, *id));
	if (record)
		kspan_tags_encode(record, *id);
	return record ? 0 : -ENOMEM;
}

static int put_stack(struct lister *lister, u32 number, u64 *id)
{
	unsigned long frames[KSPAN_MAX_FRAMES];
	unsigned int nr = kspan_depot_fetch(number, frames);
	struct kspan_stack_rec *named;
	void *record;

	*id = nr ? kspan_stacks_find(&lister->stacks, frames, nr) : 0;
	if (!nr || *id)
		return 0;
	named = kspan_stacks_add(&lister->stacks, frames, nr);
	named->rec.type = KSPAN_REC_PENDING_STACK;
	*id = named->id;
	record = append(lister, named->rec.size);
	if (record)
		memcpy(record, (void *)&lister->stacks.newest, named->rec.size);
	return record ? 0 : -ENOMEM;
}

static int put_pass(struct lister *lister, const struct pass *pass)
{
	const struct kspan_flight *flight = &pass->flight;
	struct kspan_pending_rec pending = {
		.rec = { KSPAN_REC_PENDING, sizeof(pending) },
		.site = pass->site_id,
		.begin = flight->timer.begin,
	}, *record;

	if (put_tags(lister, flight->timer.handle, &pending.tags) ||
	    put_stack(lister, flight->stack, &pending.stack))
		return -ENOMEM;
	kspan_writer_set(&pending.submitter, &flight->submitter, flight->cpu);
	if (flight->key_kind == KSPAN_KEY_NUMBER)
		snprintf(pending.key, sizeof(pending.key), "%lld", flight->key);
	else if (flight->key_kind == KSPAN_KEY_POINTER)
		snprintf(pending.key, sizeof(pending.key), "%p",
			 (void *)(unsigned long)flight->key);

	record = append(lister, sizeof(pending));
	if (record)
		*record = pending;
	return record ? 0 : -ENOMEM;
}

int kspan_pending_list(struct kspan_snapshot *list, const struct kspan_run *run, u64 now)
{
	struct pass *pass, *next;
	struct lister *lister;
	int err;

	if (!may_have_passes(run))
		return 0;
	lister = kspan_zalloc_gently(struct_size(lister, tags_told,
						 BITS_TO_LONGS(kspan_tags()->mask + 1)));
	if (!lister)
		return -ENOMEM;
	lister->list = list;
	INIT_LIST_HEAD(&lister->passes);

	err = gather(lister, run, now);
	list_sort(NULL, &lister->passes, compare_begin);
	list_for_each_entry_safe(pass, next, &lister->passes, node) {
		err = err ?: put_pass(lister, pass);
		kfree(pass);
		cond_resched();
	}
	kspan_stacks_forget(&lister->stacks);
	kvfree(lister);
	return err;
}
