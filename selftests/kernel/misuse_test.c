// SPDX-License-Identifier: GPL-2.0
/* A wrong request or buffer gets an errno, and costs no record. KSPAN_SEED=N tries others. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <uapi/kspan_match.h>

#include "../unit/seeded.h"
#include "audit.h"
#include "client.h"
#include "guest.h"
#include "harness.h"

#define PAGE		4096
#define ARENA_BYTES	65536	/* a whole number of pages everywhere */
#define KERNEL_ADDRESS	((unsigned long)(sizeof(long) == 8 ? 0xffffffff81000000 : 0xc0008000))
#define ROUNDS		4000
#define COMMANDS	(_IOC_NR(KSPAN_IOC_CALIBRATE) + 1)

#define ONE_OF(...) \
	((__u64[]){ __VA_ARGS__ })[below(sizeof((__u64[]){ __VA_ARGS__ }) / sizeof(__u64))]

union request {
	struct {
		__u32 size;
		__u32 flags;
	};
	struct kspan_rule_req rule;
	struct kspan_start_req start;
	struct kspan_snapshot_req snapshot;
	struct kspan_fetch_req fetch;
	struct kspan_calibrate_req calibrate;
	char bytes[2 * PAGE];
};

static const __u32 sizes[COMMANDS] = {
	sizeof(struct kspan_info),	sizeof(struct kspan_anchor_req),
	sizeof(struct kspan_rule_req),	sizeof(struct kspan_rule_req),
	sizeof(struct kspan_rule_req),	sizeof(struct kspan_rule_req),
	sizeof(struct kspan_start_req),	sizeof(struct kspan_snapshot_req),
	sizeof(struct kspan_fetch_req),	sizeof(struct kspan_calibrate_req),
};

static uint64_t random_state;

static __u64 below(__u64 limit)
{
	return seeded_next(&random_state) % limit;
}

/* Returns an unmapped address that has ARENA_BYTES of memory before it. */
static char *new_cliff(void)
{
	char *arena = mmap(NULL, 2 * ARENA_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(arena != MAP_FAILED && !mprotect(arena + ARENA_BYTES, PAGE, PROT_NONE), "mmap");
	return arena + ARENA_BYTES;
}

/* Each case is a process of its own, and finds this zeroed. */
static struct {
	int run;
	char *cliff;
	char *far_cliff;	/* for what a request points at */
	struct delivery got;
	__u64 fired;
	__u64 counted;
	__u64 faults;
	unsigned int served[COMMANDS];
} reader;

FIXTURE(misuse) {};

FIXTURE_SETUP(misuse)
{
	random_state = seeded_start();
	reload_kspan("ring_kb=1024");
	pin_to(1);
	reader.run = start_run("kspan_test:valued", KSPAN_START_STREAM);
	reader.cliff = new_cliff();
	reader.far_cliff = new_cliff();
}

FIXTURE_TEARDOWN(misuse)
{
	close(reader.run);
}

static void fire_values(__u64 count)
{
	fire("values %llu %llu", reader.fired, count);
	reader.fired += count;
}

/* Reads into a buffer of any size and alignment, of which any part may be unmapped. */
static ssize_t read_badly(int fd)
{
	size_t mapped = below(ONE_OF(2, 16, 300, ARENA_BYTES));
	size_t asked = ONE_OF(below(mapped + 1), mapped, mapped + 1, mapped + below(PAGE));
	ssize_t got = read(fd, reader.cliff - mapped, asked);

	if (got < 0) {
		check(errno == EAGAIN || (errno == EFAULT && asked > mapped), "read");
		reader.faults += errno == EFAULT;
		return -errno;
	}
	check(got <= asked && got <= mapped, "the length of a read");
	reader.got.records = realloc(reader.got.records, reader.got.bytes + got + 1);
	memcpy(reader.got.records + reader.got.bytes, reader.cliff - mapped, got);
	reader.got.bytes += got;
	reader.got.records[reader.got.bytes] = '\0';
	return got;
}

static void expect_every_span(struct __test_metadata *_metadata)
{
	__u64 next = 0;

	while (read_badly(reader.run) != -EAGAIN)
		;
	audit_records(reader.got.records, reader.got.bytes);
	for_each_record(record, reader.got.records, reader.got.bytes)
		if (record->type == KSPAN_REC_SPAN)
			ASSERT_EQ(((const struct kspan_span_rec *)record)->value, next++);
	EXPECT_EQ(next, reader.fired);
	EXPECT_EQ(reader.counted + run_result(reader.run, "valued", 0).counts.count, reader.fired);
}

static void make_sound(union request *req, unsigned int nr)
{
	static const char *const selectors[] = { "kspan_test:valued", "kspan_test:nev?r", "*:x" };

	*req = (union request){ .bytes = {} };
	req->size = sizes[nr];
	switch (_IO(KSPAN_IOC_MAGIC, nr)) {
	case KSPAN_IOC_ENABLE ... KSPAN_IOC_SELECT:
		kspan_rule_init(&req->rule.rule);
		kspan_rule_select(&req->rule.rule, selectors[below(3)]);
		break;
	case KSPAN_IOC_START:
		req->flags = ONE_OF(0, 0, 1, 2, 3);
		break;
	case KSPAN_IOC_SNAPSHOT:
		req->flags = below(4) | ONE_OF(0, KSPAN_SNAPSHOT_TAGS, KSPAN_SNAPSHOT_PENDING);
		req->snapshot.kind = below(5);
		break;
	case KSPAN_IOC_FETCH:
		req->fetch.offset = ONE_OF(0, below(PAGE), seeded_u64(&random_state));
		req->fetch.bytes = ONE_OF(below(16), below(ARENA_BYTES), seeded_u64(&random_state));
		break;
	}
}

static void spoil(union request *req)
{
	__u32 size = req->size, at = below(size);

	switch (below(8)) {
	case 0:
		req->size = ONE_OF(below(size), size + below(PAGE), PAGE + 1,
				   seeded_u64(&random_state));
		req->bytes[size + below(64)] = below(2);
		break;
	case 1:
		req->flags |= 1U << below(32);
		break;
	case 2:
		req->bytes[at] = below(256);
		break;
	case 3:
		memset(req->bytes + at, ONE_OF('*', '\\', 0xff), below(size - at + 1));
		break;
	case 4:
		for (at = 8; at < size; at++)
			req->bytes[at] = below(256);
		break;
	}
}

/* Takes out what would rightly end the run, write over this program or take minutes. */
static void tame(int fd, unsigned int number, union request *req)
{
	if (number == KSPAN_IOC_SNAPSHOT && fd == reader.run)
		req->flags &= ~KSPAN_SNAPSHOT_STOP;
	if (number == KSPAN_IOC_FETCH)
		req->fetch.buffer = ONE_OF((uintptr_t)reader.far_cliff - below(ARENA_BYTES),
					   (uintptr_t)reader.far_cliff - below(16), 0,
					   KERNEL_ADDRESS, -1);
	if (number == KSPAN_IOC_CALIBRATE && req->calibrate.passes <= KSPAN_CALIBRATE_MAX_PASSES)
		req->calibrate.passes = !reader.served[_IOC_NR(number)];
}

static bool is_a_refusal(int err)
{
	return err == -EINVAL || err == -EFAULT || err == -E2BIG || err == -ENOTTY ||
	       err == -EBADF || err == -EALREADY || err == -EBUSY || err == -ENODATA;
}

static void request_badly(struct __test_metadata *_metadata, int fd)
{
	unsigned int nr = below(COMMANDS), number = _IO(KSPAN_IOC_MAGIC, nr);
	union request req;
	size_t mapped;
	char *place;
	int err;

	make_sound(&req, nr);
	spoil(&req);
	tame(fd, number, &req);
	if (!below(16))
		number = ONE_OF(number + COMMANDS, number | 1U << (16 + below(16)));
	mapped = below(8) ? sizes[nr] + below(ONE_OF(1, 16, PAGE)) : below(sizes[nr]);
	place = memcpy(reader.cliff - mapped, &req, mapped);

	err = try_request(fd, number, place);
	ASSERT_TRUE(!err || is_a_refusal(err)) TH_LOG("request %#x gave %d", number, err);
	if (err) {
		ASSERT_EQ(memcmp(place, &req, mapped), 0);
		return;
	}
	ASSERT_EQ(number, _IO(KSPAN_IOC_MAGIC, nr));
	ASSERT_LE(req.size, mapped);
	ASSERT_LT(req.flags, number == KSPAN_IOC_SNAPSHOT ? 2 * KSPAN_SNAPSHOT_PENDING : 4);
	ASSERT_EQ(memcmp(place + req.size, req.bytes + req.size, mapped - req.size), 0);
	reader.served[nr]++;

	if (number == KSPAN_IOC_SNAPSHOT) {
		char *records;

		memcpy(&req, place, sizeof(req.snapshot));
		records = fetch_snapshot(fd, req.snapshot.bytes);
		audit_records(records, req.snapshot.bytes);
		if (fd == reader.run && req.snapshot.kind == KSPAN_SNAPSHOT_OF_RUN)
			reader.counted +=
				find_result(records, req.snapshot.bytes, "valued").counts.count;
		free(records);
	}
}

TEST_F(misuse, random_requests_work_or_are_refused_and_lose_nothing)
{
	int read_only = open("/dev/kspan", O_RDONLY), other = open_kspan();

	for (int round = 0; round < ROUNDS; round++) {
		if (round % 100 == 0) {
			fire_values(below(100));
			close(other);
			other = open_kspan();
		}
		request_badly(_metadata, ONE_OF(reader.run, other, read_only));
		if (!below(16))
			read_badly(reader.run);
	}
	close(other);
	close(read_only);
	for (int nr = 0; nr < COMMANDS; nr++) {
		printf("# request %d was served %u times\n", nr, reader.served[nr]);
		EXPECT_GT(reader.served[nr], 0);
	}
	expect_every_span(_metadata);
}

TEST_F(misuse, reads_that_are_tiny_unaligned_or_half_unmapped_lose_nothing)
{
	fire_values(10000);
	EXPECT_EQ(syscall(SYS_read, reader.run, KERNEL_ADDRESS, PAGE), -1);
	EXPECT_EQ(errno, EFAULT);
	expect_every_span(_metadata);
	EXPECT_GT(reader.faults, 0);
}

TEST_F(misuse, a_snapshot_whose_reply_cannot_be_written_takes_nothing)
{
	struct kspan_snapshot_req *req = (void *)(reader.cliff - ARENA_BYTES);

	fire_values(10);
	*req = (struct kspan_snapshot_req){ .size = sizeof(*req), .flags = KSPAN_SNAPSHOT_STOP,
					    .kind = KSPAN_SNAPSHOT_OF_RUN };
	ASSERT_EQ(mprotect(req, PAGE, PROT_READ), 0);
	EXPECT_EQ(try_request(reader.run, KSPAN_IOC_SNAPSHOT, req), -EFAULT);
	ASSERT_EQ(mprotect(req, PAGE, PROT_READ | PROT_WRITE), 0);
	fire_values(10);
	expect_every_span(_metadata);
}

TEST_F(misuse, a_snapshot_survives_bad_fetches_and_comes_in_any_pieces)
{
	struct kspan_snapshot_req req = { .size = sizeof(req), .kind = KSPAN_SNAPSHOT_OF_TOTALS };
	struct kspan_fetch_req fetch = { .size = sizeof(fetch) };
	char *whole;

	fire_values(10);
	ASSERT_EQ(try_request(reader.run, KSPAN_IOC_SNAPSHOT, &req), 0);
	whole = fetch_snapshot(reader.run, req.bytes);
	while (fetch.offset < req.bytes) {
		size_t mapped = below(40), left = req.bytes - fetch.offset;
		size_t asked = ONE_OF(mapped, mapped + 1, -1), due = asked < left ? asked : left;

		fetch.buffer = (uintptr_t)reader.cliff - mapped;
		fetch.bytes = asked;
		ASSERT_EQ(try_request(reader.run, KSPAN_IOC_FETCH, &fetch),
			  due > mapped ? -EFAULT : 0);
		if (due > mapped)
			continue;
		ASSERT_EQ(fetch.bytes, due);
		ASSERT_EQ(memcmp(reader.cliff - mapped, whole + fetch.offset, due), 0);
		fetch.offset += due;
	}
	fetch.offset++;
	EXPECT_EQ(try_request(reader.run, KSPAN_IOC_FETCH, &fetch), -EINVAL);
}

TEST_F(misuse, debugfs_loses_no_line_to_a_bad_buffer)
{
	__u64 next = 0;
	char *line;
	int fd;

	if (!has_debugfs())
		SKIP(return, "there is no debugfs");
	close(reader.run);
	write_file(DEBUGFS "control", "enable kspan_test:valued");
	reader.run = open(DEBUGFS "records", O_RDONLY | O_NONBLOCK);
	fire_values(1000);
	while (read_badly(reader.run) != -EAGAIN)
		;
	for (line = strtok(reader.got.records, "\n"); line; line = strtok(NULL, "\n")) {
		ASSERT_EQ(strncmp(line, "type=span site=", 15), 0);
		ASSERT_EQ(strtoull(strrchr(line, '=') + 1, NULL, 16), next++);
	}
	EXPECT_EQ(next, reader.fired);

	/* What is left of each would disable every site. */
	fd = open(DEBUGFS "control", O_WRONLY);
	EXPECT_EQ(write(fd, memcpy(reader.cliff - 8, "disable ", 8), 9), -1);
	EXPECT_EQ(write(fd, "disable\0 other", 14), -1);
	EXPECT_EQ(write(fd, "disable other", 14), 14);
	close(fd);
	EXPECT_TRUE(total_result("valued").site.flags & KSPAN_SITE_ENABLED);
}

TEST_HARNESS_MAIN
