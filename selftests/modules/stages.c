// SPDX-License-Identifier: GPL-2.0
/* Stages that are written by hand, and scopes inside scopes. */
#include <kspan.h>
#include <linux/sched.h>

#include "kspan_test.h"

static noinline void bring_up(unsigned int nth)
{
	KSPAN_STAGES(stages, "bring_up");
	unsigned int polls;

	kspan_stage(&stages, "reset");
	for (polls = 0; polls <= nth % 2; polls++)
		kspan_stage(&stages, "poll");
	if (nth % 2)
		goto out;
	kspan_stage(&stages, "skipped");
out:
	kspan_stage(&stages, "enable");
}

static int stages(u64 count, u64 unused)
{
	unsigned int nth;

	for (nth = 0; nth < count; nth++)
		bring_up(nth);
	return 0;
}

static noinline void callee(void)
{
	KSPAN_FUNC();
	unsigned int turn;

	for (turn = 0; turn < 30; turn++)
		barrier();
}

static noinline void caller(void)
{
	KSPAN_FUNC();
	unsigned int call;

	for (call = 0; call < 10; call++)
		callee();
}

static int callers(u64 count, u64 unused)
{
	while (count--)
		caller();
	return 0;
}

/* "inner" has a boundary inside it, and ends in a stage that does work of its own. */
static int straddle(u64 count, u64 unused)
{
	while (count--) {
		KSPAN_STAGES(stages, "straddled");

		{
			KSPAN_SCOPE("straddled inner");

			kspan_stage(&stages, "calls");
			caller();
			caller();
			kspan_stage(&stages, "spins");
		}
		spin_for(2);
	}
	return 0;
}

const struct test_command stage_commands[] = {
	{ "stages", stages },
	{ "callers", callers },
	{ "straddle", straddle },
	{}
};
