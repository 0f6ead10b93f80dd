// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "ledger.h"
#include "memory.h"

size_t kspan_ledger_bytes(void)
{
	return sizeof(struct kspan_ledger) + nr_cpu_ids * sizeof(struct kspan_total);
}

struct kspan_ledger *kspan_ledger_alloc(void)
{
	struct kspan_ledger *ledger = kspan_zalloc_gently(kspan_ledger_bytes());

	if (ledger)
		kspan_memory_charge(kspan_ledger_bytes());
	return ledger;
}

/* Buckets only ever grow, in both of these. */
static void add_to(struct kspan_total *total, const struct kspan_counts *counts, const u32 *buckets)
{
	size_t before = total->packed_bytes;

	kspan_total_add(total, counts, buckets);
	kspan_memory_charge(total->packed_bytes - before);
}

static void merge_into(struct kspan_total *total, const struct kspan_total *more)
{
	size_t before = total->packed_bytes;

	kspan_total_merge(total, more);
	kspan_memory_charge(total->packed_bytes - before);
}

static void empty(struct kspan_total *total)
{
	kspan_memory_uncharge(total->packed_bytes);
	kfree(total->packed);
	*total = (struct kspan_total){};
}

static void free_part(struct kspan_ledger_part *part)
{
	empty(&part->total);
	kspan_memory_uncharge(sizeof(*part));
	kfree(part);
}

static int compare_tags(const void *wanted, const struct rb_node *node)
{
	u32 a = ((const struct kspan_ledger_part *)wanted)->tags;
	u32 b = rb_entry(node, struct kspan_ledger_part, node)->tags;

	return (a > b) - (a < b);
}

static int compare_places(const void *wanted, const struct rb_node *node)
{
	return compare_tags(wanted, node) ?: (int)(((const struct kspan_ledger_part *)wanted)->cpu -
					     rb_entry(node, struct kspan_ledger_part, node)->cpu);
}

static bool is_before(struct rb_node *a, const struct rb_node *b)
{
	return compare_places(rb_entry(a, struct kspan_ledger_part, node), b) < 0;
}

/* The parts must add up, so the two that stand for no one combination are never refused. */
static struct kspan_total *find_or_add(struct kspan_ledger *ledger, u32 tags, unsigned int cpu)
{
	const struct kspan_ledger_part wanted = { .tags = tags, .cpu = cpu };
	struct rb_node *node = rb_find(&wanted, &ledger->parts, compare_places);
	struct kspan_ledger_part *part = NULL;

	if (node)
		return &rb_entry(node, struct kspan_ledger_part, node)->total;
	if (!tags || tags == KSPAN_TAGS_OTHER)
		part = kmalloc(sizeof(*part), GFP_KERNEL | __GFP_NOFAIL);
	else if (kspan_memory_has_room(sizeof(*part)))
		part = kmalloc(sizeof(*part), GFP_KERNEL | __GFP_NOWARN);
	if (!part)
		return NULL;
	*part = wanted;
	kspan_memory_charge(sizeof(*part));
	rb_add(&part->node, &ledger->parts, is_before);
	return &part->total;
}

/* All that was added before the first tagged span had no tag. */
static void split(struct kspan_ledger *ledger)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (ledger->totals[cpu].used)
			merge_into(find_or_add(ledger, 0, cpu), &ledger->totals[cpu]);
}

void kspan_ledger_add(struct kspan_ledger *ledger, u32 tags, unsigned int cpu,
		      const struct kspan_counts *counts, const u32 *buckets)
{
	if (tags && RB_EMPTY_ROOT(&ledger->parts))
		split(ledger);
	if (tags || !RB_EMPTY_ROOT(&ledger->parts))
		add_to(find_or_add(ledger, tags, cpu) ?: find_or_add(ledger, KSPAN_TAGS_OTHER, cpu),
		       counts, buckets);
	add_to(&ledger->totals[cpu], counts, buckets);
}

void kspan_ledger_inherit(struct kspan_ledger *ledger, u64 in_flight)
{
	const struct kspan_counts counts = { .min = U64_MAX, .started = in_flight };

	if (in_flight)
		kspan_ledger_add(ledger, 0, 0, &counts, NULL);
}

static struct kspan_ledger_part *any_part(const struct kspan_ledger *ledger, u32 tags)
{
	const struct kspan_ledger_part wanted = { .tags = tags };

	if (!ledger)
		return NULL;
	return rb_entry_safe(rb_find(&wanted, &ledger->parts, compare_tags),
			     struct kspan_ledger_part, node);
}

bool kspan_ledger_has(const struct kspan_ledger *ledger, u32 tags)
{
	return any_part(ledger, tags);
}

void kspan_ledger_give_up(struct kspan_ledger *ledger, u32 tags)
{
	struct kspan_ledger_part *part;

	while ((part = any_part(ledger, tags))) {
		merge_into(find_or_add(ledger, KSPAN_TAGS_OTHER, part->cpu), &part->total);
		rb_erase(&part->node, &ledger->parts);
		free_part(part);
	}
}

void kspan_ledger_clear(struct kspan_ledger *ledger)
{
	struct kspan_ledger_part *part, *next;
	unsigned int cpu;

	if (!ledger)
		return;
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (ledger->totals[cpu].used)
			empty(&ledger->totals[cpu]);
	rbtree_postorder_for_each_entry_safe(part, next, &ledger->parts, node) {
		free_part(part);
		cond_resched();
	}
	ledger->parts = RB_ROOT;
}

void kspan_ledger_free(struct kspan_ledger *ledger)
{
	if (!ledger)
		return;
	kspan_ledger_clear(ledger);
	kspan_memory_uncharge(kspan_ledger_bytes());
	kvfree(ledger);
}

bool kspan_ledger_used(const struct kspan_ledger *ledger)
{
	unsigned int cpu;

	for (cpu = 0; ledger && cpu < nr_cpu_ids; cpu++)
		if (ledger->totals[cpu].used)
			return true;
	return false;
}
