// SPDX-License-Identifier: GPL-2.0
#include "source/capture/recent.h"

#include <errno.h>

/* A stack is told once, however long ago, so these are kept apart from the window. */
#define STACKS_BYTES ((size_t)4 << 20)

int kspan_recent_open(struct kspan_recent *recent, const struct kspan_run_info *info,
		      size_t most_bytes)
{
	recent->stacks.most_bytes = STACKS_BYTES;
	recent->sleep_stacks.most_bytes = STACKS_BYTES;
	recent->window = kspan_window_open(info, most_bytes);
	return recent->window ? 0 : -ENOMEM;
}

void kspan_recent_close(struct kspan_recent *recent)
{
	kspan_window_close(recent->window);
	kspan_totals_clear(&recent->totals);
	kspan_stack_cache_clear(&recent->stacks);
	kspan_stack_cache_clear(&recent->sleep_stacks);
}

int kspan_recent_add(struct kspan_recent *recent, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_COUNTED)
		return kspan_totals_add(&recent->totals, &event->counted);
	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stack_cache_add(&recent->stacks, &event->stack);
	if (event->type == KSPAN_EVENT_SLEEP_STACK)
		return kspan_stack_cache_add(&recent->sleep_stacks, &event->stack);
	return kspan_window_add(recent->window, event);
}

static int write_stacks(struct kspan_recorder *recorder, const struct kspan_stack_cache *stacks,
			enum kspan_event_type type)
{
	int err = 0;

	for (size_t i = 0; stacks->slots && i < KSPAN_STACK_CACHE_SLOTS && !err; i++)
		if (stacks->slots[i])
			err = kspan_recorder_add(recorder, &(struct kspan_event){
				type, .stack = *stacks->slots[i]
			});
	return err;
}

int kspan_recent_write(struct kspan_recent *recent, struct kspan_recorder *recorder,
		       const struct kspan_summary *sites, uint64_t from, uint64_t to)
{
	int err = 0;

	for (size_t i = 0; i < sites->nr_entries && !err; i++)
		err = kspan_recorder_add(recorder, &(struct kspan_event){
			KSPAN_EVENT_SITE, .site = *sites->entries[i]->site
		});
	err = err ?: write_stacks(recorder, &recent->stacks, KSPAN_EVENT_STACK);
	err = err ?: write_stacks(recorder, &recent->sleep_stacks, KSPAN_EVENT_SLEEP_STACK);
	err = err ?: kspan_window_replay(recent->window, from, to, kspan_recorder_add_ordered,
					 recorder);
	return err ?: kspan_totals_write(&recent->totals, recorder);
}
