/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unsigned 128-bit integers, for sums of cycles and picoseconds: 64 bits hold
 * only months of the latter. The results are the same on a 32-bit machine.
 */
#ifndef KSPAN_CORE_U128_H
#define KSPAN_CORE_U128_H

#include <stdbool.h>
#include <stdint.h>

struct kspan_u128 {
	uint64_t low;
	uint64_t high;
};

#define KSPAN_U128_MAX		((struct kspan_u128){ UINT64_MAX, UINT64_MAX })
#define KSPAN_U128_TEXT_BYTES	40	/* 39 digits and a NUL */

static inline struct kspan_u128 kspan_u128_from(uint64_t value)
{
	return (struct kspan_u128){ .low = value };
}

static inline bool kspan_u128_is_zero(struct kspan_u128 a)
{
	return !a.low && !a.high;
}

/* The result saturates at UINT64_MAX. */
static inline uint64_t kspan_u128_to_u64(struct kspan_u128 a)
{
	return a.high ? UINT64_MAX : a.low;
}

static inline double kspan_u128_to_double(struct kspan_u128 a)
{
	return (double)a.high * 0x1p64 + (double)a.low;
}

/* Less than, equal to or greater than 0, as @a is to @b. */
static inline int kspan_u128_compare(struct kspan_u128 a, struct kspan_u128 b)
{
	if (a.high != b.high)
		return a.high < b.high ? -1 : 1;
	return (a.low > b.low) - (a.low < b.low);
}

/* The result saturates at KSPAN_U128_MAX. */
struct kspan_u128 kspan_u128_add(struct kspan_u128 a, struct kspan_u128 b);

/* The result saturates at 0. */
struct kspan_u128 kspan_u128_sub(struct kspan_u128 a, struct kspan_u128 b);

/* The same two in place, for loops over spans. No sum of fewer than 2^64 terms can overflow. */
static inline void kspan_u128_increase(struct kspan_u128 *sum, uint64_t term)
{
	sum->low += term;
	if (sum->low < term)
		sum->high++;
}

static inline void kspan_u128_decrease(struct kspan_u128 *sum, uint64_t term)
{
	if (sum->low >= term)
		sum->low -= term;
	else
		*sum = kspan_u128_sub(*sum, kspan_u128_from(term));
}

/* The whole product, which always fits. */
struct kspan_u128 kspan_u128_product(uint64_t a, uint64_t b);

/* The result saturates at KSPAN_U128_MAX. */
struct kspan_u128 kspan_u128_mul(struct kspan_u128 a, uint64_t b);

/* Rounds down. @divisor is not 0; @remainder may be NULL. */
struct kspan_u128 kspan_u128_div(struct kspan_u128 a, uint64_t divisor, uint64_t *remainder);

/* Rounds to nearest, and a half up. @divisor is not 0. */
struct kspan_u128 kspan_u128_div_nearest(struct kspan_u128 a, uint64_t divisor);

/* @a * @times / @over, rounded in the same way. Saturates at UINT64_MAX. */
uint64_t kspan_u128_scale(uint64_t a, uint64_t times, uint64_t over);

/* Writes @a in decimal, and returns @text. */
char *kspan_u128_format(struct kspan_u128 a, char text[KSPAN_U128_TEXT_BYTES]);

#endif /* KSPAN_CORE_U128_H */
