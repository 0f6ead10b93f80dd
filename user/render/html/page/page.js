// SPDX-License-Identifier: GPL-2.0
/* Puts the page together. */

/** @param {string} text */
function linesOf(text)
{
	return text.split("\n").filter(Boolean);
}

function showHeader()
{
	const [recorded, ...damage] = linesOf(report.recorded), [clock, ...doubts] = linesOf(report.clock);
	const notices = [...damage, ...doubts, ...linesOf(report.notices)];

	document.title = `kspan report: ${report.host}`;
	byId("headline").textContent =
		`${counted(report.nr_spans, "span")} at ${counted(report.nr_sites, "site")} in ${duration(report.duration)}`;
	add(byId("run-info"), "p", {}, recorded);
	add(byId("run-info"), "p", {}, clock);
	if (report.sites.length < report.nr_sites + report.nr_rows)
		notices.push(`Thinned to the first ${number(report.sites.length)} of ${number(report.nr_sites + report.nr_rows)} ` +
			     `${report.nr_rows ? "rows" : "sites"}, ` +
			     `${SIZE_LIMIT}. Choose others with a selector or --sort.`);
	if (report.frames_left_out)
		notices.push(`The flame graph is thinned by its ${number(report.frames_left_out)} narrowest frames, ${SIZE_LIMIT}.`);
	for (const notice of notices)
		add(byId("notices"), "p", {class: "notice"}, notice);
}

/** @param {Site|undefined} site */
function showSite(site)
{
	byId("site").hidden = !site;
	if (!site)
		return;

	const buckets = bucketsOf(site), isThinned = !report.histograms.some(histogram => histogram.site === site.id);
	const why = site.count && isThinned ?
		`Only the first ${number(report.histograms.length)} sites have a histogram, ${SIZE_LIMIT}. ` +
		"Name this one in a selector." : "No spans were counted in buckets.";

	byId("site-name").textContent = site.name;
	byId("site-place").textContent = `${site.kind}${site.func ? ` in ${site.func}()` : ""} at ${site.place}`;
	if (buckets.length) {
		drawHistogram(emptied("histogram"), site, buckets);
		drawPercentiles(emptied("percentiles"), site, buckets);
	} else {
		sayMissing(emptied("histogram"), why);
		sayMissing(emptied("percentiles"), why);
	}
	if (site.is_row)
		sayMissing(emptied("heatmap"), "This is drawn for a whole site. Make the page with --where to see it for one row.");
	else
		drawHeatmap(emptied("heatmap"), site);
}

function showPage()
{
	const table = new Table(showSite), flame = new FlameGraph();
	const timeline = report.timelines.length ? new Timeline() : null;
	const redraw = () => {
		showSite(table.chosen);
		flame.show();
		timeline?.show();
	};

	showHeader();
	if (report.trigger) {
		Object.assign(byId("trigger"), {textContent: report.trigger, hidden: false});
		byId("notices").parentElement?.after(byId("slowest"));
	}
	byId("controls").hidden = !timeline;
	if (!timeline)
		sayMissing(byId("timeline"), NO_SPANS);
	redraw();
	addEventListener("resize", redraw);
	addEventListener("pointermove", showTip);
}

showPage();
