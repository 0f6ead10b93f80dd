// SPDX-License-Identifier: GPL-2.0
/* A site's percentile curve. Each nine takes the same width, which spreads out the tail. */

/** @param {number} nines */
function percentileText(nines)
{
	return nines ? `p${Number((100 - 100 / 10 ** nines).toFixed(Math.max(Math.ceil(nines) - 2, 0)))}` : "min";
}

/** @param {HTMLElement} parent @param {Site} site @param {Bucket[]} buckets */
function drawPercentiles(parent, site, buckets)
{
	const plot = newPlot(parent, 180, "Percentiles"), {svg, left, right, top, bottom} = plot;
	const total = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
	/* Far enough for the slowest span to have a step of its own. */
	const nines = Math.log10(2 * total);
	const x = linearScale(0, nines, left, right, 56, percentileText);
	const y = logScale(...logRange(buckets[0].low, buckets[buckets.length - 1].high), bottom, top, 20);
	let below = 0, path = "";

	if (x.at(Math.log10(2)) - left > 26)
		x.ticks.push(Math.log10(2));
	drawAxes(plot, x, y);
	for (const {low, high, count} of buckets) {
		const from = x.at(Math.log10(total / (total - below))), above = total - below - count;
		const to = above ? x.at(Math.log10(total / above)) : right;

		path += `${path ? "L" : "M"}${from} ${y.at(low)}L${to} ${y.at(high)}`;
		tips.set(draw(svg, "rect", {class: "target", x: from, y: top, width: to - from, height: bottom - top}),
			 () => `${counted(above, "span")} (${percent(above, site.count)}) took over ${duration(high)}`);
		below += count;
	}
	draw(svg, "path", {class: "curve", d: path, "pointer-events": "none"});
}
