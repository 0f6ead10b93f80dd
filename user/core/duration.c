// SPDX-License-Identifier: GPL-2.0
#include "core/duration.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "core/macros.h"

#define DIGITS	"0123456789"
#define BLANKS	" \t"

static const struct {
	const char *name;
	int64_t ps;
} units[] = {
	{ "ps", 1 },
	{ "ns", KSPAN_PS_PER_NS },
	{ "us", KSPAN_PS_PER_US },
	{ "\xc2\xb5s", KSPAN_PS_PER_US },	/* the micro sign, in UTF-8 */
	{ "\xce\xbcs", KSPAN_PS_PER_US },	/* the Greek letter, which looks the same */
	{ "ms", KSPAN_PS_PER_MS },
	{ "s", KSPAN_PS_PER_S },
	{ "m", 60 * KSPAN_PS_PER_S },
	{ "min", 60 * KSPAN_PS_PER_S },
	{ "h", 3600 * KSPAN_PS_PER_S },
};

/* Not strcasecmp(), under which "MIN" is not "min" in a Turkish locale. */
static bool spells(const char *text, const char *name)
{
	for (; *name; text++, name++) {
		bool upper = *text >= 'A' && *text <= 'Z';

		if ((upper ? *text - 'A' + 'a' : *text) != *name)
			return false;
	}
	return !text[strspn(text, BLANKS)];
}

/* The unit's length in picoseconds, or 0 if @text is not a unit. */
static uint64_t find_unit(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (spells(text, units[i].name))
			return (uint64_t)units[i].ps;
	}
	return 0;
}

static struct kspan_u128 whole_ps(const char *digits, size_t count, uint64_t unit_ps)
{
	struct kspan_u128 value = { 0 };

	for (size_t i = 0; i < count; i++)
		value = kspan_u128_add(kspan_u128_mul(value, 10),
				       kspan_u128_from((uint64_t)(digits[i] - '0')));
	return kspan_u128_mul(value, unit_ps);
}

/* From the last digit back, in half picoseconds: exact for any number of digits. */
static struct kspan_u128 fraction_ps(const char *digits, size_t count, uint64_t unit_ps)
{
	uint64_t halves = 0;

	while (count--)
		halves = ((uint64_t)(digits[count] - '0') * 2 * unit_ps + halves) / 10;
	return kspan_u128_from((halves + 1) / 2);
}

enum kspan_duration_error kspan_duration_parse(const char *text, int64_t *ps)
{
	const char *whole, *fraction, *unit;
	size_t nr_whole, nr_fraction;
	struct kspan_u128 total;
	uint64_t unit_ps;

	text += strspn(text, BLANKS);
	whole = text + (*text == '-' || *text == '+');
	nr_whole = strspn(whole, DIGITS);
	if (whole[nr_whole] == ',' && strspn(whole + nr_whole + 1, DIGITS))
		return KSPAN_DURATION_COMMA;

	fraction = whole + nr_whole + (whole[nr_whole] == '.');
	nr_fraction = strspn(fraction, DIGITS);
	if (!nr_whole && !nr_fraction)
		return KSPAN_DURATION_NO_NUMBER;
	if (*text == '-')
		return KSPAN_DURATION_NEGATIVE;

	unit = fraction + nr_fraction;
	unit += strspn(unit, BLANKS);
	if (!*unit)
		return KSPAN_DURATION_NO_UNIT;
	unit_ps = find_unit(unit);
	if (!unit_ps)
		return KSPAN_DURATION_BAD_UNIT;

	total = kspan_u128_add(whole_ps(whole, nr_whole, unit_ps),
			       fraction_ps(fraction, nr_fraction, unit_ps));
	if (kspan_u128_to_u64(total) > INT64_MAX)
		return KSPAN_DURATION_TOO_LONG;
	*ps = (int64_t)total.low;
	return KSPAN_DURATION_OK;
}

const char *kspan_duration_strerror(enum kspan_duration_error error)
{
	switch (error) {
	case KSPAN_DURATION_OK:
		break;
	case KSPAN_DURATION_NO_NUMBER:
		return "not a duration; write a number and a unit, as in 1.5ms";
	case KSPAN_DURATION_NO_UNIT:
		return "no unit; add ps, ns, us, ms, s, min or h";
	case KSPAN_DURATION_BAD_UNIT:
		return "unknown unit; use one of ps, ns, us, ms, s, min and h";
	case KSPAN_DURATION_COMMA:
		return "a comma is ambiguous; write decimals with a point, as in 1.5ms";
	case KSPAN_DURATION_NEGATIVE:
		return "a duration cannot be negative; drop the sign";
	case KSPAN_DURATION_TOO_LONG:
		return "too long; give at most 2562h";
	}
	return "no error";
}

/* Writes three significant figures of @ps, which is at least 1 ns and rounds to under 1000 s. */
static void format_figures(const char *sign, struct kspan_u128 ps, char *text)
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	unsigned int figures, steps = 0;
	uint64_t last_figure_ps = 10;

	/* Round before choosing the unit, so that 999.5 ns is 1.00 us and not 1000 ns. */
	while (kspan_u128_div_nearest(ps, last_figure_ps).low >= 1000) {
		last_figure_ps *= 10;
		steps++;
	}
	figures = (unsigned int)kspan_u128_div_nearest(ps, last_figure_ps).low;

	if (steps % 3 == 0)
		snprintf(text, KSPAN_DURATION_TEXT_BYTES, "%s%u.%02u %s",
			 sign, figures / 100, figures % 100, names[steps / 3]);
	else if (steps % 3 == 1)
		snprintf(text, KSPAN_DURATION_TEXT_BYTES, "%s%u.%u %s",
			 sign, figures / 10, figures % 10, names[steps / 3]);
	else
		snprintf(text, KSPAN_DURATION_TEXT_BYTES, "%s%u %s",
			 sign, figures, names[steps / 3]);
}

static char *format(const char *sign, struct kspan_u128 ps, char *text)
{
	struct kspan_u128 seconds = kspan_u128_div_nearest(ps, KSPAN_PS_PER_S);
	char digits[KSPAN_U128_TEXT_BYTES];

	/* 2^128 ps is 27 digits of seconds. */
	if (kspan_u128_to_u64(seconds) >= 1000)
		snprintf(text, KSPAN_DURATION_TEXT_BYTES, "%s%.27s s",
			 sign, kspan_u128_format(seconds, digits));
	else if (ps.low < KSPAN_PS_PER_NS)
		snprintf(text, KSPAN_DURATION_TEXT_BYTES, "%s%u ps", sign, (unsigned int)ps.low);
	else
		format_figures(sign, ps, text);
	return text;
}

char *kspan_duration_format(int64_t ps, char text[KSPAN_DURATION_TEXT_BYTES])
{
	if (ps < 0)
		return format("-", kspan_u128_from(-(uint64_t)ps), text);
	return format("", kspan_u128_from((uint64_t)ps), text);
}

char *kspan_duration_format_u128(struct kspan_u128 ps, char text[KSPAN_DURATION_TEXT_BYTES])
{
	return format("", ps, text);
}
