// SPDX-License-Identifier: GPL-2.0
/* Each value of each tag of a site, with its figures. */

/** @typedef {Figures & Counters & {tag: [string, string]}} TagRow */

/**
 * As many values of each tag as there is room for, those with the most time first.
 * @param {Site} site
 */
function valuesOf(site)
{
	/** @type {Map<string, Map<string, number>>} */
	const tags = new Map();

	for (const {tags: pairs, sum} of combinations.get(site.id) ?? []) {
		for (const [name, value] of pairs) {
			const sums = tags.get(name) ?? new Map();

			tags.set(name, sums.set(value, (sums.get(value) ?? 0) + sum));
		}
	}

	const room = Math.floor(TABLE_ROWS / tags.size);
	/** @type {Tags} */
	const listed = [...tags].flatMap(([name, sums]) =>
		[...sums].sort(([, a], [, b]) => b - a).slice(0, room).map(([value]) => /** @type {[string, string]} */ ([name, value])));

	return {listed, room, isCut: [...tags.values()].some(({size}) => size > room)};
}

/**
 * A tag's other values are kept beside the chosen one, for comparison.
 * @param {Site} site @param {Tags} listed @returns {TagRow[]}
 */
function tagRowsOf(site, listed)
{
	return listed.map(tag => {
		const others = choice.tags.filter(([name]) => name !== tag[0]);

		return {tag, ...figuresOf(choice.tallyOf(site, [...others, tag]), false)};
	}).filter(row => row.count).sort((a, b) =>
		a.tag[0].localeCompare(b.tag[0]) || (figure(b, "Total") ?? 0) - (figure(a, "Total") ?? 0));
}

/** @param {HTMLElement} notes @param {Site} site @param {{room: number, isCut: boolean}} values */
function noteMissingTags(notes, site, {room, isCut})
{
	const all = combinations.get(site.id), other = all?.find(({tags}) => !tags.length);

	if (!all || (choice.hasStretch && report.grid.plain_sites.includes(site.id)))
		sayMissing(notes, `It has too many combinations of tags${all ? " for a stretch" : ""}. Make the page with --where or --by.`);
	else if (isCut)
		note(notes, `Only the ${room} values of a tag that took the most time are listed. Make the page with --where for another.`);
	if (other)
		note(notes, `Any row may lack some of ${counted(other.count, "span")} whose tags there was no room to keep.`);
}

function showTags()
{
	const site = [choice.wholePictured, ...choice.site ? [] : report.sites]
		.find(each => each && combinations.has(each.id));

	byId("tags-section").hidden = !site;
	if (!site)
		return;

	const values = valuesOf(site), rows = tagRowsOf(site, values.listed);
	const isChosen = (/** @type {TagRow} */ {tag}) => view.get(TAG_KEY + tag[0]) === tag[1];
	/** @type {Column<TagRow>[]} */
	const columns = [
		{title: "Tag", style: "title", text: ({tag}) => tagsText([tag])},
		numberColumn("Count", row => row.count),
		...["p99", "p50", "Max", "Mean", "Total"].map(figureColumn),
		...site.bytes ? rateColumns() : [],
	];

	byId("tags-name").textContent = `Tags of ${site.name}`;
	fillTable("tags", columns, rows, {
		key: ({tag}) => tagsText([tag]),
		isChosen,
		choose: row => select({[TAG_KEY + row.tag[0]]: isChosen(row) ? null : row.tag[1]}),
		unchoose: () => select(Object.fromEntries(choice.tags.map(([name]) => [TAG_KEY + name, null]))),
	});
	noteMissingTags(emptied("tags-notes"), site, values);
}
