// SPDX-License-Identifier: GPL-2.0
/*
 * Times calls. A call is known by the address of its stack frame, which no other
 * live call shares, so recursion, idle tasks and interrupts need no special care.
 *
 * The programs for entry and return are templates: the loader copies them for each
 * symbol, with a cookie that says which probe it is of.
 *
 * The kernel skips a program that is already running on that CPU, whether under an
 * interrupt or in a task that was preempted. Calls that could not be timed are therefore
 * counted as they return, where each is seen exactly once: either the return's program
 * runs and finds no entry, or the kernel counts that it skipped that program.
 */
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "source/bpf/programs/probe.h"
#include "source/bpf/programs/context.h"

#define PROBE_SHIFT	56
#define NESTING		4		/* task, softirq, hardirq and NMI */

/* The beginning of a call that is outside the run, is our own, or is already being timed. */
#define NOT_TIMED	0

/* What a return has taken off the stack by the time that a kretprobe sees it. */
#ifdef __TARGET_ARCH_x86
#define RETURN_BYTES	8
#else
#define RETURN_BYTES	0
#endif

/* libbpf 1.1 names a member that PowerPC's pt_regs does not have. */
#ifdef __TARGET_ARCH_powerpc
#define STACK_POINTER(regs) ((regs)->gpr[1])
#else
#define STACK_POINTER(regs) PT_REGS_SP(regs)
#endif

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct task_struct {
	unsigned long nvcsw;
	unsigned long nivcsw;
};

#pragma clang attribute pop

/*
 * This is not a BPF hash map, since that takes a lock, and so is slower and fails under an
 * interrupt.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << PROBE_SET_BITS);
	__type(key, __u32);
	__type(value, struct probe_set);
} sets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct probe_bank));
} banks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

const volatile struct {
	__u64 min_cycles;
	__u32 cycles_per_ns;
	__u32 fraction;			/* the fractional part, times 2^32 */
	__u32 sample;
	__u32 streams;
	__u32 lists;			/* the calls under way are to be listed */
} setup = {};

__u32 turn;				/* 0 while stopped, or 1 + the bank that counts */
__u32 own_pid;				/* of the loader, whose calls are left out */
__u32 lost_cpu;
__u64 lost_ns;
__u64 lost;

/* Returns that found no entry, less those that only the spare program timed. */
__s64 unmatched[PROBE_MOST];

/* Before Linux 6.7 the kernel does not count the skips of a kprobe's program, only its hits. */
__s64 kretprobe_runs[PROBE_MOST];

static __always_inline struct probe_bank *bank_of(__u32 probe)
{
	__u32 now = *(volatile __u32 *)&turn, index = 2 * probe + now - 1;

	return now ? bpf_map_lookup_elem(&banks, &index) : NULL;
}

static __always_inline struct probe_set *set_of(__u64 key)
{
	__u32 index = key * 0x9e3779b97f4a7c15ULL >> (64 - PROBE_SET_BITS);

	return bpf_map_lookup_elem(&sets, &index);
}

static __always_inline __u64 key_of(__u64 frame, __u32 cookie)
{
	/* A part that is reached by a tail call has its caller's frame, but another cookie. */
	return (frame ^ (__u64)cookie << PROBE_SHIFT) | 1;
}

static __always_inline struct probe_call *find(struct probe_set *set, __u64 key)
{
#pragma unroll
	for (int i = 0; i < PROBE_WAYS; i++)
		if (set->calls[i].key == key)
			return &set->calls[i];
	return NULL;
}

static __always_inline struct probe_call *claim(struct probe_set *set, __u64 key)
{
#pragma unroll
	for (int i = 0; i < PROBE_WAYS; i++)
		if (!__sync_val_compare_and_swap(&set->calls[i].key, 0, key))
			return &set->calls[i];
	return NULL;
}

/*
 * A function that goes on into its own part is one call. So it leaves a mark for its task and
 * context, in a slot of the same table. The part takes the mark, or else the return does.
 */
static __always_inline __u64 mark_of(__u32 cookie)
{
	return key_of(bpf_get_current_task() + 2 * current_context(), cookie & PROBE_NUMBER);
}

static __always_inline void leave_mark(__u32 cookie)
{
	__u64 key = mark_of(cookie);
	struct probe_set *set = set_of(key);

	if (set && !find(set, key))
		claim(set, key);
}

static __always_inline bool take_mark(__u32 cookie)
{
	__u64 key = mark_of(cookie);
	struct probe_set *set = set_of(key);
	struct probe_call *mark = set ? find(set, key) : NULL;

	if (mark)
		__sync_lock_test_and_set(&mark->key, 0);
	return mark;
}

/* A call in an interrupt that lands on the loader is not the loader's own. */
static __always_inline bool is_own_call(void)
{
	return bpf_get_current_pid_tgid() >> 32 == own_pid &&
	       current_context() == KSPAN_CONTEXT_TASK;
}

static __always_inline int enter(__u64 frame, __u32 cookie)
{
	__u64 key = key_of(frame, cookie);
	struct probe_set *set = set_of(key);
	bool is_under_way = false;
	struct probe_call *call;

	if (cookie & PROBE_IS_PART)
		is_under_way = take_mark(cookie);
	else if (cookie & PROBE_HAS_PARTS)
		leave_mark(cookie);
	if (!set)
		return 0;
	/* A call whose return was never seen has left its slot behind. */
	call = find(set, key) ?: claim(set, key);
	if (!call)
		return 0;
	if (!turn || is_under_way || is_own_call()) {
		call->begin_ns = NOT_TIMED;
		return 0;
	}
	if (setup.streams) {
		struct task_struct *task = bpf_get_current_task_btf();

		call->sleeps = task->nvcsw;
		call->preemptions = task->nivcsw;
		call->cpu = bpf_get_smp_processor_id();
	}
	if (setup.lists) {
		call->tid = bpf_get_current_pid_tgid();
		call->context = current_context();
		call->listed_as = (cookie & PROBE_NUMBER) + 1;
	}
	call->begin_ns = bpf_ktime_get_ns();
	return 0;
}

static __always_inline void stream(struct probe_bank *bank, const struct probe_call *call,
				   __u32 probe, __u64 end_ns, __u64 cycles)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct probe_span *span;

	if (cycles < setup.min_cycles ||
	    (setup.sample > 1 && bpf_get_prandom_u32() % setup.sample)) {
		__sync_fetch_and_add(&bank->filtered, 1);
		return;
	}
	span = bpf_ringbuf_reserve(&ring, sizeof(*span), 0);
	if (!span) {
		if (!lost) {
			lost_ns = end_ns;
			lost_cpu = bpf_get_smp_processor_id();
		}
		__sync_fetch_and_add(&lost, 1);
		__sync_fetch_and_add(&bank->lost, 1);
		return;
	}
	span->end_ns = end_ns;
	span->cycles = cycles;
	span->writer.tid = bpf_get_current_pid_tgid();
	span->writer.cpu = bpf_get_smp_processor_id();
	span->writer.context = current_context();
	span->writer.reserved = 0;
	bpf_get_current_comm(span->writer.comm, sizeof(span->writer.comm));
	span->probe = probe;
	span->begin_cpu = call->cpu;
	span->flags = KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_ONE_THREAD;
	if (call->sleeps != (__u32)task->nvcsw)
		span->flags |= KSPAN_SPAN_SLEPT;
	if (call->preemptions != (__u16)task->nivcsw)
		span->flags |= KSPAN_SPAN_PREEMPTED;
	/* The reader polls. A wake-up would cost an interrupt, and may itself be probed. */
	bpf_ringbuf_submit(span, BPF_RB_NO_WAKEUP);
}

static __always_inline void raise_to(__u64 *most, __u64 value)
{
	__u64 seen = *most;

	for (int i = 0; i < NESTING && seen < value; i++) {
		__u64 was = __sync_val_compare_and_swap(most, seen, value);

		seen = was == seen ? value : was;
	}
}

/* As kspan_hist_long_index(). BPF cannot count leading zeroes. */
static __always_inline __u64 bucket_of(__u64 cycles)
{
	__u64 shift = 0;

	if (cycles >= KSPAN_HIST_LONG_CYCLES)
		return KSPAN_HIST_LONG_BEYOND;
#pragma unroll
	for (int step = 32; step; step /= 2) {
		__u64 by = ((KSPAN_HIST_STEPS - 1 - (cycles >> step)) >> 63) * step;

		cycles >>= by;
		shift += by;
	}
	return cycles + (shift << KSPAN_HIST_STEP_BITS);
}

static __always_inline void add_to(__s64 counts[PROBE_MOST], __u64 probe, __s64 change)
{
	barrier_var(probe);
	if (probe < PROBE_MOST)
		__sync_fetch_and_add(&counts[probe], change);
}

static __always_inline int leave(__u64 frame, __u32 cookie, bool is_spare)
{
	__u64 key = key_of(frame, cookie), end_ns, ns, cycles, bucket;
	__u32 probe = cookie & PROBE_NUMBER;
	struct probe_set *set = set_of(key);
	struct probe_call *slot = set ? find(set, key) : NULL, call;
	struct probe_bank *bank;

	if (!slot) {
		if (!is_spare)
			add_to(unmatched, probe, 1);
		return 0;
	}
	end_ns = bpf_ktime_get_ns();
	call = *slot;
	if (setup.lists)
		slot->listed_as = 0;
	/* A full barrier, since another CPU may claim the slot at once. */
	__sync_lock_test_and_set(&slot->key, 0);
	if ((cookie & (PROBE_HAS_PARTS | PROBE_IS_PART)) == PROBE_HAS_PARTS)
		take_mark(cookie);

	bank = bank_of(probe);
	if (!bank || call.begin_ns == NOT_TIMED)
		return 0;
	if (is_spare)
		add_to(unmatched, probe, -1);
	ns = end_ns - call.begin_ns;
	if ((__s64)ns < 0) {
		__sync_fetch_and_add(&bank->invalid, 1);
		return 0;
	}
	cycles = ns * setup.cycles_per_ns + (ns >> 32) * setup.fraction +
		 ((ns & 0xffffffff) * setup.fraction >> 32);
	bucket = bucket_of(cycles);
	barrier_var(bucket);
	if (bucket < KSPAN_HIST_LONG_BUCKETS)
		__sync_fetch_and_add(&bank->buckets[bucket], 1);
	__sync_fetch_and_add(&bank->sum, cycles);
	raise_to(&bank->max, cycles);
	raise_to(&bank->not_min, ~cycles);
	if (setup.streams)
		stream(bank, &call, probe, end_ns, cycles);
	return 0;
}

/*
 * A trampoline keeps the arguments in its frame, and gives fentry and fexit the
 * same pointer to them. Only a difference of pointers is a number to the verifier.
 */
static __always_inline __u64 frame_of(void *arguments)
{
	__u64 frame = (__u64)arguments;

	asm volatile("%0 -= %1" : "+r"(frame) : "r"(&lost));
	return frame;
}

SEC("kprobe") int kspan_fentry(void *arguments)
{
	return enter(frame_of(arguments), bpf_get_attach_cookie(arguments));
}

SEC("kprobe") int kspan_fexit(void *arguments)
{
	return leave(frame_of(arguments), bpf_get_attach_cookie(arguments), false);
}

/* A return that went unseen could lend its entry to a later call, so there is a spare. */
SEC("kprobe") int kspan_spare(void *arguments)
{
	return leave(frame_of(arguments), bpf_get_attach_cookie(arguments), true);
}

SEC("kprobe") int kspan_kprobe(struct pt_regs *regs)
{
	return enter(STACK_POINTER(regs), bpf_get_attach_cookie(regs));
}

SEC("kprobe") int kspan_kretprobe(struct pt_regs *regs)
{
	__u32 cookie = bpf_get_attach_cookie(regs);

	leave(STACK_POINTER(regs) - RETURN_BYTES, cookie, false);
	add_to(kretprobe_runs, cookie & PROBE_NUMBER, 1);
	return 0;
}

SEC("syscall") int kspan_own(void *unused)
{
	own_pid = bpf_get_current_pid_tgid() >> 32;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
