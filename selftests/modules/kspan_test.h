/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The test driver. Write "COMMAND [A [B]]" to /dev/kspan_test, and it runs in
 * the writer's context. Reading gives the driver's own counts, as key=value.
 */
#ifndef KSPAN_TEST_H
#define KSPAN_TEST_H

#include <kspan.h>
#include <linux/atomic.h>
#include <linux/types.h>

struct test_command {
	const char *name;
	int (*run)(u64 a, u64 b);
};

/* Each ends with an empty entry. */
extern const struct test_command form_commands[], timer_commands[], context_commands[],
	line_commands[], cause_commands[], probed_commands[], clock_commands[], tag_commands[],
	request_commands[], stage_commands[];

extern atomic64_t fired_in[4];		/* by enum kspan_context */
extern atomic64_t evaluations;		/* of a macro's arguments */
extern atomic64_t spun_ns;		/* the last spin, or all the CPU time of a hog */
extern atomic64_t slept_ns;		/* the last doze's msleep() */

/* Exported, so that another driver can start one. */
extern struct kspan_timer kspan_test_timers[256];

/* Never shorter than asked, which udelay() can be on an emulated CPU. Returns how long, in ns. */
u64 spin_for(u64 us);

int contexts_init(void);
void contexts_exit(void);

#endif /* KSPAN_TEST_H */
