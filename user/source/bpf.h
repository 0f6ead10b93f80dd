/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The feeds that use BPF: probes on kernel functions, and the scheduler's and interrupts' events.
 * All that needs libbpf is in bpf/, and nobpf/ stands in for it in a build without.
 */
#ifndef KSPAN_SOURCE_BPF_H
#define KSPAN_SOURCE_BPF_H

#include "core/bpf_lack.h"
#include "core/query.h"
#include "source/functions.h"
#include "source/live.h"

/* The kernel's own ENOTSUPP, with which it refuses a program that it cannot compile. */
#define KSPAN_BPF_ENOJIT 524

/*
 * Finds the first thing that is missing. Call it before any other use of libbpf,
 * which it silences unless KSPAN_BPF_DEBUG is set.
 */
enum kspan_bpf_lack kspan_bpf_survey(void);

/* The probes keep nothing of this once they are open. */
struct kspan_probe_setup {
	const struct kspan_symbol_list *list;	/* all of the kernel's symbols */
	const struct kspan_functions *functions;
	const struct kspan_clock *clock;	/* in whose cycles to count */
	const struct kspan_filter *filter;	/* or NULL if no spans are wanted */
	const struct kspan_query *tasks;	/* only those that meet its conditions are timed */
	uint32_t first_id;			/* of the probes' sites */
	bool only_kprobes;
	bool lists_pending;			/* a cut can give the calls under way */

	/* @symbol's function is left out. -ENODEV means that it needs tracefs, which is missing. */
	void (*refuse)(void *self, const struct kspan_symbol *symbol, int err);
	void (*progress)(void *self, uint32_t nr_functions);
	void *self;
};

/* Makes a feed of the functions that it can probe. Returns 0, or a negative errno and no feed. */
int kspan_probes_open(struct kspan_feed **feed, const struct kspan_probe_setup *setup);

/* Whether the kernel can test the conditions that @query has on tasks. If not, it times all. */
bool kspan_probes_can_choose_tasks(const struct kspan_query *query);

/*
 * Starts gathering SCHED events. A SLEEP_STACK comes before the first event that names it, and
 * a gap covers every stretch in which events were lost.
 */
int kspan_sched_open(struct kspan_feed **feed);

#endif /* KSPAN_SOURCE_BPF_H */
