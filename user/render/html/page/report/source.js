// SPDX-License-Identifier: GPL-2.0
/* The source of a scope, with the times of its lines or stages in the margin. */

/** @typedef {{line: number, text: string, site?: number, row?: Row, share: number}} SourceLine */

const HOT_SHARE = 0.1;

/** @type {Record<string, string>} */
const SOURCE_NOTES = {
	unasked: "These are only the timed lines. Make the page with --source DIR to have the whole function in it.",
	missing: "The file was not under --source, so these are only the timed lines.",
	changed: "The file has changed since the build, so these are only the timed lines, as they were then.",
};

/** @param {Row|undefined} row */
function netTimeOf(row)
{
	return (row && (figure(row, "Net") ?? figure(row, "Total"))) ?? 0;
}

/** @returns {Column<SourceLine>[]} */
function sourceColumns()
{
	/** @param {string} title @param {(row: Row, share: number) => string} text @returns {Column<SourceLine>} */
	const timed = (title, text) => ({title, style: "number", text: ({row, share}) => row?.count ? text(row, share) : ""});
	/** @type {(cell: HTMLElement, line: SourceLine) => void} */
	const heat = (cell, {share}) => void cell.classList.toggle("hot", share >= HOT_SHARE);
	const isWide = innerWidth >= 700;

	return [
		...isWide ? [timed("Count", row => number(row.count)), timed("p99", row => figureText(row, "p99")),
			     timed("Max", row => figureText(row, "Max"))] : [],
		timed("Total", row => duration(netTimeOf(row))),
		{...timed("Share", (row, share) => `${(100 * share).toFixed(1)}%`), adorn: heat},
		...isWide ? [{...timed("", () => ""), adorn: (/** @type {HTMLElement} */ cell, /** @type {SourceLine} */ line) => {
			heat(cell, line);
			add(cell, "span", {class: "meter", style: `--share: ${100 * line.share}%`});
		}}] : [],
		{title: "Line", style: "text", text: ({line}) => String(line)},
		{title: "Source", style: "code", text: ({text}) => text, adorn: heat},
	];
}

/* A function can be longer than its box, and the line that matters must not be out of sight. */
function scrollToLine(/** @type {number} */ at)
{
	const box = /** @type {HTMLElement} */ (byId("source").parentElement);
	const {offsetTop} = /** @type {HTMLTableElement} */ (byId("source")).tBodies[0].rows[at] ?? {offsetTop: 0};

	if (offsetTop < box.scrollTop + ROW || offsetTop > box.scrollTop + box.clientHeight - ROW)
		box.scrollTop = offsetTop - box.clientHeight / 2;
}

function showSource()
{
	const site = choice.wholePictured, rows = new Map(choice.rows.map(row => [row.id, row]));
	const listing = report.listings.find(each => each.site === (site?.scope ?? site?.id)) ??
		report.listings.find(each => !choice.site && rows.has(each.site));

	byId("source-section").hidden = !listing;
	if (!listing)
		return;

	const whole = netTimeOf(rows.get(listing.site)), notes = emptied("source-notes");
	/* A run can end in the middle of a scope, and then its stages have more time than it has. */
	const lines = listing.lines.map(line => {
		const row = rows.get(line.site ?? -1);

		return {...line, row, share: Math.min(netTimeOf(row) / (whole || 1), 1)};
	});
	const chosen = lines.findIndex(line => choice.site && line.site === choice.site.id);
	const most = lines.reduce((max, {share}) => Math.max(max, share), 0);

	byId("source-name").textContent = `Lines of ${siteName(listing.site)}`;
	fillTable("source", sourceColumns(), lines, {
		key: ({row}) => row?.id,
		isChosen: line => line === lines[chosen],
		choose: line => select({site: line.site === choice.site?.id ? listing.site : line.site ?? null}),
	});
	scrollToLine(chosen < 0 ? lines.findIndex(({share}) => share === most) : chosen);
	if (listing.source !== "found")
		note(notes, SOURCE_NOTES[listing.source]);
	if (lines.length < listing.nr_lines)
		note(notes, `Only the first ${number(lines.length)} of its ${number(listing.nr_lines)} lines are here, ${SIZE_LIMIT}.`);
	if (report.has_net)
		note(notes, "Total and Share leave out what the timing added. The other times include it.");
}
