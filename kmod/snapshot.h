/* SPDX-License-Identifier: GPL-2.0 */
/* Sites and totals as records, so that a reader works on a copy and holds no lock. */
#ifndef KSPAN_KMOD_SNAPSHOT_H
#define KSPAN_KMOD_SNAPSHOT_H

#include "site.h"

struct kspan_run;

struct kspan_snapshot {
	void *records;			/* free with kvfree() */
	size_t bytes;
	struct kspan_anchor at;
};

/**
 * kspan_snapshot_take() - Replace a snapshot with a new one.
 * @snapshot: zeroed or in use; unchanged on failure
 * @kind: an &enum kspan_snapshot_kind
 * @flags: those of &struct kspan_snapshot_req
 * @run: for KSPAN_SNAPSHOT_OF_RUN. On failure it keeps its counts for another try.
 *
 * Context: Takes kspan_lock, and may wait for a grace period.
 * Return: 0, -ENOMEM, -EINTR, or -ENODATA for a flight recorder that is off.
 */
int kspan_snapshot_take(struct kspan_snapshot *snapshot, u32 kind, u32 flags,
			struct kspan_run *run);

#endif /* KSPAN_KMOD_SNAPSHOT_H */
