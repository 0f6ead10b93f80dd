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
#include <linux/xarray.h>

#include "totals.h"

struct kspan_run;
struct kspan_site;

struct kspan_series {
	struct kspan_site *site;
	u32 id;					/* by which records name it; never reused */
	struct list_head watches;		/* of struct kspan_watch */
	struct kspan_total *totals;		/* since the last reset, by CPU; or NULL */

	/* The rest has a meaning only while @live is set. */
	struct list_head node;			/* in kspan_live_series */
	struct kspan_bank __percpu *live;	/* read under RCU by the hot path */
	struct kspan_bank __percpu *spare;
	struct kspan_bank __percpu *quiet;	/* during a cut, the bank that was live */
	unsigned int live_plan;
	bool retire;				/* give the banks back at the next cut */
	u32 token;				/* its index in kspan_tokens */
	u64 in_flight;				/* timers that were running at the last cut */
};

/* A run's own totals of a series. A site is not freed while a run watches its series. */
struct kspan_watch {
	struct list_head node;
	const struct kspan_run *run;
	bool counting;				/* cuts add to @totals */
	struct kspan_total *totals;
};

extern struct list_head kspan_live_series;

/* Timers find their series here. A token is valid until the series gives its banks back. */
extern struct xarray kspan_tokens;

/* A token is the index with these bits flipped, so that a stray small number is not one. */
#define KSPAN_TOKEN_SALT 0xb5d29e47

/* Context: Preemption disabled. */
static __always_inline const struct kspan_series *kspan_series_of_token(u32 token)
{
	return xa_load(&kspan_tokens, token ^ KSPAN_TOKEN_SALT);
}

/* Allocates the banks and totals that are missing. Fails with -EDQUOT at the memory limit. */
int kspan_series_provide(struct kspan_series *series);

/* Points the site's descriptors at the live bank. */
void kspan_series_publish(struct kspan_series *series);

/* Sends new passes to @bank, or to the sink if @bank is NULL. */
void kspan_series_switch_bank(struct kspan_series *series, struct kspan_bank __percpu *bank,
			      unsigned int plan);

/* Frees both banks of a series that has retired, after the grace period. */
void kspan_series_free_banks(struct kspan_series *series);

/* Returns NULL if @run does not watch @series. */
struct kspan_watch *kspan_series_watch(const struct kspan_series *series,
				       const struct kspan_run *run);

#endif /* KSPAN_KMOD_SERIES_H */
