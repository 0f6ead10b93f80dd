/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts keep the statistics exact without a lock in the hot path.
 *
 * A series has two banks, of which one is live. A cut swaps them, waits for an RCU grace period,
 * and adds the bank that has gone quiet to the series' totals and to those of every run that
 * watches it. Each span is therefore counted wholly on one side of each cut.
 */
#ifndef KSPAN_KMOD_CUT_H
#define KSPAN_KMOD_CUT_H

#include <linux/workqueue.h>

#include "site.h"

/* All periodic work runs here. The workqueue is unbound, so it stays off isolated CPUs. */
extern struct workqueue_struct *kspan_workqueue;

int kspan_cut_init(void);
void kspan_cut_exit(void);

/*
 * Starts the work that runs once a second. It cuts any bank before that can overflow, and looks
 * after the combinations and the finders. It stops when all sites and finders are off.
 */
void kspan_cut_guard_banks(void);

/**
 * kspan_cut() - Bring all totals up to date.
 * @hurry: interrupt other CPUs, to end the grace period sooner
 * @at: if not NULL, receives the time of the cut
 *
 * A change to a site's plan, and the retirement of a series, take effect at this same cut.
 *
 * Context: kspan_lock held. It sleeps.
 */
void kspan_cut(bool hurry, struct kspan_anchor *at);

#endif /* KSPAN_KMOD_CUT_H */
