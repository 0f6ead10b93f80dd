// SPDX-License-Identifier: GPL-2.0
#include "render/figure.h"

#include <inttypes.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/wrap.h"

const char *kspan_figure_brief(const struct kspan_view *view, struct kspan_u128 cycles,
			       char text[KSPAN_FIGURE_BYTES])
{
	if (view->cycles)
		return kspan_u128_format(cycles, text);
	return kspan_duration_format_u128(kspan_clock_sum_ps(view->clock, cycles), text);
}

const char *kspan_figure_text(const struct kspan_view *view, struct kspan_u128 cycles,
			      char text[KSPAN_FIGURE_BYTES])
{
	char digits[KSPAN_U128_TEXT_BYTES];

	if (!view->cycles)
		return kspan_figure_brief(view, cycles, text);
	snprintf(text, KSPAN_FIGURE_BYTES, "%s cycle%s", kspan_u128_format(cycles, digits),
		 kspan_plural(kspan_u128_to_u64(cycles)));
	return text;
}

const char *kspan_figure_moment(const struct kspan_clock *clock, uint64_t origin, uint64_t cycles,
				char text[KSPAN_FIGURE_BYTES])
{
	int64_t ns = kspan_clock_offset_ps(clock, origin, cycles) / KSPAN_PS_PER_NS;
	int64_t magnitude = ns < 0 ? -ns : ns;

	snprintf(text, KSPAN_FIGURE_BYTES, "%s%" PRId64 ".%09d", ns < 0 ? "-" : "",
		 magnitude / KSPAN_NS_PER_S, (int)(magnitude % KSPAN_NS_PER_S));
	return text;
}

void kspan_figure_json(struct kspan_json *json, const char *key, const struct kspan_clock *clock,
		       struct kspan_u128 cycles)
{
	char digits[KSPAN_U128_TEXT_BYTES];

	kspan_json_number(json, key, kspan_u128_format(kspan_clock_sum_ps(clock, cycles), digits));
}

char kspan_figure_mark(const struct kspan_stats *stats, enum kspan_figure figure,
		       const struct kspan_clock *clock)
{
	if (kspan_stats_is_estimate(stats, figure))
		return KSPAN_MARK_ESTIMATE;
	return kspan_stats_near_floor(stats, figure, clock) ? KSPAN_MARK_NEAR_FLOOR : 0;
}

/* LC_NUMERIC is never set, so a point is a point. */
const char *kspan_figure_size(double bytes, const char *suffix, char text[KSPAN_FIGURE_BYTES])
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	size_t unit = 0;

	for (; bytes >= 1023.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	snprintf(text, KSPAN_FIGURE_BYTES, "%.*g %s%s", bytes >= 999.5 ? 4 : 3, bytes, units[unit],
		 suffix);
	return text;
}
