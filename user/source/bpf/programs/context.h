/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells task, softirq, hardirq and NMI context apart by the preemption count.
 *
 * The count's fields are placed by macros, which BTF does not describe, and kernels move
 * them. So the loader has the count sampled once in a softirq and once in a hardirq, and in
 * each sample the highest bit is the one that entering that context adds.
 */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_CONTEXT_H
#define KSPAN_SOURCE_BPF_PROGRAMS_CONTEXT_H

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <uapi/kspan.h>

/*
 * Handlers run with interrupts off, and so hardly ever nest. An NMI sets a bit above the
 * hardirq field, which Linux keeps more than one bit wide.
 */
#define MOST_NESTED_HARDIRQS 3

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct thread_info {
	unsigned int preempt_count;	/* wider on arm64, and libbpf widens only the unsigned */
};

struct task_struct___context {
	struct thread_info thread_info;
	int softirq_disable_cnt;	/* PREEMPT_RT only */
};

struct pcpu_hot {
	int preempt_count;
};

#pragma clang attribute pop

extern const int __preempt_count __ksym __weak;
extern const struct pcpu_hot pcpu_hot __ksym __weak;

/* The kernel's SOFTIRQ_OFFSET and HARDIRQ_OFFSET, or 0 until they have been sampled. */
__u32 softirq_offset;
__u32 hardirq_offset;

static __always_inline __u32 has_threaded_softirqs(void)
{
	return bpf_core_field_exists(((struct task_struct___context *)0)->softirq_disable_cnt);
}

static __always_inline __u32 preempt_count(void)
{
	struct task_struct___context *task = (void *)bpf_get_current_task_btf();
	unsigned int count = 0;

	if (bpf_core_field_exists(task->thread_info.preempt_count))
		count = task->thread_info.preempt_count;
	else if (&__preempt_count)
		count = *(int *)bpf_this_cpu_ptr(&__preempt_count);
	else if (&pcpu_hot)
		count = ((struct pcpu_hot *)bpf_this_cpu_ptr(&pcpu_hot))->preempt_count;
	if (has_threaded_softirqs())
		count |= task->softirq_disable_cnt;
	/* Where the sign bit is used at all, it is a flag for the scheduler. */
	return count & __INT_MAX__;
}

static __always_inline __u8 current_context(void)
{
	__u32 count = preempt_count();

	if (count >= (MOST_NESTED_HARDIRQS + 1) * hardirq_offset)
		return KSPAN_CONTEXT_NMI;
	if (count >= hardirq_offset)
		return KSPAN_CONTEXT_HARDIRQ;
	return count & softirq_offset ? KSPAN_CONTEXT_SOFTIRQ : KSPAN_CONTEXT_TASK;
}

static __always_inline __u32 highest_bit(__u32 bits)
{
#pragma unroll
	for (int shift = 1; shift < 32; shift *= 2)
		bits |= bits >> shift;
	return bits - (bits >> 1);
}

/* On PREEMPT_RT a softirq runs in a thread, but it is marked in the same way. */
SEC("raw_tp/softirq_entry") int kspan_softirq(void *unused)
{
	softirq_offset = highest_bit(preempt_count());
	return 0;
}

/* perf's software clock takes its samples in a hardirq, on PREEMPT_RT too. */
SEC("perf_event") int kspan_hardirq(void *unused)
{
	hardirq_offset = highest_bit(preempt_count());
	return 0;
}

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_CONTEXT_H */
