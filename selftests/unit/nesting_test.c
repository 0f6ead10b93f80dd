// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "analysis/slowest.h"
#include "analysis/tree.h"

/* The counter wraps in every test. */
#define ORIGIN (UINT64_MAX - 50)

static const struct kspan_site_info scope = {
	.module = "drv", .label = "a", .file = "a.c", .function = "f", .kind = KSPAN_KIND_SCOPE,
};

static struct kspan_span span_of(uint32_t tid, uint64_t begin, uint64_t cycles)
{
	return (struct kspan_span){
		.begin = ORIGIN + begin, .cycles = cycles, .extent = cycles, .writer.tid = tid,
		.flags = KSPAN_SPAN_ONE_THREAD,
	};
}

static void add(struct kspan_tree *tree, uint32_t tid, uint64_t begin, uint64_t cycles)
{
	const struct kspan_span span = span_of(tid, begin, cycles);

	if (kspan_tree_add(tree, &scope, &span, true))
		abort();
}

TEST(self_times_add_up_even_past_the_greatest_depth)
{
	struct kspan_tree tree = { 0 };
	uint64_t self = 0;

	for (int i = 0; i < KSPAN_TREE_DEPTH + 3; i++)
		add(&tree, 1, i, 1000 - 2 * i);
	ASSERT_EQ(kspan_tree_finish(&tree), 0);
	for (const struct kspan_node *node = tree.first; node; node = kspan_tree_next(node))
		self += node->self_cycles.low;
	EXPECT_EQ(self, 1000);
	EXPECT_EQ(tree.nr_nodes, KSPAN_TREE_DEPTH);
	EXPECT_EQ(tree.too_deep, 3);
	kspan_tree_clear(&tree);
}

TEST(threads_that_come_and_go_never_crowd_out_an_open_span)
{
	struct kspan_tree tree = { 0 };

	add(&tree, 1, 0, 1000000);
	for (int i = 10 * KSPAN_TREE_TRACKS; i > 1; i--)
		add(&tree, i, 10 * i, 5);
	add(&tree, 1, 1, 7);
	ASSERT_EQ(kspan_tree_finish(&tree), 0);
	EXPECT_FALSE(kspan_tree_is_estimate(&tree));
	ASSERT_EQ(tree.nr_nodes, 2);
	EXPECT_EQ(tree.first->child->total_cycles.low, 7);
	kspan_tree_clear(&tree);
}

TEST(too_many_threads_at_once_are_flagged)
{
	struct kspan_tree tree = { 0 };

	for (int i = 1; i < 3 * KSPAN_TREE_TRACKS; i++)
		add(&tree, i, 0, 100);
	EXPECT_TRUE(tree.crowded);
	kspan_tree_clear(&tree);
}

TEST(spans_with_no_room_for_a_node_are_counted)
{
	static struct kspan_site_info sites[KSPAN_TREE_NODES + 5];
	struct kspan_tree tree = { 0 };

	for (uint32_t i = KSPAN_TREE_NODES + 5; i--;) {
		const struct kspan_span span = span_of(1, 10 * i, 5);

		sites[i] = scope;
		sites[i].id = i;
		ASSERT_EQ(kspan_tree_add(&tree, &sites[i], &span, true), 0);
	}
	EXPECT_EQ(tree.nr_nodes, KSPAN_TREE_NODES);
	EXPECT_EQ(tree.too_many, 5);
	kspan_tree_clear(&tree);
}

TEST(the_slowest_are_found_in_any_order)
{
	static const int strides[] = { 1, 1008, 389 };

	for (int round = 0; round < 3; round++) {
		struct kspan_slowest slowest = { .limit = 10 };

		for (int i = 1; i < 1009; i++) {
			struct kspan_span span = span_of(1, 2000 * i, i * strides[round] % 1009);

			ASSERT_EQ(kspan_slowest_offer(&slowest, &span, NULL), 0);
		}
		kspan_slowest_rank(&slowest);
		ASSERT_EQ(slowest.nr_spans, 10);
		for (int i = 0; i < 10; i++)
			EXPECT_EQ(slowest.spans[i].span.cycles, 1008 - i);
		kspan_slowest_clear(&slowest);
	}
}

TEST_HARNESS_MAIN
