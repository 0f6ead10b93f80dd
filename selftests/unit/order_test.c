// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "analysis/order.h"
#include "seeded.h"

#define HOLD		100
#define CAPACITY	64

FIXTURE(order) {
	struct kspan_order order;
	uint64_t origin;
	char gone[256];
};

#define fixture_t FIXTURE_DATA(order)

FIXTURE_VARIANT(order) {
	uint64_t origin;
};

FIXTURE_VARIANT_ADD(order, after_boot) { .origin = 1000 };

FIXTURE_VARIANT_ADD(order, as_the_counter_wraps) { .origin = UINT64_MAX - 25 };

FIXTURE_SETUP(order)
{
	self->origin = variant->origin;
	ASSERT_EQ(kspan_order_init(&self->order, self->origin, HOLD, CAPACITY), 0);
}

FIXTURE_TEARDOWN(order)
{
	kspan_order_destroy(&self->order);
}

static void span(fixture_t *self, uint16_t cpu, uint64_t begin, uint64_t end)
{
	const struct kspan_event event = {
		.type = KSPAN_EVENT_SPAN,
		.span = { .begin = self->origin + begin, .extent = end - begin, .writer.cpu = cpu },
	};

	kspan_order_push(&self->order, &event);
}

static void mark(fixture_t *self, uint64_t at)
{
	const struct kspan_event event = { .type = KSPAN_EVENT_MARK, .mark = self->origin + at };

	kspan_order_push(&self->order, &event);
}

/* All that may go, as CPU:END, with ! for late. */
static const char *gone(fixture_t *self)
{
	struct kspan_event event;
	char *at = self->gone;
	bool late;

	*at = '\0';
	while (kspan_order_pop(&self->order, &event, &late)) {
		if (event.type == KSPAN_EVENT_LOST)
			at += sprintf(at, "lost ");
		else if (event.type == KSPAN_EVENT_LOG)
			at += sprintf(at, "%s/%s ", event.line.name, event.line.text);
		else
			at += sprintf(at, "%u:%d%s ", event.span.writer.cpu,
				      (int)(kspan_span_end(&event.span) - self->origin),
				      late ? "!" : "");
	}
	return self->gone;
}

TEST_F(order, two_cpus_alternate_and_an_idle_one_holds_nothing_up)
{
	span(self, 0, 5, 10);
	span(self, 0, 25, 30);
	span(self, 0, 45, 50);
	span(self, 1, 0, 20);
	span(self, 1, 21, 40);
	EXPECT_STREQ(gone(self), "");
	mark(self, 40 + HOLD);
	EXPECT_STREQ(gone(self), "0:10 1:20 0:30 1:40 ");
	mark(self, 49 + HOLD);
	EXPECT_STREQ(gone(self), "");
	kspan_order_finish(&self->order);
	EXPECT_STREQ(gone(self), "0:50 ");
}

TEST_F(order, spans_that_end_together_keep_their_order)
{
	for (int cpu = 5; cpu; cpu--)
		span(self, cpu, 0, 30);
	kspan_order_finish(&self->order);
	EXPECT_STREQ(gone(self), "5:30 4:30 3:30 2:30 1:30 ");
}

TEST_F(order, a_span_is_late_only_if_a_later_one_has_gone)
{
	span(self, 0, 0, 30);
	mark(self, 1000);
	EXPECT_STREQ(gone(self), "0:30 ");
	span(self, 1, 0, 10);
	span(self, 1, 0, 20);
	span(self, 1, 0, 30);
	EXPECT_STREQ(gone(self), "1:10! 1:20! 1:30 ");
}

TEST_F(order, a_gap_is_placed_where_it_began)
{
	const struct kspan_event lost = { .type = KSPAN_EVENT_LOST, .lost.at = self->origin + 20 };

	span(self, 0, 0, 10);
	span(self, 0, 0, 30);
	kspan_order_push(&self->order, &lost);
	kspan_order_finish(&self->order);
	EXPECT_STREQ(gone(self), "0:10 lost 0:30 ");
}

TEST_F(order, a_log_line_waits_among_the_spans_with_its_own_text)
{
	char text[] = "reset";
	const struct kspan_event line = {
		.type = KSPAN_EVENT_LOG,
		.line = { .at = self->origin + 20, .text = text, .name = "init" },
	};

	span(self, 0, 0, 10);
	span(self, 0, 0, 30);
	ASSERT_EQ(kspan_order_push(&self->order, &line), 0);
	text[0] = 'X';
	kspan_order_finish(&self->order);
	EXPECT_STREQ(gone(self), "0:10 init/reset 0:30 ");
}

TEST_F(order, the_text_that_is_held_is_bounded)
{
	static char text[KSPAN_ORDER_TEXT_BYTES / 8];
	struct kspan_event event = { .type = KSPAN_EVENT_LOG, .line.text = text };
	bool late;

	event.line.name = "";
	memset(text, 'x', sizeof(text) - 1);
	while (!kspan_order_is_full(&self->order))
		ASSERT_EQ(kspan_order_push(&self->order, &event), 0);
	EXPECT_EQ(self->order.len, 8);
	EXPECT_TRUE(kspan_order_pop(&self->order, &event, &late));
	EXPECT_FALSE(kspan_order_pop(&self->order, &event, &late));
}

TEST_F(order, when_full_only_the_earliest_goes)
{
	for (int i = 0; i < CAPACITY; i++)
		span(self, 0, 0, 100 - i);
	EXPECT_STREQ(gone(self), "0:37 ");
}

TEST_F(order, every_span_comes_out_once_and_in_order)
{
	uint64_t state = seeded_start(), sum_in = 0, sum_out = 0, last = 0, count = 0;
	struct kspan_event event;
	bool late;

	for (uint64_t i = 1; i <= SEEDED_ROUNDS; i++) {
		uint64_t end = 1000 + 10 * i - seeded_next(&state) % HOLD;

		span(self, 0, 0, end);
		sum_in += end;
		if (seeded_next(&state) % 8 == 0)
			mark(self, 1000 + 10 * i);
		if (i == SEEDED_ROUNDS)
			kspan_order_finish(&self->order);
		while (kspan_order_pop(&self->order, &event, &late)) {
			ASSERT_GE(event.span.extent, last);
			ASSERT_FALSE(late);
			last = event.span.extent;
			sum_out += last;
			count++;
		}
	}
	EXPECT_EQ(count, SEEDED_ROUNDS);
	EXPECT_EQ(sum_out, sum_in);
}

TEST_HARNESS_MAIN
