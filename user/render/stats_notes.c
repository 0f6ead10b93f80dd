// SPDX-License-Identifier: GPL-2.0
#include "render/stats_rows.h"

#include <inttypes.h>

#include "analysis/breakdown.h"
#include "core/duration.h"
#include "render/figure.h"
#include "render/pending.h"
#include "render/run_info.h"
#include "render/wrap.h"

static bool has_mark(const struct kspan_table *table, char mark)
{
	for (bool first = true; table->step(table->cursor, first); first = false) {
		for (size_t i = 0; i < table->nr_columns; i++) {
			struct kspan_cell cell = { 0 };

			table->fill(table->cursor, table->columns[i].field, &cell);
			if (cell.mark == mark)
				return true;
		}
	}
	return false;
}

static bool has_part(const struct kspan_summary *summary, enum kspan_part_kind kind)
{
	for (size_t i = 0; i < summary->nr_entries; i++)
		for (size_t part = 0; part < summary->entries[i]->nr_parts; part++)
			if (summary->entries[i]->parts[part].kind == kind)
				return true;
	return false;
}

static void put_invalid(const struct kspan_view *view, const struct kspan_entry *entry)
{
	if (entry->stats.invalid)
		kspan_wrap(view, "Not counted in %s:%s: %llu invalid (%s).",
			   entry->site->module, entry->site->label, entry->stats.invalid,
			   kspan_invalid_reason(view->clock, entry->site));
}

static void put_shortfalls(const struct kspan_view *view, const struct kspan_entry *entry)
{
	const char *module = entry->site->module, *label = entry->site->label;
	const struct kspan_stats *stats = &entry->stats;

	if (stats->table_full)
		kspan_wrap(view, "%s:%s found the table of requests full %llu time%s. A keyed request is then not timed, and no other is listed as pending; 'kspan reset' frees the places of leaked ones, and kspan's parameter 'requests' makes more.",
			   module, label, stats->table_full, kspan_plural(stats->table_full));
	if (stats->not_found)
		kspan_wrap(view, "%s:%s had %llu key%s not found, as for requests that began before it was on.",
			   module, label, stats->not_found, kspan_plural(stats->not_found));
	if (stats->tags_lost)
		kspan_wrap(view, "%s:%s lost %llu tag%s, past the %d that a span keeps or for lack of memory.",
			   module, label, stats->tags_lost, kspan_plural(stats->tags_lost),
			   KSPAN_MAX_TAGS);
	if (entry->unknown_tags)
		kspan_wrap(view, "--where left out %" PRIu64 " span%s of %s:%s whose tags are not known, since there were too many combinations.",
			   entry->unknown_tags, kspan_plural(entry->unknown_tags), module, label);
}

static void put_probes(const struct kspan_view *view, const struct kspan_summary *summary)
{
	bool has_probes = false;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		if (!kspan_site_is_probe(entry->site))
			continue;
		has_probes = true;
		if (entry->stats.missed)
			kspan_wrap(view, "Not counted in %s:%s: %llu missed (the kernel could not follow the call to its return).",
				   entry->site->module, entry->site->label, entry->stats.missed);
	}
	if (has_probes)
		kspan_wrap(view, "Probes carry more overhead than scopes, %s",
			   "and part of it is in their times.");
}

static void put_filter(const struct kspan_view *view, const struct kspan_filter *filter)
{
	char length[KSPAN_DURATION_TEXT_BYTES] = "", share[32] = "";

	if (!kspan_filter_thins(filter))
		return;
	if (filter->has_threshold)
		kspan_duration_format(filter->slower_than_ps, length);
	if (filter->sample > 1)
		snprintf(share, sizeof(share), "1 in %u of the ", filter->sample);
	kspan_wrap(view, "The stream had only %sspans%s%s; each site's own row has them all.",
		   share, *length ? " slower than " : "", length);
}

static void put_may_lack(const struct kspan_view *view, const struct kspan_entry *entry,
			 const char *by)
{
	struct kspan_u128 most = { 0 };
	char text[KSPAN_FIGURE_BYTES];

	for (size_t i = 0; i < entry->nr_parts; i++)
		if (kspan_u128_compare(entry->parts[i].may_lack, most) > 0)
			most = entry->parts[i].may_lack;
	if (most.low || most.high)
		kspan_wrap(view, "%s:%s has too many %ss to follow in one pass, so a row may lack up to %s that is in (other). A report of a capture is exact.",
			   entry->site->module, entry->site->label, by,
			   kspan_figure_text(view, most, text));
}

void kspan_notes_breakdown(const struct kspan_view *view, const struct kspan_result *result)
{
	const struct kspan_summary *summary = result->summary;
	struct kspan_stream_counts spans = kspan_summary_spans(summary);
	const char *by = kspan_group_by_name(summary->by);

	if (has_part(summary, KSPAN_PART_UNSEEN) && result->info && result->info->trigger.cause)
		kspan_wrap(view, "The rows by %s are of the capture's window. All other spans have a row of their own.",
			   by);
	else if (has_part(summary, KSPAN_PART_UNSEEN))
		kspan_wrap(view, "The rows by %s lack %" PRIu64 " lost and %" PRIu64 " %s", by,
			   spans.lost, spans.filtered,
			   "filtered spans, which have a row of their own.");
	if (summary->by == KSPAN_BY_TAGS && has_part(summary, KSPAN_PART_OTHER))
		kspan_wrap(view, "(other) has the spans whose combinations of tags there was no room to keep, so any row may lack some. Use tags that take fewer values, or raise kspan's parameter 'combinations'.");
	else if (has_part(summary, KSPAN_PART_OTHER) && result->kind == KSPAN_RESULT_TOTAL)
		kspan_wrap(view, "(other) is the rest of a site's %ss, none of the %d with the most time.",
			   summary->by == KSPAN_BY_BYTES ? "size" : by, KSPAN_BREAKDOWN_SHOWN);
	for (size_t i = 0; i < summary->nr_entries; i++)
		put_may_lack(view, summary->entries[i], by);
}

void kspan_notes_sites(const struct kspan_view *view, const struct kspan_summary *summary)
{
	for (size_t i = 0; i < summary->nr_entries; i++) {
		put_invalid(view, summary->entries[i]);
		put_shortfalls(view, summary->entries[i]);
	}
	put_probes(view, summary);
}

void kspan_notes_total(const struct kspan_view *view, const struct kspan_result *result,
		       const struct kspan_table *table)
{
	uint64_t spans = kspan_summary_spans(result->summary).count;
	char length[KSPAN_DURATION_TEXT_BYTES];

	if (!kspan_timespan_is_empty(result->when))
		kspan_wrap(view, "%" PRIu64 " span%s in %s.", spans, kspan_plural(spans),
			   kspan_duration_format(result->when.duration, length));
	kspan_notes_sites(view, result->summary);
	kspan_query_text(view, result->summary->query);
	if (result->info)
		kspan_run_info_text(view, result->info);
	if (result->from_events)
		kspan_wrap(view,
			   "Worked out from the recorded spans, which lack %s%" PRIu64 " lost%s.",
			   result->lost ? "up to " : "", result->lost,
			   kspan_filter_thins(&result->filter) ? " and all filtered" : "");
	else
		put_filter(view, &result->filter);
	kspan_notes_breakdown(view, result);
	if (kspan_summary_differs(result->summary, KSPAN_FIGURE_NET_SUM))
		kspan_wrap(view, "NET leaves out what the timing of nested spans added. The other times, but SELF, include it.");
	if (view->cycles)
		kspan_wrap(view, "Times are in cycles.");
	if (has_mark(table, KSPAN_MARK_NEAR_FLOOR))
		kspan_wrap(view, "%c Near the floor: much of this is the clock, and not the code.",
			   KSPAN_MARK_NEAR_FLOOR);
	if (has_mark(table, KSPAN_MARK_ESTIMATE))
		kspan_wrap(view, "%c An estimate: the histogram does not cover every span.",
			   KSPAN_MARK_ESTIMATE);
	kspan_clock_text(view);
	if (result->pending)
		kspan_pending_notes(view, result->summary, result->pending);
}
