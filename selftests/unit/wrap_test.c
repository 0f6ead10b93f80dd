// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "render/wrap.h"
#include "sample.h"

static const char *fold(const char *text, unsigned int width)
{
	struct kspan_view view = { .out = sample_open(), .width = width };

	kspan_wrap(&view, "%s", text);
	return sample_close(view.out);
}

TEST(a_time_keeps_its_unit)
{
	EXPECT_STREQ(fold("a scope reads 167 ns.", 19), "a scope reads\n  167 ns.\n");
	EXPECT_STREQ(fold("it ended at 0.25 s on cpu0", 17), "it ended at\n  0.25 s on cpu0\n");
	EXPECT_STREQ(fold("a scope counts 167 spans", 19), "a scope counts 167\n  spans\n");
}

TEST(a_time_that_fills_a_line_is_still_folded)
{
	EXPECT_STREQ(fold("1234567 ns", 8), "1234567\n  ns\n");
}

TEST_HARNESS_MAIN
