// SPDX-License-Identifier: GPL-2.0
/*
 * Lists what has begun and not ended. It only reads the table of passes in flight, so no driver
 * waits for it, and a pass that ends meanwhile may or may not be listed.
 */
#include <linux/list_sort.h>
#include <linux/slab.h>

#include "clock.h"
#include "depot.h"
#include "flight.h"
#include "listing.h"
#include "memory.h"
#include "site.h"
#include "stacks.h"
#include "tags.h"
#include "tokens.h"

struct pass {
	struct list_head node;
	u32 site_id;
	struct kspan_flight flight;
};

struct lister {
	struct kspan_listing *listing;
	struct list_head passes;
	struct kspan_stacks stacks;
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
	record = kspan_listing_append(lister->listing, named->rec.size);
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
		.tags = kspan_handle_tags(flight->timer.handle),
	}, *record;

	if (kspan_listing_tags(lister->listing, &pending.tags) ||
	    put_stack(lister, flight->stack, &pending.stack))
		return -ENOMEM;
	kspan_writer_set(&pending.submitter, &flight->submitter, flight->cpu);
	kspan_flight_key(flight, pending.key);

	record = kspan_listing_append(lister->listing, sizeof(pending));
	if (record)
		*record = pending;
	return record ? 0 : -ENOMEM;
}

int kspan_list_pending(struct kspan_listing *listing, const struct kspan_run *run, u64 now)
{
	struct pass *pass, *next;
	struct lister *lister;
	int err;

	if (!may_have_passes(run))
		return 0;
	lister = kspan_zalloc_gently(sizeof(*lister));
	if (!lister)
		return -ENOMEM;
	lister->listing = listing;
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
