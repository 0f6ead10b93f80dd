/* SPDX-License-Identifier: GPL-2.0 */
/* What stands in for the kernel around kspan's object code. Both functions exit if they fail. */
#ifndef KSPAN_BENCH_KERNEL_H
#define KSPAN_BENCH_KERNEL_H

/* Patches the code as the kernel's loader would. */
void patch_as_loader(void);

/* Gives this thread, and those that it starts, the per-CPU data of CPU 0, running @task. */
void become_cpu(void *task);

#endif /* KSPAN_BENCH_KERNEL_H */
