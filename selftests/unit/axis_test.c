// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"
#include "source/axis.h"

#define SECOND UINT64_C(1000000000)

static struct kspan_axis axis;

static void begin(uint64_t cycles)
{
	kspan_axis_init(&axis, &(struct kspan_clock){ .hz = 3 * SECOND },
			&(struct kspan_anchor){ .cycles = cycles, .monotonic_ns = 10 * SECOND });
}

TEST(with_one_anchor_it_goes_by_the_frequency_either_way)
{
	begin(UINT64_MAX);
	EXPECT_EQ(kspan_axis_cycles(&axis, 10 * SECOND + 100), 299);
	EXPECT_EQ(kspan_axis_cycles(&axis, 9 * SECOND), UINT64_MAX - 3 * SECOND);
}

TEST(a_steered_clock_is_followed_between_anchors)
{
	uint64_t cycles = 0;

	begin(0);
	for (uint64_t second = 11; second < 1000; second++) {
		cycles += second % 2 ? 2 * SECOND : 4 * SECOND;
		kspan_axis_add(&axis, &(struct kspan_anchor){ cycles, second * SECOND, 0, 0 });
	}
	EXPECT_EQ(kspan_axis_cycles(&axis, 999 * SECOND - 10), cycles - 20);
	EXPECT_EQ(kspan_axis_cycles(&axis, 998 * SECOND - 10), cycles - 2 * SECOND - 40);
}

TEST_HARNESS_MAIN
