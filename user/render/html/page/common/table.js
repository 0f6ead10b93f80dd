// SPDX-License-Identifier: GPL-2.0
/* Tables whose rows can be chosen, and sorted and filtered by the view. */

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => string} text
 * @property {(row: R) => number} [size] for a column of numbers
 * @property {string} [style] its cells' class, if that is not the usual one
 * @property {(cell: HTMLElement, row: R) => void} [adorn]
 */

/**
 * @template R
 * @typedef {object} Choosing
 * @property {(row: R) => string|number|undefined} key undefined for a row that cannot be chosen
 * @property {(row: R) => boolean} isChosen
 * @property {(row: R) => void} choose
 * @property {() => void} [unchoose]
 */

/* A browser takes seconds to lay out many more. Sorting and filtering see all the rows. */
const TABLE_ROWS = 500;

/**
 * A table is one stop for Tab, and the arrows move within it.
 * @param {HTMLElement[]} lines @param {number} at @param {KeyboardEvent} event
 * @param {(() => void)|undefined} unchoose
 */
function onTableKey(lines, at, event, unchoose)
{
	/** @type {Record<string, () => void>} */
	const keys = {
		ArrowUp: () => lines[at - 1]?.focus(), ArrowDown: () => lines[at + 1]?.focus(),
		Enter: () => lines[at].click(), " ": () => lines[at].click(), Escape: () => unchoose?.(),
	};

	if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key])
		return;
	event.preventDefault();
	keys[event.key]();
}

/**
 * @template R
 * @param {string} id @param {Column<R>[]} columns @param {R[]} rows @param {Choosing<R>} [choosing]
 * @returns {HTMLElement[]} the headings
 */
function fillTable(id, columns, rows, choosing)
{
	const table = emptied(id), head = add(add(table, "thead"), "tr"), body = add(table, "tbody");
	const classOf = (/** @type {Column<R>} */ {size, style}) => ({class: style ?? (size ? "number" : "text")});
	/** @type {HTMLElement[]} */
	const lines = [];

	for (const row of rows) {
		const line = add(body, "tr"), key = choosing?.key(row), at = lines.length;

		for (const column of columns) {
			const cell = add(line, "td", classOf(column), column.text(row));

			column.adorn?.(cell, row);
		}
		if (!choosing || key === undefined)
			continue;
		lines.push(line);
		line.dataset.key = `${id} ${key}`;
		line.tabIndex = -1;
		line.ariaCurrent = choosing.isChosen(row) ? "true" : null;
		line.onclick = () => choosing.choose(row);
		line.onkeydown = event => onTableKey(lines, at, event, choosing.unchoose);
		line.onfocus = () => lines.forEach(other => other.tabIndex = other === line ? 0 : -1);
	}
	(lines.find(line => line.ariaCurrent) ?? lines[0])?.setAttribute("tabindex", "0");
	return columns.map(column => add(head, "th", {...classOf(column), scope: "col"}, column.title));
}

/**
 * The order that the view asks for, or else the @usual one: a title, after "-" if it descends.
 * @template R
 * @param {Column<R>[]} columns @param {string} usual
 */
function orderOf(columns, usual)
{
	const find = (/** @type {string?} */ name) => columns.find(({title}) => title === name?.replace(/^-/, ""));
	const name = find(view.get("sort")) ? view.get("sort") : usual, column = find(name) ?? columns[0];
	const {size, text} = column, sign = name?.startsWith("-") ? -1 : 1;
	const {compare} = new Intl.Collator("en", {numeric: true});

	return {
		column, sign,
		compare: (/** @type {R} */ a, /** @type {R} */ b) => sign * (size ? size(a) - size(b) : compare(text(a), text(b))),
	};
}

/**
 * Fills the page's main table with those of the sorted @rows that pass its filter.
 * @template {{name: string, place: string}} R
 * @param {Column<R>[]} columns @param {R[]} rows @param {{column: Column<R>, sign: number}} order
 * @param {Choosing<R>} choosing @returns {R[]} those that passed
 */
function fillMainTable(columns, rows, order, choosing)
{
	const filter = /** @type {HTMLInputElement} */ (byId("filter")), word = view.get("filter") ?? "";
	const passed = rows.filter(({name, place}) => `${name} ${place}`.toLowerCase().includes(word.trim().toLowerCase()));
	const notes = emptied("table-notes");

	if (filter.value !== word)
		filter.value = word;
	filter.oninput = () => view.adjust({filter: filter.value || null});
	fillTable("table", columns, passed.slice(0, TABLE_ROWS), choosing).forEach((heading, i) => {
		const {title, size} = columns[i], isSorted = columns[i] === order.column;

		heading.replaceChildren();
		add(heading, "button", {"data-key": `sort ${title}`}, title);
		heading.ariaSort = !isSorted ? null : order.sign < 0 ? "descending" : "ascending";
		heading.onclick = () => view.choose({sort: (isSorted ? order.sign > 0 : size) ? `-${title}` : title});
	});
	if (rows.length && !passed.length)
		sayMissing(notes, "No site matches the filter.");
	if (passed.length > TABLE_ROWS)
		note(notes, `The first ${TABLE_ROWS} of ${number(passed.length)}; sort or filter for the rest.`);
	return passed;
}
