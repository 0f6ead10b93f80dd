/* SPDX-License-Identifier: GPL-2.0 */
/* Who is running, as the hot path notes it, and as a record gives it. */
#ifndef KSPAN_KMOD_WRITER_H
#define KSPAN_KMOD_WRITER_H

#include <linux/preempt.h>
#include <linux/sched.h>
#include <uapi/kspan.h>

/* Fields are stored as they are found, and the reader does the decoding. */
struct kspan_signature {
	u32 tid;
	u32 preempt_count;
	char comm[KSPAN_COMM_BYTES];
};

static_assert(sizeof(preempt_count()) <= sizeof_field(struct kspan_signature, preempt_count));
static_assert(KSPAN_COMM_BYTES <= TASK_COMM_LEN);

static __always_inline void kspan_sign(struct kspan_signature *by, const struct task_struct *task)
{
	by->tid = task->pid;
	/* PREEMPT_RT keeps the softirq count in the task. */
	by->preempt_count = preempt_count() | (IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : 0);
	__builtin_memcpy(by->comm, task->comm, sizeof(by->comm));
}

static __always_inline u8 kspan_signature_context(const struct kspan_signature *by)
{
	if (!(by->preempt_count & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)))
		return KSPAN_CONTEXT_TASK;
	if (by->preempt_count & NMI_MASK)
		return KSPAN_CONTEXT_NMI;
	return by->preempt_count & HARDIRQ_MASK ? KSPAN_CONTEXT_HARDIRQ : KSPAN_CONTEXT_SOFTIRQ;
}

static __always_inline void kspan_writer_set(struct kspan_writer *writer,
					     const struct kspan_signature *by, unsigned int cpu)
{
	writer->tid = by->tid;
	writer->cpu = cpu;
	writer->context = kspan_signature_context(by);
	writer->reserved = 0;
	/* The kernel pads a task's name with NULs, but may have been changing it. */
	memcpy(writer->comm, by->comm, sizeof(writer->comm));
	writer->comm[sizeof(writer->comm) - 1] = '\0';
}

#endif /* KSPAN_KMOD_WRITER_H */
