// SPDX-License-Identifier: GPL-2.0
/*
 * Each of kspan's allocations fails in turn: alone, and with all that follow it.
 * The result is ENOMEM, a site that says it was refused, or the right counts.
 * The rig looks for warnings, and for leaks at the end.
 */
#include <fcntl.h>
#include <limits.h>

#include "audit.h"
#include "client.h"
#include "guest.h"
#include "harness.h"

#define FAIL		"/sys/module/kspan_starve/parameters/fail"
#define WAITS		"/sys/module/kspan_starve/parameters/waits"
#define EXPEDITED	"/sys/kernel/rcu_expedited"
#define SECONDS		600

typedef void step_fn(struct __test_metadata *_metadata);

static unsigned int first, last;	/* the allocations that are to fail */
static bool starving, reached;
static unsigned int refusals;		/* that kspan has owned up to */

static void starve(void)
{
	char text[32];

	sprintf(text, "%u %u", first, last);
	write_file(FAIL, text);
	starving = true;
}

static void relent(void)
{
	unsigned int made;
	FILE *file;

	if (!starving)
		return;
	file = fopen(FAIL, "r");
	check(file && fscanf(file, "%u", &made) == 1, FAIL);
	fclose(file);
	write_file(FAIL, "0 0");
	reached = made >= first;
	starving = false;
}

/* Whether @err calls for another try, which will have memory. */
static bool refused(int err)
{
	if (err >= 0)
		return false;
	relent();
	errno = -err;
	check(err == -ENOMEM && reached, "only ENOMEM, and only when starved");
	refusals++;
	return true;
}

#define PERSIST(call) check(!refused(call) || (call) >= 0, #call)

static void sweep(struct __test_metadata *_metadata, step_fn *step, bool alone)
{
	first = 0;
	refusals = 0;
	do {
		first++;
		last = alone ? first : UINT_MAX;
		step(_metadata);
		ASSERT_TRUE(__test_passed(_metadata)) TH_LOG("failing %u to %u", first, last);
	} while (reached);
	printf("# %u calls failed %s, and gave %u refusals\n", first - 1,
	       alone ? "alone" : "with the rest", refusals);
	EXPECT_GT(refusals, 0);
}

static void sweep_both_ways(struct __test_metadata *_metadata, step_fn *step)
{
	sweep(_metadata, step, true);
	sweep(_metadata, step, false);
}

FIXTURE(starved) {};

FIXTURE_SETUP(starved)
{
	int err = load_module("selftests/modules/kspan_starve.ko", "");

	ASSERT_TRUE(!err || err == -EEXIST);
	write_file(WAITS, "0");
	write_file(EXPEDITED, "1");
	reload_kspan("ring_kb=4");
	pin_to(0);
}

FIXTURE_TEARDOWN(starved)
{
	write_file(EXPEDITED, "0");
}

/* So that the next step has the same allocations to make. */
static void expect_all_memory_back(struct __test_metadata *_metadata)
{
	int fd = open_kspan();

	EXPECT_EQ(send_rule(fd, KSPAN_IOC_DISABLE, NULL), 0);
	EXPECT_EQ(send_rule(fd, KSPAN_IOC_RESET, NULL), 0);
	EXPECT_EQ(get_info(fd).memory_bytes, 0);
	EXPECT_EQ(get_info(fd).stream_pid, 0);
	close(fd);
}

static bool was_refused(const struct result *result)
{
	bool flagged = result->site.flags & KSPAN_SITE_REFUSED;

	check(!flagged || reached, "a site refused only when starved");
	refusals += flagged;
	return flagged;
}

static void expect_count(struct __test_metadata *_metadata, struct result result, __u64 count)
{
	EXPECT_NE(result.site.id, 0);
	if (!was_refused(&result))
		EXPECT_EQ(result.counts.count, count);
	EXPECT_LE(result.in_buckets, result.counts.count);
}

static void load_kspan(struct __test_metadata *_metadata)
{
	int err, fd;

	starve();
	err = load_module("kmod/kspan.ko", "enable=kspan_life:init");
	relent();
	if (refused(err)) {
		EXPECT_NE(access("/dev/kspan", F_OK), 0);
		return;
	}
	fd = open_kspan();
	EXPECT_EQ(get_info(fd).abi, KSPAN_ABI);
	close(fd);
	EXPECT_EQ(unload_module("kspan"), 0);
}

TEST_F_TIMEOUT(starved, kspan_loads_or_leaves_nothing, SECONDS)
{
	ASSERT_EQ(unload_module("kspan_test"), 0);
	ASSERT_EQ(unload_module("kspan"), 0);
	sweep(_metadata, load_kspan, true);
}

static void live_once(void)
{
	check(!load_module(LIFE_DRIVER, "") && !unload_module("kspan_life"), "the driver's life");
}

/* Two descriptors share this site, and each life passes once through each. */
static void load_new_driver(struct __test_metadata *_metadata)
{
	int run = start_run("kspan_life:shared", KSPAN_START_STREAM);
	struct delivery got = {};
	struct result result;

	starve();
	live_once();
	relent();
	result = stop_and_drain(run, "shared", &got);
	if (result.site.id)
		expect_count(_metadata, result, 2);
	else
		EXPECT_TRUE(reached);
	EXPECT_EQ(got.spans, result.counts.count);
	close(run);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, a_driver_always_loads_and_is_never_half_counted, SECONDS)
{
	sweep_both_ways(_metadata, load_new_driver);
}

static void load_driver_again(struct __test_metadata *_metadata)
{
	int run = start_run("kspan_life:init", 0);

	live_once();
	starve();
	live_once();
	relent();
	expect_count(_metadata, run_result(run, "init", 0), 2);
	close(run);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, a_run_is_told_if_it_misses_a_drivers_second_life, SECONDS)
{
	sweep(_metadata, load_driver_again, true);
}

static void enable(struct __test_metadata *_metadata)
{
	int fd = open_kspan(), err;

	starve();
	err = send_rule(fd, KSPAN_IOC_ENABLE, "kspan_test:between");
	relent();
	if (refused(err)) {
		struct result result = total_result("between");

		EXPECT_FALSE(result.site.flags & KSPAN_SITE_ON);
		EXPECT_EQ(!!(result.site.flags & KSPAN_SITE_ENABLED), was_refused(&result));
		fire("between 5 100");
		EXPECT_EQ(send_rule(fd, KSPAN_IOC_ENABLE, "kspan_test:between"), 0);
	}
	fire("between 5 3");
	EXPECT_EQ(total_result("between").counts.count, 3);
	close(fd);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, enable_works_or_says_so_and_works_the_next_time, SECONDS)
{
	sweep_both_ways(_metadata, enable);
}

static int try_open(const char *path, int mode, int *fd)
{
	*fd = open(path, mode | O_NONBLOCK);
	return *fd < 0 ? -errno : 0;
}

static void whole_run(struct __test_metadata *_metadata)
{
	struct kspan_start_req start = { .size = sizeof(start),
					 .flags = KSPAN_START_STREAM | KSPAN_START_STACKS };
	struct kspan_snapshot_req stop = { .size = sizeof(stop), .flags = KSPAN_SNAPSHOT_STOP,
					   .kind = KSPAN_SNAPSHOT_OF_RUN };
	struct result spans, lines;
	struct delivery got = {};
	char *records;
	int run;

	starve();
	PERSIST(try_open("/dev/kspan", O_RDWR, &run));
	PERSIST(send_rule(run, KSPAN_IOC_SELECT, "kspan_test:between"));
	PERSIST(send_rule(run, KSPAN_IOC_SELECT, "kspan_test:event"));
	PERSIST(try_request(run, KSPAN_IOC_START, &start));
	fire("between 5 3");
	fire("lines");
	drain(run, &got, CHUNK);
	PERSIST(try_request(run, KSPAN_IOC_SNAPSHOT, &stop));
	records = fetch_snapshot(run, stop.bytes);
	EXPECT_TRUE(drain(run, &got, CHUNK));
	close(run);
	relent();

	audit_records(records, stop.bytes);
	audit_records(got.records, got.bytes);
	spans = find_result(records, stop.bytes, "between");
	lines = find_result(records, stop.bytes, "event");
	expect_count(_metadata, spans, 3);
	expect_count(_metadata, lines, 1);
	EXPECT_EQ(got.spans, spans.counts.count);
	EXPECT_EQ(got.lines, lines.counts.count);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, a_run_is_exact_or_says_so_from_open_to_close, SECONDS)
{
	sweep_both_ways(_metadata, whole_run);
}

/* The tables are allocated once in kspan's life, so each step loads it afresh. */
static void tagged_run(struct __test_metadata *_metadata)
{
	struct kspan_start_req start = { .size = sizeof(start),
					 .flags = KSPAN_START_STREAM | KSPAN_START_STACKS };
	struct kspan_snapshot_req stop = {
		.size = sizeof(stop), .kind = KSPAN_SNAPSHOT_OF_RUN,
		.flags = KSPAN_SNAPSHOT_STOP | KSPAN_SNAPSHOT_TAGS | KSPAN_SNAPSHOT_PENDING,
	};
	unsigned int nr_pending = 0;
	struct result result;
	char *records;
	int run;

	reload_kspan("ring_kb=4 combinations=16 requests=16");
	run = open_kspan();
	ASSERT_EQ(send_rule(run, KSPAN_IOC_SELECT, "kspan_test:command"), 0);
	starve();
	PERSIST(try_request(run, KSPAN_IOC_START, &start));
	fire("key_start 0 3");
	fire("key_stop 0 2");
	PERSIST(try_request(run, KSPAN_IOC_SNAPSHOT, &stop));
	relent();
	records = fetch_snapshot(run, stop.bytes);
	close(run);

	audit_records(records, stop.bytes);
	for_each_record(record, records, stop.bytes)
		nr_pending += record->type == KSPAN_REC_PENDING;
	result = find_result(records, stop.bytes, "command");
	EXPECT_TRUE(reached || !(result.counts.table_full + result.counts.tags_lost));
	if (!was_refused(&result)) {
		EXPECT_EQ(result.counts.count + result.counts.not_found, 2);
		EXPECT_EQ(result.counts.count + nr_pending + result.counts.table_full, 3);
	}
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, tags_and_keys_are_exact_or_say_what_they_lost, 2 * SECONDS)
{
	sweep(_metadata, tagged_run, true);
}

static void start_while_being_killed(struct __test_metadata *_metadata)
{
	struct kspan_start_req start = { .size = sizeof(start) };
	int run = open_kspan(), err;
	struct result result;

	ASSERT_EQ(send_rule(run, KSPAN_IOC_SELECT, "kspan_test:between"), 0);
	starve();
	err = try_request(run, KSPAN_IOC_START, &start);
	relent();
	if (err == -EINTR) {
		refusals++;
		err = try_request(run, KSPAN_IOC_START, &start);
	}
	ASSERT_EQ(err, 0);
	fire("between 5 3");
	result = run_result(run, "between", 0);
	EXPECT_FALSE(result.site.flags & KSPAN_SITE_REFUSED);
	EXPECT_EQ(result.counts.count, 3);
	close(run);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, a_fatal_signal_is_not_taken_for_a_lack_of_memory, SECONDS)
{
	write_file(WAITS, "1");
	sweep(_metadata, start_while_being_killed, true);
}

static void calibrate(struct __test_metadata *_metadata)
{
	struct kspan_calibrate_req req = { .size = sizeof(req), .passes = 10 };
	int fd = open_kspan(), err;

	starve();
	err = try_request(fd, KSPAN_IOC_CALIBRATE, &req);
	relent();
	EXPECT_EQ(refused(err), reached);
	close(fd);
}

TEST_F_TIMEOUT(starved, calibration_gives_no_median_without_its_histogram, SECONDS)
{
	sweep(_metadata, calibrate, false);
}

/* Returns 0 or a negative errno. Afterwards @text has all that was ready. */
static int slurp(int fd, char *text, size_t room)
{
	size_t bytes = 0;
	ssize_t got;

	while ((got = read(fd, text + bytes, room - 1 - bytes)) > 0)
		bytes += got;
	text[bytes] = '\0';
	return got && errno != EAGAIN ? -errno : 0;
}

static int try_cat(const char *path, char *text, size_t room)
{
	int fd, err = try_open(path, O_RDONLY, &fd) ?: slurp(fd, text, room);

	close(fd);
	return err;
}

static const char *file_to_cat;

static void cat(struct __test_metadata *_metadata)
{
	static char text[CHUNK], expected[CHUNK];

	starve();
	PERSIST(try_cat(file_to_cat, text, sizeof(text)));
	relent();
	ASSERT_EQ(try_cat(file_to_cat, expected, sizeof(expected)), 0);
	EXPECT_STREQ(text, expected);
}

TEST_F_TIMEOUT(starved, a_file_in_debugfs_is_whole_or_an_error, SECONDS)
{
	static const char *const files[] = { DEBUGFS "sites", DEBUGFS "stats", DEBUGFS "clock",
					     DEBUGFS "memory", DEBUGFS "control", DEBUGFS "tags",
					     NULL };

	write_file(DEBUGFS "control", "enable kspan_test:between\nenable kspan_test:transfer");
	fire("between 5 3");
	fire("transfers 2 2");
	total_result("between");
	for (int i = 0; files[i]; i++) {
		file_to_cat = files[i];
		sweep_both_ways(_metadata, cat);
	}
}

static int try_write(int fd, const char *text)
{
	return write(fd, text, strlen(text)) < 0 ? -errno : 0;
}

static void follow(struct __test_metadata *_metadata)
{
	int control, records, told = 0;
	struct result result;
	char text[4096];

	starve();
	PERSIST(try_open(DEBUGFS "control", O_WRONLY, &control));
	PERSIST(try_write(control, "enable kspan_test:between"));
	PERSIST(try_open(DEBUGFS "records", O_RDONLY, &records));
	fire("between 5 3");
	EXPECT_EQ(slurp(records, text, sizeof(text)), 0);
	relent();

	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		told += strstr(line, " cycles=5 ") || !strcmp(line, "type=lost cpu=0 count=1");
	result = total_result("between");
	EXPECT_EQ(result.counts.count, 3);
	if (!was_refused(&result))
		EXPECT_EQ(told, 3);
	close(records);
	close(control);
	expect_all_memory_back(_metadata);
}

TEST_F_TIMEOUT(starved, records_accounts_for_each_span_or_its_site_is_refused, SECONDS)
{
	sweep_both_ways(_metadata, follow);
}

TEST_HARNESS_MAIN
