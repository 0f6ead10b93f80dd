/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unsigned 128-bit integers, for sums of cycles and picoseconds: 64 bits hold
 * only months of the latter. The results are the same on a 32-bit machine.
 */
#ifndef KSPAN_CORE_WIDE_H
#define KSPAN_CORE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

struct kspan_wide {
	uint64_t low;
	uint64_t high;
};

#define KSPAN_WIDE_MAX		((struct kspan_wide){ UINT64_MAX, UINT64_MAX })
#define KSPAN_WIDE_TEXT_BYTES	40	/* 39 digits and a NUL */

static inline struct kspan_wide kspan_wide_from(uint64_t value)
{
	return (struct kspan_wide){ .low = value };
}

static inline bool kspan_wide_is_zero(struct kspan_wide a)
{
	return !a.low && !a.high;
}

/* Saturates at UINT64_MAX. */
static inline uint64_t kspan_wide_to_u64(struct kspan_wide a)
{
	return a.high ? UINT64_MAX : a.low;
}

static inline double kspan_wide_to_double(struct kspan_wide a)
{
	return (double)a.high * 0x1p64 + (double)a.low;
}

/* Less than, equal to or greater than 0, as @a is to @b. */
static inline int kspan_wide_compare(struct kspan_wide a, struct kspan_wide b)
{
	if (a.high != b.high)
		return a.high < b.high ? -1 : 1;
	return (a.low > b.low) - (a.low < b.low);
}

/* Saturates at KSPAN_WIDE_MAX. */
struct kspan_wide kspan_wide_add(struct kspan_wide a, struct kspan_wide b);

/* Saturates at 0. */
struct kspan_wide kspan_wide_sub(struct kspan_wide a, struct kspan_wide b);

/* The whole product, which always fits. */
struct kspan_wide kspan_wide_product(uint64_t a, uint64_t b);

/* Saturates at KSPAN_WIDE_MAX. */
struct kspan_wide kspan_wide_mul(struct kspan_wide a, uint64_t b);

/* Rounds down. @divisor is not 0; @remainder may be NULL. */
struct kspan_wide kspan_wide_div(struct kspan_wide a, uint64_t divisor, uint64_t *remainder);

/* Rounds to nearest, and a half up. @divisor is not 0. */
struct kspan_wide kspan_wide_div_nearest(struct kspan_wide a, uint64_t divisor);

/* @a * @times / @over, rounded in the same way. Saturates at UINT64_MAX. */
uint64_t kspan_wide_scale(uint64_t a, uint64_t times, uint64_t over);

/* Writes @a in decimal, and returns @text. */
char *kspan_wide_format(struct kspan_wide a, char text[KSPAN_WIDE_TEXT_BYTES]);

#endif /* KSPAN_CORE_WIDE_H */
