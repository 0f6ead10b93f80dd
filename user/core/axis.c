// SPDX-License-Identifier: GPL-2.0
#include "core/axis.h"

#include "core/duration.h"

#define SPACING_NS	(KSPAN_NS_PER_S / 10)
#define ONE		(UINT64_C(1) << 32)

static uint64_t rate_of(uint64_t cycles, uint64_t ns)
{
	return kspan_wide_scale(cycles, ONE, ns);
}

static uint64_t scale(uint64_t ns, uint64_t rate)
{
	struct kspan_wide product = kspan_wide_product(ns, rate);

	return product.high << 32 | product.low >> 32;
}

void kspan_axis_init(struct kspan_axis *axis, const struct kspan_clock *clock,
		     const struct kspan_anchor *first)
{
	axis->anchors[0] = *first;
	axis->rates[0] = rate_of(clock->hz, KSPAN_NS_PER_S);
	axis->added = 1;
}

void kspan_axis_add(struct kspan_axis *axis, const struct kspan_anchor *now)
{
	unsigned int last = (axis->added - 1) % KSPAN_AXIS_ANCHORS;
	unsigned int next = axis->added % KSPAN_AXIS_ANCHORS;
	int64_t ns = (int64_t)(now->monotonic_ns - axis->anchors[last].monotonic_ns);
	int64_t cycles = (int64_t)(now->cycles - axis->anchors[last].cycles);

	if (ns < (int64_t)SPACING_NS || cycles <= 0)
		return;
	axis->rates[last] = rate_of(cycles, ns);
	axis->rates[next] = axis->rates[last];
	axis->anchors[next] = *now;
	axis->added++;
}

uint64_t kspan_axis_cycles(const struct kspan_axis *axis, uint64_t monotonic_ns)
{
	uint64_t oldest = axis->added > KSPAN_AXIS_ANCHORS ? axis->added - KSPAN_AXIS_ANCHORS : 0;
	uint64_t nth = axis->added - 1;
	const struct kspan_anchor *anchor;
	uint64_t rate;

	while (nth > oldest && axis->anchors[nth % KSPAN_AXIS_ANCHORS].monotonic_ns > monotonic_ns)
		nth--;
	anchor = &axis->anchors[nth % KSPAN_AXIS_ANCHORS];
	rate = axis->rates[nth % KSPAN_AXIS_ANCHORS];
	if (monotonic_ns < anchor->monotonic_ns)
		return anchor->cycles - scale(anchor->monotonic_ns - monotonic_ns, rate);
	return anchor->cycles + scale(monotonic_ns - anchor->monotonic_ns, rate);
}
