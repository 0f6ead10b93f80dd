/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel functions, timed with BPF. What returns int returns a negative errno on failure. */
#ifndef KSPAN_SOURCE_PROBES_H
#define KSPAN_SOURCE_PROBES_H

#include "core/event.h"
#include "core/filter.h"
#include "source/device.h"
#include "source/functions.h"

struct kspan_probes;

struct kspan_probe_setup {
	const struct kspan_clock *clock;	/* in whose cycles to count */
	const struct kspan_filter *filter;	/* or NULL if no spans are wanted */
	uint32_t first_id;			/* of their sites */
	uint32_t room;				/* for so many, KSPAN_MAX_PROBES at most */
	bool only_kprobes;
};

/* Always close. */
int kspan_probes_open(struct kspan_probes **opened, const struct kspan_probe_setup *setup);
void kspan_probes_close(struct kspan_probes *probes);

/*
 * Attaches to all of one function's @symbols or to none, unless it has already. On failure,
 * @refused is the one to blame. -ENODEV: that takes tracefs, and there is none.
 */
int kspan_probes_add(struct kspan_probes *probes, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused);

void kspan_probes_start(struct kspan_probes *probes, const struct kspan_anchor *now);

/* Ends an interval at this instant, and begins the next unless @stop. */
void kspan_probes_turn(struct kspan_probes *probes, bool stop);

/* Appends the sites to @cut, with what they counted in that interval. Once for each turn. */
int kspan_probes_cut(struct kspan_probes *probes, struct kspan_snapshot *cut);

/* Keeps the spans' times true to the clock. Call it before reading. */
void kspan_probes_anchor(struct kspan_probes *probes, const struct kspan_anchor *now);

/* Gives SITE, SPAN and LOST events: returns how many, and 0 if there are none now. */
int kspan_probes_read(struct kspan_probes *probes, struct kspan_event *events, int room);

#endif /* KSPAN_SOURCE_PROBES_H */
