/* SPDX-License-Identifier: GPL-2.0 */
/* What the program in sched.c writes to its rings. Times are CLOCK_MONOTONIC's. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H
#define KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H

#include <linux/types.h>

#define SCHED_NAME_BYTES	32
#define SCHED_SOFTIRQS		32	/* the bits in a mask of pending ones */
#define SCHED_FRAMES		40	/* the first few are BPF's own */
#define SCHED_FRAME_BYTES	128
#define SCHED_APART		128	/* bytes, between what two CPUs write */

enum sched_record_kind {
	RECORD_SLEEP,
	RECORD_PREEMPT,
	RECORD_WAKE,
	RECORD_HARDIRQ,
	RECORD_HARDIRQ_END,
	RECORD_SOFTIRQ,
	RECORD_SOFTIRQ_END,
	RECORD_SPIN,
	RECORD_SPIN_END,
};

/*
 * A slot of a CPU's ring. Its seal is written last, and has the number of the ring's lap, from 1.
 * The other fields are as in struct kspan_sched, and those that a kind has no use for are stale.
 */
struct sched_record {
	__u32 seal;
	__u32 stack;
	__u64 ns;
	__u64 waking_ns;		/* for a wake-up, when the waker began it */
	__u32 tid;
	__u32 other;
	char name[SCHED_NAME_BYTES];
};

#define SEAL_LAP_SHIFT		16
#define SEAL_CONTEXT_SHIFT	8
#define SEAL_CONTEXT_MASK	3
#define SEAL_FOLLOWS_ON		(1U << 10)

/* Positions count slots, and never wrap. */
struct sched_ring {
	__u64 head;
	__u64 lost;
	__u8 apart[SCHED_APART - 2 * sizeof(__u64)];
	__u64 tail;			/* the reader's */
	__u8 apart_too[SCHED_APART - sizeof(__u64)];
};

/* A stack is sent once, and so all CPUs can share a ring for those. */
struct sched_stack_record {
	__u32 id;
	__u32 nr_frames;
	char frames[SCHED_FRAMES][SCHED_FRAME_BYTES];
};

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H */
