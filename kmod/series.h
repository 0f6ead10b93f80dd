/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A series is one set of statistics: an id, two banks on each CPU, and their totals. Each site
 * has one. All of it is guarded by kspan_lock, except where a field says otherwise.
 *
 * A series has no banks until its site is first switched on. It gives them back at a cut, when
 * its driver has been unloaded or it has been reset while off. cut.c swaps and empties them.
 */
#ifndef KSPAN_KMOD_SERIES_H
#define KSPAN_KMOD_SERIES_H

#include <linux/list.h>

#include "ledger.h"

struct kspan_run;
struct kspan_site;

struct kspan_series {
	struct kspan_site *site;
	u32 id;					/* by which records name it; never reused */
	u32 token;				/* see tokens.h; 0 until it first has banks */
	u8 kind;				/* its site's, for the hot path */
	struct list_head watches;		/* of struct kspan_watch */
	struct kspan_ledger *ledger;		/* since the last reset; or NULL */

	/* The hot path uses these, with no lock. */
	bool has_tags;				/* some passes are counted outside its banks */
	atomic_long_t unlisted;			/* timers running with no place in the table */
	u64 provided_at;			/* when it last got its banks */
	u64 forgot_at;				/* when a reset last forgot its timers in flight */

	/* The rest has a meaning only while @live is set. */
	struct list_head node;			/* in kspan_live_series */
	struct kspan_bank __percpu *live;	/* read under RCU by the hot path */
	struct kspan_bank __percpu *spare;
	struct kspan_bank __percpu *quiet;	/* during a cut, the bank that was live */
	unsigned int live_plan;
	bool retire;				/* give the banks back at the next cut */
	bool is_forgetting;			/* a reset is freeing the places of its requests */
	u64 in_flight;				/* timers that were running at the last cut */
};

/* A run's own totals of a series. A site is not freed while a run watches its series. */
struct kspan_watch {
	struct list_head node;
	const struct kspan_run *run;
	bool counting;				/* cuts add to @ledger */
	struct kspan_ledger *ledger;
};

extern struct list_head kspan_live_series;

/* Allocates the banks and totals that are missing. Fails with -EDQUOT at the memory limit. */
int kspan_series_provide(struct kspan_series *series);

/* Points the site's descriptors at the live bank. */
void kspan_series_publish(struct kspan_series *series);

/* Sends new passes to @bank, or to the sink if @bank is NULL. */
void kspan_series_switch_bank(struct kspan_series *series, struct kspan_bank __percpu *bank,
			      unsigned int plan);

/* Adds what a cut has taken from one CPU, for spans with @tags, to every ledger that wants it. */
void kspan_series_add(struct kspan_series *series, u32 tags, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets);

/* The same for all CPUs' copies of a bank that has gone quiet, which is left empty. */
void kspan_series_add_bank(struct kspan_series *series, u32 tags, struct kspan_bank __percpu *bank);

/* Context: Any. From now on every cut swaps its banks, whether or not they look used. */
static inline void kspan_series_note_tags(struct kspan_series *series)
{
	if (!READ_ONCE(series->has_tags))
		WRITE_ONCE(series->has_tags, true);
}

/* During a cut: whether passes that were counted on @side have gone quiet. */
static inline bool kspan_series_is_quiet(const struct kspan_series *series, unsigned int side)
{
	return series->quiet && raw_cpu_read(series->quiet->side) == side;
}

/* Frees both banks of a series that has retired, after the grace period. */
void kspan_series_free_banks(struct kspan_series *series);

/* Returns NULL if @run does not watch @series. */
struct kspan_watch *kspan_series_watch(const struct kspan_series *series,
				       const struct kspan_run *run);

#endif /* KSPAN_KMOD_SERIES_H */
