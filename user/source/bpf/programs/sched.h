/* SPDX-License-Identifier: GPL-2.0 */
/* What the program in sched.c writes to its ring. Times are CLOCK_MONOTONIC's. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H
#define KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H

#include <linux/types.h>

#define SCHED_NAME_BYTES	32
#define SCHED_SOFTIRQS		32	/* the bits in a mask of pending ones */
#define SCHED_FRAMES		40	/* the first few are BPF's own */
#define SCHED_FRAME_BYTES	128

/* Every record begins with one, in a byte. */
enum sched_record_kind {
	RECORD_SLEEP,
	RECORD_PREEMPT,
	RECORD_WAKE,
	RECORD_HARDIRQ,
	RECORD_HARDIRQ_END,
	RECORD_SOFTIRQ,
	RECORD_SOFTIRQ_END,
	RECORD_STACK,
};

/* The fields are as in struct kspan_sched. */
struct sched_record {
	__u8 kind;
	__u8 context;
	__u16 cpu;
	__u32 stack;
	__u64 ns;
	__u64 waking_ns;		/* for a wake-up, when the waker began it */
	__u32 tid;
	__u32 other;
	char name[SCHED_NAME_BYTES];
};

struct sched_stack_record {
	__u8 kind;
	__u8 nr_frames;
	__u32 id;
	char frames[SCHED_FRAMES][SCHED_FRAME_BYTES];
};

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_SCHED_H */
