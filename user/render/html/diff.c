// SPDX-License-Identifier: GPL-2.0
#include "render/html/diff.h"

#include "render/html/page.h"

#define NOTES_BYTES	30000
#define SITES_BYTES	9400000

struct diff {
	const struct kspan_comparison *comparison;
	const struct kspan_run_info *info;
};

static void put_notes(const struct kspan_view *view, const void *self)
{
	const struct diff *diff = self;

	kspan_comparison_notes(view, diff->comparison, diff->info);
}

static void put_pool(struct kspan_html_writer *writer, const char *key,
		     const struct kspan_pool *pool)
{
	if (!pool->stats.count)
		return;
	kspan_json_begin_object(&writer->json, key);
	kspan_json_u64(&writer->json, "hz", pool->hz);
	kspan_html_histogram(writer, &pool->stats);
	kspan_json_end_object(&writer->json);
}

static void put_match(struct kspan_html_writer *writer, const struct kspan_comparison *comparison,
		      size_t nth)
{
	const struct kspan_match *match = &comparison->matches[nth];
	const struct kspan_site_info *site = kspan_match_site(match);
	char title[KSPAN_TITLE_BYTES], place[KSPAN_PLACE_BYTES];
	struct kspan_json *json = &writer->json;

	kspan_json_begin_object(json, NULL);
	kspan_json_u64(json, "id", nth);
	kspan_html_text(writer, "name", "%s", kspan_site_title(site, title, sizeof(title)));
	kspan_html_text(writer, "place", "%s", kspan_site_place(site, place, sizeof(place)));
	kspan_json_begin_array(json, "changes");
	for (size_t measure = 0; measure < comparison->nr_measures; measure++)
		kspan_change_json(json, comparison, nth, measure);
	kspan_json_end_array(json);
	put_pool(writer, "old", &match->pools[KSPAN_OLD]);
	put_pool(writer, "new", &match->pools[KSPAN_NEW]);
	kspan_json_end_object(json);
}

static bool has_regressed(const struct kspan_match *match)
{
	for (size_t measure = 0; measure < KSPAN_MEASURES; measure++)
		if (match->changes[measure].verdict == KSPAN_VERDICT_REGRESSION)
			return true;
	return false;
}

/* The regressions come first, so that they are kept if there is no room for all. */
static void put_diff(struct kspan_html_writer *writer, void *self)
{
	const struct kspan_comparison *comparison = ((struct diff *)self)->comparison;
	size_t limit, nr_sites = 0;

	kspan_html_lines(writer, "notes", NOTES_BYTES, put_notes, self);
	kspan_json_u64(&writer->json, "old_runs", comparison->runs[KSPAN_OLD]);
	kspan_json_u64(&writer->json, "new_runs", comparison->runs[KSPAN_NEW]);
	limit = kspan_html_begin_array(writer, "sites", SITES_BYTES);
	for (int regressed = 1; regressed >= 0; regressed--) {
		for (size_t i = 0; i < comparison->nr_matches; i++) {
			const struct kspan_match *match = &comparison->matches[i];

			if (has_regressed(match) != regressed ||
			    !(match->spans[KSPAN_OLD] || match->spans[KSPAN_NEW]))
				continue;
			nr_sites++;
			if (kspan_html_is_under(writer, limit))
				put_match(writer, comparison, i);
		}
	}
	kspan_json_end_array(&writer->json);
	kspan_json_u64(&writer->json, "nr_sites", nr_sites);
}

int kspan_html_diff(FILE *out, const struct kspan_comparison *comparison,
		    const struct kspan_run_info *info)
{
	return kspan_page_render(out, KSPAN_PAGE_DIFF, &info->clock, put_diff,
				 &(struct diff){ comparison, info });
}
