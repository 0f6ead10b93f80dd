// SPDX-License-Identifier: GPL-2.0
/* A capture as it lies on disk: its header, its blocks, and what the reader makes of damage. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz.h"
#include "source/capture/reader.h"
#include "source/capture/wire.h"

#define HEADER_BYTES 16

/* This is compared with memcmp(), so it must start out zeroed. */
struct reading {
	int64_t error;
	uint64_t nr_timed;
	uint64_t sum;			/* of their times */
	uint64_t weighted;		/* the same, with each multiplied by its place from 1 */
	uint64_t intact_bytes;
	uint64_t damage;
};

static bool time_of(const struct kspan_event *event, uint64_t *at)
{
	switch (event->type) {
	case KSPAN_EVENT_SPAN:
		REQUIRE(event->span.cycles <= event->span.extent);
		*at = kspan_span_end(&event->span);
		return true;
	case KSPAN_EVENT_LOG:
		*at = event->line.at + strlen(event->line.text) + strlen(event->line.name);
		return true;
	case KSPAN_EVENT_LOST:
		*at = event->lost.at;
		return true;
	case KSPAN_EVENT_SCHED:
		*at = event->sched.at;
		return true;
	case KSPAN_EVENT_MARK:
		*at = event->mark;
		return true;
	default:
		return false;
	}
}

static struct reading read_through(struct kspan_source *capture)
{
	const struct kspan_event *events;
	struct reading seen = {};
	uint64_t at;
	int len;

	while ((len = capture->read(capture, &events)) > 0) {
		for (int i = 0; i < len; i++) {
			if (!time_of(&events[i], &at))
				continue;
			seen.sum += at;
			seen.weighted += at * ++seen.nr_timed;
		}
	}
	REQUIRE(len == 0);
	seen.intact_bytes = capture->info.intact_bytes;
	seen.damage = capture->info.damage;
	return seen;
}

static void replays_both_ways(struct kspan_source *capture, const struct reading *first)
{
	struct reading again;

	capture->replay(capture, KSPAN_REPLAY_FORWARD);
	again = read_through(capture);
	REQUIRE(!memcmp(&again, first, sizeof(again)));
	capture->replay(capture, KSPAN_REPLAY_BACKWARD);
	again = read_through(capture);
	REQUIRE(again.nr_timed == first->nr_timed);
	REQUIRE(again.weighted + first->weighted == first->sum * (first->nr_timed + 1));
}

static struct reading read_from(int fd)
{
	struct kspan_source *capture;
	uint32_t format;
	struct reading seen = { .error = kspan_capture_open(&capture, fd, &format) };

	REQUIRE(!seen.error || seen.error == -ENODATA || seen.error == -EMEDIUMTYPE ||
		seen.error == -EPROTO || seen.error == -EPIPE || seen.error == -EBADMSG);
	if (!seen.error) {
		capture->will_replay = true;
		seen = read_through(capture);
		replays_both_ways(capture, &seen);
	}
	kspan_capture_close(capture);
	close(fd);
	return seen;
}

static void reads_alike_from_a_pipe(const uint8_t *data, size_t len)
{
	struct reading file = read_from(fuzz_as_file(data, len));
	struct reading piped = read_from(fuzz_as_pipe(data, len));

	REQUIRE(!memcmp(&file, &piped, sizeof(file)));
	REQUIRE(file.intact_bytes <= len);
	REQUIRE(file.error || file.damage || file.intact_bytes == len);
}

/* As Documentation/capture.rst gives it, so that any lengths and types get past the check. */
static void mend_checks(uint8_t *data, size_t len)
{
	uint32_t header[HEADER_BYTES / 4], number = 0;

	for (uint64_t at = HEADER_BYTES; at + HEADER_BYTES <= len; number++) {
		uint32_t hash = 2166136261U;

		memcpy(header, data + at, HEADER_BYTES);
		header[3] = htole32(number);
		for (int i = 0; i < HEADER_BYTES; i++)
			hash = (hash ^ ((uint8_t *)header)[i]) * 16777619U;
		header[3] = htole32(hash);
		memcpy(data + at, header, HEADER_BYTES);
		at += HEADER_BYTES + (uint64_t)le32toh(header[1]);
	}
}

void fuzz_file(const uint8_t *data, size_t len)
{
	uint8_t *mended = memcpy(malloc(len + 1), data, len);

	reads_alike_from_a_pipe(data, len);
	mend_checks(mended, len);
	if (memcmp(mended, data, len) != 0)
		reads_alike_from_a_pipe(mended, len);
	free(mended);
}
