/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where events come from. There are two kinds of source: a live run, which joins the module, the
 * probes and the scheduler, and a capture. An analysis cannot tell them apart.
 *
 * A SITE comes before any event that names it. Each cut gives the sites again, a COUNTED event for
 * each CPU and set of tags for which a site counted anything, and then a CUT. The last cut, and any
 * other that is asked to, also gives a PENDING event for each pass that has not ended.
 */
#ifndef KSPAN_SOURCE_SOURCE_H
#define KSPAN_SOURCE_SOURCE_H

#include "core/event.h"
#include "core/run_info.h"

enum kspan_replay {
	KSPAN_REPLAY_FORWARD,
	KSPAN_REPLAY_BACKWARD,		/* in exactly the reverse order */
	KSPAN_REPLAY_RECENT,		/* forward, from some time before the last cut */
};

struct kspan_source {
	/* The clock and the end in this are those of the latest CUT that has been read. */
	struct kspan_run_info info;

	/*
	 * Takes the next events, which stay valid until the next call. Returns how many there are,
	 * 0 at the end, or a negative errno. A live source returns -EAGAIN when its reader should
	 * attend to other things, or wait.
	 */
	int (*read)(struct kspan_source *source, const struct kspan_event **events);

	/*
	 * Once all has been read, this makes read() give the SPAN, LOG, LOST, SCHED and MARK events
	 * again. It is NULL in a live source. Only KSPAN_REPLAY_RECENT is always possible; for the
	 * others, set @will_replay before the first read, so that a pipe is copied to a file.
	 */
	void (*replay)(struct kspan_source *source, enum kspan_replay how);
	bool will_replay;
};

#endif /* KSPAN_SOURCE_SOURCE_H */
