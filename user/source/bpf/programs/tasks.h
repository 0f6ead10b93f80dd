/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the automaton of --where task= on the current task. It agrees with core/query.c. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_TASKS_H
#define KSPAN_SOURCE_BPF_PROGRAMS_TASKS_H

#include "source/bpf/programs/context.h"
#include "source/bpf/programs/probe.h"

/* The highest power of ten in PID_MAX_LIMIT. */
#define FIRST_DIGIT 1000000

const volatile struct probe_tasks tasks = {};

static __always_inline __u64 step(__u64 bits, __u64 byte)
{
	/* A question mark stays with its character for the later bytes of UTF-8. */
	__u64 is_later = (((byte & 0xc0) ^ 0x80) - 1) >> 63;

	/* The verifier knows nothing of a remainder, and must not see a branch for each byte. */
	barrier_var(byte);
	byte &= 0xff;
	barrier_var(is_later);
	return (bits << 1 & tasks.steps[byte]) | (bits & (tasks.stars | is_later * tasks.wild));
}

static __always_inline __u64 matches_of_task(void)
{
	__u32 tid = bpf_get_current_pid_tgid();
	__u64 bits = tasks.starts, matches;
	char comm[KSPAN_COMM_BYTES];

	bpf_get_current_comm(comm, sizeof(comm));
#pragma unroll
	for (int i = 0; i < KSPAN_COMM_BYTES - 1 && comm[i]; i++)
		bits = step(bits, comm[i]);
	matches = bits & tasks.ends_of_comm;
	if (!tasks.ends_of_both)
		return matches;

	bits = step(bits, '/');
#pragma unroll
	for (__u32 power = FIRST_DIGIT; power; power /= 10)
		if (tid >= power || power == 1)
			bits = step(bits, '0' + tid / power % 10);
	return matches | (bits & tasks.ends_of_both);
}

static __always_inline bool is_wanted_task(void)
{
	__u64 matches;

	if (!tasks.starts)
		return true;
	matches = current_context() == KSPAN_CONTEXT_TASK ? matches_of_task() : 0;
	return !(matches & ~tasks.wanted) && (matches || !tasks.wanted);
}

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_TASKS_H */
