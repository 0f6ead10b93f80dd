// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "clock.h"
#include "cut.h"
#include "memory.h"
#include "run.h"
#include "snapshot.h"

/* Buckets from @beyond up are given as one. With no @to, this only measures the record. */
static size_t put_stats(struct kspan_stats_rec *to, u32 site_id, unsigned int cpu,
			const struct kspan_total *total, u32 beyond)
{
	struct kspan_bucket_walk walk = kspan_total_walk(total);
	struct kspan_stats_rec stats = {
		.rec.type = KSPAN_REC_STATS,
		.site = site_id,
		.cpu = cpu,
		.buckets_at = sizeof(stats),
		.counts = total->counts,
	};
	struct kspan_bucket bucket, *last;
	bool is_beyond = false;

	while (kspan_total_next(&walk, &bucket)) {
		stats.nr_buckets += !is_beyond;
		is_beyond = bucket.index >= beyond;
		if (!to)
			continue;
		last = (struct kspan_bucket *)(to + 1) + stats.nr_buckets - 1;
		last->index = min(bucket.index, beyond);
		last->count += bucket.count;
	}

	stats.rec.size = sizeof(stats) + stats.nr_buckets * sizeof(bucket);
	if (to)
		*to = stats;
	return stats.rec.size;
}

/* With no @to, only measures. Otherwise a run's totals move into the records. */
static size_t put_sites(void *to, u32 kind, u32 flags, const struct kspan_run *run)
{
	u32 beyond = flags & KSPAN_SNAPSHOT_LONG_BUCKETS ? KSPAN_HIST_LONG_BEYOND :
							   KSPAN_HIST_BEYOND;
	struct kspan_site *site;
	size_t bytes = 0;

	kspan_for_each_site(site) {
		struct kspan_total *totals =
			kind == KSPAN_SNAPSHOT_OF_TOTALS ? site->series.totals : NULL;
		unsigned int cpu;

		if (kind == KSPAN_SNAPSHOT_OF_RUN) {
			struct kspan_watch *watch = kspan_series_watch(&site->series, run);

			if (watch)
				totals = watch->totals;
			else if (!kspan_run_missed(run, site))
				continue;
		}
		bytes += kspan_site_encode(to ? to + bytes : NULL, site);
		for (cpu = 0; totals && cpu < nr_cpu_ids; cpu++)
			if (totals[cpu].used)
				bytes += put_stats(to ? to + bytes : NULL, site->series.id, cpu,
						   &totals[cpu], beyond);
		if (to && kind == KSPAN_SNAPSHOT_OF_RUN)
			kspan_totals_clear(totals);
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
		kspan_cut(flags & KSPAN_SNAPSHOT_HURRY, &taken.at);
	} else {
		kspan_run_cut(run, flags);
		taken.at = run->cut_at;
	}

	taken.bytes = put_sites(NULL, kind, flags, run);
	taken.records = kspan_zalloc_gently(taken.bytes);
	if (taken.records)
		put_sites(taken.records, kind, flags, run);
	mutex_unlock(&kspan_lock);
	if (!taken.records)
		return -ENOMEM;

	kvfree(snapshot->records);
	*snapshot = taken;
	return 0;
}
