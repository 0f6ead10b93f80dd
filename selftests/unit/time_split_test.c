// SPDX-License-Identifier: GPL-2.0
/* The join, on a span of thread 7 from 100 to 1100. */
#include "analysis/time_split.h"
#include "kselftest_harness.h"

#define SCHED(what, when, ...) { .kind = KSPAN_SCHED_##what, .at = when, __VA_ARGS__ }

static struct kspan_time_split why;

static const struct kspan_span task_span = {
	.begin = 100, .cycles = 1000, .extent = 1000, .writer = { .tid = 7, .cpu = 1 },
	.flags = KSPAN_SPAN_BEGIN_CPU,
};

/* Gives the shares as text, in their order. */
static const char *join(struct kspan_span span, const struct kspan_sched *events, size_t len)
{
	struct kspan_event event = { .type = KSPAN_EVENT_SCHED };
	static char text[128];
	int at = 0;

	kspan_time_split_clear(&why);
	for (size_t i = 0; i < len; i++) {
		event.sched = events[i];
		kspan_time_split_learn(&why, &event);
	}
	kspan_time_split_pick(&why, &span);
	kspan_time_split_begin(&why, why.origin, false);
	for (size_t i = 0; i < len; i++) {
		event.sched = events[i];
		kspan_time_split_follow(&why, &event);
	}
	kspan_time_split_finish(&why);
	for (int share = 0; share < KSPAN_NR_SHARES; share++)
		at += sprintf(text + at, " %d", (int)why.spans->cycles[share]);
	return text + 1;
}

#define JOIN(span, events) join(span, events, ARRAY_SIZE(events))

TEST(every_cycle_goes_to_one_share_and_its_cause)
{
	static const struct kspan_sched events[] = {
		SCHED(PREEMPT, 50, .tid = 9, .other = 7),
		SCHED(SOFTIRQ, 110, .tid = 7, .name = "NET_RX"),
		SCHED(HARDIRQ, 120, .tid = 7, .name = "eth0"),
		SCHED(HARDIRQ_END, 125, .tid = 7),
		SCHED(SOFTIRQ_END, 140, .tid = 7),
		SCHED(HARDIRQ, 150, .tid = 8, .name = "another's"),
		SCHED(SLEEP, 200, .tid = 7, .other = 9, .stack = 3),
		SCHED(WAKE, 700, .tid = 7, .other = 12, .name = "waker"),
		SCHED(SLEEP, 710, .tid = 9, .other = 7, .cpu = 1),
		SCHED(PREEMPT, 800, .tid = 7, .other = 13, .name = "rt"),
		SCHED(SLEEP, 900, .tid = 13, .other = 7),
		SCHED(SLEEP, 1200, .tid = 7),
	};
	const struct kspan_cause *causes;

	EXPECT_STREQ(JOIN(task_span, events), "360 500 110 5 25 0 0");
	causes = why.spans->causes.items;
	EXPECT_STREQ(causes[0].name, "waker");
	EXPECT_EQ(causes[0].stack, 3);
	EXPECT_EQ(causes[1].tid, 13);
	EXPECT_STREQ(causes[2].name, "NET_RX");
}

TEST(one_stack_under_two_ids_is_one_cause)
{
	struct kspan_causes causes = { 0 };
	struct kspan_stack_cache stacks = { 0 };

	for (uint32_t id = 1; id <= 3; id++) {
		const struct kspan_stack stack = { id, id == 2 ? "g" : "f", 2, 1 };
		const struct kspan_cause cause = { .cycles = id == 2 ? 15 : 10, .stack = id };

		ASSERT_EQ(kspan_stack_cache_add(&stacks, &stack), 0);
		ASSERT_EQ(kspan_causes_add(&causes, &cause, &stacks), 0);
	}
	kspan_causes_rank(&causes, &stacks);
	ASSERT_EQ(causes.len, 2);
	EXPECT_EQ(causes.items[0].cycles, 20);
	EXPECT_EQ(causes.items[1].stack, 2);
	kspan_causes_clear(&causes);
	kspan_stack_cache_clear(&stacks);
}

TEST(what_lies_around_a_gap_is_unknown)
{
	static const struct kspan_sched events[] = {
		SCHED(SLEEP, 200, .tid = 7),
		SCHED(GAP, 400, .cycles = 100),
		SCHED(PREEMPT, 900, .tid = 9, .other = 7),
	};

	EXPECT_STREQ(JOIN(task_span, events), "300 0 0 0 0 0 700");
}

TEST(a_gap_on_another_cpu_hides_only_a_thread_that_may_have_been_there)
{
	struct kspan_sched events[] = {
		SCHED(SLEEP, 200, .tid = 7),
		SCHED(WAKE, 500, .tid = 7, .follows_on = true),
		SCHED(PREEMPT, 600, .tid = 9, .other = 7, .cpu = 1, .follows_on = true),
		SCHED(CPU_GAP, 2000, .cycles = 2000, .cpu = 2),
	};

	EXPECT_STREQ(JOIN(task_span, events), "600 300 100 0 0 0 0");
	events[2].follows_on = false;
	EXPECT_STREQ(JOIN(task_span, events), "600 300 0 0 0 0 100");
	events[3].cpu = 1;
	EXPECT_STREQ(JOIN(task_span, events), "100 300 0 0 0 0 600");
}

TEST(a_spin_counts_for_its_own_context)
{
	static const struct kspan_sched events[] = {
		SCHED(SPIN, 200, .tid = 7, .stack = 3),
		SCHED(HARDIRQ, 300, .tid = 7),
		SCHED(SPIN, 310, .tid = 7, .context = KSPAN_CONTEXT_HARDIRQ),
		SCHED(SPIN_END, 330, .tid = 7, .context = KSPAN_CONTEXT_HARDIRQ),
		SCHED(HARDIRQ_END, 350, .tid = 7),
		SCHED(SPIN_END, 600, .tid = 7),
	};
	struct kspan_span span = task_span;

	EXPECT_STREQ(JOIN(span, events), "600 0 0 50 0 350 0");
	EXPECT_EQ(why.spans->causes.items[0].stack, 3);
	span.writer.context = KSPAN_CONTEXT_HARDIRQ;
	EXPECT_STREQ(JOIN(span, events), "980 0 0 0 0 20 0");
}

TEST(a_request_that_crossed_contexts_is_split_as_its_submitter_if_that_is_a_task)
{
	static const struct kspan_sched events[] = {
		SCHED(SLEEP, 200, .tid = 7),
		SCHED(SLEEP, 700, .tid = 8),
	};
	struct kspan_span span = task_span;

	span.flags |= KSPAN_SPAN_CROSSED;
	EXPECT_STREQ(JOIN(span, events), "0 0 0 0 0 0 1000");
	EXPECT_NE(why.spans->unexplained, NULL);

	span.flags |= KSPAN_SPAN_SUBMITTED;
	span.submitter = span.writer;
	span.writer.tid = 8;
	span.writer.context = KSPAN_CONTEXT_HARDIRQ;
	EXPECT_STREQ(JOIN(span, events), "100 900 0 0 0 0 0");

	span.submitter.context = KSPAN_CONTEXT_SOFTIRQ;
	EXPECT_STREQ(JOIN(span, events), "0 0 0 0 0 0 1000");
}

TEST(idle_tasks_are_told_apart_by_cpu)
{
	static const struct kspan_sched events[] = {
		SCHED(HARDIRQ, 200, .cpu = 0), SCHED(HARDIRQ, 300, .cpu = 1),
		SCHED(HARDIRQ_END, 310, .cpu = 1), SCHED(HARDIRQ_END, 900, .cpu = 0),
	};
	struct kspan_span span = task_span;

	span.writer.tid = 0;
	span.writer.context = KSPAN_CONTEXT_SOFTIRQ;
	EXPECT_STREQ(JOIN(span, events), "990 0 0 10 0 0 0");
}

TEST(the_picoseconds_add_up_though_each_is_rounded)
{
	const struct kspan_explained span = { .cycles = { 1, 1, 1, 1, 1, 1 } };
	const struct kspan_clock clock = { .hz = 3000000000 };
	int64_t sum = 0;

	for (int share = 0; share < KSPAN_NR_SHARES; share++)
		sum += kspan_explained_ps(&span, share, &clock);
	EXPECT_EQ(sum, 2000);
}

TEST_HARNESS_MAIN
