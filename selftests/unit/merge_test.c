// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "seeded.h"
#include "source/capture/merge.h"

#define CPUS	5
#define SPANS	20000

struct seen {
	uint64_t count;
	uint64_t out_of_turn;
};

/* Span N ends at N. */
static int take(void *self, const struct kspan_event *events, size_t len)
{
	struct seen *seen = self;

	for (size_t i = 0; i < len; i++)
		seen->out_of_turn += kspan_span_end(&events[i].span) != ++seen->count;
	return 0;
}

TEST(batches_that_mix_cpus_come_out_in_order_and_up_to_the_mark)
{
	static struct kspan_event events[SPANS];
	static uint16_t cpu_of[SPANS];
	uint64_t seed = seeded_start(), mark = SPANS / 2;
	struct seen seen = { 0 };
	struct kspan_merge merge = { .take = take, .self = &seen };
	size_t len = 0;

	/* A CPU has a few spans in a row, and the module delivers one CPU after another. */
	for (size_t i = 1; i < SPANS; i++)
		cpu_of[i] = seeded_next(&seed) % 3 ? cpu_of[i - 1] : seeded_next(&seed) % CPUS;
	for (uint16_t cpu = 0; cpu < CPUS; cpu++)
		for (size_t i = 0; i < SPANS; i++)
			if (cpu_of[i] == cpu)
				events[len++] = (struct kspan_event){
					.type = KSPAN_EVENT_SPAN,
					.span = { .begin = i, .extent = 1, .writer.cpu = cpu,
						  .flags = KSPAN_SPAN_BEGIN_CPU },
				};

	for (size_t done = 0; done < SPANS; done += 250)
		ASSERT_EQ(kspan_merge_push(&merge, events + done, 250), 0);
	ASSERT_EQ(kspan_merge_release(&merge, &mark), 0);
	EXPECT_EQ(seen.count, mark);
	ASSERT_EQ(kspan_merge_release(&merge, NULL), 0);
	EXPECT_EQ(seen.count, SPANS);
	EXPECT_EQ(seen.out_of_turn, 0);
	kspan_merge_destroy(&merge);
}

TEST_HARNESS_MAIN
