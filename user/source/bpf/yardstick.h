/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures what a probe adds to its caller, for net time. kspan probes a small function of the
 * kernel, and times a system call that calls it, with the probe and without.
 */
#ifndef KSPAN_SOURCE_BPF_YARDSTICK_H
#define KSPAN_SOURCE_BPF_YARDSTICK_H

#include "source/bpf/probes.h"

/* The structure must not be moved. */
struct kspan_yardstick {
	struct kspan_symbol symbol;
	struct kspan_hook hook;
	uint64_t timed_ns[PROBE_ROUTES];	/* of a round with the probe; or 0 */
	uint64_t floors[PROBE_ROUTES];
};

void kspan_yardstick_init(struct kspan_yardstick *yardstick, const struct kspan_probes *probes,
			  const struct kspan_symbol_list *list, struct kspan_types *types);

/* For before @members are attached for the run. That array must have room for one more. */
void kspan_yardstick_try_link(struct kspan_yardstick *yardstick, struct kspan_probes *probes,
			      struct kspan_hook **members, size_t len);

/* Once all is attached, sets the cost of each route that is in use, or of none. */
void kspan_yardstick_finish(struct kspan_yardstick *yardstick, struct kspan_probes *probes,
			    const struct kspan_clock *clock);

#endif /* KSPAN_SOURCE_BPF_YARDSTICK_H */
