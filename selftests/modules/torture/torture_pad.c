// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel counts per-CPU pages, and keeps an unknown number of free ones. This
 * takes more than it can have kept, so that the count moves only with real use.
 */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sizes.h>

static void __percpu *pieces[SZ_4M / SZ_4K];

static void pad_exit(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(pieces); i++)
		free_percpu(pieces[i]);
}
module_exit(pad_exit);

static int __init pad_init(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(pieces); i++) {
		pieces[i] = __alloc_percpu(SZ_4K, sizeof(long));
		if (!pieces[i]) {
			pad_exit();
			return -ENOMEM;
		}
	}
	return 0;
}
module_init(pad_init);

MODULE_DESCRIPTION("Fills the free per-CPU pages, for the torture test");
MODULE_LICENSE("GPL");
