// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "calibrate.h"
#include "chardev.h"
#include "clock.h"
#include "control.h"
#include "debugfs.h"
#include "memory.h"
#include "run.h"
#include "site.h"
#include "stats.h"
#include "suspend.h"

static int __init start_timing(void)
{
	int err = kspan_clock_init() ?: kspan_stats_init();

	if (err)
		return err;
	kspan_memory_init();
	err = kspan_control_init();
	if (err)
		goto exit_runs;
	err = kspan_suspend_init();
	if (err)
		goto exit_runs;
	err = kspan_sites_init();
	if (err)
		goto exit_suspend;
	return 0;

exit_suspend:
	kspan_suspend_exit();
exit_runs:
	kspan_runs_exit();
	kspan_stats_exit();
	return err;
}

static int __init admit_readers(void)
{
	/* Nothing may fail once open() can race with us. */
	int err = kspan_calibrate_init() ?: kspan_chardev_init();

	if (!err)
		kspan_debugfs_init();
	return err;
}

#ifdef MODULE

static void stop_timing(void)
{
	kspan_sites_exit();
	kspan_suspend_exit();
	kspan_runs_exit();
	kspan_memory_exit();
	kspan_stats_exit();
}

static int __init kspan_init(void)
{
	int err = start_timing();

	if (err)
		return err;
	err = admit_readers();
	if (err)
		stop_timing();
	return err;
}
module_init(kspan_init);

static void __exit kspan_exit(void)
{
	kspan_debugfs_exit();
	kspan_chardev_exit();
	stop_timing();
}
module_exit(kspan_exit);

#else

static bool timing __initdata;

/* Before buses and drivers, so that their probes can be timed. */
static int __init kspan_early_init(void)
{
	int err = start_timing();

	if (err)
		pr_err("cannot start (%pe), so nothing is timed until the next boot\n",
		       ERR_PTR(err));
	timing = !err;
	return err;
}
core_initcall(kspan_early_init);

/* By now there are misc devices, and a clocksource that is worth calibrating. */
static int __init kspan_init(void)
{
	int err = timing ? admit_readers() : 0;

	if (err)
		pr_err("cannot create /dev/kspan (%pe)\n", ERR_PTR(err));
	return err;
}
device_initcall(kspan_init);

#endif

MODULE_DESCRIPTION("Times blocks of driver code with the cycle counter");
MODULE_VERSION(KSPAN_VERSION);
MODULE_LICENSE("GPL");
