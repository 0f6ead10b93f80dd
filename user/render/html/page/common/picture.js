// SPDX-License-Identifier: GPL-2.0
/*
 * A picture that answers the mouse, a finger and the keyboard alike.
 *
 * Whoever draws it names its marks, in rows. A mark has a tip, and may do something. The mouse shows
 * the tip by hovering, and acts by a click. A finger shows it by a tap, and acts by a second. The
 * arrow keys move a cursor along a row and from one to the next, so that they reach every mark.
 */

/**
 * @typedef {object} Meaning
 * @property {() => string} tip
 * @property {() => void} [act]
 * @property {unknown} [key] by which the cursor finds it again in the next drawing
 * @property {Area} [spot] what to outline, if that is not all of it
 *
 * @typedef {Area & Meaning} Mark
 *
 * @typedef {object} Handlers
 * @property {(from: number, to: number, isDone: boolean) => void} [drag] with the pointer's two x
 * @property {Record<string, () => void>} [keys]
 */

/* How far a pointer may be from a mark, and how far it may slip without dragging, in pixels. */
const REACH = 8, FINGER_REACH = 20, SLIP = 5;

/** @type {Picture?} the one whose tip is shown */
let pointedPicture = null;

/** @param {Area} area @param {number} x @param {number} y */
function distanceTo(area, x, y)
{
	return Math.hypot(Math.max(area.x - x, 0, x - area.x - area.width),
			  Math.max(area.y - y, 0, y - area.y - area.height));
}

/**
 * Of two that are equally near, this takes the later, which was drawn on top.
 * @param {Mark[]} marks @param {number} x @param {number} y @returns {Mark|undefined}
 */
function nearest(marks, x, y)
{
	return marks.reduce((best, mark) => distanceTo(mark, x, y) <= distanceTo(best, x, y) ? mark : best, marks[0]);
}

class Picture {
	/** @param {string} id of an element with a label @param {Handlers} handlers */
	constructor(id, handlers = {})
	{
		this.element = byId(id);
		/* It is kept, so that the scroll position and a touch outlast a new drawing. */
		this.svg = draw(this.element, "svg", {"aria-hidden": "true"});
		this.notes = document.createElement("div");
		this.notes.id = `${id}-notes`;
		this.element.after(this.notes);
		this.handlers = handlers;
		/** @type {Mark[][]} */
		this.rows = [];
		/** @type {Mark|undefined} */
		this.current = undefined;
		this.isByKeys = false;
		/** @type {{x: number, isDrag: boolean}?} */
		this.grab = null;

		Object.assign(this.element, {tabIndex: 0, role: "application", className: "picture"});
		this.element.onpointerdown = event => this.onDown(event);
		this.element.onpointermove = event => this.onMove(event);
		this.element.onpointerup = event => this.onUp(event);
		this.element.onpointercancel = () => this.grab = null;
		this.element.onpointerleave = ({pointerType}) => pointerType === "touch" || this.isByKeys || this.hideTip();
		this.element.onkeydown = event => this.onKey(event);
		this.element.onfocus = () => this.element.matches(":focus-visible") &&
			this.point(this.current ?? this.rows[0]?.[0], true);
		this.element.onblur = () => this.hideTip();
	}

	/**
	 * Begins a new drawing.
	 * @param {number} height @returns {Plot}
	 */
	begin(height)
	{
		this.element.hidden = false;

		const width = this.element.clientWidth;

		this.notes.replaceChildren();
		this.svg.replaceChildren();
		this.svg.setAttribute("width", String(width));
		this.svg.setAttribute("height", String(height));
		return {svg: this.svg, left: 56, right: width - 24, top: 16, bottom: height - 22};
	}

	/**
	 * Ends it. The first mark of the first row is where the keyboard starts.
	 * @param {Mark[][]} rows from the top down
	 */
	end(rows)
	{
		const was = this.current, marks = rows.flat();

		this.rows = rows.filter(row => row.length);
		this.current = was?.key === undefined ? undefined : marks.find(({key}) => key === was.key);
		if (pointedPicture === this && this.isByKeys)
			this.point(this.current ?? (was && nearest(marks, was.x, was.y)), true);
		else
			this.hideTip();
	}

	/**
	 * In place of a drawing.
	 * @param {string} why
	 */
	miss(why)
	{
		this.begin(0);
		this.end([]);
		this.element.hidden = true;
		sayMissing(this.notes, why);
	}

	hideTip()
	{
		this.svg.querySelector(".cursor")?.remove();
		if (pointedPicture !== this)
			return;
		pointedPicture = null;
		byId("tip").hidden = true;
	}

	/**
	 * Outlines a mark, and shows its tip.
	 * @param {Mark|undefined} mark @param {boolean} isByKeys @param {number} [x] of the pointer
	 */
	point(mark, isByKeys, x)
	{
		pointedPicture?.hideTip();
		this.isByKeys = isByKeys;
		this.element.classList.toggle("acts", Boolean(mark?.act));
		if (!mark)
			return;

		const spot = mark.spot ?? mark;
		const cursor = draw(this.svg, "rect", {class: "cursor", rx: 3, x: spot.x - 1, y: spot.y - 1,
						       width: spot.width + 2, height: spot.height + 2});

		this.current = mark;
		pointedPicture = this;
		if (isByKeys)
			cursor.scrollIntoView({block: "nearest"});
		byId("tip").textContent = mark.tip();
		this.placeTip(x);
	}

	/** @param {number} [x] */
	placeTip(x)
	{
		const tip = byId("tip"), around = this.svg.querySelector(".cursor")?.getBoundingClientRect();

		tip.hidden = !around || around.bottom < 0 || around.top > innerHeight;
		if (!around)
			return;
		tip.style.left = "0";
		tip.style.left = `${Math.max(0, Math.min((x ?? around.left) + 12, innerWidth - tip.offsetWidth - 24))}px`;
		tip.style.top = `${around.bottom + tip.offsetHeight + 12 > innerHeight ?
			around.top - tip.offsetHeight - 6 : around.bottom + 6}px`;
	}

	/** @param {MouseEvent} event */
	xOf({clientX})
	{
		return clientX - this.svg.getBoundingClientRect().left;
	}

	/** @param {PointerEvent} event */
	markAt(event)
	{
		const x = this.xOf(event), y = event.clientY - this.svg.getBoundingClientRect().top;
		const mark = nearest(this.rows.flat(), x, y);

		return mark && distanceTo(mark, x, y) <= (event.pointerType === "touch" ? FINGER_REACH : REACH) ? mark : undefined;
	}

	/** @param {PointerEvent} event */
	onDown(event)
	{
		if (event.button || this.xOf(event) > this.element.clientWidth)
			return;
		this.grab = {x: this.xOf(event), isDrag: false};
		this.element.setPointerCapture(event.pointerId);
	}

	/** @param {PointerEvent} event */
	onMove(event)
	{
		const {grab, handlers: {drag}} = this;

		if (grab && drag && (grab.isDrag || Math.abs(this.xOf(event) - grab.x) > SLIP)) {
			grab.isDrag = true;
			this.point(undefined, false);
			drag(grab.x, this.xOf(event), false);
		} else if (event.pointerType !== "touch") {
			this.point(this.markAt(event), false, event.clientX);
		}
	}

	/** @param {PointerEvent} event */
	onUp(event)
	{
		const {grab} = this, mark = this.markAt(event);
		const isShown = pointedPicture === this && mark === this.current;

		this.grab = null;
		if (grab?.isDrag)
			this.handlers.drag?.(grab.x, this.xOf(event), true);
		else if (grab && mark?.act && (event.pointerType !== "touch" || isShown))
			mark.act();
		else if (grab)
			this.point(mark, false, event.clientX);
	}

	/** @param {number} across @param {number} down */
	step(across, down)
	{
		const from = this.current, at = this.rows.findIndex(row => from && row.includes(from));

		if (!from || at < 0)
			return this.point(this.rows[0]?.[0], true);

		const row = this.rows[at], {x, y, width} = from.spot ?? from;

		this.point((across ? row[row.indexOf(from) + across] :
			    nearest(this.rows[at + down] ?? [], x + width / 2, y)) ?? from, true);
	}

	/** @param {KeyboardEvent} event */
	onKey(event)
	{
		const act = () => this.current?.act?.();
		/** @type {Record<string, () => void>} */
		const keys = {
			ArrowLeft: () => this.step(-1, 0), ArrowRight: () => this.step(1, 0),
			ArrowUp: () => this.step(0, -1), ArrowDown: () => this.step(0, 1),
			Enter: act, " ": act, Escape: () => this.hideTip(),
			...this.handlers.keys,
		};

		/* With those held, a key is the browser's. */
		if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key])
			return;
		event.preventDefault();
		this.isByKeys = true;
		keys[event.key]();
	}
}

/* The keyboard's cursor scrolls the page itself, and its tip goes along. */
addEventListener("scroll", () => pointedPicture?.isByKeys ? pointedPicture.placeTip() : pointedPicture?.hideTip(), true);
addEventListener("pointerdown", ({target}) =>
	pointedPicture?.element.contains(/** @type {Node} */ (target)) || pointedPicture?.hideTip());
