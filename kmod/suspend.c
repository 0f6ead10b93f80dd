// SPDX-License-Identifier: GPL-2.0
/*
 * Follows system suspend, so that no span is counted across one.
 *
 * Each resume changes the epoch, which is part of every pass's origin. While a suspend is under
 * way, all sites take the general path, which compares a pass's epoch with the current one.
 */
#include <linux/bitfield.h>
#include <linux/suspend.h>
#include <trace/events/power.h>

#include "clock.h"
#include "internal.h"
#include "plan.h"

static void note_wake(void)
{
	kspan_suspend.woke_at = kspan_cycles();
	WRITE_ONCE(kspan_suspend.wakes, kspan_suspend.wakes + 1);
	WRITE_ONCE(kspan_epoch, FIELD_PREP(__KSPAN_ORIGIN_EPOCH, kspan_suspend.wakes));
}

/*
 * Syscore operations miss suspend-to-idle, in which timekeeping can freeze many
 * times. These two events come before any driver's code runs again.
 *
 * At the first, timekeeping is still suspended. The raw clock then gives a reading from a little
 * after it stopped, and steps back from that as it resumes, so the wake's time is read again.
 */
static void suspend_step(void *unused, const char *action, int value, bool begins)
{
	if (begins || !READ_ONCE(kspan_suspend.suspending))
		return;
	if (!strcmp(action, "machine_suspend") || !strcmp(action, "timekeeping_freeze"))
		note_wake();
	else if (!strcmp(action, "syscore_resume"))
		kspan_suspend.woke_at = kspan_cycles();
}

static int power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool suspending = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE;

	if (!suspending && event != PM_POST_SUSPEND && event != PM_POST_HIBERNATION)
		return NOTIFY_DONE;

	mutex_lock(&kspan_lock);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) && !suspending)
		note_wake();
	WRITE_ONCE(kspan_suspend.suspending, suspending);
	kspan_plan_apply(false, NULL);
	mutex_unlock(&kspan_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_event };

static void stop_following_steps(void)
{
	unregister_trace_suspend_resume(suspend_step, NULL);
	tracepoint_synchronize_unregister();
}

int kspan_suspend_init(void)
{
	int err = register_trace_suspend_resume(suspend_step, NULL);

	if (err && IS_ENABLED(CONFIG_TRACEPOINTS))
		return err;
	err = register_pm_notifier(&power_notifier);
	if (err)
		stop_following_steps();
	return err;
}

void kspan_suspend_exit(void)
{
	unregister_pm_notifier(&power_notifier);
	stop_following_steps();
}
