// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for user/cli/feeds.c, so that the live commands can be tested with no kernel. The run
 * plays the capture that KSPAN_FAKE names. Each cut takes the capture's next, and the last takes
 * all that are left. When only one is left, the fake ends the run with SIGINT.
 *
 * The start and every cut are as slow as they can be. They do not return until the stream has been
 * read past them, so a tool that stopped draining for a cut would hang.
 *
 * With KSPAN_FAKE_RAM_MIB, the machine has only that much memory, so that a small run reaches the
 * limits that are a share of it.
 */
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/feeds.h"
#include "cli/message.h"
#include "source/capture/reader.h"

#define MAX_EVENTS	250000
#define MAX_CUTS	100

struct events {
	struct kspan_event items[MAX_EVENTS];
	size_t len;
	size_t next;
	atomic_size_t released;		/* how many may be read so far */
};

static struct events stream, statistics;

static struct {
	size_t in_stream;		/* the events that come before it */
	size_t in_statistics;
	struct kspan_anchor at;
} cuts[MAX_CUTS];

static size_t nr_cuts, cuts_made;
static struct kspan_anchor first;
static _Atomic uint64_t now_cycles;
static _Atomic bool is_waiting;
static bool streams;
static sem_t drained;

static void *copy(const void *bytes, size_t len)
{
	return memcpy(malloc(len + 1), bytes, len);
}

static void append(struct events *events, const struct kspan_event *event)
{
	struct kspan_event *kept = &events->items[events->len++];
	struct kspan_counted *counted = &kept->counted;

	*kept = *event;
	if (event->type == KSPAN_EVENT_SITE) {
		kept->site = *kspan_site_copy(&event->site);
	} else if (event->type == KSPAN_EVENT_STACK || event->type == KSPAN_EVENT_SLEEP_STACK) {
		kept->stack = *kspan_stack_copy(&event->stack);
	} else if (event->type == KSPAN_EVENT_LOG) {
		kspan_line_keep(&kept->line);
	} else if (event->type == KSPAN_EVENT_PENDING && event->pending.stack) {
		kept->pending.stack = kspan_stack_copy(event->pending.stack);
	} else if (event->type == KSPAN_EVENT_COUNTED) {
		counted->counts = copy(counted->counts, sizeof(*counted->counts));
		counted->buckets = copy(counted->buckets,
					counted->nr_buckets * sizeof(*counted->buckets));
	}
}

static void load_event(const struct kspan_event *event, enum cli_stream wanted)
{
	if (event->type == KSPAN_EVENT_COUNTED || event->type == KSPAN_EVENT_PENDING) {
		uint32_t site = event->type == KSPAN_EVENT_COUNTED ? event->counted.site :
								     event->pending.site;

		/* A cut gives the sites again. */
		for (size_t i = 0; i < stream.len; i++)
			if (stream.items[i].type == KSPAN_EVENT_SITE &&
			    stream.items[i].site.id == site)
				append(&statistics, &stream.items[i]);
		append(&statistics, event);
	} else if (event->type == KSPAN_EVENT_CUT) {
		cuts[nr_cuts].in_statistics = statistics.len;
		cuts[nr_cuts++].at = event->cut.at;
	} else if ((event->type != KSPAN_EVENT_LOG || wanted >= CLI_STREAM_LINES) &&
		   (event->type != KSPAN_EVENT_SCHED || wanted >= CLI_STREAM_SCHED)) {
		append(&stream, event);
	}
}

/* A capture may have a cut ahead of the spans that it counted, so their times decide. */
static void place_cuts(void)
{
	for (size_t nth = 0; nth < nr_cuts; nth++)
		for (size_t i = 0; i < stream.len; i++)
			if (stream.items[i].type == KSPAN_EVENT_SPAN &&
			    kspan_span_end(&stream.items[i].span) <= cuts[nth].at.cycles)
				cuts[nth].in_stream = i + 1;
}

static void wait_until_drained(void)
{
	if (!streams)
		return;
	is_waiting = true;
	sem_wait(&drained);
}

static void tell_of_draining(void)
{
	if (atomic_exchange(&is_waiting, false))
		sem_post(&drained);
}

static int anchor(struct kspan_feed *feed, struct kspan_anchor *now)
{
	*now = (struct kspan_anchor){ .cycles = now_cycles };
	return 0;
}

static int start(struct kspan_feed *feed, struct kspan_run_info *info)
{
	wait_until_drained();
	info->begin = first;
	now_cycles = first.cycles;
	stream.released = cuts[0].in_stream / 2;
	return 0;
}

static void read_ahead(struct kspan_feed *feed)
{
	tell_of_draining();
}

/* Half of the next interval's events come while this cut is still waiting. */
static int cut(struct kspan_feed *feed, uint32_t flags, struct kspan_anchor *at,
	       struct kspan_clock *clock)
{
	size_t last = nr_cuts - 1, nth = cuts_made++;

	if (flags & KSPAN_SNAPSHOT_STOP || nth >= last)
		nth = last;
	stream.released = nth == last ? stream.len :
					(cuts[nth].in_stream + cuts[nth + 1].in_stream) / 2;
	wait_until_drained();
	statistics.released = cuts[nth].in_statistics;
	*at = cuts[nth].at;
	now_cycles = at->cycles;
	if (nth + 1 == last)
		kill(getpid(), SIGINT);
	return 0;
}

static int take(struct events *from, struct kspan_event *event)
{
	if (from->next == from->released)
		return 0;
	*event = from->items[from->next++];
	return 1;
}

static int read_stream(struct kspan_feed *feed, const struct kspan_anchor *now,
		       struct kspan_event *events, int room)
{
	bool was_waiting = is_waiting;
	int len = take(&stream, events);

	if (!len && was_waiting)
		tell_of_draining();
	return len;
}

static int read_cut(struct kspan_feed *feed, struct kspan_event *event)
{
	return take(&statistics, event);
}

static void close_feed(struct kspan_feed *feed)
{
	sem_destroy(&drained);
}

int cli_feeds_start(struct cli_feeds *feeds, const struct cli_options *options,
		    enum cli_stream wanted)
{
	static const struct kspan_feed_ops ops = {
		.anchor = anchor,
		.start = start,
		.cut = cut,
		.read_ahead = read_ahead,
		.read = read_stream,
		.read_cut = read_cut,
		.close = close_feed,
	};
	static struct kspan_feed feed = { .ops = &ops, .fd = -1, .poll_ns = 1000000 };
	int len, fd = open(getenv("KSPAN_FAKE") ?: "", O_RDONLY | O_CLOEXEC);
	const struct kspan_event *events;
	struct kspan_source *capture;
	uint32_t format;

	if (fd < 0 || kspan_capture_open(&capture, fd, &format))
		return cli_fail("KSPAN_FAKE names no capture; make one with mkcapture");
	while ((len = capture->read(capture, &events)) > 0)
		for (int i = 0; i < len; i++)
			load_event(&events[i], wanted);
	place_cuts();
	first = capture->info.begin;
	feeds->live.source.info.clock = capture->info.clock;
	feeds->live.source.info.nr_cpus = capture->info.nr_cpus;
	kspan_capture_close(capture);
	close(fd);

	streams = feeds->live.streams;
	sem_init(&drained, 0, 0);
	feeds->live.feeds[feeds->live.nr_feeds++] = &feed;
	if (kspan_live_start(&feeds->live, NULL, NULL))
		return cli_fail("the fake did not start");
	return CLI_OK;
}

int cli_feeds_judge(struct cli_feeds *feeds, const struct cli_options *options,
		    const struct kspan_summary *sites)
{
	return CLI_OK;
}

void cli_feeds_close(struct cli_feeds *feeds)
{
	kspan_live_close(&feeds->live);
}

/* The linker's --wrap gives these two their meaning. */
__typeof__(sysconf) __real_sysconf, __wrap_sysconf;

long __wrap_sysconf(int name)
{
	const char *mib = getenv("KSPAN_FAKE_RAM_MIB");

	if (name != _SC_PHYS_PAGES || !mib)
		return __real_sysconf(name);
	return (strtol(mib, NULL, 10) << 20) / getpagesize();
}
