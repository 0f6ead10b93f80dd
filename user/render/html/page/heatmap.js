// SPDX-License-Identifier: GPL-2.0
/* A site's latency over time: when its spans ended, against how long they took. */

const SHADES = 8, ROWS_PER_OCTAVE = 4;

/** @param {number} shade */
function shadeOpacity(shade)
{
	return 0.22 + 0.78 * shade / (SHADES - 1);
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

/** @param {HTMLElement} parent @param {Site} site */
function drawHeatmap(parent, site)
{
	const flat = report.heatmaps.find(map => map.site === site.id)?.cells, edges = report.row_edges;

	if (!flat?.length)
		return sayMissing(parent, flat || report.stats_only || !site.count ? NO_SPANS :
			`Only the first ${number(report.heatmaps.length)} sites have a heat map, ${SIZE_LIMIT}. ` +
			"Name this one in a selector.");

	const cells = Array.from({length: flat.length / 3}, (_, i) => flat.slice(3 * i, 3 * i + 3));
	const plot = newPlot(parent, 190, "Latency over time"), {svg, left, right, top, bottom} = plot;
	const most = cells.reduce((max, cell) => Math.max(max, cell[2]), 1);
	const x = linearScale(report.spans_begin, report.spans_begin + report.spans_duration, left, right, 80);
	const y = logScale(...logRange(edges[cells[0][1]], edges[cells[cells.length - 1][1] + 1]), bottom, top, 20);
	const width = (right - left) / report.columns, paths = Array(SHADES).fill("");

	drawAxes(plot, x, y);
	for (const [column, row, count] of cells) {
		/* An octave's rows differ in height, and the taller must not look busier for it. */
		const shares = row < 2 * ROWS_PER_OCTAVE ? 1 : ROWS_PER_OCTAVE * Math.log2(edges[row + 1] / edges[row]);
		const density = Math.min(Math.max(count / shares, 1), most);
		const shade = most > 1 ? Math.round((SHADES - 1) * Math.log(density) / Math.log(most)) : SHADES - 1;
		const upper = y.at(edges[row + 1]), lower = Math.max(y.at(edges[row]), upper + 1);

		paths[shade] += `M${left + column * width} ${upper}h${width}V${lower}h${-width}z`;
	}
	paths.forEach((d, shade) => draw(svg, "path", {class: "ink", d, opacity: shadeOpacity(shade), "shape-rendering": "crispEdges"}));
	if (most > 1)
		drawHeatKey(plot, most);

	tips.set(draw(svg, "rect", {class: "target", x: left, y: top, width: right - left, height: bottom - top}), event => {
		const corner = svg.getBoundingClientRect(), at = event.clientY - corner.top;
		const column = Math.floor((event.clientX - corner.left - left) / width);
		const cell = cells.find(([c, row]) => c === column && at >= y.at(edges[row + 1]) && at <= y.at(edges[row]));

		return !cell ? "" : `${counted(cell[2], "span")} of ${duration(edges[cell[1]])} to ${duration(edges[cell[1] + 1])}\n` +
			`${duration(report.spans_begin + report.spans_duration * column / report.columns)} into the run`;
	});
}
