// SPDX-License-Identifier: GPL-2.0
/* Each site has a hash table of its keys. breakdown.h describes what happens when that is full. */
#include "analysis/breakdown.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/idmap.h"
#include "core/macros.h"

#define INDEX_BITS	10
#define INDEX_SLOTS	(1U << INDEX_BITS)
#define NR_CONTEXTS	(KSPAN_CONTEXT_NMI + 1)
#define MOST_PARTS	(KSPAN_BREAKDOWN_SHOWN + NR_CONTEXTS + 3)

_Static_assert(INDEX_SLOTS >= 2 * KSPAN_BREAKDOWN_SITE_KEYS, "a probe soon meets an empty slot");

struct site_parts {
	struct kspan_part *keyed;
	size_t nr_keyed;
	size_t nr_made;			/* those past @nr_keyed are empty, and keep their buckets */
	size_t keyed_room;
	struct kspan_u128 floor;	/* no key that is not held has more time */
	uint16_t index[INDEX_SLOTS];	/* a hash table of places in @keyed, from 1 */
	struct kspan_stats contexts[NR_CONTEXTS];
	struct kspan_stats no_value;
	struct kspan_stats other;
	uint64_t *seen_on_cpu;
	size_t nr_cpus;
};

static void forget_spans(struct site_parts *site)
{
	for (size_t i = 0; i < site->nr_made; i++)
		kspan_stats_clear(&site->keyed[i].stats);
	for (size_t i = 0; i < NR_CONTEXTS; i++)
		kspan_stats_clear(&site->contexts[i]);
	kspan_stats_clear(&site->no_value);
	kspan_stats_clear(&site->other);
}

static void destroy_site(void *item)
{
	struct site_parts *site = item;

	forget_spans(site);
	free(site->keyed);
	free(site->seen_on_cpu);
	free(site);
}

static int count_on_cpu(struct site_parts *site, size_t cpu)
{
	if (cpu >= site->nr_cpus) {
		uint64_t *seen = reallocarray(site->seen_on_cpu, cpu + 1, sizeof(*seen));

		if (!seen)
			return -ENOMEM;
		memset(seen + site->nr_cpus, 0, (cpu + 1 - site->nr_cpus) * sizeof(*seen));
		site->seen_on_cpu = seen;
		site->nr_cpus = cpu + 1;
	}
	site->seen_on_cpu[cpu]++;
	return 0;
}

/* The slot that has @key, or the empty one where it belongs. */
static uint16_t *find_slot(struct site_parts *site, uint64_t key)
{
	uint32_t at = kspan_key_hash(key, INDEX_BITS);

	while (site->index[at] && site->keyed[site->index[at] - 1].key != key)
		at = (at + 1) % INDEX_SLOTS;
	return &site->index[at];
}

static struct kspan_u128 most_time(const struct kspan_part *part)
{
	return kspan_u128_add(part->stats.sum, part->may_lack);
}

static int compare_most_time(const void *a, const void *b)
{
	const struct kspan_part *first = a, *second = b;
	int order = kspan_u128_compare(most_time(second), most_time(first));

	return order ? order : (first->key > second->key) - (first->key < second->key);
}

static int drop_half(struct site_parts *site)
{
	size_t kept = site->nr_keyed / 2;

	qsort(site->keyed, site->nr_keyed, sizeof(*site->keyed), compare_most_time);
	site->floor = most_time(&site->keyed[kept]);
	while (site->nr_keyed > kept)
		if (kspan_stats_move(&site->other, &site->keyed[--site->nr_keyed].stats))
			return -ENOMEM;
	memset(site->index, 0, sizeof(site->index));
	for (size_t i = 0; i < kept; i++)
		*find_slot(site, site->keyed[i].key) = i + 1;
	return 0;
}

static int make_room(struct kspan_breakdown *breakdown, struct site_parts *site)
{
	struct kspan_part *keyed;

	if (site->nr_made >= (breakdown->nr_keys < KSPAN_BREAKDOWN_KEYS ?
			      KSPAN_BREAKDOWN_SITE_KEYS : KSPAN_BREAKDOWN_SHOWN)) {
		breakdown->has_dropped = true;
		return drop_half(site);
	}
	keyed = kspan_array_grow(site->keyed, site->nr_made, &site->keyed_room, sizeof(*keyed));
	if (!keyed)
		return -ENOMEM;
	site->keyed = keyed;
	keyed[site->nr_made++] = (struct kspan_part){ 0 };
	breakdown->nr_keys++;
	return 0;
}

static int add_keyed(struct kspan_breakdown *breakdown, struct site_parts *site,
		     enum kspan_part_kind kind, uint64_t key, const struct kspan_span *span)
{
	uint16_t place = *find_slot(site, key);
	struct kspan_part *part;

	if (!place && breakdown->is_second_pass)
		return kspan_stats_add_span(&site->other, span);
	if (place) {
		part = &site->keyed[place - 1];
	} else {
		if (site->nr_keyed == site->nr_made && make_room(breakdown, site))
			return -ENOMEM;
		part = &site->keyed[site->nr_keyed++];
		part->kind = kind;
		part->key = key;
		part->may_lack = site->floor;
		*find_slot(site, key) = site->nr_keyed;
	}
	if (kind == KSPAN_PART_TASK)
		memcpy(part->comm, span->writer.comm, sizeof(part->comm));
	return kspan_stats_add_span(&part->stats, span);
}

static int add_span(struct kspan_breakdown *breakdown, struct site_parts *site,
		    const struct kspan_span *span)
{
	unsigned int context = span->writer.context;

	if (breakdown->by == KSPAN_BY_VALUE) {
		if (!(span->flags & KSPAN_SPAN_VALUE))
			return kspan_stats_add_span(&site->no_value, span);
		return add_keyed(breakdown, site, KSPAN_PART_VALUE, span->value, span);
	}
	/* A span in an interrupt does not belong to the task that was interrupted. */
	if (breakdown->by == KSPAN_BY_TASK && context == KSPAN_CONTEXT_TASK)
		return add_keyed(breakdown, site, KSPAN_PART_TASK, span->writer.tid, span);
	return kspan_stats_add_span(context < NR_CONTEXTS ? &site->contexts[context] : &site->other,
				    span);
}

int kspan_breakdown_add(struct kspan_breakdown *breakdown, const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;
	struct site_parts *site;
	int err;

	if (event->type != KSPAN_EVENT_SPAN || !kspan_group_by_needs_spans(breakdown->by))
		return 0;
	site = kspan_idmap_provide(&breakdown->sites, span->site, sizeof(*site));
	if (!site)
		return -ENOMEM;

	err = breakdown->of_interval ? count_on_cpu(site, span->writer.cpu) : 0;
	return err ? err : add_span(breakdown, site, span);
}

void kspan_breakdown_rewind(struct kspan_breakdown *breakdown)
{
	breakdown->is_second_pass = true;
	for (uint32_t slot = 0; slot < breakdown->sites.room; slot++) {
		struct site_parts *site = breakdown->sites.slots[slot].item;

		if (!site)
			continue;
		forget_spans(site);
		for (size_t i = 0; i < site->nr_keyed; i++)
			site->keyed[i].may_lack = kspan_u128_from(0);
	}
}

bool kspan_breakdown_awaits(const struct kspan_breakdown *breakdown,
			    const struct kspan_summary *interval, const struct kspan_span *span)
{
	const struct site_parts *site = kspan_idmap_get(&breakdown->sites, span->site);
	uint32_t cpu = span->writer.cpu;
	const struct kspan_stats *counted = kspan_summary_on_cpu(interval, span->site, cpu);
	uint64_t seen = site && cpu < site->nr_cpus ? site->seen_on_cpu[cpu] : 0;

	return counted && seen + counted->lost + counted->filtered < counted->count;
}

/* Appends a copy of @part, unless it is empty. */
static int append(struct kspan_entry *entry, struct kspan_part part)
{
	struct kspan_part *copy = &entry->parts[entry->nr_parts];

	if (!part.stats.count)
		return 0;
	entry->nr_parts++;
	*copy = part;
	copy->stats = (struct kspan_stats){ 0 };
	return kspan_stats_merge(&copy->stats, &part.stats);
}

/* Appends the keys that sort first, and adds the rest to @other. */
static int append_keyed(struct kspan_entry *entry, const struct site_parts *site,
			enum kspan_sort sort, struct kspan_stats *other)
{
	size_t bytes = site->nr_keyed * sizeof(*site->keyed);
	struct kspan_part *ranked;
	int err = 0;

	if (!bytes)
		return 0;
	ranked = malloc(bytes);
	if (!ranked)
		return -ENOMEM;
	kspan_parts_sort(memcpy(ranked, site->keyed, bytes), site->nr_keyed, sort);
	for (size_t i = 0; i < site->nr_keyed && !err; i++)
		err = i < KSPAN_BREAKDOWN_SHOWN ? append(entry, ranked[i]) :
						  kspan_stats_merge(other, &ranked[i].stats);
	free(ranked);
	return err;
}

static int append_seen(struct kspan_entry *entry, const struct site_parts *site,
		       enum kspan_sort sort)
{
	const struct kspan_part no_value = { .kind = KSPAN_PART_NO_VALUE, .stats = site->no_value };
	struct kspan_part context = { .kind = KSPAN_PART_CONTEXT };
	struct kspan_part other = { .kind = KSPAN_PART_OTHER };
	int err = kspan_stats_merge(&other.stats, &site->other);

	if (!err)
		err = append_keyed(entry, site, sort, &other.stats);
	for (context.key = 0; context.key < NR_CONTEXTS && !err; context.key++) {
		context.stats = site->contexts[context.key];
		err = append(entry, context);
	}
	if (!err)
		err = append(entry, no_value);
	if (!err)
		err = append(entry, other);
	kspan_stats_clear(&other.stats);
	return err;
}

static uint64_t less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static int append_unseen(struct kspan_entry *entry)
{
	struct kspan_stats rest = {
		.count = entry->stats.count,
		.sum = entry->stats.sum,
		.laps = entry->stats.laps,
		.lost = entry->stats.lost,
		.filtered = entry->stats.filtered,
		.sum_only = true,
	};

	for (size_t i = 0; i < entry->nr_parts; i++) {
		const struct kspan_stats *seen = &entry->parts[i].stats;

		rest.count = less(rest.count, seen->count);
		rest.sum = kspan_u128_sub(rest.sum, seen->sum);
		rest.laps = less(rest.laps, seen->laps);
	}
	return append(entry, (struct kspan_part){ .kind = KSPAN_PART_UNSEEN, .stats = rest });
}

int kspan_breakdown_apply(const struct kspan_breakdown *breakdown, struct kspan_summary *summary)
{
	int err = 0;

	if (!kspan_group_by_needs_spans(breakdown->by))
		return 0;
	summary->by = breakdown->by;
	for (size_t i = 0; i < summary->nr_entries && !err; i++) {
		struct kspan_entry *entry = summary->entries[i];
		const struct site_parts *site = kspan_idmap_get(&breakdown->sites, entry->site->id);

		kspan_entry_clear_parts(entry);
		if (!entry->stats.count || kspan_site_is_log(entry->site))
			continue;
		entry->parts = calloc(MOST_PARTS, sizeof(*entry->parts));
		if (!entry->parts)
			return -ENOMEM;
		entry->parts_room = MOST_PARTS;
		err = site ? append_seen(entry, site, breakdown->sort) : 0;
		if (!err)
			err = append_unseen(entry);
	}
	return err;
}

void kspan_breakdown_clear(struct kspan_breakdown *breakdown)
{
	kspan_idmap_clear(&breakdown->sites, destroy_site);
	breakdown->nr_keys = 0;
	breakdown->has_dropped = false;
	breakdown->is_second_pass = false;
}
