// SPDX-License-Identifier: GPL-2.0
/* Timers that the driver owns. Each command takes the first timer's index, and how many. */
#include <kspan.h>

#include "kspan_test.h"

struct kspan_timer kspan_test_timers[256];
EXPORT_SYMBOL_GPL(kspan_test_timers);

static int each(u64 first, u64 count, void (*act)(struct kspan_timer *timer))
{
	if (first > ARRAY_SIZE(kspan_test_timers) || count > ARRAY_SIZE(kspan_test_timers) - first)
		return -EINVAL;
	while (count--)
		act(&kspan_test_timers[first++]);
	return 0;
}

static void start_one(struct kspan_timer *timer)
{
	KSPAN_START(timer, "request");
	kspan_set_value(timer, timer - kspan_test_timers);
}

static int start(u64 first, u64 count)
{
	return each(first, count, start_one);
}

static int stop(u64 first, u64 count)
{
	return each(first, count, kspan_stop);
}

static int cancel(u64 first, u64 count)
{
	return each(first, count, kspan_cancel);
}

static void stop_in_reverse(void *count)
{
	u64 left = *(u64 *)count;

	while (left--)
		kspan_stop(&kspan_test_timers[left]);
}

/* Stops the first @count, last first, in an interrupt on @cpu. */
static int complete_on(u64 cpu, u64 count)
{
	if (cpu >= nr_cpu_ids || count > ARRAY_SIZE(kspan_test_timers))
		return -EINVAL;
	return smp_call_function_single(cpu, stop_in_reverse, &count, true);
}

/* @rounds of starting, restarting, stopping and cancelling 64 timers, from number @first. */
static int churn(u64 first, u64 rounds)
{
	int err = 0;

	while (rounds-- && !err) {
		err = start(first, 64) ?: start(first, 4) ?: cancel(first + 4, 4);
		cond_resched();
		err = err ?: stop(first, 64);
	}
	return err;
}

/* A timer on the stack, whose start a goto skips if @skip. */
static int stacked(u64 skip, u64 unused)
{
	struct kspan_timer timer = {};

	if (skip)
		goto out;
	KSPAN_START(&timer, "stacked");
out:
	kspan_stop(&timer);
	return 0;
}

/* Gives every call a timer that was never zeroed: filled with each byte, or with small numbers. */
static int dirty(u64 most, u64 unused)
{
	static void (*const acts[])(struct kspan_timer *) = { start_one, kspan_stop, kspan_cancel };
	struct kspan_timer *timer = kspan_test_timers;
	unsigned int act, n;

	for (act = 0; act < ARRAY_SIZE(acts); act++) {
		for (n = 0; n < 256 + most; n++) {
			memset(timer, n, sizeof(*timer));
			if (n >= 256)
				timer->handle = n - 256;
			acts[act](timer);
			kspan_cancel(timer);
			cond_resched();
		}
	}
	return 0;
}

const struct test_command timer_commands[] = {
	{ "start", start },
	{ "stop", stop },
	{ "cancel", cancel },
	{ "complete_on", complete_on },
	{ "churn", churn },
	{ "stacked", stacked },
	{ "dirty", dirty },
	{}
};
