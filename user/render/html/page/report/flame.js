// SPDX-License-Identifier: GPL-2.0
/* The nesting, as a flame graph that hangs from its root. */

/**
 * @typedef {object} Branching
 * @property {number} index in the report's frames; -1 for the root
 * @property {number} weight what its width stands for
 * @property {Flame[]} children
 * @property {Flame} [parent]
 *
 * @typedef {Frame & Branching} Flame
 */

const LEAST_FRAME_WIDTH = 1;

/** @param {Flame[]} flames @param {"total"|"weight"} key */
function sumOf(flames, key)
{
	return flames.reduce((sum, flame) => sum + flame[key], 0);
}

/* Every frame, with the count and the net time of its selected spans. */
function selectedFrames()
{
	/** @type {Flame} */
	const root = {index: -1, depth: -1, site: "all", count: 0, total: 0, self: 0, weight: 0, children: []};
	const path = [root];

	report.frames.forEach((frame, index) => {
		const parent = path[frame.depth], flame = {...frame, index, parent, weight: 0, children: []};

		if (choice.narrows) {
			const cells = frame.node === undefined ? [] : choice.cells(seriesOfNodes.get(frame.node));

			flame.count = cells.reduce((sum, {count}) => sum + count, 0);
			flame.total = psOf(Math.max(cells.reduce((net, {sum, cost}) => net + sum - (cost ?? 0), 0), 0));
		}
		parent.children.push(flame);
		path[frame.depth + 1] = flame;
	});
	return root;
}

/**
 * Keeps the chosen site's frames with all below them. A frame above is only as wide as those.
 * @param {Flame} flame @param {number|undefined} site until it has been met
 * @returns {boolean} whether anything of it is left
 */
function prune(flame, site)
{
	const wanted = flame.site === site ? undefined : site, isSite = typeof flame.site === "number";
	const whole = sumOf(flame.children, "total");

	flame.children = flame.children.filter(child => prune(child, wanted));
	if (!isSite)
		flame.total = sumOf(flame.children, "weight");
	else if (choice.narrows)
		flame.self = Math.max(flame.total - whole, 0);
	flame.weight = wanted === undefined && flame.count && isSite ? flame.total : sumOf(flame.children, "weight");
	return flame.children.length > 0 || (wanted === undefined && isSite && flame.count > 0);
}

/** @param {Flame} flame @returns {Flame[]} it and all below it */
function familyOf(flame)
{
	return [flame, ...flame.children.flatMap(familyOf)];
}

function whyNoFrames()
{
	if (report.stats_only || !report.grid.series.length)
		return NO_SPANS;
	if (!report.frames.length)
		return report.is_selected ? "Only scopes nest, and the selectors chose none that has spans." :
			"Only scopes nest, and none was recorded.";
	if (choice.site && !["scope", "stage", "probe"].includes(choice.site.kind))
		return `Only scopes nest, and ${choice.site.name} is not one. Clear it to see the others.`;
	return "No frame is in the selection.";
}

class FlameGraph {
	constructor()
	{
		this.picture = new Picture("flame", {keys: {Escape: () => view.choose({frame: null})}});
		/** @type {Mark[][]} */
		this.marks = [];
		this.whole = 0;
	}

	/** @param {Flame} flame @param {number} x @param {number} width */
	drawFrame(flame, x, width)
	{
		const {site, total, count, index, depth} = flame, isSite = typeof site === "number";
		const look = isSite ? {style: siteStyle(site), class: site === choice.site?.id ? "box slow" : "box"} : {class: "box plain"};
		const area = drawBox(this.picture.svg, x, (depth + 1) * ROW, width, isSite ? boxName(site) : site, flame.weight,
				     /** @type {Attributes} */ (look));
		const tip = () => [
			isSite ? shortName(site) : site,
			flame.weight === total ? `net ${duration(total)}, ${percent(total, this.whole)} of all` :
				`${duration(flame.weight)} in the selection${count ? `, of its net ${duration(total)}` : ""}`,
			...isSite && count ? [`self ${choice.narrows ? "~" : ""}${duration(flame.self)}, in ${counted(count, "span")}`] : [],
		].join("\n");

		(this.marks[depth + 1] ??= []).push({...area, key: index, tip, act: () => view.choose({frame: index < 0 ? null : index})});
	}

	/**
	 * @param {Flame} flame @param {number} x @param {number} width
	 * @returns {number} how many frames were too narrow to draw
	 */
	drawTree(flame, x, width)
	{
		const whole = Math.max(flame.weight, sumOf(flame.children, "weight"), 1);
		let narrow = 0;

		this.drawFrame(flame, x, width);
		for (const child of [...flame.children].sort((a, b) => b.weight - a.weight)) {
			const share = width * child.weight / whole;

			narrow += share < LEAST_FRAME_WIDTH ? familyOf(child).length : this.drawTree(child, x, share);
			x += share;
		}
		return narrow;
	}

	show()
	{
		const root = selectedFrames(), {picture} = this, {lacks_sites, plain_sites} = report.grid;

		if (!prune(root, choice.wholeSite?.id))
			return picture.miss(whyNoFrames());

		const zoomed = familyOf(root).find(({index}) => index === view.numbers("frame")[0]) ?? root;
		const {svg} = picture.begin(ROW), width = picture.element.clientWidth;

		this.marks = [];
		this.whole = root.weight;
		for (let above = zoomed.parent; above; above = above.parent)
			this.drawFrame(above, 0, width);

		const narrow = this.drawTree(zoomed, 0, width);

		svg.setAttribute("height", String(this.marks.length * ROW));
		picture.end(this.marks);
		noteWholeSite(picture.notes);
		if (narrow)
			note(picture.notes, `Too narrow to draw: ${counted(narrow, "frame")}. Zoom in, or choose a site to see its own.`);
		if (report.frames_left_out)
			note(picture.notes, `The flame graph is thinned by its ${number(report.frames_left_out)} narrowest frames, ${SIZE_LIMIT}.`);
		if (choice.narrows && (lacks_sites || plain_sites.length))
			note(picture.notes, `Some sites have no frames in a selection, ${SIZE_LIMIT}. Make the page with --from, --to or --where.`);
	}
}
