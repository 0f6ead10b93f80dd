// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/clock.h"
#include "core/duration.h"
#include "seeded.h"

#define GHZ	UINT64_C(1000000000)

static const struct kspan_clock tsc = { .hz = 3 * GHZ };
static const struct kspan_clock crystal = { .hz = 24000000 };
static const struct kspan_clock half_ps = { .hz = 2000 * GHZ };

TEST(cycles_become_the_nearest_picosecond)
{
	EXPECT_EQ(kspan_clock_to_ps(&tsc, 0), 0);
	EXPECT_EQ(kspan_clock_to_ps(&tsc, 3), 1000);
	EXPECT_EQ(kspan_clock_to_ps(&tsc, 20000000), 6666666667);
	EXPECT_EQ(kspan_clock_to_ps(&tsc, 3 * GHZ), KSPAN_PS_PER_S);
	EXPECT_EQ(kspan_clock_to_ps(&crystal, 1), 41667);
}

TEST(a_half_rounds_away_from_zero)
{
	EXPECT_EQ(kspan_clock_offset_ps(&half_ps, 10, 11), 1);
	EXPECT_EQ(kspan_clock_offset_ps(&half_ps, 10, 9), -1);
}

TEST(zero_hertz_is_refused)
{
	struct kspan_info info = { .clock_source = KSPAN_CLOCK_SOURCE_CYCLES };
	struct kspan_clock clock;

	EXPECT_EQ(kspan_clock_from_hz(&clock, 0), -EINVAL);
	EXPECT_EQ(kspan_clock_from_info(&clock, &info), -EINVAL);
}

TEST(the_modules_description_is_kept)
{
	struct kspan_info info = {
		.clock_source = KSPAN_CLOCK_SOURCE_RAW,
		.clock_flags = KSPAN_CLOCK_UNSTABLE,
		.hz = GHZ,
		.step_cycles = 26,
		.floor_cycles = 52,
	};
	struct kspan_clock clock;

	memset(info.clock_name, 'x', sizeof(info.clock_name));
	ASSERT_EQ(kspan_clock_from_info(&clock, &info), 0);
	EXPECT_STREQ(kspan_clock_source_name(&clock), "raw");
	EXPECT_STREQ(clock.name, "xxxxxxxxxxxxxxx");
	EXPECT_EQ(clock.flags, KSPAN_CLOCK_UNSTABLE);
	EXPECT_EQ(clock.hz, GHZ);
	EXPECT_EQ(clock.step_cycles, 26);
	EXPECT_EQ(clock.floor_cycles, 52);
}

TEST(order_is_kept_after_300_days_of_uptime)
{
	uint64_t origin = 3 * GHZ * 86400 * 300;

	EXPECT_EQ(kspan_clock_offset_ps(&tsc, origin, origin - 1), -333);
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, origin, origin), 0);
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, origin, origin + 1), 333);
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, origin, origin + 2), 667);
}

TEST(offsets_survive_the_counter_wrapping)
{
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, UINT64_MAX, 2), 1000);
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, 2, UINT64_MAX), -1000);
}

TEST(results_that_do_not_fit_saturate)
{
	EXPECT_EQ(kspan_clock_to_ps(&tsc, UINT64_MAX), INT64_MAX);
	EXPECT_EQ(kspan_clock_offset_ps(&tsc, INT64_MAX, 0), -INT64_MAX);
	EXPECT_EQ(kspan_clock_mean_ps(&tsc, KSPAN_U128_MAX, 1), INT64_MAX);
	EXPECT_EQ(kspan_u128_compare(kspan_clock_sum_ps(&tsc, KSPAN_U128_MAX), KSPAN_U128_MAX), 0);
	EXPECT_EQ(kspan_clock_to_cycles(&half_ps, INT64_MAX), UINT64_MAX - 1);
	EXPECT_EQ(kspan_clock_to_cycles(&(struct kspan_clock){ .hz = UINT64_MAX }, INT64_MAX),
		  UINT64_MAX);
	EXPECT_EQ(kspan_clock_to_cycles(&tsc, -KSPAN_PS_PER_S), 0);
}

TEST(sums_beyond_64_bits_are_exact)
{
	struct kspan_u128 sum = { .high = 1 };
	char text[KSPAN_U128_TEXT_BYTES];

	EXPECT_STREQ(kspan_u128_format(kspan_clock_sum_ps(&tsc, sum), text),
		     "6148914691236517205333");
	EXPECT_EQ(kspan_clock_mean_ps(&tsc, sum, UINT64_C(1) << 63), 667);
}

TEST(a_mean_is_rounded_once)
{
	/* 1.5 cycles, not 1 or 2. */
	EXPECT_EQ(kspan_clock_mean_ps(&tsc, kspan_u128_from(3), 2), 500);
	/* 333.33 ps, where the rounded sum of 667 ps would give 334. */
	EXPECT_EQ(kspan_clock_mean_ps(&tsc, kspan_u128_from(2), 2), 333);
}

TEST(no_spans_have_no_mean)
{
	EXPECT_EQ(kspan_clock_mean_ps(&tsc, kspan_u128_from(0), 0), -1);
}

TEST(every_conversion_is_within_half_a_picosecond)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_clock clock = { .hz = seeded_nonzero(&seed) };
		uint64_t cycles = seeded_u64(&seed);
		int64_t ps = kspan_clock_to_ps(&clock, cycles);
		struct kspan_u128 truth = kspan_u128_product(cycles, KSPAN_PS_PER_S);
		struct kspan_u128 found = kspan_u128_product((uint64_t)ps, clock.hz);

		ASSERT_LE(kspan_u128_to_u64(kspan_u128_sub(found, truth)), clock.hz / 2);
		if (ps == INT64_MAX)
			continue;
		ASSERT_LE(kspan_u128_to_u64(kspan_u128_sub(truth, found)), (clock.hz - 1) / 2);
		ASSERT_EQ(kspan_u128_compare(kspan_clock_sum_ps(&clock, kspan_u128_from(cycles)),
					     kspan_u128_from((uint64_t)ps)), 0);
	}
}

TEST(cycles_survive_a_round_trip)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_clock clock = { .hz = seeded_u64(&seed) % (1000 * GHZ) + 1 };
		uint64_t cycles = seeded_u64(&seed) % (clock.hz * 86400 * 100);

		ASSERT_EQ(kspan_clock_to_cycles(&clock, kspan_clock_to_ps(&clock, cycles)), cycles);
	}
}

TEST(the_mean_of_equal_spans_is_that_span)
{
	uint64_t seed = seeded_start();

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		struct kspan_clock clock = { .hz = seeded_nonzero(&seed) };
		uint64_t cycles = seeded_u64(&seed), count = seeded_nonzero(&seed);

		ASSERT_EQ(kspan_clock_mean_ps(&clock, kspan_u128_product(cycles, count), count),
			  kspan_clock_to_ps(&clock, cycles));
	}
}

TEST_HARNESS_MAIN
