/* SPDX-License-Identifier: GPL-2.0 */
/* What the hot path writes: one site's counters on one CPU, between two cuts. */
#ifndef KSPAN_KMOD_BANK_H
#define KSPAN_KMOD_BANK_H

#include <linux/percpu.h>
#include <uapi/kspan.h>
#include <uapi/kspan_hist.h>

/* A bank that has counted this many must be cut soon, before a bucket or the sum wraps. */
#define KSPAN_BANK_FULL_COUNT	BIT(26)

struct kspan_bank {
	/* The origin of a pass that needs only counting, or 0 if all need more. */
	u32 quiet_origin;
	/* The same for counting and streaming, with no filter but the threshold. */
	u32 stream_origin;
	u32 site_id;
	u32 token;		/* by which timers find the site; 0 in the sink */
	u64 count;
	u64 sum;		/* spans beyond the histogram add only their low 32 bits */
	u64 min;
	u64 ceiling;		/* the longest span inside the histogram */

	/* A statistics pass touches nothing from here to its bucket. */
	u64 max_beyond;
	u64 sum_beyond;		/* in units of 2^32 */
	u64 invalid;
	u64 started;
	u64 cancelled;
	u64 abandoned;
	u64 lost;
	u64 filtered;
	u64 laps;

	u32 buckets[];		/* KSPAN_HIST_BUCKETS, or none for a log site */
} __aligned(64);

/* A plan says what a bank's spans need besides counting. */
#define KSPAN_PLAN_COUNT	0
#define KSPAN_PLAN_STREAM	BIT(0)
#define KSPAN_PLAN_GENERAL	BIT(1)	/* samples, stacks or the trace event: no short path */
#define KSPAN_PLAN_DROWSY	BIT(2)	/* with GENERAL: the epoch may change before a cut */

/* Context: Preemption disabled. */
static __always_inline bool kspan_bank_streams(struct kspan_bank __percpu *bank)
{
	return raw_cpu_read(bank->stream_origin);
}

/* Takes, and ignores, the ends of scopes whose site has given its banks back. */
extern struct kspan_bank __percpu *kspan_bank_sink;

struct kspan_bank __percpu *kspan_bank_alloc(u32 site_id, u32 token, bool has_buckets);

/**
 * kspan_bank_plan() - Say what becomes of the passes that a bank will take.
 * @bank: not yet live
 * @stamp: the origin of its passes, less their CPU
 * @plan: KSPAN_PLAN_*
 */
void kspan_bank_plan(struct kspan_bank __percpu *bank, u32 stamp, unsigned int plan);

/* These two may look at a live bank, and so may miss a pass that is under way. */
bool kspan_bank_used(struct kspan_bank __percpu *bank);
bool kspan_bank_full(struct kspan_bank __percpu *bank);

/* These need a quiet one. kspan_bank_counts() returns false if all are zero. */
bool kspan_bank_counts(const struct kspan_bank *bank, struct kspan_counts *counts);
void kspan_bank_clear(struct kspan_bank *bank);

#endif /* KSPAN_KMOD_BANK_H */
