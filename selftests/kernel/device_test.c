// SPDX-License-Identifier: GPL-2.0
/* Requests can grow without a break, and bad ones are refused. */
#include <fcntl.h>

#include "audit.h"
#include "client.h"
#include "guest.h"
#include "harness.h"

TEST(info_describes_the_cycle_counter_or_the_fallback)
{
	struct kspan_info info;
	int fd;

	reload_kspan("ring_kb=100");
	fd = open_kspan();
	info = get_info(fd);
	close(fd);
	EXPECT_EQ(info.abi, KSPAN_ABI);
	EXPECT_STREQ(info.version, KSPAN_VERSION);
	EXPECT_EQ(info.clock_source,
		  counter_is_trusted() ? KSPAN_CLOCK_SOURCE_CYCLES : KSPAN_CLOCK_SOURCE_RAW);
	EXPECT_GT(info.hz, 0);
	EXPECT_GT(info.step_cycles, 0);
	EXPECT_EQ(info.ring_bytes, 128 * 1024);

	reload_kspan("clock=raw");
	info = get_info(open_kspan());
	EXPECT_EQ(info.clock_source, KSPAN_CLOCK_SOURCE_RAW);
	EXPECT_EQ(info.hz, 1000000000);
	EXPECT_TRUE(info.clock_flags & KSPAN_CLOCK_FORCED);
}

TEST(bad_parameters_fail_the_load)
{
	reload_kspan("");
	ASSERT_EQ(unload_module("kspan_test"), 0);
	ASSERT_EQ(unload_module("kspan"), 0);
	EXPECT_EQ(load_module("kmod/kspan.ko", "clock=sundial"), -EINVAL);
	EXPECT_EQ(load_module("kmod/kspan.ko", "ring_kb=1"), -EINVAL);
	EXPECT_EQ(load_module("kmod/kspan.ko", "enable=good,bad:"), -EINVAL);
}

TEST(a_newer_request_works_unless_it_uses_its_new_fields)
{
	struct {
		struct kspan_anchor_req known;
		__u64 newer;
	} req = { .known.size = sizeof(req) };
	int fd;

	reload_kspan("");
	fd = open_kspan();
	EXPECT_EQ(try_request(fd, KSPAN_IOC_ANCHOR, &req), 0);
	EXPECT_GT(req.known.now.raw_ns, 0);
	req.newer = 1;
	EXPECT_EQ(try_request(fd, KSPAN_IOC_ANCHOR, &req), -E2BIG);
	req.known.size = sizeof(req.known) - 8;
	EXPECT_EQ(try_request(fd, KSPAN_IOC_ANCHOR, &req), -EINVAL);
}

TEST(what_is_unknown_or_out_of_turn_is_refused)
{
	struct kspan_snapshot_req snapshot = { .size = sizeof(snapshot),
					       .kind = KSPAN_SNAPSHOT_OF_RUN };
	struct kspan_start_req start = { .size = sizeof(start), .flags = 1U << 31 };
	struct kspan_rule_req rule = { .size = sizeof(rule) };
	char byte;
	int fd;

	reload_kspan("");
	fd = open_kspan();
	EXPECT_EQ(try_request(fd, _IO(KSPAN_IOC_MAGIC, 200), &start), -ENOTTY);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_INFO, NULL), -EFAULT);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_START, &start), -EINVAL);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_SNAPSHOT, &snapshot), -EINVAL);
	memset(rule.rule.label, 'x', sizeof(rule.rule.label));
	EXPECT_EQ(try_request(fd, KSPAN_IOC_ENABLE, &rule), -EINVAL);

	start.flags = 0;
	EXPECT_EQ(try_request(fd, KSPAN_IOC_START, &start), 0);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_START, &start), -EALREADY);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_SELECT, NULL), -EALREADY);
	EXPECT_EQ(read(fd, &byte, 1), -1);
	EXPECT_EQ(errno, EINVAL);
}

TEST(a_tool_of_any_age_can_learn_the_abi_and_the_version)
{
	struct kspan_info info = { .size = offsetof(struct kspan_info, clock_source), .hz = 7 };

	reload_kspan("");
	ASSERT_EQ(try_request(open_kspan(), KSPAN_IOC_INFO, &info), 0);
	EXPECT_EQ(info.abi, KSPAN_ABI);
	EXPECT_STREQ(info.version, KSPAN_VERSION);
	EXPECT_EQ(info.hz, 7);
}

TEST(a_read_only_descriptor_switches_nothing)
{
	struct kspan_snapshot_req snapshot = { .size = sizeof(snapshot),
					       .kind = KSPAN_SNAPSHOT_OF_TOTALS };
	struct kspan_calibrate_req calibrate = { .size = sizeof(calibrate), .passes = 1 };
	struct kspan_start_req start = { .size = sizeof(start), .flags = KSPAN_START_STREAM };
	int fd, run;

	reload_kspan("enable=kspan_test:between");
	run = start_run("kspan_test:between", 0);
	fire("between 5 3");
	fd = open("/dev/kspan", O_RDONLY);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_ENABLE, NULL), -EBADF);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_DISABLE, NULL), -EBADF);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_RESET, NULL), -EBADF);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_SELECT, NULL), -EBADF);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_START, &start), -EBADF);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_CALIBRATE, &calibrate), -EBADF);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_SNAPSHOT, &snapshot), 0);
	snapshot.flags = KSPAN_SNAPSHOT_HURRY;
	EXPECT_EQ(try_request(fd, KSPAN_IOC_SNAPSHOT, &snapshot), -EBADF);
	snapshot.flags = KSPAN_SNAPSHOT_STOP;
	snapshot.kind = KSPAN_SNAPSHOT_OF_RUN;
	EXPECT_NE(try_request(fd, KSPAN_IOC_SNAPSHOT, &snapshot), 0);

	fire("between 5 4");
	EXPECT_EQ(get_info(fd).stream_pid, 0);
	EXPECT_EQ(run_result(run, "between", 0).counts.count, 7);
	EXPECT_EQ(total_result("between").counts.count, 7);
	EXPECT_TRUE(total_result("between").site.flags & KSPAN_SITE_ENABLED);
	EXPECT_FALSE(total_result("empty").site.flags & KSPAN_SITE_ON);
}

TEST(a_write_only_descriptor_gets_no_results)
{
	struct kspan_snapshot_req snapshot = { .size = sizeof(snapshot),
					       .kind = KSPAN_SNAPSHOT_OF_TOTALS };
	struct kspan_fetch_req fetch = { .size = sizeof(fetch) };
	int fd;

	reload_kspan("");
	fd = open("/dev/kspan", O_WRONLY);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_ENABLE, "kspan_test:empty"), 0);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_SNAPSHOT, &snapshot), -EBADF);
	EXPECT_EQ(try_request(fd, KSPAN_IOC_FETCH, &fetch), -EBADF);
}

TEST(every_byte_of_every_kind_of_record_is_accounted_for)
{
	struct kspan_snapshot_req snapshot = { .size = sizeof(snapshot),
					       .kind = KSPAN_SNAPSHOT_OF_RUN };
	static const __u32 ways[] = { 0, KSPAN_START_STACKS };
	unsigned int types = 0;

	/* A small ring, so that each slot and the batch have held something else before. */
	reload_kspan("ring_kb=8");
	for (int i = 0; i < 2; i++) {
		struct kspan_start_req start = { .flags = KSPAN_START_STREAM | ways[i] };
		int run = start_filtered("kspan_test", KSPAN_LEVEL_DEBUG, start);
		struct delivery got = {};

		for (int round = 0; round < 16; round++) {
			fire("long_line %d", 300 - 19 * round);
			fire("lines 1000000");
			fire("laps 2 0");
			fire("start 0 2");
			fire("complete_on 1 2");
			fire("valued 7 0");
			fire("hostile");
			fire("between 9 %d", round % 4 ? 1 : 200);
			drain(run, &got, CHUNK);
		}
		types |= audit_records(got.records, got.bytes);
		ASSERT_EQ(try_request(run, KSPAN_IOC_SNAPSHOT, &snapshot), 0);
		types |= audit_records(fetch_snapshot(run, snapshot.bytes), snapshot.bytes);
		close(run);
	}
	EXPECT_EQ(types, (2U << KSPAN_REC_LOG) - (1U << KSPAN_REC_SITE));
}

TEST(a_reply_owes_nothing_to_what_was_there_before)
{
	struct kspan_info clean, dirty;
	int fd;

	reload_kspan("");
	fd = open_kspan();
	clean = get_info(fd);
	memset(&dirty, 0xa5, sizeof(dirty));
	dirty.size = sizeof(dirty);
	dirty.flags = 0;
	ASSERT_EQ(try_request(fd, KSPAN_IOC_INFO, &dirty), 0);
	/* The kernel may refine the counter's frequency at any time. */
	dirty.hz = clean.hz;
	EXPECT_EQ(memcmp(&clean, &dirty, sizeof(clean)), 0);

	clean = get_info(start_run("kspan_test:never", KSPAN_START_STREAM));
	EXPECT_TRUE(is_padded_string(clean.version, sizeof(clean.version)));
	EXPECT_TRUE(is_padded_string(clean.clock_name, sizeof(clean.clock_name)));
	EXPECT_TRUE(is_padded_string(clean.stream_comm, sizeof(clean.stream_comm)));
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST(a_32_bit_reader_can_use_every_request_and_the_stream)
{
	reload_kspan("");
	EXPECT_EQ(system("./reader32"), 0);
}
#endif

TEST(kspan_stays_while_a_driver_or_a_reader_needs_it)
{
	int fd;

	reload_kspan("");
	EXPECT_EQ(unload_module("kspan"), -EWOULDBLOCK);
	fd = open_kspan();
	ASSERT_EQ(unload_module("kspan_test"), 0);
	EXPECT_EQ(unload_module("kspan"), -EWOULDBLOCK);
	close(fd);
	EXPECT_EQ(unload_module("kspan"), 0);
}

TEST_HARNESS_MAIN
