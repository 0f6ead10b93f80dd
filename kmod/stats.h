/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Exact statistics without a lock. A site has two banks: one live, one spare. A
 * cut swaps them, waits out an RCU grace period, and adds the bank that has gone
 * quiet to the row's totals and to every run that watches the row. So each span
 * lies wholly on one side of each cut.
 */
#ifndef KSPAN_KMOD_STATS_H
#define KSPAN_KMOD_STATS_H

#include <linux/xarray.h>

#include "row.h"

/* Rows by token, for timers. A token is good until the row gives its banks back. */
extern struct xarray kspan_tokens;

/* A token is an index in that, with these bits flipped, so that stray small numbers are none. */
#define KSPAN_TOKEN_SALT 0xb5d29e47

/* Context: Preemption disabled. */
static __always_inline const struct kspan_row *kspan_token_row(u32 token)
{
	return xa_load(&kspan_tokens, token ^ KSPAN_TOKEN_SALT);
}

/* For all periodic work. It is unbound, so it stays off isolated CPUs. */
extern struct workqueue_struct *kspan_workqueue;

int kspan_stats_init(void);
void kspan_stats_exit(void);

/* The rest need kspan_lock. */

/* Gives a row its banks and totals, if it lacks them. Fails with -EDQUOT at the memory limit. */
int kspan_stats_provide(struct kspan_row *row);

/* Points the row's descriptors at its live bank. */
void kspan_stats_publish(struct kspan_row *row);

/**
 * kspan_stats_cut() - Bring all tallies up to date.
 * @hurry: interrupt other CPUs, to end the grace period sooner
 * @at: if not NULL, receives the time of the cut
 *
 * Changes to a row's plan and retire take effect at this same cut.
 */
void kspan_stats_cut(bool hurry, struct kspan_anchor *at);

#endif /* KSPAN_KMOD_STATS_H */
