// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include <fcntl.h>

#include <uapi/kspan_hist.h>

#include "sample.h"
#include "seeded.h"
#include "source/records.h"

FIXTURE(stream) {
	struct sample sample;
	struct kspan_event events[8];
	struct kspan_record_reader stream;
	int pipe[2];
};

#define fixture_t FIXTURE_DATA(stream)

FIXTURE_SETUP(stream)
{
	ASSERT_EQ(pipe2(self->pipe, O_NONBLOCK), 0);
}

FIXTURE_TEARDOWN(stream)
{
	kspan_records_clear(&self->stream);
}

static int next(fixture_t *self)
{
	return kspan_records_read(&self->stream, self->pipe[0], self->events,
				  ARRAY_SIZE(self->events));
}

static int feed(fixture_t *self, size_t from, size_t len)
{
	if (write(self->pipe[1], self->sample.bytes + from, len) != len)
		abort();
	return next(self);
}

static int decode(fixture_t *self)
{
	return kspan_record_decode(self->sample.bytes, self->sample.len, self->events,
				   &self->stream);
}

TEST_F(stream, a_span_keeps_every_field)
{
	struct kspan_span_rec *rec = sample_span(&self->sample, 7, 3, 1ULL << 60, 1ULL << 40);
	const struct kspan_span *span = &self->events[0].span;

	rec->writer.context = KSPAN_CONTEXT_NMI;
	rec->flags = KSPAN_SPAN_BEGIN_CPU;
	rec->begin_cpu = 2;
	memcpy(rec->writer.comm, "0123456789abcdef", KSPAN_COMM_BYTES);
	memset(self->events, 0xff, sizeof(self->events));

	ASSERT_EQ(feed(self, 0, self->sample.len), 1);
	EXPECT_EQ(self->events[0].type, KSPAN_EVENT_SPAN);
	EXPECT_EQ(span->site, 7);
	EXPECT_EQ(span->begin, 1ULL << 60);
	EXPECT_EQ(span->cycles, 1ULL << 40);
	EXPECT_EQ(span->writer.cpu, 3);
	EXPECT_EQ(span->flags, KSPAN_SPAN_BEGIN_CPU);
	EXPECT_EQ(span->begin_cpu, 2);
	EXPECT_EQ(span->writer.tid, 412);
	EXPECT_EQ(span->writer.context, KSPAN_CONTEXT_NMI);
	EXPECT_STREQ(span->writer.comm, "0123456789abcde");
}

TEST_F(stream, unknown_types_and_unknown_fields_are_skipped)
{
	struct kspan_mark_rec *longer;

	sample_record(&self->sample, 999, 200);
	longer = sample_record(&self->sample, KSPAN_REC_MARK, sizeof(*longer) + 24);
	longer->at = 42;
	sample_span(&self->sample, 7, 0, 1, 2);

	ASSERT_EQ(feed(self, 0, self->sample.len), 1);
	EXPECT_EQ(self->events[0].mark, 42);
	ASSERT_EQ(next(self), 1);
	EXPECT_EQ(self->events[0].span.site, 7);
}

TEST_F(stream, a_counter_that_an_older_module_lacks_reads_as_zero)
{
	const size_t first_size = offsetof(struct kspan_stats_rec, counts.missed);
	struct kspan_stats_rec *rec = sample_stats(&self->sample, 1, 0, SPANS({ 5, 1 }));

	rec->counts.laps = 3;
	memmove((char *)rec + first_size, rec + 1, sizeof(struct kspan_bucket));
	rec->buckets_at = first_size;

	ASSERT_GT(decode(self), 0);
	EXPECT_EQ(self->events[0].counted.counts->laps, 3);
	EXPECT_EQ(self->events[0].counted.counts->missed, 0);
	EXPECT_EQ(self->events[0].counted.buckets[0].index, 5);
}

TEST_F(stream, a_record_may_be_split_at_any_byte)
{
	size_t site_bytes = sample_site(&self->sample, 1, "nvme", "irq")->rec.size;

	sample_span(&self->sample, 1, 0, 100, 23);
	for (size_t at = 0; at + 1 < site_bytes; at++)
		ASSERT_EQ(feed(self, at, 1), -EAGAIN);
	ASSERT_EQ(feed(self, site_bytes - 1, 4), 1);
	EXPECT_STREQ(self->events[0].site.label, "irq");
	EXPECT_STREQ(self->events[0].site.file, "drivers/pci.c");

	ASSERT_EQ(next(self), -EAGAIN);
	ASSERT_EQ(feed(self, site_bytes + 3, sizeof(struct kspan_span_rec) - 3), 1);
	EXPECT_EQ(self->events[0].span.cycles, 23);
	close(self->pipe[1]);
	EXPECT_EQ(next(self), 0);
}

TEST_F(stream, an_end_inside_a_record_is_an_error)
{
	sample_span(&self->sample, 1, 0, 100, 23);
	ASSERT_EQ(feed(self, 0, self->sample.len - 1), -EAGAIN);
	close(self->pipe[1]);
	EXPECT_EQ(next(self), -EBADMSG);
}

TEST_F(stream, what_comes_before_a_bad_record_is_delivered)
{
	sample_span(&self->sample, 1, 0, 100, 23);
	sample_span(&self->sample, 1, 0, 100, 23)->rec.size = 0;
	EXPECT_EQ(feed(self, 0, self->sample.len), 1);
	EXPECT_EQ(next(self), -EBADMSG);
}

TEST_F(stream, a_record_too_short_for_its_type_is_refused)
{
	for (int type = KSPAN_REC_SITE; type <= KSPAN_REC_LOG; type++) {
		self->sample.len = 0;
		sample_record(&self->sample, type, 8);
		EXPECT_EQ(decode(self), -EBADMSG);
	}
}

TEST_F(stream, a_string_must_end_inside_its_record)
{
	struct kspan_site_rec *rec = sample_site(&self->sample, 1, "nvme", "irq");

	memset((char *)rec + rec->function_at, 'x', rec->rec.size - rec->function_at);
	EXPECT_EQ(decode(self), -EBADMSG);
}

TEST_F(stream, a_message_and_every_frame_must_end_inside_their_record)
{
	struct kspan_stack_rec *stack = sample_stack(&self->sample, 1, "abc", "def");
	struct kspan_log_rec *line;

	ASSERT_EQ(decode(self), self->sample.len);
	EXPECT_EQ(self->events[0].stack.bytes, 8);
	stack->nr_frames = 3;
	EXPECT_EQ(decode(self), -EBADMSG);

	self->sample.len = 0;
	line = sample_line(&self->sample, 1, 0, "abc", "def");
	ASSERT_EQ(decode(self), self->sample.len);
	((char *)line)[line->rec.size - 1] = 'x';
	EXPECT_EQ(decode(self), -EBADMSG);
}

TEST_F(stream, buckets_must_exist_and_lie_inside_their_record)
{
	struct kspan_stats_rec *rec = sample_stats(&self->sample, 1, 0, SPANS({ 5, 1 }));

	ASSERT_EQ(decode(self), self->sample.len);
	rec->nr_buckets = 2;
	EXPECT_EQ(decode(self), -EBADMSG);
	rec->nr_buckets = 1;
	((struct kspan_bucket *)(rec + 1))->index = KSPAN_HIST_LONG_BUCKETS;
	EXPECT_EQ(decode(self), -EBADMSG);
}

/* The copy is of the exact size, so that the sanitizers see any step past it. */
TEST_F(stream, a_damaged_snapshot_is_read_or_refused_and_never_overrun)
{
	uint64_t state = seeded_start();
	unsigned int refused = 0;

	sample_site(&self->sample, 1, "nvme", "irq");
	sample_stats(&self->sample, 1, 0, SPANS({ 5, 1 }, { 500, 2 }));
	sample_site(&self->sample, 2, "nvme", "poll");
	for (int round = 0; round < 3000; round++) {
		struct kspan_summary summary = { .by = KSPAN_BY_CPU };
		size_t len = self->sample.len;
		char *copy = malloc(len);
		int err;

		ASSERT_NE(copy, NULL);
		memcpy(copy, self->sample.bytes, len);
		copy[seeded_next(&state) % len] = (char)seeded_next(&state);
		err = sample_add_up(&summary, copy, len);
		free(copy);
		ASSERT_TRUE(!err || err == -EBADMSG);
		refused += err != 0;
		kspan_summary_sort(&summary, KSPAN_SORT_P99);
		kspan_summary_clear(&summary);
	}
	EXPECT_GT(refused, 100);
}

TEST_F(stream, reading_ahead_returns_though_the_stream_never_runs_dry)
{
	const int endless = open("/dev/zero", O_RDONLY);
	size_t first;

	kspan_records_read_ahead(&self->stream, endless);
	first = self->stream.end;
	ASSERT_GT(first, 0);
	ASSERT_LE(first, 1 << 20);
	kspan_records_read_ahead(&self->stream, endless);
	EXPECT_EQ(self->stream.end, 2 * first);

	for (int i = 0; i < 20; i++)
		kspan_records_read_ahead(&self->stream, endless);
	EXPECT_EQ(self->stream.end, 256 << 20);
	close(endless);
}

TEST_HARNESS_MAIN
