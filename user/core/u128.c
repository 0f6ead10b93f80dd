// SPDX-License-Identifier: GPL-2.0
/*
 * The compiler's own 128-bit type is left to the tests, as their reference:
 * 32-bit targets lack it, and one path means that all targets run tested code.
 */
#include "core/u128.h"

#include <stddef.h>

#define HALF_BITS	32
#define HALF_MASK	UINT64_C(0xffffffff)

struct kspan_u128 kspan_u128_add(struct kspan_u128 a, struct kspan_u128 b)
{
	struct kspan_u128 sum = { .low = a.low + b.low };

	sum.high = a.high + b.high + (sum.low < a.low);
	return kspan_u128_compare(sum, a) < 0 ? KSPAN_U128_MAX : sum;
}

struct kspan_u128 kspan_u128_sub(struct kspan_u128 a, struct kspan_u128 b)
{
	if (kspan_u128_compare(a, b) < 0)
		return kspan_u128_from(0);
	return (struct kspan_u128){
		.low = a.low - b.low,
		.high = a.high - b.high - (a.low < b.low),
	};
}

struct kspan_u128 kspan_u128_product(uint64_t a, uint64_t b)
{
	uint64_t a0 = a & HALF_MASK, a1 = a >> HALF_BITS;
	uint64_t b0 = b & HALF_MASK, b1 = b >> HALF_BITS;
	uint64_t first = a1 * b0 + (a0 * b0 >> HALF_BITS);
	uint64_t second = a0 * b1 + (first & HALF_MASK);

	return (struct kspan_u128){
		.low = a * b,
		.high = a1 * b1 + (first >> HALF_BITS) + (second >> HALF_BITS),
	};
}

struct kspan_u128 kspan_u128_mul(struct kspan_u128 a, uint64_t b)
{
	struct kspan_u128 upper = kspan_u128_product(a.high, b);

	if (upper.high)
		return KSPAN_U128_MAX;
	return kspan_u128_add(kspan_u128_product(a.low, b),
			      (struct kspan_u128){ .high = upper.low });
}

/*
 * One step of long division in base 2^32: brings @digit down beside *@rest and
 * returns the quotient's next digit. The top bit of @divisor is set, so a guess
 * from its upper half is at most two too high (Knuth's algorithm D).
 */
static uint64_t divide_digit(uint64_t *rest, uint64_t digit, uint64_t divisor)
{
	uint64_t upper = divisor >> HALF_BITS, lower = divisor & HALF_MASK;
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): upper holds that top bit. */
	uint64_t guess = *rest / upper, spare = *rest % upper;

	while (spare <= HALF_MASK &&
	       (guess > HALF_MASK || guess * lower > (spare << HALF_BITS | digit))) {
		guess--;
		spare += upper;
	}
	*rest = (*rest << HALF_BITS | digit) - guess * divisor;
	return guess;
}

/* Divides the 128 bits (*@rest, @low), where *@rest < @divisor so that the quotient fits. */
static uint64_t divide_word(uint64_t *rest, uint64_t low, uint64_t divisor)
{
	uint64_t quotient;
	int shift;

	if (!*rest) {
		*rest = low % divisor;
		return low / divisor;
	}

	shift = __builtin_clzll(divisor);
	if (shift) {
		*rest = *rest << shift | low >> (64 - shift);
		low <<= shift;
		divisor <<= shift;
	}
	quotient = divide_digit(rest, low >> HALF_BITS, divisor) << HALF_BITS;
	quotient |= divide_digit(rest, low & HALF_MASK, divisor);
	*rest >>= shift;
	return quotient;
}

struct kspan_u128 kspan_u128_div(struct kspan_u128 a, uint64_t divisor, uint64_t *remainder)
{
	struct kspan_u128 quotient = { 0 };
	uint64_t rest = a.high;

	if (rest >= divisor) {
		quotient.high = rest / divisor;
		rest %= divisor;
	}
	quotient.low = divide_word(&rest, a.low, divisor);
	if (remainder)
		*remainder = rest;
	return quotient;
}

struct kspan_u128 kspan_u128_div_nearest(struct kspan_u128 a, uint64_t divisor)
{
	uint64_t rest;
	struct kspan_u128 quotient = kspan_u128_div(a, divisor, &rest);

	return kspan_u128_add(quotient, kspan_u128_from(rest >= divisor - rest));
}

uint64_t kspan_u128_scale(uint64_t a, uint64_t times, uint64_t over)
{
	return kspan_u128_to_u64(kspan_u128_div_nearest(kspan_u128_product(a, times), over));
}

char *kspan_u128_format(struct kspan_u128 a, char text[KSPAN_U128_TEXT_BYTES])
{
	char reversed[KSPAN_U128_TEXT_BYTES];
	size_t length = 0;

	do {
		uint64_t digit = a.low % 10;

		a = a.high ? kspan_u128_div(a, 10, &digit) : kspan_u128_from(a.low / 10);
		reversed[length++] = (char)('0' + digit);
	} while (!kspan_u128_is_zero(a));

	for (size_t i = 0; i < length; i++)
		text[i] = reversed[length - 1 - i];
	text[length] = '\0';
	return text;
}
