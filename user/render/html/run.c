// SPDX-License-Identifier: GPL-2.0
/* What a page says of its capture as a whole, and of what was selected from it. */
#include <inttypes.h>

#include "core/duration.h"
#include "render/html/report.h"
#include "render/pending.h"
#include "render/run_info.h"
#include "render/stats_rows.h"
#include "render/trigger.h"
#include "render/wrap.h"

#define SHOWN_SELECTORS 8

static void put_selectors(const struct kspan_view *view, const struct kspan_input *input)
{
	const struct kspan_rule *rules = input->selection.rules;
	const size_t nr_rules = input->selection.nr_rules;
	char text[(SHOWN_SELECTORS + 2) * (KSPAN_MODULE_BYTES + KSPAN_NAME_BYTES + 16)] = "";
	size_t len = 0;

	if (!nr_rules)
		return;
	for (size_t i = 0; i < nr_rules && i < SHOWN_SELECTORS; i++)
		len += sprintf(text + len, " %s%s%s", *rules[i].module ? rules[i].module : "*",
			       *rules[i].label ? ":" : "", rules[i].label);
	if (nr_rules > SHOWN_SELECTORS)
		len += sprintf(text + len, " ...");
	/* The options narrow every rule alike. */
	if (*rules->file)
		len += sprintf(text + len, " --file %s", rules->file);
	if (rules->line)
		len += sprintf(text + len, ":%u", rules->line);
	if (*rules->function)
		len += sprintf(text + len, " --func %s", rules->function);
	if (rules->max_detail != KSPAN_DETAIL_ALL)
		sprintf(text + len, " --detail %u", rules->max_detail);
	kspan_wrap(view, "Only %zu of the capture's %zu sites %s selected, by%s.",
		   input->summary.nr_entries, input->sites->nr_entries,
		   input->summary.nr_entries == 1 ? "is" : "are", text);
}

static void put_notices(const struct kspan_view *view, const void *self)
{
	const struct kspan_html *html = self;
	const struct kspan_result *result = &html->result;
	char length[KSPAN_DURATION_TEXT_BYTES];

	put_selectors(view, html->input);
	kspan_query_text(view, result->summary->query);
	if (result->lost)
		kspan_wrap(view, "Lost while recording: %s%" PRIu64 " of the spans and log lines.",
			   result->from_events ? "up to " : "", result->lost);
	if (result->filter.has_threshold)
		kspan_wrap(view, "Only spans slower than %s were recorded.",
			   kspan_duration_format(result->filter.slower_than_ps, length));
	if (result->filter.sample > 1)
		kspan_wrap(view, "Only 1 span in %u was recorded.", result->filter.sample);
	if (result->lost || kspan_filter_thins(&result->filter))
		kspan_wrap(view, "The heat map, flame graph and timeline lack the others%s.",
			   result->from_events ? ", as does the table" :
			   "; the table and histograms count every span, until a stretch of time is chosen");
	if (html->tree.too_deep || html->tree.too_many || html->tree.crowded)
		kspan_wrap(view, "The flame graph lacks spans: the nesting is too deep or varied.");
	kspan_pending_notes(view, result->summary, result->pending);
	kspan_notes_breakdown(view, result);
	kspan_notes_sites(view, result->summary);
}

static void put_info(const struct kspan_view *view, const void *info)
{
	kspan_run_info_text(view, info);
}

static void put_clock(const struct kspan_view *view, const void *unused)
{
	(void)unused;
	kspan_clock_text(view);
}

static void put_trigger(struct kspan_html_writer *writer, const struct kspan_input *input)
{
	const struct kspan_run_info *info = input->info;
	char text[KSPAN_TRIGGER_TEXT_BYTES];

	if (info->trigger.cause <= KSPAN_TRIGGER_NONE)
		return;
	kspan_html_text(writer, "trigger", "%s.", kspan_trigger_text(input, &info->trigger, text));
	kspan_json_s64(&writer->json, "trigger_at",
		       kspan_clock_offset_ps(&info->clock, info->begin.cycles, info->trigger.at));
}

static void put_conditions(struct kspan_html_writer *writer, const struct kspan_query *query)
{
	kspan_json_begin_array(&writer->json, "conditions");
	for (size_t i = 0; query && i < query->nr_conditions; i++)
		kspan_html_text(writer, NULL, "%s%s=%s", query->conditions[i].name,
				query->conditions[i].excludes ? "!" : "",
				query->conditions[i].glob);
	kspan_json_end_array(&writer->json);
}

void kspan_html_run(struct kspan_html_writer *writer, const struct kspan_html *html)
{
	const struct kspan_result *result = &html->result;
	const struct kspan_timespan recorded = kspan_input_when_recorded(html->input);
	const struct kspan_clock *clock = writer->clock;
	struct kspan_json *json = &writer->json;

	kspan_html_text(writer, "host", "%s", result->info->host);
	kspan_html_text(writer, "capture", "%s", html->name);
	kspan_html_lines(writer, "recorded", KSPAN_HTML_NOTES_BYTES, put_info, result->info);
	kspan_html_lines(writer, "clock", KSPAN_HTML_NOTES_BYTES, put_clock, NULL);
	kspan_html_lines(writer, "notices", KSPAN_HTML_NOTES_BYTES, put_notices, html);
	put_trigger(writer, html->input);
	put_conditions(writer, result->summary->query);

	kspan_json_u64(json, "hz", clock->hz);
	kspan_html_time(writer, "near_floor",
			kspan_u128_product(clock->floor_cycles > clock->step_cycles ?
					   clock->floor_cycles : clock->step_cycles,
					   KSPAN_NEAR_FLOOR_TIMES));
	kspan_json_u64(json, "sort", html->input->selection.ordering.sort);
	kspan_json_bool(json, "stats_only", result->info->stats_only);
	kspan_json_bool(json, "has_sched", result->info->has_sched);
	kspan_json_bool(json, "from_spans", result->from_events);
	kspan_json_bool(json, "is_selected", html->input->selection.nr_rules);
	kspan_json_bool(json, "lacks_spans", result->lost || kspan_filter_thins(&result->filter));
	kspan_json_s64(json, "spans_begin", recorded.begin);
	kspan_json_s64(json, "spans_duration", recorded.duration);
	kspan_json_s64(json, "duration", result->when.duration);
	kspan_json_bool(json, "has_net",
			kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM));
	kspan_json_bool(json, "has_self",
			kspan_summary_differs(result->summary, KSPAN_FIGURE_SELF));
	kspan_json_u64(json, "nr_spans", kspan_summary_spans(result->summary).count);
}
