// SPDX-License-Identifier: GPL-2.0
/* The false alarms and the power of diff's gate, over seeded trials of lognormal spans. */
#include <math.h>
#include <uapi/kspan_hist.h>

#include "analysis/diff/comparison.h"
#include "analysis/diff/subsample.h"
#include "kselftest_harness.h"
#include "seeded.h"

#define RUNS	10
#define TRIALS	400

struct trial {
	int spans[KSPAN_SIDES];		/* in a run */
	double sigma;
	double factor;			/* by which the new side is slower */
	size_t figures;			/* the first so many */
	double rare[KSPAN_SIDES];	/* the share of spans that take 10,000 times as long */
	double gate_percent;		/* or 0, for 5 */
};

/* In percent of the trials. */
struct outcomes {
	double tripped, inconclusive, passed;
};

static double fraction(uint64_t *state)
{
	return ldexp((seeded_next(state) >> 12) + 0.5, -52);
}

static void make_run(struct kspan_summary *run, const struct trial *trial, enum kspan_side side,
		     uint64_t *state)
{
	struct kspan_event event = { KSPAN_EVENT_SITE, .site = {
		.module = "drv", .label = "irq", .file = "a.c", .function = "f", .id = 1,
		.kind = KSPAN_KIND_SCOPE,
	} };

	if (kspan_summary_add(run, &event))
		abort();
	event = (struct kspan_event){ KSPAN_EVENT_SPAN, .span.site = 1 };
	for (int i = 0; i < trial->spans[side]; i++) {
		double radius = sqrt(-2 * log(fraction(state)));
		double normal = radius * cos(2 * M_PI * fraction(state));

		event.span.cycles = 1e4 * exp(trial->sigma * normal) * (side ? trial->factor : 1);
		if (trial->rare[side] && fraction(state) < trial->rare[side])
			event.span.cycles *= 10000;
		if (kspan_summary_count(run, &event))
			abort();
	}
}

static void try_once(const struct trial *trial, struct outcomes *outcomes, uint64_t *state)
{
	struct kspan_comparison comparison = {
		.runs = { RUNS, RUNS },
		.measures = { KSPAN_MEASURE_MEAN, KSPAN_MEASURE_P50, KSPAN_MEASURE_P99 },
		.nr_measures = trial->figures,
		.gate_percent = trial->gate_percent ?: 5,
	};
	struct kspan_summary runs[2 * RUNS] = { 0 };
	struct kspan_clock clock;
	int err = kspan_clock_from_hz(&clock, 1000000000);

	for (size_t i = 0; i < 2 * RUNS; i++) {
		make_run(&runs[i], trial, kspan_comparison_side(&comparison, i), state);
		err |= kspan_comparison_add(&comparison, &runs[i], &clock);
	}
	kspan_comparison_plan(&comparison);
	for (size_t i = 0; i < 2 * RUNS; i++) {
		err |= kspan_comparison_add_again(&comparison, i, &runs[i], &clock);
		kspan_summary_clear(&runs[i]);
	}
	if (err || kspan_comparison_judge(&comparison))
		abort();
	if (comparison.nr_tripped)
		outcomes->tripped += 100.0 / TRIALS;
	else if (comparison.nr_inconclusive)
		outcomes->inconclusive += 100.0 / TRIALS;
	else
		outcomes->passed += 100.0 / TRIALS;
	kspan_comparison_clear(&comparison);
}

static struct outcomes try(struct trial trial)
{
	struct outcomes outcomes = { 0 };
	uint64_t state = seeded_start();

	for (int i = 0; i < TRIALS; i++)
		try_once(&trial, &outcomes, &state);
	printf("# %d against %d spans, sigma %g, times %g: %g%% trip, %g%% inconclusive, %g%% pass\n",
	       trial.spans[0], trial.spans[1], trial.sigma, trial.factor, outcomes.tripped,
	       outcomes.inconclusive, outcomes.passed);
	return outcomes;
}

TEST(unchanged_code_seldom_trips_whatever_the_numbers_of_spans)
{
	static const int spans[][2] = {
		{ 20, 500 }, { 500, 20 }, { 100, 1000 }, { 1, 50 }, { 100, 99 }, { 200, 200 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++) {
		const struct trial trial = { { spans[i][0], spans[i][1] }, 1, 1, .figures = 3 };

		EXPECT_TRUE(try(trial).tripped <= 5);
	}
}

TEST(a_real_regression_trips)
{
	EXPECT_TRUE(try((struct trial){ { 500, 500 }, 0.5, 1.1, .figures = 3 }).tripped >= 95);
	EXPECT_TRUE(try((struct trial){ { 20, 500 }, 0.5, 1.5, .figures = 3 }).tripped >= 95);
}

TEST(a_regression_that_is_lost_in_noise_seldom_passes)
{
	EXPECT_TRUE(try((struct trial){ { 20, 20 }, 1, 1.1, .figures = 1 }).passed <= 5);
}

TEST(rare_slow_spans_that_sampling_leaves_out_do_not_pass)
{
	const struct trial trial = { { 20, 500 }, 0.001, 1, .figures = 1, { 0, 0.002 } };

	EXPECT_TRUE(try(trial).passed <= 5);
}

/* The slow spans and the others lie at different distances from their buckets' middles. */
TEST(rounding_in_a_sampled_mean_does_not_trip)
{
	const struct trial trial = { { 20, 2000 }, 0.001, 1, .figures = 1, { 0.002, 0.002 }, 1 };

	EXPECT_TRUE(try(trial).tripped <= 5);
}

TEST(unchanged_code_passes_on_its_mean)
{
	EXPECT_TRUE(try((struct trial){ { 1000, 1000 }, 0.5, 1, .figures = 1 }).passed >= 95);
}

/* One bucket has a tenth of the spans. Its share of a subsample is hypergeometric. */
TEST(a_subsample_has_the_right_mean_and_variance)
{
	static const uint64_t sizes[][2] = { { 50, 20 }, { 1000000000000, 30 }, { 100000, 50000 } };
	static uint64_t buckets[KSPAN_HIST_LONG_BUCKETS];
	const int rounds = 4000;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		uint64_t all = sizes[i][0], count = sizes[i][1];
		const struct kspan_stats stats = {
			.count = all, .in_buckets = all, .min = 1, .max = 2, .buckets = buckets,
			.sum.low = all / 10 * 19,
		};
		double variance = count * 0.09 * (all - count) / (all - 1), sum = 0, squares = 0;

		buckets[1] = all / 10;
		buckets[2] = all - buckets[1];
		for (int seed = 0; seed < rounds; seed++) {
			struct kspan_stats drawn = { 0 };
			double off, rounding;

			ASSERT_EQ(kspan_subsample(&drawn, &stats, count, seed, &rounding), 0);
			ASSERT_EQ(drawn.count, count);
			ASSERT_EQ(drawn.sum.low, drawn.buckets[1] + 2 * drawn.buckets[2]);
			off = drawn.buckets[1] - count * 0.1;
			sum += off;
			squares += off * off;
			kspan_stats_clear(&drawn);
		}
		EXPECT_TRUE(fabs(sum) < 4 * sqrt(variance * rounds));
		EXPECT_TRUE(fabs(squares / rounds / variance - 1) < 0.1);
	}
}

TEST_HARNESS_MAIN
