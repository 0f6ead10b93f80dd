// SPDX-License-Identifier: GPL-2.0
/* The driver whose object code is timed on the real CPU. It is built like any other. */
#include <kspan.h>
#include <linux/module.h>
#include <linux/timex.h>

#include "subjects.h"

void nothing(void)
{
	barrier();
}

/* The least that any way of timing must do: it takes their difference, and no more. */
void two_reads(void)
{
	u64 begin;

	asm volatile("lfence");
	begin = rdtsc();
	asm volatile("lfence");
	asm volatile("" : : "r" (rdtsc() - begin));
}

void one_scope(void)
{
	KSPAN_FUNC();
	barrier();
}

void one_stage(void)
{
	KSPAN_STAGES(stages, "one");

	kspan_stage(&stages, "0");
}

void many_stages(void)
{
	KSPAN_STAGES(stages, "many");

	kspan_stage(&stages, "0");
	kspan_stage(&stages, "1");
	kspan_stage(&stages, "2");
	kspan_stage(&stages, "3");
	kspan_stage(&stages, "4");
	kspan_stage(&stages, "5");
	kspan_stage(&stages, "6");
	kspan_stage(&stages, "7");
	kspan_stage(&stages, "8");
}

MODULE_DESCRIPTION("Scopes and stages, to be timed in user space");
MODULE_LICENSE("GPL");
