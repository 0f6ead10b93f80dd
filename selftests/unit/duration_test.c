// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/duration.h"
#include "seeded.h"

/* The duration, or the error negated. */
static int64_t parsed(const char *text)
{
	int64_t ps = 0;
	enum kspan_duration_error error = kspan_duration_parse(text, &ps);

	return error ? -(int64_t)error : ps;
}

static const char *shown(int64_t ps)
{
	static char text[KSPAN_DURATION_TEXT_BYTES];

	return kspan_duration_format(ps, text);
}

TEST(every_spelling_gives_the_same_duration)
{
	static const char *const spellings[] = {
		"1.5ms", "1.5 ms", " 1.5\tms ", "+1.5ms", "1.5MS", "1500us", "1500.us",
		"1500\xc2\xb5s", "1500 \xce\xbcS", "1500000ns", "1500000000ps", ".0015s",
		"0.000025m", "0.000025 MIN", "00000000000000000000000000000000000000000001.50ms",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		EXPECT_EQ(parsed(spellings[i]), 1500 * KSPAN_PS_PER_US)
			TH_LOG("for '%s'", spellings[i]);
	}
	EXPECT_EQ(parsed("2h"), 7200 * KSPAN_PS_PER_S);
	EXPECT_EQ(parsed("0s"), 0);
}

TEST(parsing_rounds_to_the_nearest_picosecond)
{
	EXPECT_EQ(parsed("0.49999999999999999999999999999999999999999999ps"), 0);
	EXPECT_EQ(parsed("0.5ps"), 1);
	EXPECT_EQ(parsed("0.33333333333333333333333333h"), 1200 * KSPAN_PS_PER_S);
	EXPECT_EQ(parsed("9223372.036854775807s"), INT64_MAX);
}

TEST(each_mistake_has_its_own_error)
{
	EXPECT_EQ(parsed(""), -KSPAN_DURATION_NO_NUMBER);
	EXPECT_EQ(parsed(".ms"), -KSPAN_DURATION_NO_NUMBER);
	EXPECT_EQ(parsed("inf"), -KSPAN_DURATION_NO_NUMBER);
	EXPECT_EQ(parsed("15"), -KSPAN_DURATION_NO_UNIT);
	EXPECT_EQ(parsed("1.5 "), -KSPAN_DURATION_NO_UNIT);
	EXPECT_EQ(parsed("15 days"), -KSPAN_DURATION_BAD_UNIT);
	EXPECT_EQ(parsed("1m30s"), -KSPAN_DURATION_BAD_UNIT);
	EXPECT_EQ(parsed("1e3ms"), -KSPAN_DURATION_BAD_UNIT);
	EXPECT_EQ(parsed("1.2.3s"), -KSPAN_DURATION_BAD_UNIT);
	EXPECT_EQ(parsed("1\xc2"), -KSPAN_DURATION_BAD_UNIT);
	EXPECT_EQ(parsed("1,5ms"), -KSPAN_DURATION_COMMA);
	EXPECT_EQ(parsed("-1ms"), -KSPAN_DURATION_NEGATIVE);
	EXPECT_EQ(parsed("9223372.0368547758075s"), -KSPAN_DURATION_TOO_LONG);
	EXPECT_EQ(parsed("340282366920938463463374607431768211457ps"), -KSPAN_DURATION_TOO_LONG);
}

TEST(each_error_names_a_remedy)
{
	for (int error = KSPAN_DURATION_NO_NUMBER; error <= KSPAN_DURATION_TOO_LONG; error++)
		EXPECT_NE(strstr(kspan_duration_strerror(error), "; "), NULL);
	EXPECT_NE(strstr(kspan_duration_strerror(KSPAN_DURATION_TOO_LONG), "2562h"), NULL);
	EXPECT_GT(parsed("2562h"), 0);
	EXPECT_EQ(parsed("2563h"), -KSPAN_DURATION_TOO_LONG);
}

TEST(text_has_three_significant_figures)
{
	EXPECT_STREQ(shown(0), "0 ps");
	EXPECT_STREQ(shown(999), "999 ps");
	EXPECT_STREQ(shown(1000), "1.00 ns");
	EXPECT_STREQ(shown(3214999), "3.21 us");
	EXPECT_STREQ(shown(3215000), "3.22 us");
	EXPECT_STREQ(shown(41667000), "41.7 us");
	EXPECT_STREQ(shown(573 * KSPAN_PS_PER_MS), "573 ms");
	EXPECT_STREQ(shown(-1840 * KSPAN_PS_PER_US), "-1.84 ms");
}

TEST(rounding_up_carries_into_the_next_unit)
{
	EXPECT_STREQ(shown(9995), "10.0 ns");
	EXPECT_STREQ(shown(999499), "999 ns");
	EXPECT_STREQ(shown(999500), "1.00 us");
	EXPECT_STREQ(shown(999500 * KSPAN_PS_PER_MS - 1), "999 s");
	EXPECT_STREQ(shown(999500 * KSPAN_PS_PER_MS), "1000 s");
}

TEST(the_longest_durations_fit_their_text)
{
	char text[KSPAN_DURATION_TEXT_BYTES];

	EXPECT_STREQ(shown(INT64_MIN), "-9223372 s");
	EXPECT_STREQ(kspan_duration_format_u128(KSPAN_U128_MAX, text),
		     "340282366920938463463374607 s");
}

TEST(text_reads_back_to_within_half_a_percent)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		int64_t ps = (int64_t)(seeded_u64(&seed) >> 1);

		ASSERT_LE(llabs(parsed(shown(ps)) - ps), ps / 200);
	}
}

TEST_HARNESS_MAIN
