// SPDX-License-Identifier: GPL-2.0
/* The statistics of a set of spans, in the buckets of include/uapi/kspan_hist.h. */

/**
 * The times in these are cycles.
 *
 * @typedef {object} Counters each is absent if it is 0
 * @property {number} [bytes]
 * @property {number} [laps]
 * @property {number} [cancelled]
 * @property {number} [abandoned]
 *
 * @typedef {Counters & {count: number, sum: number, min: number, max: number, cost?: number}} Sums
 *
 * @typedef {object} Buckets
 * @property {number} beyond the bucket that has no upper bound
 * @property {number[]} buckets index, count, index...
 *
 * @typedef {Sums & Buckets} Histogram
 */

/** @typedef {{index: number, low: number, high: number, count: number}} Bucket */

const STEPS = 32;
const LAST_BUCKET = 41 * STEPS;

/** @param {number} index */
function bucketLow(index)
{
	const octave = Math.floor(index / STEPS);

	return octave ? (STEPS + index % STEPS) * 2 ** (octave - 1) : index;
}

/** @param {number} cycles */
function bucketOf(cycles)
{
	const shift = Math.max(cycles.toString(2).length - STEPS.toString(2).length, 0);

	return Math.min(Math.floor(cycles / 2 ** shift) + shift * STEPS, LAST_BUCKET);
}

/**
 * The first bucket of a row that joins 2 to the power of @shift. The shortest are never joined.
 * @param {number} index @param {number} shift
 */
function rowOf(index, shift)
{
	return index < 2 * STEPS ? index : index >> shift << shift;
}

/** @param {number} row @param {number} shift */
function rowAfter(row, shift)
{
	return row < 2 * STEPS ? row + 1 : row + 2 ** shift;
}

class Tally {
	/** @param {number} hz @param {number} shift as for rowOf() */
	constructor(hz, shift = 0)
	{
		this.tick = 1e12 / hz;
		this.shift = shift;
		this.count = this.sum = this.max = this.cost = 0;
		this.bytes = this.laps = this.cancelled = this.abandoned = 0;
		this.min = Infinity;
		this.beyond = LAST_BUCKET;
		/** @type {Map<number, {count: number, min: number, max: number}>} */
		this.rows = new Map();
	}

	/** @param {number} cycles */
	ps(cycles)
	{
		return Math.round(cycles * this.tick);
	}

	/** @param {Sums} sums */
	addSums(sums)
	{
		this.count += sums.count;
		this.sum += sums.sum;
		this.cost += sums.cost ?? 0;
		this.bytes += sums.bytes ?? 0;
		this.laps += sums.laps ?? 0;
		this.cancelled += sums.cancelled ?? 0;
		this.abandoned += sums.abandoned ?? 0;
		if (sums.count) {
			this.min = Math.min(this.min, sums.min);
			this.max = Math.max(this.max, sums.max);
		}
	}

	/** @param {number} index @param {number} count @param {number} min @param {number} max */
	addToRow(index, count, min, max)
	{
		const key = rowOf(index, this.shift), row = this.rows.get(key) ?? {count: 0, min, max};

		row.count += count;
		row.min = Math.min(row.min, min);
		row.max = Math.max(row.max, max);
		this.rows.set(key, row);
	}

	/** @param {Histogram} histogram */
	addHistogram(histogram)
	{
		const {buckets, beyond, min, max} = histogram;

		this.addSums(histogram);
		this.beyond = Math.min(this.beyond, beyond);
		for (let i = 0; i < buckets.length; i += 2)
			this.addToRow(buckets[i], buckets[i + 1], Math.max(bucketLow(buckets[i]), min),
				      buckets[i] < beyond ? Math.min(bucketLow(buckets[i] + 1), max) : max);
		return this;
	}

	/**
	 * For spans that all lie in one row.
	 * @param {Sums & {row: number}} cell
	 */
	addCell(cell)
	{
		this.addSums(cell);
		this.addToRow(cell.row, cell.count, cell.min, cell.max);
	}

	sortedRows()
	{
		return [...this.rows].sort(([a], [b]) => a - b);
	}

	/** @returns {Bucket[]} the rows that are in use, each cut to what is known of its extremes */
	buckets()
	{
		return this.sortedRows().map(([index, {count, min, max}]) =>
			({index, count, low: this.ps(min), high: this.ps(max)}));
	}

	/**
	 * The nearest rank, from 1.
	 * @param {number} share in percent
	 */
	rank(share, count = this.count)
	{
		return Math.max(Math.ceil(Number((count * share / 100).toPrecision(14))), 1);
	}

	/**
	 * This is what kspan_stats_percentile() gives, unless buckets have been joined.
	 * @param {number} share in percent
	 */
	percentile(share)
	{
		const rows = this.sortedRows();
		let rank = this.rank(share, rows.reduce((sum, [, row]) => sum + row.count, 0));

		if (this.rank(share) >= this.count || this.rank(share) === 1)
			return this.ps(this.rank(share) >= this.count ? this.max : this.min);
		for (const [index, {count, min, max}] of rows) {
			const middle = index >= this.beyond ? (min + max) / 2 :
				       this.shift ? min + (max - min) * (rank - 1) / (count - 1 || 1) :
				       Math.floor((bucketLow(index) + bucketLow(index + 1)) / 2);

			if (rank <= count)
				return this.ps(Math.max(this.min, Math.min(middle, this.max)));
			rank -= count;
		}
		return this.ps(this.sum / this.count);
	}

	/** @param {number} share in percent */
	isEstimate(share)
	{
		const isExtreme = this.rank(share) >= this.count || this.rank(share) === 1;

		return (this.shift > 0 && !isExtreme) || this.percentile(share) >= this.ps(bucketLow(this.beyond));
	}
}
