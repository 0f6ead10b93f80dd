// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "clock.h"
#include "memory.h"
#include "run.h"
#include "snapshot.h"
#include "stats.h"

static u16 put_string(void *record, size_t *bytes, const char *text)
{
	size_t at = *bytes, len = strlen(text);

	if (record)
		memcpy(record + at, text, len);
	*bytes += len + 1;
	return at;
}

size_t kspan_snapshot_site(struct kspan_site_rec *to, const struct kspan_row *row)
{
	struct kspan_site_rec site = {
		.rec.type = KSPAN_REC_SITE,
		.id = row->id,
		.line = row->names.line,
		.flags = (row->owner ? KSPAN_SITE_LOADED : 0) | (row->on ? KSPAN_SITE_ON : 0) |
			 (row->enabled ? KSPAN_SITE_ENABLED : 0) |
			 (row->refused ? KSPAN_SITE_REFUSED : 0),
		.kind = row->kind,
		.detail = row->names.detail,
		.in_flight = row->in_flight,
		.log_type = row->names.log_type,
	};
	size_t bytes = sizeof(site);

	site.module_at = put_string(to, &bytes, row->names.module);
	site.label_at = put_string(to, &bytes, row->names.label);
	site.file_at = put_string(to, &bytes, row->names.file);
	site.function_at = put_string(to, &bytes, row->names.function);
	site.rec.size = ALIGN(bytes, 8);
	if (to)
		*to = site;
	return site.rec.size;
}

static size_t put_stats(struct kspan_stats_rec *to, u32 site_id, unsigned int cpu,
			const struct kspan_tally *tally)
{
	struct kspan_tally_cursor cursor = kspan_tally_walk(tally);
	struct kspan_stats_rec stats = {
		.rec.type = KSPAN_REC_STATS,
		.site = site_id,
		.cpu = cpu,
		.buckets_at = sizeof(stats),
		.counts = tally->counts,
	};
	struct kspan_bucket bucket;

	for (; kspan_tally_next(&cursor, &bucket); stats.nr_buckets++)
		if (to)
			((struct kspan_bucket *)(to + 1))[stats.nr_buckets] = bucket;
	stats.rec.size = sizeof(stats) + stats.nr_buckets * sizeof(bucket);
	if (to)
		*to = stats;
	return stats.rec.size;
}

/* With no @to, only measures. Otherwise a run's tallies move into the records. */
static size_t put_rows(void *to, u32 kind, const struct kspan_run *run)
{
	struct kspan_row *row;
	size_t bytes = 0;

	kspan_for_each_row(row) {
		struct kspan_tally *tallies = kind == KSPAN_SNAPSHOT_OF_TOTALS ? row->totals : NULL;
		unsigned int cpu;

		if (kind == KSPAN_SNAPSHOT_OF_RUN) {
			struct kspan_watch *watch = kspan_row_watch(row, run);

			if (watch)
				tallies = watch->tallies;
			else if (!kspan_run_missed(run, row))
				continue;
		}
		bytes += kspan_snapshot_site(to ? to + bytes : NULL, row);
		for (cpu = 0; tallies && cpu < nr_cpu_ids; cpu++)
			if (tallies[cpu].used)
				bytes += put_stats(to ? to + bytes : NULL, row->id, cpu,
						   &tallies[cpu]);
		if (to && kind == KSPAN_SNAPSHOT_OF_RUN)
			kspan_tallies_clear(tallies);
		cond_resched();
	}
	return bytes;
}

int kspan_snapshot_take(struct kspan_snapshot *snapshot, u32 kind, u32 flags, struct kspan_run *run)
{
	struct kspan_snapshot taken = {};

	if (mutex_lock_killable(&kspan_lock))
		return -EINTR;
	if (kind == KSPAN_SNAPSHOT_OF_SITES) {
		kspan_clock_anchor(&taken.at);
	} else if (kind == KSPAN_SNAPSHOT_OF_TOTALS) {
		kspan_stats_cut(flags & KSPAN_SNAPSHOT_HURRY, &taken.at);
	} else {
		kspan_run_cut(run, flags);
		taken.at = run->cut_at;
	}

	taken.bytes = put_rows(NULL, kind, run);
	taken.records = kspan_zalloc_gently(taken.bytes);
	if (taken.records)
		put_rows(taken.records, kind, run);
	mutex_unlock(&kspan_lock);
	if (!taken.records)
		return -ENOMEM;

	kvfree(snapshot->records);
	*snapshot = taken;
	return 0;
}
