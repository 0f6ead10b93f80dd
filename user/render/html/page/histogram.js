// SPDX-License-Identifier: GPL-2.0
/* A site's histogram, on a logarithmic axis. */

/* The buckets at the start, which are one cycle wide. */
const FINE_BUCKETS = 32;

/** @typedef {{index: number, low: number, high: number, count: number}} Bucket */

/** @param {Site} site */
function histogramOf(site)
{
	return report.histograms.find(histogram => histogram.site === site.id);
}

/**
 * The lower bounds of the site's buckets, up to the one that has no upper bound.
 * @param {Site} site
 */
function edgesOf(site)
{
	return report.bucket_edges.slice(0, (histogramOf(site)?.beyond ?? Infinity) + 1);
}

/**
 * The buckets that are in use, cut to the site's extremes. The last has no other upper bound.
 * @param {Site} site @returns {Bucket[]}
 */
function bucketsOf(site)
{
	const pairs = histogramOf(site)?.buckets ?? [];
	const edges = edgesOf(site), max = figure(site, "Max") ?? 0;

	return Array.from({length: pairs.length / 2}, (_, i) => ({
		index: pairs[2 * i],
		low: Math.max(edges[pairs[2 * i]], figure(site, "Min") ?? 0),
		high: Math.min(edges[pairs[2 * i] + 1] ?? max, max),
		count: pairs[2 * i + 1],
	}));
}

/**
 * Joins whole buckets into bars of about one width, so that each span is in one bar. A bar's
 * height is its count over its true width, or the bars would beat against the buckets like a comb.
 * @param {Site} site @param {Bucket[]} buckets @param {Scale} x @param {number} width of a bar
 */
function barsOf(site, buckets, x, width)
{
	const edges = edgesOf(site), last = buckets[buckets.length - 1];
	const edge = (/** @type {number} */ i) => x.at(edges[i] ?? last.high);
	const place = (/** @type {number} */ i) => Math.floor((edge(i) + edge(i + 1)) / 2 / width);
	/** @type {{low: number, high: number, count: number, first: number, end: number}[]} */
	const bars = [];

	for (const {index, low, high, count} of buckets) {
		let bar = bars[bars.length - 1];

		if (!bar || index >= bar.end) {
			bar = {low, high, count: 0, first: index, end: index + 1};
			while (bar.first > 0 && place(bar.first - 1) === place(index))
				bar.first--;
			while (bar.end < edges.length - 1 && place(bar.end) === place(index))
				bar.end++;
			bars.push(bar);
		}
		bar.high = high;
		bar.count += count;
	}

	/* A bucket of a few whole cycles has no width to speak of, and the last has no end. */
	const isEven = (/** @type {typeof bars[0]} */ bar) => bar.first >= FINE_BUCKETS && bar.end < edges.length;
	const widths = bars.filter(isEven).map(bar => edge(bar.end) - edge(bar.first));
	const usual = widths.reduce((sum, each) => sum + each, 0) / widths.length;

	return bars.map(bar => ({
		...bar, from: edge(bar.first), to: edge(bar.end),
		density: isEven(bar) ? bar.count * usual / (edge(bar.end) - edge(bar.first)) : bar.count,
	}));
}

/** @param {HTMLElement} parent @param {Site} site @param {Bucket[]} buckets */
function drawHistogram(parent, site, buckets)
{
	const plot = newPlot(parent, 180, "Histogram"), {svg, left, right, top, bottom} = plot;
	const [low, high] = logRange(buckets[0].low, buckets[buckets.length - 1].high);
	const x = logScale(low, high, left, right, 50), bars = barsOf(site, buckets, x, 7);
	const y = linearScale(0, Math.max(...bars.map(bar => bar.density)), bottom, top, 28,
			      count => count.toLocaleString("en-US", {notation: "compact"}));
	let free = 0;

	drawAxes(plot, x, y);
	for (const bar of bars) {
		/* A lone slow span matters most, so it stays visible. */
		const height = Math.max(bottom - y.at(bar.density), 2);
		const from = Math.max(bar.from, left), width = Math.max(Math.min(bar.to, right) - from, 3);

		draw(svg, "rect", {class: "ink", x: from, y: bottom - height, width: width - 1, height});
		tips.set(draw(svg, "rect", {class: "target", x: from, y: top, width, height: bottom - top}),
			 () => `${duration(bar.low)} to ${duration(bar.high)}\n${counted(bar.count, "span")}`);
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
