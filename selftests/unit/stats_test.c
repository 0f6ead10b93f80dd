// SPDX-License-Identifier: GPL-2.0
#include <uapi/kspan_hist.h>

#include "core/macros.h"
#include "kselftest_harness.h"
#include "sample.h"
#include "seeded.h"
#include "source/records.h"

FIXTURE(summary) {
	struct sample sample;
	struct kspan_summary summary;
};

#define fixture_t FIXTURE_DATA(summary)

FIXTURE_SETUP(summary)
{
	sample_site(&self->sample, 1, "nvme", "irq");
}

FIXTURE_TEARDOWN(summary)
{
	kspan_summary_clear(&self->summary);
}

static int add_up(fixture_t *self)
{
	return sample_add_up(&self->summary, self->sample.bytes, self->sample.len);
}

static const struct kspan_stats *first(fixture_t *self)
{
	if (add_up(self))
		abort();
	return &self->summary.entries[0]->stats;
}

static unsigned int ids_by(struct kspan_summary *summary, enum kspan_sort sort)
{
	unsigned int digits = 0;

	kspan_summary_sort(summary, sort);
	for (size_t i = 0; i < summary->nr_entries; i++)
		digits = 10 * digits + summary->entries[i]->site->id;
	return digits;
}

TEST_F(summary, snapshots_add_up_exactly)
{
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0, SPANS({ 500, 2 }));
	sample_site(&self->sample, 1, "nvme", "irq")->flags = 0;
	sample_stats(&self->sample, 1, 1, SPANS({ 100, 1 }, { 900, 3 }));
	sample_stats(&self->sample, 1, 0, SPANS({ 300, 1 }));
	stats = first(self);

	ASSERT_EQ(self->summary.nr_entries, 1);
	EXPECT_STREQ(kspan_site_state_name(self->summary.entries[0]->site), "unloaded");
	EXPECT_EQ(stats->count, 7);
	EXPECT_EQ(stats->sum.low, 4100);
	EXPECT_EQ(stats->min, 100);
	EXPECT_EQ(stats->max, 900);
}

TEST_F(summary, a_cpu_with_only_invalid_spans_leaves_min_and_max_alone)
{
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0, SPANS({ 500, 2 }));
	sample_stats(&self->sample, 1, 1, SPANS({ 0, 0 }))->counts =
		(struct kspan_counts){ .invalid = 1, .max = UINT64_MAX };
	stats = first(self);

	EXPECT_EQ(stats->invalid, 1);
	EXPECT_EQ(stats->min, 500);
	EXPECT_EQ(stats->max, 500);
}

TEST_F(summary, a_sum_carries_past_64_bits)
{
	const struct kspan_stats *stats;

	for (int cpu = 0; cpu < 3; cpu++)
		sample_stats(&self->sample, 1, cpu, SPANS({ 1ULL << 62, 3 }));
	stats = first(self);

	EXPECT_EQ(stats->sum.high, 2);
	EXPECT_EQ(stats->sum.low, 1ULL << 62);
	EXPECT_EQ(kspan_stats_cycles(stats, KSPAN_FIGURE_MEAN).low, 1ULL << 62);
}

TEST_F(summary, a_mean_is_not_rounded_to_a_cycle_first)
{
	const struct kspan_clock clock = { .hz = 1000000000 };

	sample_stats(&self->sample, 1, 0, SPANS({ 1, 1 }, { 2, 1 }));
	EXPECT_EQ(kspan_stats_ps(first(self), KSPAN_FIGURE_MEAN, &clock).low, 1500);
}

TEST_F(summary, no_percentile_of_two_peaks_lies_outside_min_and_max)
{
	const struct kspan_stats *stats;

	/* The middles of their buckets, 1,104 and 1,904, lie outside. */
	sample_stats(&self->sample, 1, 0, SPANS({ 1110, 500 }, { 1900, 500 }));
	stats = first(self);

	EXPECT_EQ(kspan_stats_percentile(stats, 500), 1110);
	EXPECT_EQ(kspan_stats_percentile(stats, 501), 1900);
	EXPECT_FALSE(kspan_stats_is_estimate(stats, KSPAN_FIGURE_P999));
}

TEST_F(summary, the_first_and_last_ranks_are_exact)
{
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0, SPANS({ 1090, 1 }, { 1919, 1 }));
	stats = first(self);

	EXPECT_EQ(kspan_stats_percentile(stats, 500), 1090);
	EXPECT_EQ(kspan_stats_percentile(stats, 900), 1919);
}

TEST_F(summary, only_a_percentile_in_the_unbounded_bucket_is_an_estimate)
{
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0,
		     SPANS({ 100, 850 }, { 1ULL << 44, 100 }, { 1ULL << 46, 50 }));
	stats = first(self);

	EXPECT_FALSE(kspan_stats_is_estimate(stats, KSPAN_FIGURE_P90));
	EXPECT_TRUE(kspan_stats_is_estimate(stats, KSPAN_FIGURE_P99));
	EXPECT_FALSE(kspan_stats_is_estimate(stats, KSPAN_FIGURE_MAX));
}

TEST_F(summary, missing_buckets_make_every_percentile_an_estimate)
{
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0, SPANS({ 100, 5 }, { 300, 5 }))->nr_buckets = 0;
	stats = first(self);

	EXPECT_EQ(kspan_stats_percentile(stats, 500), 200);
	EXPECT_TRUE(kspan_stats_is_estimate(stats, KSPAN_FIGURE_P50));
}

TEST_F(summary, near_the_floor_is_up_to_three_times_it_or_the_step)
{
	const struct kspan_clock fine = { .hz = 1, .floor_cycles = 20, .step_cycles = 1 };
	const struct kspan_clock coarse = { .hz = 1, .step_cycles = 20 };
	const struct kspan_stats *stats;

	sample_stats(&self->sample, 1, 0, SPANS({ 60, 1 }, { 61, 1 }));
	stats = first(self);

	EXPECT_TRUE(kspan_stats_near_floor(stats, KSPAN_FIGURE_MIN, &fine));
	EXPECT_TRUE(kspan_stats_near_floor(stats, KSPAN_FIGURE_MIN, &coarse));
	EXPECT_FALSE(kspan_stats_near_floor(stats, KSPAN_FIGURE_MAX, &fine));
}

TEST_F(summary, cpus_are_kept_apart_and_in_order)
{
	const struct kspan_entry *entry;

	self->summary.by = KSPAN_BY_CPU;
	for (int round = 0; round < 2; round++)
		for (int cpu = 19; cpu >= 0; cpu--)
			sample_stats(&self->sample, 1, cpu, SPANS({ 100, cpu + 1 }));
	ASSERT_EQ(first(self)->count, 420);

	entry = self->summary.entries[0];
	ASSERT_EQ(entry->nr_parts, 20);
	for (int cpu = 0; cpu < 20; cpu++) {
		EXPECT_EQ(entry->parts[cpu].key, cpu);
		EXPECT_EQ(entry->parts[cpu].stats.count, 2 * (cpu + 1));
	}
}

TEST_F(summary, sorting_puts_the_largest_first_and_the_silent_last)
{
	sample_site(&self->sample, 2, "nvme", "many");
	sample_stats(&self->sample, 2, 0, SPANS({ 10, 1000 }));
	sample_site(&self->sample, 3, "ahci", "slow");
	sample_stats(&self->sample, 3, 0, SPANS({ 5000, 1 }));
	sample_site(&self->sample, 4, "nvme", "zero");
	sample_stats(&self->sample, 4, 0, SPANS({ 0, 2 }));
	ASSERT_EQ(add_up(self), 0);

	EXPECT_EQ(ids_by(&self->summary, KSPAN_SORT_TOTAL), 2341);
	EXPECT_EQ(ids_by(&self->summary, KSPAN_SORT_COUNT), 2431);
	EXPECT_EQ(ids_by(&self->summary, KSPAN_SORT_P99), 3241);
	EXPECT_EQ(ids_by(&self->summary, KSPAN_SORT_NAME), 3124);
}

TEST_F(summary, statistics_of_an_unknown_site_are_refused)
{
	sample_stats(&self->sample, 2, 0, SPANS({ 10, 1 }));
	EXPECT_EQ(add_up(self), -EBADMSG);
}

TEST_F(summary, a_short_histogram_makes_every_span_past_its_end_an_estimate)
{
	struct kspan_stats_rec *rec = sample_stats(&self->sample, 1, 0, SPANS({ 1ULL << 36, 50 }));
	struct kspan_record_reader reader = { .has_short_histograms = true };
	struct kspan_event event;

	((struct kspan_bucket *)(rec + 1))->index = KSPAN_HIST_BEYOND;
	reader.bytes = self->sample.bytes;
	reader.end = self->sample.len;
	while (kspan_records_take(&reader, &event, 1) > 0)
		ASSERT_EQ(kspan_summary_add(&self->summary, &event), 0);
	EXPECT_TRUE(kspan_stats_is_estimate(&self->summary.entries[0]->stats, KSPAN_FIGURE_P50));
}

static int ascending(const void *a, const void *b)
{
	const struct sample_spans *left = a, *right = b;

	return (left->cycles > right->cycles) - (left->cycles < right->cycles);
}

TEST_F(summary, a_percentile_is_within_one_64th_of_the_true_one)
{
	uint64_t state = seeded_start();

	for (int round = 0; round < 300; round++) {
		size_t len = 1 + seeded_next(&state) % 500;
		struct sample_spans spans[501] = { 0 };
		const struct kspan_stats *stats;

		for (size_t i = 0; i < len; i++) {
			spans[i].cycles = seeded_u64(&state) >> (64 - KSPAN_HIST_TOP_BITS);
			spans[i].count = 1;
		}
		qsort(spans, len, sizeof(*spans), ascending);
		kspan_summary_clear(&self->summary);
		self->sample.len = 0;
		sample_site(&self->sample, 1, "nvme", "irq");
		sample_stats(&self->sample, 1, 0, spans);
		stats = first(self);

		for (unsigned int permille = 1; permille <= 1000; permille += 9) {
			uint64_t truth = spans[(len * permille + 999) / 1000 - 1].cycles;
			uint64_t given = kspan_stats_percentile(stats, permille);

			ASSERT_LE(given > truth ? given - truth : truth - given, truth / 64);
		}
	}
}

TEST(a_site_may_have_any_id)
{
	static const uint32_t ids[] = { 1, 265001, KSPAN_MAX_SITE_ID + 1U, UINT32_MAX };
	struct kspan_summary summary = { 0 };
	static struct sample sample;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		sample_site(&sample, ids[i], "drv", "work");
		sample_stats(&sample, ids[i], 0, SPANS({ 5, i + 1 }));
	}
	ASSERT_EQ(sample_add_up(&summary, sample.bytes, sample.len), 0);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		EXPECT_EQ(summary.entries[i]->stats.count, i + 1);
	kspan_summary_clear(&summary);
}

TEST_HARNESS_MAIN
