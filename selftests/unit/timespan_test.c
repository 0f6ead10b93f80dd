// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/timespan.h"
#include "seeded.h"

/* Small timespans lie within this of 0, so that a word can hold their times as a set. */
#define REACH_PS	8

static struct kspan_timespan ends(int64_t begin, int64_t end)
{
	return kspan_timespan_from_ends(begin, end);
}

static const char *shown(struct kspan_timespan span)
{
	static char text[KSPAN_TIMESPAN_TEXT_BYTES];

	return kspan_timespan_format(span, text);
}

static struct kspan_timespan any_small(uint64_t *seed, uint32_t *times)
{
	int begin = (int)(seeded_next(seed) % REACH_PS) - REACH_PS / 2;
	int end = begin + (int)(seeded_next(seed) % (REACH_PS - 2)) - 1;

	*times = 0;
	for (int at = begin; at <= end; at++)
		*times |= 1U << (at + REACH_PS);
	return ends(begin, end);
}

static int64_t any_time(uint64_t *seed)
{
	int64_t time = (int64_t)(seeded_u64(seed) >> 1);

	return seeded_next(seed) % 2 ? time : -time - 1;
}

static struct kspan_timespan any_large(uint64_t *seed)
{
	int64_t begin = any_time(seed);

	return ends(begin, any_time(seed));
}

TEST(every_constructor_gives_the_same_timespan)
{
	struct kspan_timespan span = kspan_timespan_from_ms(-1, 3);

	EXPECT_TRUE(kspan_timespan_equal(span, ends(-1000000000, 3000000000)));
	EXPECT_TRUE(kspan_timespan_equal(span, kspan_timespan_make(-1000000000, 4000000000)));
	EXPECT_EQ(kspan_timespan_begin(span), -1000000000);
	EXPECT_EQ(kspan_timespan_middle(span), 1000000000);
	EXPECT_EQ(kspan_timespan_end(span), 3000000000);
	EXPECT_EQ(kspan_timespan_duration(span), 4000000000);
}

TEST(the_middle_rounds_towards_the_begin)
{
	EXPECT_EQ(kspan_timespan_middle(ends(2, 5)), 3);
	EXPECT_EQ(kspan_timespan_middle(ends(-5, -2)), -4);
	EXPECT_EQ(kspan_timespan_middle(ends(INT64_MAX - 2, INT64_MAX)), INT64_MAX - 1);
}

TEST(an_instant_is_not_empty)
{
	EXPECT_TRUE(kspan_timespan_is_instant(kspan_timespan_instant(0)));
	EXPECT_FALSE(kspan_timespan_is_empty(kspan_timespan_instant(0)));
	EXPECT_FALSE(kspan_timespan_is_instant(KSPAN_TIMESPAN_EMPTY));
	EXPECT_FALSE(kspan_timespan_is_instant(ends(0, 1)));
}

TEST(ends_in_the_wrong_order_give_the_empty_timespan)
{
	EXPECT_TRUE(kspan_timespan_equal(ends(5, 1), KSPAN_TIMESPAN_EMPTY));
	EXPECT_TRUE(kspan_timespan_equal(kspan_timespan_make(5, -4), KSPAN_TIMESPAN_EMPTY));
	EXPECT_TRUE(kspan_timespan_is_empty(kspan_timespan_from_ms(INT64_MAX, INT64_MAX - 1)));
	EXPECT_EQ(kspan_timespan_duration(KSPAN_TIMESPAN_EMPTY), 0);
	EXPECT_EQ(kspan_timespan_end(KSPAN_TIMESPAN_EMPTY), 0);
}

TEST(end_points_count)
{
	EXPECT_TRUE(kspan_timespan_overlaps(ends(0, 5), ends(5, 9)));
	EXPECT_FALSE(kspan_timespan_overlaps(ends(0, 5), ends(6, 9)));
	EXPECT_EQ(kspan_timespan_overlapped_duration(ends(0, 5), ends(5, 9)), 0);
	EXPECT_EQ(kspan_timespan_overlapped_duration(ends(0, 7), ends(5, 9)), 2);
	EXPECT_TRUE(kspan_timespan_includes(ends(0, 5), ends(0, 5)));
	EXPECT_TRUE(kspan_timespan_includes_time(ends(0, 5), 5));
	EXPECT_FALSE(kspan_timespan_includes_time(ends(0, 5), 6));
}

TEST(a_timespan_too_long_is_cut_short_at_its_end)
{
	EXPECT_EQ(kspan_timespan_end(kspan_timespan_make(INT64_MAX - 1, 5)), INT64_MAX);
	EXPECT_EQ(kspan_timespan_end(ends(INT64_MIN, INT64_MAX)), -1);
	EXPECT_EQ(kspan_timespan_end(kspan_timespan_from_ms(1, INT64_MAX)), INT64_MAX);
	EXPECT_EQ(kspan_timespan_begin(kspan_timespan_from_ms(INT64_MIN, 0)), INT64_MIN);
}

TEST(order_by_begin_puts_the_outer_first)
{
	EXPECT_LT(kspan_timespan_compare_begin(ends(0, 1), ends(1, 9)), 0);
	EXPECT_LT(kspan_timespan_compare_begin(ends(1, 9), ends(1, 2)), 0);
	EXPECT_LT(kspan_timespan_compare_begin(KSPAN_TIMESPAN_EMPTY, ends(-9, -9)), 0);
}

TEST(order_by_duration_puts_the_shorter_first)
{
	EXPECT_LT(kspan_timespan_compare_duration(ends(8, 9), ends(0, 2)), 0);
	EXPECT_LT(kspan_timespan_compare_duration(ends(0, 1), ends(8, 9)), 0);
	EXPECT_LT(kspan_timespan_compare_duration(KSPAN_TIMESPAN_EMPTY, ends(-9, -9)), 0);
}

TEST(text_gives_both_ends)
{
	EXPECT_STREQ(shown(ends(-3, 12)), "[-3, 12]");
	EXPECT_STREQ(shown(KSPAN_TIMESPAN_EMPTY), "[]");
	EXPECT_STREQ(shown(kspan_timespan_instant(INT64_MIN)),
		     "[-9223372036854775808, -9223372036854775808]");
}

TEST(timespans_behave_as_sets_of_times)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		uint32_t in_a, in_b;
		struct kspan_timespan a = any_small(&seed, &in_a), b = any_small(&seed, &in_b);
		int shared = __builtin_popcount(in_a & in_b);
		int at = i % (2 * REACH_PS) - REACH_PS;
		struct kspan_timespan hull = KSPAN_TIMESPAN_EMPTY;

		if (in_a | in_b)
			hull = ends(__builtin_ctz(in_a | in_b) - REACH_PS,
				    31 - __builtin_clz(in_a | in_b) - REACH_PS);

		ASSERT_EQ(kspan_timespan_is_empty(a), !in_a);
		ASSERT_EQ(kspan_timespan_equal(a, b), in_a == in_b);
		ASSERT_EQ(kspan_timespan_overlaps(a, b), shared > 0);
		ASSERT_EQ(kspan_timespan_overlapped_duration(a, b), shared ? shared - 1 : 0);
		ASSERT_EQ(kspan_timespan_includes(a, b), !(in_b & ~in_a));
		ASSERT_EQ(kspan_timespan_includes_time(a, at), in_a >> (at + REACH_PS) & 1);
		ASSERT_TRUE(kspan_timespan_equal(kspan_timespan_expand(a, b), hull));
	}
}

TEST(both_orders_are_total)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		int (*order)(struct kspan_timespan a, struct kspan_timespan b) =
			i % 2 ? kspan_timespan_compare_begin : kspan_timespan_compare_duration;
		uint32_t times;
		struct kspan_timespan a = any_small(&seed, &times), b = any_small(&seed, &times);
		struct kspan_timespan c = any_small(&seed, &times);

		ASSERT_EQ(order(a, b), -order(b, a));
		ASSERT_EQ(order(a, b) == 0, kspan_timespan_equal(a, b));
		ASSERT_TRUE(order(a, b) > 0 || order(b, c) > 0 || order(a, c) <= 0);
	}
}

TEST(laws_hold_out_to_the_limits_of_64_bits)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_timespan a = any_large(&seed), b = any_large(&seed);
		struct kspan_timespan hull = kspan_timespan_expand(a, b);
		int64_t shared_ps = kspan_timespan_overlapped_duration(a, b);

		ASSERT_TRUE(kspan_timespan_equal(hull, kspan_timespan_expand(b, a)));
		ASSERT_TRUE(kspan_timespan_includes(hull, a) || hull.duration == INT64_MAX);
		ASSERT_EQ(shared_ps, kspan_timespan_overlapped_duration(b, a));
		ASSERT_LE(shared_ps, kspan_timespan_duration(a));
		ASSERT_NE(kspan_timespan_includes_time(a, kspan_timespan_middle(a)),
			  kspan_timespan_is_empty(a));
	}
}

TEST_HARNESS_MAIN
