// SPDX-License-Identifier: GPL-2.0
/* Writing "NAME NUMBER" to the parameter "run" calls plain_NAME(), and "result" has its answer. */
#define pr_fmt(fmt) "plain: " fmt

#include <linux/module.h>
#include <linux/string.h>

#include "plain.h"

static unsigned int result;
module_param(result, uint, 0444);

static u32 plain_line(void)
{
	return __LINE__;
}

static int run(const char *text, const struct kernel_param *param)
{
	char name[16];
	u32 number;

	if (sscanf(text, "%15s %u", name, &number) != 2)
		return -EINVAL;
	if (!strcmp(name, "flow"))
		result = plain_flow(number);
	else if (!strcmp(name, "reset"))
		result = plain_reset(number);
	else if (!strcmp(name, "contend"))
		result = plain_contend(number);
	else if (!strcmp(name, "lock_all"))
		result = plain_lock_all(number);
	else
		result = plain_line();
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("A driver with no timers of its own");
MODULE_LICENSE("GPL");
