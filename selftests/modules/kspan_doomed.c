// SPDX-License-Identifier: GPL-2.0
/* Does a little work as it is loaded, and then takes the kernel down in the way that it is told. */
#include <kspan.h>
#include <linux/irq_work.h>
#include <linux/module.h>

static char *how = "";
module_param(how, charp, 0400);

static int *nowhere;

static void work_and_die(struct irq_work *unused)
{
	unsigned int i;

	for (i = 0; i < 1000; i++) {
		KSPAN_SCOPE("earlier");
	}
	KSPAN_START_KEY(42, "request");
	kspan_tag_text(kspan_find(42, "request"), "dev", "sdb");
	kspan_log_warn("about to\ngo");
	{
		KSPAN_SCOPE("last");
	}
	if (!strcmp(how, "oops"))
		WRITE_ONCE(*READ_ONCE(nowhere), 0);
	panic("as planned");
}

static int __init doomed_init(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(work_and_die);

	if (!*how)
		return -EINVAL;
	if (!strcmp(how, "interrupt"))
		irq_work_queue(&work);
	else
		work_and_die(NULL);
	irq_work_sync(&work);
	return -EIO;
}
module_init(doomed_init);

MODULE_DESCRIPTION("Crashes the kernel, for kspan's tests");
MODULE_LICENSE("GPL");
