// SPDX-License-Identifier: GPL-2.0
#include "render/facts.h"

#include <time.h>

#include "core/duration.h"
#include "render/prose.h"

#define DATE_BYTES 32

static const char *const damages[] = {
	[KSPAN_DAMAGE_CUT_SHORT] = "cut short",
	[KSPAN_DAMAGE_CORRUPT] = "corrupt",
};

/* In UTC, so that a report is the same anywhere. */
static const char *date_of(const struct kspan_facts *facts, char text[DATE_BYTES])
{
	time_t seconds = (time_t)(facts->unix_ns / KSPAN_NS_PER_S);
	struct tm date;

	if (!gmtime_r(&seconds, &date) || !strftime(text, DATE_BYTES, "%FT%TZ", &date))
		return "an unknown time";
	return text;
}

void kspan_facts_text(const struct kspan_view *view, const struct kspan_facts *facts)
{
	char date[DATE_BYTES];

	kspan_prose(view, "Recorded on %s (Linux %s, %s) at %s%s%.200s", facts->host, facts->kernel,
		    facts->machine, date_of(facts, date), *facts->command ? ", during: " : ".",
		    facts->command);
	if (facts->damage)
		kspan_prose(view, "The capture is %s; this is its intact part. %s",
			    damages[facts->damage],
			    "Past its last statistics, only the recorded spans are counted.");
}

void kspan_facts_json(struct kspan_json *json, const struct kspan_facts *facts)
{
	char date[DATE_BYTES];

	kspan_json_begin_object(json, "capture");
	kspan_json_string(json, "host", facts->host);
	kspan_json_string(json, "kernel", facts->kernel);
	kspan_json_string(json, "machine", facts->machine);
	kspan_json_u64(json, "cpus", facts->nr_cpus);
	kspan_json_string(json, "tool_version", facts->tool);
	kspan_json_string(json, "command", *facts->command ? facts->command : NULL);
	kspan_json_string(json, "date", date_of(facts, date));
	kspan_json_u64(json, "monotonic_ns", facts->begin.monotonic_ns);
	kspan_json_bool(json, "stats_only", facts->stats_only);
	kspan_json_string(json, "damage", damages[facts->damage]);
	kspan_json_end_object(json);
}
