/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics of two small samples that assume no shape of distribution. */
#ifndef KSPAN_ANALYSIS_DIFF_RANKS_H
#define KSPAN_ANALYSIS_DIFF_RANKS_H

#include <stddef.h>
#include <stdint.h>

#define KSPAN_SAMPLE_MAX 100

/* The work of a test that is exact under ties grows with the square of the number of pairs. */
#define KSPAN_EXACT_TIES_PAIRS 1600

struct kspan_sample {
	int64_t *values;		/* not negative; ascending, for all that follows */
	size_t len;			/* from 1 to KSPAN_SAMPLE_MAX */
};

/* A ratio of new to old. 0 to 0 is 1, and anything else to 0 is infinite. */
struct kspan_ratio {
	double estimate;
	double low;
	double high;
};

void kspan_sample_sort(struct kspan_sample *sample);
int64_t kspan_sample_median(const struct kspan_sample *sample);

/*
 * The two-sided Mann-Whitney test: twice the smaller tail of U over all ways to
 * deal these very values out, so that it is exact under ties. With more pairs than
 * KSPAN_EXACT_TIES_PAIRS, a tie counts against a difference instead. Returns 0 or -ENOMEM.
 */
int kspan_ranks_test(const struct kspan_sample *old, const struct kspan_sample *new, double *p);

/* The least that the test can give, for samples that do not overlap. */
double kspan_ranks_least_p(size_t nr_old, size_t nr_new);

/*
 * The Hodges-Lehmann estimate, with the interval that misses with a chance of at
 * most @alpha. That is from 0 to infinity if the samples are too small.
 * Returns 0, -ENOMEM, or -EINVAL for an empty sample.
 */
int kspan_ranks_ratio(const struct kspan_sample *old, const struct kspan_sample *new, double alpha,
		      struct kspan_ratio *ratio);

/* Holm's correction, in place. It reorders @p, and not what that points to. */
void kspan_ranks_holm(double **p, size_t len);

#endif /* KSPAN_ANALYSIS_DIFF_RANKS_H */
