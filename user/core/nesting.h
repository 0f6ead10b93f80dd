/* SPDX-License-Identifier: GPL-2.0 */
/* Which spans can be inside which. */
#ifndef KSPAN_CORE_NESTING_H
#define KSPAN_CORE_NESTING_H

#include "core/event.h"

/* Only what begins and ends on one call stack. */
static inline bool kspan_site_nests(const struct kspan_site *site)
{
	return site->kind == KSPAN_KIND_SCOPE || site->kind == KSPAN_KIND_PROBE;
}

/* False for a request that crossed contexts, and for a span whose begin nobody saw. */
static inline bool kspan_span_has_track(const struct kspan_span *span)
{
	return (span->flags & (KSPAN_SPAN_ONE_THREAD | KSPAN_SPAN_BEGIN_CPU)) &&
	       !(span->flags & KSPAN_SPAN_CROSSED);
}

/*
 * The idle tasks all have tid 0. A softirq goes by its thread: under PREEMPT_RT
 * it can be preempted by another, and otherwise its thread cannot change.
 */
static inline bool kspan_track_is_cpu(const struct kspan_writer *writer)
{
	return !writer->tid || writer->context > KSPAN_CONTEXT_SOFTIRQ;
}

/* A track is one call stack: a context of a thread or of a CPU. It is never 0. */
static inline uint64_t kspan_track_of(const struct kspan_writer *writer)
{
	bool is_cpu = kspan_track_is_cpu(writer);

	return (uint64_t)(is_cpu ? writer->cpu : writer->tid) << 16 | writer->context << 2 |
	       (is_cpu ? 1 : 2);
}

/* Whether one stretch of the clock, which may wrap, holds another. End points count. */
static inline bool kspan_cycles_hold(uint64_t begin, uint64_t extent, uint64_t inner_begin,
				     uint64_t inner_extent)
{
	return inner_extent <= extent && inner_begin - begin <= extent - inner_extent;
}

#endif /* KSPAN_CORE_NESTING_H */
