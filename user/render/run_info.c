// SPDX-License-Identifier: GPL-2.0
#include "render/run_info.h"

#include <inttypes.h>
#include <time.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/figure.h"
#include "render/wrap.h"

#define DATE_BYTES 32

static const char *const damages[] = {
	[KSPAN_DAMAGE_CUT_SHORT] = "cut short",
	[KSPAN_DAMAGE_CORRUPT] = "corrupt",
};

/* In UTC, so that a report is the same anywhere. */
static const char *date_of(const struct kspan_run_info *info, char text[DATE_BYTES])
{
	time_t seconds = (time_t)(info->unix_ns / KSPAN_NS_PER_S);
	struct tm date;

	if (!gmtime_r(&seconds, &date) || !strftime(text, DATE_BYTES, "%FT%TZ", &date))
		return "an unknown time";
	return text;
}

void kspan_query_text(const struct kspan_view *view, const struct kspan_query *query)
{
	char text[512];
	size_t len = 0;

	for (size_t i = 0; query && i < query->nr_conditions && len < sizeof(text); i++)
		len += snprintf(text + len, sizeof(text) - len, " --where %s%s=%s",
				query->conditions[i].name, query->conditions[i].excludes ? "!" : "",
				query->conditions[i].glob);
	if (len)
		kspan_wrap(view, "Narrowed by%s.", text);
}

static void put_window_text(const struct kspan_view *view, const struct kspan_run_info *info)
{
	const struct kspan_trigger *trigger = &info->trigger;
	char from[KSPAN_FIGURE_BYTES], to[KSPAN_FIGURE_BYTES];

	kspan_figure_moment(&info->clock, info->begin.cycles, trigger->from, from);
	kspan_figure_moment(&info->clock, info->begin.cycles, trigger->to, to);
	if (trigger->cause != KSPAN_TRIGGER_SNAPSHOT)
		kspan_wrap(view, "%s has the spans from %s s to %s s only, and the statistics of the whole run.",
			   trigger->cause == KSPAN_TRIGGER_NONE ? "Nothing fired, so the capture" :
								  "The capture", from, to);
	else if (trigger->from != info->begin.cycles)
		kspan_wrap(view, "The flight recorder had every CPU's records from %s s on, and had overwritten some before that.",
			   from);
	if (trigger->limit_mib)
		kspan_wrap(view, "The limit of %" PRIu64 " MiB of events made that shorter than --last.",
			   trigger->limit_mib);
	if (trigger->repeats)
		kspan_wrap(view, "It was triggered %" PRIu64 " more time%s in that window.",
			   trigger->repeats, kspan_plural(trigger->repeats));
}

static void put_time(struct kspan_json *json, const char *key, const struct kspan_run_info *info,
		     uint64_t cycles)
{
	kspan_json_s64(json, key, kspan_clock_offset_ps(&info->clock, info->begin.cycles, cycles));
}

static void put_window_json(struct kspan_json *json, const struct kspan_run_info *info)
{
	static const char *const causes[] = {
		[KSPAN_TRIGGER_NONE] = "none", "span", "pending", "error", "signal", "snapshot",
	};
	const struct kspan_trigger *trigger = &info->trigger;

	kspan_json_begin_object(json, "trigger");
	kspan_json_string(json, "cause", causes[trigger->cause]);
	kspan_json_string(json, "condition", *trigger->condition ? trigger->condition : NULL);
	if (kspan_trigger_has_site(trigger))
		kspan_json_u64(json, "site", trigger->span.site);
	else
		kspan_json_null(json, "site");
	put_time(json, "at_ps", info, trigger->at);
	put_time(json, "from_ps", info, trigger->from);
	put_time(json, "to_ps", info, trigger->to);
	kspan_json_bool(json, "shortened", trigger->limit_mib);
	kspan_json_u64(json, "repeats", trigger->repeats);
	kspan_json_end_object(json);
}

void kspan_run_info_text(const struct kspan_view *view, const struct kspan_run_info *info)
{
	char date[DATE_BYTES];

	kspan_wrap(view, "Recorded on %s (Linux %s, %s) at %s%s%.200s", info->host, info->kernel,
		   info->machine, date_of(info, date), *info->command ? ", during: " : ".",
		   info->command);
	if (info->trigger.cause)
		put_window_text(view, info);
	if (info->damage)
		kspan_wrap(view, "The capture is %s; this is its intact part. %s",
			   damages[info->damage],
			   "Past its last statistics, only the recorded spans are counted.");
}

void kspan_run_info_json(struct kspan_json *json, const struct kspan_run_info *info)
{
	char date[DATE_BYTES];

	kspan_json_begin_object(json, "capture");
	kspan_json_string(json, "host", info->host);
	kspan_json_string(json, "kernel", info->kernel);
	kspan_json_string(json, "machine", info->machine);
	kspan_json_u64(json, "cpus", info->nr_cpus);
	kspan_json_string(json, "tool_version", info->tool);
	kspan_json_string(json, "command", *info->command ? info->command : NULL);
	kspan_json_string(json, "date", date_of(info, date));
	kspan_json_u64(json, "monotonic_ns", info->begin.monotonic_ns);
	kspan_json_bool(json, "stats_only", info->stats_only);
	kspan_json_string(json, "damage", damages[info->damage]);
	if (info->trigger.cause)
		put_window_json(json, info);
	kspan_json_end_object(json);
}

/* When a doubt is worth a line. */
enum concern {
	ANY_CLOCK,
	COUNTER,			/* only if the cycle counter is in use */
	REAL_COUNTER,	/* and not in a guest, whose CPU flags often lack the promise */
};

static const struct {
	const char *name;
	const char *doubt;		/* or NULL */
	uint32_t flag;
	enum concern concern;
} flags[] = {
	{ "unstable", "Unstable counter: times may be wrong. Reload kspan with clock=raw.",
	  KSPAN_CLOCK_UNSTABLE, COUNTER },
	{ "variable", "The CPU does not promise that the counter's rate is constant.",
	  KSPAN_CLOCK_VARIABLE, REAL_COUNTER },
	{ "halts", "The counter may halt in deep idle, so spans that sleep may read short.",
	  KSPAN_CLOCK_HALTS, REAL_COUNTER },
	{ "virtual", NULL, KSPAN_CLOCK_VIRTUAL, ANY_CLOCK },
	{ "emulated", "Emulated CPU: counts are right, but times are not those of real hardware.",
	  KSPAN_CLOCK_EMULATED, ANY_CLOCK },
	{ "forced", NULL, KSPAN_CLOCK_FORCED, ANY_CLOCK },
	{ "unordered", "Unordered readings (clock=fast): a short span may miss or gain some work.",
	  KSPAN_CLOCK_UNORDERED, COUNTER },
	{ "refined", "The kernel changed the counter's frequency during the run; this is the last.",
	  KSPAN_CLOCK_REFINED, ANY_CLOCK },
	{ "suspended",
	  "The system was suspended. Spans across that are invalid, and the timeline breaks there.",
	  KSPAN_CLOCK_SUSPENDED, ANY_CLOCK },
	{ "measured", "The kernel states a wrong rate for the counter; this one was measured.",
	  KSPAN_CLOCK_MEASURED, ANY_CLOCK },
	{ "unsteady", "The counter did not keep time with the kernel's clock: times may be wrong.",
	  KSPAN_CLOCK_UNSTEADY, ANY_CLOCK },
};

static bool concerns(enum concern concern, const struct kspan_clock *clock)
{
	if (concern == REAL_COUNTER && clock->flags & (KSPAN_CLOCK_VIRTUAL | KSPAN_CLOCK_EMULATED))
		return false;
	return concern == ANY_CLOCK || clock->source == KSPAN_CLOCK_SOURCE_CYCLES;
}

void kspan_clock_text(const struct kspan_view *view)
{
	char step[KSPAN_FIGURE_BYTES], floor[KSPAN_FIGURE_BYTES];
	const struct kspan_clock *clock = view->clock;

	if (clock->source == KSPAN_CLOCK_MONOTONIC)
		kspan_wrap(view, "Clock: monotonic, in nanoseconds.");
	else
		kspan_wrap(view, "Clock: %s%s%s%s at %" PRIu64
			   ".%03u MHz, step %s; an empty scope reads %s.",
			   kspan_clock_source_name(clock), *clock->name ? " (" : "", clock->name,
			   *clock->name ? ")" : "", clock->hz / 1000000,
			   (unsigned int)(clock->hz / 1000 % 1000),
			   kspan_figure_text(view, kspan_u128_from(clock->step_cycles), step),
			   kspan_figure_text(view, kspan_u128_from(clock->floor_cycles), floor));

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if ((clock->flags & flags[i].flag) && flags[i].doubt &&
		    concerns(flags[i].concern, clock))
			kspan_wrap(view, "%s", flags[i].doubt);
}

const char *kspan_invalid_reason(const struct kspan_clock *clock,
				 const struct kspan_site_info *site)
{
	if (clock->flags & KSPAN_CLOCK_SUSPENDED)
		return "the system suspended meanwhile";
	if (site && site->kind == KSPAN_KIND_BETWEEN)
		return "the end was before the beginning, or a suspend lay between them";
	if (site && site->kind != KSPAN_KIND_TIMER)
		return "the clock ran backwards";
	return "the clock ran backwards, or the system suspended before the run";
}

void kspan_clock_json(struct kspan_json *json, const struct kspan_clock *clock)
{
	kspan_json_begin_object(json, "clock");
	kspan_json_string(json, "source", kspan_clock_source_name(clock));
	kspan_json_u64(json, "hz", clock->hz);
	kspan_json_string(json, "name", clock->name);
	kspan_json_u64(json, "step_cycles", clock->step_cycles);
	kspan_json_s64(json, "step_ps", kspan_clock_to_ps(clock, clock->step_cycles));
	kspan_json_u64(json, "floor_cycles", clock->floor_cycles);
	kspan_json_s64(json, "floor_ps", kspan_clock_to_ps(clock, clock->floor_cycles));
	kspan_json_begin_array(json, "flags");
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (clock->flags & flags[i].flag)
			kspan_json_string(json, NULL, flags[i].name);
	kspan_json_end_array(json);
	kspan_json_end_object(json);
}
