// SPDX-License-Identifier: GPL-2.0
#include "render/notes.h"

#include <inttypes.h>

#include "core/breakdown.h"
#include "core/duration.h"
#include "render/facts.h"
#include "render/figure.h"
#include "render/prose.h"
#include "render/trust.h"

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
		kspan_prose(view, "Not counted in %s:%s: %" PRIu64 " invalid (%s).",
			    entry->site->module, entry->site->label, entry->stats.invalid,
			    kspan_trust_why_invalid(view->clock, entry->site));
}

static void put_probes(const struct kspan_view *view, const struct kspan_summary *summary)
{
	bool has_probes = false;

	for (size_t i = 0; i < summary->nr_entries; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		if (!kspan_site_is_probe(entry->site))
			continue;
		has_probes = true;
		if (entry->stats.abandoned)
			kspan_prose(view, "Not counted in %s:%s: %" PRIu64 " missed %s.",
				    entry->site->module, entry->site->label, entry->stats.abandoned,
				    "(the kernel could not follow the call to its return)");
	}
	if (has_probes)
		kspan_prose(view, "Probes carry more overhead than scopes, %s",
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
	kspan_prose(view, "The stream had only %sspans%s%s; each site's own row has them all.",
		    share, *length ? " slower than " : "", length);
}

static void put_may_lack(const struct kspan_view *view, const struct kspan_entry *entry,
			 const char *by)
{
	struct kspan_wide most = { 0 };
	char text[KSPAN_FIGURE_BYTES];

	for (size_t i = 0; i < entry->nr_parts; i++)
		if (kspan_wide_compare(entry->parts[i].may_lack, most) > 0)
			most = entry->parts[i].may_lack;
	if (most.low || most.high)
		kspan_prose(view, "%s:%s has too many %ss to follow in one pass, so a row may lack up to %s that is in (other). A report of a capture file is exact.",
			    entry->site->module, entry->site->label, by,
			    kspan_figure_text(view, most, text));
}

void kspan_notes_breakdown(const struct kspan_view *view, const struct kspan_result *result)
{
	const struct kspan_summary *summary = result->summary;
	struct kspan_books spans = kspan_summary_spans(summary);
	const char *by = kspan_split_name(summary->split);

	if (has_part(summary, KSPAN_PART_UNSEEN))
		kspan_prose(view, "The rows by %s lack %" PRIu64 " lost and %" PRIu64 " %s", by,
			    spans.lost, spans.filtered,
			    "filtered spans, which have a row of their own.");
	if (has_part(summary, KSPAN_PART_OTHER) && result->kind == KSPAN_RESULT_TOTAL)
		kspan_prose(view, "(other) is the rest of a site's %ss: at most %d have a row.", by,
			    KSPAN_BREAKDOWN_SHOWN);
	for (size_t i = 0; i < summary->nr_entries; i++)
		put_may_lack(view, summary->entries[i], by);
}

void kspan_notes_total(const struct kspan_view *view, const struct kspan_result *result,
		       const struct kspan_table *table)
{
	uint64_t spans = kspan_summary_spans(result->summary).count;
	char length[KSPAN_DURATION_TEXT_BYTES];

	if (!kspan_timespan_is_empty(result->when))
		kspan_prose(view, "%" PRIu64 " span%s in %s.", spans, kspan_plural(spans),
			    kspan_duration_format(result->when.duration_ps, length));
	for (size_t i = 0; i < result->summary->nr_entries; i++)
		put_invalid(view, result->summary->entries[i]);
	put_probes(view, result->summary);
	if (result->facts)
		kspan_facts_text(view, result->facts);
	if (result->from_events)
		kspan_prose(view,
			    "Worked out from the recorded spans, which lack %s%" PRIu64 " lost%s.",
			    result->lost ? "up to " : "", result->lost,
			    kspan_filter_thins(&result->filter) ? " and all filtered" : "");
	else
		put_filter(view, &result->filter);
	kspan_notes_breakdown(view, result);
	if (view->cycles)
		kspan_prose(view, "Times are in cycles.");
	if (has_mark(table, KSPAN_MARK_NEAR_FLOOR))
		kspan_prose(view, "%c Near the floor: much of this is the clock, and not the code.",
			    KSPAN_MARK_NEAR_FLOOR);
	if (has_mark(table, KSPAN_MARK_ESTIMATE))
		kspan_prose(view, "%c An estimate: the histogram does not cover every span.",
			    KSPAN_MARK_ESTIMATE);
	kspan_trust_text(view);
}
