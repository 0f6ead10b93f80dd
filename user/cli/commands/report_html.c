// SPDX-License-Identifier: GPL-2.0
/* One pass counts, and finds the slowest spans. A second, backwards, fills in the pictures. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/report.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "core/slowest.h"
#include "render/html/page.h"

struct page {
	struct cli_input *input;
	struct kspan_html html;
	struct kspan_slowest slowest;
	struct kspan_idmap slowest_of;	/* a struct kspan_span for each site */
};

static int find_slowest(void *self, const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;
	struct page *page = self;
	struct kspan_span *worst;

	if (event->type != KSPAN_EVENT_SPAN || !cli_input_wants(page->input, event))
		return kspan_why_learn(&page->html.why, event);
	worst = kspan_idmap_get(&page->slowest_of, span->site);
	if (!worst) {
		worst = malloc(sizeof(*worst));
		if (!worst || kspan_idmap_put(&page->slowest_of, span->site, worst)) {
			free(worst);
			return -ENOMEM;
		}
		*worst = *span;
	} else if (span->cycles > worst->cycles) {
		*worst = *span;
	}
	return kspan_slowest_offer(&page->slowest, span, NULL);
}

static void add_scene(struct kspan_html *html, const struct kspan_span *span)
{
	if (!span || html->nr_scenes == KSPAN_HTML_SCENES)
		return;
	for (size_t i = 0; i < html->nr_scenes; i++)
		if (kspan_scene_is_of(&html->scenes[i], span))
			return;
	kspan_scene_init(&html->scenes[html->nr_scenes++], span);
}

/* The slowest of all are often of one site, so each of the first sites gets its own too. */
static int choose_scenes(struct page *page)
{
	const struct kspan_summary *summary = page->html.result.summary;
	int err = kspan_slowest_choose(&page->slowest);

	if (err)
		return err;
	for (size_t i = 0; i < page->slowest.nr_spans; i++)
		add_scene(&page->html, &page->slowest.spans[i].span);
	for (size_t i = 0; i < summary->nr_entries; i++)
		add_scene(&page->html,
			  kspan_idmap_get(&page->slowest_of, summary->entries[i]->site->id));
	return 0;
}

static int make_heatmaps(struct kspan_html *html)
{
	const struct kspan_result *result = &html->result;
	const struct kspan_facts *facts = result->facts;
	uint64_t from = kspan_clock_to_cycles(&facts->clock, result->when.begin_ps);
	uint64_t cycles = kspan_clock_to_cycles(&facts->clock, result->when.duration_ps);
	size_t made = 0;

	for (size_t i = 0; i < result->summary->nr_entries && made < KSPAN_HTML_HEATMAPS; i++) {
		const struct kspan_site *site = result->summary->entries[i]->site;
		struct kspan_heatmap *map;

		if (kspan_site_is_log(site))
			continue;
		map = kspan_heatmap_new(facts->begin.cycles + from, cycles);
		if (!map || kspan_idmap_put(&html->heatmaps, site->id, map)) {
			free(map);
			return -ENOMEM;
		}
		made++;
	}
	return 0;
}

static int add_to_scenes(struct kspan_html *html, const struct kspan_event *event, uint64_t begin,
			 uint64_t extent)
{
	for (size_t i = 0; i < html->nr_scenes; i++)
		if (kspan_scene_overlaps(&html->scenes[i], begin, extent) &&
		    kspan_scene_add(&html->scenes[i], event))
			return -ENOMEM;
	return 0;
}

/* A scene shows what was not selected too, since that may be why its span was slow. */
static int fill_pictures(void *self, const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;
	struct page *page = self;
	struct kspan_html *html = &page->html;
	struct kspan_heatmap *map;
	bool wanted;
	int err;

	if (event->type == KSPAN_EVENT_LOG)
		return add_to_scenes(html, event, event->line.at, 0);
	if (event->type != KSPAN_EVENT_SPAN)
		return 0;

	wanted = cli_input_wants(page->input, event);
	map = kspan_idmap_get(&html->heatmaps, span->site);
	if (map && wanted)
		kspan_heatmap_add(map, span);
	err = kspan_tree_add(&html->tree, cli_input_site(page->input, span->site), span, wanted);
	return err ? err : add_to_scenes(html, event, span->begin, span->extent);
}

static int explain_scenes(struct page *page)
{
	struct kspan_html *html = &page->html;

	for (size_t i = 0; i < html->nr_scenes; i++)
		if (kspan_why_pick(&html->why, &html->scenes[i].slow))
			return cli_fail_errno("make the report", -ENOMEM);
	return cli_explain(page->input, &html->why);
}

static int analyse(struct page *page)
{
	struct kspan_html *html = &page->html;

	if (cli_input_read(page->input, find_slowest, page))
		return CLI_FAILED;
	html->result = cli_input_result(page->input);
	html->lost = page->input->lost;
	if (page->input->facts->stats_only)
		return CLI_OK;

	if (choose_scenes(page) || make_heatmaps(html))
		return cli_fail_errno("make the report", -ENOMEM);
	if ((page->input->facts->has_sched && explain_scenes(page)) ||
	    cli_input_reread(page->input, true, fill_pictures, page))
		return CLI_FAILED;
	for (size_t i = 0; i < html->nr_scenes; i++)
		kspan_scene_finish(&html->scenes[i]);
	return kspan_tree_finish(&html->tree) ? cli_fail_errno("make the report", -ENOMEM) : CLI_OK;
}

static void destroy(struct page *page)
{
	for (size_t i = 0; i < page->html.nr_scenes; i++)
		kspan_scene_destroy(&page->html.scenes[i]);
	kspan_why_clear(&page->html.why);
	kspan_tree_clear(&page->html.tree);
	kspan_idmap_clear(&page->html.heatmaps, free);
	kspan_idmap_clear(&page->slowest_of, free);
	kspan_slowest_clear(&page->slowest);
}

int cli_report_html(struct cli_report *report)
{
	struct page page = {
		.input = &report->input,
		.html.known = &report->input.known,
		.html.why.origin = report->input.facts->begin.cycles,
		.slowest.limit = KSPAN_HTML_SCENES / 2,
	};
	int status;

	if (!report->input.options->output && isatty(report->output.to.fd))
		return cli_usage("--html writes a web page, and this is a terminal; add -o report.html");
	if (cli_input_need_file(&report->input, "--html"))
		return CLI_FAILED;

	status = analyse(&page);
	if (!status) {
		if (kspan_html_render(report->view.out, &page.html))
			status = cli_fail_errno("make the report", -ENOMEM);
	}
	destroy(&page);
	return status;
}
