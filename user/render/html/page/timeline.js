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

/** @param {Span} span */
function spanTitle(span)
{
	return `${shortName(span.site)} · ${duration(span.length ?? span.extent)}`;
}

/** @type {Record<string, string>} */
const SHARE_COLOURS = {running: "#8fd19e", asleep: "#9ec5fe", runnable: "#ffda6a", hardirq: "#f1aeb5",
		       softirq: "#d3b8f5", spinning: "#ffb877", unknown: "#ced4da"};

/** @param {Why} why */
function whyText({unexplained, of_submitter, shares, stretches, nr_stretches})
{
	if (unexplained)
		return `Where its time went is unknown: ${unexplained}.`;
	return (of_submitter ? "Its submitter's time meanwhile: " : "Its time: ") + Object.entries(shares).filter(([, ps]) => ps)
		.map(([share, ps]) => `${duration(ps)} ${share}`).join(", ") + "." +
		(nr_stretches > stretches.length ?
			` Only ${number(stretches.length)} of its ${number(nr_stretches)} interruptions are drawn.` : "");
}

class Timeline {
	constructor()
	{
		const menu = /** @type {HTMLSelectElement} */ (byId("outlier")), view = byId("timeline");

		this.shown = report.timelines[0];
		this.lanes = /** @type {Lane[]} */ ([]);
		this.from = this.to = this.left = this.right = 0;

		for (const {slow, origin, trigger} of report.timelines)
			add(menu, "option", {}, `${trigger === undefined ? "" : "Trigger: "}` +
			    `${fitted(spanTitle(slow), 560)}, at ${instant(origin, 0)}`);
		menu.onchange = () => this.open(report.timelines[menu.selectedIndex]);
		byId("zoom-in").onclick = () => this.zoom(0.5);
		byId("zoom-out").onclick = () => this.zoom(2);
		byId("zoom-reset").onclick = () => this.zoom(Infinity);
		view.addEventListener("wheel", event => this.onWheel(event), {passive: false});
		view.onkeydown = event => this.onKey(event);
		view.onpointerdown = event => this.onGrab(event);
		this.open(this.shown);
	}

	/** @param {WheelEvent} event */
	onWheel(event)
	{
		const x = event.clientX - byId("timeline").getBoundingClientRect().left;

		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		this.zoom(2 ** Math.max(-0.5, Math.min(event.deltaY / 100, 0.5)), (x - this.left) / (this.right - this.left));
	}

	/** @param {KeyboardEvent} event */
	onKey({key})
	{
		if (key === "ArrowLeft" || key === "ArrowRight")
			this.pan(key === "ArrowLeft" ? -0.1 : 0.1);
		else if (key === "+" || key === "=" || key === "-")
			this.zoom(key === "-" ? 2 : 0.5);
	}

	/** @param {PointerEvent} grab */
	onGrab(grab)
	{
		const held = new AbortController(), {signal} = held;
		let x = grab.clientX;

		if (grab.button)
			return;
		addEventListener("pointermove", ({clientX}) => {
			this.pan((x - clientX) / (this.right - this.left));
			x = clientX;
		}, {signal});
		for (const end of ["pointerup", "pointercancel"])
			addEventListener(end, () => held.abort(), {signal});
	}

	/** @param {number} from @param {number} length */
	moveTo(from, length)
	{
		this.from = Math.max(this.shown.from, Math.min(from, this.shown.to - length));
		this.to = this.from + length;
		this.show();
	}

	/** @param {number} widths */
	pan(widths)
	{
		this.moveTo(this.from + widths * (this.to - this.from), this.to - this.from);
	}

	/** @param {number} factor @param {number} pivot the place that stays still, from 0 to 1 */
	zoom(factor, pivot = 0.5)
	{
		const whole = this.shown.to - this.shown.from, was = this.to - this.from;
		const length = Math.min(Math.max(was * factor, 1000, whole / 1e9), whole);

		this.moveTo(this.from + pivot * (was - length), length);
	}

	/** @param {Surroundings} around */
	open(around)
	{
		const notes = emptied("timeline-notes"), {spans, lines, nr_spans, nr_lines} = around;

		this.shown = around;
		this.lanes = lanesOf(around);
		add(notes, "p", {}, `Times count from the start of the outlined span, ${instant(around.origin, 0)} into the run.`);
		if (around.slow.submitter)
			add(notes, "p", {id: "submitter"}, `It was submitted by ${around.slow.submitter}.`);
		if (around.slow.tags)
			add(notes, "p", {id: "tags"}, `Its tags: ${around.slow.tags}.`);
		if (around.why)
			add(notes, "p", {id: "why"}, whyText(around.why));
		if (spans.length < nr_spans)
			add(notes, "p", {class: "notice"}, `Thinned to ${number(spans.length)} of the ${number(nr_spans)} ` +
			    "spans around it: those of its own thread first, then the longest.");
		if (lines.length < nr_lines)
			add(notes, "p", {class: "notice"}, `Thinned to ${number(lines.length)} of the ${number(nr_lines)} ` +
			    "log lines around it: those of its own thread first, then the nearest.");

		const log = add(notes, "div", {class: "log"});

		for (const {at, who, site, text} of [...lines].sort((a, b) => a.at - b.at))
			add(log, "p", {}, `${at > 0 ? "+" : ""}${duration(at)} ${who} ${siteName(site)}] ${text}`);
		this.moveTo(around.from, around.to - around.from);
	}

	/** @param {SVGElement} svg @param {Scale} x @param {number} y @param {Span} span */
	drawSpan(svg, x, y, span)
	{
		const from = Math.max(x.at(span.at), this.left), to = Math.min(x.at(span.at + span.extent), this.right);
		const look = {style: siteStyle(span.site), class: span === this.shown.slow ? "box slow" : "box"};
		const name = span.who ? shortName(span.site) : "";

		if (to < from)
			return;
		tips.set(drawBox(svg, from, y, to - from, name, span.length ?? span.extent, look), () => [
			spanTitle(span),
			span.length === undefined ? "" : `in laps, over ${duration(span.extent)}`,
			`began at ${instant(this.shown.origin, span.at)}, ended on cpu${span.cpu}`,
			span.submitter ? `submitted by ${span.submitter}` : "",
			span.tags ?? "",
			span.bytes === undefined ? "" : sizeText(span.bytes),
			span.value ? `value ${span.value}` : "",
		].filter(Boolean).join("\n"));
	}

	/** @param {SVGElement} svg @param {Scale} x @param {number} y @param {Lane} lane */
	drawLane(svg, x, y, {name, rows, lines})
	{
		draw(svg, "line", {class: "grid", x1: 0, x2: this.right, y1: y, y2: y});
		y += 4;
		draw(svg, "text", {x: 0, y: y + 13, class: "name"}, fitted(name, this.left - 6));
		for (const row of rows) {
			row.forEach(span => this.drawSpan(svg, x, y, span));
			y += ROW;
		}
		for (const line of lines.filter(({at}) => at >= this.from && at <= this.to))
			tips.set(draw(svg, "path", {class: "line", d: `M${x.at(line.at)} ${y + 2}l6 7l-6 7l-6 -7z`}),
				 () => `${siteName(line.site)}\n${line.text}`);
		return y + (lines.length ? ROW : 0) + 2;
	}

	/** @param {SVGElement} svg @param {Scale} x @param {number} y @returns {number} the next y */
	drawWhy(svg, x, y)
	{
		const {why, slow} = this.shown;

		if (!why || why.unexplained)
			return y;
		/* What lies between the stretches is time spent running only if they are all here. */
		const rest = why.nr_stretches > why.stretches.length ?
			{share: "unknown", at: 0, text: "running, or in interruptions that are not drawn",
			 extent: slow.extent} :
			{share: "running", at: 0, text: "running", extent: slow.extent};
		const drawn = why.stretches.reduce((sum, {extent}) => sum + extent, 0);

		draw(svg, "text", {x: 0, y: y + 17, class: "name"}, why.of_submitter ? "its submitter" : "where its time went");
		for (const {share, at, extent, text} of [rest, ...why.stretches]) {
			const from = Math.max(x.at(at), this.left), to = Math.min(x.at(at + extent), this.right);
			const shown = text === rest.text ? extent - drawn : extent;
			const look = {style: `fill: ${SHARE_COLOURS[share]}`, class: "box"};

			if (to >= from)
				tips.set(drawBox(svg, from, y + 4, to - from, share, shown, look),
					 () => `${duration(shown)} ${text}`);
		}
		return y + ROW + 6;
	}

	show()
	{
		const view = byId("timeline"), width = view.clientWidth;
		/* It is kept, so that the scroll position and a touch outlast a redraw. */
		const svg = view.querySelector("svg") ?? draw(view, "svg", {role: "img", "aria-label": "Timeline"});

		this.left = Math.min(170, width / 4);
		this.right = width - 24;
		svg.replaceChildren();

		const x = linearScale(this.from, this.to, this.left, this.right, 90);
		const [from, to] = [0, this.shown.slow.extent].map(at => Math.max(this.left, Math.min(x.at(at), this.right)));

		draw(svg, "rect", {class: "band", x: from, y: ROW, width: to - from, height: "100%"});
		for (const tick of x.ticks) {
			draw(svg, "line", {class: "grid", x1: x.at(tick), x2: x.at(tick), y1: ROW - 4, y2: "100%"});
			draw(svg, "text", {x: x.at(tick), y: 11, "text-anchor": "middle"}, x.text(tick));
		}
		svg.setAttribute("height", String(this.lanes.reduce((y, lane) => this.drawLane(svg, x, y, lane),
								    this.drawWhy(svg, x, ROW))));
		const {trigger} = this.shown;

		if (trigger !== undefined && trigger >= this.from && trigger <= this.to)
			tips.set(draw(svg, "line", {class: "trigger", x1: x.at(trigger), x2: x.at(trigger), y1: ROW - 4, y2: "100%"}),
				 () => report.trigger);
		svg.setAttribute("width", String(width));
	}
}
