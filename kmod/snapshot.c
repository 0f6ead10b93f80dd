// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "clock.h"
#include "cut.h"
#include "listing.h"
#include "memory.h"
#include "run.h"
#include "snapshot.h"
#include "tags.h"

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

static size_t put_ledger(void *to, u32 site_id, const struct kspan_ledger *ledger, u32 flags)
{
	u32 beyond = flags & KSPAN_SNAPSHOT_LONG_BUCKETS ? KSPAN_HIST_LONG_BEYOND :
							   KSPAN_HIST_BEYOND;
	const struct kspan_ledger_part *part;
	unsigned int cpu;
	size_t bytes = 0;
	u32 tags = 0;

	if (!(flags & KSPAN_SNAPSHOT_TAGS) || RB_EMPTY_ROOT(&ledger->parts)) {
		for (cpu = 0; cpu < nr_cpu_ids; cpu++)
			if (ledger->totals[cpu].used)
				bytes += put_stats(to ? to + bytes : NULL, site_id, cpu,
						   &ledger->totals[cpu], beyond);
		return bytes;
	}
	kspan_ledger_for_each_part(part, ledger) {
		if (part->tags != tags)
			bytes += kspan_tags_encode(to ? to + bytes : NULL, part->tags);
		tags = part->tags;
		bytes += put_stats(to ? to + bytes : NULL, site_id, part->cpu, &part->total,
				   beyond);
		cond_resched();
	}
	return bytes;
}

/* With no @to, only measures. Otherwise a run's totals move into the records. */
static size_t put_sites(void *to, u32 kind, u32 flags, const struct kspan_run *run)
{
	struct kspan_site *site;
	size_t bytes = 0;

	kspan_for_each_site(site) {
		struct kspan_ledger *ledger =
			kind == KSPAN_SNAPSHOT_OF_TOTALS ? site->series.ledger : NULL;

		if (kind == KSPAN_SNAPSHOT_OF_RUN) {
			struct kspan_watch *watch = kspan_series_watch(&site->series, run);

			if (watch)
				ledger = watch->ledger;
			else if (!kspan_run_missed(run, site))
				continue;
		}
		bytes += kspan_site_encode(to ? to + bytes : NULL, site);
		if (ledger)
			bytes += put_ledger(to ? to + bytes : NULL, site->series.id, ledger, flags);
		if (to && kind == KSPAN_SNAPSHOT_OF_RUN)
			kspan_ledger_clear(ledger);
		cond_resched();
	}
	return bytes;
}

int kspan_snapshot_take(struct kspan_snapshot *snapshot, u32 kind, u32 flags, struct kspan_run *run)
{
	struct kspan_snapshot taken = {};
	struct kspan_listing rest = {};
	int err = 0;

	if (mutex_lock_killable(&kspan_lock))
		return -EINTR;
	if (kind == KSPAN_SNAPSHOT_OF_FLIGHT)
		err = kspan_list_boxes(&rest);
	if (kind == KSPAN_SNAPSHOT_OF_SITES || kind == KSPAN_SNAPSHOT_OF_FLIGHT) {
		kspan_clock_anchor(&taken.at);
	} else if (kind == KSPAN_SNAPSHOT_OF_TOTALS) {
		kspan_cut(flags & KSPAN_SNAPSHOT_HURRY, &taken.at);
	} else {
		kspan_run_cut(run, flags);
		taken.at = run->cut_at;
	}

	if (!err && flags & KSPAN_SNAPSHOT_PENDING)
		err = kspan_list_pending(&rest, kind == KSPAN_SNAPSHOT_OF_RUN ? run : NULL,
					 taken.at.cycles);
	taken.bytes = put_sites(NULL, kind, flags, run) + rest.bytes;
	taken.records = err ? NULL : kspan_zalloc_gently(taken.bytes);
	if (taken.records)
		put_sites(taken.records, kind, flags, run);
	mutex_unlock(&kspan_lock);
	if (taken.records && rest.bytes)
		memcpy(taken.records + taken.bytes - rest.bytes, rest.records, rest.bytes);
	kspan_listing_clear(&rest);
	if (!taken.records)
		return err ?: -ENOMEM;

	kvfree(snapshot->records);
	*snapshot = taken;
	return 0;
}
