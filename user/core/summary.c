// SPDX-License-Identifier: GPL-2.0
/* Finds a site's entry by its id, adds its counts to it and to its CPU's part, and sorts. */
#include "core/summary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/macros.h"

const char *kspan_group_by_name(enum kspan_group_by by)
{
	static const char *const names[] = {
		[KSPAN_BY_CPU] = "cpu",
		[KSPAN_BY_VALUE] = "value",
		[KSPAN_BY_CONTEXT] = "context",
		[KSPAN_BY_TASK] = "task",
	};

	return names[by];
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

	/* Every cut gives every site again. Of the names, only the function can have changed. */
	if (entry && !strcmp(entry->site->function, site->function)) {
		entry->site->in_flight = site->in_flight;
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
	entry->site = kspan_site_copy(site);
	err = entry->site ? kspan_idmap_put(&summary->by_id, site->id, entry) : -ENOMEM;
	if (err)
		destroy_entry(entry);
	else
		entries[summary->nr_entries++] = entry;
	return err;
}

/* Sets @at to where the CPU's part is, or belongs. */
static bool find_cpu(const struct kspan_entry *entry, uint32_t cpu, size_t *at)
{
	size_t end = entry->nr_parts;

	for (*at = 0; *at < end;) {
		size_t middle = *at + (end - *at) / 2;

		if (entry->parts[middle].key < cpu)
			*at = middle + 1;
		else
			end = middle;
	}
	return *at < entry->nr_parts && entry->parts[*at].key == cpu;
}

const struct kspan_stats *kspan_summary_on_cpu(const struct kspan_summary *summary, uint32_t site,
					       uint32_t cpu)
{
	const struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, site);
	size_t at;

	return entry && find_cpu(entry, cpu, &at) ? &entry->parts[at].stats : NULL;
}

static struct kspan_part *find_or_add_part(struct kspan_entry *entry, uint32_t cpu)
{
	struct kspan_part *parts;
	size_t at;

	if (find_cpu(entry, cpu, &at))
		return &entry->parts[at];

	parts = kspan_array_grow(entry->parts, entry->nr_parts, &entry->parts_room, sizeof(*parts));
	if (!parts)
		return NULL;
	entry->parts = parts;
	memmove(&parts[at + 1], &parts[at], (entry->nr_parts++ - at) * sizeof(*parts));
	parts[at] = (struct kspan_part){ .kind = KSPAN_PART_CPU, .key = cpu };
	return &parts[at];
}

/* Finds where a CPU's figures go besides the site's own, which is nowhere unless it is so split. */
static int stats_on_cpu(struct kspan_summary *summary, struct kspan_entry *entry, uint64_t cpu,
			struct kspan_stats **stats)
{
	size_t before = entry ? entry->nr_parts : 0;
	struct kspan_part *part;

	*stats = NULL;
	if (!entry || summary->by != KSPAN_BY_CPU)
		return entry ? 0 : -EBADMSG;
	part = find_or_add_part(entry, cpu);
	if (!part)
		return -ENOMEM;
	*stats = &part->stats;
	summary->nr_parts += entry->nr_parts - before;
	return summary->max_parts && summary->nr_parts > summary->max_parts ? -E2BIG : 0;
}

static int add_counted(struct kspan_summary *summary, const struct kspan_counted *counted)
{
	struct kspan_entry *entry = kspan_idmap_get(&summary->by_id, counted->site);
	struct kspan_stats *on_cpu;
	int err = stats_on_cpu(summary, entry, counted->cpu, &on_cpu);

	if (!err && on_cpu)
		err = kspan_stats_add(on_cpu, counted);
	return err ? err : kspan_stats_add(&entry->stats, counted);
}

int kspan_summary_count(struct kspan_summary *summary, const struct kspan_event *event)
{
	bool is_line = event->type == KSPAN_EVENT_LOG;
	const struct kspan_span *span = &event->span;
	struct kspan_entry *entry =
		kspan_idmap_get(&summary->by_id, is_line ? event->line.site : span->site);
	struct kspan_stats *on_cpu;
	int err;

	if (is_line && entry) {
		entry->stats.count++;
		return 0;
	}
	err = stats_on_cpu(summary, entry, span->writer.cpu, &on_cpu);
	if (!err && on_cpu)
		err = kspan_stats_add_span(on_cpu, span);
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

static struct kspan_u128 rank_of(const struct kspan_stats *stats, enum kspan_sort sort)
{
	static const enum kspan_figure figures[] = {
		[KSPAN_SORT_TOTAL] = KSPAN_FIGURE_SUM, [KSPAN_SORT_MEAN] = KSPAN_FIGURE_MEAN,
		[KSPAN_SORT_MIN] = KSPAN_FIGURE_MIN,   [KSPAN_SORT_P50] = KSPAN_FIGURE_P50,
		[KSPAN_SORT_P90] = KSPAN_FIGURE_P90,   [KSPAN_SORT_P99] = KSPAN_FIGURE_P99,
		[KSPAN_SORT_P999] = KSPAN_FIGURE_P999, [KSPAN_SORT_MAX] = KSPAN_FIGURE_MAX,
	};

	if (!stats->count || sort == KSPAN_SORT_NAME || sort == KSPAN_SORT_FILE)
		return kspan_u128_from(0);
	if (sort == KSPAN_SORT_COUNT)
		return kspan_u128_from(stats->count);
	/* One more, so that a figure of 0 comes before none. */
	return kspan_u128_add(kspan_stats_cycles(stats, figures[sort]), kspan_u128_from(1));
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
	if (!summary->nr_entries)
		return;
	for (size_t i = 0; i < summary->nr_entries; i++)
		summary->entries[i]->rank = rank_of(&summary->entries[i]->stats, sort);
	qsort(summary->entries, summary->nr_entries, sizeof(void *),
	      sort == KSPAN_SORT_FILE ? compare_place : compare_rank);
}

static int compare_parts(const void *left, const void *right, void *sort)
{
	const enum kspan_sort key = *(enum kspan_sort *)sort;
	const struct kspan_part *a = left, *b = right;
	int order = kspan_u128_compare(rank_of(&b->stats, key), rank_of(&a->stats, key));

	if (!order && key >= KSPAN_SORT_NAME)
		order = strcmp(a->comm, b->comm);
	return order ? order : (a->key > b->key) - (a->key < b->key);
}

void kspan_parts_sort(struct kspan_part *parts, size_t len, enum kspan_sort sort)
{
	while (len && parts[len - 1].kind >= KSPAN_PART_NO_VALUE)
		len--;
	if (len)
		qsort_r(parts, len, sizeof(*parts), compare_parts, &sort);
}

void kspan_summary_order(struct kspan_summary *summary, struct kspan_ordering ordering)
{
	kspan_summary_sort(summary, ordering.sort);
	for (size_t i = 0; ordering.of_parts && i < summary->nr_entries; i++)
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
		.max_parts = summary->max_parts,
	};
}
