// SPDX-License-Identifier: GPL-2.0
/* The table of sites. */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(site: Site) => string} text
 * @property {(site: Site) => number} [size] for a column of numbers
 */

/* A browser takes seconds to lay out many more. Sorting and filtering see all the sites. */
const TABLE_ROWS = 500;

/** @type {Column[]} */
const COLUMNS = [
	{title: "Site", text: site => site.name},
	{title: "Count", text: site => number(site.count), size: site => site.count},
	...FIGURES.map((title, i) => /** @type {Column} */ ({
		title,
		text: ({figures: {[i]: ps}, marks}) => ps === null ? "–" : marks[i].trim() + duration(ps),
		size: site => site.figures[i] ?? -1,
	})).filter(({title}) => title.startsWith("Net") ? report.has_net : title !== "Self" || report.has_self),
	...report.sites.some(site => site.bytes) ? [/** @type {Column} */ ({
		title: "Rate",
		text: ({bytes}) => bytes && report.duration ? `${sizeText(bytes * 1e12 / report.duration)}/s` : "–",
		size: site => site.bytes ?? -1,
	})] : [],
	{title: "Where", text: site => site.place},
];

class Table {
	/** @param {(site: Site) => void} onChoose */
	constructor(onChoose)
	{
		const head = add(add(byId("table"), "thead"), "tr");

		this.onChoose = onChoose;
		this.sites = [...report.sites];
		this.chosen = this.sites[0];
		this.body = add(byId("table"), "tbody");
		this.filter = /** @type {HTMLInputElement} */ (byId("filter"));
		this.filter.oninput = () => this.show();
		for (const column of COLUMNS) {
			const cell = add(head, "th", column.size ? {} : {class: "text"});

			add(cell, "button", {}, column.title);
			cell.onclick = () => this.sort(column, cell);
		}
		this.show();
	}

	/** @param {Column} column @param {HTMLElement} cell */
	sort({size, text}, cell)
	{
		const was = cell.getAttribute("aria-sort");
		const sign = (was ? was === "ascending" : size) ? -1 : 1;
		const {compare} = new Intl.Collator("en", {numeric: true});

		byId("table").querySelector("[aria-sort]")?.removeAttribute("aria-sort");
		cell.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
		this.sites.sort((a, b) => sign * (size ? size(a) - size(b) : compare(text(a), text(b))));
		this.show();
	}

	/** @param {Site} site @param {HTMLElement} row */
	choose(site, row)
	{
		this.body.querySelector("[aria-current]")?.removeAttribute("aria-current");
		row.setAttribute("aria-current", "true");
		this.chosen = site;
		this.onChoose(site);
	}

	/** @param {Site} site */
	addRow(site)
	{
		const row = add(this.body, "tr", {tabindex: 0});

		for (const {size, text} of COLUMNS)
			add(row, "td", size ? {} : {class: "text", title: text(site)}, text(site));
		row.children[0].prepend(add(row, "span", {class: "swatch", style: siteStyle(site.id)}));
		if (site === this.chosen)
			row.setAttribute("aria-current", "true");
		row.onclick = () => this.choose(site, row);
		row.onkeydown = event => event.key !== "Enter" || this.choose(site, row);
	}

	show()
	{
		const word = this.filter.value.toLowerCase(), notes = emptied("table-notes");
		const sites = this.sites.filter(site => `${site.name} ${site.place}`.toLowerCase().includes(word));

		this.body.replaceChildren();
		sites.slice(0, TABLE_ROWS).forEach(site => this.addRow(site));
		if (!sites.length)
			sayMissing(notes, report.sites.length ? "No site matches." : "There are no sites of spans.");
		if (sites.length > TABLE_ROWS)
			add(notes, "p", {}, `The first ${TABLE_ROWS} of ${number(sites.length)}; sort or filter for the rest.`);
		if (report.has_net)
			add(notes, "p", {}, "Net, Self and the flame graph leave out what the timing of nested spans added.");
		if (sites.some(site => site.marks.includes("*")))
			add(notes, "p", {}, "* Near the floor: much of this is the clock, and not the code.");
		if (sites.some(site => site.marks.includes("~")))
			add(notes, "p", {}, "~ An estimate: the histogram does not cover every span.");
	}
}
