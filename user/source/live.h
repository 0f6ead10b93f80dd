/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live run, as a source. It joins up to three feeds: the module, the probes and the scheduler.
 *
 * Reading goes in rounds. A round empties the first feed, or reads it up to a MARK, and then brings
 * the others up to the present, so that the MARK which ends the round speaks for all of them.
 *
 * A cut waits for a grace period and for other readers, which can take any length of time. So a
 * thread makes it, and the rings are drained meanwhile. Once the cut has been collected and the
 * spans that it counted have been read, its statistics are given in one unbroken series.
 */
#ifndef KSPAN_SOURCE_LIVE_H
#define KSPAN_SOURCE_LIVE_H

#include <pthread.h>

#include "source/source.h"

#define KSPAN_LIVE_FEEDS	3
#define KSPAN_LIVE_BATCH	256
#define KSPAN_NEVER		INT64_MAX

struct kspan_feed;

/* All but read and close may be NULL. Those that return int give a negative errno on failure. */
struct kspan_feed_ops {
	/*
	 * Reads the run's clock. If the first feed has this, its start and its cuts also set the
	 * time. Otherwise the run is timed by CLOCK_MONOTONIC.
	 */
	int (*anchor)(struct kspan_feed *feed, struct kspan_anchor *now);

	/* These three run in the thread. Every feed turns before any waits in its cut. */
	int (*start)(struct kspan_feed *feed, struct kspan_run_info *info);
	void (*turn)(struct kspan_feed *feed, bool is_last);
	int (*cut)(struct kspan_feed *feed, uint32_t flags, struct kspan_anchor *at,
		   struct kspan_clock *clock);

	/* Empties the rings into memory while the start is waiting. */
	void (*read_ahead)(struct kspan_feed *feed);

	/* Returns how many events it gave, or 0 once it has given all up to @now. */
	int (*read)(struct kspan_feed *feed, const struct kspan_anchor *now,
		    struct kspan_event *events, int room);

	/* Gives the last cut's next SITE, COUNTED or PENDING. Returns 1, or 0 at their end. */
	int (*read_cut)(struct kspan_feed *feed, struct kspan_event *event);

	void (*close)(struct kspan_feed *feed);
};

struct kspan_feed {
	const struct kspan_feed_ops *ops;
	int fd;				/* readable when it has events; or -1 */
	int64_t poll_ns;		/* how often to read it if it wakes nobody; or 0 */
};

enum kspan_cut_state {
	KSPAN_CUT_NONE,
	KSPAN_CUT_WAITING,		/* the thread is making it */
	KSPAN_CUT_CATCHING_UP,		/* the spans that it counted are being read */
	KSPAN_CUT_GIVING,		/* its statistics are being given */
};

/*
 * The structure must not be moved. The caller zeroes it, and sets the feeds and the clock in
 * @source.info.
 */
struct kspan_live {
	struct kspan_source source;
	struct kspan_feed *feeds[KSPAN_LIVE_FEEDS];
	size_t nr_feeds;
	bool streams;			/* or the feeds give only statistics */
	bool has_started;
	void (*after_start)(void *self);
	void *self;

	enum kspan_cut_state cut;
	uint32_t cut_flags;		/* KSPAN_SNAPSHOT_*, of the latest cut */
	struct kspan_anchor cut_at;	/* the thread writes these three */
	struct kspan_clock cut_clock;
	int cut_err;
	pthread_t thread;
	int done_fd;			/* readable once the thread has finished */
	uint64_t collected_at;

	size_t turn;			/* the feed that is being read */
	struct kspan_anchor now;
	bool needs_anchor;
	bool is_empty;			/* the first feed had no more, in this round */
	bool must_pause;
	uint64_t mark;			/* which will end this round */
	unsigned int taken;		/* events since the last -EAGAIN */
	unsigned int last_taken;	/* events between the last two */
	struct kspan_event events[KSPAN_LIVE_BATCH];
};

/*
 * Starts every feed, and sets the beginning of the run. Once the first has started, the thread
 * calls @after_start, which may be NULL, and may wait as long as a cut. Always close.
 */
int kspan_live_start(struct kspan_live *live, void (*after_start)(void *self), void *self);
void kspan_live_close(struct kspan_live *live);

/*
 * Begins a cut, when none is under way. With KSPAN_SNAPSHOT_STOP, it lists what is pending, and the
 * source ends after it.
 */
int kspan_live_cut(struct kspan_live *live, uint32_t flags);

/* Takes over the cut from the thread, if that has finished or if the caller @waits for it. */
int kspan_live_collect(struct kspan_live *live, bool waits);

/* After -EAGAIN: how long to sleep at most, and a descriptor, or -1, that should end the sleep. */
int64_t kspan_live_patience_ns(const struct kspan_live *live, int *fd);

/* Whether the last cut has been made, though its events may not all have been read. */
static inline bool kspan_live_has_stopped(const struct kspan_live *live)
{
	return live->cut_flags & KSPAN_SNAPSHOT_STOP && live->cut != KSPAN_CUT_WAITING;
}

#endif /* KSPAN_SOURCE_LIVE_H */
