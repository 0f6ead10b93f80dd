// SPDX-License-Identifier: GPL-2.0
/* The stream's filters, and what a span says about itself. */
#include "client.h"
#include "guest.h"
#include "harness.h"

static int start_stream(const char *selector, __u64 min_cycles, __u32 sample, __u32 flags)
{
	reload_kspan("");
	return start_filtered(selector, 0,
			      (struct kspan_start_req){ .flags = KSPAN_START_STREAM | flags,
							.min_cycles = min_cycles,
							.sample = sample });
}

/* The frames of a span's stack, which must come before it, with a newline after each. */
static const char *stack_of(const struct delivery *got, int nth)
{
	const struct kspan_span_rec *span = nth_record(got, KSPAN_REC_SPAN, nth);
	static char text[KSPAN_MAX_FRAMES * KSPAN_NAME_BYTES + 1];
	char *end = text;

	for_each_record(record, got->records, (const char *)span - got->records) {
		const struct kspan_stack_rec *stack = (const void *)record;

		if (record->type != KSPAN_REC_STACK || stack->id != span->stack)
			continue;
		for (int i = 0; i < stack->nr_frames; i++)
			end += sprintf(end, "%s\n",
				       string_at(stack, stack->frames_at + (end - text)));
	}
	*end = '\0';
	return text;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static void find_three_outliers(struct __test_metadata *_metadata, __u32 flags)
{
	int run = start_stream("kspan_test:between", 5000, 0, flags);
	struct delivery got = {};
	struct result result;

	fire("between 4999 5000");
	fire("between 5000 3");
	fire("between 100 5000");
	result = stop_and_drain(run, "between", &got);

	EXPECT_EQ(result.counts.count, 10003);
	EXPECT_EQ(result.counts.filtered, 10000);
	ASSERT_EQ(got.spans, 3);
	for (int i = 0; i < 3; i++) {
		const char *stack = stack_of(&got, i);

		EXPECT_EQ(starts_with(stack, "between+0x"), !!flags);
		EXPECT_EQ(!strstr(stack, " [kspan_test]\ntest_write+0x"), !flags);
		EXPECT_EQ(!strstr(stack, "\nvfs_write+0x"), !flags);
	}
}

TEST(a_threshold_streams_only_the_slow_spans)
{
	find_three_outliers(_metadata, 0);
}

TEST(each_can_carry_its_callers_stack)
{
	find_three_outliers(_metadata, KSPAN_START_STACKS);
}

TEST(a_stack_is_right_after_its_driver_is_replaced)
{
	int run = start_stream("kspan_life:*it", 0, 0, KSPAN_START_STACKS);
	struct delivery got = {};

	pin_to(0);
	ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
	ASSERT_EQ(unload_module("kspan_life"), 0);
	ASSERT_EQ(load_module(REBUILT_DRIVER, ""), 0);
	stop_and_drain(run, "init", &got);

	/* The loader knows these functions by a second name too. */
	ASSERT_EQ(got.spans, 3);
	EXPECT_TRUE(starts_with(stack_of(&got, 0), "life_init+") ||
		    starts_with(stack_of(&got, 0), "init_module+"));
	EXPECT_TRUE(starts_with(stack_of(&got, 1), "life_exit+") ||
		    starts_with(stack_of(&got, 1), "cleanup_module+"));
	for (int i = 0; i < 3; i++)
		EXPECT_NE(strstr(stack_of(&got, i), " [kspan_life]\n"), NULL);
}

TEST(sampling_is_fair_to_a_pattern_of_the_same_period)
{
	int run = start_stream("kspan_test:periodic", 0, 8, 0);
	struct delivery got = {};
	struct result result;
	int seen[8] = {};

	fire("periodic 8 160000");
	result = stop_and_drain(run, "periodic", &got);

	EXPECT_EQ(result.counts.count, 160000);
	EXPECT_EQ(result.counts.sum_low, 20000 * 28);
	EXPECT_EQ(got.spans + result.counts.filtered, 160000);
	for_each_record(record, got.records, got.bytes)
		if (record->type == KSPAN_REC_SPAN)
			seen[((const struct kspan_span_rec *)record)->cycles]++;
	/* Each is 2,500, give or take 47. Chance passes eight times that once in 10^14. */
	for (int i = 0; i < 8; i++)
		EXPECT_LT(abs(seen[i] - 2500), 8 * 47);
}

static __u32 switch_flags(const struct delivery *got, int nth)
{
	const struct kspan_span_rec *span = nth_record(got, KSPAN_REC_SPAN, nth);

	return span->flags & (KSPAN_SPAN_ONE_THREAD | KSPAN_SPAN_SLEPT | KSPAN_SPAN_PREEMPTED);
}

TEST(a_span_says_whether_it_slept_or_was_preempted)
{
	int run = start_stream("kspan_test", 0, 0, 0);
	struct delivery got = {};
	pid_t rival;

	pin_to(1);
	fire("sleep 1");
	fire("between 1");
	fire("start 0");
	fire("nap");
	fire("stop 0");
	rival = fork();
	while (!rival)
		;
	fire("preempted");
	kill(rival, SIGKILL);
	waitpid(rival, NULL, 0);
	stop_and_drain(run, "sleep", &got);

	ASSERT_EQ(got.spans, 4);
	EXPECT_TRUE(switch_flags(&got, 0) & KSPAN_SPAN_SLEPT);
	EXPECT_EQ(switch_flags(&got, 1), 0);
	EXPECT_TRUE(switch_flags(&got, 2) & KSPAN_SPAN_SLEPT);
	EXPECT_EQ(switch_flags(&got, 3), KSPAN_SPAN_ONE_THREAD | KSPAN_SPAN_PREEMPTED);
}

TEST(a_value_is_evaluated_only_while_its_timer_runs)
{
	int run = start_stream("kspan_test:valued", 0, 0, 0);
	const struct kspan_span_rec *span;
	struct delivery got = {};

	fire("valued %llu", -2ULL);
	stop_and_drain(run, "valued", &got);
	fire("valued 1");

	span = nth_record(&got, KSPAN_REC_SPAN, 0);
	EXPECT_TRUE(span->flags & KSPAN_SPAN_VALUE);
	EXPECT_EQ(span->value, -2ULL);
	EXPECT_EQ(driver_count("evaluations"), 1);
}

TEST(laps_make_one_span_and_none_make_none)
{
	int run = start_stream("kspan_test:laps", 0, 0, 0);
	const struct kspan_span_rec *span;
	struct delivery got = {};
	struct result result;

	fire("laps 0");
	fire("laps 10 100");
	result = stop_and_drain(run, "laps", &got);

	ASSERT_EQ(got.spans, 1);
	span = nth_record(&got, KSPAN_REC_SPAN, 0);
	EXPECT_EQ(span->laps, 10);
	EXPECT_GT(span->extent, span->cycles);
	EXPECT_EQ(result.counts.count, 1);
	EXPECT_EQ(result.counts.laps, 10);
	EXPECT_EQ(result.counts.sum_low, span->cycles);
}

TEST_HARNESS_MAIN
