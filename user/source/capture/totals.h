/* SPDX-License-Identifier: GPL-2.0 */
/* A run's COUNTED events, added up so that any number of cuts can be written as one. */
#ifndef KSPAN_SOURCE_CAPTURE_TOTALS_H
#define KSPAN_SOURCE_CAPTURE_TOTALS_H

#include "source/capture/recorder.h"

/* Past this, new sets of tags are counted as their sites' remainders. */
#define KSPAN_TOTALS_BYTES ((size_t)12 << 20)

/* A zeroed structure is empty. Functions that return int give 0 or a negative errno. */
struct kspan_totals {
	void *tree;
	size_t bytes;
};

int kspan_totals_add(struct kspan_totals *totals, const struct kspan_counted *counted);
int kspan_totals_write(const struct kspan_totals *totals, struct kspan_recorder *recorder);
void kspan_totals_clear(struct kspan_totals *totals);

#endif /* KSPAN_SOURCE_CAPTURE_TOTALS_H */
