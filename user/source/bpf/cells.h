/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The probes' statistics, in memory that is shared with their programs.
 *
 * Each CPU has two banks, which are hash tables of cells. A cell has one power of two of a
 * histogram, so thousands of probes need room only for the lengths that their calls really have.
 */
#ifndef KSPAN_SOURCE_BPF_CELLS_H
#define KSPAN_SOURCE_BPF_CELLS_H

#include "core/event.h"
#include "source/bpf/programs/probe.h"

struct kspan_taken_cell {
	struct probe_cell *cell;
	uint32_t cpu;
};

/* The caller maps @all, sets @nr_cpus and @bank_bits, and zeroes the rest. */
struct kspan_cells {
	struct probe_cell *all;
	uint32_t nr_cpus;
	uint32_t bank_bits;
	struct kspan_taken_cell *taken;	/* by probe, CPU and key */
	size_t nr_taken;
	size_t room;
	size_t next;
	struct kspan_counts counts;	/* of the event that was given last */
	struct kspan_bucket buckets[KSPAN_HIST_LONG_BUCKETS];
};

/* How large a bank should be for so many probes and CPUs. */
uint32_t kspan_cells_bank_bits(uint32_t nr_probes, uint32_t nr_cpus);

/* Finds the cells of a bank that no program is using. Returns 0 or -ENOMEM. */
int kspan_cells_take(struct kspan_cells *cells, uint32_t bank);

/* If the next of those are of @probe, adds up those of one CPU and result, and frees them. */
bool kspan_cells_give(struct kspan_cells *cells, uint32_t probe, struct kspan_counted *counted);

/* The set that has only the tag "result", or NULL for PROBE_RESULT_NONE. */
const struct kspan_tags *kspan_result_tags(uint32_t result);

#endif /* KSPAN_SOURCE_BPF_CELLS_H */
