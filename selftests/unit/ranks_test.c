// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include <math.h>

#include "analysis/diff/ranks.h"
#include "core/macros.h"
#include "seeded.h"

#define SAMPLE(...) \
	(&(struct kspan_sample){ (int64_t[]){ __VA_ARGS__ }, \
				 sizeof((int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t) })

static double p_of(struct kspan_sample *old, struct kspan_sample *new)
{
	double p;

	kspan_sample_sort(old);
	kspan_sample_sort(new);
	return kspan_ranks_test(old, new, &p) ? -1 : p;
}

static bool near(double a, double b)
{
	return fabs(a - b) <= b / 10000;
}

/* Hollander and Wolfe's permeability data, for which R's wilcox.test() gives 0.2544. */
TEST(p_agrees_with_published_values)
{
	EXPECT_TRUE(near(p_of(SAMPLE(80, 83, 189, 104, 145, 138, 191, 164, 73, 146),
			      SAMPLE(115, 88, 90, 74, 121)), 0.25441));
	EXPECT_TRUE(near(p_of(SAMPLE(1, 2, 3, 4, 5), SAMPLE(6, 7, 8, 9, 10)), 2.0 / 252));
	EXPECT_TRUE(near(kspan_ranks_least_p(10, 10), 2.0 / 184756));
	EXPECT_TRUE(near(p_of(SAMPLE(7, 7, 7), SAMPLE(7, 7, 7)), 1));
}

static int twice_u(const int64_t *values, size_t len, unsigned int news)
{
	int sum = 0;

	for (size_t i = 0; i < len; i++)
		for (size_t j = 0; j < len; j++)
			if ((news >> i & 1) && !(news >> j & 1))
				sum += (values[i] > values[j]) + (values[i] >= values[j]);
	return sum;
}

TEST(p_under_ties_is_that_of_trying_every_deal)
{
	uint64_t state = seeded_start();

	for (size_t round = 0; round < 200; round++) {
		size_t nr_new = 1 + round % 9, below = 0, above = 0, all = 0;
		int64_t values[10];
		struct kspan_sample new = { values, nr_new };
		struct kspan_sample old = { values + nr_new, 10 - nr_new };
		int seen;

		for (size_t i = 0; i < ARRAY_SIZE(values); i++)
			values[i] = seeded_next(&state) % (2 + round % 7);
		seen = twice_u(values, 10, (1U << nr_new) - 1);
		for (unsigned int news = 0; news < 1024; news++) {
			if ((size_t)__builtin_popcount(news) != nr_new)
				continue;
			below += twice_u(values, 10, news) <= seen;
			above += twice_u(values, 10, news) >= seen;
			all++;
		}
		ASSERT_TRUE(near(p_of(&old, &new), fmin(1, 2 * fmin(below, above) / all)));
	}
}

/* For ten against ten at 5%, tables give a critical U of 23: the 24th pair from each end. */
TEST(p_of_large_samples_agrees_with_the_normal_curve)
{
	int64_t old[KSPAN_SAMPLE_MAX], new[KSPAN_SAMPLE_MAX];
	const struct kspan_sample a = { old, KSPAN_SAMPLE_MAX }, b = { new, KSPAN_SAMPLE_MAX };
	double p;

	/* The old is the greater in 90 * 91 / 2 pairs, which is 2.21 deviations below half. */
	for (int64_t i = 0; i < KSPAN_SAMPLE_MAX; i++) {
		old[i] = 2 * i;
		new[i] = 2 * i + 19;
	}
	ASSERT_EQ(kspan_ranks_test(&a, &b, &p), 0);
	EXPECT_TRUE(fabs(p / erfc(904.5 / sqrt(1e4 * 201 / 12) / M_SQRT2) - 1) < 0.02);
	ASSERT_EQ(kspan_ranks_test(&a, &a, &p), 0);
	EXPECT_TRUE(p == 1);
}

TEST(the_interval_ends_at_the_tabulated_pairs)
{
	struct kspan_ratio ratio;

	ASSERT_EQ(kspan_ranks_ratio(SAMPLE(1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008,
					   1009),
				    SAMPLE(100, 200, 300, 400, 500, 600, 700, 800, 900, 1000), 0.05,
				    &ratio), 0);
	EXPECT_TRUE(near(ratio.low, 300.0 / 1006));
	EXPECT_TRUE(near(ratio.high, 800.0 / 1003));
	EXPECT_TRUE(near(ratio.estimate, sqrt(500.0 / 1000 * 600 / 1009)));
}

TEST(a_time_of_zero_has_a_ratio)
{
	struct kspan_ratio ratio;

	ASSERT_EQ(kspan_ranks_ratio(SAMPLE(0), SAMPLE(0), 0.05, &ratio), 0);
	EXPECT_TRUE(ratio.estimate == 1 && ratio.low == 0 && isinf(ratio.high));
	ASSERT_EQ(kspan_ranks_ratio(SAMPLE(0), SAMPLE(5), 0.05, &ratio), 0);
	EXPECT_TRUE(isinf(ratio.estimate));
}

TEST(holm_steps_down_and_keeps_the_order)
{
	double p[] = { 0.01, 0.04, 0.03, 0.005 }, *each[] = { p, p + 1, p + 2, p + 3 };

	kspan_ranks_holm(each, ARRAY_SIZE(each));
	EXPECT_TRUE(near(p[0], 0.03) && near(p[1], 0.06) && near(p[2], 0.06) && near(p[3], 0.02));
}

TEST_HARNESS_MAIN
