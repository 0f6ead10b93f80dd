// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/u128.h"
#include "seeded.h"

static bool same(struct kspan_u128 a, struct kspan_u128 b)
{
	return a.low == b.low && a.high == b.high;
}

static struct kspan_u128 any_u128(uint64_t *seed)
{
	struct kspan_u128 value = { .low = seeded_u64(seed) };

	value.high = seeded_u64(seed);
	return value;
}

TEST(carries_cross_the_word_boundary)
{
	struct kspan_u128 below = kspan_u128_from(UINT64_MAX), above = { .high = 1 };

	EXPECT_TRUE(same(kspan_u128_add(below, kspan_u128_from(1)), above));
	EXPECT_TRUE(same(kspan_u128_sub(above, kspan_u128_from(1)), below));
	EXPECT_LT(kspan_u128_compare(below, above), 0);
	EXPECT_GT(kspan_u128_compare(above, below), 0);
	EXPECT_EQ(kspan_u128_compare(above, above), 0);
	EXPECT_FALSE(kspan_u128_is_zero(above));
}

TEST(results_that_do_not_fit_saturate)
{
	struct kspan_u128 half = { .high = UINT64_C(1) << 63 };

	EXPECT_TRUE(same(kspan_u128_add(half, half), KSPAN_U128_MAX));
	EXPECT_TRUE(same(kspan_u128_add(KSPAN_U128_MAX, KSPAN_U128_MAX), KSPAN_U128_MAX));
	EXPECT_TRUE(same(kspan_u128_mul(half, 2), KSPAN_U128_MAX));
	EXPECT_TRUE(kspan_u128_is_zero(kspan_u128_sub(half, KSPAN_U128_MAX)));
	EXPECT_EQ(kspan_u128_to_u64(half), UINT64_MAX);
}

TEST(nearest_rounds_a_half_up)
{
	EXPECT_EQ(kspan_u128_div_nearest(kspan_u128_from(14), 10).low, 1);
	EXPECT_EQ(kspan_u128_div_nearest(kspan_u128_from(15), 10).low, 2);
	EXPECT_EQ(kspan_u128_div_nearest(kspan_u128_from(UINT64_MAX / 2), UINT64_MAX).low, 0);
	EXPECT_EQ(kspan_u128_div_nearest(kspan_u128_from(UINT64_MAX - 1), UINT64_MAX).low, 1);
}

TEST(decimal_text_has_every_digit)
{
	char text[KSPAN_U128_TEXT_BYTES];

	EXPECT_STREQ(kspan_u128_format(kspan_u128_from(0), text), "0");
	EXPECT_STREQ(kspan_u128_format((struct kspan_u128){ .high = 1 }, text),
		     "18446744073709551616");
	EXPECT_STREQ(kspan_u128_format(KSPAN_U128_MAX, text),
		     "340282366920938463463374607431768211455");
}

TEST(quotient_and_remainder_rebuild_the_dividend)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_u128 a = any_u128(&seed);
		uint64_t divisor = seeded_nonzero(&seed), rest;
		struct kspan_u128 quotient = kspan_u128_div(a, divisor, &rest);

		ASSERT_LT(rest, divisor);
		ASSERT_TRUE(same(kspan_u128_add(kspan_u128_mul(quotient, divisor),
						kspan_u128_from(rest)), a));
	}
}

#ifdef __SIZEOF_INT128__
static __uint128_t native(struct kspan_u128 a)
{
	return (__uint128_t)a.high << 64 | a.low;
}

TEST(arithmetic_agrees_with_the_compiler)
{
	const __uint128_t max = native(KSPAN_U128_MAX);
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_u128 a = any_u128(&seed), b = any_u128(&seed);
		__uint128_t x = native(a), y = native(b);
		uint64_t word = seeded_nonzero(&seed);

		ASSERT_TRUE(native(kspan_u128_add(a, b)) == (x > max - y ? max : x + y));
		ASSERT_TRUE(native(kspan_u128_sub(a, b)) == (x < y ? 0 : x - y));
		ASSERT_TRUE(native(kspan_u128_product(a.low, word)) == (__uint128_t)a.low * word);
		ASSERT_TRUE(native(kspan_u128_mul(a, word)) == (x > max / word ? max : x * word));
		ASSERT_TRUE(native(kspan_u128_div(a, word, NULL)) == x / word);
		ASSERT_EQ(kspan_u128_compare(a, b), (x > y) - (x < y));
	}
}
#endif

TEST_HARNESS_MAIN
