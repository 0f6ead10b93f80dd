// SPDX-License-Identifier: GPL-2.0
/*
 * The Mann-Whitney test and the Hodges-Lehmann interval, both from the exact distribution of U.
 *
 * With ties, that distribution is counted over the values themselves. Without them it depends only
 * on the sizes of the samples, and is much cheaper to compute.
 */
#include "analysis/diff/ranks.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/*
 * U counts the pairs in which the new value is the greater, and a tie as a half.
 * Row k of @ways has, for each 2U, the ways to deal k of the values so far to the new side.
 */
struct deal {
	double *ways;
	size_t row_len;
	size_t nr_old;
	size_t nr_new;
	size_t dealt;
};

static int compare_values(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

static int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static int compare_pointed(const void *a, const void *b)
{
	return compare_doubles(*(double *const *)a, *(double *const *)b);
}

void kspan_sample_sort(struct kspan_sample *sample)
{
	qsort(sample->values, sample->len, sizeof(*sample->values), compare_values);
}

int64_t kspan_sample_median(const struct kspan_sample *sample)
{
	int64_t low = sample->values[(sample->len - 1) / 2], high = sample->values[sample->len / 2];

	return high - (high - low) / 2;
}

static double choose(size_t n, size_t k)
{
	double ways = 1;

	for (size_t i = 1; i <= k; i++)
		ways = ways * (double)(n - k + i) / (double)i;
	return ways;
}

double kspan_ranks_least_p(size_t nr_old, size_t nr_new)
{
	return fmin(1, 2 / choose(nr_old + nr_new, nr_new));
}

static int deal_init(struct deal *deal, size_t nr_old, size_t nr_new)
{
	*deal = (struct deal){
		.row_len = 2 * nr_old * nr_new + 1,
		.nr_old = nr_old,
		.nr_new = nr_new,
	};
	deal->ways = calloc((nr_new + 1) * deal->row_len, sizeof(*deal->ways));
	if (!deal->ways)
		return -ENOMEM;
	deal->ways[0] = 1;
	return 0;
}

/* Deals the next @tied values, which are equal. Rows go downwards, so that it works in place. */
static void deal_next(struct deal *deal, size_t tied)
{
	for (size_t k = deal->nr_new; k--;) {
		const double *from = deal->ways + k * deal->row_len;
		size_t olds = deal->dealt - k;

		if (k > deal->dealt)
			continue;
		for (size_t news = 1; news <= tied && k + news <= deal->nr_new; news++) {
			size_t gain = news * (2 * olds + tied - news);
			double *to, ways;

			if (olds + tied - news > deal->nr_old)
				continue;
			to = deal->ways + (k + news) * deal->row_len + gain;
			ways = choose(tied, news);
			for (size_t u = 0; u <= 2 * k * olds; u++)
				to[u] += ways * from[u];
		}
	}
	deal->dealt += tied;
}

/* Once all are dealt: the chance that 2U is from @first to @last. */
static double deal_chance(const struct deal *deal, size_t first, size_t last)
{
	double ways = 0;

	for (size_t u = first; u <= last; u++)
		ways += deal->ways[deal->nr_new * deal->row_len + u];
	return ways / choose(deal->dealt, deal->nr_new);
}

static size_t count_equal(const struct kspan_sample *sample, size_t from, int64_t value)
{
	size_t end = from;

	while (end < sample->len && sample->values[end] == value)
		end++;
	return end - from;
}

static int test_exactly(const struct kspan_sample *old, const struct kspan_sample *new, double *p)
{
	size_t twice_u = 0;
	struct deal deal;

	if (deal_init(&deal, old->len, new->len))
		return -ENOMEM;
	for (size_t i = 0, j = 0; i < old->len || j < new->len;) {
		int64_t least = i < old->len ? old->values[i] : INT64_MAX;
		size_t olds, news;

		if (j < new->len && new->values[j] < least)
			least = new->values[j];
		olds = count_equal(old, i, least);
		news = count_equal(new, j, least);
		twice_u += news * (2 * i + olds);
		deal_next(&deal, olds + news);
		i += olds;
		j += news;
	}
	*p = fmin(1, 2 * fmin(deal_chance(&deal, 0, twice_u),
			      deal_chance(&deal, twice_u, deal.row_len - 1)));
	free(deal.ways);
	return 0;
}

/*
 * With no ties, the chance that U is at most u, for each u up to half of the pairs; or NULL.
 * The numbers of ways are the coefficients of a Gaussian binomial, built a factor at a time.
 */
static double *lower_tail(size_t nr_old, size_t nr_new)
{
	size_t half = nr_old * nr_new / 2;
	double all = choose(nr_old + nr_new, nr_new), sum = 0;
	double *ways = calloc(half + 1, sizeof(*ways));

	if (!ways)
		return NULL;
	ways[0] = 1;
	for (size_t i = 1; i <= nr_new; i++) {
		for (size_t u = half; u >= nr_old + i; u--)
			ways[u] -= ways[u - nr_old - i];
		for (size_t u = i; u <= half; u++)
			ways[u] += ways[u - i];
	}
	for (size_t u = 0; u <= half; u++) {
		sum += ways[u];
		ways[u] = sum / all;
	}
	return ways;
}

int kspan_ranks_test(const struct kspan_sample *old, const struct kspan_sample *new, double *p)
{
	size_t pairs = old->len * new->len, up = 0, down = 0, against;
	double *tail;

	if (pairs <= KSPAN_EXACT_TIES_PAIRS)
		return test_exactly(old, new, p);
	for (size_t i = 0; i < old->len; i++) {
		for (size_t j = 0; j < new->len; j++) {
			up += new->values[j] > old->values[i];
			down += new->values[j] < old->values[i];
		}
	}
	against = pairs - (up > down ? up : down);
	tail = lower_tail(old->len, new->len);
	if (!tail)
		return -ENOMEM;
	*p = against > pairs / 2 ? 1 : fmin(1, 2 * tail[against]);
	free(tail);
	return 0;
}

/* The rank, from either end, of the pairs that bound the interval; 0 if there is none. */
static int bounding_rank(size_t nr_old, size_t nr_new, double alpha, size_t *rank)
{
	double *tail;

	*rank = 0;
	if (alpha < kspan_ranks_least_p(nr_old, nr_new))
		return 0;
	/* Ties only make the closed interval safer. */
	tail = lower_tail(nr_old, nr_new);
	if (!tail)
		return -ENOMEM;
	while (2 * *rank < nr_old * nr_new && 2 * tail[*rank] <= alpha)
		++*rank;
	free(tail);
	return 0;
}

static double ratio_of(int64_t old, int64_t new)
{
	if (!old)
		return new ? INFINITY : 1;
	return (double)new / (double)old;
}

int kspan_ranks_ratio(const struct kspan_sample *old, const struct kspan_sample *new, double alpha,
		      struct kspan_ratio *ratio)
{
	size_t len = old->len * new->len, rank;
	double *pairs, below, above;

	if (!old->len || !new->len)
		return -EINVAL;
	if (bounding_rank(old->len, new->len, alpha, &rank))
		return -ENOMEM;
	pairs = malloc(len * sizeof(*pairs));
	if (!pairs)
		return -ENOMEM;
	for (size_t i = 0; i < len; i++)
		pairs[i] = ratio_of(old->values[i / new->len], new->values[i % new->len]);
	qsort(pairs, len, sizeof(*pairs), compare_doubles);

	below = pairs[(len - 1) / 2];
	above = pairs[len / 2];
	ratio->estimate = below == 0 && isinf(above) ? 1 : sqrt(below * above);
	ratio->low = rank ? pairs[rank - 1] : 0;
	ratio->high = rank ? pairs[len - rank] : INFINITY;
	free(pairs);
	return 0;
}

void kspan_ranks_holm(double **p, size_t len)
{
	double highest = 0;

	qsort(p, len, sizeof(*p), compare_pointed);
	for (size_t i = 0; i < len; i++) {
		highest = fmax(highest, *p[i] * (double)(len - i));
		*p[i] = fmin(1, highest);
	}
}
