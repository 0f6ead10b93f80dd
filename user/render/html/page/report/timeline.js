// SPDX-License-Identifier: GPL-2.0
/* What went on around a slow span: a lane for each thread and interrupt, and for each timer. */

/** @typedef {{name: string, rows: Span[][], lines: Line[]}} Lane */

/** @param {Surroundings} around @returns {Lane[]} with the slow span's first */
function lanesOf(around)
{
	/** @type {Map<string, Lane>} */
	const lanes = new Map();
	const laneOf = (/** @type {Span|Line} */ {who, site}) => {
		const key = who ?? String(site), lane = lanes.get(key) ?? {name: who ?? siteName(site), rows: [], lines: []};

		lanes.set(key, lane);
		return lane;
	};
	const slowLane = laneOf(around.slow), alone = !around.slow.who;
	const spans = alone ? [...around.spans] : [around.slow, ...around.spans];

	/* Parents come first, so the first free row is the one under the parent. */
	for (const span of spans.sort((a, b) => a.at - b.at || b.extent - a.extent)) {
		const {rows} = laneOf(span);
		const free = rows.find(row => row[row.length - 1].at + row[row.length - 1].extent <= span.at);

		if (free)
			free.push(span);
		else
			rows.push([span]);
	}
	if (alone)
		slowLane.rows.unshift([around.slow]);
	around.lines.forEach(line => laneOf(line).lines.push(line));
	return [...lanes.values()];
}

/**
 * When a span ended, as the commands give it.
 * @param {Surroundings} around @param {Span} span
 */
function endText(around, span)
{
	return `${span === around.slow ? seconds(around.end) : seconds(around.origin, span.at + span.extent)} s`;
}

/** @param {Surroundings} around @param {Span} span */
function spanTip(around, span)
{
	return [
		`${shortName(span.site)} · ${duration(lengthOf(span))}`,
		span.length === undefined ? "" : `in laps, over ${duration(span.extent)}`,
		span === around.slow && around.is_open ? "still open" : `ended at ${endText(around, span)} on cpu${span.cpu}`,
		span.submitter ? `submitted by ${span.submitter}` : "",
		tagsText(span.tags),
		span.bytes === undefined ? "" : sizeText(span.bytes),
		span.value ? `value ${span.value}` : "",
	].filter(Boolean).join("\n");
}

/* Below this width, a lane's name has a line to itself. */
const NAMES_ABOVE_WIDTH = 760;

class Timeline {
	constructor()
	{
		this.picture = new Picture("timeline", {
			drag: (from, to, isDone) => this.onDrag(from, to, isDone),
			keys: {"+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2), Escape: () => this.zoom(Infinity)},
		});
		this.shown = report.timelines[0];
		this.from = this.to = this.left = this.right = this.dragged = 0;
		/** @type {Mark[][]} */
		this.marks = [];

		byId("pan-left").onclick = () => this.pan(-0.25);
		byId("pan-right").onclick = () => this.pan(0.25);
		byId("zoom-in").onclick = () => this.zoom(0.5);
		byId("zoom-out").onclick = () => this.zoom(2);
		byId("zoom-reset").onclick = () => this.zoom(Infinity);
		this.picture.element.addEventListener("wheel", event => this.onWheel(event), {passive: false});
	}

	/** @param {WheelEvent} event */
	onWheel(event)
	{
		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		this.zoom(2 ** Math.max(-0.5, Math.min(event.deltaY / 100, 0.5)),
			  (this.picture.xOf(event) - this.left) / (this.right - this.left));
	}

	/** @param {number} from @param {number} to @param {boolean} isDone */
	onDrag(from, to, isDone)
	{
		this.pan((from - to - this.dragged) / (this.right - this.left));
		this.dragged = isDone ? 0 : from - to;
	}

	/** @param {number} from @param {number} length @returns {[number, number]} the nearest that fits */
	fit(from, length)
	{
		const whole = this.shown.to - this.shown.from, kept = Math.min(Math.max(length, 1000, whole / 1e9), whole);

		return [Math.round(Math.max(this.shown.from, Math.min(from, this.shown.to - kept))), Math.round(kept)];
	}

	/** @param {number} from @param {number} length */
	moveTo(from, length)
	{
		const fitted = this.fit(from, length);

		view.adjust({zoom: fitted[1] < this.shown.to - this.shown.from ? fitted.join() : null});
	}

	/** @param {number} widths */
	pan(widths)
	{
		this.moveTo(this.from + widths * (this.to - this.from), this.to - this.from);
	}

	/** @param {number} factor @param {number} pivot the place that stays still, from 0 to 1 */
	zoom(factor, pivot = 0.5)
	{
		const was = this.to - this.from, [, length] = this.fit(0, was * factor);

		this.moveTo(this.from + pivot * (was - length), length);
	}

	/**
	 * Draws what lies in sight of something that lasts, as a mark that zooms in on it.
	 * @param {Scale} x @param {number} y @param {{at: number, extent: number}} what
	 * @param {string} name @param {number} ps @param {Attributes} look @param {() => string} tip
	 * @returns {Mark[]}
	 */
	drawStretch(x, y, what, name, ps, look, tip)
	{
		const {at, extent} = what, from = Math.max(x.at(at), this.left), to = Math.min(x.at(at + extent), this.right);

		return to < from ? [] : [{
			...drawBox(this.picture.svg, from, y, to - from, name, ps, look),
			key: what, tip, act: () => this.moveTo(at - extent / 10, extent * 1.2),
		}];
	}

	/** @param {number} y @param {string} name @returns {number} the y of the lane's first row */
	drawName(y, name)
	{
		const {svg} = this.picture, isAbove = this.right < NAMES_ABOVE_WIDTH;

		draw(svg, "line", {class: "grid", x1: 0, x2: this.right, y1: y, y2: y});
		draw(svg, "text", {x: 0, y: y + 17, class: "name lane"}, fitted(name, isAbove ? this.right : this.left - 6));
		return y + 4 + (isAbove ? ROW : 0);
	}

	/** @param {Scale} x @param {number} y @param {Lane} lane @returns {number} the next y */
	drawLane(x, y, {name, rows, lines})
	{
		y = this.drawName(y, name);
		for (const row of rows) {
			this.marks.push(row.flatMap(span => this.drawStretch(
				x, y, span, span.who ? boxName(span.site) : tagsText(span.tags), lengthOf(span),
				{style: siteStyle(span.site), class: span === this.shown.slow ? "box slow" : "box"},
				() => spanTip(this.shown, span))));
			y += ROW;
		}
		this.marks.push(lines.filter(({at}) => at >= this.from && at <= this.to).sort((a, b) => a.at - b.at).map(line => {
			draw(this.picture.svg, "path", {class: "line", d: `M${x.at(line.at)} ${y + 2}l6 7l-6 7l-6 -7z`});
			return {x: x.at(line.at) - 6, y: y + 2, width: 12, height: 14, key: line, tip: () => `${siteName(line.site)}\n${line.text}`};
		}));
		return y + (lines.length ? ROW : 0) + 2;
	}

	/** @param {Scale} x @param {number} y @returns {number} the next y */
	drawWhy(x, y)
	{
		const {why, slow} = this.shown;

		if (!why || why.unexplained)
			return y;

		/* What lies between the stretches is time spent running only if they are all here. */
		const [share, text] = why.nr_stretches > why.stretches.length ?
			["unknown", "running, or in interruptions that are not drawn"] : ["running", "running"];
		const ends = [0, ...why.stretches.map(({at, extent}) => at + extent)];
		const gaps = ends.map((at, i) => ({share, text, at, extent: (why.stretches[i]?.at ?? slow.extent) - at}));
		const parts = [...why.stretches, ...gaps.filter(({extent}) => extent > 1)].sort((a, b) => a.at - b.at);

		y = this.drawName(y, why.of_submitter ? "its submitter" : "where its time went");
		this.marks.push(parts.flatMap(part => this.drawStretch(x, y, part, part.share, part.extent, {class: `box ${part.share}`},
									() => `${duration(part.extent)} ${part.text}`)));
		return y + ROW + 2;
	}

	/** @param {Surroundings} around */
	show(around)
	{
		const {svg, right} = this.picture.begin(ROW), [from = around.from, length = Infinity] = view.numbers("zoom");

		this.shown = around;
		[this.from, this.to] = this.fit(from, length);
		this.to += this.from;
		this.left = right < NAMES_ABOVE_WIDTH ? 8 : 170;
		this.right = right;
		this.marks = [];

		const x = linearScale(this.from, this.to, this.left, right, 90), {trigger} = around;
		const [begin, end] = [0, around.slow.extent].map(at => Math.max(this.left, Math.min(x.at(at), right)));

		draw(svg, "rect", {class: "band", x: begin, y: ROW, width: end - begin, height: "100%"});
		for (const tick of x.ticks) {
			draw(svg, "line", {class: "grid", x1: x.at(tick), x2: x.at(tick), y1: ROW - 4, y2: "100%"});
			draw(svg, "text", {x: x.at(tick), y: 11, "text-anchor": x.at(tick) < 30 ? "start" : "middle"}, x.text(tick));
		}
		svg.setAttribute("height", String(lanesOf(around).reduce((y, lane) => this.drawLane(x, y, lane), this.drawWhy(x, ROW))));
		if (trigger !== undefined && trigger >= this.from && trigger <= this.to) {
			draw(svg, "line", {class: "trigger", x1: x.at(trigger), x2: x.at(trigger), y1: ROW - 4, y2: "100%"});
			this.marks.unshift([{x: x.at(trigger) - 4, y: 2, width: 8, height: ROW - 4, tip: () => report.trigger ?? ""}]);
		}
		this.picture.end(this.marks);
	}
}
