/* SPDX-License-Identifier: GPL-2.0 */
/* What the hot path writes: one site's counters on one CPU, between two cuts. */
#ifndef KSPAN_KMOD_BANK_H
#define KSPAN_KMOD_BANK_H

#include <linux/percpu.h>

#include <uapi/kspan.h>
#include <uapi/kspan_counters.h>
#include <uapi/kspan_hist.h>

/* A bank that has counted this many must be cut soon, before a bucket or the sum wraps. */
#define KSPAN_BANK_FULL_COUNT	BIT(26)

struct kspan_bank {
	/* A pass that is only counted touches this cache line and one bucket. */
	u32 quiet_origin;	/* the origin of such a pass; or 0, or U32_MAX if nested or kept */
	u32 stream_origin;	/* the origin of one that is also streamed, with no sampling */
	u32 site_id;
	u32 token;		/* by which timers find the series; 0 in the sink */
	u32 label;		/* stands for a keyed site's label */
	u8 plan;		/* KSPAN_PLAN_* */
	u8 side;		/* which of its series' two this is */
	u64 count;
	u64 sum;		/* a long span adds only its low 32 bits */
	u64 min;
	u64 ceiling;		/* the longest span below KSPAN_HIST_TOP_CYCLES */
	u32 nested_origin;	/* that of a pass which is only counted and has a frame; or 0 */
	u32 kept_origin;	/* that of one which is counted and kept, as in box.h; or 0 */
	u32 entered_origin;	/* that of one which is streamed and has a frame; or 0 */

	/* The rest is rarely written, and can grow. A long span is one of that length or more. */
	u64 max_long;
	u64 sum_long;		/* in units of 2^32 */
	KSPAN_COUNTER_FIELDS;
	u32 buckets[];		/* KSPAN_HIST_LONG_BUCKETS, or none for a log site */
} __aligned(64);

static inline size_t kspan_bank_bytes(bool has_buckets)
{
	return ALIGN(offsetof(struct kspan_bank, buckets[has_buckets * KSPAN_HIST_LONG_BUCKETS]),
		     __alignof__(struct kspan_bank));
}

/* A plan says what a bank's spans need besides counting. */
#define KSPAN_PLAN_COUNT	0
#define KSPAN_PLAN_STREAM	BIT(0)
#define KSPAN_PLAN_GENERAL	BIT(1)	/* samples, stacks or the trace event: no short path */
#define KSPAN_PLAN_SUSPENDING	BIT(2)	/* with GENERAL: the epoch may change before a cut */
#define KSPAN_PLAN_PENDING	BIT(3)	/* with GENERAL: a scope is listed, as in flight.h */
#define KSPAN_PLAN_STACKS	BIT(4)	/* a request remembers its submitter's stack */
#define KSPAN_PLAN_NO_STARTS	BIT(5)	/* a keyed start only abandons its key's earlier pass */
#define KSPAN_PLAN_NESTED	BIT(6)	/* a scope pushes a frame, as in nest.h */
#define KSPAN_PLAN_KEPT		BIT(7)	/* its records go to the flight recorder */

/* Context: Preemption disabled. */
static __always_inline bool kspan_bank_streams(struct kspan_bank __percpu *bank)
{
	return raw_cpu_read(bank->stream_origin);
}

/* Takes, and ignores, the ends of scopes whose site has given its banks back. */
extern struct kspan_bank __percpu *kspan_bank_sink;

/* A bank that belongs to no series has zeros for the first four. */
struct kspan_bank __percpu *kspan_bank_alloc(u32 site_id, u32 token, u32 label, u8 side,
					     bool has_buckets);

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

/* These need a bank that has gone quiet. kspan_bank_counts() returns false if all are zero. */
bool kspan_bank_counts(const struct kspan_bank *bank, struct kspan_counts *counts);
void kspan_bank_clear(struct kspan_bank *bank);

#endif /* KSPAN_KMOD_BANK_H */
