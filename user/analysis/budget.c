// SPDX-License-Identifier: GPL-2.0
/*
 * A percentile is rounded to its bucket, but the count of spans on each side of a bucket is exact.
 * So a percentile's budget is judged by counting the spans that are over the limit.
 */
#include "analysis/budget.h"

static uint64_t add_up(uint64_t count, uint64_t more)
{
	return count + more < count ? UINT64_MAX : count + more;
}

/* Counts the spans of at least @cycles. */
static void count_over(const struct kspan_stats *stats, uint64_t cycles,
		       struct kspan_judgement *judgement)
{
	uint64_t over = 0, under = 0;

	for (uint32_t i = 0; stats->buckets && i <= kspan_stats_beyond(stats); i++) {
		if (kspan_hist_low(i) >= cycles)
			over += stats->buckets[i];
		else if (i < kspan_stats_beyond(stats) && kspan_hist_low(i + 1) <= cycles)
			under += stats->buckets[i];
	}
	if (!stats->count || stats->max < cycles)
		under = stats->count;
	else if (stats->min >= cycles)
		over = stats->count;
	/* The shortest and the longest are exact. */
	judgement->over_least = over ?: under < stats->count;
	judgement->over_most = stats->count - (under ?: over < stats->count);
}

/* The rank of a percentile is the nearest one, as in the tables. */
static uint64_t rank_of(uint64_t count, uint32_t share)
{
	uint64_t rest;

	return kspan_u128_div(kspan_u128_product(count, share), KSPAN_LIMIT_WHOLE, &rest).low +
	       !!rest;
}

static uint64_t cycles_at(const struct kspan_stats *stats, uint64_t rank)
{
	uint64_t seen = 0, cycles = stats->max;

	for (uint32_t i = 0; stats->buckets && i < kspan_stats_beyond(stats) && seen < rank; i++) {
		seen += stats->buckets[i];
		cycles = seen < rank ? cycles : kspan_hist_middle(i);
	}
	if (rank >= stats->count || cycles > stats->max)
		return stats->max;
	return rank == 1 || cycles < stats->min ? stats->min : cycles;
}

static uint64_t count_pending(const struct kspan_pending_list *list, uint32_t site, uint64_t cycles)
{
	uint64_t count = 0;

	for (size_t i = 0; list && i < list->len; i++)
		count += list->items[i].site == site &&
			 kspan_pending_age(list, &list->items[i]) >= cycles;
	return count;
}

bool kspan_budget_judge(const struct kspan_budgets *budgets, const struct kspan_limit *budget,
			const struct kspan_entry *entry, struct kspan_judgement *judgement)
{
	const uint64_t cycles = kspan_limit_cycles(budget, budgets->clock);
	const uint64_t unseen = add_up(budgets->unseen, entry->unknown_tags);
	const uint32_t share = budget->share ?: KSPAN_LIMIT_WHOLE;
	const struct kspan_stats *stats = &entry->stats;
	const uint64_t rank = rank_of(stats->count, share);
	const uint64_t at_most = add_up(stats->count, unseen);

	*judgement = (struct kspan_judgement){ .ps = -1, .allowed = stats->count - rank };
	if (budget->figure == KSPAN_LIMIT_MAX)
		judgement->pending_over = count_pending(budgets->pending, entry->site->id, cycles);
	if (!kspan_limit_selects(budget, entry->site) || !(stats->count + judgement->pending_over))
		return false;
	count_over(stats, cycles, judgement);

	if (budget->figure == KSPAN_LIMIT_MEAN) {
		judgement->ps = kspan_clock_mean_ps(budgets->clock, stats->sum, stats->count);
		if (unseen)
			judgement->verdict = KSPAN_VERDICT_UNSURE;
		else if (kspan_limit_is_exceeded(budget, judgement->ps))
			judgement->verdict = KSPAN_VERDICT_BROKEN;
		return true;
	}
	if (stats->count)
		judgement->ps = kspan_clock_to_ps(budgets->clock, cycles_at(stats, rank));
	/* The spans that are not seen may all have been fast, or all slow. */
	if (judgement->over_least + judgement->pending_over > at_most - rank_of(at_most, share))
		judgement->verdict = KSPAN_VERDICT_BROKEN;
	else if (add_up(judgement->over_most, unseen) > at_most - rank_of(at_most, share))
		judgement->verdict = KSPAN_VERDICT_UNSURE;
	return true;
}

enum kspan_verdict kspan_budget_verdict(const struct kspan_budgets *budgets,
					const struct kspan_limit *budget)
{
	enum kspan_verdict worst = KSPAN_VERDICT_UNFIRED;
	struct kspan_judgement judgement;

	for (size_t i = 0; i < budgets->summary->nr_entries; i++)
		if (kspan_budget_judge(budgets, budget, budgets->summary->entries[i], &judgement) &&
		    (worst == KSPAN_VERDICT_UNFIRED || judgement.verdict > worst))
			worst = judgement.verdict;
	return worst;
}
