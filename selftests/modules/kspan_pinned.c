// SPDX-License-Identifier: GPL-2.0
/*
 * Pins what a driver compiles in. If this stops building, drivers that are
 * already built would break: raise the number in <kspan/site.h>, then pin anew.
 *
 * It is also a driver that handles timers and has no site of its own.
 */
#include <kspan.h>
#include <linux/module.h>

#define PIN(type, field, offset, bytes)				\
	static_assert(offsetof(struct type, field) == (offset) &&	\
		      sizeof_field(struct type, field) == (bytes))

static_assert(__same_type(__kspan_site_tag, __kspan_driver_abi_2));

#if defined(CONFIG_64BIT) && defined(CONFIG_JUMP_LABEL)
static_assert(sizeof(struct kspan_desc) == 64);
PIN(kspan_desc, bank, 0, 8);
PIN(kspan_desc, stamp, 8, 4);
PIN(kspan_desc, line, 12, 4);
PIN(kspan_desc, key, 16, 16);
PIN(kspan_desc, label, 32, 8);
PIN(kspan_desc, file, 40, 8);
PIN(kspan_desc, function, 48, 8);
PIN(kspan_desc, kind, 56, 1);
PIN(kspan_desc, log_type, 57, 1);
PIN(kspan_desc, options, 58, 1);
PIN(kspan_desc, role, 59, 1);
PIN(kspan_desc, token, 60, 4);
PIN(kspan_tag_desc, kind, 8, 2);
PIN(kspan_tag_desc, nr_symbols, 10, 2);
PIN(kspan_tag_desc, name, 16, 8);
PIN(kspan_tag_desc, symbols, 24, 8);
#endif

static_assert(sizeof(struct kspan_timer) == 32);
PIN(kspan_timer, origin, 0, 8);
PIN(kspan_timer, begin, 8, 8);
PIN(kspan_timer, handle, 16, 8);
PIN(kspan_timer, value, 24, 8);

static_assert(__KSPAN_ORIGIN_OWNED == 0x20000 && __KSPAN_ORIGIN_SWITCHES == 0x80000);
static_assert(__KSPAN_ORIGIN_VALUE == 0x100000000ULL && __KSPAN_ORIGIN_BYTES == 0x200000000ULL);
static_assert(__KSPAN_ORIGIN_NESTED == 0x8000 && __KSPAN_ORIGIN_DETOUR == 0x80000000);
static_assert(__KSPAN_STAMP_ENTER == 0x4000 && __KSPAN_FRAME_BYTES == 64);
static_assert(__KSPAN_SLEEPS_SHIFT == 34 && __KSPAN_PREEMPTS_SHIFT == 49);

static struct kspan_timer timer;

static int __init pinned_init(void)
{
	struct kspan_timer *foreign = &timer;

	OPTIMIZER_HIDE_VAR(foreign);
	kspan_stop(foreign);
	return 0;
}

static void __exit pinned_exit(void)
{
}

module_init(pinned_init);
module_exit(pinned_exit);

MODULE_DESCRIPTION("Pins what drivers compile in, for kspan's tests");
MODULE_LICENSE("GPL");
