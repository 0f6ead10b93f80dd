// SPDX-License-Identifier: GPL-2.0
/* What is recorded is read back, and damage is never misread. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "seeded.h"
#include "core/stats.h"
#include "source/capture/entry.h"
#include "source/capture/packed.h"
#include "source/capture/reader.h"
#include "source/capture/recorder.h"

#define ORIGIN	(UINT64_MAX - 5000)	/* so that the counter wraps */
#define MOST	30000

struct file {
	char *bytes;
	size_t len;
};

struct reading {
	int err;
	enum kspan_damage damage;
	size_t nr_spans;
	struct kspan_span spans[MOST];
};

static struct kspan_span written[MOST];
static struct reading got;
static uint64_t random_state;

static uint64_t draw(void)
{
	return seeded_next(&random_state);
}

/* Of any width, so that every length of a number is met. */
static uint64_t any_size(void)
{
	uint64_t number = draw();

	return number >> (1 + draw() % 63);
}

/* One thread, which moves between CPUs and ends a span every 10 cycles. */
static void invent(size_t count)
{
	random_state = seeded_start();
	for (size_t i = 0; i < count; i++) {
		struct kspan_span *span = &written[i];
		bool has_value = draw() & 1;

		memset(span, 0, sizeof(*span));
		span->cycles = any_size() / 2;
		span->laps = draw() % 4 ? 0 : 1 + any_size();
		span->extent = span->cycles + (span->laps ? any_size() / 2 : 0);
		span->begin = ORIGIN + 10 * (i + 1) - span->extent;
		span->value = has_value ? draw() : 0;
		span->stack = draw() % 4 ? 0 : any_size();
		span->writer.tid = 7;
		span->writer.cpu = draw() % 5;
		snprintf(span->writer.comm, sizeof(span->writer.comm), "%d", (int)(draw() % 50));
		span->site = 1 + draw() % 2;
		span->begin_cpu = draw() % 3;
		span->flags = KSPAN_SPAN_BEGIN_CPU | (has_value ? KSPAN_SPAN_VALUE : 0);
	}
}

/* As the stream gives them: in rounds, each a batch for every CPU and then a MARK. */
static struct file record(size_t count, size_t round)
{
	struct kspan_run_info info = { .begin.cycles = ORIGIN, .clock.hz = 1000 };
	struct kspan_recorder *recorder;
	struct file file;
	FILE *out = open_memstream(&file.bytes, &file.len);

	invent(count);
	kspan_recorder_open(&recorder, out, &info);
	for (uint32_t id = 1; id <= 2; id++)
		kspan_recorder_add(recorder, &(struct kspan_event){
			KSPAN_EVENT_SITE, .site = { "m", "l", "f", "fn", .id = id } });
	for (size_t first = 0; first < count; first += round) {
		struct kspan_anchor at = { .cycles = ORIGIN + 10 * first };

		for (int cpu = 0; cpu < 5; cpu++)
			for (size_t i = first; i < first + round && i < count; i++)
				if (written[i].writer.cpu == cpu)
					kspan_recorder_add(recorder, &(struct kspan_event){
						KSPAN_EVENT_SPAN, .span = written[i] });
		kspan_recorder_add(recorder,
				   &(struct kspan_event){ KSPAN_EVENT_MARK, .mark = at.cycles });
		kspan_recorder_add(recorder, &(struct kspan_event){
			KSPAN_EVENT_CUT, .cut = { at, &info.clock } });
	}
	kspan_recorder_finish(recorder);
	kspan_recorder_close(recorder);
	fclose(out);
	return file;
}

static void collect(struct kspan_source *capture)
{
	const struct kspan_event *events;

	got.nr_spans = 0;
	while ((got.err = capture->read(capture, &events)) > 0)
		for (int i = 0; i < got.err; i++)
			if (events[i].type == KSPAN_EVENT_SPAN)
				got.spans[got.nr_spans++] = events[i].span;
	got.damage = capture->info.damage;
}

static void read_back(const char *bytes, size_t len, bool backward)
{
	int fd = memfd_create("capture", 0);
	struct kspan_source *capture;
	uint32_t format;

	got.nr_spans = 0;
	got.damage = KSPAN_DAMAGE_NONE;
	got.err = pwrite(fd, bytes, len, 0) < 0 ? -errno :
						  kspan_capture_open(&capture, fd, &format);
	if (!got.err) {
		collect(capture);
		if (backward) {
			capture->replay(capture, KSPAN_REPLAY_BACKWARD);
			collect(capture);
		}
		kspan_capture_close(capture);
	}
	close(fd);
}

static bool is_prefix(void)
{
	return !memcmp(got.spans, written, got.nr_spans * sizeof(*written));
}

TEST(every_span_comes_back_in_its_threads_order)
{
	struct file file = record(MOST, 9000);

	read_back(file.bytes, file.len, false);
	EXPECT_EQ(got.err, 0);
	EXPECT_EQ(got.damage, KSPAN_DAMAGE_NONE);
	EXPECT_EQ(got.nr_spans, MOST);
	EXPECT_TRUE(is_prefix());
	free(file.bytes);
}

TEST(backward_is_exactly_the_reverse)
{
	struct file file = record(MOST, 9000);

	read_back(file.bytes, file.len, true);
	ASSERT_EQ(got.nr_spans, MOST);
	for (size_t i = 0; i < MOST; i++)
		ASSERT_EQ(memcmp(&got.spans[i], &written[MOST - 1 - i], sizeof(*written)), 0);
	free(file.bytes);
}

TEST(a_cut_at_any_byte_is_told_and_keeps_what_came_before)
{
	struct file file = record(20, 5);
	size_t kept = 0;

	read_back(file.bytes, 0, false);
	EXPECT_EQ(got.err, -ENODATA);
	for (size_t len = 1; len < file.len; len++) {
		read_back(file.bytes, len, false);
		ASSERT_TRUE(got.err == -EPIPE || got.damage == KSPAN_DAMAGE_CUT_SHORT);
		ASSERT_TRUE(is_prefix());
		ASSERT_GE(got.nr_spans, kept);
		kept = got.nr_spans;
	}
	EXPECT_EQ(kept, 20);
	free(file.bytes);
}

TEST(a_change_to_any_byte_is_told_or_harmless)
{
	struct file file = record(20, 5);

	for (size_t at = 0; at < file.len; at++) {
		char flip = (char)(1 << at % 8);

		file.bytes[at] ^= flip;
		read_back(file.bytes, file.len, false);
		file.bytes[at] ^= flip;
		/* A Zstandard frame has a few bits that change nothing. */
		ASSERT_TRUE(got.err == (at < 8 ? -EMEDIUMTYPE : -EBADMSG) ||
			    got.damage == KSPAN_DAMAGE_CORRUPT || got.nr_spans == 20);
		ASSERT_TRUE(is_prefix());
	}
	free(file.bytes);
}

/* A row or a shape as a later release might write it: @numbers, behind their length. */
static uint8_t *put_fields(uint8_t *to, const uint64_t *numbers, size_t len)
{
	uint8_t *end = to + KSPAN_WIRE_LENGTH_BYTES;

	for (size_t i = 0; i < len; i++)
		end = kspan_put_number(end, numbers[i]);
	return kspan_put_length(to, end);
}

#define FIELDS(to, ...) \
	put_fields(to, (uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))

TEST(rows_and_fields_of_a_later_release_are_skipped)
{
	enum { NEW_SHAPE = 0, LOST = 2, UNKNOWN_ROW = 15, HAS_MORE = 1 << 16 };
	static struct kspan_packed_reader reader;
	struct kspan_idmap sites = { 0 };
	uint8_t bytes[256], *to = bytes;

	ASSERT_EQ(kspan_idmap_put(&sites, 1, &sites), 0);
	to = kspan_put_number(kspan_put_number(to, UNKNOWN_ROW), kspan_zigzag(100));
	to = FIELDS(to, 1, 2, 3);
	to = kspan_put_number(kspan_put_number(to, LOST), kspan_zigzag(10));
	to = FIELDS(to, 3, 42, 999);
	/* Site 1, tid 7, CPU 2, a task with no name, begun on CPU 2, and then a newer field. */
	to = FIELDS(kspan_put_number(to, NEW_SHAPE), 1, 7, 2, 0, 0, 2, HAS_MORE | 1 << 20, 999);
	to = kspan_put_number(kspan_put_number(kspan_put_number(to, 0), kspan_zigzag(20)), 5);
	to = FIELDS(to, 999, 999);

	ASSERT_EQ(kspan_packed_get(&reader, 2, (struct kspan_wire){ bytes, to, false }, &sites), 2);
	EXPECT_EQ(reader.events[0].lost.at, 110);
	EXPECT_EQ(reader.events[0].lost.count, 42);
	EXPECT_EQ(reader.events[1].span.begin, 125);
	EXPECT_EQ(reader.events[1].span.cycles, 5);
	EXPECT_EQ(reader.events[1].span.writer.tid, 7);
	kspan_idmap_clear(&sites, NULL);
}

TEST(counters_of_a_later_release_are_skipped_and_missing_ones_are_zero)
{
	static struct kspan_counted_room room;

	for (uint64_t nr = 1; nr < KSPAN_NR_COUNTERS + 3; nr++) {
		/* Site 1, CPU 0, and one span of 9 cycles. */
		uint8_t bytes[256] = { 1, 0, 1, 9, 0, 9, 9, nr }, *to = bytes + 8;
		struct kspan_counted counted;
		struct kspan_wire fields;

		for (uint64_t i = 0; i < nr; i++)
			*to++ = 100 + i;
		fields = (struct kspan_wire){ bytes, mempcpy(to, "\1\11\1\0", 4), false };
		kspan_entry_get_counted(&fields, 2, &counted, &room);
		ASSERT_FALSE(fields.bad);
		for (uint64_t i = 0; i < KSPAN_NR_COUNTERS; i++)
			EXPECT_EQ(kspan_counters_of(counted.counts)[i], i < nr ? 100 + i : 0);
		EXPECT_EQ(counted.buckets[0].index, 9);
	}
}

TEST_HARNESS_MAIN
