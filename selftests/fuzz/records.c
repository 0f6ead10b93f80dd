// SPDX-License-Identifier: GPL-2.0
/* The module's records: decoded, streamed, summed up and printed, as in a live run. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uapi/kspan_hist.h>

#include "analysis/breakdown.h"
#include "core/macros.h"
#include "fuzz.h"
#include "render/log.h"
#include "render/stats_table.h"
#include "source/records.h"

struct run {
	struct kspan_record_reader reader;
	struct kspan_summary summary;
	struct kspan_breakdown breakdown;
	struct kspan_log log;
	size_t nr_known;		/* events of a type that this program knows */
	uint64_t span_sum;
	int err;			/* the first, which would end a run */
};

static bool is_inside(const void *part, size_t bytes, const char *record, int size)
{
	return (const char *)part >= record && (const char *)part + bytes <= record + size;
}

static bool holds(const char *record, int size, const char *text)
{
	return is_inside(text, strlen(text) + 1, record, size);
}

/* ASan sees the end of the input, and this the end of each record. */
static void stays_inside(const struct kspan_event *event, const char *record, int size)
{
	const struct kspan_counted *counted = &event->counted;
	const struct kspan_site_info *site = &event->site;

	if (event->type == KSPAN_EVENT_SITE) {
		REQUIRE(holds(record, size, site->module) && holds(record, size, site->label));
		REQUIRE(holds(record, size, site->file) && holds(record, size, site->function));
	} else if (event->type == KSPAN_EVENT_LOG) {
		REQUIRE(holds(record, size, event->line.text));
		REQUIRE(holds(record, size, event->line.name));
	} else if (event->type == KSPAN_EVENT_STACK && event->stack.nr_frames) {
		REQUIRE(is_inside(event->stack.frames, event->stack.bytes, record, size));
	} else if (event->type == KSPAN_EVENT_COUNTED) {
		for (uint32_t i = 0; i < counted->nr_buckets; i++) {
			const struct kspan_bucket *bucket = &counted->buckets[i];

			REQUIRE(is_inside(bucket, sizeof(*bucket), record, size));
			REQUIRE(bucket->index < KSPAN_HIST_LONG_BUCKETS);
		}
	}
}

static uint64_t digest(const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;

	if (event->type != KSPAN_EVENT_SPAN)
		return 0;
	REQUIRE(strnlen(span->writer.comm, KSPAN_COMM_BYTES) < KSPAN_COMM_BYTES);
	return span->begin + 3 * span->cycles + 5 * span->extent + span->site + span->writer.tid;
}

static void take(struct run *run, const struct kspan_event *event)
{
	run->nr_known += event->type != KSPAN_EVENT_UNKNOWN;
	run->span_sum += digest(event);
	if (!run->err)
		run->err = kspan_summary_add(&run->summary, event);
	if (!run->err)
		run->err = kspan_breakdown_add(&run->breakdown, event);
	if (!run->err)
		run->err = kspan_log_add(&run->log, event, false);
}

/* Returns whether the records were all whole and sound. */
static bool decode(struct run *run, const char *bytes, size_t len)
{
	while (len) {
		struct kspan_event event;
		int size = kspan_record_decode(bytes, len, &event, &run->reader);

		REQUIRE(size == -EBADMSG || (size >= 0 && (size_t)size <= len));
		if (size <= 0)
			return false;
		stays_inside(&event, bytes, size);
		take(run, &event);
		bytes += size;
		len -= size;
	}
	return true;
}

/* The stream has a short way for spans, which must agree with the long one. */
static void streams_alike(const struct run *run, bool sound, const uint8_t *data, size_t len)
{
	int got, fd = fuzz_as_file(data, len);
	struct kspan_record_reader stream = { 0 };
	struct kspan_event events[3];
	uint64_t span_sum = 0;
	size_t nr_known = 0;

	while ((got = kspan_records_read(&stream, fd, events, ARRAY_SIZE(events))) > 0)
		for (nr_known += got; got--;)
			span_sum += digest(&events[got]);
	REQUIRE(got == (sound ? 0 : -EBADMSG));
	REQUIRE(nr_known == run->nr_known && span_sum == run->span_sum);
	kspan_records_clear(&stream);
	close(fd);
}

static void print_total(struct run *run, enum kspan_sort sort)
{
	const struct kspan_result total = { .kind = KSPAN_RESULT_TOTAL, .summary = &run->summary };

	if (run->err || kspan_breakdown_apply(&run->breakdown, &run->summary))
		return;
	kspan_summary_sort(&run->summary, sort);
	kspan_log_close(&run->log, &total);
}

/* The last byte chooses the options, so that the records keep their alignment. */
void fuzz_records(const uint8_t *data, size_t len)
{
	static const struct kspan_run_info info = {
		.clock = { KSPAN_CLOCK_SOURCE_CYCLES, 0, "tsc", 2999999999, 1, 20 },
	};
	static const struct kspan_query query = { .names = { "dev", "op" }, .nr_names = 2 };
	unsigned int options = len ? data[--len] : 0;
	struct kspan_view view = {
		.clock = &info.clock,
		.format = options & 1 ? KSPAN_FORMAT_JSON : KSPAN_FORMAT_TEXT,
		.histograms = options & 2,
		.cycles = options & 4,
		.width = options & 8 ? 40 : 0,
	};
	struct run run = {
		.summary.by = (options >> 4) % (KSPAN_BY_BYTES + 1),
		.summary.query = &query,
		.breakdown.by = run.summary.by,
	};
	char *text, *aligned = memcpy(malloc(len ? len : 1), data, len);
	size_t bytes;

	view.out = open_memstream(&text, &bytes);
	kspan_log_init(&run.log, &view, &info, &run.summary);
	streams_alike(&run, decode(&run, aligned, len), data, len);
	free(aligned);
	print_total(&run, options % (KSPAN_SORT_FILE + 1));
	kspan_log_destroy(&run.log);
	fclose(view.out);

	REQUIRE(strlen(text) == bytes && fuzz_is_printable(text));
	REQUIRE(view.format != KSPAN_FORMAT_JSON || fuzz_is_json(text));
	free(text);
	kspan_breakdown_clear(&run.breakdown);
	kspan_summary_clear(&run.summary);
	kspan_records_clear(&run.reader);
}
