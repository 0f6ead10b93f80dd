/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes' programs share with their loader. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H
#define KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H

#include <uapi/kspan.h>
#include <uapi/kspan_hist.h>

#define PROBE_MOST 64

/* A program's cookie is its probe's number, with these. source/functions.h says what a part is. */
#define PROBE_NUMBER	0x3f
#define PROBE_IS_PART	0x40
#define PROBE_HAS_PARTS	0x80

#define PROBE_SET_BITS	12
#define PROBE_WAYS	8

/* A slot in the table of calls under way. */
struct probe_call {
	__u64 key;			/* or 0 if the slot is free */
	__u64 begin_ns;			/* or 0 if the call is not timed */
	__u32 sleeps;
	__u16 preemptions;
	__u16 cpu;
	__u32 tid;
	__u16 context;			/* enum kspan_context */
	__u16 listed_as;		/* its probe's number plus 1, if the two before are set */
};

struct probe_set {
	struct probe_call calls[PROBE_WAYS];
};

/* Each probe has two on each CPU: one counts while the other is read. */
struct probe_bank {
	__u64 sum;
	__u64 not_min;			/* inverted, so that a bank starts as zeroes */
	__u64 max;
	__u64 invalid;
	__u64 lost;
	__u64 filtered;
	__u64 buckets[KSPAN_HIST_LONG_BUCKETS];
};

struct probe_span {
	__u64 end_ns;
	__u64 cycles;
	struct kspan_writer writer;
	__u32 probe;
	__u16 begin_cpu;
	__u16 flags;			/* KSPAN_SPAN_* */
};

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H */
