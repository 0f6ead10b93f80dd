// SPDX-License-Identifier: GPL-2.0
/*
 * Looks after the combinations of tags, in process context.
 *
 * One that is busy gets two banks, and gives them back once it has been idle for a while. It uses
 * the one on the side of its site's live bank, so a cut switches a site and all its combinations
 * at one instant.
 *
 * When the table passes its high water, the longest idle go. Each is first taken out of its chain.
 * After a grace period and a cut nothing counts in it, and its totals move to its site's remainder.
 * Its place is free once no unread span names it.
 */
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "cells.h"
#include "combinations.h"
#include "cut.h"
#include "flight.h"
#include "memory.h"
#include "stream.h"
#include "tokens.h"

#define MIN_COMBINATIONS	16
#define MAX_COMBINATIONS	SZ_256K
#define IDLE_JIFFIES		(2 * HZ)

static_assert(2 * MAX_COMBINATIONS - 1 <= KSPAN_TAGS_PLACE);

static unsigned int combinations = SZ_16K;

static int set_combinations(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(value, param, MIN_COMBINATIONS, MAX_COMBINATIONS);

	if (err)
		pr_err("combinations must be a number from %d to %d\n", MIN_COMBINATIONS,
		       MAX_COMBINATIONS);
	return err;
}

static const struct kernel_param_ops combinations_ops = {
	.set = set_combinations,
	.get = param_get_uint,
};
module_param_cb(combinations, &combinations_ops, &combinations, 0400);
MODULE_PARM_DESC(combinations, "Combinations of tags that are kept however long they idle (16384)");

static struct kspan_combination no_place;
static struct kspan_tag_table no_table = {
	.places = &no_place,
	.nr_taken = ATOMIC_INIT(1),
};

struct kspan_tag_table *kspan_tag_table __read_mostly = &no_table;
struct kspan_combination **kspan_tag_chains __read_mostly;

/* A combination that has banks. They outlast its own pointers to them by one cut. */
struct busy {
	struct list_head node;
	struct kspan_combination *combination;
	struct kspan_series *series;
	struct kspan_bank __percpu *banks[2];
};

static LIST_HEAD(busy_list);
static unsigned long *going;		/* a bit for each place that is out of its chain */
static unsigned long *in_use;		/* scratch, with a bit for each place */
static unsigned long last_cut_at, last_eviction_at;
static unsigned long care_is_asked;

static void free_table(struct kspan_tag_table *table)
{
	if (table) {
		kvfree(table->places);
		kvfree(table->taken);
	}
	kfree(table);
}

void kspan_combinations_provide(void)
{
	const size_t room = 2 * roundup_pow_of_two(combinations), longs = BITS_TO_LONGS(room);
	struct kspan_combination **chains;
	struct kspan_tag_table *table;

	if (kspan_tag_table != &no_table)
		return;
	chains = kspan_zalloc_gently(sizeof(*chains) << KSPAN_CHAIN_BITS);
	table = kspan_zalloc_gently(sizeof(*table));
	if (table) {
		table->places = kspan_zalloc_gently(room * sizeof(*table->places));
		table->taken = kspan_zalloc_gently(3 * longs * sizeof(long));
	}
	if (!table || !table->places || !chains || !table->taken ||
	    kspan_cells_provide(4 * room)) {
		pr_warn_ratelimited("no memory for combinations=%u, so tags are lost; free some, and enable the sites again\n",
				    combinations);
		free_table(table);
		kvfree(chains);
		return;
	}
	table->mask = room - 1;
	table->nr_kept = combinations;
	going = table->taken + longs;
	in_use = going + longs;
	last_cut_at = jiffies;
	last_eviction_at = jiffies - HZ;
	/* The table before its address. Pairs with kspan_tags(). */
	smp_store_release(&kspan_tag_table, table);
	/* The same for the chains. Pairs with the load in tags.c. */
	smp_store_release(&kspan_tag_chains, chains);
}

static struct kspan_series *series_of(const struct kspan_combination *combination)
{
	return kspan_series_of_token(lower_32_bits(combination->handle));
}

static size_t busy_bytes(void)
{
	return 2 * kspan_bank_bytes(true) * num_possible_cpus();
}

static void publish_banks(struct kspan_combination *combination, const struct busy *busy)
{
	unsigned int side;

	for (side = 0; side < 2; side++) {
		/* Its contents before its address. Pairs with the load in own_bank(). */
		smp_store_release(&combination->banks[side], busy ? busy->banks[side] : NULL);
	}
	WRITE_ONCE(combination->busy_series, busy ? busy->series : NULL);
}

static void free_busy(struct busy *busy)
{
	free_percpu(busy->banks[0]);
	free_percpu(busy->banks[1]);
	kfree(busy);
}

void kspan_combination_promote(u32 id)
{
	struct kspan_combination *combination = kspan_combination_at(id);
	struct kspan_series *series = series_of(combination);
	struct busy *busy;

	/* A combination does as well without banks, so half of the limit is left to sites. */
	if (combination->id != id || combination->banks[0] || !series || !series->live ||
	    !kspan_memory_has_room_to_spare(busy_bytes()))
		return;
	busy = kzalloc(sizeof(*busy), GFP_KERNEL | __GFP_NOWARN);
	if (!busy)
		return;
	busy->banks[0] = kspan_bank_alloc(0, 0, 0, 0, true);
	busy->banks[1] = kspan_bank_alloc(0, 0, 0, 0, true);
	if (!busy->banks[0] || !busy->banks[1]) {
		free_busy(busy);
		return;
	}
	kspan_memory_charge(busy_bytes());
	busy->combination = combination;
	busy->series = series;
	combination->active_at = jiffies;
	list_add(&busy->node, &busy_list);
	publish_banks(combination, busy);
}

static bool is_idle(const struct kspan_combination *combination)
{
	return jiffies - combination->active_at > IDLE_JIFFIES;
}

static bool has_counted(const struct busy *busy)
{
	return kspan_bank_used(busy->banks[0]) || kspan_bank_used(busy->banks[1]);
}

/* A pass that finds its site's new bank then finds none of these, so both go quiet in this cut. */
void kspan_combinations_before_cut(void)
{
	struct busy *busy;

	last_cut_at = jiffies;
	list_for_each_entry(busy, &busy_list, node) {
		if (has_counted(busy))
			busy->combination->active_at = jiffies;
		if (is_idle(busy->combination) || !busy->combination->id)
			publish_banks(busy->combination, NULL);
		cond_resched();
	}
}

void kspan_combinations_fold(void)
{
	struct busy *busy, *next;

	kspan_cells_fold();
	list_for_each_entry_safe(busy, next, &busy_list, node) {
		struct kspan_combination *combination = busy->combination;
		struct kspan_series *series = busy->series;

		kspan_series_add_bank(series, kspan_handle_tags(combination->handle),
				      busy->banks[kspan_series_is_quiet(series, 1)]);
		if (series->retire)
			publish_banks(combination, NULL);
		if (!combination->banks[0]) {
			kspan_memory_uncharge(busy_bytes());
			list_del(&busy->node);
			free_busy(busy);
		}
		cond_resched();
	}
}

static bool has_totals(const struct kspan_combination *combination)
{
	const struct kspan_series *series = series_of(combination);
	const struct kspan_watch *watch;

	if (!series)
		return false;
	list_for_each_entry(watch, &series->watches, node)
		if (kspan_ledger_has(watch->ledger, combination->id))
			return true;
	return kspan_ledger_has(series->ledger, combination->id);
}

static bool is_leaf(const struct kspan_combination *combination)
{
	/* This before the rest of it. Pairs with the release in make(). */
	return smp_load_acquire(&combination->is_chained) && !atomic_read(&combination->children);
}

static bool may_go(const struct kspan_combination *combination)
{
	const struct kspan_series *series = series_of(combination);

	return !test_bit(combination - kspan_tag_table->places, in_use) &&
	       (is_idle(combination) || !series || !series->site->on);
}

/* Writers change only a chain's head, and nobody but us changes the rest. */
static void unchain(struct kspan_combination *combination)
{
	struct kspan_combination **link = kspan_combination_chain(combination);

	if (cmpxchg(link, combination, combination->next) == combination)
		return;
	while (READ_ONCE(*link) != combination)
		link = &READ_ONCE(*link)->next;
	WRITE_ONCE(*link, combination->next);
}

/* Takes out a leaf, and each parent that is left with no purpose. Returns how many went. */
static u32 take_out(struct kspan_combination *combination)
{
	u32 nr = 0;

	while (atomic_cmpxchg(&combination->children, 0, -1) == 0) {
		WRITE_ONCE(combination->id, 0);
		combination->is_chained = false;
		unchain(combination);
		__set_bit(combination - kspan_tag_table->places, going);
		nr++;

		combination = kspan_combination_parent(combination);
		if (!combination)
			break;
		atomic_dec(&combination->children);
		if (!is_leaf(combination) || !may_go(combination) || has_totals(combination))
			break;
	}
	return nr;
}

struct candidate {
	unsigned long rank;		/* the highest go first */
	struct kspan_combination *combination;
};

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->rank < b->rank) - (a->rank > b->rank);
}

/* One that has no totals yet may be held by a scope that is slow to end. */
static bool is_of_use(const struct kspan_combination *combination)
{
	const struct kspan_series *series = series_of(combination);

	return series && (series->site->on || has_totals(combination));
}

/* Takes out all that are of no use, and then the longest idle until @kept are left. */
static void choose(u32 kept)
{
	struct kspan_tag_table *table = kspan_tag_table;
	u32 left = atomic_read(&table->nr_taken) - bitmap_weight(going, table->mask + 1);
	struct candidate *candidates = kspan_zalloc_gently((table->mask + 1) * sizeof(*candidates));
	u32 nr = 0, i;

	for (i = 0; candidates && i <= table->mask; i++) {
		struct kspan_combination *combination = &table->places[i];

		if (is_leaf(combination) && may_go(combination))
			candidates[nr++] = (struct candidate){
				is_of_use(combination) ? jiffies - combination->active_at :
							 ULONG_MAX,
				combination,
			};
		cond_resched();
	}
	sort(candidates, nr, sizeof(*candidates), compare_candidates, NULL);
	for (i = 0; i < nr && (left > kept || candidates[i].rank == ULONG_MAX); i++) {
		left -= take_out(candidates[i].combination);
		cond_resched();
	}
	kvfree(candidates);
}

static void note_use(u32 id)
{
	const struct kspan_combination *combination = kspan_combination_at(id);
	unsigned int depth;

	if (!id || id == KSPAN_TAGS_OTHER)
		return;
	for (depth = 0; combination && depth < KSPAN_MAX_TAGS; depth++) {
		__set_bit(combination - kspan_tag_table->places, in_use);
		combination = kspan_combination_parent(combination);
	}
}

static void give_up_totals(const struct kspan_combination *combination)
{
	const struct kspan_series *series = series_of(combination);
	const u32 id = kspan_handle_tags(combination->handle);
	const struct kspan_watch *watch;

	if (!series)
		return;
	kspan_ledger_give_up(series->ledger, id);
	list_for_each_entry(watch, &series->watches, node)
		kspan_ledger_give_up(watch->ledger, id);
}

static void evict(u32 kept)
{
	const u32 room = kspan_tag_table->mask + 1;
	u32 place;

	/* The cut shows which are idle. A request that is stuck keeps its tags, for pending. */
	last_eviction_at = jiffies;
	kspan_cut(false, NULL);
	bitmap_zero(in_use, room);
	kspan_flights_visit_tags(note_use);
	choose(kept);
	if (bitmap_empty(going, room))
		return;

	synchronize_rcu();
	kspan_cut(false, NULL);
	bitmap_zero(in_use, room);
	kspan_stream_visit_tags(note_use);
	for_each_set_bit(place, going, room) {
		give_up_totals(&kspan_tag_table->places[place]);
		if (!test_bit(place, in_use)) {
			__clear_bit(place, going);
			kspan_combination_free_place(&kspan_tag_table->places[place]);
		}
		cond_resched();
	}
}

void kspan_combinations_drop_unused(void)
{
	if (kspan_tag_table != &no_table &&
	    atomic_read(&kspan_tag_table->nr_taken) > kspan_tag_table->nr_kept / 4)
		evict(U32_MAX);
}

static bool any_bank_is_full(void)
{
	const struct busy *busy;

	list_for_each_entry(busy, &busy_list, node) {
		if (kspan_bank_full(busy->banks[0]) || kspan_bank_full(busy->banks[1]))
			return true;
		cond_resched();
	}
	return false;
}

void kspan_combinations_care(void)
{
	const struct kspan_tag_table *table = kspan_tag_table;
	bool must_cut = false;

	if (table == &no_table)
		return;
	/* Only a cut takes banks back from the idle, so one goes with any that are given out. */
	if (test_and_clear_bit(0, &care_is_asked))
		must_cut = kspan_cells_review() || jiffies - last_cut_at > IDLE_JIFFIES;

	if (atomic_read(&table->nr_taken) > kspan_combinations_high_water(table) &&
	    jiffies - last_eviction_at >= HZ)
		evict(table->nr_kept);
	else if (must_cut || any_bank_is_full())
		kspan_cut(false, NULL);
}

static void care(struct work_struct *work)
{
	mutex_lock(&kspan_lock);
	kspan_combinations_care();
	mutex_unlock(&kspan_lock);
}

static DECLARE_WORK(care_work, care);

static void queue_care(struct irq_work *work)
{
	queue_work(kspan_workqueue, &care_work);
}

static DEFINE_IRQ_WORK(care_irq_work, queue_care);

/* Work that is queued on a CPU that is going down may never run. cut.c asks once a second too. */
void kspan_combinations_ask_for_care(void)
{
	if (!test_and_set_bit(0, &care_is_asked) && cpu_active(smp_processor_id()))
		irq_work_queue(&care_irq_work);
}
NOKPROBE_SYMBOL(kspan_combinations_ask_for_care);

void kspan_combinations_exit(void)
{
	irq_work_sync(&care_irq_work);
	cancel_work_sync(&care_work);
	mutex_lock(&kspan_lock);
	if (kspan_tag_table != &no_table)
		free_table(kspan_tag_table);
	kspan_tag_table = &no_table;
	kvfree(kspan_tag_chains);
	kspan_tag_chains = NULL;
	kspan_cells_exit();
	mutex_unlock(&kspan_lock);
}
