// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for user/cli/feeds.c with a run of $KSPAN_SPANS spans, as fast as the tool can read
 * them. Four CPUs each end a span every microsecond of the run's clock.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../unit/seeded.h"
#include "cli/feeds.h"
#include "cli/message.h"

#define CPUS		4
#define PERIOD		1000

static _Atomic uint64_t made;
static uint64_t wanted, seed;
static bool has_site;

static uint64_t now_cycles(void)
{
	return (made / CPUS + 1) * PERIOD;
}

static int anchor(struct kspan_feed *feed, struct kspan_anchor *now)
{
	*now = (struct kspan_anchor){ .cycles = now_cycles() };
	return 0;
}

static int cut(struct kspan_feed *feed, uint32_t flags, struct kspan_anchor *at,
	       struct kspan_clock *clock)
{
	return anchor(feed, at);
}

static struct kspan_event next_span(void)
{
	const uint16_t cpu = made % CPUS;
	const uint64_t cycles = 100 + seeded_next(&seed) % 800;

	return (struct kspan_event){ KSPAN_EVENT_SPAN, .span = {
		.begin = now_cycles(), .cycles = cycles, .extent = cycles,
		.writer = { 100 + cpu, cpu, .comm = "worker" }, .site = 1, .begin_cpu = cpu,
		.flags = KSPAN_SPAN_BEGIN_CPU | KSPAN_SPAN_ONE_THREAD,
	} };
}

static int read_stream(struct kspan_feed *feed, const struct kspan_anchor *now,
		       struct kspan_event *events, int room)
{
	int len = 0;

	if (!has_site)
		events[len++] = (struct kspan_event){ KSPAN_EVENT_SITE, .site = {
			"drv", "work", "drv.c", "work", .id = 1, .kind = KSPAN_KIND_SCOPE
		} };
	has_site = true;
	for (; len < room - 1 && made < wanted; made++) {
		events[len++] = next_span();
		if (made + 1 == wanted)
			kill(getpid(), SIGINT);
	}
	if (len)
		events[len++] = (struct kspan_event){ KSPAN_EVENT_MARK, .mark = now_cycles() };
	return len;
}

static void close_feed(struct kspan_feed *feed)
{
}

int cli_feeds_start(struct cli_feeds *feeds, const struct cli_options *options,
		    enum cli_stream stream)
{
	static const struct kspan_feed_ops ops = {
		.anchor = anchor, .cut = cut, .read = read_stream, .close = close_feed,
	};
	static struct kspan_feed feed = { .ops = &ops, .fd = -1, .poll_ns = 1000000 };

	wanted = strtoull(getenv("KSPAN_SPANS") ?: "1", NULL, 10);
	kspan_clock_from_hz(&feeds->live.source.info.clock, 1000000000);
	feeds->live.source.info.nr_cpus = CPUS;
	feeds->live.feeds[feeds->live.nr_feeds++] = &feed;
	return kspan_live_start(&feeds->live, NULL, NULL) ? cli_fail("it did not start") : CLI_OK;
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
