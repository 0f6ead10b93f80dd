// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "plan.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

void kspan_trace_sanitize(char *text)
{
	for (; *text; text++)
		if ((u8)*text < ' ' || *text == 0x7f)
			*text = '?';
}

int kspan_trace_attach(void)
{
	/* perf and BPF hold the module, but tracefs would let it go in the middle of a trace. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	kspan_clock_hz();
	kspan_set_traced(true);
	return 0;
}

void kspan_trace_detach(void)
{
	kspan_set_traced(false);
	module_put(THIS_MODULE);
}
