// SPDX-License-Identifier: GPL-2.0
/* Scopes and KSPAN_BETWEEN(). A site's label is the name of the command that fires it. */
#include <kspan.h>
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/sched/signal.h>

#include "kspan_test.h"

atomic64_t evaluations, spun_ns;

static void breathe(u64 pass)
{
	if (pass % 1024 == 1023)
		cond_resched();
}

/* @passes spans of exactly @cycles, which end now. As -1, it is a counter that ran backwards. */
static int between(u64 cycles, u64 passes)
{
	while (passes--) {
		u64 now = kspan_cycles();

		KSPAN_BETWEEN("between", now - cycles, now);
		breathe(passes);
	}
	return 0;
}

/* One span of each length from @first, in @passes steps of about 1%. */
static int ramp(u64 first, u64 passes)
{
	for (; passes--; first += first / 128 + 1)
		KSPAN_BETWEEN("ramp", 0, first);
	return 0;
}

/* One span that says that it ended @cycles ago. */
static int stale(u64 cycles, u64 unused)
{
	u64 end = kspan_cycles() - cycles;

	KSPAN_BETWEEN("stale", end - 1, end);
	return 0;
}

static int empty(u64 passes, u64 unused)
{
	while (passes--) {
		{
			KSPAN_SCOPE("empty");
		}
		breathe(passes);
	}
	return 0;
}

u64 spin_for(u64 us)
{
	u64 begin = ktime_get_raw_ns(), ns;

	do {
		ns = ktime_get_raw_ns() - begin;
	} while (ns < us * NSEC_PER_USEC);
	return ns;
}

static int spin(u64 us, u64 unused)
{
	KSPAN_FUNC();
	atomic64_set(&spun_ns, spin_for(us));
	return 0;
}

/* If an emulated CPU stalls, a short sleep can be over before the task has left it. */
static int nap(u64 ms, u64 unused)
{
	unsigned long before = READ_ONCE(current->nvcsw);

	do {
		msleep_interruptible(ms);
	} while (READ_ONCE(current->nvcsw) == before && !signal_pending(current));
	return 0;
}

static int sleep(u64 ms, u64 unused)
{
	KSPAN_FUNC();
	return nap(ms, 0);
}

/* Begins where the caller is, and ends on @cpu. */
static int migrate(u64 cpu, u64 unused)
{
	KSPAN_FUNC();
	return cpu < nr_cpu_ids ? set_cpus_allowed_ptr(current, cpumask_of(cpu)) : -EINVAL;
}

static __always_inline u64 blend(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f)
{
	return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f;
}

/* Its arguments live in registers across the start of the scope, and its result across the end. */
static noinline u64 timed_blend(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f)
{
	KSPAN_SCOPE("registers");
	OPTIMIZER_HIDE_VAR(a);
	return blend(a, b, c, d, e, f);
}

static int registers(u64 passes, u64 x)
{
	for (; passes--; x = x * GOLDEN_RATIO_64 + 1)
		if (timed_blend(x, x >> 1, x >> 2, x >> 3, x >> 4, x >> 5) !=
		    blend(x, x >> 1, x >> 2, x >> 3, x >> 4, x >> 5))
			return -EILSEQ;
	return 0;
}

/* Five spans, each leaving its block in another way. */
static int exits(u64 unused, u64 unused_too)
{
	int way;

	for (way = 0; way < 5; way++) {
		do {
			KSPAN_SCOPE("exits");

			if (way == 0)
				break;
			if (way == 1)
				continue;
			if (way == 2)
				goto next;
			if (way == 4)
				return 0;
		} while (0);
next:
		cond_resched();
	}
	return -EIO;
}

static noinline int recurse(u64 depth, u64 unused)
{
	KSPAN_FUNC();
	if (depth > 16)
		return -EINVAL;
	return depth > 1 ? recurse(depth - 1, 0) : 0;
}

/* The scope ends at its block's end (0), by two stops (1), or by a cancel (2). */
static int named(u64 way, u64 unused)
{
	KSPAN_SCOPE_NAMED(timer, "named");

	if (way == 1) {
		kspan_stop(&timer);
		kspan_stop(&timer);
	} else if (way == 2) {
		kspan_cancel(&timer);
	}
	return 0;
}

static int valued(u64 value, u64 us)
{
	KSPAN_SCOPE_NAMED(timer, "valued");

	kspan_set_value(&timer, value + 0 * atomic64_inc_return(&evaluations));
	spin_for(us);
	return 0;
}

/* @count spans of that site, with values from @first on. */
static int values(u64 first, u64 count)
{
	while (count--) {
		valued(first++, 0);
		breathe(count);
	}
	return 0;
}

/* @count laps of @us, each followed by as long again. The last is ended by the return. */
static int laps(u64 count, u64 us)
{
	KSPAN_ACCUM(accum, "laps");

	while (count--) {
		kspan_lap_start(&accum);
		spin_for(us);
		if (!count)
			return 0;
		kspan_lap_stop(&accum);
		kspan_lap_stop(&accum);
		spin_for(us);
	}
	return 0;
}

/* Lengths that go round from 0 to @period - 1. */
static int periodic(u64 period, u64 passes)
{
	u64 cycles = 0;

	while (passes--) {
		KSPAN_BETWEEN("periodic", 0, cycles);
		cycles = cycles + 1 < period ? cycles + 1 : 0;
		breathe(passes);
	}
	return 0;
}

/* Stays ready to run until another task has had the CPU. */
static int preempted(u64 unused, u64 unused_too)
{
	KSPAN_FUNC();
	unsigned long before = READ_ONCE(current->nivcsw);

	while (READ_ONCE(current->nivcsw) == before && !fatal_signal_pending(current))
		cond_resched();
	return 0;
}

static int details(u64 unused, u64 unused_too)
{
	KSPAN_FUNC(.detail = 1);
	KSPAN_SCOPE("fine print", .detail = 2);
	return 0;
}

static int evaluate(u64 unused, u64 unused_too)
{
	KSPAN_BETWEEN("evaluate", atomic64_inc_return(&evaluations),
		      atomic64_inc_return(&evaluations));
	return 0;
}

static int hostile(u64 unused, u64 unused_too)
{
	KSPAN_SCOPE("=a: \"b\", \\ caf\xc3\xa9\n\033[2J\xff");
	return 0;
}

static int never(u64 unused, u64 unused_too)
{
	KSPAN_FUNC();
	return 0;
}

const struct test_command form_commands[] = {
	{ "between", between },
	{ "ramp", ramp },
	{ "stale", stale },
	{ "empty", empty },
	{ "spin", spin },
	{ "nap", nap },
	{ "sleep", sleep },
	{ "migrate", migrate },
	{ "registers", registers },
	{ "exits", exits },
	{ "recurse", recurse },
	{ "named", named },
	{ "valued", valued },
	{ "values", values },
	{ "laps", laps },
	{ "periodic", periodic },
	{ "preempted", preempted },
	{ "details", details },
	{ "evaluate", evaluate },
	{ "hostile", hostile },
	{ "never", never },
	{}
};
