// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/suspend.h>
#include <trace/events/power.h>

#include "run.h"
#include "suspend.h"

u32 __kspan_epoch __read_mostly;
EXPORT_SYMBOL_GPL(__kspan_epoch);

struct kspan_suspend kspan_suspend __read_mostly;

static void note_wake(void)
{
	kspan_suspend.woke_at = kspan_cycles();
	WRITE_ONCE(kspan_suspend.wakes, kspan_suspend.wakes + 1);
	WRITE_ONCE(__kspan_epoch, FIELD_PREP(__KSPAN_ORIGIN_EPOCH, kspan_suspend.wakes));
}

/*
 * Syscore operations miss suspend-to-idle, in which timekeeping can freeze many
 * times. These two events come before any driver's code runs again.
 */
static void suspend_step(void *unused, const char *action, int value, bool begins)
{
	if (!begins && READ_ONCE(kspan_suspend.near) &&
	    (!strcmp(action, "machine_suspend") || !strcmp(action, "timekeeping_freeze")))
		note_wake();
}

static int power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool near = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE;

	if (!near && event != PM_POST_SUSPEND && event != PM_POST_HIBERNATION)
		return NOTIFY_DONE;

	mutex_lock(&kspan_lock);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) && !near)
		note_wake();
	WRITE_ONCE(kspan_suspend.near, near);
	kspan_apply(false, NULL);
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
