/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stretch of time, as signed offsets from an origin of the caller's choice. Results are in
 * picoseconds. Analyses that handle every span use cycles, which spares them the conversion.
 *
 * A timespan is closed: both end points belong to it. So an instant, which has
 * no duration, still holds one time. The empty timespan holds none.
 *
 * Made by these functions, a timespan's duration and end always fit in 64 bits:
 * one that would not is cut short at its end.
 */
#ifndef KSPAN_CORE_TIMESPAN_H
#define KSPAN_CORE_TIMESPAN_H

#include <stdbool.h>
#include <stdint.h>

struct kspan_timespan {
	int64_t begin;
	int64_t duration;	/* negative only in KSPAN_TIMESPAN_EMPTY */
};

/* What to start from when gathering with kspan_timespan_expand(). */
#define KSPAN_TIMESPAN_EMPTY		((struct kspan_timespan){ .duration = -1 })
#define KSPAN_TIMESPAN_TEXT_BYTES	48

/* Each gives the empty timespan if it would end before it begins. */
static inline struct kspan_timespan kspan_timespan_make(int64_t begin, int64_t duration)
{
	if (duration < 0)
		return KSPAN_TIMESPAN_EMPTY;
	if (begin > INT64_MAX - duration)
		duration = INT64_MAX - begin;
	return (struct kspan_timespan){ .begin = begin, .duration = duration };
}

struct kspan_timespan kspan_timespan_from_ends(int64_t begin, int64_t end);
struct kspan_timespan kspan_timespan_from_ms(int64_t begin_ms, int64_t end_ms);

static inline struct kspan_timespan kspan_timespan_instant(int64_t at)
{
	return (struct kspan_timespan){ .begin = at };
}

static inline bool kspan_timespan_is_instant(struct kspan_timespan span)
{
	return span.duration == 0;
}

static inline bool kspan_timespan_is_empty(struct kspan_timespan span)
{
	return span.duration < 0;
}

/* The duration, begin, middle and end of the empty timespan are all 0. */
static inline int64_t kspan_timespan_duration(struct kspan_timespan span)
{
	return kspan_timespan_is_empty(span) ? 0 : span.duration;
}

static inline int64_t kspan_timespan_begin(struct kspan_timespan span)
{
	return span.begin;
}

/* Rounded towards the begin. */
static inline int64_t kspan_timespan_middle(struct kspan_timespan span)
{
	return span.begin + kspan_timespan_duration(span) / 2;
}

static inline int64_t kspan_timespan_end(struct kspan_timespan span)
{
	return span.begin + kspan_timespan_duration(span);
}

static inline bool kspan_timespan_equal(struct kspan_timespan a, struct kspan_timespan b)
{
	return a.begin == b.begin && a.duration == b.duration;
}

/* End points count, so an instant on a boundary belongs to both neighbours. */
static inline bool kspan_timespan_overlaps(struct kspan_timespan a, struct kspan_timespan b)
{
	return !kspan_timespan_is_empty(a) && !kspan_timespan_is_empty(b) &&
	       a.begin <= kspan_timespan_end(b) && b.begin <= kspan_timespan_end(a);
}

/* Whether every time in @inner is in @outer, which is so if @inner is empty. */
static inline bool kspan_timespan_includes(struct kspan_timespan outer, struct kspan_timespan inner)
{
	return kspan_timespan_is_empty(inner) ||
	       (!kspan_timespan_is_empty(outer) && outer.begin <= inner.begin &&
		kspan_timespan_end(inner) <= kspan_timespan_end(outer));
}

static inline bool kspan_timespan_includes_time(struct kspan_timespan span, int64_t at)
{
	return kspan_timespan_includes(span, kspan_timespan_instant(at));
}

/* 0 for timespans that lie apart or only touch. */
int64_t kspan_timespan_overlapped_duration(struct kspan_timespan a, struct kspan_timespan b);

/* The shortest timespan that includes both. */
struct kspan_timespan kspan_timespan_expand(struct kspan_timespan a, struct kspan_timespan b);

/*
 * Total orders, with results as for qsort() and the empty timespan first. Of two
 * that begin together the outer comes first; of two equally long, the earlier.
 */
int kspan_timespan_compare_begin(struct kspan_timespan a, struct kspan_timespan b);
int kspan_timespan_compare_duration(struct kspan_timespan a, struct kspan_timespan b);

/* Writes "[begin, end]", or "[]" for the empty timespan, and returns @text. */
char *kspan_timespan_format(struct kspan_timespan span, char text[KSPAN_TIMESPAN_TEXT_BYTES]);

/*
 * The @cycles from the reading @begin, as offsets from the reading @origin. The counter may wrap.
 */
static inline struct kspan_timespan kspan_timespan_from_cycles(uint64_t origin, uint64_t begin,
							       uint64_t cycles)
{
	return kspan_timespan_make((int64_t)(begin - origin),
				   cycles > INT64_MAX ? INT64_MAX : (int64_t)cycles);
}

#endif /* KSPAN_CORE_TIMESPAN_H */
