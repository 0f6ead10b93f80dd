// SPDX-License-Identifier: GPL-2.0
/* A site's latency over time: when its spans ended, against how long they took. */

/** @typedef {{column: number, end: number, row: number, count: number, min: number, max: number}} Patch */

const SHADES = 8, LEAST_PATCH_WIDTH = 5, MOST_PATCH_ROWS = 40;

/** @param {number} shade */
function shadeOpacity(shade)
{
	return 0.4 + 0.6 * shade / (SHADES - 1);
}

/** @param {Plot} plot @param {number} most */
function drawHeatKey({svg, right}, most)
{
	const text = counted(most, "span"), x = right - text.length * CHARACTER - 12 * SHADES;

	draw(svg, "text", {x: x - 5, y: 9, "text-anchor": "end"}, "1");
	for (let shade = 0; shade < SHADES; shade++)
		draw(svg, "rect", {class: "ink", x: x + 12 * shade, width: 12, height: 10, opacity: shadeOpacity(shade)});
	draw(svg, "text", {x: x + 12 * SHADES + 5, y: 9}, text);
}

/**
 * Joins cells into patches that are large enough to point at.
 * @param {Cell[]} cells @param {number} columns in a patch @param {number} shift as for rowOf()
 * @returns {Patch[][]} from the top row down
 */
function patchesOf(cells, columns, shift)
{
	/** @type {Map<number, Map<number, Patch>>} */
	const rows = new Map();

	for (const cell of cells) {
		const row = rowOf(cell.row, shift), column = cell.column - (cell.column - choice.from) % columns;
		const patches = rows.get(row) ?? new Map(), {min, max} = cell;
		const patch = patches.get(column) ?? {column, end: Math.min(column + columns, choice.to), row, count: 0, min, max};

		Object.assign(patch, {count: patch.count + cell.count, min: Math.min(patch.min, min), max: Math.max(patch.max, max)});
		rows.set(row, patches.set(column, patch));
	}
	return [...rows].sort(([a], [b]) => b - a).map(([, row]) => [...row.values()].sort((a, b) => a.column - b.column));
}

/**
 * The slowest span of a patch that a timeline has, as its slow span or as a stage of that.
 * @param {Site} site @param {Patch} patch
 */
function findSpan(site, {column, end, min, max})
{
	const found = report.timelines.flatMap((around, index) =>
		passesOf(site, around).filter(span => {
			const ended = columnAt(Number(around.origin) + span.at + span.extent);

			return !(around.is_open && span === around.slow) && choice.admits(span.tags) &&
				ended >= column && ended < end && lengthOf(span) >= psOf(min) - 1 && lengthOf(span) <= psOf(max) + 1;
		}).map(span => ({span, around, index})));

	return found.sort((a, b) => lengthOf(b.span) - lengthOf(a.span))[0];
}

/** @param {Site} site @param {Patch} patch */
function patchTip(site, patch)
{
	const {column, end, count, min, max} = patch, found = findSpan(site, patch);
	const lengths = min === max ? duration(psOf(max)) : `${duration(psOf(min))} to ${duration(psOf(max))}`;
	const when = found && count === 1 ? `at ${endText(found.around, found.span)}` :
		`within ${stretchText(columnTime(column), columnTime(end))}`;

	return `${counted(count, "span")} of ${lengths}\nended ${when}`;
}

class HeatMap {
	constructor()
	{
		this.picture = new Picture("heatmap", {
			drag: (from, to, isDone) => this.onDrag(from, to, isDone),
			keys: {
				" ": () => this.markEnd(),
				Escape: () => this.anchor ? this.show() : select({stretch: null}),
				"+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
			},
		});
		this.plot = this.picture.begin(0);
		/** @type {Patch|undefined} where Space was first pressed */
		this.anchor = undefined;
		/** @type {Map<Mark|undefined, Patch>} */
		this.patches = new Map();
		byId("heatmap-in").onclick = () => this.zoom(0.5);
		byId("heatmap-out").onclick = () => this.zoom(2);
	}

	/** @param {number} column */
	xOf(column)
	{
		const {left, right} = this.plot;

		return left + (right - left) * (column - choice.from) / (choice.to - choice.from);
	}

	/** @param {number} x */
	columnOf(x)
	{
		const {left, right} = this.plot;

		return choice.from + (choice.to - choice.from) * Math.max(0, Math.min((x - left) / (right - left), 1));
	}

	/** @param {number} from @param {number} to */
	drawBrush(from, to)
	{
		const {svg, top, bottom} = this.plot, x = this.xOf(from);

		svg.querySelector(".brush")?.remove();
		draw(svg, "rect", {class: "brush", x, y: top, width: this.xOf(to) - x, height: bottom - top});
	}

	/** @param {number} from @param {number} to @param {boolean} isDone */
	onDrag(from, to, isDone)
	{
		const [first, end] = [Math.min(from, to), Math.max(from, to)].map(x => this.columnOf(x));

		this.drawBrush(first, end);
		if (!isDone)
			return;
		this.plot.svg.querySelector(".brush")?.remove();
		selectStretch(first, end);
	}

	markEnd()
	{
		const patch = this.patches.get(this.picture.current), {anchor} = this;

		this.anchor = anchor ? undefined : patch;
		if (patch && anchor)
			selectStretch(Math.min(patch.column, anchor.column), Math.max(patch.end, anchor.end));
		else if (patch)
			this.drawBrush(patch.column, patch.end);
	}

	/**
	 * About the patch that was last pointed at, or else the middle.
	 * @param {number} factor
	 */
	zoom(factor)
	{
		const {from, to} = choice, length = Math.min(Math.ceil((to - from) * factor), report.grid.columns);
		const middle = this.patches.get(this.picture.current)?.column ?? (from + to) / 2;
		const first = Math.max(0, Math.min(Math.round(middle - length / 2), report.grid.columns - length));

		selectStretch(first, first + length);
	}

	/** @param {Site} site @param {Patch} patch @param {Patch[]} all */
	open(site, patch, all)
	{
		const found = findSpan(site, patch);
		const above = all.filter(({column, row}) => column === patch.column && row >= patch.row);

		this.picture.notes.replaceChildren();
		if (found)
			return openSpan(site, found.index);
		addCommand(add(this.picture.notes, "p", {class: "notice", role: "status"},
			       `${patch.count === 1 ? "That span is" : "Those spans are"} not kept, ${SIZE_LIMIT}. This shows ` +
			       `${patch.count === 1 ? "it" : "them"}:`),
			   site, patch.column, patch.end, above.reduce((sum, {count}) => sum + count, 0));
	}

	/** @param {Site} site @param {Cell[]} cells */
	drawCells(site, cells)
	{
		const plot = this.plot = this.picture.begin(200), {svg, left, right, top, bottom} = plot;
		const tally = choice.tallyOfCells(cells), buckets = bucketOf(tally.max) - bucketOf(tally.min) + 1;
		const shift = Math.max(report.grid.row_shift, Math.min(Math.ceil(Math.log2(buckets / MOST_PATCH_ROWS)), 5));
		const rows = patchesOf(cells, Math.ceil((choice.to - choice.from) * LEAST_PATCH_WIDTH / (right - left)), shift);
		const all = rows.flat(), most = all.reduce((max, {count}) => Math.max(max, count), 1);
		const edges = (/** @type {Patch} */ {row, max}) =>
			[bucketLow(row), row < LAST_BUCKET ? bucketLow(rowAfter(row, shift)) : max].map(psOf);
		const y = logScale(...logRange(edges(all[all.length - 1])[0], edges(all[0])[1], tally.tick), bottom, top, 20);
		const x = linearScale(columnTime(choice.from), columnTime(choice.to), left, this.xOf(choice.to), 80);
		const paths = Array(SHADES).fill("");

		drawAxes(plot, x, y);

		const marks = rows.map(row => row.map(patch => {
			const [low, high] = edges(patch), from = this.xOf(patch.column);
			const area = {x: from, y: y.at(high), width: this.xOf(patch.end) - from, height: Math.max(y.at(low) - y.at(high), 2)};
			/* An octave's rows differ in height, and the taller must not look busier for it. */
			const shares = patch.row < 2 * STEPS ? 1 : STEPS / 2 ** shift * Math.log2(high / low);
			const density = Math.min(Math.max(patch.count / (shares || 1), 1), most);
			const mark = {...area, tip: () => patchTip(site, patch), act: () => this.open(site, patch, all)};

			paths[most > 1 ? Math.round((SHADES - 1) * Math.log(density) / Math.log(most)) : SHADES - 1] +=
				`M${area.x} ${area.y}h${area.width}v${area.height}h${-area.width}z`;
			this.patches.set(mark, patch);
			return mark;
		}));

		paths.forEach((d, shade) => draw(svg, "path", {class: "ink", d, opacity: shadeOpacity(shade), "shape-rendering": "crispEdges"}));
		if (most > 1)
			drawHeatKey(plot, most);
		if (report.trigger_at !== undefined && choice.coversTime(report.trigger_at))
			draw(svg, "line", {class: "trigger", x1: x.at(report.trigger_at), x2: x.at(report.trigger_at), y1: top, y2: bottom});
		this.picture.end(marks);
	}

	show()
	{
		const site = choice.wholePictured;
		const cells = site ? choice.cells(seriesOfSites.get(site.id)) : [];

		this.anchor = undefined;
		this.patches.clear();
		byId("heatmap-controls").hidden = report.stats_only;
		if (!site || !cells.length)
			return this.picture.miss(whyNoCells(site));
		this.drawCells(site, cells);
		noteWholeSite(this.picture.notes);
	}
}

/** @param {Site|undefined} site */
function whyNoCells(site)
{
	if (site?.count && !seriesOfSites.has(site.id) && report.grid.lacks_sites)
		return `Only the first sites have this picture, ${SIZE_LIMIT}. Name this one in a selector.`;
	if (site && choice.tags.length && report.grid.plain_sites.includes(site.id))
		return `This picture has no tags for this site, ${SIZE_LIMIT}. Make the page with --where.`;
	return choice.narrows && !report.stats_only ? "No recorded span of this site is in the selection." : NO_SPANS;
}
