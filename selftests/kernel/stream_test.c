// SPDX-License-Identifier: GPL-2.0
/* The stream's books balance, and its records are whole. */
#include <poll.h>
#include <sys/ioctl.h>

#include "client.h"
#include "guest.h"
#include "harness.h"

TEST(a_span_says_where_and_by_whom)
{
	const struct kspan_span_rec *span;
	const struct kspan_site_rec *site;
	struct delivery got = {};
	struct result result;
	int run;

	reload_kspan("");
	run = start_run("kspan_test", KSPAN_START_STREAM);
	pin_to(1);
	fire("migrate 2");
	result = stop_and_drain(run, "migrate", &got);

	ASSERT_EQ(got.spans, 1);
	span = nth_record(&got, KSPAN_REC_SPAN, 0);
	site = find_site(&got, span->site);
	ASSERT_NE(site, NULL);
	EXPECT_LT((const void *)site, (const void *)span);
	EXPECT_STREQ(string_at(site, site->label_at), "migrate");
	EXPECT_STREQ(string_at(site, site->file_at), "forms.c");
	EXPECT_EQ(span->cycles, result.counts.sum_low);
	EXPECT_TRUE(span->flags & KSPAN_SPAN_BEGIN_CPU);
	EXPECT_EQ(span->begin_cpu, 1);
	EXPECT_EQ(span->writer.cpu, 2);
	EXPECT_EQ(span->writer.tid, gettid());
	EXPECT_EQ(span->writer.context, KSPAN_CONTEXT_TASK);
	EXPECT_STREQ(span->writer.comm, "stream_test");
	EXPECT_GE(((const struct kspan_mark_rec *)nth_record(&got, KSPAN_REC_MARK, 0))->at,
		  span->begin + span->cycles);
}

TEST(overflow_accounts_for_every_record)
{
	struct delivery got = {};
	struct result result;
	int run;

	reload_kspan("ring_kb=4");
	run = start_run("kspan_test:empty", KSPAN_START_STREAM);
	fire("empty 1000000");
	result = stop_and_drain(run, "empty", &got);

	EXPECT_GT(got.spans, 0);
	EXPECT_GT(got.lost, 0);
	EXPECT_EQ(got.spans + got.lost, 1000000);
	EXPECT_EQ(result.counts.count, 1000000);
	EXPECT_EQ(result.counts.lost, got.lost);
}

TEST(a_gap_is_marked_where_it_lies)
{
	struct delivery got = {};
	const void *gap;
	int run;

	reload_kspan("ring_kb=4");
	run = start_run("kspan_test:between", KSPAN_START_STREAM);
	pin_to(3);
	fire("between 1 100");
	drain(run, &got, CHUNK);
	fire("between 2 10");
	stop_and_drain(run, "between", &got);

	ASSERT_EQ(got.spans + got.lost, 110);
	gap = nth_record(&got, KSPAN_REC_LOST, 0);
	EXPECT_EQ(((const struct kspan_lost_rec *)gap)->cpu, 3);
	for_each_record(record, got.records, got.bytes) {
		const struct kspan_span_rec *span = (const void *)record;

		if (record->type == KSPAN_REC_SPAN)
			EXPECT_EQ(span->cycles, (const void *)span < gap ? 1 : 2);
	}
}

static bool is_whole(const struct kspan_log_rec *log)
{
	const char *text = string_at(log, log->text_at);
	char start[16];
	int len = sprintf(start, "context %d ", log->writer.context);

	return !strncmp(text, start, len) && text[len] && !text[len + strspn(text + len, "0")];
}

static void fire_in_all_contexts(struct __test_metadata *_metadata, const char *params,
				 __u32 flags, bool lossy)
{
	static const char *const names[] = { "task", "softirq", "hardirq", "nmi" };
	__u64 seen[4] = {}, fired = 0;
	struct delivery got = {};
	struct result result;
	int run;

	reload_kspan(params);
	run = start_filtered("kspan_test:contexts", KSPAN_LEVEL_DEBUG,
			     (struct kspan_start_req){ .flags = KSPAN_START_STREAM | flags });
	for (int cpu = 0; cpu < 4; cpu++)
		fire_on(cpu, "contexts 10000");
	while (firing())
		drain(run, &got, CHUNK);
	/* An NMI may still be on its way to a CPU that is not running. */
	for (int cpu = 0; cpu < 4; cpu++)
		pin_to(cpu);
	result = stop_and_drain(run, "contexts", &got);

	for_each_record(record, got.records, got.bytes) {
		const struct kspan_span_rec *span = (const void *)record;

		if (record->type == KSPAN_REC_LOG)
			ASSERT_TRUE(is_whole((const void *)record));
		if (record->type != KSPAN_REC_SPAN)
			continue;
		ASSERT_EQ(span->cycles,
			  1024 * (span->writer.context + 1) + (span->begin >> 5 & 1023));
		seen[span->writer.context]++;
	}
	for (int context = 0; context < 4; context++) {
		__u64 own = driver_count(names[context]);

		/* The test driver can raise an NMI only there. */
		if (context != KSPAN_CONTEXT_NMI || kernel_has("X86"))
			EXPECT_GT(own, 0);
		if (!lossy)
			EXPECT_EQ(seen[context], own);
		fired += own;
	}
	EXPECT_EQ(result.counts.count, fired);
	EXPECT_EQ(got.spans + result.counts.lost, fired);
	EXPECT_EQ(got.spans + got.lines + got.lost, 2 * fired);
}

TEST(every_context_is_counted_and_no_record_is_torn)
{
	fire_in_all_contexts(_metadata, "ring_kb=32768", 0, false);
}

TEST(no_record_is_torn_in_a_ring_that_wraps_and_overflows)
{
	fire_in_all_contexts(_metadata, "ring_kb=4", KSPAN_START_STACKS, true);
}

TEST(queued_spans_keep_their_names_when_the_driver_is_replaced)
{
	static const char *const labels[] = { "init", "changed init" };
	static const char *const files[] = { "life/main.c", "changed.c" };
	static const __u32 lines[] = { 13, 6 };
	struct delivery got = {};
	int run;

	reload_kspan("");
	run = start_run("kspan_life:*init", KSPAN_START_STREAM);
	pin_to(0);
	ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
	ASSERT_EQ(unload_module("kspan_life"), 0);
	ASSERT_EQ(load_module(REBUILT_DRIVER, ""), 0);
	stop_and_drain(run, "init", &got);

	ASSERT_EQ(got.spans, 2);
	for (int i = 0; i < 2; i++) {
		const struct kspan_span_rec *span = nth_record(&got, KSPAN_REC_SPAN, i);
		const struct kspan_site_rec *site = find_site(&got, span->site);

		ASSERT_NE(site, NULL);
		EXPECT_STREQ(string_at(site, site->label_at), labels[i]);
		EXPECT_STREQ(string_at(site, site->file_at), files[i]);
		EXPECT_EQ(site->line, lines[i]);
	}
}

TEST(the_stream_starts_and_stops_at_the_same_cuts_as_the_statistics)
{
	reload_kspan("enable=kspan_test:between");
	fire_on(1, "between 5 4000000");
	do {
		int run = start_run("kspan_test:between", KSPAN_START_STREAM);
		struct delivery got = {};
		struct result result = stop_and_drain(run, "between", &got);

		ASSERT_EQ(got.spans + got.lost, result.counts.count);
		free(got.records);
		close(run);
	} while (firing());
}

TEST(a_reader_may_take_one_byte_at_a_time)
{
	struct delivery got = {};
	int run;

	reload_kspan("");
	run = start_run("kspan_test:between", KSPAN_START_STREAM);
	fire("between 77 20");
	EXPECT_FALSE(drain(run, &got, 1));
	EXPECT_EQ(got.spans, 20);
}

TEST(poll_wakes_for_a_single_span)
{
	struct delivery got = {};
	struct pollfd waiter = { .events = POLLIN };

	reload_kspan("");
	waiter.fd = start_run("kspan_test:sleep", KSPAN_START_STREAM);
	drain(waiter.fd, &got, CHUNK);
	EXPECT_EQ(poll(&waiter, 1, 0), 0);
	fire_on(1, "sleep 200");
	EXPECT_EQ(poll(&waiter, 1, -1), 1);
	reap();
	drain(waiter.fd, &got, CHUNK);
	EXPECT_EQ(got.spans, 1);
}

TEST(a_second_consumer_is_told_who_has_the_stream)
{
	struct kspan_start_req req = { .size = sizeof(req), .flags = KSPAN_START_STREAM };
	int first, second;

	reload_kspan("");
	first = start_run(NULL, KSPAN_START_STREAM);
	second = open_kspan();
	EXPECT_EQ(ioctl(second, KSPAN_IOC_START, &req), -1);
	EXPECT_EQ(errno, EBUSY);
	EXPECT_EQ(get_info(second).stream_pid, getpid());
	close(first);
	EXPECT_EQ(ioctl(second, KSPAN_IOC_START, &req), 0);
}

TEST_HARNESS_MAIN
