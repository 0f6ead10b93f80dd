// SPDX-License-Identifier: GPL-2.0
/* The nesting, as a flame graph that hangs from its root. */

/** @typedef {Frame & {parent?: Flame, children: Flame[]}} Flame */

function flameRoot()
{
	/** @type {Flame} */
	const root = {depth: -1, site: "all", count: 0, total: 0, self: 0, children: []};
	const path = [root];

	for (const frame of report.frames) {
		const parent = path[frame.depth], flame = {...frame, parent, children: []};

		parent.children.push(flame);
		path[frame.depth + 1] = flame;
	}
	root.total = root.children.reduce((sum, child) => sum + child.total, 0);
	return root;
}

class FlameGraph {
	constructor()
	{
		this.root = flameRoot();
		this.zoomed = this.root;
	}

	/** @param {SVGElement} svg @param {Flame} flame @param {number} x @param {number} width */
	drawFrame(svg, flame, x, width)
	{
		const {site, total, count} = flame, isSite = typeof site === "number";
		const name = isSite ? shortName(site) : site;
		const box = drawBox(svg, x, (flame.depth + 1) * ROW, width, name, total,
				    isSite ? {style: siteStyle(site)} : {class: "box plain"});

		tips.set(box, () => `${name}\ntotal ${duration(total)}, ${percent(total, this.root.total)} of all` +
			 (isSite ? `\nself ${duration(flame.self)}, in ${counted(count, "span")}` : ""));
		box.onclick = () => {
			this.zoomed = flame;
			this.show();
		};
	}

	/**
	 * @param {SVGElement} svg @param {Flame} flame @param {number} x @param {number} width
	 * @returns {number} the greatest depth that was drawn
	 */
	drawTree(svg, flame, x, width)
	{
		const whole = Math.max(flame.total, flame.children.reduce((sum, child) => sum + child.total, 0), 1);
		let deepest = flame.depth;

		this.drawFrame(svg, flame, x, width);
		for (const child of flame.children) {
			const share = width * child.total / whole;

			if (share >= 0.5)
				deepest = Math.max(deepest, this.drawTree(svg, child, x, share));
			x += share;
		}
		return deepest;
	}

	show()
	{
		const parent = emptied("flame"), width = parent.clientWidth;

		if (!report.frames.length)
			return sayMissing(parent, report.timelines.length ? "Only scopes nest, and none was recorded." : NO_SPANS);

		const svg = draw(parent, "svg", {width, role: "img", "aria-label": "Flame graph"});

		for (let above = this.zoomed.parent; above; above = above.parent)
			this.drawFrame(svg, above, 0, width);
		svg.setAttribute("height", String((this.drawTree(svg, this.zoomed, 0, width) + 2) * ROW));
	}
}
