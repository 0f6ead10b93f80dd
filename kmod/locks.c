// SPDX-License-Identifier: GPL-2.0
/*
 * The holds of "kspan build --locks", which are keyed requests. This is part of the hot path. Each
 * call measures itself, so that its cost comes off the spans around it.
 */
#include <kspan/build.h>
#include <linux/kprobes.h>

#include "flight.h"
#include "nest.h"
#include "site.h"
#include "tokens.h"

/* An interrupt may take a lock for reading that its task has too. */
static __always_inline u64 key_of(const void *lock, bool is_shared)
{
	const u64 reader = (unsigned long)current + interrupt_context_level();

	return (unsigned long)lock ^ (is_shared ? reader * GOLDEN_RATIO_64 : 0);
}

static __always_inline void charge_since(u64 began)
{
	const u64 floor = kspan_nest_costs.floor;

	kspan_nest_charge(floor >> KSPAN_FINE, kspan_cost_since(began) + 2 * floor, 0);
	preempt_enable_notrace();
}

void __kspan_hold(struct kspan_desc *site, const void *lock, bool is_shared)
{
	const u64 began = kspan_cycles();

	preempt_disable_notrace();
	__kspan_start_key(site, key_of(lock, is_shared), true);
	charge_since(began);
}
EXPORT_SYMBOL_GPL(__kspan_hold);
NOKPROBE_SYMBOL(__kspan_hold);

/* A lock may have been taken where no site is on, so one that is not found is not counted. */
void __kspan_release(const struct kspan_desc *finder, const void *lock, bool is_shared)
{
	const u64 began = kspan_cycles();
	struct kspan_flight *flight;
	u64 origin;

	preempt_disable_notrace();
	flight = kspan_flight_search(key_of(lock, is_shared), finder->stamp);
	origin = flight ? flight->timer.origin : 0;
	if (origin) {
		flight->timer.origin = 0;
		__kspan_end(flight->timer.handle, origin, began, 0, flight->timer.begin);
	}
	charge_since(began);
}
EXPORT_SYMBOL_GPL(__kspan_release);
NOKPROBE_SYMBOL(__kspan_release);

u64 __kspan_tag_holder(u64 handle, u64 origin, const struct kspan_tag_desc *tag, const void *lock)
{
	const u64 began = kspan_cycles();
	const struct kspan_series *holder = NULL;
	const struct kspan_flight *flight;

	preempt_disable_notrace();
	flight = kspan_flight_search(key_of(lock, false), kspan_key_label(__KSPAN_HOLD_LABEL));
	if (flight)
		holder = kspan_series_of_token(READ_ONCE(flight->timer.handle));
	if (holder && holder->site->place)
		handle = __kspan_tag_text(handle, origin, tag, holder->site->place);
	charge_since(began);
	return handle;
}
EXPORT_SYMBOL_GPL(__kspan_tag_holder);
NOKPROBE_SYMBOL(__kspan_tag_holder);
