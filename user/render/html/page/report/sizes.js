// SPDX-License-Identifier: GPL-2.0
/* A site's times against its sizes, by powers of two: a line from min to max, and a box from p50 to p99. */

/** @param {number} size as in a Series */
function sizeName(size)
{
	return size < 3 ? `${size - 1} B` : `${sizeText(2 ** (size - 2))}+`;
}

/** @param {number} size @param {Tally} tally */
function sizeTip(size, tally)
{
	const row = figuresOf(tally, false), total = figure(row, "Total");

	return `${sizeName(size)}: ${counted(tally.count, "span")}\n` +
		["Min", "p50", "p99", "Max"].map(name => `${name.toLowerCase()} ${figureText(row, name)}`).join(", ") +
		(total && tally.bytes ? `\n${sizeText(tally.bytes * 1e12 / total)}/s inside the spans` : "");
}

/** @param {Picture} picture @param {{size: number, tally: Tally}[]} groups from the smallest */
function drawSizes(picture, groups)
{
	const plot = picture.begin(180), {svg, left, right, top, bottom} = plot;
	const first = groups[0].size, step = (right - left) / (groups[groups.length - 1].size - first + 1);
	const x = {at: (/** @type {number} */ size) => left + step * (size - first + 0.5), ticks: groups.map(({size}) => size), text: sizeName};
	const y = logScale(...rangeOf(groups), bottom, top, 20), width = Math.min(step * 0.6, 36);

	drawAxes(plot, x, y);
	picture.end([groups.map(({size, tally}) => {
		const [min, p50, p99, max] = [0, 50, 99, 100].map(share => y.at(tally.percentile(share))), at = x.at(size);

		draw(svg, "path", {class: "curve", d: `M${at} ${min}V${max}M${at - width / 2} ${p50}h${width}`});
		draw(svg, "rect", {class: "ink", x: at - width / 2, y: p99, width, height: p50 - p99, opacity: 0.4});
		return {
			x: at - step / 2, y: top, width: step, height: bottom - top,
			spot: {x: at - width / 2 - 2, y: max - 2, width: width + 4, height: min - max + 4},
			tip: () => sizeTip(size, tally),
		};
	})]);
	note(picture.notes, "A box goes from p50 to p99, and its line from min to max.");
	noteWholeSite(picture.notes);
}

/** @param {Picture} picture */
function showSizes(picture)
{
	const site = choice.wholePictured;
	const series = site && seriesOfSites.get(site.id) || [];
	const groups = [...new Set(series.map(({size}) => size ?? 0))].filter(Boolean).sort((a, b) => a - b)
		.map(size => ({size, tally: choice.tallyOfCells(choice.cells(series.filter(each => each.size === size)))}))
		.filter(({tally}) => tally.count);

	byId("sizes-section").hidden = !site?.bytes && !groups.length;
	if (groups.length)
		drawSizes(picture, groups);
	else
		picture.miss(site && report.grid.plain_sites.includes(site.id) ?
			`This site's sizes are left out, ${SIZE_LIMIT}. Make the page with --by bytes.` : whyNoCells(site));
}
