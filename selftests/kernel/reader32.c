// SPDX-License-Identifier: GPL-2.0
/* A program of 32 bits, with no C library, that makes every request. */
#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <uapi/kspan.h>

#define SPANS		3
#define SPAN_CYCLES	5000000000ULL	/* more than 32 bits hold */

_Static_assert(sizeof(long) == 4, "build this for i386 or 32-bit Arm");

static __u64 buffer[8192];

static long call(long number, long a, const void *b, long c)
{
#ifdef __arm__
	register long r0 asm("r0") = a, r1 asm("r1") = (long)b, r2 asm("r2") = c;
	register long r7 asm("r7") = number;

	asm volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
	return r0;
#else
	asm volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
	return number;
#endif
}

static void expect(int ok, const char *complaint, long bytes)
{
	if (ok)
		return;
	call(__NR_write, 2, complaint, bytes);
	call(__NR_exit, 1, 0, 0);
}

#define EXPECT(ok) expect(ok, "# untrue: " #ok "\n", sizeof(#ok) + 10)

static long request(long fd, long number, void *req)
{
	return call(__NR_ioctl, fd, (void *)number, (long)req);
}

static long open_device(const char *path)
{
	return call(__NR_open, (long)path, (void *)O_RDWR, 0);
}

static void fire(void)
{
	static const char command[] = "between 5000000000 3";

	EXPECT(call(__NR_write, open_device("/dev/kspan_test"), command, sizeof(command)) > 0);
}

/* The spans that the records in the buffer tell of. */
static __u64 count_spans(long bytes)
{
	const char *at = (const char *)buffer, *end = at + bytes;
	__u64 spans = 0;

	while (at < end) {
		const struct kspan_stats_rec *stats = (const void *)at;
		const struct kspan_span_rec *span = (const void *)at;

		if (span->rec.type == KSPAN_REC_SPAN) {
			EXPECT(span->rec.size == sizeof(*span) && span->cycles == SPAN_CYCLES);
			EXPECT(span->writer.tid == (__u32)call(__NR_gettid, 0, 0, 0));
			spans++;
		} else if (stats->rec.type == KSPAN_REC_STATS) {
			EXPECT(stats->counts.sum_low == stats->counts.count * SPAN_CYCLES);
			spans += stats->counts.count;
		}
		at += span->rec.size;
	}
	return spans;
}

void read_as_32_bit(void)
{
	static struct kspan_info info = { .size = sizeof(info) };
	static struct kspan_anchor_req anchor = { .size = sizeof(anchor) };
	static struct kspan_rule_req rule = { .size = sizeof(rule), .rule.label = "between" };
	static struct kspan_start_req start = { .size = sizeof(start),
						.flags = KSPAN_START_STREAM };
	static struct kspan_snapshot_req stop = { .size = sizeof(stop),
						  .flags = KSPAN_SNAPSHOT_STOP,
						  .kind = KSPAN_SNAPSHOT_OF_RUN };
	static struct kspan_fetch_req fetch = { .size = sizeof(fetch), .bytes = sizeof(buffer) };
	static struct kspan_calibrate_req calibrate = { .size = sizeof(calibrate), .passes = 10 };
	long fd = open_device("/dev/kspan");

	EXPECT(!request(fd, KSPAN_IOC_INFO, &info) && info.abi == KSPAN_ABI && info.hz);
	EXPECT(!request(fd, KSPAN_IOC_ANCHOR, &anchor) && anchor.now.raw_ns);
	EXPECT(!request(fd, KSPAN_IOC_CALIBRATE, &calibrate) && calibrate.passes == 10);
	EXPECT(!request(fd, KSPAN_IOC_ENABLE, &rule));
	EXPECT(!request(fd, KSPAN_IOC_DISABLE, &rule));
	EXPECT(!request(fd, KSPAN_IOC_RESET, &rule));
	EXPECT(!request(fd, KSPAN_IOC_SELECT, &rule));
	EXPECT(!request(fd, KSPAN_IOC_START, &start) && start.at.raw_ns > anchor.now.raw_ns);
	fire();
	EXPECT(!request(fd, KSPAN_IOC_SNAPSHOT, &stop));
	EXPECT(count_spans(call(__NR_read, fd, buffer, sizeof(buffer))) == SPANS);
	EXPECT(!call(__NR_read, fd, buffer, sizeof(buffer)));

	fetch.buffer = (unsigned long)buffer | 1ULL << 32;
	EXPECT(request(fd, KSPAN_IOC_FETCH, &fetch) == -EFAULT);
	fetch.buffer = (unsigned long)buffer;
	EXPECT(!request(fd, KSPAN_IOC_FETCH, &fetch) && fetch.bytes == stop.bytes);
	EXPECT(count_spans(fetch.bytes) == SPANS);
	call(__NR_exit, 0, 0, 0);
}
