// SPDX-License-Identifier: GPL-2.0
/* A platform driver and its one device, for selftests/in-tree to build into a kernel. */
#include <kspan.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/sched/clock.h>

#define RESET_NS (5 * NSEC_PER_MSEC)

static struct platform_device *widget;

static ssize_t status_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	KSPAN_SCOPE("status");

	return sysfs_emit(buf, "ready\n");
}
static DEVICE_ATTR_RO(status);

static struct attribute *widget_attrs[] = { &dev_attr_status.attr, NULL };
ATTRIBUTE_GROUPS(widget);

/*
 * mdelay() can be short on an emulated CPU. Either of these clocks may move only at a tick,
 * as the raw one does early in a boot, so the time must have passed on both.
 */
static void wait_for_reset(void)
{
	const u64 local = local_clock(), raw = ktime_get_raw_ns();

	while (local_clock() < local + RESET_NS || ktime_get_raw_ns() < raw + RESET_NS)
		cpu_relax();
}

static int widget_probe(struct platform_device *device)
{
	KSPAN_SCOPE("probe");

	wait_for_reset();
	return 0;
}

static struct platform_driver widget_driver = {
	.probe = widget_probe,
	.driver = { .name = "widget", .dev_groups = widget_groups },
};

static int __init widget_init(void)
{
	KSPAN_SCOPE("init");
	int err = platform_driver_register(&widget_driver);

	if (err)
		return err;
	widget = platform_device_register_simple("widget", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(widget))
		platform_driver_unregister(&widget_driver);
	return PTR_ERR_OR_ZERO(widget);
}
subsys_initcall(widget_init);	/* as early as a bus's driver would be */

static void __exit widget_exit(void)
{
	platform_device_unregister(widget);
	platform_driver_unregister(&widget_driver);
}
module_exit(widget_exit);

MODULE_DESCRIPTION("A driver with a probe to time");
MODULE_LICENSE("GPL");
