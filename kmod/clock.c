// SPDX-License-Identifier: GPL-2.0
#include <kspan.h>
#include <linux/kprobes.h>
#include <linux/ktime.h>
#include <linux/math64.h>

#include "clock.h"
#include "counter.h"

#define ANCHOR_TRIES 5

__KSPAN_CLOCK_KEY(DEFINE, __kspan_clock_unusual);
EXPORT_SYMBOL_GPL(__kspan_clock_unusual);
__KSPAN_CLOCK_KEY(DEFINE, __kspan_clock_raw);
EXPORT_SYMBOL_GPL(__kspan_clock_raw);
#ifdef __KSPAN_THUNKS
EXPORT_SYMBOL_GPL(__kspan_raw_read);
EXPORT_SYMBOL_GPL(__kspan_raw_end);
EXPORT_SYMBOL_GPL(__kspan_enter_thunk);
#endif

u32 kspan_epoch __read_mostly;

struct kspan_suspend kspan_suspend __read_mostly;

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
static bool is_raw;
static bool is_out_of_line;	/* the cycle counter is read by kspan_counter_reader() */
static kspan_reader_fn read_out_of_line __read_mostly = ktime_get_raw_fast_ns;
static u64 ns_per_cycle __read_mostly;	/* times 2^32 */
static u64 cycles_per_ns __read_mostly;	/* times 2^56 */

#if defined(CONFIG_ARM64) && defined(__KSPAN_THUNKS)
notrace u64 kspan_clock_read_out_of_line(void)
{
	return read_out_of_line();
}
NOKPROBE_SYMBOL(kspan_clock_read_out_of_line);
#endif

u64 kspan_clock_hz(void)
{
	u64 hz = is_raw ? NSEC_PER_SEC : kspan_counter_hz();

	if (hz) {
		WRITE_ONCE(ns_per_cycle, div64_u64((u64)NSEC_PER_SEC << 32, hz));
		WRITE_ONCE(cycles_per_ns, mul_u64_u64_div_u64(hz, BIT_ULL(56), NSEC_PER_SEC));
	}
	return hz;
}

u64 kspan_clock_to_ns(u64 cycles)
{
	return mul_u64_u64_shr(cycles, READ_ONCE(ns_per_cycle), 32);
}

notrace u64 kspan_clock_from_ns(u64 ns)
{
	return (mul_u64_u64_shr(ns, READ_ONCE(cycles_per_ns), 55) + 1) / 2;
}
NOKPROBE_SYMBOL(kspan_clock_from_ns);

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

	is_raw = chosen == CLOCK_RAW;
	is_out_of_line = !is_raw && kspan_counter_reader();
	if (is_out_of_line)
		read_out_of_line = kspan_counter_reader();
	else if (chosen == CLOCK_FAST)
		choice_flags |= KSPAN_CLOCK_UNORDERED;
	set_key(&__kspan_clock_raw.key, is_raw || is_out_of_line);
	set_key(&__kspan_clock_unusual.key, chosen != CLOCK_CYCLES || is_out_of_line);
	kspan_clock_hz();
	return 0;
}

void kspan_clock_describe(struct kspan_info *info)
{
	const char *name = is_out_of_line ? "arch_timer" : kspan_counter_name;

	info->clock_source = is_raw ? KSPAN_CLOCK_SOURCE_RAW : KSPAN_CLOCK_SOURCE_CYCLES;
	info->clock_flags = kspan_counter_flags() | choice_flags;
	strscpy_pad(info->clock_name, is_raw ? "monotonic_raw" : name, sizeof(info->clock_name));
	info->wakes = READ_ONCE(kspan_suspend.wakes);
	info->hz = kspan_clock_hz();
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
		before = kspan_clock_read_ordered();
		now.monotonic_ns = ktime_get_ns();
		now.raw_ns = ktime_get_raw_ns();
		now.error_cycles = kspan_clock_read_ordered() - before;
		local_irq_restore(flags);

		now.cycles = before + now.error_cycles / 2;
		if (!try || now.error_cycles < anchor->error_cycles)
			*anchor = now;
	}
}
