// SPDX-License-Identifier: GPL-2.0
/* Functions for --probe to time, and some that it cannot. */
#include <kspan.h>
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "kmod/compat.h"
#include "kspan_test.h"

/* __used keeps a function whole, and under its own name. */
static __used noinline void probed_leaf(enum kspan_context context)
{
	atomic64_inc(&fired_in[context]);
}

static __used noinline void probed_recursion(u64 depth)
{
	if (depth > 1)
		probed_recursion(depth - 1);
	mdelay(1);
}

static __used noinline void probed_outer(void)
{
	mdelay(1);
	{
		KSPAN_SCOPE("amid_probes");

		mdelay(1);
		probed_leaf(KSPAN_CONTEXT_TASK);
		mdelay(1);
	}
	mdelay(1);
}

static __used noinline notrace void probed_forbidden(void)
{
	atomic64_inc(&evaluations);
}

NOKPROBE_SYMBOL(probed_forbidden);

/* The symbols that gcc makes of a function that it clones, splits, or merges with another. */
#define SHAPE(name, symbol) \
	static __used noinline void name(bool on) asm(symbol); \
	static __used noinline void name(bool on)

SHAPE(shaped_part, "shaped.part.0")
{
	atomic64_inc(&evaluations);
}

SHAPE(shaped_clone, "shaped.constprop.0")
{
	if (on)
		shaped_part(on);
	atomic64_inc(&evaluations);
}

/* With no frame pointer, this is a tail call. */
SHAPE(shaped_whole, "shaped")
{
	if (on)
		shaped_part(on);
}

SHAPE(merged_one, "merged_one")
{
	atomic64_inc(&spun_ns);
}

static __used void merged_two(bool on) __alias(merged_one);

/* @count times over: five calls of the first function, and one under each name of the second. */
static int shapes(u64 count, u64 unused)
{
	bool yes = true, no = false;

	OPTIMIZER_HIDE_VAR(yes);
	OPTIMIZER_HIDE_VAR(no);
	while (count--) {
		shaped_whole(yes);
		shaped_whole(no);
		shaped_part(yes);
		shaped_clone(yes);
		shaped_clone(no);
		merged_one(yes);
		merged_two(yes);
	}
	return 0;
}

static int calls(u64 count, u64 unused)
{
	while (count--)
		probed_leaf(KSPAN_CONTEXT_TASK);
	return 0;
}

static int recursion(u64 depth, u64 unused)
{
	if (depth > 32)
		return -EINVAL;
	probed_recursion(depth);
	return 0;
}

static int outer(u64 unused, u64 also_unused)
{
	probed_outer();
	return 0;
}

static DECLARE_COMPLETION(ticked_while_idle);

static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	probed_leaf(KSPAN_CONTEXT_HARDIRQ);
	if (is_idle_task(current))
		complete(&ticked_while_idle);
	hrtimer_forward_now(timer, 500 * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

/* @count calls under a timer that makes more, until it has made @idle_count on an idle CPU. */
static int interrupted(u64 count, u64 idle_count)
{
	struct hrtimer timer;

	reinit_completion(&ticked_while_idle);
	hrtimer_setup_on_stack(&timer, on_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	calls(count, 0);
	while (idle_count--)
		wait_for_completion(&ticked_while_idle);
	hrtimer_cancel(&timer);
	destroy_hrtimer_on_stack(&timer);
	return 0;
}

static DECLARE_COMPLETION(all_asleep);
static atomic_t awake;

static __used noinline void probed_sleeper(struct work_struct *work)
{
	if (atomic_dec_and_test(&awake))
		complete_all(&all_asleep);
	wait_for_completion(&all_asleep);
}

/* @count calls, none of which returns until all have begun. */
static int sleepers(u64 count, u64 unused)
{
	struct workqueue_struct *queue;
	struct work_struct *works;
	u64 i;

	if (count > WQ_MAX_ACTIVE)
		return -EINVAL;
	works = kcalloc(count, sizeof(*works), GFP_KERNEL);
	queue = works ? alloc_workqueue("kspan_test", WQ_UNBOUND, WQ_MAX_ACTIVE) : NULL;
	if (queue) {
		reinit_completion(&all_asleep);
		atomic_set(&awake, count);
		for (i = 0; i < count; i++) {
			INIT_WORK(&works[i], probed_sleeper);
			queue_work(queue, &works[i]);
		}
		destroy_workqueue(queue);
	}
	kfree(works);
	return queue ? 0 : -ENOMEM;
}

const struct test_command probed_commands[] = {
	{ "probed_calls", calls },
	{ "probed_shapes", shapes },
	{ "probed_recursion", recursion },
	{ "probed_outer", outer },
	{ "probed_interrupted", interrupted },
	{ "probed_sleepers", sleepers },
	{}
};
