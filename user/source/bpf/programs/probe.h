/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes' programs share with their loader. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H
#define KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H

#include <uapi/kspan.h>
#include <uapi/kspan_hist.h>

/* A program's cookie is its probe's number, with these. source/functions.h says what a part is. */
#define PROBE_NUMBER		0x1fff
#define PROBE_IS_PART		0x2000
#define PROBE_HAS_PARTS		0x4000
#define PROBE_HAS_RESULT	0x8000

/*
 * The programs are templates, which return at once. In each copy the loader clears the first of
 * these numbers, and replaces the calls to the others, which are no helpers.
 */
enum probe_blank {
	PROBE_BLANK_TEMPLATE = 0x6b730000,
	PROBE_BLANK_COOKIE,
	PROBE_BLANK_IS_RETURN,
	PROBE_BLANK_NOTE,
};

/* How a function's calls reach the programs. */
enum probe_route {
	PROBE_BY_FSESSION,
	PROBE_BY_FENTRY,
	PROBE_BY_KPROBE,
	PROBE_BY_MULTI,			/* one kprobe session for many functions */
	PROBE_ROUTES,
};

/* In cycles, shifted left by KSPAN_COST_SHIFT. */
struct probe_cost {
	__u64 whole;			/* what timing a call adds to its caller */
	__u64 outside;			/* the part of that which is not in its own span */
};

/* A result is one of these, or else PROBE_RESULT_OK plus an errno. */
#define PROBE_RESULT_NONE	0
#define PROBE_RESULT_OK		1
#define PROBE_MAX_ERRNO		4095
#define PROBE_RESULT_OTHER	(PROBE_RESULT_OK + PROBE_MAX_ERRNO + 1)

#define PROBE_SET_BITS	12
#define PROBE_WAYS	8

/* A slot in the table of calls under way. */
struct probe_call {
	__u64 key;			/* or 0 if the slot is free */
	__u64 begin_ns;			/* or 0 if the call is not timed */
	__u64 nested_cost;		/* these two are its track's as it began */
	__u64 covered;
	__u32 sleeps;
	__u16 preemptions;
	__u16 cpu;
	__u32 tid;
	__u8 context;			/* enum kspan_context */
	__u8 is_outermost;
	__u16 listed_as;		/* its probe's number plus 1, if @tid is set */
};

struct probe_set {
	struct probe_call calls[PROBE_WAYS];
};

/* What one CPU counted for one probe and result, in one power of two of the histogram. */
struct probe_cell {
	__u64 key;			/* or 0 if the cell is free */
	__u64 sum;
	__u64 not_min;			/* inverted, so that a cell starts as zeroes */
	__u64 max;
	__u64 nested_cost;
	__u64 covered;
	__u64 invalid;
	__u64 lost;
	__u64 filtered;
	__u64 buckets[KSPAN_HIST_STEPS];
};

#define PROBE_CELL_KEY(probe, result, row)	(((__u64)(probe) + 1) << 32 | (result) << 8 | (row))
#define PROBE_CELL_PROBE(key)			((__u32)((key) >> 32) - 1)
#define PROBE_CELL_RESULT(key)			((__u32)(key) >> 8)
#define PROBE_CELL_ROW(key)			((__u8)(key))

/* What tells how many of a probe's calls were missed. Each CPU has its own, and none is cleared. */
struct probe_tally {
	__s64 untimed;			/* returns that found no entry or no room */
	__s64 kretprobe_runs;
	__s64 sessions;			/* fsession's entries, less the returns that they had */
	__s64 bare_returns;		/* fsession's returns that had none */
};

struct probe_span {
	__u64 end_ns;
	__u64 cycles;
	__u64 nested_cost;
	struct kspan_writer writer;
	__u16 probe;
	__u16 result;
	__u16 begin_cpu;
	__u16 flags;			/* KSPAN_SPAN_* */
};

/*
 * The globs of --where task=, as one automaton. Each glob has a bit for its start, and one for
 * each character but a star, which is set while the text so far matches up to there.
 */
struct probe_tasks {
	__u64 starts;			/* or 0 if every task is timed */
	__u64 stars;			/* the bits that a star follows */
	__u64 wild;			/* those of question marks */
	__u64 ends_of_comm;		/* the last bits of the globs for "COMM" */
	__u64 ends_of_both;		/* and of those for "COMM/TID" */
	__u64 wanted;			/* the last bits of those that had = */
	__u64 steps[256];		/* the bits that each byte can reach */
};

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_PROBE_H */
