// SPDX-License-Identifier: GPL-2.0
/*
 * Switches the uses of kspan_find(). One is on while a keyed site with its label is on, in any
 * module. It stays on after that for as long as such a site has requests in flight, since those
 * could never end otherwise. So does the site's own code, to abandon a key that is used again.
 * Or the end of the new request, which is not timed, would be taken for that of the old.
 */
#include "cut.h"
#include "internal.h"
#include "site.h"

static struct kspan_desc *finders;	/* chained by their twin pointers */

void kspan_finder_attach(struct kspan_desc *finder)
{
	finder->stamp = kspan_key_label(finder->label);
	finder->twin = finders;
	finders = finder;
}

void kspan_finder_detach(const struct kspan_desc *finder)
{
	struct kspan_desc **link = &finders;

	while (*link && *link != finder)
		link = &(*link)->twin;
	if (*link)
		*link = finder->twin;
}

/* Returns whether it is needed. Its misses count for the first site that is wanted. */
static bool review(struct kspan_desc *finder)
{
	const struct kspan_series *series;
	bool is_needed = false;

	list_for_each_entry(series, &kspan_live_series, node) {
		if (series->site->key_label != finder->stamp)
			continue;
		if (series->site->wanted && series->site->owner) {
			WRITE_ONCE(finder->token, series->token);
			return true;
		}
		is_needed |= series->in_flight || series->site->on;
	}
	WRITE_ONCE(finder->token, 0);
	return is_needed;
}

static bool has_keys_in_flight(const struct kspan_site *site)
{
	return site->key_label && site->series.live && site->series.in_flight;
}

void kspan_finders_switch_on(void)
{
	struct kspan_desc *finder;
	struct kspan_site *site;

	/* Its driver may have been loaded again. */
	kspan_for_each_site(site)
		if (has_keys_in_flight(site))
			kspan_site_set_keys(site, true);
	for (finder = finders; finder; finder = finder->twin) {
		if (review(finder))
			static_branch_enable(&finder->key);
		cond_resched();
	}
}

static bool is_lingering(const struct kspan_desc *finder)
{
	return static_key_enabled(&finder->key) && !finder->token;
}

bool kspan_finders_switch_off(void)
{
	bool has_cut = false, any_lingers = false;
	struct kspan_desc *finder;
	struct kspan_site *site;

	for (finder = finders; finder; finder = finder->twin) {
		review(finder);
		if (!is_lingering(finder))
			continue;
		if (!has_cut)
			kspan_cut(false, NULL);
		has_cut = true;
		if (review(finder))
			any_lingers = true;
		else
			static_branch_disable(&finder->key);
	}
	kspan_for_each_site(site)
		if (site->key_label && !site->on && !has_keys_in_flight(site))
			kspan_site_set_keys(site, false);
	return any_lingers;
}
