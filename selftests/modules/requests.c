// SPDX-License-Identifier: GPL-2.0
/* Requests that are keyed, copied, leaked or stuck. Commands take a first key, and how many. */
#include <kspan.h>
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/slab.h>

#include "kmod/compat.h"
#include "kspan_test.h"

static noinline void submit_command(u64 key)
{
	struct kspan_timer *timer = KSPAN_START_KEY((atomic64_inc(&evaluations), key), "command");

	kspan_tag_int(timer, "queue", key & 1);
}

static int key_start(u64 first, u64 count)
{
	for (; count--; cond_resched())
		submit_command(first++);
	return 0;
}

static int key_stop(u64 first, u64 count)
{
	for (; count--; cond_resched())
		kspan_stop(kspan_find(first++, "command"));
	return 0;
}

static int key_cancel(u64 first, u64 count)
{
	while (count--)
		kspan_cancel(kspan_find(first++, "command"));
	return 0;
}

static void complete_commands(void *count)
{
	KSPAN_SCOPE("complete");
	u64 key;

	for (key = 0; key < *(u64 *)count; key++) {
		struct kspan_timer *timer = kspan_find(key, "command");

		kspan_tag_errno(timer, "result", key ? 0 : -EIO);
		kspan_stop(timer);
	}
}

/* Stops the first @count keys in an interrupt on @cpu. */
static int key_complete_on(u64 cpu, u64 count)
{
	return cpu < nr_cpu_ids ? smp_call_function_single(cpu, complete_commands, &count, true) :
				  -EINVAL;
}

/* Starts @count requests whose keys are pointers, and stops them unless it @keeps them. */
static int key_pointers(u64 count, u64 keeps)
{
	static char objects[16];
	unsigned int i;

	for (i = 0; i < min_t(u64, count, sizeof(objects)); i++) {
		KSPAN_START_KEY(&objects[i], "object");
		if (!keeps)
			kspan_stop(kspan_find(objects + i, "object"));
	}
	return 0;
}

/* Misuse: the timers that kspan holds are not a driver's to start. */
static int key_restart(u64 key, u64 unused)
{
	KSPAN_START(kspan_find(key, "command"), "usurper");
	return 0;
}

/* A running timer and its copy are both stopped, @count times. */
static int copy(u64 count, u64 unused)
{
	while (count--) {
		struct kspan_timer timer = {}, twin;

		KSPAN_START(&timer, "copied");
		twin = timer;
		kspan_stop(&twin);
		kspan_stop(&timer);
	}
	return 0;
}

/* @count requests are freed while they run. */
static int leak(u64 count, u64 unused)
{
	for (; count--; cond_resched()) {
		struct kspan_timer *timer = kzalloc(sizeof(*timer), GFP_KERNEL);

		if (!timer)
			return -ENOMEM;
		KSPAN_START(timer, "leaked");
		kfree(timer);
	}
	return 0;
}

static DECLARE_COMPLETION(released);

/* Waits inside a scope until "release", or until it is killed. */
static noinline int get_stuck(u64 unused, u64 unused_too)
{
	KSPAN_SCOPE_NAMED(t, "stuck");

	kspan_tag_text(&t, "waits_for", "release");
	return wait_for_completion_killable(&released);
}

static int release(u64 unused, u64 unused_too)
{
	complete(&released);
	return 0;
}

struct trip {
	struct hrtimer device;
	struct completion done;
};

static enum hrtimer_restart end_trip(struct hrtimer *device)
{
	struct trip *trip = container_of(device, struct trip, device);

	{
		KSPAN_SCOPE("trip irq");

		spin_for(200);
	}
	kspan_stop(kspan_find(trip, "trip"));
	complete(&trip->done);
	return HRTIMER_NORESTART;
}

/* The submitter works for @work_ms, and then sleeps for the @ms until an interrupt ends it. */
static noinline int round_trip(u64 ms, u64 work_ms)
{
	struct trip trip;

	init_completion(&trip.done);
	hrtimer_setup_on_stack(&trip.device, end_trip, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	KSPAN_START_KEY(&trip, "trip");
	{
		KSPAN_SCOPE("trip work");

		spin_for(work_ms * USEC_PER_MSEC);
	}
	hrtimer_start(&trip.device, ms_to_ktime(ms), HRTIMER_MODE_REL_HARD);
	wait_for_completion(&trip.done);
	hrtimer_cancel(&trip.device);
	destroy_hrtimer_on_stack(&trip.device);
	return 0;
}

const struct test_command request_commands[] = {
	{ "key_start", key_start },
	{ "key_stop", key_stop },
	{ "key_cancel", key_cancel },
	{ "key_complete_on", key_complete_on },
	{ "key_pointers", key_pointers },
	{ "key_restart", key_restart },
	{ "copy", copy },
	{ "leak", leak },
	{ "stuck", get_stuck },
	{ "release", release },
	{ "round_trip", round_trip },
	{}
};
