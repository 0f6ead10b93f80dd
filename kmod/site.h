/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of sites. A site is one place in a driver's source, known by its module, file, line
 * and label. The compiler may emit several descriptors for it, and it outlives all of them, so
 * that its results can be read after its driver has been unloaded.
 */
#ifndef KSPAN_KMOD_SITE_H
#define KSPAN_KMOD_SITE_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>

#include <kspan.h>
#include <uapi/kspan_match.h>

#include "series.h"

/* Results are kept for this many of the most recently unloaded sites. */
#define KSPAN_MAX_UNLOADED_SITES	16384

/*
 * This guards sites, series, rules, runs and static keys. Loading or unloading a driver takes it,
 * so it is never held while waiting for user space. It is taken before cpus_read_lock().
 */
extern struct mutex kspan_lock;
extern struct list_head kspan_sites;	/* in order of id */
extern unsigned int kspan_open_runs;	/* runs that have started and can still be read */

struct kspan_site {
	struct list_head node;
	struct rb_node by_identity;
	u8 kind;				/* enum kspan_site_kind */
	struct kspan_names names;		/* our own copies */
	const struct kernel_param *owner;	/* the table that lists it; NULL while unloaded */
	struct kspan_desc *descs;		/* chained by their twin pointers */
	u32 key_label;				/* stands for its label if it is keyed; or 0 */
	u32 source_sum;
	u32 parent;				/* a stage's: the id of its scope */
	const char *place;			/* a hold's: "FILE:LINE", as a tag; or NULL */
	struct kspan_series series;

	/* plan.c works these out from the rules. */
	bool enabled;				/* the standing rules select it */
	u8 standing_level;			/* enum kspan_log_level */
	bool planned;				/* at least once since its module was loaded */
	bool wanted;				/* by the standing rules or by a run */
	unsigned int plan;			/* KSPAN_PLAN_*, from the next cut on */
	bool refused;				/* stays set until every open run has ended */
	bool on;				/* the state of its static keys */
	u64 announced_to;			/* the serial of the last stream to be told of it */
};

#define kspan_for_each_site(site) list_for_each_entry(site, &kspan_sites, node)

/*
 * Finds or creates the site for a descriptor of @module. Returns NULL if memory runs out. A stage's
 * scope must still have its label, and so not be attached yet.
 */
struct kspan_site *kspan_site_get(const char *module, const struct kspan_desc *desc);

/* What stands for a label in the table of requests. It is never 0. */
u32 kspan_key_label(const char *label);

/* Patches the site's static keys. */
void kspan_site_switch(struct kspan_site *site, bool on);

/* Only patches its code. That of a keyed site which is off is left to finders.c. */
void kspan_site_set_keys(struct kspan_site *site, bool on);

/* Frees the unloaded sites that nothing needs, and those past the limit. */
void kspan_sites_reap(void);

/* Writes a SITE record into zeroed memory, unless @to is NULL. Returns the record's size. */
size_t kspan_site_encode(struct kspan_site_rec *to, const struct kspan_site *site);

#endif /* KSPAN_KMOD_SITE_H */
