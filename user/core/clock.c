// SPDX-License-Identifier: GPL-2.0
#include "core/clock.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#include "core/duration.h"

static_assert(sizeof(((struct kspan_info *)0)->clock_name) == KSPAN_CLOCK_NAME_BYTES,
	      "a clock holds the module's name for it");

int kspan_clock_from_hz(struct kspan_clock *clock, uint64_t hz)
{
	if (!hz)
		return -EINVAL;
	*clock = (struct kspan_clock){ .source = KSPAN_CLOCK_SOURCE_CYCLES, .hz = hz,
				       .step_cycles = 1 };
	return 0;
}

int kspan_clock_from_info(struct kspan_clock *clock, const struct kspan_info *info)
{
	int err = kspan_clock_from_hz(clock, info->hz);

	if (err)
		return err;
	clock->source = info->clock_source;
	clock->flags = info->clock_flags;
	clock->step_cycles = info->step_cycles;
	clock->floor_cycles = info->floor_cycles;
	memcpy(clock->name, info->clock_name, sizeof(clock->name) - 1);
	return 0;
}

void kspan_clock_init_monotonic(struct kspan_clock *clock)
{
	kspan_clock_from_hz(clock, KSPAN_NS_PER_S);
	clock->source = KSPAN_CLOCK_MONOTONIC;
}

const char *kspan_clock_source_name(const struct kspan_clock *clock)
{
	switch (clock->source) {
	case KSPAN_CLOCK_SOURCE_CYCLES:
		return "cycles";
	case KSPAN_CLOCK_SOURCE_RAW:
		return "raw";
	case KSPAN_CLOCK_MONOTONIC:
		return "monotonic";
	default:
		return "unknown";
	}
}

static int64_t narrow(struct kspan_u128 ps)
{
	return ps.high || ps.low > INT64_MAX ? INT64_MAX : (int64_t)ps.low;
}

/* Rounds @a * @times / @over down, without the 192 bits that the product could need. */
static struct kspan_u128 scale(struct kspan_u128 a, uint64_t times, uint64_t over)
{
	uint64_t rest;
	struct kspan_u128 whole = kspan_u128_div(a, over, &rest);

	return kspan_u128_add(kspan_u128_mul(whole, times),
			      kspan_u128_div(kspan_u128_product(rest, times), over, NULL));
}

int64_t kspan_clock_to_ps(const struct kspan_clock *clock, uint64_t cycles)
{
	return narrow(kspan_u128_div_nearest(kspan_u128_product(cycles, KSPAN_PS_PER_S),
					     clock->hz));
}

int64_t kspan_clock_offset_ps(const struct kspan_clock *clock, uint64_t origin, uint64_t cycles)
{
	if (cycles - origin > INT64_MAX)
		return -kspan_clock_to_ps(clock, origin - cycles);
	return kspan_clock_to_ps(clock, cycles - origin);
}

struct kspan_u128 kspan_clock_sum_ps(const struct kspan_clock *clock, struct kspan_u128 cycles)
{
	uint64_t rest;
	struct kspan_u128 seconds = kspan_u128_div(cycles, clock->hz, &rest);

	return kspan_u128_add(kspan_u128_mul(seconds, KSPAN_PS_PER_S),
			      kspan_u128_from((uint64_t)kspan_clock_to_ps(clock, rest)));
}

int64_t kspan_clock_mean_ps(const struct kspan_clock *clock, struct kspan_u128 sum_cycles,
			    uint64_t count)
{
	struct kspan_u128 halves;

	if (!count)
		return -1;

	/*
	 * Rounding down twice is the same as rounding down once, which is not
	 * so for nearest. So count whole half picoseconds, and round last.
	 */
	halves = kspan_u128_div(scale(sum_cycles, 2 * KSPAN_PS_PER_S, count), clock->hz, NULL);
	return narrow(kspan_u128_div_nearest(halves, 2));
}

uint64_t kspan_clock_to_cycles(const struct kspan_clock *clock, int64_t ps)
{
	return ps < 0 ? 0 : kspan_u128_scale((uint64_t)ps, clock->hz, KSPAN_PS_PER_S);
}

uint64_t kspan_anchors_hz(const struct kspan_anchor *first, const struct kspan_anchor *last)
{
	if ((int64_t)(last->cycles - first->cycles) <= 0 || last->raw_ns <= first->raw_ns)
		return 0;
	return kspan_u128_scale(last->cycles - first->cycles, KSPAN_NS_PER_S,
				last->raw_ns - first->raw_ns);
}

bool kspan_anchors_refute(const struct kspan_anchor *first, const struct kspan_anchor *last,
			  uint64_t hz, uint64_t step_ns)
{
	uint64_t expected = kspan_u128_scale(last->raw_ns - first->raw_ns, hz, KSPAN_NS_PER_S);
	int64_t off = (int64_t)(last->cycles - first->cycles - expected);
	/* Each of the two clocks is read to a whole step, at both ends. */
	uint64_t doubt = first->error_cycles + last->error_cycles + 2 +
			 kspan_u128_scale(2 * step_ns, hz, KSPAN_NS_PER_S) +
			 kspan_u128_scale(expected, KSPAN_RATE_LIMIT_PPM, 1000000);

	return (off < 0 ? -(uint64_t)off : (uint64_t)off) > doubt;
}
