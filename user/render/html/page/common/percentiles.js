// SPDX-License-Identifier: GPL-2.0
/* Percentile curves. Each nine takes the same width, which spreads out the tail. */

/** @param {number} nines */
function shareOf(nines)
{
	return Number((100 - 100 / 10 ** nines).toPrecision(Math.max(Math.ceil(nines), 2) + 1));
}

/** @param {number} share */
function percentileName(share)
{
	return share === 100 ? "max" : share ? `p${share}` : "min";
}

/**
 * The percentiles that can be pointed at.
 * @param {number} count
 */
function stopsOf(count)
{
	const stops = [0, 50, 75];

	for (let nines = 1; 10 ** nines <= count; nines++)
		stops.push(shareOf(nines), ...2 * 10 ** nines <= count ? [shareOf(nines + Math.log10(2))] : []);
	return [...stops.filter(share => count * (100 - share) >= 100), 100];
}

/** @param {Layer} layer @param {number} share */
function percentileTip({tally, name, text}, share)
{
	const longer = tally.count - tally.rank(share);
	const time = text?.(share) || `${tally.isEstimate(share) ? "~" : ""}${duration(tally.percentile(share))}`;

	return `${name ? `${name} ` : ""}${percentileName(share)}: ${time}` +
		(share && longer ? `\n${counted(longer, "span")} of ${number(tally.count)} rank${longer === 1 ? "s" : ""} above it` : "");
}

/** @param {Tally} tally @param {Scale} x @param {Scale} y @param {number} right */
function curveOf(tally, x, y, right)
{
	const buckets = tally.buckets(), total = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
	let below = 0;

	return buckets.map(({low, high, count}, i) => {
		const from = x.at(Math.log10(total / (total - below))), above = total - (below += count);

		return `${i ? "L" : "M"}${from} ${y.at(low)}L${above ? x.at(Math.log10(total / above)) : right} ${y.at(high)}`;
	}).join("");
}

/** @param {Picture} picture @param {Layer[]} layers */
function drawPercentiles(picture, layers, height = 180)
{
	const plot = picture.begin(height), {svg, left, right, top, bottom} = plot;
	const most = Math.max(...layers.map(({tally}) => tally.count)), stops = stopsOf(most);
	/* Far enough for the slowest span to have a step of its own. */
	const x = linearScale(0, Math.log10(2 * most), left, right, 56, nines => percentileName(shareOf(nines)));
	const y = logScale(...rangeOf(layers), bottom, top, 20);
	const places = stops.map(share => share < 100 ? x.at(Math.log10(100 / (100 - share))) : right);

	if (x.at(Math.log10(2)) - left > 26)
		x.ticks.push(Math.log10(2));
	drawAxes(plot, x, y);
	for (const {tally, name} of layers)
		draw(svg, "path", {class: `curve ${name ?? ""}`, d: curveOf(tally, x, y, right)});

	picture.end([stops.map((share, i) => {
		const from = (places[i] + (places[i - 1] ?? left)) / 2, to = (places[i] + (places[i + 1] ?? right)) / 2;
		const heights = layers.map(({tally}) => y.at(tally.percentile(share))), highest = Math.min(...heights);

		if ([50, 90, 99, 99.9].includes(share))
			heights.forEach((cy, nth) => draw(svg, "circle", {class: `dot ${layers[nth].name ?? ""}`, cx: places[i], cy, r: 3}));
		return {
			x: from, y: top, width: to - from, height: bottom - top,
			spot: {x: places[i] - 4, y: highest - 4, width: 8, height: Math.max(...heights) - highest + 8},
			tip: () => layers.map(layer => percentileTip(layer, share)).join("\n"),
		};
	})]);
}
