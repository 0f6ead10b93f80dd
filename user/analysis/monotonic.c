// SPDX-License-Identifier: GPL-2.0
#include "analysis/monotonic.h"

#include <errno.h>
#include <stdlib.h>

#include "core/duration.h"
#include "core/macros.h"

/* Two anchors that are closer than this may be out of order, if two CPUs read them. */
#define SKEW_NS		KSPAN_NS_PER_MS

/* The errors of two anchors that are closer than this would spoil a rate. */
#define BASELINE_NS	(100 * KSPAN_NS_PER_MS)

static int append(struct kspan_monotonic *map, const struct kspan_anchor *anchor)
{
	struct kspan_anchor *anchors =
		kspan_array_grow(map->anchors, map->len, &map->room, sizeof(*anchors));

	if (!anchors)
		return -ENOMEM;
	map->anchors = anchors;
	anchors[map->len++] = *anchor;
	return 0;
}

/*
 * A snapshot's first anchor was worked out and not read. A window's is from the start of its run,
 * and its only other one is from just after it, so a suspend between them would skew all of it.
 */
static bool has_only_its_end(const struct kspan_monotonic *map)
{
	const enum kspan_trigger_cause cause = map->info->trigger.cause;

	return cause == KSPAN_TRIGGER_SNAPSHOT || (cause && kspan_monotonic_is_doubtful(map));
}

static int take(void *self, const struct kspan_event *event)
{
	struct kspan_monotonic *map = self;
	const struct kspan_anchor *last = &map->anchors[map->len - 1], *at = &event->cut.at;

	if (event->type != KSPAN_EVENT_CUT)
		return 0;
	if (has_only_its_end(map)) {
		map->len = 0;
	} else if (at->monotonic_ns < last->monotonic_ns ||
		   !kspan_is_before(last->cycles, at->cycles) ||
		   !kspan_is_before(map->anchors->cycles, at->cycles)) {
		map->ran_backwards |= at->monotonic_ns - last->monotonic_ns >= SKEW_NS;
		return 0;
	}
	return append(map, at);
}

int kspan_monotonic_attach(struct kspan_monotonic *map, struct kspan_input *input)
{
	map->info = input->info;
	kspan_input_add(input, (struct kspan_listener){ .self = map, .take = take });
	return append(map, &input->info->begin);
}

void kspan_monotonic_clear(struct kspan_monotonic *map)
{
	free(map->anchors);
	*map = (struct kspan_monotonic){ 0 };
}

static uint64_t ns_at_rate(uint64_t cycles, const struct kspan_anchor *first,
			   const struct kspan_anchor *last)
{
	return kspan_u128_scale(cycles, last->monotonic_ns - first->monotonic_ns,
				last->cycles - first->cycles);
}

/* Outside the anchors it goes by the rate next to them, and failing that by the stated one. */
static uint64_t ns_outside(const struct kspan_monotonic *map, uint64_t cycles, bool is_before)
{
	for (size_t i = 1; i < map->len && !kspan_monotonic_is_doubtful(map); i++) {
		const struct kspan_anchor *first = &map->anchors[is_before ? 0 : map->len - 1 - i];
		const struct kspan_anchor *last = first + i;

		if (last->monotonic_ns - first->monotonic_ns >= BASELINE_NS)
			return ns_at_rate(cycles, first, last);
	}
	return kspan_u128_scale(cycles, KSPAN_NS_PER_S, map->info->clock.hz);
}

/* The last anchor that is not after @cycles, which is not before the first. */
static const struct kspan_anchor *anchor_before(const struct kspan_monotonic *map, uint64_t cycles)
{
	const uint64_t origin = map->anchors->cycles;
	size_t low = 0, high = map->len;

	while (high - low > 1) {
		const size_t middle = low + (high - low) / 2;

		if (map->anchors[middle].cycles - origin <= cycles - origin)
			low = middle;
		else
			high = middle;
	}
	return &map->anchors[low];
}

int64_t kspan_monotonic_at(const struct kspan_monotonic *map, uint64_t cycles)
{
	const struct kspan_anchor *from = map->anchors;
	uint64_t ns;

	if (kspan_is_before(cycles, from->cycles)) {
		ns = ns_outside(map, from->cycles - cycles, true);
		ns = ns < from->monotonic_ns ? from->monotonic_ns - ns : 0;
	} else {
		from = anchor_before(map, cycles);
		if (from == &map->anchors[map->len - 1])
			ns = ns_outside(map, cycles - from->cycles, false);
		else
			ns = ns_at_rate(cycles - from->cycles, from, from + 1);
		if (__builtin_add_overflow(ns, from->monotonic_ns, &ns))
			return INT64_MAX;
	}
	return ns < INT64_MAX ? (int64_t)ns : INT64_MAX;
}
