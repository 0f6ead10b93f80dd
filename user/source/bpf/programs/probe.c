// SPDX-License-Identifier: GPL-2.0
/*
 * Times calls, by each of the routes in probe.h.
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

#include "source/bpf/programs/calls.h"
#include "source/bpf/programs/tasks.h"

#define NESTING		4		/* task, softirq, hardirq and NMI */
#define CELL_TRIES	24

/* The beginning of a call that is outside the run, is not wanted, or is already being timed. */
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

/* Each CPU has two banks of these: one counts while the other is read. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct probe_cell));
} cells SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct probe_tally));
} tallies SEC(".maps");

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
	__u32 nests;			/* what is inside each call is to be measured */
	__u32 yardstick;		/* the probe after the last, which measures the costs */
	__u32 tallies_per_cpu;
	__u32 bank_bits;
} setup = {};

struct probe_cost costs[PROBE_ROUTES];
__u32 turn;				/* 0 while stopped, or 1 + the bank that counts */
__u32 own_pid;				/* of the loader, whose calls are left out */
__u32 lost_cpu;
__u64 lost_ns;
__u64 lost;

/* NOLINTBEGIN(performance-no-int-to-ptr): this is how BPF names a helper. */
static __u32 (*const cookie_of)(void *ctx) = (void *)PROBE_BLANK_COOKIE;
static __u64 (*const session_is_return)(void *ctx) = (void *)PROBE_BLANK_IS_RETURN;
/* Eight bytes that the kernel keeps from a call's entry to its return. */
static __u64 *(*const session_note)(void *ctx) = (void *)PROBE_BLANK_NOTE;
/* NOLINTEND(performance-no-int-to-ptr) */

static __always_inline bool is_template(void)
{
	__u64 blank;

	asm volatile("%0 = %1" : "=r"(blank) : "i"(PROBE_BLANK_TEMPLATE));
	return blank;
}

static __always_inline struct probe_tally *tally_of(__u32 cookie)
{
	__u32 index = bpf_get_smp_processor_id() * setup.tallies_per_cpu + (cookie & PROBE_NUMBER);

	return bpf_map_lookup_elem(&tallies, &index);
}

static __always_inline void count_untimed(__u32 cookie, __s64 change)
{
	struct probe_tally *tally = tally_of(cookie);

	if (tally)
		__sync_fetch_and_add(&tally->untimed, change);
}

static __always_inline struct probe_cell *cell_of(__u32 bank, __u64 key)
{
	const __u32 first = (2 * bpf_get_smp_processor_id() + bank) << setup.bank_bits;
	__u32 place = key * GOLDEN_RATIO >> 32;

	for (int i = 1; i <= CELL_TRIES; place += i++) {
		__u32 index = first + (place & ((1 << setup.bank_bits) - 1));
		struct probe_cell *cell = bpf_map_lookup_elem(&cells, &index);

		if (!cell)
			break;
		if (!cell->key)
			__sync_val_compare_and_swap(&cell->key, 0, key);
		if (*(volatile __u64 *)&cell->key == key)
			return cell;
	}
	return NULL;
}

/* A call in an interrupt that lands on the loader is not the loader's own. */
static __always_inline bool is_own_call(void)
{
	return bpf_get_current_pid_tgid() >> 32 == own_pid &&
	       current_context() == KSPAN_CONTEXT_TASK;
}

static __always_inline bool is_yardstick(__u32 cookie)
{
	return (cookie & PROBE_NUMBER) == setup.yardstick;
}

static __always_inline bool is_wanted(__u32 cookie)
{
	if (is_yardstick(cookie))
		return is_own_call();
	return turn && !is_own_call() && is_wanted_task();
}

static __always_inline void enter(__u64 key, __u32 cookie)
{
	bool is_under_way = false;
	struct probe_call *call;

	if (cookie & PROBE_IS_PART)
		is_under_way = take_mark(cookie);
	else if (cookie & PROBE_HAS_PARTS)
		leave_mark(cookie);
	/* A call whose return was never seen has left its slot behind. */
	call = find(key) ?: claim(key);
	if (!call)
		return;
	if (is_under_way || !is_wanted(cookie)) {
		call->begin_ns = NOT_TIMED;
		return;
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
	if (setup.nests)
		join_track(call);
	/* The yardstick stands for a call inside another, which finds its track there. */
	if (is_yardstick(cookie))
		call->is_outermost = false;
	call->begin_ns = bpf_ktime_get_ns();
}

static __always_inline void stream(struct probe_cell *cell, const struct probe_call *call,
				   __u64 end_ns, __u64 cycles)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct probe_span *span;

	if (cycles < setup.min_cycles ||
	    (setup.sample > 1 && bpf_get_prandom_u32() % setup.sample)) {
		__sync_fetch_and_add(&cell->filtered, 1);
		return;
	}
	span = bpf_ringbuf_reserve(&ring, sizeof(*span), 0);
	if (!span) {
		if (!lost) {
			lost_ns = end_ns;
			lost_cpu = bpf_get_smp_processor_id();
		}
		__sync_fetch_and_add(&lost, 1);
		__sync_fetch_and_add(&cell->lost, 1);
		return;
	}
	span->end_ns = end_ns;
	span->cycles = cycles;
	span->writer.tid = bpf_get_current_pid_tgid();
	span->writer.cpu = bpf_get_smp_processor_id();
	span->writer.context = current_context();
	span->writer.reserved = 0;
	bpf_get_current_comm(span->writer.comm, sizeof(span->writer.comm));
	span->nested_cost = call->nested_cost;
	span->probe = PROBE_CELL_PROBE(cell->key);
	span->result = PROBE_CELL_RESULT(cell->key);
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

static __always_inline __u32 result_of(__u32 cookie, int value)
{
	if (!(cookie & PROBE_HAS_RESULT))
		return PROBE_RESULT_NONE;
	if (value < -PROBE_MAX_ERRNO)
		return PROBE_RESULT_OTHER;
	return PROBE_RESULT_OK - (value < 0 ? value : 0);
}

static __always_inline __u64 at_most(__u64 value, __u64 most)
{
	return value < most ? value : most;
}

static __always_inline void count(struct probe_call *call, __u64 end_ns, __u32 cookie,
				  __u32 result, enum probe_route route)
{
	const __u32 now = is_yardstick(cookie) ? 1 : *(volatile __u32 *)&turn;
	const bool is_valid = (__s64)(end_ns - call->begin_ns) >= 0;
	const __u64 ns = is_valid ? end_ns - call->begin_ns : 0;
	const __u64 cycles = ns * setup.cycles_per_ns + (ns >> 32) * setup.fraction +
			     ((ns & 0xffffffff) * setup.fraction >> 32);
	const __u64 bucket = bucket_of(cycles);
	struct probe_cell *cell;

	if (setup.nests) {
		leave_track(call, cycles, &costs[route]);
		call->covered = at_most(call->covered, cycles << KSPAN_COST_SHIFT);
		call->nested_cost = at_most(call->nested_cost, call->covered);
	} else {
		call->nested_cost = 0;
	}
	if (!now)
		return;
	cell = cell_of(now - 1, PROBE_CELL_KEY(cookie & PROBE_NUMBER, result,
					       bucket >> KSPAN_HIST_STEP_BITS));
	if (!cell)
		return count_untimed(cookie, 1);
	if (!is_valid) {
		__sync_fetch_and_add(&cell->invalid, 1);
		return;
	}
	__sync_fetch_and_add(&cell->buckets[bucket % KSPAN_HIST_STEPS], 1);
	__sync_fetch_and_add(&cell->sum, cycles);
	raise_to(&cell->max, cycles);
	raise_to(&cell->not_min, ~cycles);
	if (setup.nests) {
		__sync_fetch_and_add(&cell->nested_cost, call->nested_cost);
		__sync_fetch_and_add(&cell->covered, call->covered);
	}
	if (setup.streams)
		stream(cell, call, end_ns, cycles);
}

static __always_inline void leave(__u64 key, __u32 cookie, int value, enum probe_route route,
				  bool is_spare)
{
	struct probe_call *slot = find(key), call;
	__u64 end_ns;

	if (!slot) {
		if (!is_spare)
			count_untimed(cookie, 1);
		return;
	}
	end_ns = bpf_ktime_get_ns();
	call = *slot;
	if (setup.lists)
		slot->listed_as = 0;
	release(slot);
	if ((cookie & (PROBE_HAS_PARTS | PROBE_IS_PART)) == PROBE_HAS_PARTS)
		take_mark(cookie);
	if (call.begin_ns == NOT_TIMED)
		return;
	if (is_spare)
		count_untimed(cookie, -1);
	count(&call, end_ns, cookie, result_of(cookie, value), route);
}

/*
 * A trampoline keeps the arguments in its frame, and gives the entry and the return the
 * same pointer to them. Only a difference of pointers is a number to the verifier.
 */
static __always_inline __u64 key_in_trampoline(void *arguments, __u32 cookie)
{
	__u64 frame = (__u64)arguments;

	asm volatile("%0 -= %1" : "+r"(frame) : "r"(&lost));
	return key_of(frame, cookie);
}

static __always_inline int value_in_trampoline(void *arguments, __u32 cookie)
{
	__u64 value = 0;

	if (cookie & PROBE_HAS_RESULT)
		bpf_get_func_ret(arguments, &value);
	return (int)value;
}

static __always_inline void leave_trampoline(void *arguments, __u32 cookie, enum probe_route route,
					     bool is_spare)
{
	leave(key_in_trampoline(arguments, cookie), cookie, value_in_trampoline(arguments, cookie),
	      route, is_spare);
}

/* Declares a template, whose body follows. */
#define TEMPLATE(name, type)								\
	static __always_inline void run_##name(typeof(type) *ctx, __u32 cookie);	\
	SEC("kprobe") int kspan_##name(typeof(type) *ctx)				\
	{										\
		if (!is_template())							\
			run_##name(ctx, cookie_of(ctx));				\
		return 0;								\
	}										\
	static __always_inline void run_##name(typeof(type) *ctx, __u32 cookie)

/* The note begins as 0. A call that needs only its beginning has that there, and takes no slot. */
TEMPLATE(fsession, void)
{
	const bool has_slot =
		setup.streams || setup.lists || setup.nests || cookie & PROBE_HAS_PARTS;
	const __u64 no_time = ~0ULL;
	__u64 *note = session_note(ctx);
	struct probe_tally *tally;

	if (!(session_is_return(ctx) & 1)) {
		tally = tally_of(cookie);
		if (tally)
			__sync_fetch_and_add(&tally->sessions, 1);
		if (has_slot)
			enter(key_in_trampoline(ctx, cookie), cookie);
		*note = has_slot || !is_wanted(cookie) ? no_time : bpf_ktime_get_ns();
		return;
	}
	if (*note && has_slot) {
		leave_trampoline(ctx, cookie, PROBE_BY_FSESSION, false);
	} else if (*note && *note != no_time) {
		__u64 end_ns = bpf_ktime_get_ns();

		count(&(struct probe_call){ .begin_ns = *note }, end_ns, cookie,
		      result_of(cookie, value_in_trampoline(ctx, cookie)), PROBE_BY_FSESSION);
	}
	tally = tally_of(cookie);
	if (tally && *note)
		__sync_fetch_and_add(&tally->sessions, -1);
	else if (tally)
		__sync_fetch_and_add(&tally->bare_returns, 1);
}

TEMPLATE(fentry, void)
{
	enter(key_in_trampoline(ctx, cookie), cookie);
}

TEMPLATE(fexit, void)
{
	leave_trampoline(ctx, cookie, PROBE_BY_FENTRY, false);
}

/* A return that went unseen could lend its entry to a later call, so there is a spare. */
TEMPLATE(spare, void)
{
	leave_trampoline(ctx, cookie, PROBE_BY_FENTRY, true);
}

TEMPLATE(kprobe, struct pt_regs)
{
	enter(key_of(STACK_POINTER(ctx), cookie), cookie);
}

/* Before Linux 6.7 the kernel does not count the skips of a kprobe's program, only its hits. */
TEMPLATE(kretprobe, struct pt_regs)
{
	struct probe_tally *tally;

	leave(key_of(STACK_POINTER(ctx) - RETURN_BYTES, cookie), cookie, (int)PT_REGS_RC(ctx),
	      PROBE_BY_KPROBE, false);
	tally = tally_of(cookie);
	if (tally)
		__sync_fetch_and_add(&tally->kretprobe_runs, 1);
}

/* Kernels differ in the stack pointer that they give this return, so the note has the key. */
TEMPLATE(multi, struct pt_regs)
{
	__u64 *note = session_note(ctx);

	if (!note)
		return;
	if (session_is_return(ctx) & 1) {
		leave(*note | 1, cookie, (int)PT_REGS_RC(ctx), PROBE_BY_MULTI, false);
	} else {
		*note = key_of(STACK_POINTER(ctx), cookie);
		enter(*note, cookie);
	}
}

SEC("syscall") int kspan_own(void *unused)
{
	own_pid = bpf_get_current_pid_tgid() >> 32;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
