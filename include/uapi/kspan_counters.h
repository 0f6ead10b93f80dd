/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The list of counters. It drives the module's banks and totals, debugfs, the tool's statistics,
 * the capture format and the columns of JSON and CSV.
 *
 * To add one, append it here and to struct kspan_counts. Never reorder or remove one, since
 * records and captures hold them by position.
 */
#ifndef _UAPI_KSPAN_COUNTERS_H
#define _UAPI_KSPAN_COUNTERS_H

#include <linux/types.h>

#include "kspan.h"

/* What a counter counts decides where it is known. */
enum kspan_counter_class {
	KSPAN_OF_PASSES,	/* passes, which the stream need not show; known by site and CPU */
	KSPAN_OF_STREAM,	/* spans that the stream left out */
	KSPAN_OF_SPANS,		/* something that each span carries, so it is known for any set */
	KSPAN_OF_NESTING,	/* times, from which net and self time are worked out */
};

#define KSPAN_KINDS(kind)	(1U << KSPAN_KIND_##kind)
#define KSPAN_KINDS_NAMED	(KSPAN_KINDS(SCOPE) | KSPAN_KINDS(TIMER))
#define KSPAN_KINDS_NESTED	(KSPAN_KINDS(SCOPE) | KSPAN_KINDS(STAGE))

/* Each line has the name, the class, and the kinds of site for which it has a meaning. */
#define KSPAN_COUNTERS(X)					\
	X(invalid, KSPAN_OF_PASSES, ~0U)			\
	X(started, KSPAN_OF_PASSES, KSPAN_KINDS(TIMER))		\
	X(cancelled, KSPAN_OF_PASSES, ~KSPAN_KINDS(PROBE))	\
	X(abandoned, KSPAN_OF_PASSES, ~KSPAN_KINDS(PROBE))	\
	X(lost, KSPAN_OF_STREAM, ~0U)				\
	X(filtered, KSPAN_OF_STREAM, ~0U)			\
	X(laps, KSPAN_OF_SPANS, KSPAN_KINDS(ACCUM))		\
	X(missed, KSPAN_OF_PASSES, KSPAN_KINDS(PROBE))		\
	X(bytes, KSPAN_OF_SPANS, KSPAN_KINDS_NAMED)		\
	X(table_full, KSPAN_OF_PASSES, KSPAN_KINDS_NAMED)	\
	X(not_found, KSPAN_OF_PASSES, KSPAN_KINDS(TIMER))	\
	X(tags_lost, KSPAN_OF_PASSES, KSPAN_KINDS_NAMED)	\
	X(nested_cost, KSPAN_OF_NESTING, KSPAN_KINDS_NESTED)	\
	X(covered, KSPAN_OF_NESTING, KSPAN_KINDS_NESTED)

#define __KSPAN_COUNTER_FIELD(name, of, kinds)	__u64 name;
#define __KSPAN_COUNTER_INFO(name, of, kinds)	{ #name, of, kinds },

#define KSPAN_COUNTERS_AT	__builtin_offsetof(struct kspan_counts, invalid)
#define KSPAN_NR_COUNTERS	((sizeof(struct kspan_counts) - KSPAN_COUNTERS_AT) / sizeof(__u64))

/* The place of a counter in the list. */
#define KSPAN_COUNTER(name) \
	((__builtin_offsetof(struct kspan_counts, name) - KSPAN_COUNTERS_AT) / sizeof(__u64))

/* In a struct, this gives each counter both its own name and a place in counters[]. */
#define KSPAN_COUNTER_FIELDS					\
	union {							\
		struct {					\
			KSPAN_COUNTERS(__KSPAN_COUNTER_FIELD)	\
		};						\
		__u64 counters[KSPAN_NR_COUNTERS];		\
	}

struct kspan_counter {
	const char *name;
	enum kspan_counter_class of;
	__u32 kinds;
};

static inline const struct kspan_counter *kspan_counter_at(unsigned int place)
{
	static const struct kspan_counter counters[KSPAN_NR_COUNTERS] = {
		KSPAN_COUNTERS(__KSPAN_COUNTER_INFO)
	};

	return &counters[place];
}

static inline int kspan_counter_applies(const struct kspan_counter *counter, unsigned int kind)
{
	return counter->kinds >> (kind < 32 ? kind : 0) & 1;
}

/* The counters of a struct kspan_counts, as an array in the order of the list. */
static inline __u64 *kspan_counters_of(const struct kspan_counts *counts)
{
	return (__u64 *)((const char *)counts + KSPAN_COUNTERS_AT);
}

#endif /* _UAPI_KSPAN_COUNTERS_H */
