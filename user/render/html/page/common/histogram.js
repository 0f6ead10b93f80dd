// SPDX-License-Identifier: GPL-2.0
/* Histograms on a logarithmic axis: one, or several over each other. */

/**
 * @typedef {object} Layer
 * @property {Tally} tally it has buckets
 * @property {string} [name] if there are several; it is their class too
 * @property {(share: number) => string} [text] a percentile as a table has it, if one does
 */

const BAR_WIDTH = 7;

/** @param {Layer[]} layers */
function rangeOf(layers)
{
	const tallies = layers.map(({tally}) => tally);

	return logRange(Math.min(...tallies.map(tally => tally.ps(tally.min))),
			Math.max(...tallies.map(tally => tally.ps(tally.max))), tallies[0].tick);
}

/**
 * Joins whole buckets into bars of about one width, so that each span is in one bar. A bar's
 * height is its count over its true width, or the bars would beat against the buckets like a comb.
 * @param {Tally} tally @param {Scale} x
 */
function barsOf(tally, x)
{
	const {shift, beyond} = tally;
	const edge = (/** @type {number} */ row) => x.at(tally.ps(row > beyond ? tally.max : bucketLow(row)));
	const place = (/** @type {number} */ row) => Math.floor((edge(row) + edge(rowAfter(row, shift))) / 2 / BAR_WIDTH);
	/** @type {{low: number, high: number, count: number, first: number, end: number}[]} */
	const bars = [];

	for (const {index, low, high, count} of tally.buckets()) {
		let bar = bars[bars.length - 1];

		if (!bar || index >= bar.end) {
			bar = {low, high, count: 0, first: index, end: rowAfter(index, shift)};
			while (bar.first > 0 && place(rowOf(bar.first - 1, shift)) === place(index))
				bar.first = rowOf(bar.first - 1, shift);
			while (bar.end < beyond && place(bar.end) === place(index))
				bar.end = rowAfter(bar.end, shift);
			bars.push(bar);
		}
		bar.high = high;
		bar.count += count;
	}

	/* A bucket of a few whole cycles has no width to speak of, and the last has no end. */
	const isEven = (/** @type {typeof bars[0]} */ bar) => bar.first >= STEPS && bar.end <= beyond;
	const widths = bars.filter(isEven).map(bar => edge(bar.end) - edge(bar.first));
	const usual = widths.reduce((sum, each) => sum + each, 0) / widths.length;

	return bars.map(bar => ({
		...bar, from: edge(bar.first), to: edge(bar.end),
		density: isEven(bar) ? bar.count * usual / (edge(bar.end) - edge(bar.first)) : bar.count,
	}));
}

/** @param {Plot} plot @param {Scale} x @param {Layer[]} layers */
function drawMarkers({svg, top, bottom}, x, layers)
{
	const markers = layers.flatMap(({tally, name}) => (name ? [50] : [50, 99]).map(share =>
		({at: x.at(tally.percentile(share)), name, text: `${name ? `${name} ` : ""}p${share}`})));
	let free = 0;

	for (const {at, name, text} of markers.sort((a, b) => a.at - b.at)) {
		const half = text.length * CHARACTER / 2;

		if (at - half < free && !name)
			continue;
		draw(svg, "line", {class: `marker ${name ?? ""}`, x1: at, x2: at, y1: top - 2, y2: bottom});
		draw(svg, "text", {x: Math.max(at, free + half), y: top - 6, "text-anchor": "middle"}, text);
		free = Math.max(at, free + half) + half;
	}
}

/**
 * Several layers may have different numbers of spans, so each is then drawn in percent of its own.
 * @param {Picture} picture @param {Layer[]} layers
 */
function drawHistogram(picture, layers, height = 180)
{
	const plot = picture.begin(height), {svg, left, right, top, bottom} = plot;
	const x = logScale(...rangeOf(layers), left, right, 50);
	const drawn = layers.map(({tally, name}) => ({tally, name, bars: barsOf(tally, x), unit: name ? tally.count / 100 : 1}));
	const y = linearScale(0, Math.max(...drawn.flatMap(({bars, unit}) => bars.map(bar => bar.density / unit))), bottom, top, 28,
			      count => layers[0].name ? `${count}%` : count.toLocaleString("en-US", {notation: "compact"}));

	drawAxes(plot, x, y);

	const rows = drawn.map(({tally, name, bars, unit}) => bars.map(bar => {
		/* A lone slow span matters most, so it stays visible. */
		const tall = Math.max(bottom - y.at(bar.density / unit), 2);
		const from = Math.max(bar.from, left), width = Math.max(Math.min(bar.to, right) - from, 3);
		const spot = {x: from, y: bottom - tall, width: width - 1, height: tall};
		const range = bar.low === bar.high ? duration(bar.low) : `${duration(bar.low)} to ${duration(bar.high)}`;

		draw(svg, "rect", {class: `ink ${name ?? ""}`, ...spot});
		return {
			...name ? spot : {x: from, y: top, width, height: bottom - top}, spot,
			tip: () => `${name ? `${name}: ` : ""}${range}\n${counted(bar.count, "span")}, ${percent(bar.count, tally.count)}`,
		};
	}));

	drawMarkers(plot, x, layers);
	picture.end(rows);
}
