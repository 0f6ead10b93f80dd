// SPDX-License-Identifier: GPL-2.0
/* Each site has a hash table of its keys. breakdown.h describes what happens when that is full. */
#include "analysis/breakdown.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_hist.h>

#include "core/idmap.h"
#include "core/macros.h"

#define INDEX_BITS	10
#define INDEX_SLOTS	(1U << INDEX_BITS)
#define NR_CONTEXTS	(KSPAN_CONTEXT_NMI + 1)
#define MOST_PARTS	(2 * KSPAN_BREAKDOWN_SHOWN + NR_CONTEXTS + 3)

_Static_assert(INDEX_SLOTS >= 2 * KSPAN_BREAKDOWN_SITE_KEYS, "a probe soon meets an empty slot");

struct site_parts {
	struct kspan_part *keyed;
	size_t nr_keyed;
	size_t nr_made;			/* those past @nr_keyed are empty, and keep their buckets */
	size_t keyed_room;
	struct kspan_u128 floor;	/* no key that is not held has more time */
	uint64_t floor_spans;		/* nor more spans, if the rows are sorted by count */
	bool lacks_histograms;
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

static int compare_most_spans(const void *a, const void *b)
{
	const struct kspan_part *first = a, *second = b;
	uint64_t one = first->stats.count + first->may_lack_spans;
	uint64_t other = second->stats.count + second->may_lack_spans;

	return one != other ? (one < other) - (one > other) : compare_most_time(a, b);
}

/* Whether the order is by something that the keys with the most time may not lead in. */
static bool is_other_figure(enum kspan_sort sort)
{
	return sort != KSPAN_SORT_TOTAL && sort < KSPAN_SORT_SELF;
}

/*
 * Moves the keys to keep to the front, and returns how many there are: @by_time of them, and
 * those of the rest that lead in the figure by which the rows are sorted.
 */
static size_t choose_keys(struct site_parts *site, size_t by_time, enum kspan_sort sort)
{
	size_t rest = site->nr_keyed - by_time;
	struct kspan_part *others = site->keyed + by_time;

	qsort(site->keyed, site->nr_keyed, sizeof(*site->keyed), compare_most_time);
	site->floor = most_time(others);
	if (!is_other_figure(sort))
		return by_time;
	if (rest <= KSPAN_BREAKDOWN_SHOWN)
		return site->nr_keyed;
	if (sort == KSPAN_SORT_COUNT) {
		const struct kspan_part *dropped = &others[KSPAN_BREAKDOWN_SHOWN];

		qsort(others, rest, sizeof(*others), compare_most_spans);
		site->floor_spans = dropped->stats.count + dropped->may_lack_spans;
	} else {
		kspan_parts_sort(others, rest, sort);
	}
	return by_time + KSPAN_BREAKDOWN_SHOWN;
}

static void index_keys(struct site_parts *site)
{
	memset(site->index, 0, sizeof(site->index));
	for (size_t i = 0; i < site->nr_keyed; i++)
		*find_slot(site, site->keyed[i].key) = i + 1;
}

static int drop_half(struct site_parts *site, enum kspan_sort sort)
{
	size_t kept = choose_keys(site, site->nr_keyed / 2, sort);

	while (site->nr_keyed > kept)
		if (kspan_stats_move(&site->other, &site->keyed[--site->nr_keyed].stats))
			return -ENOMEM;
	index_keys(site);
	return 0;
}

static int make_room(struct kspan_breakdown *breakdown, struct site_parts *site)
{
	struct kspan_part *keyed;
	uint64_t *buckets = NULL;

	if (site->nr_made == KSPAN_BREAKDOWN_SITE_KEYS) {
		breakdown->wants_replay = true;
		return drop_half(site, breakdown->sort);
	}
	keyed = kspan_array_grow(site->keyed, site->nr_made, &site->keyed_room, sizeof(*keyed));
	if (!keyed)
		return -ENOMEM;
	site->keyed = keyed;

	if (site->nr_made < KSPAN_BREAKDOWN_SHOWN ||
	    breakdown->nr_histograms < KSPAN_BREAKDOWN_HISTOGRAMS) {
		buckets = calloc(KSPAN_HIST_LONG_BUCKETS, sizeof(*buckets));
		if (!buckets)
			return -ENOMEM;
		breakdown->nr_histograms++;
	} else {
		site->lacks_histograms = true;
		breakdown->wants_replay = true;
	}
	keyed[site->nr_made++] = (struct kspan_part){ .stats.buckets = buckets };
	return 0;
}

static int add_keyed(struct kspan_breakdown *breakdown, struct site_parts *site,
		     enum kspan_part_kind kind, uint64_t key, const struct kspan_span *span)
{
	uint16_t place = *find_slot(site, key);
	struct kspan_part *part;

	if (!place && breakdown->is_replay)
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
		part->may_lack_spans = site->floor_spans;
		*find_slot(site, key) = site->nr_keyed;
	}
	if (kind == KSPAN_PART_TASK)
		memcpy(part->comm, kspan_span_owner(span)->comm, sizeof(part->comm));
	if (part->stats.buckets || breakdown->is_replay)
		return kspan_stats_add_span(&part->stats, span);
	kspan_stats_add_without_bucket(&part->stats, span);
	return 0;
}

static int add_span(struct kspan_breakdown *breakdown, struct site_parts *site,
		    const struct kspan_span *span)
{
	const struct kspan_writer *who =
		breakdown->by == KSPAN_BY_TASK ? kspan_span_owner(span) : &span->writer;
	unsigned int context = who->context;

	if (breakdown->by == KSPAN_BY_BYTES) {
		if (!(span->flags & KSPAN_SPAN_BYTES))
			return kspan_stats_add_span(&site->no_value, span);
		return add_keyed(breakdown, site, KSPAN_PART_BYTES,
				 span->value ? UINT64_C(1) << (63 ^ __builtin_clzll(span->value)) :
					       0,
				 span);
	}
	if (breakdown->by == KSPAN_BY_VALUE) {
		if (!(span->flags & KSPAN_SPAN_VALUE))
			return kspan_stats_add_span(&site->no_value, span);
		return add_keyed(breakdown, site, KSPAN_PART_VALUE, span->value, span);
	}
	/* A span in an interrupt does not belong to the task that was interrupted. */
	if (breakdown->by == KSPAN_BY_TASK && context == KSPAN_CONTEXT_TASK)
		return add_keyed(breakdown, site, KSPAN_PART_TASK, who->tid, span);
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
	/* A replay gives every key a histogram. Twice what is shown allows for unsure ranks. */
	const size_t contenders = (size_t)2 * KSPAN_BREAKDOWN_SHOWN;

	breakdown->is_replay = true;
	for (uint32_t slot = 0; slot < breakdown->sites.room; slot++) {
		struct site_parts *site = breakdown->sites.slots[slot].item;

		if (!site)
			continue;
		if (site->lacks_histograms && site->nr_keyed > contenders) {
			site->nr_keyed = choose_keys(site, contenders, breakdown->sort);
			index_keys(site);
		}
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
	copy->stats = (struct kspan_stats){ .lacks_net = entry->stats.lacks_net };
	return kspan_stats_merge(&copy->stats, &part.stats);
}

/* Appends the keys with the most time and those that sort first. The rest go to @other. */
static int append_keyed(struct kspan_entry *entry, const struct site_parts *site,
			enum kspan_sort sort, struct kspan_stats *other)
{
	size_t bytes = site->nr_keyed * sizeof(*site->keyed), shown = KSPAN_BREAKDOWN_SHOWN;
	struct kspan_part *ranked;
	int err = 0;

	if (!bytes)
		return 0;
	ranked = malloc(bytes);
	if (!ranked)
		return -ENOMEM;
	kspan_parts_sort(memcpy(ranked, site->keyed, bytes), site->nr_keyed, KSPAN_SORT_TOTAL);
	if (is_other_figure(sort) && site->nr_keyed > shown) {
		kspan_parts_sort(ranked + shown, site->nr_keyed - shown, sort);
		shown *= 2;
	}
	for (size_t i = 0; i < site->nr_keyed && !err; i++)
		err = i < shown ? append(entry, ranked[i]) :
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
		.bytes = entry->stats.bytes,
		.lost = entry->stats.lost,
		.filtered = entry->stats.filtered,
		.nested_cost = entry->stats.nested_cost,
		.sum_only = true,
		.lacks_self = true,
	};

	for (size_t i = 0; i < entry->nr_parts; i++) {
		const struct kspan_stats *seen = &entry->parts[i].stats;

		rest.count = less(rest.count, seen->count);
		rest.sum = kspan_u128_sub(rest.sum, seen->sum);
		rest.laps = less(rest.laps, seen->laps);
		rest.bytes = less(rest.bytes, seen->bytes);
		rest.nested_cost = less(rest.nested_cost, seen->nested_cost);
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
		/* Sizes read best in their own order, which a sort by name gives. */
		if (breakdown->by == KSPAN_BY_BYTES)
			kspan_parts_sort(entry->parts, entry->nr_parts, KSPAN_SORT_NAME);
		if (!err)
			err = append_unseen(entry);
	}
	return err;
}

void kspan_breakdown_clear(struct kspan_breakdown *breakdown)
{
	kspan_idmap_clear(&breakdown->sites, destroy_site);
	breakdown->nr_histograms = 0;
	breakdown->wants_replay = false;
	breakdown->is_replay = false;
}
