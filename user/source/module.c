// SPDX-License-Identifier: GPL-2.0
/*
 * The module, as the feed of a live run: its stream, its cuts and its clock.
 *
 * Each cut also asks about the clock again. The kernel may have refined its rate or come to
 * distrust it, the system may have suspended, or the stated rate may be wrong. What has happened
 * is kept in the clock's flags for the rest of the run.
 */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "core/duration.h"
#include "core/macros.h"
#include "source/axis.h"
#include "source/device.h"

/* Over this long, anchors that are good to a microsecond give the rate to 0.01%. */
#define RECHECK_NS (20 * KSPAN_NS_PER_MS)

struct module_feed {
	struct kspan_feed feed;
	struct kspan_device *device;
	struct kspan_device clock_device;	/* a cut holds up every request on @device */
	struct kspan_start_req start;
	struct kspan_record_reader stream;
	struct kspan_record_reader snapshot;
};

static struct module_feed *module_of(struct kspan_feed *feed)
{
	return container_of(feed, struct module_feed, feed);
}

static int read_clock(struct kspan_feed *feed, struct kspan_anchor *now)
{
	return kspan_device_anchor(&module_of(feed)->clock_device, now);
}

static int start(struct kspan_feed *feed, struct kspan_run_info *info)
{
	struct module_feed *module = module_of(feed);
	int err = kspan_device_start(module->device, &module->start);

	info->begin = module->start.at;
	return err;
}

/* With no fine clocksource, the kernel's clocks move once a tick. */
static uint64_t raw_step_ns(void)
{
	struct timespec step = { 0 };

	clock_getres(CLOCK_MONOTONIC_RAW, &step);
	return step.tv_sec * KSPAN_NS_PER_S + step.tv_nsec;
}

/*
 * The run's two ends disagree with the stated rate. If the counter still keeps the rate that they
 * give, the stated one is stale, as after a guest's migration. Otherwise the counter has jumped,
 * halted or changed its rate, and no one rate is right. It spins, since a counter may halt in idle.
 */
static void measure_rate(struct module_feed *module, struct kspan_clock *clock,
			 const struct kspan_anchor *now)
{
	uint64_t until_ns = kspan_monotonic_ns(CLOCK_MONOTONIC) + RECHECK_NS;
	uint64_t hz = kspan_anchors_hz(&module->start.at, now);
	struct kspan_anchor later;

	while (kspan_monotonic_ns(CLOCK_MONOTONIC) < until_ns)
		;
	if (!hz || read_clock(&module->feed, &later) ||
	    kspan_anchors_refute(now, &later, hz, raw_step_ns()) ||
	    !kspan_anchors_refute(now, &later, clock->hz, raw_step_ns())) {
		clock->flags |= KSPAN_CLOCK_UNSTEADY;
	} else {
		clock->flags |= KSPAN_CLOCK_MEASURED;
		clock->hz = hz;
	}
}

static void refresh_clock(struct module_feed *module, struct kspan_clock *clock)
{
	/*
	 * The kernel's own clock changes its rate with a refinement, so it is no check after one.
	 */
	const uint32_t unfit_to_check = KSPAN_CLOCK_SUSPENDED | KSPAN_CLOCK_UNSTABLE |
					KSPAN_CLOCK_UNSTEADY | KSPAN_CLOCK_REFINED;
	uint32_t wakes = module->device->info.wakes;
	struct kspan_clock fresh;
	struct kspan_anchor now;

	if (kspan_device_refresh(module->device) ||
	    kspan_clock_from_info(&fresh, &module->device->info))
		return;

	fresh.flags |= clock->flags & KSPAN_CLOCK_RUN_FLAGS;
	if (fresh.flags & KSPAN_CLOCK_MEASURED)
		fresh.hz = clock->hz;
	else if (fresh.hz != clock->hz)
		fresh.flags |= KSPAN_CLOCK_REFINED;
	if (module->device->info.wakes != wakes)
		fresh.flags |= KSPAN_CLOCK_SUSPENDED;

	if (fresh.source == KSPAN_CLOCK_SOURCE_CYCLES && !(fresh.flags & unfit_to_check) &&
	    !read_clock(&module->feed, &now) &&
	    kspan_anchors_refute(&module->start.at, &now, fresh.hz, raw_step_ns()))
		measure_rate(module, &fresh, &now);
	*clock = fresh;
}

static int cut(struct kspan_feed *feed, uint32_t flags, struct kspan_anchor *at,
	       struct kspan_clock *clock)
{
	struct module_feed *module = module_of(feed);
	int err;

	if (!(module->device->info.features & KSPAN_FEATURE_PENDING))
		flags &= ~KSPAN_SNAPSHOT_PENDING;
	err = kspan_device_snapshot(module->device, KSPAN_SNAPSHOT_OF_RUN, flags, &module->snapshot,
				    at);
	if (!err)
		refresh_clock(module, clock);
	return err;
}

static void read_ahead(struct kspan_feed *feed)
{
	kspan_records_read_ahead(&module_of(feed)->stream, feed->fd);
}

static int read_stream(struct kspan_feed *feed, const struct kspan_anchor *now,
		       struct kspan_event *events, int room)
{
	struct module_feed *module = module_of(feed);
	int len = kspan_records_read(&module->stream, module->device->fd, events, room);

	(void)now;
	/* A stream that has ended is always readable, so it must no longer be polled. */
	if (!len)
		feed->fd = -1;
	return len == -EAGAIN ? 0 : len;
}

static int read_cut(struct kspan_feed *feed, struct kspan_event *event)
{
	return kspan_records_take(&module_of(feed)->snapshot, event, 1);
}

static void close_module(struct kspan_feed *feed)
{
	struct module_feed *module = module_of(feed);

	kspan_device_close(&module->clock_device);
	kspan_records_clear(&module->stream);
	kspan_records_clear(&module->snapshot);
	free(module);
}

int kspan_module_open(struct kspan_feed **feed, struct kspan_device *device, const char *path,
		      const struct kspan_start_req *request)
{
	static const struct kspan_feed_ops ops = {
		.anchor = read_clock,
		.start = start,
		.cut = cut,
		.read_ahead = read_ahead,
		.read = read_stream,
		.read_cut = read_cut,
		.close = close_module,
	};
	struct module_feed *module = calloc(1, sizeof(*module));
	int err = module ? kspan_device_open(&module->clock_device, path, false) : -ENOMEM;

	if (err) {
		free(module);
		return err;
	}
	module->feed = (struct kspan_feed){ .ops = &ops, .fd = device->fd };
	module->device = device;
	module->start = *request;
	*feed = &module->feed;
	return 0;
}
