// SPDX-License-Identifier: GPL-2.0
/*
 * What is chosen, sorted and zoomed. All of that lives in the page's address, and the page is drawn
 * from nothing else, so that a copied address, a reload and Back all give the same view.
 */

/* A browser ignores an address that changes at every step of a drag. */
const ADDRESS_DELAY_MS = 100;

class View {
	constructor()
	{
		this.state = new URLSearchParams(location.hash.slice(1));
		/** @type {{keys: string[], show: () => void, shown?: string}[]} */
		this.parts = [];
		this.timer = 0;
	}

	/** @param {string} key */
	get(key)
	{
		return this.state.get(key);
	}

	/** @param {string} key @returns {number[]} none, unless there are only numbers, with commas between */
	numbers(key)
	{
		const numbers = this.get(key)?.split(",").map(parseFloat) ?? [];

		return numbers.every(Number.isFinite) ? numbers : [];
	}

	/**
	 * Has @show called whenever the value changes of a key that begins with one of @keys.
	 * @param {string[]} keys @param {() => void} show
	 */
	follow(keys, show)
	{
		this.parts.push({keys, show});
	}

	/** @param {Record<string, string|number|null>} changes a key goes if its value is null */
	apply(changes)
	{
		for (const [key, value] of Object.entries(changes)) {
			if (value === null)
				this.state.delete(key);
			else
				this.state.set(key, String(value));
		}
		this.state.sort();
		this.draw();
	}

	/**
	 * For a choice, which Back undoes.
	 * @param {Record<string, string|number|null>} changes
	 */
	choose(changes)
	{
		const was = String(this.state);

		if (this.timer)
			this.save();
		this.apply(changes);
		if (String(this.state) !== was)
			history.pushState(null, "", `#${this.state}`);
	}

	/**
	 * For what changes by many small steps.
	 * @param {Record<string, string|number|null>} changes
	 */
	adjust(changes)
	{
		this.apply(changes);
		this.timer ||= setTimeout(() => this.save(), ADDRESS_DELAY_MS);
	}

	save()
	{
		clearTimeout(this.timer);
		this.timer = 0;
		history.replaceState(null, "", `#${this.state}`);
	}

	/* An element that is made anew gets the focus back by its data-key. */
	draw(isWhole = false)
	{
		const key = document.activeElement?.getAttribute("data-key");

		for (const part of this.parts) {
			const wanted = [...this.state].filter(([name]) => part.keys.some(start => name.startsWith(start)));

			if (!isWhole && part.shown === JSON.stringify(wanted))
				continue;
			part.shown = JSON.stringify(wanted);
			part.show();
		}
		if (key)
			/** @type {HTMLElement?} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`))
				?.focus({preventScroll: true});
	}

	start()
	{
		let width = innerWidth;

		addEventListener("popstate", () => {
			clearTimeout(this.timer);
			this.timer = 0;
			this.state = new URLSearchParams(location.hash.slice(1));
			this.draw();
		});
		addEventListener("pagehide", () => this.timer && this.save());
		/* A phone's height changes as it scrolls. */
		addEventListener("resize", () => {
			if (innerWidth !== width)
				this.draw(true);
			width = innerWidth;
		});
		this.draw(true);
	}
}

const view = new View();
