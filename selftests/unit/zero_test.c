// SPDX-License-Identifier: GPL-2.0
/* Spans of 0 cycles, which are most of the short ones on a counter of 24 MHz. */
#include "kselftest_harness.h"

#include "render/diff.h"
#include "render/histogram.h"
#include "sample.h"

#define RUNS 6				/* a side */

static const struct kspan_clock crystal = { .hz = 24000000, .step_cycles = 1 };

FIXTURE(zero) {
	struct kspan_summary summary;
	struct kspan_comparison comparison;
};

#define fixture_t FIXTURE_DATA(zero)

FIXTURE_SETUP(zero)
{
	self->comparison = (struct kspan_comparison){
		.runs = { RUNS, RUNS },
		.measures = { KSPAN_MEASURE_MEAN, KSPAN_MEASURE_P50, KSPAN_MEASURE_P99 },
		.nr_measures = KSPAN_MEASURES,
		.gate_percent = 10,
	};
}

FIXTURE_TEARDOWN(zero)
{
	kspan_comparison_clear(&self->comparison);
	kspan_summary_clear(&self->summary);
}

static const struct kspan_stats *count(fixture_t *self, const struct sample_spans *spans)
{
	struct sample sample = { 0 };

	sample_site(&sample, 1, "drv", "irq");
	sample_stats(&sample, 1, 0, spans);
	kspan_summary_clear(&self->summary);
	if (sample_add_up(&self->summary, sample.bytes, sample.len))
		abort();
	return &self->summary.entries[0]->stats;
}

/* With a gate of 10%. Returns the site's changes, by enum kspan_measure. */
static const struct kspan_change *compare(fixture_t *self, const struct sample_spans *old,
					  const struct sample_spans *new)
{
	for (int run = 0; run < 2 * RUNS; run++) {
		count(self, run < RUNS ? old : new);
		if (kspan_comparison_add(&self->comparison, &self->summary, &crystal))
			abort();
	}
	kspan_comparison_plan(&self->comparison);
	if (kspan_comparison_judge(&self->comparison))
		abort();
	return self->comparison.matches->changes;
}

static const char *shown(fixture_t *self, enum kspan_format format)
{
	const struct kspan_view view = { .out = sample_open(), .format = format };
	static struct kspan_run_info info[2 * RUNS];
	const char *names[2 * RUNS];

	for (int run = 0; run < 2 * RUNS; run++) {
		names[run] = "run";
		info[run].clock = crystal;
	}
	kspan_comparison_render(&view, &self->comparison, names, info);
	return sample_close(view.out);
}

static bool has_only_finite_numbers(const char *text)
{
	return !strstr(text, "nan") && !strstr(text, "inf");
}

TEST_F(zero, every_figure_exists_and_is_0_and_near_the_floor)
{
	const struct kspan_stats *stats = count(self, SPANS({ 0, 1000 }));

	for (int figure = KSPAN_FIGURE_SUM; figure <= KSPAN_FIGURE_P999; figure++) {
		if (figure >= KSPAN_FIGURE_LAP_MEAN && figure <= KSPAN_FIGURE_SELF)
			continue;
		ASSERT_TRUE(kspan_stats_has(stats, figure));
		EXPECT_TRUE(kspan_u128_is_zero(kspan_stats_ps(stats, figure, &crystal)));
		EXPECT_TRUE(kspan_stats_near_floor(stats, figure, &crystal));
		EXPECT_FALSE(kspan_stats_is_estimate(stats, figure));
	}
}

TEST_F(zero, percentiles_are_whole_steps_and_the_mean_is_finer)
{
	const struct kspan_stats *stats = count(self, SPANS({ 0, 900 }, { 1, 99 }, { 2, 1 }));

	EXPECT_EQ(kspan_stats_percentile(stats, 900), 0);
	EXPECT_EQ(kspan_stats_percentile(stats, 901), 1);
	EXPECT_EQ(kspan_stats_ps(stats, KSPAN_FIGURE_P99, &crystal).low, 41667);
	EXPECT_EQ(kspan_stats_ps(stats, KSPAN_FIGURE_MEAN, &crystal).low, 4208);
}

TEST_F(zero, a_min_of_0_is_not_taken_for_none)
{
	struct kspan_stats stats = { 0 };

	ASSERT_EQ(kspan_stats_add_span(&stats, &(struct kspan_span){ .cycles = 0 }), 0);
	ASSERT_EQ(kspan_stats_merge(&stats, count(self, SPANS({ 3, 5 }))), 0);
	EXPECT_EQ(stats.min, 0);
	EXPECT_EQ(stats.buckets[0], 1);
	kspan_stats_clear(&stats);
}

TEST_F(zero, the_histogram_has_a_row_for_them)
{
	struct kspan_view view = { .out = sample_open(), .clock = &crystal, .width = 32 };
	const struct kspan_stats *stats = count(self, SPANS({ 0, 8 }));
	struct kspan_json json = { 0 };

	kspan_histogram_text(&view, stats);
	EXPECT_STREQ(sample_close(view.out), "     0 ps ..    0 ps  8 |#######\n");

	json.out = sample_open();
	kspan_histogram_json(&json, &crystal, stats);
	EXPECT_STREQ(sample_close(json.out),
		     "\"histogram\":[{\"low_cycles\":0,\"high_cycles\":0,\"low_ps\":0,\"high_ps\":0,\"count\":8}]\n");
}

TEST_F(zero, from_0_to_0_is_no_change)
{
	const struct kspan_change *changes = compare(self, SPANS({ 0, 100 }), SPANS({ 0, 100 }));

	for (int measure = 0; measure < KSPAN_MEASURES; measure++)
		EXPECT_EQ(changes[measure].verdict, KSPAN_VERDICT_NO_CHANGE);
	EXPECT_TRUE(strstr(shown(self, KSPAN_FORMAT_JSON),
			   "\"change_ps\":0,\"change_percent\":0.0000,"));
	for (int format = KSPAN_FORMAT_TEXT; format <= KSPAN_FORMAT_CSV; format++)
		EXPECT_TRUE(has_only_finite_numbers(shown(self, format)));
}

TEST_F(zero, a_rise_from_0_trips_the_gate_and_has_no_percentage)
{
	const struct kspan_change *changes = compare(self, SPANS({ 0, 100 }), SPANS({ 24, 100 }));

	for (int measure = 0; measure < KSPAN_MEASURES; measure++)
		EXPECT_TRUE(changes[measure].trips);
	EXPECT_TRUE(strstr(shown(self, KSPAN_FORMAT_JSON),
			   "\"change_ps\":1000000,\"change_percent\":null,\"low_percent\":null,"));
	EXPECT_TRUE(strstr(shown(self, KSPAN_FORMAT_TEXT), "  from 0  "));
	for (int format = KSPAN_FORMAT_TEXT; format <= KSPAN_FORMAT_CSV; format++)
		EXPECT_TRUE(has_only_finite_numbers(shown(self, format)));
}

TEST_F(zero, one_old_run_at_0_leaves_the_interval_open)
{
	for (int run = 0; run < 2 * RUNS; run++) {
		count(self, SPANS({ run >= RUNS ? 4 : run ? 2 : 0, 100 }));
		ASSERT_EQ(kspan_comparison_add(&self->comparison, &self->summary, &crystal), 0);
	}
	kspan_comparison_plan(&self->comparison);
	ASSERT_EQ(kspan_comparison_judge(&self->comparison), 0);
	EXPECT_TRUE(strstr(shown(self, KSPAN_FORMAT_TEXT), " +100.0% or more "));
	EXPECT_TRUE(has_only_finite_numbers(shown(self, KSPAN_FORMAT_TEXT)));
}

TEST_F(zero, a_fall_to_0_is_an_improvement_of_100_percent)
{
	const struct kspan_change *changes = compare(self, SPANS({ 24, 100 }), SPANS({ 0, 100 }));

	for (int measure = 0; measure < KSPAN_MEASURES; measure++)
		EXPECT_EQ(changes[measure].verdict, KSPAN_VERDICT_IMPROVEMENT);
	EXPECT_TRUE(strstr(shown(self, KSPAN_FORMAT_JSON), "\"change_percent\":-100.0000,"));
}

TEST_F(zero, a_median_that_moves_by_one_step_leaves_it_to_the_mean)
{
	const struct kspan_change *changes =
		compare(self, SPANS({ 0, 51 }, { 1, 49 }), SPANS({ 0, 49 }, { 1, 51 }));

	EXPECT_EQ(changes[KSPAN_MEASURE_P50].verdict, KSPAN_VERDICT_UNRESOLVED);
	EXPECT_EQ(changes[KSPAN_MEASURE_MEAN].verdict, KSPAN_VERDICT_REGRESSION);
	EXPECT_EQ(self->comparison.nr_tripped, 0);
}

TEST_HARNESS_MAIN
