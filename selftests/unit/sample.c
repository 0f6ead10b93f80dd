// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_hist.h>

#include "sample.h"
#include "source/records.h"

static char printed[65536];

void *sample_record(struct sample *sample, unsigned int type, size_t size)
{
	struct kspan_rec *rec = (void *)(sample->bytes + sample->len);

	size = (size + 7) & ~(size_t)7;
	assert(sample->len + size <= sizeof(sample->bytes));
	memset(rec, 0, size);
	rec->type = type;
	rec->size = size;
	sample->len += size;
	return rec;
}

struct kspan_site_rec *sample_site(struct sample *sample, uint32_t id, const char *module,
				   const char *label)
{
	static const char file[] = "drivers/pci.c", function[] = "work";
	size_t module_bytes = strlen(module) + 1, label_bytes = strlen(label) + 1;
	struct kspan_site_rec *rec;

	rec = sample_record(sample, KSPAN_REC_SITE, sizeof(*rec) + module_bytes + label_bytes +
			    sizeof(file) + sizeof(function));
	rec->id = id;
	rec->line = 10 * id;
	rec->flags = KSPAN_SITE_LOADED;
	rec->kind = KSPAN_KIND_SCOPE;
	rec->module_at = sizeof(*rec);
	rec->label_at = rec->module_at + module_bytes;
	rec->file_at = rec->label_at + label_bytes;
	rec->function_at = rec->file_at + sizeof(file);
	memcpy((char *)rec + rec->module_at, module, module_bytes);
	memcpy((char *)rec + rec->label_at, label, label_bytes);
	memcpy((char *)rec + rec->file_at, file, sizeof(file));
	memcpy((char *)rec + rec->function_at, function, sizeof(function));
	return rec;
}

struct kspan_stats_rec *sample_stats(struct sample *sample, uint32_t site, uint32_t cpu,
				     const struct sample_spans *spans)
{
	struct kspan_u128 sum = { 0 };
	struct kspan_bucket *buckets;
	struct kspan_stats_rec *rec;
	size_t len = 0;

	while (spans[len].count)
		len++;
	rec = sample_record(sample, KSPAN_REC_STATS, sizeof(*rec) + len * sizeof(*buckets));
	buckets = (void *)(rec + 1);
	rec->site = site;
	rec->cpu = cpu;
	rec->buckets_at = sizeof(*rec);
	rec->nr_buckets = len;
	for (size_t i = 0; i < len; i++) {
		buckets[i].index = kspan_hist_long_index(spans[i].cycles);
		buckets[i].count = spans[i].count;
		if (!i || spans[i].cycles < rec->counts.min)
			rec->counts.min = spans[i].cycles;
		if (spans[i].cycles > rec->counts.max)
			rec->counts.max = spans[i].cycles;
		rec->counts.count += spans[i].count;
		sum = kspan_u128_add(sum, kspan_u128_product(spans[i].cycles, spans[i].count));
	}
	rec->counts.sum_low = sum.low;
	rec->counts.sum_high = sum.high;
	return rec;
}

struct kspan_span_rec *sample_span(struct sample *sample, uint32_t site, uint16_t cpu,
				   uint64_t begin, uint64_t cycles)
{
	struct kspan_span_rec *rec = sample_record(sample, KSPAN_REC_SPAN, sizeof(*rec));

	rec->site = site;
	rec->begin = begin;
	rec->cycles = cycles;
	rec->extent = cycles;
	rec->writer = (struct kspan_writer){ .tid = 412, .cpu = cpu, .comm = "fio" };
	return rec;
}

struct kspan_log_rec *sample_line(struct sample *sample, uint32_t site, uint64_t at,
				  const char *name, const char *text)
{
	size_t name_bytes = strlen(name) + 1, text_bytes = strlen(text) + 1;
	struct kspan_log_rec *rec;

	rec = sample_record(sample, KSPAN_REC_LOG, sizeof(*rec) + name_bytes + text_bytes);
	rec->site = site;
	rec->at = at;
	rec->writer = (struct kspan_writer){ .tid = 412, .comm = "fio" };
	rec->name_at = sizeof(*rec);
	rec->text_at = rec->name_at + name_bytes;
	memcpy((char *)rec + rec->name_at, name, name_bytes);
	memcpy((char *)rec + rec->text_at, text, text_bytes);
	return rec;
}

struct kspan_stack_rec *sample_stack(struct sample *sample, uint64_t id, const char *inner,
				     const char *outer)
{
	size_t inner_bytes = strlen(inner) + 1, outer_bytes = strlen(outer) + 1;
	struct kspan_stack_rec *rec;

	rec = sample_record(sample, KSPAN_REC_STACK, sizeof(*rec) + inner_bytes + outer_bytes);
	rec->id = id;
	rec->frames_at = sizeof(*rec);
	rec->nr_frames = 2;
	memcpy((char *)rec + rec->frames_at, inner, inner_bytes);
	memcpy((char *)rec + rec->frames_at + inner_bytes, outer, outer_bytes);
	return rec;
}

int sample_add_up(struct kspan_summary *summary, char *bytes, size_t len)
{
	struct kspan_record_reader reader = { .bytes = bytes, .end = len };
	struct kspan_event event;
	int result;

	while ((result = kspan_records_take(&reader, &event, 1)) > 0) {
		result = kspan_summary_add(summary, &event);
		if (result)
			return result;
	}
	return !result && reader.next < len ? -EBADMSG : result;
}

FILE *sample_open(void)
{
	FILE *file = fmemopen(printed, sizeof(printed), "w");

	if (!file)
		abort();
	printed[0] = '\0';
	return file;
}

const char *sample_close(FILE *file)
{
	if (fclose(file))
		abort();
	return printed;
}
