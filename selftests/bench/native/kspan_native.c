// SPDX-License-Identifier: GPL-2.0
/* The driver whose object code is timed on the real CPU. It is built like any other. */
#include <kspan.h>
#include <linux/module.h>

#include "subjects.h"

void nothing(void)
{
	barrier();
}

void two_reads(void)
{
	asm volatile("lfence; rdtsc; lfence; rdtsc" : : : "rax", "rdx");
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
