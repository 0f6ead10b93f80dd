// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/macros.h"
#include "render/table.h"
#include "sample.h"

static bool step(void *cells, bool first)
{
	return first;
}

static void fill(const void *cells, int field, struct kspan_cell *cell)
{
	kspan_cell_text(cell, ((const char *const *)cells)[field]);
}

static const char *render(const char *label, const char *file, unsigned int width)
{
	static const struct kspan_column columns[] = {
		{ "LABEL", 0, KSPAN_LAYOUT_KEEP_HEAD, 0 },
		{ "COUNT", 1, KSPAN_LAYOUT_RIGHT, 2 },
		{ "FILE", 2, KSPAN_LAYOUT_KEEP_TAIL, 1 },
	};
	const char *cells[] = { label, "7", file };
	struct kspan_table table = { .cursor = cells, .step = step, .fill = fill };
	FILE *out = sample_open();

	kspan_table_add(&table, columns, ARRAY_SIZE(columns));
	kspan_table_text(&table, out, width);
	return strchr(sample_close(out), '\n') + 1;
}

TEST(gaps_close_and_columns_go_before_a_function_loses_its_name)
{
	const char *label = "e1000_clean_jumbo_rx_irq", *file = "e1000_main.c";

	EXPECT_STREQ(render(label, file, 45), "e1000_clean_jumbo_rx_irq      7  e1000_main.c\n");
	EXPECT_STREQ(render(label, file, 44), "e1000_clean_jumbo_rx_irq     7 e1000_main.c\n");
	EXPECT_STREQ(render(label, file, 42), "e1000_clean_jumbo_rx_irq  e1000_main.c\n");
	EXPECT_STREQ(render(label, file, 20), "e1000_clean_jumbo_..\n");
}

TEST(a_narrow_column_takes_room_that_a_wide_one_cannot)
{
	EXPECT_STREQ(render("irq", "e1000_main.c", 12), "irq        7\n");
}

TEST(a_long_label_keeps_its_start_and_a_long_file_its_end)
{
	EXPECT_STREQ(render("wait until the firmware has answered the doorbell",
			    "drivers/net/ethernet/intel/e1000/e1000_main.c", 71),
		     "wait until the firmware has an..     7 ..ernet/intel/e1000/e1000_main.c\n");
}

TEST_HARNESS_MAIN
