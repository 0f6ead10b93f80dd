// SPDX-License-Identifier: GPL-2.0
/* Timers inside requests: their books balance, whoever stops them and whenever. */
#include "client.h"
#include "guest.h"
#include "harness.h"

static __u64 accounted_for(const struct result *got)
{
	return got->counts.count + got->counts.cancelled + got->counts.abandoned +
	       got->counts.invalid + got->site.in_flight;
}

TEST(every_start_is_accounted_for)
{
	struct result got;
	int run;

	reload_kspan("");
	run = start_run("kspan_test", 0);
	fire("start 0 100");
	fire("stop 0 97");
	fire("stop 0 1");
	fire("cancel 97 1");
	fire("start 98 1");
	got = run_result(run, "request", KSPAN_SNAPSHOT_STOP);

	EXPECT_EQ(got.counts.count, 97);
	EXPECT_EQ(got.counts.cancelled, 1);
	EXPECT_EQ(got.counts.abandoned, 1);
	EXPECT_EQ(got.site.in_flight, 2);
	EXPECT_EQ(got.counts.started, 101);
}

TEST(no_content_of_a_timer_does_harm)
{
	struct result got;
	int run;

	reload_kspan("");
	fire("dirty 0");
	run = start_run("kspan_test", KSPAN_START_STREAM);
	fire("dirty 2000");
	got = run_result(run, "request", KSPAN_SNAPSHOT_STOP);

	EXPECT_EQ(got.counts.started, 2256);
	EXPECT_EQ(got.counts.cancelled, 2256);
	EXPECT_EQ(accounted_for(&got), 2256);
}

TEST(an_interrupt_on_another_cpu_stops_them_in_reverse)
{
	const struct kspan_span_rec *inner = NULL;
	struct delivery got = {};
	__u64 sum = 0;
	int run;

	reload_kspan("");
	run = start_run("kspan_test:request", KSPAN_START_STREAM);
	pin_to(1);
	fire("start 0 64");
	fire("complete_on 2 64");
	sum -= stop_and_drain(run, "request", &got).counts.sum_low;

	ASSERT_EQ(got.spans, 64);
	for (int i = 0; i < 64; i++) {
		const struct kspan_span_rec *span = nth_record(&got, KSPAN_REC_SPAN, i);

		EXPECT_EQ(span->value, 63 - i);
		EXPECT_EQ(span->begin_cpu, 1);
		EXPECT_EQ(span->writer.cpu, 2);
		EXPECT_EQ(span->flags,
			  KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_VALUE | KSPAN_SPAN_CROSSED);
		EXPECT_EQ(find_site(&got, span->site)->kind, KSPAN_KIND_TIMER);
		if (inner) {
			EXPECT_LE(span->begin, inner->begin);
			EXPECT_GE(span->begin + span->cycles, inner->begin + inner->cycles);
		}
		inner = span;
		sum += span->cycles;
	}
	EXPECT_EQ(sum, 0);
}

TEST(a_timer_outlives_the_module_that_started_it)
{
	struct result got;
	int fd;

	reload_kspan("enable=kspan_life");
	fd = open_kspan();
	ASSERT_EQ(load_module(LIFE_DRIVER, "start=1"), 0);
	ASSERT_EQ(unload_module("kspan_life"), 0);
	EXPECT_EQ(total_result("orphan").site.in_flight, 1);
	fire("stop 0");
	got = total_result("orphan");
	EXPECT_EQ(got.counts.count, 1);
	EXPECT_EQ(got.site.in_flight, 0);

	/* Once its row is gone, it must not be taken for a pass of the row that replaces it. */
	ASSERT_EQ(load_module(LIFE_DRIVER, "start=1"), 0);
	ASSERT_EQ(unload_module("kspan_life"), 0);
	ASSERT_EQ(send_rule(fd, KSPAN_IOC_RESET, NULL), 0);
	ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
	fire("stop 0");
	got = total_result("orphan");
	EXPECT_EQ(got.counts.count, 0);
	EXPECT_EQ(got.site.in_flight, 0);
}

TEST(a_timer_started_while_off_gives_no_span)
{
	struct result got;
	int run;

	reload_kspan("");
	run = start_run("kspan_test", 0);
	fire("start 0 2");
	close(run);
	fire("start 1 2");
	run = start_run("kspan_test", 0);
	fire("stop 0 3");
	got = run_result(run, "request", 0);

	EXPECT_EQ(got.counts.count, 1);
	EXPECT_EQ(got.site.in_flight, 0);
	EXPECT_EQ(total_result("request").counts.abandoned, 1);
}

TEST(starts_and_ends_add_up_while_the_site_is_switched_and_reset)
{
	static const unsigned long edits[] = { KSPAN_IOC_ENABLE,  KSPAN_IOC_RESET,
					       KSPAN_IOC_DISABLE, KSPAN_IOC_ENABLE,
					       KSPAN_IOC_DISABLE, KSPAN_IOC_RESET };
	__u64 seen = 0;
	int fd;

	reload_kspan("");
	fd = open_kspan();
	for (int i = 0; i < 36; i++) {
		struct result got;

		if (!firing()) {
			fire_on(1, "churn 0 20000");
			fire_on(2, "churn 64 20000");
		}
		ASSERT_EQ(send_rule(fd, edits[i % 6], "kspan_test:request"), 0);
		got = total_result("request");
		ASSERT_LE(got.site.in_flight, 128);
		ASSERT_EQ(got.counts.invalid, 0);
		ASSERT_EQ(accounted_for(&got), got.counts.started);
		seen += got.counts.count;
	}
	reap();
	EXPECT_GT(seen, 0);
	EXPECT_EQ(total_result("request").site.in_flight, 0);
}

TEST_HARNESS_MAIN
