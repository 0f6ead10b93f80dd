// SPDX-License-Identifier: GPL-2.0
#include "analysis/overlaps.h"
#include "kselftest_harness.h"
#include "seeded.h"

struct slice {
	int64_t begin, end;
	bool nests;
};

/* Returns how many are taken off the track. */
static size_t sort_out(struct slice *slices, size_t len)
{
	struct kspan_overlaps overlaps = { 0 };
	size_t taken_off = 0;

	for (size_t i = len; i--;)
		if (kspan_overlaps_add(&overlaps, 1,
				       kspan_timespan_from_ends(slices[i].begin, slices[i].end)))
			abort();
	for (size_t i = 0; i < len; i++) {
		slices[i].nests = kspan_overlaps_next_nests(&overlaps);
		taken_off += !slices[i].nests;
	}
	kspan_overlaps_clear(&overlaps);
	return taken_off;
}

TEST(no_two_that_are_left_partly_overlap)
{
	uint64_t state = seeded_start();

	for (int round = 0; round < 2000; round++) {
		struct slice slices[40];
		int64_t now = 0;

		/* In every other round, the ends are out of order too. */
		for (size_t i = 0; i < ARRAY_SIZE(slices); i++) {
			now += (int64_t)(seeded_next(&state) % 8) - round % 2 * 2;
			slices[i].end = now;
			slices[i].begin = now - (int64_t)(seeded_next(&state) % (i % 5 ? 4 : 60));
		}
		sort_out(slices, ARRAY_SIZE(slices));
		for (struct slice *a = slices; a < slices + ARRAY_SIZE(slices); a++)
			for (struct slice *b = slices; b < slices + ARRAY_SIZE(slices); b++)
				ASSERT_FALSE(a->nests && b->nests && a->begin < b->begin &&
					     b->begin < a->end && a->end < b->end);
	}
}

TEST(a_parent_of_many_stays_unless_it_cuts_one)
{
	static struct slice slices[1001];

	for (int64_t i = 0; i < 1000; i++)
		slices[i] = (struct slice){ .begin = 10 * i, .end = 10 * i + 5 };
	slices[1000] = (struct slice){ .begin = 107, .end = 10000 };
	EXPECT_EQ(sort_out(slices, ARRAY_SIZE(slices)), 0);
	slices[1000].begin = 103;
	EXPECT_EQ(sort_out(slices, ARRAY_SIZE(slices)), 1);
	EXPECT_FALSE(slices[1000].nests);
}

TEST_HARNESS_MAIN
