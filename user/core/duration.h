/* SPDX-License-Identifier: GPL-2.0 */
/* Durations as people type and read them, whatever the locale. */
#ifndef KSPAN_CORE_DURATION_H
#define KSPAN_CORE_DURATION_H

#include <stdint.h>

#include "core/u128.h"

#define KSPAN_PS_PER_NS		INT64_C(1000)
#define KSPAN_PS_PER_US		INT64_C(1000000)
#define KSPAN_PS_PER_MS		INT64_C(1000000000)
#define KSPAN_PS_PER_S		INT64_C(1000000000000)
#define KSPAN_NS_PER_MS		INT64_C(1000000)
#define KSPAN_NS_PER_S		INT64_C(1000000000)

#define KSPAN_DURATION_TEXT_BYTES	32

enum kspan_duration_error {
	KSPAN_DURATION_OK = 0,
	KSPAN_DURATION_NO_NUMBER,	/* "", "ms", "soon" */
	KSPAN_DURATION_NO_UNIT,		/* "15" */
	KSPAN_DURATION_BAD_UNIT,	/* "15 days", "1m30s" */
	KSPAN_DURATION_COMMA,		/* "1,5ms" */
	KSPAN_DURATION_NEGATIVE,	/* "-1ms" */
	KSPAN_DURATION_TOO_LONG,	/* more than INT64_MAX ps */
};

/**
 * kspan_duration_parse() - Read a duration such as "1.5ms" or "1500 US".
 * @text: a decimal number, then ps, ns, us (or either mu and s), ms, s, m, min or h
 * @ps: the duration, rounded to nearest; untouched on an error
 *
 * Return: KSPAN_DURATION_OK, or what is wrong with @text.
 */
enum kspan_duration_error kspan_duration_parse(const char *text, int64_t *ps);

/* The cause and the remedy, to follow the offending text and a colon. */
const char *kspan_duration_strerror(enum kspan_duration_error error);

/*
 * Both write three significant figures and a unit from ps to s, as in "3.21 us",
 * and return @text. Picoseconds have no decimals, and from 1000 s every whole
 * second is given.
 */
char *kspan_duration_format(int64_t ps, char text[KSPAN_DURATION_TEXT_BYTES]);
char *kspan_duration_format_u128(struct kspan_u128 ps, char text[KSPAN_DURATION_TEXT_BYTES]);

#endif /* KSPAN_CORE_DURATION_H */
