// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/cells.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/macros.h"

#define CELLS_PER_PROBE	16
#define LEAST_BANK_BITS	10
#define SHARE_OF_RAM	8

uint32_t kspan_cells_bank_bits(uint32_t nr_probes, uint32_t nr_cpus)
{
	const uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
	const uint64_t most = ram / SHARE_OF_RAM / sizeof(struct probe_cell) / (2ULL * nr_cpus);
	uint32_t bits = LEAST_BANK_BITS;

	while (1U << bits < nr_probes * CELLS_PER_PROBE && 2U << bits <= most)
		bits++;
	return bits;
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_taken(const void *left, const void *right)
{
	const struct kspan_taken_cell *a = left, *b = right;

	return compare(PROBE_CELL_PROBE(a->cell->key), PROBE_CELL_PROBE(b->cell->key)) ?:
	       compare(a->cpu, b->cpu) ?: compare(a->cell->key, b->cell->key);
}

int kspan_cells_take(struct kspan_cells *cells, uint32_t bank)
{
	cells->nr_taken = 0;
	cells->next = 0;
	for (uint32_t cpu = 0; cpu < cells->nr_cpus; cpu++) {
		struct probe_cell *cell = cells->all +
					  ((size_t)(2 * cpu + bank) << cells->bank_bits);

		for (size_t left = (size_t)1 << cells->bank_bits; left; left--, cell++) {
			struct kspan_taken_cell *taken;

			if (!cell->key)
				continue;
			taken = kspan_array_grow(cells->taken, cells->nr_taken, &cells->room,
						 sizeof(*taken));
			if (!taken)
				return -ENOMEM;
			cells->taken = taken;
			taken[cells->nr_taken++] = (struct kspan_taken_cell){ cell, cpu };
		}
	}
	if (cells->nr_taken)
		qsort(cells->taken, cells->nr_taken, sizeof(*cells->taken), compare_taken);
	return 0;
}

/* The cells come in order of length. */
static void add_cell(struct kspan_cells *cells, struct kspan_counted *counted,
		     const struct probe_cell *cell)
{
	struct kspan_counts *counts = &cells->counts;

	for (uint32_t step = 0; step < KSPAN_HIST_STEPS; step++) {
		if (!cell->buckets[step])
			continue;
		if (!counts->count)
			counts->min = ~cell->not_min;
		counts->max = cell->max;
		counts->count += cell->buckets[step];
		cells->buckets[counted->nr_buckets++] = (struct kspan_bucket){
			.index = PROBE_CELL_ROW(cell->key) * KSPAN_HIST_STEPS + step,
			.count = cell->buckets[step],
		};
	}
	counts->sum_low += cell->sum;
	counts->nested_cost += cell->nested_cost;
	counts->covered += cell->covered;
	counts->invalid += cell->invalid;
	counts->lost += cell->lost;
	counts->filtered += cell->filtered;
}

bool kspan_cells_give(struct kspan_cells *cells, uint32_t probe, struct kspan_counted *counted)
{
	uint32_t result;

	if (cells->next == cells->nr_taken ||
	    PROBE_CELL_PROBE(cells->taken[cells->next].cell->key) != probe)
		return false;
	result = PROBE_CELL_RESULT(cells->taken[cells->next].cell->key);
	cells->counts = (struct kspan_counts){ 0 };
	*counted = (struct kspan_counted){
		.counts = &cells->counts,
		.buckets = cells->buckets,
		.cpu = cells->taken[cells->next].cpu,
		.tags = kspan_result_tags(result),
	};
	for (; cells->next < cells->nr_taken; cells->next++) {
		struct probe_cell *cell = cells->taken[cells->next].cell;

		if (cells->taken[cells->next].cpu != counted->cpu ||
		    PROBE_CELL_PROBE(cell->key) != probe || PROBE_CELL_RESULT(cell->key) != result)
			break;
		add_cell(cells, counted, cell);
		memset(cell, 0, sizeof(*cell));
	}
	return true;
}

/* The C library has no names for those that the kernel keeps to itself. */
static const char *errno_name(unsigned int code)
{
	static const char *const internal[] = {
		"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
		"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL", "ESERVERFAULT",
		"EBADTYPE", "EJUKEBOX", "EIOCBQUEUED", "ERECALLCONFLICT",
	};
	const unsigned int first = 512;

	return code - first < ARRAY_SIZE(internal) ? internal[code - first] :
						     strerrorname_np((int)code);
}

const struct kspan_tags *kspan_result_tags(uint32_t result)
{
	static const struct kspan_tags *made[PROBE_RESULT_OTHER];
	const unsigned int code = result - PROBE_RESULT_OK;
	char value[KSPAN_TAG_BYTES] = "ok";

	if (result >= PROBE_RESULT_OTHER)
		return &kspan_other_tags;
	if (result == PROBE_RESULT_NONE || made[result])
		return made[result];
	if (code && errno_name(code))
		snprintf(value, sizeof(value), "-%s", errno_name(code));
	else if (code)
		snprintf(value, sizeof(value), "-%u", code);
	made[result] = kspan_tags_make(&(struct kspan_tag){ "result", value }, 1);
	return made[result];
}
