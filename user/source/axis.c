// SPDX-License-Identifier: GPL-2.0
#include "source/axis.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/duration.h"

#define SPACING_NS	(KSPAN_NS_PER_S / 10)
#define ONE		(UINT64_C(1) << 32)

static uint64_t rate_of(uint64_t cycles, uint64_t ns)
{
	return kspan_u128_scale(cycles, ONE, ns);
}

static uint64_t scale(uint64_t ns, uint64_t rate)
{
	struct kspan_u128 product = kspan_u128_product(ns, rate);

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

/* The file's first line is "monotonic SECONDS NANOSECONDS". See time_namespaces(7). */
static int64_t read_offset_ns(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	char seconds[24] = "", nanoseconds[24] = "";

	if (!file)
		return 0;
	if (fscanf(file, "%*s %23s %23s", seconds, nanoseconds) != 2)
		*seconds = '\0';
	fclose(file);
	return strtoll(seconds, NULL, 10) * KSPAN_NS_PER_S + strtoll(nanoseconds, NULL, 10);
}

uint64_t kspan_monotonic_ns(clockid_t clock)
{
	static int64_t offset_ns;
	static bool has_offset;
	struct timespec now;

	if (!has_offset)
		offset_ns = read_offset_ns();
	has_offset = true;
	clock_gettime(clock, &now);
	return now.tv_sec * KSPAN_NS_PER_S + now.tv_nsec - offset_ns;
}
