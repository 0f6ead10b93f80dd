// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "memory.h"

static unsigned int memory_mb;		/* 0 only until the default is worked out */
static atomic_long_t used_bytes;

static int set_limit(const char *text, const struct kernel_param *param)
{
	unsigned int mb;

	if (kstrtouint(text, 10, &mb) || !mb) {
		pr_err("memory_mb cannot be '%*pE'; give a whole number of MiB, from 1 to %u\n",
		       (int)min_t(size_t, strcspn(text, "\n"), 64), text, UINT_MAX);
		return -EINVAL;
	}
	WRITE_ONCE(memory_mb, mb);
	return 0;
}

static const struct kernel_param_ops limit_ops = {
	.set = set_limit,
	.get = param_get_uint,
};
module_param_cb(memory_mb, &limit_ops, &memory_mb, 0600);
MODULE_PARM_DESC(memory_mb,
		 "MiB that sites' counters may take before more are refused (a quarter of RAM)");

unsigned int kspan_memory_limit_mb(void)
{
	return READ_ONCE(memory_mb);
}

static u64 limit_bytes(void)
{
	return (u64)kspan_memory_limit_mb() * SZ_1M;
}

bool kspan_memory_has_room(size_t bytes)
{
	return (u64)atomic_long_read(&used_bytes) + bytes <= limit_bytes();
}

bool kspan_memory_has_room_to_spare(size_t bytes)
{
	return (u64)atomic_long_read(&used_bytes) + bytes <= limit_bytes() / 2;
}

void kspan_memory_charge(size_t bytes)
{
	atomic_long_add(bytes, &used_bytes);
}

void kspan_memory_uncharge(size_t bytes)
{
	atomic_long_sub(bytes, &used_bytes);
}

void kspan_memory_describe(struct kspan_info *info)
{
	info->memory_bytes = atomic_long_read(&used_bytes);
	info->memory_limit_bytes = limit_bytes();
}

void kspan_memory_init(void)
{
	/* The parameter is in sysfs already, and what is written there wins. */
	cmpxchg(&memory_mb, 0, max(totalram_pages() / 4 / (SZ_1M / PAGE_SIZE), 1UL));
}

void kspan_memory_exit(void)
{
	WARN_ON(atomic_long_read(&used_bytes));
}

void *kspan_zalloc_gently(size_t bytes)
{
	const gfp_t flags = GFP_KERNEL | __GFP_NOWARN | __GFP_ZERO;

	if (bytes <= PAGE_SIZE)
		return kmalloc(bytes, flags);
	/* vmalloc() would call the OOM killer sooner than fail. */
	if (bytes > SZ_1M && PFN_UP(bytes) > si_mem_available() / 2)
		return NULL;
	return kmalloc(bytes, flags & ~__GFP_RECLAIM) ?: __vmalloc(bytes, flags);
}
