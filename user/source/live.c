// SPDX-License-Identifier: GPL-2.0
/* The states of a live source. live.h describes its rounds and its cuts. */
#include "source/live.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/duration.h"
#include "core/macros.h"
#include "source/axis.h"

/* After this many events, the reader gets a chance to look at signals and at the time. */
#define PAUSE_EVENTS	(64 * KSPAN_LIVE_BATCH)

/* One record makes the stream readable, so after fewer than this the reader lets more gather. */
#define FEW_EVENTS	16
#define GATHER_NS	KSPAN_NS_PER_MS

#define THREAD_STACK_BYTES ((size_t)256 << 10)

static bool first_feed_has_clock(const struct kspan_live *live)
{
	return live->feeds[0]->ops->anchor;
}

static int read_clock(const struct kspan_live *live, struct kspan_anchor *now)
{
	if (first_feed_has_clock(live))
		return live->feeds[0]->ops->anchor(live->feeds[0], now);

	*now = (struct kspan_anchor){ .raw_ns = kspan_monotonic_ns(CLOCK_MONOTONIC_RAW) };
	now->monotonic_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	now->cycles = now->monotonic_ns;
	return 0;
}

static void *finish_thread(struct kspan_live *live, int err)
{
	live->cut_err = err;
	eventfd_write(live->done_fd, 1);
	return NULL;
}

static void *start_in_thread(void *self)
{
	struct kspan_live *live = self;
	int err = first_feed_has_clock(live) ? 0 : read_clock(live, &live->source.info.begin);

	for (size_t i = 0; i < live->nr_feeds && !err; i++) {
		if (live->feeds[i]->ops->start)
			err = live->feeds[i]->ops->start(live->feeds[i], &live->source.info);
		if (!err && !i && live->after_start)
			live->after_start(live->self);
	}
	return finish_thread(live, err);
}

static void *cut_in_thread(void *self)
{
	struct kspan_live *live = self;
	bool is_last = live->cut_flags & KSPAN_SNAPSHOT_STOP;
	int err;

	for (size_t i = 0; i < live->nr_feeds; i++)
		if (live->feeds[i]->ops->turn)
			live->feeds[i]->ops->turn(live->feeds[i], is_last);

	err = first_feed_has_clock(live) ? 0 : read_clock(live, &live->cut_at);
	for (size_t i = 0; i < live->nr_feeds && !err; i++)
		if (live->feeds[i]->ops->cut)
			err = live->feeds[i]->ops->cut(live->feeds[i], live->cut_flags,
						       &live->cut_at, &live->cut_clock);
	return finish_thread(live, err);
}

/* The thread takes no signals, so that every handler runs where the program expects it. */
static int start_thread(struct kspan_live *live, void *(*work)(void *self))
{
	pthread_attr_t attributes;
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&live->thread, &attributes, work, live);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return -err;
}

static bool thread_has_finished(const struct kspan_live *live, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = live->done_fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static int join_thread(struct kspan_live *live)
{
	eventfd_t count;

	pthread_join(live->thread, NULL);
	eventfd_read(live->done_fd, &count);
	return live->cut_err;
}

int kspan_live_cut(struct kspan_live *live, uint32_t flags)
{
	int err;

	live->cut_flags = flags | (flags & KSPAN_SNAPSHOT_STOP ? KSPAN_SNAPSHOT_PENDING : 0);
	live->cut_clock = live->source.info.clock;
	err = start_thread(live, cut_in_thread);
	live->cut = err ? KSPAN_CUT_NONE : KSPAN_CUT_WAITING;
	return err;
}

int kspan_live_collect(struct kspan_live *live, bool waits)
{
	int err;

	if (live->cut != KSPAN_CUT_WAITING || (!waits && !thread_has_finished(live, 0)))
		return 0;
	err = join_thread(live) ?: read_clock(live, &live->now);

	/* Only a round that begins from here on is sure to find all that the cut counted. */
	live->cut = live->streams ? KSPAN_CUT_CATCHING_UP : KSPAN_CUT_GIVING;
	live->collected_at = live->now.cycles;
	live->turn = 0;
	live->must_pause = false;
	return err;
}

static int give_cut(struct kspan_live *live)
{
	struct kspan_run_info *info = &live->source.info;

	for (; live->turn < live->nr_feeds; live->turn++) {
		struct kspan_feed *feed = live->feeds[live->turn];
		int len = feed->ops->read_cut ? feed->ops->read_cut(feed, live->events) : 0;

		if (len)
			return len;
	}

	info->end = live->cut_at;
	info->clock = live->cut_clock;
	live->events[0] =
		(struct kspan_event){ KSPAN_EVENT_CUT, .cut = { info->end, &info->clock } };
	live->cut = KSPAN_CUT_NONE;
	live->turn = 0;
	return 1;
}

/* A feed ends a batch at a MARK. That is held back until the other feeds have caught up with it. */
static int read_first_feed(struct kspan_live *live)
{
	struct kspan_feed *feed = live->feeds[0];
	int len = live->needs_anchor ? read_clock(live, &live->now) : 0;

	live->needs_anchor = false;
	if (!len)
		len = feed->ops->read(feed, &live->now, live->events, KSPAN_LIVE_BATCH);
	if (len < 0 || (len && live->events[len - 1].type != KSPAN_EVENT_MARK))
		return len;

	/* If the rings are empty, all that was written before the anchor has been read. */
	live->is_empty = !len;
	live->mark = len ? live->events[--len].mark : live->now.cycles;
	live->turn++;
	return live->nr_feeds > 1 ? read_clock(live, &live->now) ?: len : len;
}

static int end_round(struct kspan_live *live)
{
	bool is_last = live->cut_flags & KSPAN_SNAPSHOT_STOP;

	if (live->cut == KSPAN_CUT_CATCHING_UP &&
	    (live->is_empty || (!is_last && (int64_t)(live->mark - live->collected_at) >= 0)))
		live->cut = KSPAN_CUT_GIVING;

	live->turn = 0;
	live->must_pause = live->is_empty;
	live->events[0] = (struct kspan_event){ KSPAN_EVENT_MARK, .mark = live->mark };
	return 1;
}

static int read_live(struct kspan_source *source, const struct kspan_event **events)
{
	struct kspan_live *live = container_of(source, struct kspan_live, source);
	int len = 0;

	*events = live->events;
	if (live->cut == KSPAN_CUT_GIVING)
		return give_cut(live);
	if (kspan_live_has_stopped(live) && live->cut == KSPAN_CUT_NONE)
		return 0;

	if (!live->streams || live->must_pause || live->taken >= PAUSE_EVENTS) {
		live->needs_anchor = true;
		live->must_pause = false;
		live->last_taken = live->taken;
		live->taken = 0;
		return -EAGAIN;
	}

	if (!live->turn)
		len = read_first_feed(live);
	while (!len && live->turn < live->nr_feeds) {
		struct kspan_feed *feed = live->feeds[live->turn];

		len = feed->ops->read(feed, &live->now, live->events, KSPAN_LIVE_BATCH);
		live->turn += !len;
	}
	if (len > 0)
		live->taken += len;
	return len ? len : end_round(live);
}

int64_t kspan_live_patience_ns(const struct kspan_live *live, int *fd)
{
	int64_t ns = KSPAN_NEVER;

	*fd = -1;
	if (live->cut > KSPAN_CUT_WAITING || live->last_taken >= PAUSE_EVENTS)
		return 0;
	if (!live->streams)
		return KSPAN_NEVER;
	if (live->last_taken && live->last_taken < FEW_EVENTS)
		return GATHER_NS;

	*fd = live->feeds[0]->fd;
	for (size_t i = 0; i < live->nr_feeds; i++)
		if (live->feeds[i]->poll_ns && live->feeds[i]->poll_ns < ns)
			ns = live->feeds[i]->poll_ns;
	return ns;
}

int kspan_live_start(struct kspan_live *live, void (*after_start)(void *self), void *self)
{
	struct kspan_feed *first = live->feeds[0];
	int err;

	live->source.read = read_live;
	live->after_start = after_start;
	live->self = self;
	live->needs_anchor = true;
	live->done_fd = eventfd(0, EFD_CLOEXEC);
	if (live->done_fd < 0)
		return -errno;
	live->has_started = true;

	/* A run begins with a cut too, and its sites are streaming while that waits. */
	err = start_thread(live, start_in_thread);
	if (err)
		return err;
	while (live->streams && first->ops->read_ahead && !thread_has_finished(live, 1))
		first->ops->read_ahead(first);
	err = join_thread(live);
	live->source.info.end = live->source.info.begin;
	return err;
}

void kspan_live_close(struct kspan_live *live)
{
	if (live->cut == KSPAN_CUT_WAITING)
		join_thread(live);
	if (live->has_started)
		close(live->done_fd);
	for (size_t i = 0; i < live->nr_feeds; i++)
		live->feeds[i]->ops->close(live->feeds[i]);
}
