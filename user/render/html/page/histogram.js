// SPDX-License-Identifier: GPL-2.0
/* A site's histogram, on a logarithmic axis. */

/** @typedef {{low: number, high: number, count: number}} Bucket */

/**
 * The buckets that are in use, cut to the site's extremes. The last has no other upper bound.
 * @param {Site} site @returns {Bucket[]}
 */
function bucketsOf(site)
{
	const pairs = report.histograms.find(histogram => histogram.site === site.id)?.buckets ?? [];
	const edges = report.bucket_edges, max = figure(site, "Max") ?? 0;

	return Array.from({length: pairs.length / 2}, (_, i) => ({
		low: Math.max(edges[pairs[2 * i]], figure(site, "Min") ?? 0),
		high: Math.min(edges[pairs[2 * i] + 1] ?? max, max),
		count: pairs[2 * i + 1],
	}));
}

/**
 * Joins buckets into bars of equal width. One that lies across bars is shared
 * among them, or the bars would beat against the buckets like a comb.
 * @param {Bucket[]} buckets @param {Scale} x @param {number} width of a bar
 */
function barsOf(buckets, x, width)
{
	/** @type {Map<number, number>} */
	const bars = new Map();

	for (const {low, high, count} of buckets) {
		const from = x.at(low) / width, to = x.at(high) / width;

		for (let i = Math.floor(from); i < to || i === Math.floor(from); i++) {
			const share = to > from ? (Math.min(to, i + 1) - Math.max(from, i)) / (to - from) : 1;

			bars.set(i, (bars.get(i) ?? 0) + share * count);
		}
	}
	return bars;
}

/** @param {HTMLElement} parent @param {Site} site @param {Bucket[]} buckets */
function drawHistogram(parent, site, buckets)
{
	const plot = newPlot(parent, 180, "Histogram"), {svg, left, right, top, bottom} = plot;
	const [low, high] = logRange(buckets[0].low, buckets[buckets.length - 1].high);
	const x = logScale(low, high, left, right, 50), width = 7, bars = barsOf(buckets, x, width);
	const y = linearScale(0, Math.max(...bars.values()), bottom, top, 28,
			      count => count.toLocaleString("en-US", {notation: "compact"}));
	const edge = (/** @type {number} */ i) => duration(low * (high / low) ** ((i * width - left) / (right - left)));
	let free = 0;

	drawAxes(plot, x, y);
	for (const [i, count] of bars) {
		/* A lone slow span matters most, so it stays visible. */
		const height = Math.max(bottom - y.at(count), 2);

		draw(svg, "rect", {class: "ink", x: i * width, y: bottom - height, width: width - 1, height});
		tips.set(draw(svg, "rect", {class: "target", x: i * width, y: top, width, height: bottom - top}),
			 () => `${edge(i)} to ${edge(i + 1)}\nabout ${counted(Math.ceil(count), "span")}`);
	}
	for (const name of ["p50", "p99"]) {
		const at = x.at(figure(site, name) ?? 0);

		if (at < free)
			continue;
		draw(svg, "line", {class: "marker", x1: at, x2: at, y1: top - 2, y2: bottom});
		draw(svg, "text", {x: at, y: top - 6, "text-anchor": "middle"}, name);
		free = at + 4 * CHARACTER;
	}
}
