// SPDX-License-Identifier: GPL-2.0
#include "source/capture/totals.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_counters.h>

struct total {
	struct kspan_counted counted;	/* points to the next, and to buckets of its own */
	struct kspan_counts counts;
};

static int compare(const void *left, const void *right)
{
	const struct kspan_counted *a = left, *b = right;

	if (a->site != b->site)
		return a->site < b->site ? -1 : 1;
	return kspan_tags_compare(a->tags, b->tags) ?: (int)(a->cpu - b->cpu);
}

static struct total *total_for(struct kspan_totals *totals, struct kspan_counted key)
{
	struct total **found = tfind(&key, &totals->tree, compare), *total;

	if (!found && key.tags && totals->bytes > KSPAN_TOTALS_BYTES) {
		key.tags = &kspan_other_tags;
		found = tfind(&key, &totals->tree, compare);
	}
	if (found)
		return *found;
	total = calloc(1, sizeof(*total));
	if (!total)
		return NULL;
	total->counted = (struct kspan_counted){
		&total->counts, .site = key.site, .cpu = key.cpu, .tags = key.tags
	};
	if (!tsearch(total, &totals->tree, compare)) {
		free(total);
		return NULL;
	}
	totals->bytes += sizeof(*total);
	return total;
}

static void add_counts(struct kspan_counts *sum, const struct kspan_counts *more)
{
	if (more->count && (!sum->count || more->min < sum->min))
		sum->min = more->min;
	if (more->count && more->max > sum->max)
		sum->max = more->max;
	sum->count += more->count;
	sum->sum_low += more->sum_low;
	sum->sum_high += more->sum_high + (sum->sum_low < more->sum_low);
	for (size_t i = 0; i < KSPAN_NR_COUNTERS; i++)
		kspan_counters_of(sum)[i] += kspan_counters_of(more)[i];
}

/* Both lists are in order. */
static int add_buckets(struct kspan_totals *totals, struct kspan_counted *sum,
		       const struct kspan_counted *more)
{
	struct kspan_bucket merged[KSPAN_HIST_LONG_BUCKETS], *buckets;
	uint32_t len = 0, i = 0, j = 0;

	for (; (i < sum->nr_buckets || j < more->nr_buckets) && len < KSPAN_HIST_LONG_BUCKETS;
	     len++) {
		const uint32_t one = i < sum->nr_buckets ? sum->buckets[i].index : UINT32_MAX;
		const uint32_t other = j < more->nr_buckets ? more->buckets[j].index : UINT32_MAX;

		merged[len] = (struct kspan_bucket){ .index = one < other ? one : other };
		merged[len].count += one <= other ? sum->buckets[i++].count : 0;
		merged[len].count += other <= one ? more->buckets[j++].count : 0;
	}
	buckets = reallocarray((void *)sum->buckets, len + 1, sizeof(*buckets));
	if (!buckets)
		return -ENOMEM;
	totals->bytes += (len - sum->nr_buckets) * sizeof(*buckets);
	sum->buckets = memcpy(buckets, merged, len * sizeof(*buckets));
	sum->nr_buckets = len;
	return 0;
}

int kspan_totals_add(struct kspan_totals *totals, const struct kspan_counted *counted)
{
	struct total *total = total_for(totals, *counted);

	if (!total)
		return -ENOMEM;
	add_counts(&total->counts, counted->counts);
	total->counted.is_short |= counted->is_short;
	return add_buckets(totals, &total->counted, counted);
}

struct writing {
	struct kspan_recorder *recorder;
	int err;
};

static void write_total(const void *node, VISIT visit, void *self)
{
	const struct total *total = *(const struct total *const *)node;
	struct writing *writing = self;

	if ((visit == postorder || visit == leaf) && !writing->err)
		writing->err = kspan_recorder_add(writing->recorder, &(struct kspan_event){
			KSPAN_EVENT_COUNTED, .counted = total->counted
		});
}

int kspan_totals_write(const struct kspan_totals *totals, struct kspan_recorder *recorder)
{
	struct writing writing = { recorder };

	twalk_r(totals->tree, write_total, &writing);
	return writing.err;
}

static void free_total(void *total)
{
	free((void *)((struct total *)total)->counted.buckets);
	free(total);
}

void kspan_totals_clear(struct kspan_totals *totals)
{
	tdestroy(totals->tree, free_total);
	*totals = (struct kspan_totals){ 0 };
}
