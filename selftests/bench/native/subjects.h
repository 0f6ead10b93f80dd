/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of kspan_native.c. Each is empty but for what its name says. */
#ifndef KSPAN_BENCH_SUBJECTS_H
#define KSPAN_BENCH_SUBJECTS_H

/* How many more boundaries many_stages() has than one_stage(). */
#define MORE_STAGES 8

void nothing(void);
void two_reads(void);
void one_scope(void);
void one_stage(void);
void many_stages(void);

#endif /* KSPAN_BENCH_SUBJECTS_H */
