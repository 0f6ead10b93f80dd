// SPDX-License-Identifier: GPL-2.0
#include "core/timespan.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/duration.h"

static int64_t earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static int compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int64_t ms_to_ps(int64_t ms)
{
	if (ms > INT64_MAX / KSPAN_PS_PER_MS)
		return INT64_MAX;
	if (ms < INT64_MIN / KSPAN_PS_PER_MS)
		return INT64_MIN;
	return ms * KSPAN_PS_PER_MS;
}

struct kspan_timespan kspan_timespan_from_ends(int64_t begin, int64_t end)
{
	int64_t duration;

	if (end < begin)
		return KSPAN_TIMESPAN_EMPTY;
	if (__builtin_sub_overflow(end, begin, &duration))
		duration = INT64_MAX;
	return kspan_timespan_make(begin, duration);
}

struct kspan_timespan kspan_timespan_from_ms(int64_t begin_ms, int64_t end_ms)
{
	/* Saturation could make two ends in the wrong order equal. */
	if (end_ms < begin_ms)
		return KSPAN_TIMESPAN_EMPTY;
	return kspan_timespan_from_ends(ms_to_ps(begin_ms), ms_to_ps(end_ms));
}

static struct kspan_timespan intersect(struct kspan_timespan a, struct kspan_timespan b)
{
	if (kspan_timespan_is_empty(a) || kspan_timespan_is_empty(b))
		return KSPAN_TIMESPAN_EMPTY;
	return kspan_timespan_from_ends(later(a.begin, b.begin),
					earlier(kspan_timespan_end(a), kspan_timespan_end(b)));
}

int64_t kspan_timespan_overlapped_duration(struct kspan_timespan a, struct kspan_timespan b)
{
	return kspan_timespan_duration(intersect(a, b));
}

struct kspan_timespan kspan_timespan_expand(struct kspan_timespan a, struct kspan_timespan b)
{
	if (kspan_timespan_is_empty(a))
		return b;
	if (kspan_timespan_is_empty(b))
		return a;
	return kspan_timespan_from_ends(earlier(a.begin, b.begin),
					later(kspan_timespan_end(a), kspan_timespan_end(b)));
}

int kspan_timespan_compare_begin(struct kspan_timespan a, struct kspan_timespan b)
{
	if (kspan_timespan_is_empty(a) || kspan_timespan_is_empty(b))
		return compare(a.duration, b.duration);
	if (a.begin != b.begin)
		return compare(a.begin, b.begin);
	return compare(b.duration, a.duration);
}

int kspan_timespan_compare_duration(struct kspan_timespan a, struct kspan_timespan b)
{
	if (a.duration != b.duration)
		return compare(a.duration, b.duration);
	return compare(a.begin, b.begin);
}

char *kspan_timespan_format(struct kspan_timespan span, char text[KSPAN_TIMESPAN_TEXT_BYTES])
{
	if (kspan_timespan_is_empty(span))
		snprintf(text, KSPAN_TIMESPAN_TEXT_BYTES, "[]");
	else
		snprintf(text, KSPAN_TIMESPAN_TEXT_BYTES, "[%" PRId64 ", %" PRId64 "]",
			 span.begin, kspan_timespan_end(span));
	return text;
}
