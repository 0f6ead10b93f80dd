// SPDX-License-Identifier: GPL-2.0
#include <kspan.h>
#include <linux/ktime.h>

#include "clock.h"
#include "counter.h"
#include "suspend.h"

#define ANCHOR_TRIES 5

__KSPAN_CLOCK_KEY(DEFINE, __kspan_clock_unusual);
EXPORT_SYMBOL_GPL(__kspan_clock_unusual);
__KSPAN_CLOCK_KEY(DEFINE, __kspan_clock_raw);
EXPORT_SYMBOL_GPL(__kspan_clock_raw);
#ifdef __KSPAN_THUNKS
EXPORT_SYMBOL_GPL(__kspan_raw_read);
EXPORT_SYMBOL_GPL(__kspan_raw_end);
#endif

enum { CLOCK_AUTO, CLOCK_CYCLES, CLOCK_FAST, CLOCK_RAW };

static const char *const choices[] = {
	[CLOCK_AUTO] = "auto",
	[CLOCK_CYCLES] = "cycles",
	[CLOCK_FAST] = "fast",
	[CLOCK_RAW] = "raw",
};

static char *choice = "auto";
module_param_named(clock, choice, charp, 0400);
MODULE_PARM_DESC(clock,
		 "auto (the cycle counter if it can be trusted), cycles, fast (unordered) or raw");

static u32 choice_flags;

static void set_key(struct static_key *key, bool on)
{
	if (on)
		static_key_enable(key);
	else
		static_key_disable(key);
}

int kspan_clock_init(void)
{
	int chosen = match_string(choices, ARRAY_SIZE(choices), choice);

	if (chosen < 0) {
		pr_err("clock=%s is unknown; use auto, cycles, fast or raw\n", choice);
		return -EINVAL;
	}
	if (chosen != CLOCK_AUTO)
		choice_flags = KSPAN_CLOCK_FORCED;
	else if (kspan_counter_hz() && !(kspan_counter_flags() & KSPAN_CLOCK_UNSTABLE))
		chosen = CLOCK_CYCLES;
	else
		chosen = CLOCK_RAW;
	if (chosen != CLOCK_RAW && !kspan_counter_hz()) {
		pr_err("this machine has no cycle counter that kspan knows; use clock=raw\n");
		return -ENODEV;
	}

	if (chosen == CLOCK_FAST)
		choice_flags |= KSPAN_CLOCK_UNORDERED;
	set_key(&__kspan_clock_raw.key, chosen == CLOCK_RAW);
	set_key(&__kspan_clock_unusual.key, chosen != CLOCK_CYCLES);
	return 0;
}

void kspan_clock_describe(struct kspan_info *info)
{
	bool raw = static_key_enabled(&__kspan_clock_raw);

	info->clock_source = raw ? KSPAN_CLOCK_SOURCE_RAW : KSPAN_CLOCK_SOURCE_CYCLES;
	info->clock_flags = kspan_counter_flags() | choice_flags;
	strscpy_pad(info->clock_name, raw ? "monotonic_raw" : kspan_counter_name,
		    sizeof(info->clock_name));
	info->wakes = READ_ONCE(kspan_suspend.wakes);
	info->hz = raw ? NSEC_PER_SEC : kspan_counter_hz();
}

/* An NMI or the hypervisor can come between the readings, so keep the tightest of a few. */
void kspan_clock_anchor(struct kspan_anchor *anchor)
{
	unsigned int try;

	for (try = 0; try < ANCHOR_TRIES; try++) {
		struct kspan_anchor now;
		unsigned long flags;
		u64 before;

		local_irq_save(flags);
		before = kspan_cycles();
		now.monotonic_ns = ktime_get_ns();
		now.raw_ns = ktime_get_raw_ns();
		now.error_cycles = kspan_cycles() - before;
		local_irq_restore(flags);

		now.cycles = before + now.error_cycles / 2;
		if (!try || now.error_cycles < anchor->error_cycles)
			*anchor = now;
	}
}
