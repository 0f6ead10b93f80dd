// SPDX-License-Identifier: GPL-2.0
/* Statistics are exact, and each form counts what it should. */
#include "client.h"
#include "guest.h"
#include "harness.h"

FIXTURE(stats)
{
	int run;
};

FIXTURE_SETUP(stats)
{
	reload_kspan("");
	self->run = start_run("kspan_test", 0);
}

FIXTURE_TEARDOWN(stats)
{
	close(self->run);
}

TEST_F(stats, count_sum_min_and_max_are_exact)
{
	struct result got;

	fire("between 1100 500");
	fire_on(1, "between 1900 500");
	fire_on(2, "between 0 1");
	reap();
	got = run_result(self->run, "between", 0);

	EXPECT_EQ(got.counts.count, 1001);
	EXPECT_EQ(got.counts.sum_low, 1500000);
	EXPECT_EQ(got.counts.min, 0);
	EXPECT_EQ(got.counts.max, 1900);
	EXPECT_EQ(got.buckets[0], 1);
	EXPECT_EQ(got.buckets[kspan_hist_index(1100)], 500);
	EXPECT_EQ(got.buckets[kspan_hist_index(1900)], 500);
	EXPECT_EQ(got.in_buckets, 1001);
}

TEST_F(stats, every_length_lands_in_its_bucket_across_cuts)
{
	static __u64 expected[KSPAN_HIST_BUCKETS];
	struct result got;
	__u64 cycles = 0;

	for (int i = 0; i < 2800; i++, cycles += cycles / 128 + 1)
		expected[kspan_hist_index(cycles)] += 40;
	ASSERT_GT(expected[KSPAN_HIST_BEYOND], 0);
	for (int i = 0; i < 40; i++) {
		fire("ramp 0 2800");
		if (i % 10 == 0)
			total_result("ramp");
	}
	got = run_result(self->run, "ramp", 0);
	EXPECT_EQ(memcmp(got.buckets, expected, sizeof(expected)), 0);
	got = total_result("ramp");
	EXPECT_EQ(memcmp(got.buckets, expected, sizeof(expected)), 0);
}

TEST_F(stats, a_span_that_ends_before_it_begins_is_only_invalid)
{
	struct result got;

	fire("between 700 2");
	fire("between %llu", -1ULL);
	got = run_result(self->run, "between", 0);

	EXPECT_EQ(got.counts.invalid, 1);
	EXPECT_EQ(got.counts.count, 2);
	EXPECT_EQ(got.counts.sum_low, 1400);
	EXPECT_EQ(got.counts.min, 700);
	EXPECT_EQ(got.counts.max, 700);
}

TEST_F(stats, huge_spans_keep_an_exact_max_and_a_wide_sum)
{
	struct result got;

	fire("between %llu 9", (1ULL << 62) + 5);
	fire("between 3");
	got = run_result(self->run, "between", 0);

	EXPECT_EQ(got.counts.max, (1ULL << 62) + 5);
	EXPECT_EQ(got.counts.sum_high, 2);
	EXPECT_EQ(got.counts.sum_low, (1ULL << 62) + 48);
	EXPECT_EQ(got.buckets[KSPAN_HIST_BEYOND], 9);
}

TEST_F(stats, a_site_that_never_fired_is_listed_with_nothing)
{
	struct result got = run_result(self->run, "never", 0);

	EXPECT_NE(got.site.id, 0);
	EXPECT_EQ(got.counts.count, 0);
	EXPECT_EQ(got.counts.sum_low, 0);
}

TEST_F(stats, a_scope_ends_by_any_exit_and_may_recurse)
{
	fire("exits");
	fire("recurse 5");
	EXPECT_EQ(total_result("exits").counts.count, 5);
	EXPECT_EQ(total_result("recurse").counts.count, 5);
}

TEST_F(stats, a_named_scope_ends_once)
{
	struct result got;

	fire("named 0");
	fire("named 1");
	fire("named 2");
	got = run_result(self->run, "named", 0);
	EXPECT_EQ(got.counts.count, 2);
	EXPECT_EQ(got.counts.cancelled, 1);
}

TEST_F(stats, a_goto_may_skip_a_timers_start)
{
	struct result got;

	fire("stacked 1");
	fire("stacked 0");
	got = run_result(self->run, "stacked", 0);
	EXPECT_EQ(got.counts.started, 1);
	EXPECT_EQ(got.counts.count, 1);
	EXPECT_EQ(got.site.in_flight, 0);
}

TEST_F(stats, a_run_inherits_the_timers_in_flight)
{
	struct result got;
	int later;

	fire("start 0 5");
	later = start_run("kspan_test", 0);
	fire("stop 0 3");
	got = run_result(later, "request", KSPAN_SNAPSHOT_STOP);
	EXPECT_EQ(got.counts.started, 5);
	EXPECT_EQ(got.counts.count, 3);
	EXPECT_EQ(got.site.in_flight, 2);
}

TEST_F(stats, arguments_are_evaluated_only_while_the_site_is_on)
{
	fire("evaluate");
	EXPECT_EQ(driver_count("evaluations"), 2);
	EXPECT_EQ(run_result(self->run, "evaluate", KSPAN_SNAPSHOT_STOP).counts.sum_low, 1);
	fire("evaluate");
	EXPECT_EQ(driver_count("evaluations"), 2);
}

TEST_F(stats, each_cut_holds_whole_spans_and_the_cuts_hold_them_all)
{
	__u64 count = 0;
	bool last;

	for (int cpu = 0; cpu < 4; cpu++)
		fire_on(cpu, "between 1000 500000");
	do {
		struct result got;

		last = !firing();
		got = run_result(self->run, "between", KSPAN_SNAPSHOT_HURRY);
		ASSERT_EQ(got.counts.sum_low, 1000 * got.counts.count);
		ASSERT_EQ(got.in_buckets, got.counts.count);
		count += got.counts.count;
	} while (!last);
	EXPECT_EQ(count, 2000000);
}

TEST_HARNESS_MAIN
