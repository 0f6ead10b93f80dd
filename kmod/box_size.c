// SPDX-License-Identifier: GPL-2.0
/* The parameter flight_kb, and the memory of the flight recorder's boxes. */
#include <linux/cpu.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "box.h"
#include "plan.h"
#include "site.h"

#define MIN_KB	4
#define MAX_KB	SZ_64K

/* A snapshot needs about five times the size of the boxes while it is being made. */
#define SHARE_OF_RAM 16

/* The lock of the parameters guards these two. It is taken before kspan_lock. */
static unsigned int flight_kb;
static bool has_started;

static unsigned int box_bytes;
static int hotplug_state;

unsigned int kspan_box_bytes(void)
{
	return box_bytes;
}

/* A CPU that gets no box still comes up, and keeps nothing. */
static int provide_box(unsigned int cpu)
{
	struct kspan_box *box;

	if (kspan_box_of(cpu))
		return 0;
	box = __vmalloc(sizeof(*box) + box_bytes,
			GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!box)
		return 0;
	box->mask = box_bytes - 1;
	/* The box before its address. Pairs with kspan_box_of(). */
	smp_store_release(&per_cpu(kspan_boxes, cpu), box);
	return 0;
}

static void close_boxes(void)
{
	unsigned int cpu;

	if (hotplug_state > 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = 0;
	box_bytes = 0;
	kspan_box_dump_disarm();

	/* No bank keeps its spans after the cut, and the dump has gone, so nobody uses a box. */
	kspan_plan_apply(false, NULL);
	for_each_possible_cpu(cpu)
		vfree(xchg(&per_cpu(kspan_boxes, cpu), NULL));
}

static int open_boxes(unsigned int bytes)
{
	int err = kspan_box_dump_arm();
	unsigned int cpu;

	/* As with the stream's rings, a CPU that is not up gets its box when it comes. */
	box_bytes = bytes;
	cpus_read_lock();
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_BP_PREPARE_DYN, "kspan:box",
							     provide_box, NULL);
	for_each_online_cpu(cpu) {
		if (err || hotplug_state < 0)
			break;
		provide_box(cpu);
		err = kspan_box_of(cpu) ? 0 : -ENOMEM;
	}
	cpus_read_unlock();

	err = err ?: min(hotplug_state, 0);
	if (err)
		close_boxes();
	else
		kspan_plan_apply(false, NULL);
	return err;
}

static int resize(unsigned int kb)
{
	const unsigned int bytes = kb ? roundup_pow_of_two(kb) * SZ_1K : 0;
	int err = 0;

	if ((u64)PFN_UP(bytes) * num_online_cpus() > totalram_pages() / SHARE_OF_RAM) {
		pr_err("flight_kb=%u on each CPU would take over 1/%d of the memory; give less\n",
		       kb, SHARE_OF_RAM);
		return -ENOMEM;
	}
	mutex_lock(&kspan_lock);
	if (box_bytes && box_bytes != bytes)
		close_boxes();
	if (box_bytes != bytes)
		err = open_boxes(bytes);
	flight_kb = box_bytes ? kb : 0;
	mutex_unlock(&kspan_lock);
	if (err)
		pr_err("no memory for flight_kb=%u, so the flight recorder is off; give less\n",
		       kb);
	return err;
}

static int set_flight_kb(const char *text, const struct kernel_param *param)
{
	unsigned int kb;

	if (kstrtouint(text, 10, &kb) || (kb && kb < MIN_KB) || kb > MAX_KB) {
		pr_err("flight_kb cannot be '%*pE'; give a whole number of KiB from %d to %d, or 0\n",
		       (int)min_t(size_t, strcspn(text, "\n"), 64), text, MIN_KB, MAX_KB);
		return -EINVAL;
	}
	if (has_started)
		return resize(kb);
	flight_kb = kb;
	return 0;
}

static const struct kernel_param_ops flight_kb_ops = {
	.set = set_flight_kb,
	.get = param_get_uint,
};
module_param_cb(flight_kb, &flight_kb_ops, &flight_kb, 0600);
MODULE_PARM_DESC(flight_kb,
		 "KiB per CPU for the latest spans of enabled sites, rounded up to a power of 2 (0)");

int kspan_boxes_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	err = resize(flight_kb);
	/* When kspan is built in, a second try would take a reboot, so it goes on without. */
	if (IS_BUILTIN(CONFIG_KSPAN))
		err = 0;
	has_started = !err;
	if (!box_bytes)
		flight_kb = 0;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

void kspan_boxes_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	resize(0);
	has_started = false;
	kernel_param_unlock(THIS_MODULE);
}
