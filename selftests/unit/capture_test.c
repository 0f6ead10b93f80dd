// SPDX-License-Identifier: GPL-2.0
/* What is recorded is read back, and damage is never misread. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "seeded.h"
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
static uint64_t dice;

static uint64_t draw(void)
{
	return seeded_next(&dice);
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
	dice = seeded_start();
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
	struct kspan_facts facts = { .begin.cycles = ORIGIN, .clock.hz = 1000 };
	struct kspan_recorder *recorder;
	struct file file;
	FILE *out = open_memstream(&file.bytes, &file.len);

	invent(count);
	kspan_recorder_open(&recorder, out, &facts);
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
		kspan_recorder_cut(recorder, &facts.clock, &at);
	}
	kspan_recorder_finish(recorder);
	kspan_recorder_close(recorder);
	fclose(out);
	return file;
}

static void collect(struct kspan_capture *capture)
{
	const struct kspan_event *events;

	got.nr_spans = 0;
	while ((got.err = kspan_capture_read(capture, &events)) > 0)
		for (int i = 0; i < got.err; i++)
			if (events[i].type == KSPAN_EVENT_SPAN)
				got.spans[got.nr_spans++] = events[i].span;
	got.damage = kspan_capture_facts(capture)->damage;
}

static void read_back(const char *bytes, size_t len, bool backward)
{
	int fd = memfd_create("capture", 0);
	struct kspan_capture *capture;
	uint32_t format;

	got.nr_spans = 0;
	got.damage = KSPAN_DAMAGE_NONE;
	got.err = pwrite(fd, bytes, len, 0) < 0 ? -errno :
						  kspan_capture_open(&capture, fd, &format);
	if (!got.err) {
		collect(capture);
		if (backward) {
			kspan_capture_rewind(capture, true);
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

TEST_HARNESS_MAIN
