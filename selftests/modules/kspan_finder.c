// SPDX-License-Identifier: GPL-2.0
/* Has no site of its own. Writing a key to "stop" ends the test driver's request that has it. */
#include <kspan.h>
#include <linux/module.h>

static int set_stop(const char *text, const struct kernel_param *param)
{
	u64 key;
	int err = kstrtou64(text, 0, &key);

	if (!err)
		kspan_stop(kspan_find(key, "command"));
	return err;
}

static const struct kernel_param_ops stop_ops = { .set = set_stop };
module_param_cb(stop, &stop_ops, NULL, 0200);

MODULE_DESCRIPTION("Ends another module's requests, for kspan's tests");
MODULE_LICENSE("GPL");
