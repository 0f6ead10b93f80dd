/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that spans were timed with, and conversion between its cycles and
 * picoseconds. Every conversion is exact before it is rounded, once, to nearest
 * with a half away from zero. A result that does not fit its type saturates.
 */
#ifndef KSPAN_CORE_CLOCK_H
#define KSPAN_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <uapi/kspan.h>

#include "core/u128.h"

#define KSPAN_CLOCK_NAME_BYTES	16

/* A source beside those of enum kspan_clock_source: BPF's clock, in a run with only probes. */
#define KSPAN_CLOCK_MONOTONIC	0x100

/* Flags beside the module's, for what befell the clock during a run. */
#define KSPAN_CLOCK_REFINED	(1U << 16)
#define KSPAN_CLOCK_SUSPENDED	(1U << 17)
#define KSPAN_CLOCK_MEASURED	(1U << 18)	/* the stated rate was wrong, and hz is our own */
#define KSPAN_CLOCK_UNSTEADY	(1U << 19)	/* it kept no one rate */
#define KSPAN_CLOCK_RUN_FLAGS	0xffff0000

/* Two clocks' rates may differ by this much before either is doubted. */
#define KSPAN_RATE_LIMIT_PPM	1000

/* Make one with kspan_clock_from_hz() or kspan_clock_from_info(); then hz is not 0. */
struct kspan_clock {
	uint32_t source;			/* enum kspan_clock_source */
	uint32_t flags;				/* KSPAN_CLOCK_* */
	char name[KSPAN_CLOCK_NAME_BYTES];	/* the counter, such as "tsc" */
	uint64_t hz;
	uint64_t step_cycles;			/* the least by which it moves */
	uint64_t floor_cycles;			/* what an empty scope reads */
};

/* A nameless cycle counter. Both return -EINVAL for 0 Hz. */
int kspan_clock_from_hz(struct kspan_clock *clock, uint64_t hz);
int kspan_clock_from_info(struct kspan_clock *clock, const struct kspan_info *info);
void kspan_clock_init_monotonic(struct kspan_clock *clock);

/* "cycles", "raw", "monotonic", or "unknown" for a source that is newer than this program. */
const char *kspan_clock_source_name(const struct kspan_clock *clock);

/* A duration. Saturates at INT64_MAX, which is 106 days. */
int64_t kspan_clock_to_ps(const struct kspan_clock *clock, uint64_t cycles);

/*
 * The time from the reading @origin to the reading @cycles, negative if that is
 * the earlier. The counter may wrap between them. Saturates at +-INT64_MAX.
 */
int64_t kspan_clock_offset_ps(const struct kspan_clock *clock, uint64_t origin, uint64_t cycles);

/* A total. Saturates at KSPAN_U128_MAX. */
struct kspan_u128 kspan_clock_sum_ps(const struct kspan_clock *clock, struct kspan_u128 cycles);

/* The mean of @count spans. It does not exist for none: the result is then -1. */
int64_t kspan_clock_mean_ps(const struct kspan_clock *clock, struct kspan_u128 sum_cycles,
			    uint64_t count);

/* The nearest number of cycles; 0 for a negative @ps. Saturates at UINT64_MAX. */
uint64_t kspan_clock_to_cycles(const struct kspan_clock *clock, int64_t ps);

/* The counter's rate between two anchors, by the kernel's raw clock; 0 if either ran backwards. */
uint64_t kspan_anchors_hz(const struct kspan_anchor *first, const struct kspan_anchor *last);

/* Whether that is beyond the limit from @hz, after their errors and the raw clock's @step_ns. */
bool kspan_anchors_refute(const struct kspan_anchor *first, const struct kspan_anchor *last,
			  uint64_t hz, uint64_t step_ns);

#endif /* KSPAN_CORE_CLOCK_H */
