/* SPDX-License-Identifier: GPL-2.0 */
/* What the program asks of rig.c, which is compiled with the kernel's headers. */
#ifndef KSPAN_BENCH_RIG_H
#define KSPAN_BENCH_RIG_H

/* As kspan's parameter ring_kb has by default. */
#define RIG_RING_BYTES (4UL << 20)

/* What becomes of a span besides being counted. */
#define RIG_NET		1
#define RIG_STREAM	2

/* A task to be "current". */
void *rig_task(void);

/* Switches the sites on, given per-CPU data and a ring of zeros. Returns 0 or an errno. */
int rig_start(void *slots);

/* Puts every site on @plan, and opens an outer scope's frame if that has RIG_NET. */
void rig_begin(unsigned int plan);

/*
 * Ends that, once @function has been called @passes times. Returns what is wrong with the counts,
 * or NULL. The spans that should have gone to the ring are added to @streamed.
 */
const char *rig_end(const char *function, unsigned long passes, unsigned long *streamed);

/* Empties the ring, as a reader does on any CPU. Returns how many spans it held. */
unsigned long rig_drain(void);

/* The bytes that have been written to the ring, and that have been read. */
unsigned long rig_written(void);
unsigned long rig_read(void);

#endif /* KSPAN_BENCH_RIG_H */
