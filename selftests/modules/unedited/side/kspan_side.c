// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "../plain.h"

static int __init side_init(void)
{
	return plain_mix(0, 0);
}
module_init(side_init);

static void __exit side_exit(void)
{
}
module_exit(side_exit);

MODULE_DESCRIPTION("A second module in a directory of its own");
MODULE_LICENSE("Dual BSD/GPL");
