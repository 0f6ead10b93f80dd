/* SPDX-License-Identifier: GPL-2.0 */
/* Sites and their statistics, added up from SITE and COUNTED events. */
#ifndef KSPAN_CORE_SUMMARY_H
#define KSPAN_CORE_SUMMARY_H

#include "core/event.h"
#include "core/idmap.h"
#include "core/query.h"
#include "core/stats.h"

/* What to break each site's statistics down by. */
enum kspan_group_by {
	KSPAN_BY_NONE,
	KSPAN_BY_TAGS,			/* those that a query names */
	KSPAN_BY_CPU,
	KSPAN_BY_VALUE,
	KSPAN_BY_CONTEXT,
	KSPAN_BY_TASK,
	KSPAN_BY_BYTES,
};

/* The kernel counts by tags and CPU. The others need the spans themselves: see breakdown.h. */
static inline bool kspan_group_by_needs_spans(enum kspan_group_by by)
{
	return by > KSPAN_BY_CPU;
}

/* "tags", "cpu", "value", "context", "task" or "bytes"; NULL for none. */
const char *kspan_group_by_name(enum kspan_group_by by);

/*
 * Figures go from the largest down, and sites with none come last. If any row's net time differs
 * from its wall time, totals and means are net.
 */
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
	KSPAN_SORT_SELF,
	KSPAN_SORT_NAME,
	KSPAN_SORT_FILE,
};

enum kspan_part_kind {
	KSPAN_PART_CPU,
	KSPAN_PART_VALUE,
	KSPAN_PART_TASK,		/* its key is the tid */
	KSPAN_PART_CONTEXT,
	KSPAN_PART_TAGS,		/* its key is its CPU, if the query adds that */
	KSPAN_PART_BYTES,		/* sizes from its key to below twice that */
	KSPAN_PART_NO_VALUE,		/* from here on, there is no key */
	KSPAN_PART_OTHER,		/* the keys that have no part of their own */
	KSPAN_PART_UNSEEN,		/* spans that were counted, and lost or filtered */
};

struct kspan_part {
	enum kspan_part_kind kind;
	uint64_t key;
	const struct kspan_tags *tags;
	char comm[KSPAN_COMM_BYTES];	/* of a task, as last seen */
	struct kspan_stats stats;
	struct kspan_u128 may_lack;	/* cycles of this key that the remainder may have */
	uint64_t may_lack_spans;	/* and spans, if the parts are sorted by count */
};

struct kspan_entry {
	struct kspan_site_info *site;	/* as last seen */
	struct kspan_stats stats;
	struct kspan_part *parts;	/* until sorted, in order of tags' serial and key */
	size_t nr_parts;
	size_t parts_room;
	uint64_t unknown_tags;		/* spans of the remainder that --where left out */
	struct kspan_u128 rank;		/* scratch for sorting */
	uint64_t last_cut;		/* for an input: the last cut that counted it, from 1 */
};

/* A site has at most this many rows by tags. Further sets go to its remainder. */
#define KSPAN_MAX_TAG_ROWS 65536

/* The caller sets the first three fields, and zeroes the rest. */
struct kspan_summary {
	enum kspan_group_by by;
	const struct kspan_query *query;	/* or NULL; it must admit a count */
	size_t max_parts;		/* past which adding gives -E2BIG; or 0 */
	size_t nr_parts;
	struct kspan_entry **entries;	/* in order of arrival, until sorted */
	size_t nr_entries;
	size_t entries_room;
	struct kspan_idmap by_id;
};

/* Takes a SITE or COUNTED, and ignores the rest. -EBADMSG means that the site is unknown. */
int kspan_summary_add(struct kspan_summary *summary, const struct kspan_event *event);

/* Counts a SPAN or LOG of a known site, whatever the query says of it. */
int kspan_summary_count(struct kspan_summary *summary, const struct kspan_event *event);

/* Whether kspan_stats_differs() of any site or part. */
bool kspan_summary_differs(const struct kspan_summary *summary, enum kspan_figure figure);

void kspan_summary_sort(struct kspan_summary *summary, enum kspan_sort sort);

/* Sorts the parts that have a key. Those that have none stay at the end. */
void kspan_parts_sort(struct kspan_part *parts, size_t len, enum kspan_sort sort);

struct kspan_ordering {
	enum kspan_sort sort;
	bool of_parts;			/* or CPUs and contexts keep their natural order */
};

/* Puts a summary in order for showing. After its parts are sorted, nothing may be added to it. */
void kspan_summary_order(struct kspan_summary *summary, struct kspan_ordering ordering);

/* Drops the sites that match none of @rules. */
void kspan_summary_keep(struct kspan_summary *summary, const struct kspan_rule *rules,
			size_t nr_rules);

/* How many sites match @rule, or any if it is NULL, and have all of @flags (KSPAN_SITE_*). */
size_t kspan_summary_count_sites(const struct kspan_summary *summary,
				 const struct kspan_rule *rule, unsigned int flags);

struct kspan_stream_counts {
	uint64_t count;
	uint64_t lost;
	uint64_t filtered;
};

/* The first adds up the sites that time spans, and the second the log sites. */
struct kspan_stream_counts kspan_summary_spans(const struct kspan_summary *summary);
struct kspan_stream_counts kspan_summary_lines(const struct kspan_summary *summary);

/* This needs a summary that is split by CPU. It returns NULL if nothing was counted there. */
const struct kspan_stats *kspan_summary_on_cpu(const struct kspan_summary *summary, uint32_t site,
					       uint32_t cpu);

/* How many parts are worth a row for people. That is none for a site with no tag to go by. */
size_t kspan_entry_telling_parts(const struct kspan_summary *summary,
				 const struct kspan_entry *entry);

#define KSPAN_PART_KEY_BYTES (KSPAN_TAGS_TEXT_BYTES + 16)

/* Such as "3", "0x2", "hardirq", "4096" or "dev=vda,op=read". The result must be escaped. */
const char *kspan_part_key(const struct kspan_part *part, char text[KSPAN_PART_KEY_BYTES]);

void kspan_entry_clear_parts(struct kspan_entry *entry);

/* Frees all that it holds. It can be used again. */
void kspan_summary_clear(struct kspan_summary *summary);

/* The site @id must be in @summary. */
static inline const struct kspan_site_info *kspan_summary_site(const struct kspan_summary *summary,
							       uint32_t id)
{
	return ((const struct kspan_entry *)kspan_idmap_get(&summary->by_id, id))->site;
}

#endif /* KSPAN_CORE_SUMMARY_H */
