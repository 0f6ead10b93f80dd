/* SPDX-License-Identifier: GPL-2.0 */
/* The table of sites. A row is one identity, and outlives the descriptors that share it. */
#ifndef KSPAN_KMOD_ROW_H
#define KSPAN_KMOD_ROW_H

#include <kspan.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <uapi/kspan_match.h>

#include "tally.h"

/* The results of unloaded sites are kept, but only for the newest this many. */
#define KSPAN_MAX_UNLOADED_ROWS	16384

/*
 * Guards rows, rules, runs and keys. A driver's load and unload take it, so it
 * is never held while waiting for user space. It ranks above cpus_read_lock().
 */
extern struct mutex kspan_lock;
extern struct list_head kspan_rows;	/* in order of id */
extern unsigned int kspan_open_runs;	/* that have started, and can still be read */

struct kspan_row {
	struct list_head node;
	struct rb_node by_identity;
	u32 id;
	u8 kind;				/* enum kspan_site_kind */
	struct kspan_names names;		/* our own copies */

	const struct kernel_param *owner;	/* the table that lists it; NULL while unloaded */
	struct kspan_site *sites;		/* chained by twin */

	/* What the rules ask for. */
	bool enabled;				/* by the standing rules */
	u8 standing_level;			/* enum kspan_log_level */
	bool planned;				/* since its module loaded */
	bool wanted;				/* by those or by a run */
	unsigned int plan;
	bool refused;				/* kept until no run is left to be told */
	bool on;				/* the state of the keys */
	u64 announced_to;			/* the serial of the last stream to be told of it */
	struct list_head watches;		/* struct kspan_watch */

	/* See stats.h. All is NULL or zero until the site is first switched on. */
	struct kspan_bank __percpu *live;	/* under RCU */
	struct kspan_bank __percpu *spare;
	struct kspan_bank __percpu *quiet;	/* during a cut, the bank that was live */
	unsigned int live_plan;
	bool retire;				/* give the banks back at the next cut */
	u32 token;				/* its index in kspan_tokens */
	u64 in_flight;				/* at the last cut */
	struct kspan_tally *totals;
};

/* A run's interest in a row. It keeps the row in the table. */
struct kspan_watch {
	struct list_head node;
	const struct kspan_run *run;
	bool counting;				/* cuts add to the tallies */
	struct kspan_tally *tallies;
};

#define kspan_for_each_row(row) list_for_each_entry(row, &kspan_rows, node)

/* Finds or makes the row for a descriptor of @module. NULL means no memory. */
struct kspan_row *kspan_row_get(const char *module, const struct kspan_site *site);

struct kspan_watch *kspan_row_watch(const struct kspan_row *row, const struct kspan_run *run);

/* Patches the row's sites in or out. */
void kspan_row_switch(struct kspan_row *row, bool on);

/* Frees the unloaded rows that nothing needs, and those past the limit. */
void kspan_rows_reap(void);

#endif /* KSPAN_KMOD_ROW_H */
