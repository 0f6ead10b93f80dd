// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "seeded.h"
#include "source/capture/window.h"

#define SPANS 500000

struct seen {
	uint64_t first;
	uint64_t count;
	uint64_t out_of_turn;
};

static int take(void *self, const struct kspan_event *events, size_t len)
{
	struct seen *seen = self;

	for (size_t i = 0; i < len; i++) {
		if (!seen->count)
			seen->first = kspan_span_end(&events[i].span);
		seen->out_of_turn += kspan_span_end(&events[i].span) != seen->first + seen->count++;
	}
	return 0;
}

/* Span N ends at N, and has a value that does not compress. No MARK ever comes. */
static struct kspan_window *fill(size_t most_bytes)
{
	struct kspan_window *window = kspan_window_open(&(struct kspan_run_info){ 0 }, most_bytes);
	struct kspan_event event = { KSPAN_EVENT_SPAN };
	uint64_t seed = seeded_start();

	event.span.flags = KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_VALUE;
	for (event.span.begin = 1; event.span.begin <= SPANS; event.span.begin++) {
		event.span.value = seeded_next(&seed);
		kspan_window_add(window, &event);
	}
	kspan_window_finish(window);
	return window;
}

TEST(a_replay_has_exactly_what_lies_between_its_bounds)
{
	struct kspan_window *window = fill(SIZE_MAX);
	struct seen seen = { 0 };

	kspan_window_forget(window, 300000);
	EXPECT_LE(kspan_window_begin(window), 300000);
	EXPECT_GT(kspan_window_begin(window), 290000);
	EXPECT_EQ(kspan_window_replay(window, 300000, SPANS - 1, take, &seen), 0);
	EXPECT_EQ(seen.first, 300000);
	EXPECT_EQ(seen.count, SPANS - 300000);
	EXPECT_EQ(seen.out_of_turn, 0);
	kspan_window_close(window);
}

TEST(at_its_limit_it_keeps_the_newest_and_says_from_when)
{
	struct kspan_window *window = fill(1 << 20);
	struct seen seen = { 0 };

	EXPECT_EQ(kspan_window_replay(window, 0, SPANS, take, &seen), 0);
	EXPECT_EQ(seen.first, kspan_window_begin(window));
	EXPECT_EQ(seen.first + seen.count, SPANS + 1);
	EXPECT_EQ(seen.out_of_turn, 0);
	EXPECT_LT(seen.count, (1 << 20) / sizeof(uint64_t) + 8192);
	EXPECT_GT(seen.count, (1 << 20) / 20);
	kspan_window_close(window);
}

TEST_HARNESS_MAIN
