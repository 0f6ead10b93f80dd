// SPDX-License-Identifier: GPL-2.0
/* A driver with sites on both sides of a sleep, and across it. */
#include <kspan.h>
#include <linux/completion.h>
#include <linux/platform_device.h>
#include <linux/suspend.h>
#include <linux/workqueue.h>
#include <trace/events/power.h>

static struct platform_device *sleeper;
static DECLARE_COMPLETION(began);
static DECLARE_COMPLETION(resumed);
static struct kspan_timer timer;
static u64 suspended_at;

static noinline void wait_in_a_scope(struct completion *done)
{
	KSPAN_SCOPE("scope");
	if (done) {
		complete(&began);
		wait_for_completion(done);
	}
}

/* Its scope begins long before the suspend. */
static void cross_in_a_scope(struct work_struct *work)
{
	wait_in_a_scope(&resumed);
}

static DECLARE_WORK(crossing, cross_in_a_scope);

static void start_timer(void)
{
	KSPAN_START(&timer, "timer");
}

static void count_since(u64 begin)
{
	KSPAN_BETWEEN("between", begin, kspan_cycles());
}

static int sleeper_suspend(struct device *dev)
{
	KSPAN_SCOPE("suspend");

	start_timer();
	suspended_at = kspan_cycles();
	return 0;
}

static int sleeper_resume(struct device *dev)
{
	KSPAN_SCOPE("resume");

	kspan_stop(&timer);
	count_since(suspended_at);
	complete(&resumed);
	return 0;
}

static const struct dev_pm_ops sleeper_pm = {
	.suspend_noirq = sleeper_suspend,
	.resume_noirq = sleeper_resume,
};

static struct platform_driver sleeper_driver = {
	.driver = { .name = KBUILD_MODNAME, .pm = &sleeper_pm },
};

/* A write passes once through each site that will cross, and begins the long scope. */
static int arm(const char *value, const struct kernel_param *param)
{
	flush_work(&crossing);
	start_timer();
	kspan_stop(&timer);
	count_since(kspan_cycles());
	wait_in_a_scope(NULL);

	queue_work(system_long_wq, &crossing);
	wait_for_completion(&began);
	return 0;
}

static const struct kernel_param_ops arm_ops = { .set = arm };
module_param_cb(arm, &arm_ops, NULL, 0200);

static void ring(struct timer_list *timer)
{
	pm_system_wakeup();
}

static DEFINE_TIMER(alarm, ring);

/* QEMU's clock cannot end a suspend-to-idle, but its CPUs go on taking timer interrupts. */
static void set_alarm(void *unused, const char *action, int state, bool begins)
{
	if (begins && state == (__force int)PM_SUSPEND_TO_IDLE &&
	    !strcmp(action, "machine_suspend"))
		mod_timer(&alarm, jiffies + HZ / 10);
}

static int __init sleeper_init(void)
{
	int err = platform_driver_register(&sleeper_driver);

	if (err)
		return err;
	sleeper = platform_device_register_simple(KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(sleeper))
		platform_driver_unregister(&sleeper_driver);
	else
		register_trace_suspend_resume(set_alarm, NULL);
	return PTR_ERR_OR_ZERO(sleeper);
}

static void __exit sleeper_exit(void)
{
	unregister_trace_suspend_resume(set_alarm, NULL);
	tracepoint_synchronize_unregister();
	timer_delete_sync(&alarm);
	complete(&resumed);
	flush_work(&crossing);
	platform_device_unregister(sleeper);
	platform_driver_unregister(&sleeper_driver);
}

module_init(sleeper_init);
module_exit(sleeper_exit);

MODULE_DESCRIPTION("Times its own suspend and resume, for kspan's tests");
MODULE_LICENSE("GPL");
