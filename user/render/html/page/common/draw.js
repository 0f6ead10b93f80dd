// SPDX-License-Identifier: GPL-2.0
/* Elements, scales and axes. Text goes in only as text nodes, so it is never markup. */

/**
 * @typedef {Record<string, string|number>} Attributes
 * @typedef {{at: (value: number) => number, ticks: number[], text: (value: number) => string}} Scale
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {{svg: SVGElement, left: number, right: number, top: number, bottom: number}} Plot
 */

const ROW = 20;
const CHARACTER = 7;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/* That of "text.name" in page.css. */
ruler.font = "12px system-ui, sans-serif";

/** @param {string} id */
function byId(id)
{
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} T
 * @param {Element} parent @param {T} child @param {Attributes} attributes @param {string} text
 */
function attach(parent, child, attributes, text)
{
	for (const [name, value] of Object.entries(attributes))
		child.setAttribute(name, String(value));
	child.textContent = text;
	return parent.appendChild(child);
}

/** @param {Element} parent @param {string} tag @param {Attributes} attributes */
function add(parent, tag, attributes = {}, text = "")
{
	return attach(parent, document.createElement(tag), attributes, text);
}

/** @param {Element} parent @param {string} tag @param {Attributes} attributes */
function draw(parent, tag, attributes = {}, text = "")
{
	return attach(parent, document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text);
}

/** @param {string} id */
function emptied(id)
{
	byId(id).replaceChildren();
	return byId(id);
}

/** @param {Element} parent @param {string} text */
function note(parent, text)
{
	return add(parent, "p", {}, text);
}

/** @param {Element} parent @param {string} why */
function sayMissing(parent, why)
{
	add(parent, "p", {class: "missing"}, why);
}

/**
 * As much of a name as fits, or nothing if that is too little to read. A driver's names mostly
 * begin alike, so more of the end is kept.
 * @param {string} text @param {number} width
 */
function fitted(text, width)
{
	const characters = [...text];

	if (ruler.measureText(text).width <= width)
		return text;
	for (let kept = Math.min(characters.length - 1, Math.floor(width / 4)); kept > 5; kept--) {
		const head = kept < 12 ? 0 : Math.floor(kept / 3);
		const cut = [...characters.slice(0, head), "…", ...characters.slice(head - kept)].join("");

		if (ruler.measureText(cut).width <= width)
			return cut;
	}
	return "";
}

/**
 * A row's worth of box, with as much of its name as fits. Its time is shown whole or not at all.
 * @param {Element} svg @param {number} x @param {number} y @param {number} width
 * @param {string} name @param {number} ps @param {Attributes} attributes
 * @returns {Area}
 */
function drawBox(svg, x, y, width, name, ps, attributes)
{
	const area = {x, y, width: Math.max(width - 1, 1), height: ROW - 2};
	const whole = name ? `${name} · ${duration(ps)}` : duration(ps);
	const text = ruler.measureText(whole).width <= width - 8 ? whole : fitted(name, width - 8);

	draw(svg, "rect", {...area, rx: 2, class: "box", ...attributes});
	if (text)
		draw(svg, "text", {x: x + 5, y: y + 13, class: "name"}, text);
	return area;
}

/**
 * @param {number} low @param {number} high
 * @param {number} from @param {number} to in pixels
 * @param {number} gap the least between ticks, in pixels
 * @returns {Scale}
 */
function linearScale(low, high, from, to, gap, text = tickText)
{
	const range = high - low || 1, least = Math.max(range * gap / Math.max(Math.abs(to - from), 1), 1);
	const decade = 10 ** Math.floor(Math.log10(least));
	const step = decade * ([1, 2, 5].find(times => times * decade >= least) ?? 10);
	const first = Math.ceil(low / step), length = Math.floor(high / step) - first + 1;

	return {
		at: value => from + (to - from) * (value - low) / range,
		ticks: Array.from({length}, (_, i) => (first + i) * step),
		text,
	};
}

/**
 * For durations, with the same parameters. What is below @low, such as 0, is put at @low.
 * @param {number} low @param {number} high @param {number} from @param {number} to @param {number} gap
 * @returns {Scale}
 */
function logScale(low, high, from, to, gap)
{
	const decades = Math.log10(high / low), perDecade = Math.abs(to - from) / decades;
	const steps = perDecade > 3.3 * gap ? [1, 2, 5] : perDecade > 2.1 * gap ? [1, 3] : [1];
	const ticks = [];

	for (let power = 0; 10 ** power <= high; power += Math.max(Math.ceil(gap / perDecade), 1))
		ticks.push(...steps.map(step => step * 10 ** power).filter(tick => tick >= low && tick <= high));
	return {
		at: value => from + (to - from) * Math.log10(Math.max(value, low) / low) / decades,
		ticks: ticks.length > 1 ? ticks : linearScale(low, high, from, to, 1.5 * gap).ticks,
		text: tickText,
	};
}

/**
 * The ends of a logarithmic axis that holds both, with room to spare.
 * @param {number} low @param {number} high @param {number} tick @returns {[number, number]}
 */
function logRange(low, high, tick)
{
	const least = Math.max(tick / 2, 0.5);

	return [Math.max(low, least) / 1.25, Math.max(high, least) * 1.25];
}

/** @param {Plot} plot @param {Scale} x @param {Scale} y */
function drawAxes({svg, left, right, top, bottom}, x, y)
{
	let free = 0;

	for (const tick of [...x.ticks].sort((a, b) => a - b)) {
		const at = x.at(tick), half = x.text(tick).length * CHARACTER / 2;

		draw(svg, "line", {class: "grid", x1: at, x2: at, y1: top, y2: bottom + 4});
		if (at - half < free || at + half > right + 28)
			continue;
		draw(svg, "text", {x: at, y: bottom + 16, "text-anchor": "middle"}, x.text(tick));
		free = at + half;
	}
	for (const tick of y.ticks) {
		draw(svg, "line", {class: "grid", x1: left - 4, x2: right, y1: y.at(tick), y2: y.at(tick)});
		draw(svg, "text", {x: left - 8, y: y.at(tick) + 4, "text-anchor": "end"}, y.text(tick));
	}
}
