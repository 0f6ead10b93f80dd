// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each task's frames with it. As a task leaves its CPU inside a scope, the scheduler's
 * tracepoint parks them in a table, from which they return to whichever CPU runs it next.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "memory.h"
#include "nest.h"

#define SET_BITS	7
#define WAYS		8
#define PARKED_FRAMES	24	/* any that are deeper start again from nothing */
#define STACK_BYTES	SZ_64K

static_assert(sizeof(struct kspan_frame) == __KSPAN_FRAME_BYTES);

DEFINE_PER_CPU(union __kspan_nest, __kspan_nest);
EXPORT_PER_CPU_SYMBOL_GPL(__kspan_nest);

struct kspan_nest_costs kspan_nest_costs __read_mostly;

/* A place is claimed by its task. The scheduler orders one CPU's parking before another's use. */
static struct lot {
	struct task_struct *tasks[WAYS << SET_BITS];
	u16 offsets[WAYS << SET_BITS];
	struct kspan_frame frames[WAYS << SET_BITS][PARKED_FRAMES];
} *lot;

static void *stacks;
static bool is_started __read_mostly;
static bool has_failed;

static struct kspan_frame *first_frame(struct kspan_frame *top)
{
	return PTR_ALIGN_DOWN(top, STACK_BYTES) + 1;
}

static unsigned int first_place(const struct task_struct *task)
{
	return hash_ptr(task, SET_BITS) * WAYS;
}

static size_t parked_bytes(u16 offset)
{
	return min_t(size_t, offset, sizeof(*lot->frames));
}

/* If its set is full, the task's spans that are open go without their corrections so far. */
static void park(struct task_struct *task, struct kspan_frame *first, u16 offset)
{
	unsigned int place = first_place(task), end = place + WAYS;

	while (place < end && (READ_ONCE(lot->tasks[place]) ||
			       cmpxchg(&lot->tasks[place], NULL, task)))
		place++;
	if (place == end)
		return;
	lot->offsets[place] = offset;
	memcpy(lot->frames[place], first, parked_bytes(offset));
}
NOKPROBE_SYMBOL(park);

static void fetch(const struct task_struct *task, struct kspan_frame *first)
{
	unsigned int place = first_place(task), end = place + WAYS;

	while (place < end && READ_ONCE(lot->tasks[place]) != task)
		place++;
	if (place == end)
		return;
	/* An NMI must find its own frame above these. */
	raw_cpu_write(__kspan_nest_offset, lot->offsets[place]);
	barrier();
	memcpy(first, lot->frames[place], parked_bytes(lot->offsets[place]));
	/* Our reading before the next task's writing. Pairs with the exchange in park(). */
	smp_store_release(&lot->tasks[place], NULL);
}
NOKPROBE_SYMBOL(fetch);

static void on_switch(void *unused, bool preempts, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	struct kspan_frame *first;
	u16 offset;

	/* The flag before the stacks and the lot. Pairs with the release in kspan_nest_start(). */
	if (!smp_load_acquire(&is_started))
		return;
	first = first_frame(kspan_nest_top());
	offset = raw_cpu_read(__kspan_nest_offset);
	if (offset) {
		if (prev_state != TASK_DEAD)
			park(prev, first, offset);
		memset(first, 0, offset);
		barrier();
		raw_cpu_write(__kspan_nest_offset, 0);
	}
	fetch(next, first);
}
NOKPROBE_SYMBOL(on_switch);

/* A frame is added to the one below, so even the first stack has room before it. */
static struct kspan_frame *stack_of(unsigned int cpu)
{
	return PTR_ALIGN(stacks + __KSPAN_FRAME_BYTES, STACK_BYTES) + cpu * STACK_BYTES;
}

static int start(void)
{
	unsigned int cpu;

	stacks = stacks ?:
			  kspan_zalloc_gently((nr_cpu_ids + 1) * STACK_BYTES + __KSPAN_FRAME_BYTES);
	lot = lot ?: kspan_zalloc_gently(sizeof(*lot));
	if (!stacks || !lot)
		return -ENOMEM;

	/* Scopes that were open when this last stopped have left things behind. */
	memset(lot->tasks, 0, sizeof(lot->tasks));
	for_each_possible_cpu(cpu) {
		memset(stack_of(cpu), 0, STACK_BYTES);
		/* So that no short path pops it. */
		stack_of(cpu)->stages = U32_MAX / 2;
		WRITE_ONCE(per_cpu(__kspan_nest.top, cpu), stack_of(cpu));
	}
	return kspan_nest_measure();
}

#ifdef CONFIG_TRACEPOINTS
static struct tracepoint *sched_switch;

static void __init find_tracepoint(struct tracepoint *point, void *unused)
{
	if (!strcmp(point->name, "sched_switch"))
		sched_switch = point;
}

/*
 * The probe stays for as long as the module does. To attach it only when needed would take the
 * kernel's tracepoints_mutex under kspan_lock, and our trace event takes them the other way round.
 */
int __init kspan_nest_init(void)
{
	int err;

	for_each_kernel_tracepoint(find_tracepoint, NULL);
	err = sched_switch ? tracepoint_probe_register(sched_switch, on_switch, NULL) : -ENOENT;
	if (err)
		sched_switch = NULL;
	return err;
}

static void stop_following_switches(void)
{
	if (sched_switch)
		tracepoint_probe_unregister(sched_switch, on_switch, NULL);
	tracepoint_synchronize_unregister();
}
#else
int __init kspan_nest_init(void)
{
	return 0;
}

#define stop_following_switches() ((void)on_switch)
#endif

bool kspan_nest_start(void)
{
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && !is_started) {
		has_failed = start();
		/* Pairs with the acquire in on_switch(). */
		smp_store_release(&is_started, !has_failed);
	}
	return is_started;
}

void kspan_nest_stop(void)
{
	if (!is_started)
		return;
	WRITE_ONCE(is_started, false);
	/* The next start clears what a probe may still be using. */
	tracepoint_synchronize_unregister();
}

bool kspan_nest_is_possible(void)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && !has_failed;
}

void kspan_nest_exit(void)
{
	stop_following_switches();
	kvfree(stacks);
	kvfree(lot);
}
