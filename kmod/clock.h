/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing the clock, and describing it. <kspan/clock.h> reads it. */
#ifndef KSPAN_KMOD_CLOCK_H
#define KSPAN_KMOD_CLOCK_H

#include <uapi/kspan.h>

int kspan_clock_init(void);

/* Fills in the source and name, and what can change: the flags, frequency and wakes. */
void kspan_clock_describe(struct kspan_info *info);

/* Context: Not NMI. */
void kspan_clock_anchor(struct kspan_anchor *anchor);

#endif /* KSPAN_KMOD_CLOCK_H */
