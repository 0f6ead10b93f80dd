// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "kspan_test.h"

static const struct test_command *const tables[] = {
	form_commands, timer_commands, context_commands, line_commands, cause_commands,
	probed_commands, clock_commands, tag_commands, request_commands, stage_commands,
};

static ssize_t test_write(struct file *file, const char __user *from, size_t bytes, loff_t *offset)
{
	const struct test_command *command;
	char text[96] = {}, name[32];
	u64 a = 1, b = 1;
	size_t i;

	if (bytes >= sizeof(text))
		return -E2BIG;
	if (copy_from_user(text, from, bytes))
		return -EFAULT;
	if (sscanf(text, "%31s %llu %llu", name, &a, &b) < 1)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(tables); i++)
		for (command = tables[i]; command->name; command++)
			if (!strcmp(command->name, name))
				return command->run(a, b) ?: (ssize_t)bytes;
	return -EINVAL;
}

static ssize_t test_read(struct file *file, char __user *to, size_t bytes, loff_t *offset)
{
	char text[256];
	int len = scnprintf(text, sizeof(text), "task=%lld\nsoftirq=%lld\nhardirq=%lld\nnmi=%lld\n",
			    atomic64_read(&fired_in[0]), atomic64_read(&fired_in[1]),
			    atomic64_read(&fired_in[2]), atomic64_read(&fired_in[3]));

	len += scnprintf(text + len, sizeof(text) - len, "evaluations=%lld\nspun_ns=%lld\n",
			 atomic64_read(&evaluations), atomic64_read(&spun_ns));
	len += scnprintf(text + len, sizeof(text) - len, "slept_ns=%lld\n",
			 atomic64_read(&slept_ns));
	return simple_read_from_buffer(to, bytes, offset, text, len);
}

static const struct file_operations test_fops = {
	.owner = THIS_MODULE,
	.read = test_read,
	.write = test_write,
};

static struct miscdevice test_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kspan_test",
	.fops = &test_fops,
};

static int __init test_init(void)
{
	int err = contexts_init();

	if (err)
		return err;
	err = misc_register(&test_device);
	if (err)
		contexts_exit();
	return err;
}

static void __exit test_exit(void)
{
	misc_deregister(&test_device);
	contexts_exit();
}

module_init(test_init);
module_exit(test_exit);

MODULE_DESCRIPTION("Fires kspan's sites on command, for its tests");
MODULE_LICENSE("GPL");
