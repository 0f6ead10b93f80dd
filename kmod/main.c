// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "box.h"
#include "clock.h"
#include "cut.h"
#include "flight.h"
#include "internal.h"
#include "memory.h"
#include "nest.h"
#include "plan.h"

static int __init start_timing(void)
{
	int err = kspan_clock_init() ?: kspan_cut_init();

	if (err)
		return err;
	kspan_memory_init();
	kspan_flights_init();
	err = kspan_nest_init() ?: kspan_control_init();
	if (err)
		goto exit_plan;
	err = kspan_suspend_init();
	if (err)
		goto exit_plan;
	err = kspan_boxes_init();
	if (err)
		goto exit_suspend;
	err = kspan_discover_init();
	if (err)
		goto exit_boxes;
	return 0;

exit_boxes:
	kspan_boxes_exit();
exit_suspend:
	kspan_suspend_exit();
exit_plan:
	kspan_plan_exit();
	kspan_cut_exit();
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
	kspan_discover_exit();
	kspan_boxes_exit();
	kspan_suspend_exit();
	kspan_plan_exit();
	kspan_memory_exit();
	kspan_cut_exit();
	kspan_flights_exit();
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

/* This runs before buses and drivers, so that their probes can be timed. */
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
