// SPDX-License-Identifier: GPL-2.0
/*
 * Reports every context switch, wake-up, interrupt and spin on a lock. The tp_btf programs are
 * needed; the others are for what only some kernels have.
 *
 * Each CPU has its own ring, which the reader polls: to wake it would itself be an interrupt and a
 * wake-up. All else that is written is one CPU's or one thread's.
 */
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <uapi/kspan.h>

#include "source/bpf/programs/context.h"
#include "source/bpf/programs/stacks.h"

#define THREAD_SLOTS	32768
#define SPARE_SLOTS	64		/* of a ring, for writers that interrupt each other */
#define SPIN_FRAMES	12		/* enough to reach the lock's caller */
#define LCB_F_SPIN	1		/* of the tracepoint contention_begin */

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct task_struct {
	unsigned int __state; /* NOLINT: the kernel's name */
	int pid;
	char comm[KSPAN_COMM_BYTES];
};

struct irqaction {
	const char *name;
};

#pragma clang attribute pop

struct name {
	__u64 words[SCHED_NAME_BYTES / sizeof(__u64)];
};

struct cpu_state {
	struct name hardirq;
	__u64 spins_on[KSPAN_CONTEXT_NMI + 1];	/* a lock, or 0 as each context begins */
	__u32 hardirq_depth;
	__u32 softirq;
	struct cpu_stacks stacks;
};

/* Threads share a slot if their tids do, and each part of it says whose it is. */
struct thread {
	__u64 waking_ns;		/* from sched_waking until sched_wakeup */
	struct name waker_name;
	__u32 woken_tid;
	__u32 waker_tid;
	__u32 waker_context;
	__u32 known_tid;		/* this thread's last switch or wake-up was sent */
	__u32 softirq;			/* on PREEMPT_RT, one CPU's softirqs can interleave */
	__u32 unused;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct sched_ring));
} rings SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct sched_record));
} slots SEC(".maps");

/* It is mappable only so that each slot is one cache line. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, THREAD_SLOTS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct thread));
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu_state);
} cpus SEC(".maps");

/* The loader sets these. */
const volatile __u32 ring_bits;
struct name softirq_names[SCHED_SOFTIRQS];

static __always_inline struct cpu_state *this_cpu(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&cpus, &zero);
}

static __always_inline __u32 current_tid(void)
{
	return ((struct task_struct *)bpf_get_current_task_btf())->pid;
}

/* The idle tasks have none, since they all have one tid. */
static __always_inline struct thread *thread_of(__u32 tid)
{
	__u32 index = tid % THREAD_SLOTS;

	return tid ? bpf_map_lookup_elem(&threads, &index) : NULL;
}

/* Returns NULL, and counts a loss, if this CPU's ring is full. It sets the lap in @seal. */
static __always_inline struct sched_record *reserve(__u32 *seal)
{
	__u32 cpu = bpf_get_smp_processor_id(), index;
	struct sched_ring *ring = bpf_map_lookup_elem(&rings, &cpu);
	__u64 position;

	if (!ring)
		return NULL;
	if (ring->head - *(volatile __u64 *)&ring->tail >= (1 << ring_bits) - SPARE_SLOTS) {
		__sync_fetch_and_add(&ring->lost, 1);
		return NULL;
	}
	position = __sync_fetch_and_add(&ring->head, 1);
	*seal = ((position >> ring_bits) + 1) << SEAL_LAP_SHIFT;
	index = (cpu << ring_bits) + (position & ((1 << ring_bits) - 1));
	return bpf_map_lookup_elem(&slots, &index);
}

/* The exchange is a full barrier. Pairs with the reader's load of the seal. */
static __always_inline void commit(struct sched_record *record, __u32 seal)
{
	__sync_lock_test_and_set(&record->seal, seal);
}

static __always_inline void copy_name(void *to, const void *from)
{
	*(struct name *)to = *(const struct name *)from;
}

/* Sends what happened to the current task. @name may be NULL. */
static __always_inline void send(__u32 kind, const struct name *name, __u32 stack, __u64 ns)
{
	__u32 seal;
	struct sched_record *record = reserve(&seal);

	if (!record)
		return;
	record->ns = ns;
	record->tid = current_tid();
	record->stack = stack;
	if (name)
		copy_name(record->name, name);
	commit(record, seal | kind);
}

/* Notes whether @tid's event was sent. Returns SEAL_FOLLOWS_ON if its last one was too. */
static __always_inline __u32 note_event(__u32 tid, bool is_sent)
{
	struct thread *thread = thread_of(tid);
	__u32 known_tid;

	if (!thread)
		return 0;
	known_tid = thread->known_tid;
	thread->known_tid = is_sent ? tid : 0;
	return known_tid == tid ? SEAL_FOLLOWS_ON : 0;
}

static __always_inline void copy_comm(void *to, const struct task_struct *task)
{
	const __u64 *from = (const void *)task->comm;

	*(struct name *)to = (struct name){ { from[0], from[1] } };
}

/*
 * The task's state is read afresh. The tracepoint's own copy is stale if a signal
 * or a wake-up called the sleep off, and no sched_wakeup would follow. The state is
 * a set of reasons not to run, so a runnable task has none.
 */
SEC("tp_btf/sched_switch")
int BPF_PROG(kspan_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	const bool sleeps = !preempt && prev->__state;
	const __u64 ns = bpf_ktime_get_ns();
	struct cpu_state *cpu = this_cpu();
	struct sched_record *record;
	__u32 seal = 0, stack;

	if (!cpu)
		return 0;
	cpu->hardirq_depth = 0;
	cpu->spins_on[KSPAN_CONTEXT_TASK] = 0;
	stack = sleeps ? current_stack(ctx, &cpu->stacks, SCHED_FRAMES) : 0;
	record = reserve(&seal);
	note_event(prev->pid, record);
	seal |= note_event(next->pid, record);
	if (!record)
		return 0;
	record->ns = ns;
	record->tid = prev->pid;
	record->other = next->pid;
	record->stack = stack;
	copy_comm(record->name, next);
	commit(record, seal | (sleeps ? RECORD_SLEEP : RECORD_PREEMPT));
	return 0;
}

/* Where the number of the softirq that is running is kept. */
static __always_inline __u32 *softirq_of(struct cpu_state *cpu)
{
	struct thread *thread = has_threaded_softirqs() ? thread_of(current_tid()) : NULL;

	return thread ? &thread->softirq : &cpu->softirq;
}

/*
 * This runs in the waker's context. sched_wakeup may run in an IPI on the task's own CPU, which
 * can be slow to leave idle. The event is sent from there, since only then has the task slept.
 * Some interrupts have no tracepoint, such as Hyper-V's, so only the preemption count shows them.
 */
SEC("tp_btf/sched_waking")
int BPF_PROG(kspan_waking, struct task_struct *task)
{
	static const char nameless[SCHED_NAME_BYTES] __attribute__((aligned(8))) = "an interrupt";
	struct thread *thread = thread_of(task->pid);
	const __u32 context = current_context();
	struct cpu_state *cpu = this_cpu();

	if (!cpu || !thread)
		return 0;
	thread->woken_tid = task->pid;
	thread->waking_ns = bpf_ktime_get_ns();
	thread->waker_context = context;
	thread->waker_tid = context == KSPAN_CONTEXT_TASK ? current_tid() : 0;
	if (context == KSPAN_CONTEXT_TASK)
		copy_comm(&thread->waker_name, bpf_get_current_task_btf());
	else if (context == KSPAN_CONTEXT_SOFTIRQ)
		thread->waker_name = softirq_names[*softirq_of(cpu) % SCHED_SOFTIRQS];
	else if (context == KSPAN_CONTEXT_HARDIRQ && cpu->hardirq_depth)
		thread->waker_name = cpu->hardirq;
	else
		copy_name(&thread->waker_name, nameless);
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(kspan_wakeup, struct task_struct *task)
{
	static const char unknown[SCHED_NAME_BYTES] __attribute__((aligned(8))) = {};
	const __u32 tid = task->pid;
	struct thread *thread = thread_of(tid);
	struct sched_record *record;
	__u32 seal = 0;

	if (!thread)
		return 0;
	record = reserve(&seal);
	seal |= note_event(tid, record);
	if (!record)
		return 0;
	record->ns = bpf_ktime_get_ns();
	record->tid = tid;
	record->waking_ns = thread->waking_ns;
	record->other = thread->waker_tid;
	copy_name(record->name, &thread->waker_name);
	seal |= thread->waker_context << SEAL_CONTEXT_SHIFT;
	/* Another thread of this slot was being woken at once, or the run had not begun. */
	if (__sync_val_compare_and_swap(&thread->woken_tid, tid, 0) != tid) {
		record->waking_ns = record->ns;
		copy_name(record->name, unknown);
		seal |= KSPAN_CONTEXT_NMI << SEAL_CONTEXT_SHIFT;
	}
	commit(record, seal | RECORD_WAKE);
	return 0;
}

/* Handlers nest, under a chained controller or arm64's IPIs. The inner one takes over. */
static __always_inline int enter_hardirq(const char *text, const struct name *name)
{
	const __u64 ns = bpf_ktime_get_ns();
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	cpu->hardirq_depth++;
	cpu->spins_on[KSPAN_CONTEXT_HARDIRQ] = 0;
	if (name)
		cpu->hardirq = *name;
	else
		bpf_probe_read_kernel_str(&cpu->hardirq, sizeof(cpu->hardirq), text);
	send(RECORD_HARDIRQ, &cpu->hardirq, 0, ns);
	return 0;
}

/* The loader attaches this to the exit that goes with each program named kspan_in_*. */
SEC("raw_tp")
int kspan_irq_exit(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && cpu->hardirq_depth && !--cpu->hardirq_depth)
		send(RECORD_HARDIRQ_END, NULL, 0, bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/irq_handler_entry")
int BPF_PROG(kspan_in_handler, int irq, struct irqaction *action)
{
	return enter_hardirq(action->name, NULL);
}

SEC("raw_tp/ipi_entry")
int BPF_PROG(kspan_in_ipi, const char *reason)
{
	return enter_hardirq(reason, NULL);
}

/* x86's own vectors have no irqaction. */
#define VECTOR(vector)									\
	SEC("raw_tp/" #vector "_entry")							\
	int kspan_in_##vector(void *ctx)						\
	{										\
		static const char name[SCHED_NAME_BYTES] __attribute__((aligned(8))) =	\
			#vector;							\
											\
		return enter_hardirq(NULL, (const void *)name);				\
	}

VECTOR(local_timer)
VECTOR(reschedule)
VECTOR(call_function)
VECTOR(call_function_single)
VECTOR(irq_work)
VECTOR(x86_platform_ipi)
VECTOR(thermal_apic)
VECTOR(threshold_apic)
VECTOR(deferred_error_apic)
VECTOR(error_apic)
VECTOR(spurious_apic)

/* An exit must be watched before its entry, so the loader attaches the programs in this order. */
SEC("tp_btf/softirq_exit")
int kspan_soft_exit(void *ctx)
{
	send(RECORD_SOFTIRQ_END, NULL, 0, bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(kspan_soft_entry, unsigned int vector)
{
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	*softirq_of(cpu) = vector;
	cpu->spins_on[KSPAN_CONTEXT_SOFTIRQ] = 0;
	send(RECORD_SOFTIRQ, &softirq_names[vector % SCHED_SOFTIRQS], 0, bpf_ktime_get_ns());
	return 0;
}

/* A spinner cannot be preempted. A wait inside another, or one that is told twice, is one spin. */
static __always_inline int spin(void *ctx, __u64 lock)
{
	const __u64 ns = bpf_ktime_get_ns();
	const __u32 context = current_context() & SEAL_CONTEXT_MASK;
	struct cpu_state *cpu = this_cpu();

	if (!cpu || cpu->spins_on[context] || cpu->stacks.is_busy)
		return 0;
	cpu->spins_on[context] = lock;
	send(RECORD_SPIN | context << SEAL_CONTEXT_SHIFT, NULL,
	     current_stack(ctx, &cpu->stacks, SPIN_FRAMES), ns);
	return 0;
}

/* The lock may be held by now, so this must take none. */
static __always_inline int end_spin(__u64 lock)
{
	const __u32 context = current_context() & SEAL_CONTEXT_MASK;
	struct cpu_state *cpu = this_cpu();

	if (!cpu || cpu->spins_on[context] != lock)
		return 0;
	cpu->spins_on[context] = 0;
	send(RECORD_SPIN_END | context << SEAL_CONTEXT_SHIFT, NULL, 0, bpf_ktime_get_ns());
	return 0;
}

SEC("raw_tp/contention_end")
int BPF_PROG(kspan_lock_got, __u64 lock)
{
	return end_spin(lock);
}

/* A mutex tells of its beginning again as it goes from spinning to sleeping. */
SEC("raw_tp/contention_begin")
int BPF_PROG(kspan_lock_wait, __u64 lock, unsigned int flags)
{
	return flags & LCB_F_SPIN ? spin(ctx, lock) : end_spin(lock);
}

/*
 * A spinlock's first waiter passes no tracepoint, nor does any in a guest without paravirtual
 * locks. The loader aims these two at the slow path, by whichever name it has.
 */
SEC("fexit")
int kspan_slow_got(void *ctx)
{
	__u64 lock = 0;

	bpf_get_func_arg(ctx, 0, &lock);
	return end_spin(lock);
}

SEC("fentry")
int kspan_slow_wait(void *ctx)
{
	__u64 lock = 0;

	bpf_get_func_arg(ctx, 0, &lock);
	return spin(ctx, lock);
}

char LICENSE[] SEC("license") = "GPL";
