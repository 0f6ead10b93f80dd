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

static int __init kspan_init(void)
{
	int err = kspan_clock_init() ?: kspan_stats_init();

	if (err)
		return err;
	kspan_memory_init();
	err = kspan_calibrate_init();
	if (err)
		goto exit_stats;
	err = kspan_control_init();
	if (err)
		goto exit_runs;
	err = kspan_suspend_init();
	if (err)
		goto exit_runs;
	err = kspan_sites_init();
	if (err)
		goto exit_suspend;
	err = kspan_chardev_init();	/* Nothing may fail once open() can race with us. */
	if (err)
		goto exit_sites;
	kspan_debugfs_init();
	return 0;

exit_sites:
	kspan_sites_exit();
exit_suspend:
	kspan_suspend_exit();
exit_runs:
	kspan_runs_exit();
exit_stats:
	kspan_stats_exit();
	return err;
}

static void __exit kspan_exit(void)
{
	kspan_debugfs_exit();
	kspan_chardev_exit();
	kspan_sites_exit();
	kspan_suspend_exit();
	kspan_runs_exit();
	kspan_memory_exit();
	kspan_stats_exit();
}

module_init(kspan_init);
module_exit(kspan_exit);

MODULE_DESCRIPTION("Times blocks of driver code with the cycle counter");
MODULE_VERSION(KSPAN_VERSION);
MODULE_LICENSE("GPL");
