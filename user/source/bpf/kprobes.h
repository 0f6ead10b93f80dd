/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kprobes, defined through tracefs: those that perf defines can follow only ten
 * or so calls at once. What returns int returns a negative errno on failure.
 */
#ifndef KSPAN_SOURCE_BPF_KPROBES_H
#define KSPAN_SOURCE_BPF_KPROBES_H

#include "source/functions.h"

/* The caller sets @nr_hooks and zeroes the rest. */
struct kspan_kprobes {
	uint32_t nr_hooks;		/* each hook's number is below this */
	char group[32];			/* of their trace events */
	int control_fd;
	int janitor_fd;
};

/* Returns a perf event for the entry to @symbol, or for its return. -ENODEV without tracefs. */
int kspan_kprobes_open(struct kspan_kprobes *kprobes, const struct kspan_symbol *symbol,
		       uint32_t hook, bool is_return);

/* Once its perf events are closed. */
void kspan_kprobes_remove(const struct kspan_kprobes *kprobes, uint32_t hook);

struct kspan_kretprobe_counts {
	int64_t hits;		/* returns that it saw, whether or not its program ran */
	int64_t misses;		/* calls that it could not follow */
};

/* Fills in the kernel's counts so far, by number, for each hook that has a kretprobe. */
void kspan_kprobes_count(const struct kspan_kprobes *kprobes,
			 struct kspan_kretprobe_counts *counts);

void kspan_kprobes_destroy(struct kspan_kprobes *kprobes);

#endif /* KSPAN_SOURCE_BPF_KPROBES_H */
