// SPDX-License-Identifier: GPL-2.0
/*
 * Three shapes of code, each with and without a scope. Reading the parameter
 * "loop", "leaf" or "calls" gives the picoseconds that a scope adds to a pass,
 * and "stage" those of a boundary between stages.
 */
#include <kspan.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "measure.h"

static unsigned long sink;

static noinline unsigned long step(unsigned long x)
{
	OPTIMIZER_HIDE_VAR(x);
	return x + 1;
}

#define DEFINE_SHAPES(name, scope)					\
static noinline void name##_loop(void)					\
{									\
	unsigned int i;							\
									\
	for (i = 0; i < PASSES; i++) {					\
		scope("loop");						\
		/* Or gcc 14 unrolls the bare loop. */			\
		OPTIMIZER_HIDE_VAR(i);					\
		barrier();						\
	}								\
}									\
									\
static noinline unsigned long name##_leaf_body(unsigned long x)		\
{									\
	scope("leaf");							\
	WRITE_ONCE(sink, x);						\
	return x + 1;							\
}									\
									\
static noinline unsigned long name##_calls_body(unsigned long x)	\
{									\
	scope("calls");							\
	return step(step(x)) + x;					\
}									\
									\
DEFINE_CALLER(name##_leaf)						\
DEFINE_CALLER(name##_calls)

#define DEFINE_CALLER(name)						\
static noinline void name(void)						\
{									\
	unsigned long x = 0;						\
	unsigned int i;							\
									\
	for (i = 0; i < PASSES; i++)					\
		x = name##_body(x);					\
	WRITE_ONCE(sink, x);						\
}

#define NO_SCOPE(label) static_assert(1)

DEFINE_SHAPES(bare, NO_SCOPE)
DEFINE_SHAPES(timed, KSPAN_SCOPE)

static noinline void stage_loop(void)
{
	KSPAN_STAGES(stages, "stages");
	unsigned int i;

	for (i = 0; i < PASSES; i++) {
		kspan_stage(&stages, "stage");
		OPTIMIZER_HIDE_VAR(i);
		barrier();
	}
}

struct shape {
	void (*bare)(void);
	void (*timed)(void);
};

static int get_added(char *to, const struct kernel_param *param)
{
	const struct shape *shape = param->arg;
	s64 added_ns = least_ns(shape->timed) - least_ns(shape->bare);

	return sysfs_emit(to, "%lld\n", div_s64(added_ns * 1000, PASSES));
}

/* A known number of instructions, to show whether the clock counts them. */
static noinline void hundred_nops_loop(void)
{
	unsigned int i;

	for (i = 0; i < PASSES; i++) {
		asm volatile(".rept 100\n\tnop\n\t.endr");
		OPTIMIZER_HIDE_VAR(i);
	}
}

/* Writing N makes N passes of a loop, with room between them for a reader to run. */
static int set_passes(const char *text, const struct kernel_param *param)
{
	void (**passes)(void) = param->arg;
	unsigned int left;

	if (kstrtouint(text, 0, &left) || left % PASSES)
		return -EINVAL;
	for (; left; left -= PASSES) {
		if (fatal_signal_pending(current))
			return -EINTR;
		(*passes)();
		/*
		 * With several CPUs a reader's snapshot sleeps for a grace period,
		 * in which an unpaced loop would overflow the ring.
		 */
		if (num_online_cpus() > 1)
			usleep_range(1000, 1100);
		else
			cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops added_ops = { .get = get_added };
static const struct kernel_param_ops passes_ops = { .set = set_passes };

static struct shape loop = { bare_loop, timed_loop };
static struct shape leaf = { bare_leaf, timed_leaf };
static struct shape calls = { bare_calls, timed_calls };
static struct shape stage = { bare_loop, stage_loop };
static struct shape hundred_nops = { bare_loop, hundred_nops_loop };

module_param_cb(loop, &added_ops, &loop, 0400);
module_param_cb(stage, &added_ops, &stage, 0400);
module_param_cb(leaf, &added_ops, &leaf, 0400);
module_param_cb(calls, &added_ops, &calls, 0400);
module_param_cb(hundred_nops, &added_ops, &hundred_nops, 0400);
module_param_cb(bare_passes, &passes_ops, &loop.bare, 0200);
module_param_cb(timed_passes, &passes_ops, &loop.timed, 0200);

MODULE_DESCRIPTION("Measures what a kspan scope costs");
MODULE_LICENSE("GPL");
