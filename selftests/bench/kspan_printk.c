// SPDX-License-Identifier: GPL-2.0
/*
 * The empty function, timed with trace_printk(). It has a module to itself, as
 * loading one that uses that call prints a banner and allocates trace buffers.
 */
#include <linux/kernel.h>

#include "subject.h"

static noinline void bare_subject(void)
{
	barrier();
}

static noinline void printk_subject(void)
{
	u64 begin = ktime_get_ns();

	barrier();
	trace_printk("ns=%llu\n", ktime_get_ns() - begin);
}

DEFINE_SUBJECT(bare);
DEFINE_SUBJECT(printk);

MODULE_DESCRIPTION("Measures what timing with trace_printk costs");
MODULE_LICENSE("GPL");
