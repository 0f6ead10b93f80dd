// SPDX-License-Identifier: GPL-2.0
/* Puts the page together. */

function showHeader()
{
	const [recorded, ...damage] = report.recorded, [clock, ...doubts] = report.clock;
	const nr_rows = report.nr_sites + report.nr_rows, notices = [...damage, ...doubts];

	document.title = `kspan report: ${report.host}`;
	byId("headline").textContent =
		`${counted(report.nr_spans, "span")} at ${counted(report.nr_sites, "site")} in ${duration(report.duration)}`;
	byId("trigger").textContent = report.trigger ?? "";
	note(byId("run-info"), recorded);
	note(byId("run-info"), clock);
	if (report.from_spans)
		notices.push(`From ${stretchText(report.spans_begin, report.spans_begin + report.spans_duration)} only, ` +
			     "worked out from the recorded spans.");
	if (IS_THINNED)
		notices.push(`Thinned to the first ${number(report.sites.length)} of ${number(nr_rows)} ` +
			     `${report.nr_rows ? "rows" : "sites"}, ${SIZE_LIMIT}. Choose others with a selector or --sort.`);
	for (const notice of [...notices, ...report.notices])
		add(byId("notices"), "p", {class: "notice"}, notice);
}

/** @param {Picture} histogram @param {Picture} percentiles @param {Picture} sizes */
function showSite(histogram, percentiles, sizes)
{
	const row = choice.pictured;

	byId("site").hidden = !row;
	if (!row)
		return;

	const tally = row.tally ?? choice.tallyOf(row), titles = Object.keys(SHARES);
	const text = (/** @type {number} */ share) => titles.filter(title => SHARES[title] === share).map(title => figureText(row, title))[0];
	const why = row.count && !choice.narrows && !histograms.has(row.id) ?
		`Only the first ${number(histograms.size)} sites have a histogram, ${SIZE_LIMIT}. Name this one in a selector.` :
		choice.narrows ? "No span of this site is in the selection." : "No spans were counted in buckets.";

	byId("site-name").textContent = row.name;
	byId("site-place").textContent = `${row.kind}${row.func ? ` in ${row.func}()` : ""} at ${row.place}`;
	/* Whether that is there sets the width of the others. */
	showSizes(sizes);
	if (tally.rows.size) {
		drawHistogram(histogram, [{tally}]);
		drawPercentiles(percentiles, [{tally, text}]);
	} else {
		histogram.miss(why);
		percentiles.miss(why);
	}
}

function showPage()
{
	const [histogram, percentiles, sizes] = ["histogram", "percentiles", "sizes"].map(id => new Picture(id));
	const heatmap = new HeatMap(), flame = new FlameGraph(), timeline = new Timeline();

	showHeader();
	if (report.trigger)
		byId("selection").after(byId("slowest"));
	view.follow(SELECTION_KEYS, () => {
		showChoice();
		showTags();
		showSite(histogram, percentiles, sizes);
		heatmap.show();
		showSource();
	});
	view.follow([...SELECTION_KEYS, "sort", "filter"], showSites);
	view.follow([...SELECTION_KEYS, "frame"], () => flame.show());
	view.follow([...SELECTION_KEYS, "pending"], showPending);
	view.follow([...SELECTION_KEYS, "span"], showSlowest);
	view.follow([...SELECTION_KEYS, "span", "zoom"], () => {
		const {opened} = slowSpans();

		if (opened)
			timeline.show(opened);
	});
	view.start();
}

showPage();
