// SPDX-License-Identifier: GPL-2.0
/*
 * Reports every context switch, wake-up and interrupt. The tp_btf programs are
 * needed; the raw_tp ones are for tracepoints that only some kernels have.
 */
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <uapi/kspan.h>

#include "source/bpf/programs/sched.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct task_struct {
	unsigned int __state; /* NOLINT: the kernel's name */
	int pid;
	char comm[1];	/* only its place is used */
};

struct irqaction {
	const char *name;
};

#pragma clang attribute pop

struct name {
	char text[SCHED_NAME_BYTES];
};

struct stack_key {
	__u64 modules_loaded;	/* a new module may lie where an old one did */
	__u64 addresses[SCHED_FRAMES];
};

struct cpu_state {
	struct name hardirq, softirq;
	struct stack_key stack;	/* too big for BPF's stack */
	__u32 hardirq_depth;
	__u32 softirq_tid;	/* on PREEMPT_RT, other tasks can run in the middle of one */
	bool in_softirq;
};

struct waker {
	__u64 ns;
	struct name name;
	__u32 tid;
	__u32 context;
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu_state);
} cpus SEC(".maps");

/* The ids of the stacks that have been sent. One that drops out is sent anew. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 8192);
	__type(key, struct stack_key);
	__type(value, __u32);
} stacks SEC(".maps");

/* By the tid being woken, from sched_waking until sched_wakeup. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 8192);
	__type(key, __u32);
	__type(value, struct waker);
} wakers SEC(".maps");

/* The loader has these from the kernel. */
char softirq_names[SCHED_SOFTIRQS][SCHED_NAME_BYTES];

__u64 lost;
__u64 modules_loaded;
__u32 stacks_sent;

static struct cpu_state *this_cpu(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&cpus, &zero);
}

static __u32 current_tid(void)
{
	return (__u32)bpf_get_current_pid_tgid();
}

static __always_inline struct sched_record record_now(enum sched_record_kind kind)
{
	return (struct sched_record){
		.kind = kind,
		.ns = bpf_ktime_get_ns(),
		.cpu = bpf_get_smp_processor_id(),
		.tid = current_tid(),
	};
}

static void count_loss(void)
{
	__sync_fetch_and_add(&lost, 1);
}

/* The reader polls: to wake it would itself be an interrupt and a wake-up. */
static void send(struct sched_record *record)
{
	if (bpf_ringbuf_output(&ring, record, sizeof(*record), BPF_RB_NO_WAKEUP))
		count_loss();
}

/*
 * The kernel names the frames, once for each stack and while the task is still
 * in them, so they are right however modules come and go.
 */
static __u32 send_stack(struct stack_key *key, __u64 nr_frames)
{
	static const char format[] = "%pB";
	struct sched_stack_record *record = bpf_ringbuf_reserve(&ring, sizeof(*record), 0);
	__u32 id;

	if (!record) {
		count_loss();
		return 0;
	}
	id = __sync_fetch_and_add(&stacks_sent, 1) + 1;
	record->kind = RECORD_STACK;
	record->id = id;
	record->nr_frames = nr_frames;
	for (__u64 i = 0; i < SCHED_FRAMES && i < nr_frames; i++)
		if (bpf_snprintf(record->frames[i], SCHED_FRAME_BYTES, format, &key->addresses[i],
				 sizeof(__u64)) < 0)
			record->frames[i][0] = '\0';
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	/* Only now may another CPU name it. */
	bpf_map_update_elem(&stacks, key, &id, BPF_NOEXIST);
	return id;
}

static __always_inline __u32 current_stack(void *ctx, struct stack_key *key)
{
	long bytes = bpf_get_stack(ctx, key->addresses, sizeof(key->addresses), 0);
	__u32 *id;

	if (bytes <= 0)
		return 0;
	key->modules_loaded = modules_loaded;
	id = bpf_map_lookup_elem(&stacks, key);
	return id ? *id : send_stack(key, bytes / sizeof(__u64));
}

SEC("raw_tp/module_load")
int kspan_module(void *ctx)
{
	__sync_fetch_and_add(&modules_loaded, 1);
	return 0;
}

/*
 * The task's state is read afresh. The tracepoint's own copy is stale if a signal
 * or a wake-up called the sleep off, and no sched_wakeup would follow. The state is
 * a set of reasons not to run, so a runnable task has none.
 */
SEC("tp_btf/sched_switch")
int BPF_PROG(kspan_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	struct sched_record record = record_now(RECORD_PREEMPT);
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	cpu->hardirq_depth = 0;
	if (!preempt && prev->__state) {
		record.kind = RECORD_SLEEP;
		record.stack = current_stack(ctx, &cpu->stack);
	}
	record.other = next->pid;
	bpf_probe_read_kernel_str(record.name, sizeof(record.name), next->comm);
	send(&record);
	return 0;
}

/*
 * This runs in the waker's context. sched_wakeup may run in an IPI on the task's own CPU, which
 * can be slow to leave idle. The event is sent from there, since only then has the task slept.
 */
SEC("tp_btf/sched_waking")
int BPF_PROG(kspan_waking, struct task_struct *task)
{
	struct cpu_state *cpu = this_cpu();
	struct waker waker = { .ns = bpf_ktime_get_ns() };
	__u32 tid = task->pid;

	if (!cpu)
		return 0;
	if (cpu->hardirq_depth) {
		waker.context = KSPAN_CONTEXT_HARDIRQ;
		waker.name = cpu->hardirq;
	} else if (cpu->in_softirq && cpu->softirq_tid == current_tid()) {
		waker.context = KSPAN_CONTEXT_SOFTIRQ;
		waker.name = cpu->softirq;
	} else {
		waker.context = KSPAN_CONTEXT_TASK;
		waker.tid = current_tid();
		bpf_get_current_comm(waker.name.text, sizeof(waker.name.text));
	}
	bpf_map_update_elem(&wakers, &tid, &waker, BPF_ANY);
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(kspan_wakeup, struct task_struct *task)
{
	struct sched_record record = record_now(RECORD_WAKE);
	__u32 tid = task->pid;
	struct waker *waker = bpf_map_lookup_elem(&wakers, &tid);

	if (!waker) {
		count_loss();
		return 0;
	}
	record.tid = tid;
	record.waking_ns = waker->ns;
	record.other = waker->tid;
	record.context = waker->context;
	__builtin_memcpy(record.name, waker->name.text, sizeof(record.name));
	bpf_map_delete_elem(&wakers, &tid);
	send(&record);
	return 0;
}

/* Handlers nest, under a chained controller or arm64's IPIs. The inner one takes over. */
static int enter_hardirq(const char *name)
{
	struct sched_record record = record_now(RECORD_HARDIRQ_END);
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	if (cpu->hardirq_depth++)
		send(&record);
	record.kind = RECORD_HARDIRQ;
	bpf_probe_read_kernel_str(record.name, sizeof(record.name), name);
	__builtin_memcpy(cpu->hardirq.text, record.name, sizeof(record.name));
	send(&record);
	return 0;
}

/* The loader attaches this to the exit that goes with each program named kspan_in_*. */
SEC("raw_tp")
int kspan_irq_exit(void *ctx)
{
	struct sched_record record = record_now(RECORD_HARDIRQ_END);
	struct cpu_state *cpu = this_cpu();

	if (cpu && cpu->hardirq_depth && !--cpu->hardirq_depth)
		send(&record);
	return 0;
}

SEC("tp_btf/irq_handler_entry")
int BPF_PROG(kspan_in_handler, int irq, struct irqaction *action)
{
	return enter_hardirq(action->name);
}

SEC("raw_tp/ipi_entry")
int BPF_PROG(kspan_in_ipi, const char *reason)
{
	return enter_hardirq(reason);
}

/* x86's own vectors have no irqaction. */
#define VECTOR(vector)					\
	SEC("raw_tp/" #vector "_entry")			\
	int kspan_in_##vector(void *ctx)		\
	{						\
		static const char name[] = #vector;	\
							\
		return enter_hardirq(name);		\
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

/* An exit must be watched before its entry, so the loader attaches this one first. */
SEC("tp_btf/softirq_exit")
int kspan_soft_exit(void *ctx)
{
	struct sched_record record = record_now(RECORD_SOFTIRQ_END);
	struct cpu_state *cpu = this_cpu();

	if (cpu && cpu->in_softirq) {
		cpu->in_softirq = false;
		send(&record);
	}
	return 0;
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(kspan_soft_entry, unsigned int vector)
{
	struct sched_record record = record_now(RECORD_SOFTIRQ);
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	if (vector < SCHED_SOFTIRQS)
		bpf_probe_read_kernel_str(record.name, sizeof(record.name), softirq_names[vector]);
	__builtin_memcpy(cpu->softirq.text, record.name, sizeof(record.name));
	cpu->softirq_tid = record.tid;
	cpu->in_softirq = true;
	send(&record);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
