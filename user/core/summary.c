// SPDX-License-Identifier: GPL-2.0
/* Finds a site's entry by its id, adds its counts to it and to their part, and sorts. */
#include "core/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/macros.h"

const char *kspan_group_by_name(enum kspan_group_by by)
{
	static const char *const names[] = {
		[KSPAN_BY_TAGS] = "tags",
		[KSPAN_BY_CPU] = "cpu",
		[KSPAN_BY_VALUE] = "value",
		[KSPAN_BY_CONTEXT] = "context",
		[KSPAN_BY_TASK] = "task",
		[KSPAN_BY_BYTES] = "bytes",
	};

	return names[by];
}

const char *kspan_part_key(const struct kspan_part *part, char text[KSPAN_PART_KEY_BYTES])
{
	if (part->kind == KSPAN_PART_CONTEXT)
		return kspan_context_name(part->key);
	if (part->kind == KSPAN_PART_TAGS)
		return kspan_tags_text(part->tags, text);
	if (part->kind == KSPAN_PART_VALUE)
		snprintf(text, KSPAN_PART_KEY_BYTES, "0x%" PRIx64, part->key);
	else
		snprintf(text, KSPAN_PART_KEY_BYTES, "%" PRIu64, part->key);
	return text;
}

size_t kspan_entry_telling_parts(const struct kspan_summary *summary,
				 const struct kspan_entry *entry)
{
	if (summary->by == KSPAN_BY_TAGS && !summary->query->adds_cpu && entry->nr_parts == 1 &&
	    !entry->parts->tags)
		return 0;
	return entry->nr_parts;
}

void kspan_entry_clear_parts(struct kspan_entry *entry)
{
	for (size_t i = 0; i < entry->nr_parts; i++)
		kspan_stats_clear(&entry->parts[i].stats);
	free(entry->parts);
	entry->parts = NULL;
	entry->nr_parts = 0;
	entry->parts_room = 0;
}

static void destroy_entry(void *item)
{
	struct kspan_entry *entry = item;

	kspan_entry_clear_parts(entry);
	kspan_stats_clear(&entry->stats);
	free(entry->site);
	free(entry);
}

static int add_site(struct kspan_summary *summary, const struct kspan_site_info *site)
{
	struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, site->id);
	struct kspan_entry **entries;
	int err;

	/* Every cut gives every site again. */
	if (entry && kspan_site_is_same_build(entry->site, site)) {
		entry->stats.lacks_net |= !(site->flags & KSPAN_SITE_NET);
		entry->site->in_flight = site->in_flight;
		entry->site->unlisted = site->unlisted;
		entry->site->flags = site->flags;
		entry->site->detail = site->detail;
		return 0;
	}
	if (entry) {
		struct kspan_site_info *newer = kspan_site_copy(site);

		if (!newer)
			return -ENOMEM;
		free(entry->site);
		entry->site = newer;
		return 0;
	}

	entries = kspan_array_grow(summary->entries, summary->nr_entries, &summary->entries_room,
				   sizeof(void *));
	if (!entries)
		return -ENOMEM;
	summary->entries = entries;

	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return -ENOMEM;
	entry->stats.lacks_net = !(site->flags & KSPAN_SITE_NET);
	entry->site = kspan_site_copy(site);
	err = entry->site ? kspan_idmap_put(&summary->by_id, site->id, entry) : -ENOMEM;
	if (err)
		destroy_entry(entry);
	else
		entries[summary->nr_entries++] = entry;
	return err;
}

static uint64_t place_of(const struct kspan_tags *tags, uint32_t cpu)
{
	return (uint64_t)(tags ? tags->serial : 0) << 32 | cpu;
}

/* Sets @at to where the part is, or belongs. */
static bool find_part(const struct kspan_entry *entry, const struct kspan_tags *tags, uint32_t cpu,
		      size_t *at)
{
	size_t end = entry->nr_parts;

	for (*at = 0; *at < end;) {
		size_t middle = *at + (end - *at) / 2;

		if (place_of(entry->parts[middle].tags, entry->parts[middle].key) <
		    place_of(tags, cpu))
			*at = middle + 1;
		else
			end = middle;
	}
	return *at < entry->nr_parts && entry->parts[*at].tags == tags &&
	       entry->parts[*at].key == cpu;
}

const struct kspan_stats *kspan_summary_on_cpu(const struct kspan_summary *summary, uint32_t site,
					       uint32_t cpu)
{
	const struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, site);
	size_t at;

	return entry && find_part(entry, NULL, cpu, &at) ? &entry->parts[at].stats : NULL;
}

static struct kspan_part *find_or_add_part(struct kspan_entry *entry, struct kspan_part wanted)
{
	struct kspan_part *parts;
	size_t at;

	if (wanted.kind == KSPAN_PART_TAGS && !find_part(entry, wanted.tags, wanted.key, &at) &&
	    (wanted.tags == &kspan_other_tags || entry->nr_parts >= KSPAN_MAX_TAG_ROWS))
		wanted = (struct kspan_part){ .kind = KSPAN_PART_OTHER, .tags = &kspan_other_tags };
	if (find_part(entry, wanted.tags, wanted.key, &at))
		return &entry->parts[at];

	parts = kspan_array_grow(entry->parts, entry->nr_parts, &entry->parts_room, sizeof(*parts));
	if (!parts)
		return NULL;
	entry->parts = parts;
	memmove(&parts[at + 1], &parts[at], (entry->nr_parts++ - at) * sizeof(*parts));
	parts[at] = wanted;
	return &parts[at];
}

/* Finds where figures go besides the site's own, which is nowhere unless it is split by them. */
static int stats_of_part(struct kspan_summary *summary, struct kspan_entry *entry,
			 const struct kspan_tags *tags, uint32_t cpu, struct kspan_stats **stats)
{
	struct kspan_part wanted = { .kind = KSPAN_PART_CPU, .key = cpu }, *part;
	size_t before = entry->nr_parts;

	*stats = NULL;
	if (summary->by == KSPAN_BY_TAGS)
		wanted = (struct kspan_part){
			.kind = KSPAN_PART_TAGS,
			.key = summary->query->adds_cpu ? cpu : 0,
			.tags = kspan_query_row(summary->query, tags),
		};
	else if (summary->by != KSPAN_BY_CPU)
		return 0;
	part = find_or_add_part(entry, wanted);
	if (!part)
		return -ENOMEM;
	*stats = &part->stats;
	part->stats.lacks_net |= entry->stats.lacks_net;
	summary->nr_parts += entry->nr_parts - before;
	return summary->max_parts && summary->nr_parts > summary->max_parts ? -E2BIG : 0;
}

/* A request has no tags yet as it starts, so that alone makes no row. */
static bool has_ends(const struct kspan_counts *counts)
{
	return counts->count || counts->invalid || counts->cancelled || counts->abandoned;
}

static int add_counted(struct kspan_summary *summary, const struct kspan_counted *counted)
{
	struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, counted->site);
	const struct kspan_writer place = { .cpu = counted->cpu };
	struct kspan_stats *of_part = NULL;
	int err = 0;

	if (!entry)
		return -EBADMSG;
	/* The kernel adds up what is nested for a site as a whole, and not by tags. */
	entry->stats.lacks_net |= kspan_query_asks_of(summary->query, KSPAN_SUBJECT_TAG);
	if (kspan_query_narrows(summary->query) &&
	    !kspan_query_admits(summary->query, counted->tags, &place, &place)) {
		if (counted->tags == &kspan_other_tags &&
		    kspan_query_asks_of(summary->query, KSPAN_SUBJECT_TAG))
			entry->unknown_tags += counted->counts->count;
		return 0;
	}
	if (summary->by != KSPAN_BY_TAGS || has_ends(counted->counts))
		err = stats_of_part(summary, entry, counted->tags, counted->cpu, &of_part);
	if (!err && of_part) {
		of_part->lacks_net |= summary->by == KSPAN_BY_TAGS;
		err = kspan_stats_add(of_part, counted);
	}
	return err ? err : kspan_stats_add(&entry->stats, counted);
}

int kspan_summary_count(struct kspan_summary *summary, const struct kspan_event *event)
{
	bool is_line = event->type == KSPAN_EVENT_LOG;
	const struct kspan_span *span = &event->span;
	struct kspan_entry *entry =
		kspan_idmap_get(&summary->by_id, is_line ? event->line.site : span->site);
	struct kspan_stats *of_part;
	int err;

	if (!entry)
		return -EBADMSG;
	if (is_line) {
		entry->stats.count++;
		return 0;
	}
	err = stats_of_part(summary, entry, span->tags, span->writer.cpu, &of_part);
	if (!err && of_part)
		err = kspan_stats_add_span(of_part, span);
	return err ? err : kspan_stats_add_span(&entry->stats, span);
}

int kspan_summary_add(struct kspan_summary *summary, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SITE)
		return add_site(summary, &event->site);
	if (event->type == KSPAN_EVENT_COUNTED)
		return add_counted(summary, &event->counted);
	return 0;
}

static bool parts_differ(const struct kspan_part *parts, size_t len, enum kspan_figure figure)
{
	while (len && !kspan_stats_differs(&parts[len - 1].stats, figure))
		len--;
	return len;
}

bool kspan_summary_differs(const struct kspan_summary *summary, enum kspan_figure figure)
{
	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		if (kspan_stats_differs(&entry->stats, figure) ||
		    parts_differ(entry->parts, entry->nr_parts, figure))
			return true;
	}
	return false;
}

struct ranking {
	enum kspan_sort sort;
	bool is_net;
};

static struct kspan_u128 rank_of(const struct kspan_stats *stats, const struct ranking *ranking)
{
	static const enum kspan_figure figures[] = {
		[KSPAN_SORT_TOTAL] = KSPAN_FIGURE_SUM, [KSPAN_SORT_MEAN] = KSPAN_FIGURE_MEAN,
		[KSPAN_SORT_MIN] = KSPAN_FIGURE_MIN,   [KSPAN_SORT_P50] = KSPAN_FIGURE_P50,
		[KSPAN_SORT_P90] = KSPAN_FIGURE_P90,   [KSPAN_SORT_P99] = KSPAN_FIGURE_P99,
		[KSPAN_SORT_P999] = KSPAN_FIGURE_P999, [KSPAN_SORT_MAX] = KSPAN_FIGURE_MAX,
		[KSPAN_SORT_SELF] = KSPAN_FIGURE_SELF,
	};
	const enum kspan_sort sort = ranking->sort;
	enum kspan_figure figure;

	if (!stats->count || sort == KSPAN_SORT_NAME || sort == KSPAN_SORT_FILE)
		return kspan_u128_from(0);
	if (sort == KSPAN_SORT_COUNT)
		return kspan_u128_from(stats->count);
	figure = figures[sort];
	if (ranking->is_net && !stats->lacks_net && figure == KSPAN_FIGURE_SUM)
		figure = KSPAN_FIGURE_NET_SUM;
	if (ranking->is_net && !stats->lacks_net && figure == KSPAN_FIGURE_MEAN)
		figure = KSPAN_FIGURE_NET_MEAN;
	if (figure == KSPAN_FIGURE_SELF && !kspan_stats_has(stats, figure))
		return kspan_u128_from(0);
	/* One more, so that a figure of 0 comes before none. */
	return kspan_u128_add(kspan_stats_cycles(stats, figure), kspan_u128_from(1));
}

static const struct kspan_entry *entry_at(const void *element)
{
	return *(struct kspan_entry *const *)element;
}

static int compare_rank(const void *a, const void *b)
{
	int order = kspan_u128_compare(entry_at(b)->rank, entry_at(a)->rank);

	return order ? order : kspan_site_compare_name(entry_at(a)->site, entry_at(b)->site);
}

static int compare_place(const void *a, const void *b)
{
	return kspan_site_compare_place(entry_at(a)->site, entry_at(b)->site);
}

void kspan_summary_sort(struct kspan_summary *summary, enum kspan_sort sort)
{
	const struct ranking ranking = { sort,
					 kspan_summary_differs(summary, KSPAN_FIGURE_NET_SUM) };

	if (!summary->nr_entries)
		return;
	for (size_t i = 0; i < summary->nr_entries; i++)
		summary->entries[i]->rank = rank_of(&summary->entries[i]->stats, &ranking);
	qsort(summary->entries, summary->nr_entries, sizeof(void *),
	      sort == KSPAN_SORT_FILE ? compare_place : compare_rank);
}

static int compare_parts(const void *left, const void *right, void *ranking)
{
	const struct ranking *key = ranking;
	const struct kspan_part *a = left, *b = right;
	int order = kspan_u128_compare(rank_of(&b->stats, key), rank_of(&a->stats, key));

	if (!order && key->sort >= KSPAN_SORT_NAME)
		order = strcmp(a->comm, b->comm);
	if (!order)
		order = kspan_tags_compare(a->tags, b->tags);
	return order ? order : (a->key > b->key) - (a->key < b->key);
}

void kspan_parts_sort(struct kspan_part *parts, size_t len, enum kspan_sort sort)
{
	struct ranking ranking = { sort, parts_differ(parts, len, KSPAN_FIGURE_NET_SUM) };

	while (len && parts[len - 1].kind >= KSPAN_PART_NO_VALUE)
		len--;
	if (len)
		qsort_r(parts, len, sizeof(*parts), compare_parts, &ranking);
}

void kspan_summary_order(struct kspan_summary *summary, struct kspan_ordering ordering)
{
	kspan_summary_sort(summary, ordering.sort);
	if (!ordering.of_parts && summary->by != KSPAN_BY_TAGS)
		return;
	for (size_t i = 0; i < summary->nr_entries; i++)
		kspan_parts_sort(summary->entries[i]->parts, summary->entries[i]->nr_parts,
				 ordering.sort);
}

void kspan_summary_keep(struct kspan_summary *summary, const struct kspan_rule *rules,
			size_t nr_rules)
{
	size_t kept = 0;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		struct kspan_entry *entry = summary->entries[i];
		bool wanted = false;

		for (size_t rule = 0; rule < nr_rules && !wanted; rule++)
			wanted = kspan_site_matches(entry->site, &rules[rule]);
		if (wanted) {
			summary->entries[kept++] = entry;
		} else {
			kspan_idmap_put(&summary->by_id, entry->site->id, NULL);
			destroy_entry(entry);
		}
	}
	summary->nr_entries = kept;
}

size_t kspan_summary_count_sites(const struct kspan_summary *summary,
				 const struct kspan_rule *rule, unsigned int flags)
{
	size_t count = 0;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_site_info *site = summary->entries[i]->site;

		if ((site->flags & flags) == flags && (!rule || kspan_site_matches(site, rule)))
			count++;
	}
	return count;
}

static struct kspan_stream_counts add_up(const struct kspan_summary *summary, bool log_sites)
{
	struct kspan_stream_counts sum = { 0 };

	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		if (kspan_site_is_log(entry->site) != log_sites)
			continue;
		sum.count += entry->stats.count;
		sum.lost += entry->stats.lost;
		sum.filtered += entry->stats.filtered;
	}
	return sum;
}

struct kspan_stream_counts kspan_summary_spans(const struct kspan_summary *summary)
{
	return add_up(summary, false);
}

struct kspan_stream_counts kspan_summary_lines(const struct kspan_summary *summary)
{
	return add_up(summary, true);
}

void kspan_summary_clear(struct kspan_summary *summary)
{
	kspan_idmap_clear(&summary->by_id, destroy_entry);
	free(summary->entries);
	*summary = (struct kspan_summary){
		.by = summary->by,
		.query = summary->query,
		.max_parts = summary->max_parts,
	};
}
