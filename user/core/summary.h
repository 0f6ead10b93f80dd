/* SPDX-License-Identifier: GPL-2.0 */
/* Sites and their statistics, added up from SITE and COUNTED events. */
#ifndef KSPAN_CORE_SUMMARY_H
#define KSPAN_CORE_SUMMARY_H

#include "core/event.h"
#include "core/idmap.h"
#include "core/stats.h"

/* What to break each site's statistics down by. */
enum kspan_split {
	KSPAN_SPLIT_NONE,
	KSPAN_SPLIT_CPU,
	KSPAN_SPLIT_VALUE,
	KSPAN_SPLIT_CONTEXT,
	KSPAN_SPLIT_TASK,
};

/* The kernel counts by CPU. The others need the spans themselves: see core/breakdown.h. */
static inline bool kspan_split_needs_spans(enum kspan_split split)
{
	return split > KSPAN_SPLIT_CPU;
}

/* "cpu", "value", "context" or "task"; NULL for none. */
const char *kspan_split_name(enum kspan_split split);

/* Figures go from the largest down, and sites with none come last. */
enum kspan_sort {
	KSPAN_SORT_TOTAL,
	KSPAN_SORT_COUNT,
	KSPAN_SORT_MEAN,
	KSPAN_SORT_MIN,
	KSPAN_SORT_P50,
	KSPAN_SORT_P90,
	KSPAN_SORT_P99,
	KSPAN_SORT_P999,
	KSPAN_SORT_MAX,
	KSPAN_SORT_NAME,
	KSPAN_SORT_FILE,
};

enum kspan_part_kind {
	KSPAN_PART_CPU,
	KSPAN_PART_VALUE,
	KSPAN_PART_TASK,		/* its key is the tid */
	KSPAN_PART_CONTEXT,
	KSPAN_PART_NO_VALUE,		/* from here on, there is no key */
	KSPAN_PART_OTHER,		/* the keys that have no part of their own */
	KSPAN_PART_UNSEEN,		/* spans that were counted, and lost or filtered */
};

struct kspan_part {
	enum kspan_part_kind kind;
	uint64_t key;
	char comm[KSPAN_COMM_BYTES];	/* of a task, as last seen */
	struct kspan_stats stats;
	struct kspan_wide may_lack;	/* cycles of this key that the remainder may have */
};

struct kspan_entry {
	struct kspan_site *site;	/* as last seen */
	struct kspan_stats stats;
	struct kspan_part *parts;	/* CPUs are in order of key */
	size_t nr_parts;
	size_t parts_room;
	struct kspan_wide rank;		/* scratch for sorting */
};

/* Zeroed but for the first two, it is empty. */
struct kspan_summary {
	enum kspan_split split;
	size_t max_parts;		/* for CPUs, past which adding gives -E2BIG; or 0 */
	size_t nr_parts;
	struct kspan_entry **entries;	/* in order of arrival, until sorted */
	size_t nr_entries;
	size_t entries_room;
	struct kspan_idmap by_id;
};

/* Both return 0, -ENOMEM, or -EBADMSG for what is malformed or names an unknown site. */
int kspan_summary_add(struct kspan_summary *summary, const struct kspan_event *event);
int kspan_summary_add_records(struct kspan_summary *summary, const void *records, size_t bytes);

/* Counts a SPAN or LOG of a known site, for a summary that is worked out from events. */
int kspan_summary_count(struct kspan_summary *summary, const struct kspan_event *event);

/* Adds the statistics of @more, which has the same split and no other sites. */
int kspan_summary_merge(struct kspan_summary *summary, const struct kspan_summary *more);

/* Clears one site's statistics. */
void kspan_summary_forget(struct kspan_summary *summary, uint32_t site);

void kspan_summary_sort(struct kspan_summary *summary, enum kspan_sort sort);

/* Drops the sites that match none of @rules. */
void kspan_summary_keep(struct kspan_summary *summary, const struct kspan_rule *rules,
			size_t nr_rules);

/* How many sites match @rule, or any if it is NULL, and have all of @flags (KSPAN_SITE_*). */
size_t kspan_summary_count_sites(const struct kspan_summary *summary,
				 const struct kspan_rule *rule, unsigned int flags);

struct kspan_books {
	uint64_t count;
	uint64_t lost;
	uint64_t filtered;
};

/* Over all sites of spans, and over all log sites. */
struct kspan_books kspan_summary_spans(const struct kspan_summary *summary);
struct kspan_books kspan_summary_lines(const struct kspan_summary *summary);

/* In a summary that is split by CPU; NULL if nothing was counted there. */
const struct kspan_stats *kspan_summary_on_cpu(const struct kspan_summary *summary, uint32_t site,
					       uint32_t cpu);

void kspan_entry_clear_parts(struct kspan_entry *entry);

/* Frees all that it holds. It can be used again. */
void kspan_summary_clear(struct kspan_summary *summary);

/* The site @id must be in @summary. */
static inline const struct kspan_site *kspan_summary_site(const struct kspan_summary *summary,
							  uint32_t id)
{
	return ((const struct kspan_entry *)kspan_idmap_get(&summary->by_id, id))->site;
}

#endif /* KSPAN_CORE_SUMMARY_H */
