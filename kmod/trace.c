// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/module.h>

#include "clock.h"
#include "run.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

static u64 ns_per_cycle;	/* times 2^32 */

u64 kspan_trace_ns(u64 cycles)
{
	return mul_u64_u64_shr(cycles, ns_per_cycle, 32);
}

void kspan_trace_tame(char *text)
{
	for (; *text; text++)
		if ((u8)*text < ' ' || *text == 0x7f)
			*text = '?';
}

int kspan_trace_attach(void)
{
	struct kspan_info info = {};

	/* perf and BPF hold the module, but tracefs would let it go in the middle of a trace. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	kspan_clock_describe(&info);
	ns_per_cycle = div64_u64((u64)NSEC_PER_SEC << 32, info.hz);
	kspan_set_traced(true);
	return 0;
}

void kspan_trace_detach(void)
{
	kspan_set_traced(false);
	module_put(THIS_MODULE);
}
