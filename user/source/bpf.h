/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The feeds that use BPF: probes on kernel functions, and the scheduler's and interrupts' events.
 * All that needs libbpf is in bpf/, and nobpf/ stands in for it in a build without.
 */
#ifndef KSPAN_SOURCE_BPF_H
#define KSPAN_SOURCE_BPF_H

#include "core/bpf_lack.h"
#include "source/functions.h"
#include "source/live.h"

/* The kernel's own ENOTSUPP, with which it refuses a program that it cannot compile. */
#define KSPAN_BPF_ENOJIT 524

/*
 * Finds the first thing that is missing. Call it before any other use of libbpf,
 * which it silences unless KSPAN_BPF_DEBUG is set.
 */
enum kspan_bpf_lack kspan_bpf_survey(void);

struct kspan_probe_setup {
	const struct kspan_clock *clock;	/* in whose cycles to count */
	const struct kspan_filter *filter;	/* or NULL if no spans are wanted */
	uint32_t first_id;			/* of the probes' sites */
	uint32_t room;				/* how many, up to KSPAN_MAX_PROBES */
	bool only_kprobes;
	bool lists_pending;			/* a cut can give the calls under way */
};

/* Makes a feed with no probes yet. It returns 0, or a negative errno and no feed. */
int kspan_probes_open(struct kspan_feed **feed, const struct kspan_probe_setup *setup);

/*
 * Attaches to all of one function's @symbols or to none, unless it has already. On failure,
 * @refused is the symbol to blame. -ENODEV means that it needs tracefs, which is missing.
 */
int kspan_probes_add(struct kspan_feed *feed, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused);

/*
 * Starts gathering SCHED events. A SLEEP_STACK comes before the first event that names it, and
 * a KSPAN_SCHED_GAP covers every stretch in which events were lost.
 */
int kspan_sched_open(struct kspan_feed **feed);

#endif /* KSPAN_SOURCE_BPF_H */
