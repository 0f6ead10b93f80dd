/* SPDX-License-Identifier: GPL-2.0 */
/* Fixed data in the module's own format, and a place to catch what is printed. */
#ifndef KSPAN_SELFTESTS_UNIT_SAMPLE_H
#define KSPAN_SELFTESTS_UNIT_SAMPLE_H

#include <stdio.h>

#include "core/summary.h"

/* A zeroed structure is empty. */
struct sample {
	size_t len;
	char bytes[32768] __attribute__((aligned(8)));
};

struct sample_spans {
	uint64_t cycles;
	uint64_t count;
};

/* Each returns the record that it appended, for the caller to alter. */
void *sample_record(struct sample *sample, unsigned int type, size_t size);

/* A loaded scope in the function "work", on line 10 * @id of drivers/pci.c. */
struct kspan_site_rec *sample_site(struct sample *sample, uint32_t id, const char *module,
				   const char *label);

/* @spans ends with a count of 0. */
struct kspan_stats_rec *sample_stats(struct sample *sample, uint32_t site, uint32_t cpu,
				     const struct sample_spans *spans);

#define SPANS(...) ((const struct sample_spans[]){ __VA_ARGS__, { 0, 0 } })

/* Both are by the task fio/412. */
struct kspan_span_rec *sample_span(struct sample *sample, uint32_t site, uint16_t cpu,
				   uint64_t begin, uint64_t cycles);
struct kspan_log_rec *sample_line(struct sample *sample, uint32_t site, uint64_t at,
				  const char *name, const char *text);

struct kspan_stack_rec *sample_stack(struct sample *sample, uint64_t id, const char *inner,
				     const char *outer);

/* Adds @len bytes of records to @summary. Returns 0 or a negative errno. */
int sample_add_up(struct kspan_summary *summary, char *bytes, size_t len);

/* Both abort on failure. The text lasts until the next sample_open(). */
FILE *sample_open(void);
const char *sample_close(FILE *file);

#endif /* KSPAN_SELFTESTS_UNIT_SAMPLE_H */
