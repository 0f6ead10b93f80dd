// SPDX-License-Identifier: GPL-2.0
/*
 * The one selection that every picture follows: a site, some tags and a stretch of time.
 *
 * Tags alone are answered from the kernel's statistics, which count every span. A stretch needs the
 * grid, which has only the spans that were recorded.
 */

/** @typedef {Site & {tally?: Tally}} Row a site with the figures of the selection */

const TAG_KEY = "tag.";
const NARROWING_KEYS = [TAG_KEY, "stretch"];
const SELECTION_KEYS = ["site", ...NARROWING_KEYS];

/** @type {Record<string, number>} */
const SHARES = {Min: 0, p50: 50, p90: 90, p99: 99, "p99.9": 99.9, Max: 100};

/** @param {Tally} tally @param {boolean} hasNet @returns {Figures & Counters} */
function figuresOf(tally, hasNet)
{
	const {count, sum, cost, bytes, laps, cancelled, abandoned} = tally, net = Math.max(sum - cost, 0);
	/** @type {Record<string, number|false>} */
	const sums = {Total: sum, Mean: sum / count, Net: hasNet && net, "Net mean": hasNet && net / count, Self: false};
	const figures = FIGURES.map(name => !count || sums[name] === false ? null :
		name in SHARES ? tally.percentile(SHARES[name]) : tally.ps(Number(sums[name])));
	const marks = FIGURES.map((name, i) => {
		const judged = figures[FIGURES.indexOf(name === "Total" ? "Mean" : name === "Net" ? "Net mean" : name)];

		if (figures[i] !== null && SHARES[name] % 100 && tally.isEstimate(SHARES[name]))
			return "~";
		return judged !== null && judged <= report.near_floor ? "*" : " ";
	});

	return {count, figures, marks: marks.join(""), bytes, laps, cancelled, abandoned};
}

class Choice {
	constructor()
	{
		const [from, to] = view.numbers("stretch").map(Math.floor), {columns} = report.grid;

		this.site = sitesById.get(view.numbers("site")[0]);
		/** @type {Tags} */
		this.tags = [...view.state].filter(([key]) => key.startsWith(TAG_KEY))
			.map(([key, value]) => [key.slice(TAG_KEY.length), value]);
		this.hasStretch = from >= 0 && from < to && to <= columns && to - from < columns;
		/* These are columns of the grid. The first is in the stretch, and the second is not. */
		this.from = this.hasStretch ? from : 0;
		this.to = this.hasStretch ? to : columns;
		this.narrows = this.hasStretch || this.tags.length > 0;

		/* A row of --by is of the whole run. */
		if (this.site?.is_row && this.narrows)
			this.site = wholeSites.get(this.site.id);
		/** @type {Row[]} */
		this.rows = !this.narrows ? report.sites : report.sites.filter(site => !site.is_row)
			.map(site => this.rowOf(site)).filter(row => row.count || row.cancelled || row.abandoned || row.id === this.site?.id);
		/** @type {Row|undefined} the chosen site, or else the first */
		this.pictured = this.rows.find(row => row.id === this.site?.id) ?? this.rows[0];
		/* The page has spans only for whole sites, so a row of --by stands for its site there. */
		this.wholeSite = this.site && wholeSites.get(this.site.id);
		this.wholePictured = this.pictured && wholeSites.get(this.pictured.id);
	}

	/** @param {Tags|undefined} tags @param {Tags} wanted */
	admits(tags, wanted = this.tags)
	{
		return wanted.every(([name, value]) => tags?.some(tag => tag[0] === name && tag[1] === value));
	}

	/**
	 * Whether a span of that site is of the chosen one. A stage is only ever shown in its scope.
	 * @param {number} id
	 */
	coversSite(id)
	{
		const site = this.wholeSite;

		return !site || id === (site.scope ?? site.id);
	}

	/** @param {number} column */
	coversColumn(column)
	{
		return column >= this.from && column < this.to;
	}

	/**
	 * A trigger can lie outside --from and --to, and so in no column.
	 * @param {number} ps
	 */
	coversTime(ps)
	{
		const isInside = ps >= report.spans_begin - 1 && ps <= report.spans_begin + report.spans_duration + 1;

		return (isInside || !report.from_spans) && this.coversColumn(columnAt(ps));
	}

	/** @param {Series[]|undefined} all @param {Tags} wanted */
	cells(all, wanted = this.tags)
	{
		return (all ?? []).filter(({tags}) => this.admits(tags, wanted))
			.flatMap(series => cellsOf(series).filter(({column}) => this.coversColumn(column)));
	}

	/** @param {Cell[]} cells */
	tallyOfCells(cells)
	{
		const tally = new Tally(report.hz, report.grid.row_shift);

		cells.forEach(cell => tally.addCell(cell));
		return tally;
	}

	/** @param {Site} site @param {Tags} wanted */
	tallyOf(site, wanted = this.tags)
	{
		const tally = new Tally(report.hz), whole = histograms.get(site.id);

		if (this.hasStretch)
			return this.tallyOfCells(this.cells(seriesOfSites.get(site.id), wanted));
		if (!wanted.length)
			return whole ? tally.addHistogram(whole) : tally;
		for (const combination of combinations.get(site.id) ?? [])
			if (this.admits(combination.tags, wanted))
				tally.addHistogram(combination);
		return tally;
	}

	/** @param {Site} site @returns {Row} */
	rowOf(site)
	{
		const tally = this.tallyOf(site);

		return {...site, ...figuresOf(tally, this.hasStretch && figure(site, "Net") !== null), in_flight: 0, tally};
	}

	/* The time that a rate is of. */
	duration()
	{
		return this.hasStretch ? columnTime(this.to) - columnTime(this.from) : report.duration;
	}
}

/** @type {Choice} */
let choice;

view.follow(SELECTION_KEYS, () => choice = new Choice());

/**
 * The page has spans by their sites and tags, and not by what else --by can split.
 * @param {HTMLElement} notes
 */
function noteWholeSite(notes)
{
	if (choice.site?.is_row)
		note(notes, "This is of the whole site. Make the page with --where to see it for one row.");
}

/**
 * Changes the selection. What was opened within the old one is closed.
 * @param {Record<string, string|number|null>} changes
 */
function select(changes)
{
	view.choose({span: null, zoom: null, frame: null, ...changes});
}

/** @param {number} from @param {number} to */
function selectStretch(from, to)
{
	const first = Math.max(Math.floor(from), 0), end = Math.min(Math.max(Math.ceil(to), first + 1), report.grid.columns);

	select({stretch: end - first < report.grid.columns ? `${Math.min(first, end - 1)},${end}` : null});
}

/* The bar that says what is selected, with a button to undo each part. */
function showChoice()
{
	const bar = emptied("selection"), hadFocus = document.activeElement === document.body && bar.dataset.wasUsed;
	/** @type {[string, string][]} */
	const chips = choice.tags.map(([name, value]) => [TAG_KEY + name, `${name}=${value}`]);
	const undo = (/** @type {string[]} */ keys) => {
		bar.dataset.wasUsed = "yes";
		select(Object.fromEntries(keys.map(key => [key, null])));
	};

	if (choice.site)
		chips.unshift(["site", choice.site.name]);
	if (choice.hasStretch)
		chips.push(["stretch", stretchText(columnTime(choice.from), columnTime(choice.to))]);
	add(bar, "span", {class: chips.length ? "" : "hint", tabindex: -1}, chips.length ? "Selected:" :
	    "Choose a site, a tag or a stretch of time, and the rest of the page follows. The address keeps the view.");
	for (const [key, text] of chips)
		add(bar, "button", {class: "chip", "aria-label": `Clear ${text}`}, text).onclick = () => undo([key]);
	if (chips.length > 1)
		add(bar, "button", {}, "Clear all").onclick = () => undo(chips.map(([key]) => key));
	if (hadFocus)
		bar.querySelector("span")?.focus({preventScroll: true});
	delete bar.dataset.wasUsed;
}
