// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "analysis/breakdown.h"
#include "sample.h"
#include "seeded.h"

FIXTURE(breakdown) {
	struct sample sample;
	struct kspan_breakdown breakdown;
	struct kspan_summary summary;
	struct kspan_event event;
};

#define fixture_t FIXTURE_DATA(breakdown)

FIXTURE_SETUP(breakdown)
{
	self->breakdown.by = KSPAN_BY_VALUE;
	self->event.type = KSPAN_EVENT_SPAN;
	self->event.span = (struct kspan_span){ .site = 1, .flags = KSPAN_SPAN_VALUE };
	sample_site(&self->sample, 1, "nvme", "request");
}

FIXTURE_TEARDOWN(breakdown)
{
	kspan_breakdown_clear(&self->breakdown);
	kspan_summary_clear(&self->summary);
}

static void see(fixture_t *self, uint64_t value, uint64_t cycles)
{
	self->event.span.value = value;
	self->event.span.cycles = cycles;
	if (kspan_breakdown_add(&self->breakdown, &self->event))
		abort();
}

static const struct kspan_entry *apply(fixture_t *self)
{
	if (sample_add_up(&self->summary, self->sample.bytes, self->sample.len) ||
	    kspan_breakdown_apply(&self->breakdown, &self->summary))
		abort();
	return self->summary.entries[0];
}

TEST_F(breakdown, the_parts_add_up_with_what_had_no_value_or_was_not_seen)
{
	const struct kspan_entry *entry;

	see(self, 0, 10);
	see(self, 0, 30);
	see(self, UINT64_MAX, 50);
	self->event.span.flags = 0;
	see(self, 0, 7);
	sample_stats(&self->sample, 1, 0,
		     SPANS({ 7, 1 }, { 10, 1 }, { 30, 1 }, { 50, 4 }))->counts.lost = 3;
	entry = apply(self);

	ASSERT_EQ(entry->nr_parts, 4);
	EXPECT_EQ(entry->parts[0].key, UINT64_MAX);
	EXPECT_EQ(entry->parts[1].stats.min, 10);
	EXPECT_EQ(entry->parts[1].stats.max, 30);
	EXPECT_EQ(entry->parts[2].kind, KSPAN_PART_NO_VALUE);
	EXPECT_EQ(entry->parts[3].kind, KSPAN_PART_UNSEEN);
	EXPECT_EQ(entry->parts[3].stats.count, 3);
	EXPECT_EQ(entry->parts[3].stats.sum.low, 150);
	EXPECT_FALSE(kspan_stats_has(&entry->parts[3].stats, KSPAN_FIGURE_MAX));
}

TEST_F(breakdown, many_values_leave_the_largest_and_a_remainder)
{
	const struct kspan_entry *entry;

	for (uint64_t value = 0; value < 10000; value++)
		see(self, value, value == 400 ? 50 : 1);
	sample_stats(&self->sample, 1, 0, SPANS({ 1, 9999 }, { 50, 1 }));
	entry = apply(self);

	EXPECT_EQ(self->breakdown.nr_histograms, KSPAN_BREAKDOWN_SITE_KEYS);
	ASSERT_EQ(entry->nr_parts, KSPAN_BREAKDOWN_SHOWN + 1);
	EXPECT_EQ(entry->parts[0].key, 400);
	EXPECT_EQ(entry->parts[KSPAN_BREAKDOWN_SHOWN].kind, KSPAN_PART_OTHER);
	EXPECT_EQ(entry->parts[KSPAN_BREAKDOWN_SHOWN].stats.count, 10000 - KSPAN_BREAKDOWN_SHOWN);
}

TEST_F(breakdown, all_sites_share_one_bound)
{
	for (self->event.span.site = 1; self->event.span.site < 20; self->event.span.site++)
		for (uint64_t value = 0; value < 300; value++)
			see(self, value, 1);
	/* Fourteen sites use it up, and the other five have as many as they show. */
	EXPECT_EQ(self->breakdown.nr_histograms,
		  KSPAN_BREAKDOWN_HISTOGRAMS + 5 * KSPAN_BREAKDOWN_SHOWN);
}

TEST_F(breakdown, one_pass_is_within_its_stated_bound)
{
	static uint64_t truth[5000];
	uint64_t state = seeded_start(), total = 0;
	const struct kspan_entry *entry;

	for (int i = 0; i < SEEDED_ROUNDS; i++) {
		uint64_t value = seeded_next(&state) % ARRAY_SIZE(truth);
		uint64_t cycles = 1 + seeded_next(&state) % (value < 10 ? 20 * i + 1 : 1000);

		see(self, value, cycles);
		truth[value] += cycles;
		total += cycles;
	}
	sample_stats(&self->sample, 1, 0, SPANS({ 1, 1 }));
	entry = apply(self);

	for (size_t i = 0; i < KSPAN_BREAKDOWN_SHOWN; i++) {
		const struct kspan_part *part = &entry->parts[i];

		EXPECT_EQ(part->key < 10, i < 10);
		EXPECT_LE(part->stats.sum.low, truth[part->key]);
		EXPECT_GE(part->stats.sum.low + part->may_lack.low, truth[part->key]);
		EXPECT_LE(part->may_lack.low, 2 * total / KSPAN_BREAKDOWN_SITE_KEYS);
	}
}

TEST_F(breakdown, an_interrupt_is_not_charged_to_a_task)
{
	const struct kspan_entry *entry;

	self->breakdown.by = KSPAN_BY_TASK;
	self->event.span.writer = (struct kspan_writer){ .tid = 412, .comm = "fio" };
	see(self, 0, 10);
	self->event.span.writer.context = KSPAN_CONTEXT_HARDIRQ;
	see(self, 0, 20);
	sample_stats(&self->sample, 1, 0, SPANS({ 10, 1 }, { 20, 1 }));
	entry = apply(self);

	ASSERT_EQ(entry->nr_parts, 2);
	EXPECT_STREQ(entry->parts[0].comm, "fio");
	EXPECT_EQ(entry->parts[0].stats.sum.low, 10);
	EXPECT_EQ(entry->parts[1].kind, KSPAN_PART_CONTEXT);
	EXPECT_EQ(entry->parts[1].key, KSPAN_CONTEXT_HARDIRQ);
}

TEST_F(breakdown, an_interval_takes_only_what_each_cpu_streamed_in_it)
{
	struct kspan_span *span = &self->event.span;
	struct kspan_counts *counts = &sample_stats(&self->sample, 1, 2, SPANS({ 5, 4 }))->counts;

	counts->lost = 1;
	counts->filtered = 1;
	self->summary.by = KSPAN_BY_CPU;
	ASSERT_EQ(sample_add_up(&self->summary, self->sample.bytes, self->sample.len),
		  0);

	self->breakdown.of_interval = true;
	EXPECT_FALSE(kspan_breakdown_awaits(&self->breakdown, &self->summary, span));
	span->writer.cpu = 2;
	for (int i = 0; i < 2; i++) {
		EXPECT_TRUE(kspan_breakdown_awaits(&self->breakdown, &self->summary, span));
		see(self, 0, 5);
	}
	EXPECT_FALSE(kspan_breakdown_awaits(&self->breakdown, &self->summary, span));
}

TEST_HARNESS_MAIN
