/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The function that every tool times: an empty one, with the tool's code in it
 * if it needs any. Reading a subject's parameter makes all the rounds, and gives
 * the picoseconds for a pass, loop included, and the passes that were made.
 */
#ifndef KSPAN_BENCH_SUBJECT_H
#define KSPAN_BENCH_SUBJECT_H

#include <linux/math64.h>
#include <linux/module.h>

#include "measure.h"

#define NO_READING U64_MAX

/* A subject with nowhere else to put its reading leaves it here. */
static u64 reading = NO_READING;
static u64 readings[ROUNDS * PASSES];
static unsigned int passes_made;

/* Every subject has the same loop around it, so the loop cancels. */
static __always_inline void make_passes(void (*subject)(void))
{
	unsigned int i;

	for (i = 0; i < PASSES; i++) {
		subject();
		WRITE_ONCE(readings[passes_made++], READ_ONCE(reading));
		WRITE_ONCE(reading, NO_READING);
	}
}

/* The loader's lock on a module's parameters guards the variables above. */
static int get_subject(char *to, const struct kernel_param *param)
{
	u64 ps;

	passes_made = 0;
	ps = div_u64(least_ns(param->arg) * 1000, PASSES);
	return sysfs_emit(to, "%llu %u\n", ps, passes_made);
}

static const struct kernel_param_ops subject_ops = { .get = get_subject };

#define DEFINE_SUBJECT(name)						\
static noinline void name##_passes(void)				\
{									\
	make_passes(name##_subject);					\
}									\
module_param_cb(name, &subject_ops, name##_passes, 0400)

#endif /* KSPAN_BENCH_SUBJECT_H */
