// SPDX-License-Identifier: GPL-2.0
/* The page of a comparison: each site's changes, and its old and new distributions over each other. */

/**
 * @typedef {object} Change a row of the command's table; what that leaves empty is null
 * @property {string} figure
 * @property {string} runs
 * @property {string?} old
 * @property {string?} new
 * @property {string?} change
 * @property {number?} percent
 * @property {string?} interval
 * @property {string?} p
 * @property {string} verdict
 * @property {boolean} near_floor
 * @property {boolean} estimated
 *
 * @typedef {object} Match
 * @property {number} id
 * @property {string} name
 * @property {string} place
 * @property {Change[]} changes
 * @property {Histogram & {hz: number}} [old] absent if that side has no spans
 * @property {Histogram & {hz: number}} [new]
 */

/** @type {{notes: string[], old_runs: number, new_runs: number, nr_sites: number, sites: Match[]}} */
const comparison = JSON.parse(byId("data").textContent ?? "");

const SIDES = /** @type {const} */ (["old", "new"]);

/* From the one that matters least. */
const VERDICTS = ["no spans", "no change", "no regression", "within rounding", "within overhead", "too few runs",
		  "inconclusive", "improvement", "regression"];

/** @param {Match} match */
function verdictOf({changes, old, new: fresh})
{
	if (!old || !fresh)
		return old ? "only in old" : "only in new";
	return VERDICTS[Math.max(...changes.map(({verdict}) => VERDICTS.indexOf(verdict)))];
}

/**
 * By verdict, and among equals by the largest change.
 * @param {Match} match
 */
function weightOf(match)
{
	const largest = Math.max(...match.changes.map(({percent}) => Math.abs(Math.log1p((percent ?? 0) / 100))));

	return VERDICTS.indexOf(verdictOf(match)) + Math.min(largest, 99) / 100;
}

/** @param {HTMLElement} cell @param {string} verdict */
function colourBy(cell, verdict)
{
	if (verdict === "regression" || verdict === "improvement")
		cell.classList.add(verdict);
}

/** @returns {Column<Match>[]} */
function matchColumns()
{
	/** @type {Column<Match>[]} */
	const changes = (comparison.sites[0]?.changes ?? []).map(({figure}, i) => ({
		title: figure,
		text: ({changes: {[i]: {change}}}) => change ?? "–",
		size: ({changes: {[i]: {percent}}}) => percent ?? -101,
		adorn: (cell, match) => colourBy(cell, match.changes[i].verdict),
	}));

	return [
		{title: "Site", style: "title", text: ({name}) => name},
		...changes.reverse(),
		{title: "Verdict", style: "text", text: verdictOf, size: weightOf, adorn: (cell, match) => colourBy(cell, verdictOf(match))},
		...SIDES.map(side => /** @type {Column<Match>} */ ({
			title: `Spans, ${side}`, text: match => number(match[side]?.count ?? 0), size: match => match[side]?.count ?? 0,
		})),
		{title: "Where", text: ({place}) => place},
	];
}

/** @param {Change} change @param {"old"|"new"} side */
function timeText(change, side)
{
	return change[side] ? (change.estimated ? "~" : change.near_floor ? "*" : "") + change[side]?.replace("us", "µs") : "–";
}

/** @type {Column<Change>[]} */
const CHANGE_COLUMNS = [
	{title: "Figure", style: "text", text: ({figure}) => figure},
	{title: "Old", style: "number", text: change => timeText(change, "old")},
	{title: "New", style: "number", text: change => timeText(change, "new")},
	{title: "Change", style: "number", text: ({change}) => change ?? "–"},
	{title: "Verdict", text: ({verdict}) => verdict, adorn: (cell, {verdict}) => colourBy(cell, verdict)},
	{title: "95% interval", style: "number", text: ({interval}) => interval ?? "–"},
	{title: "P", style: "number", text: ({p}) => p ?? "–"},
	{title: "Runs", style: "number", text: ({runs}) => runs},
];

/* The one that the view names, or else the one that matters most. */
function chosenMatch()
{
	return comparison.sites.find(({id}) => id === view.numbers("site")[0]) ??
		[...comparison.sites].sort((a, b) => weightOf(b) - weightOf(a))[0];
}

function showMatches()
{
	const columns = matchColumns(), order = orderOf(columns, "-Verdict"), chosen = chosenMatch();
	const {sites, nr_sites} = comparison;

	fillMainTable(columns, [...sites].sort(order.compare), order, {
		key: ({id}) => id,
		isChosen: match => match === chosen,
		choose: ({id}) => view.choose({site: id}),
	});
	if (!sites.length)
		sayMissing(byId("table-notes"), "No site fired.");
	if (sites.length < nr_sites)
		note(byId("table-notes"), `Thinned to ${number(sites.length)} of ${number(nr_sites)} sites, ${SIZE_LIMIT}. ` +
		     "Regressions are kept first. Choose others with --select.");
}

/** @param {Picture} histogram @param {Picture} percentiles */
function showMatch(histogram, percentiles)
{
	const match = chosenMatch(), legend = emptied("legend");

	byId("site").hidden = !match;
	if (!match)
		return;

	const layers = SIDES.flatMap(name => {
		const pool = match[name];

		return pool?.buckets.length ? [{name, tally: new Tally(pool.hz).addHistogram(pool)}] : [];
	});

	byId("site-name").textContent = match.name;
	byId("site-place").textContent = match.place;
	for (const {name, tally} of layers) {
		const entry = add(legend, "span", {}, `${name}, ${counted(tally.count, "span")}\u2003`);

		entry.prepend(add(entry, "span", {class: `swatch ${name}`}));
	}
	fillTable("changes", CHANGE_COLUMNS, match.changes);
	if (!layers.length)
		return [histogram, percentiles].forEach(picture => picture.miss("No spans were counted in buckets."));
	drawHistogram(histogram, layers, 260);
	drawPercentiles(percentiles, layers, 260);
}

function showComparison()
{
	const histogram = new Picture("histogram"), percentiles = new Picture("percentiles");

	document.title = "kspan diff";
	byId("headline").textContent = `${counted(comparison.old_runs, "old run")} against ${counted(comparison.new_runs, "new run")}`;
	comparison.notes.forEach(line => note(byId("run-info"), line));
	view.follow(["site", "sort", "filter"], showMatches);
	view.follow(["site"], () => showMatch(histogram, percentiles));
	view.start();
}

showComparison();
