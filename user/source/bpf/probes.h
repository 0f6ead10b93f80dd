/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the probes' feed share: probes.c reads it, and attach.c sets it up. */
#ifndef KSPAN_SOURCE_BPF_PROBES_H
#define KSPAN_SOURCE_BPF_PROBES_H

#include "source/axis.h"
#include "source/bpf.h"
#include "source/bpf/calls.h"
#include "source/bpf/cells.h"
#include "source/bpf/hook.h"

/* It must come after the types of its variables. */
#include "probe.skel.h"

struct kspan_probe {
	char module[KSPAN_MODULE_BYTES];
	char function[KSPAN_NAME_BYTES];
	bool is_attached;
	uint32_t first_hook;
	uint32_t end_hook;
	int64_t missed;			/* up to the last cut */
	uint64_t newly_missed;		/* the part of that since the cut before */
	int64_t skipped;		/* the part of that for which no return's program ran */
	int64_t early_hits;		/* of its kretprobes, before they had a program */
};

/*
 * There is one more probe than @len. Until the run begins it is the yardstick. Then it has the
 * calls that @link missed, of which the kernel does not say whose they were.
 */
struct kspan_probes {
	struct kspan_feed feed;
	struct probe_bpf *bpf;
	struct kspan_probe *probes;
	uint32_t len;
	struct kspan_hooks templates;
	struct kspan_hook *hooks;
	uint32_t nr_hooks;
	struct kspan_kretprobe_counts *kretprobes;	/* by hook */
	struct kspan_hook link;
	uint32_t first_id;
	bool has_net;
	uint64_t floor_cycles;		/* what an empty function reads, if that was measured */

	struct kspan_cells cells;
	const struct probe_tally *tallies;
	uint32_t bank;			/* the one that counts */
	uint32_t next_probe;		/* how far the reading of a cut has come */
	struct kspan_calls pending;
	size_t next_pending;
	int inner_fd;			/* these two serve only wait_for_programs() */
	int outer_fd;

	struct ring_buffer *ring;
	struct kspan_axis axis;
	uint32_t announced;		/* how many sites have been given */
	uint64_t latest_ns;		/* the end of the last span that was given */
	struct kspan_event *next;	/* during a read */
	struct kspan_event *end;
};

/* It tells @setup of each function that it cannot probe. */
void kspan_probes_attach(struct kspan_probes *probes, const struct kspan_probe_setup *setup);
void kspan_probes_detach(struct kspan_probes *probes);

#endif /* KSPAN_SOURCE_BPF_PROBES_H */
