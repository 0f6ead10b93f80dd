// SPDX-License-Identifier: GPL-2.0
/* What the kernel may do to the cycle counter at any time. */
#include <linux/timex.h>

#include "kspan_test.h"

#ifdef CONFIG_X86
static int refine(u64 khz, u64 unused)
{
	WRITE_ONCE(tsc_khz, tsc_khz + khz);
	return 0;
}

/* This cannot be undone. */
static int distrust(u64 unused, u64 unused_too)
{
	mark_tsc_unstable("a test of kspan");
	return 0;
}
#endif

const struct test_command clock_commands[] = {
#ifdef CONFIG_X86
	{ "refine", refine },
	{ "distrust", distrust },
#endif
	{}
};
