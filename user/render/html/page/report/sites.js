// SPDX-License-Identifier: GPL-2.0
/* The table of sites. */

/* The columns that the values of enum kspan_sort stand for. */
const SORTS = [report.has_net ? "-Net" : "-Total", "-Count", report.has_net ? "-Net mean" : "-Mean", "-Min",
	       "-p50", "-p90", "-p99", "-p99.9", "-Max", "-Self", "Site", "Where"];

/* Below this width, not all the usual columns fit. */
const NARROW_WIDTH = 1150;

/**
 * As in the terminal, a row that has no net time ranks by its gross time.
 * @param {string} title one of FIGURES @returns {Column<Figures>}
 */
function figureColumn(title)
{
	const gross = {Net: "Total", "Net mean": "Mean"}[title] ?? title;

	return {title, text: row => figureText(row, title), size: row => figure(row, title) ?? figure(row, gross) ?? -1};
}

/**
 * @template R
 * @param {string} title @param {(row: R) => number|undefined} value @returns {Column<R>}
 */
function numberColumn(title, value, text = number)
{
	return {title, text: row => value(row) === undefined ? "–" : text(value(row) ?? 0), size: row => value(row) ?? -1};
}

/** @returns {Column<Figures & Counters>[]} */
function rateColumns()
{
	const perSecond = (/** @type {number} */ bytes) => `${sizeText(bytes)}/s`;

	return [
		numberColumn("Bytes", row => row.bytes || undefined, sizeText),
		numberColumn("Rate", row => (row.bytes ?? 0) * 1e12 / (choice.duration() || NaN) || undefined, perSecond),
		numberColumn("Speed", row => (row.bytes ?? 0) * 1e12 / (figure(row, "Total") || NaN) || undefined, perSecond),
	];
}

/** @returns {Column<Row>[]} those that the terminal would have too */
function counterColumns()
{
	const isCounted = (/** @type {Row} */ row) => !choice.hasStretch && !report.from_spans && (!row.is_row || row.tags) &&
		(row.kind === "timer" || row.cancelled || row.abandoned);
	const some = (/** @type {(site: Site) => number|undefined} */ value) => report.sites.some(value);
	/** @type {Column<Row>[]} */
	const ofLaps = [
		numberColumn("Laps", row => row.laps || undefined),
		numberColumn("Per lap", row => row.laps ? (figure(row, "Total") ?? 0) / row.laps : undefined, duration),
	];
	/** @type {Column<Row>[]} */
	const ofTimers = [
		numberColumn("Cancelled", row => isCounted(row) ? row.cancelled ?? 0 : undefined),
		numberColumn("Abandoned", row => isCounted(row) ? row.abandoned ?? 0 : undefined),
		numberColumn("In flight", row => row.kind === "timer" && !row.is_row && !choice.narrows &&
			     !report.from_spans && !report.conditions.length ? row.in_flight ?? 0 : undefined),
	];

	return [
		...some(site => site.bytes) ? rateColumns() : [],
		...some(site => site.laps) ? ofLaps : [],
		...some(site => site.cancelled || site.abandoned || site.in_flight) ? ofTimers : [],
	];
}

/** @returns {Column<Row>[]} */
function siteColumns()
{
	const hasSelf = report.has_self || SORTS[report.sort] === "-Self";
	const titles = [...report.has_net ? ["Net", "Net mean"] : [], ...hasSelf ? ["Self"] : [], ...FIGURES.slice(0, 8)];
	const leading = innerWidth < NARROW_WIDTH ? ["p99"] : [];

	return [{
		title: "Site", style: "title", text: row => row.name,
		adorn: (cell, row) => row.is_row ? cell.classList.add("part") :
			cell.prepend(add(cell, "span", {class: "swatch", style: siteStyle(row.id)})),
	},
		...leading.map(figureColumn),
		numberColumn("Count", row => row.count),
		...titles.filter(title => !leading.includes(title)).map(figureColumn),
		...counterColumns(),
		{title: "Where", text: row => row.place},
	];
}

/**
 * The rows of --by stay under their site.
 * @param {Row[]} rows @param {(a: Row, b: Row) => number} compare
 */
function sortedRows(rows, compare)
{
	/** @type {Row[][]} */
	const groups = [];

	rows.forEach(row => row.is_row ? groups[groups.length - 1].push(row) : groups.push([row]));
	return groups.sort(([a], [b]) => compare(a, b)).flatMap(([site, ...parts]) => [site, ...parts.sort(compare)]);
}

/**
 * A row by tags stands for its site with those tags, and so narrows every picture.
 * @param {Row} row
 */
function chooseRow({id, tags})
{
	const site = wholeSites.get(id);

	if (site && tags?.length && combinations.get(site.id)?.some(other => choice.admits(other.tags, tags)))
		select({site: site.id, filter: null, ...Object.fromEntries(tags.map(([name, value]) => [TAG_KEY + name, value]))});
	else
		select({site: id === choice.site?.id ? null : id});
}

/** @param {HTMLElement} notes */
function noteNarrowing(notes)
{
	const {lacks_sites, plain_sites} = report.grid;
	const untold = choice.hasStretch ? plain_sites : report.tagged.filter(tagged => !tagged.combinations).map(({site}) => site);

	if (choice.hasStretch)
		note(notes, "These are worked out from the spans that ended in the stretch" +
		     `${report.lacks_spans ? ", and lack those that were lost or filtered" : ""}.`);
	if ((choice.hasStretch && lacks_sites) || (choice.narrows && IS_THINNED))
		note(notes, `The sites that rank last are missing from the selection, ${SIZE_LIMIT}. Make the page with --from, --to or --where.`);
	if (choice.tags.length && untold.length)
		note(notes, `The tags of ${untold.slice(0, 3).map(siteName).join(", ")}${untold.length > 3 ? " and others" : ""} ` +
		     `are missing here, ${SIZE_LIMIT}. Make the page with --where.`);
}

function showSites()
{
	const columns = siteColumns(), order = orderOf(columns, SORTS[report.sort]);
	const rows = fillMainTable(columns, sortedRows(choice.rows, order.compare), order, {
		key: row => row.id,
		isChosen: row => row.id === choice.site?.id,
		choose: chooseRow,
		unchoose: () => select({site: null}),
	});
	const notes = byId("table-notes");

	if (!choice.rows.length)
		sayMissing(notes, report.sites.length ? "None of the page's sites has a span in the selection." : "There are no sites of spans.");
	noteNarrowing(notes);
	if (report.has_net)
		note(notes, "Net leaves out what the timing of nested spans added, and Self those spans too.");
	if (rows.some(row => row.marks.includes("*")))
		note(notes, "* Near the floor: much of this is the clock, and not the code.");
	if (rows.some(row => row.marks.includes("~")))
		note(notes, choice.hasStretch ? "~ An estimate: a stretch has a coarser histogram than the whole run." :
		     "~ An estimate: the histogram does not cover every span.");
}
