// SPDX-License-Identifier: GPL-2.0
/*
 * What render/html/*.c wrote, and how to word it. The scripts are joined into
 * one, in the order of page.c there. Times are picoseconds. As doubles they are
 * good to 15 digits, so an instant comes as a string, and others count from it.
 */
"use strict";

/**
 * @typedef {object} Site
 * @property {number} id
 * @property {string} name
 * @property {string} place
 * @property {string} func
 * @property {string} kind
 * @property {boolean} [is_row] it is one of the rows that --by gives the site before it
 * @property {number} [bytes] the sum of its spans' sizes
 * @property {number} count
 * @property {(number|null)[]} figures in the order of FIGURES
 * @property {string} marks a character for each figure: "*", "~" or a space
 *
 * @typedef {object} Frame a parent comes before its children
 * @property {number} depth from 0
 * @property {number|string} site or the name of a root
 * @property {number} count
 * @property {number} total
 * @property {number} self
 *
 * @typedef {object} Span
 * @property {number} site
 * @property {string} [who] its thread or interrupt; absent if it belongs to neither
 * @property {number} cpu
 * @property {number} at from the beginning of the timeline's slow span
 * @property {number} extent
 * @property {number} [length] if it is less than the extent
 * @property {string} [value]
 * @property {number} [bytes]
 * @property {string} [tags]
 * @property {string} [submitter] of a request
 *
 * @typedef {{site: number, who: string, at: number, text: string}} Line
 *
 * @typedef {object} Why
 * @property {string?} unexplained
 * @property {boolean} of_submitter the shares are those of a request's submitter
 * @property {Record<string, number>} shares
 * @property {number} nr_stretches drawn or not
 * @property {{share: string, at: number, extent: number, text: string}[]} stretches not spent running
 *
 * @typedef {object} Surroundings
 * @property {string} origin when the slow span began
 * @property {number} from
 * @property {number} to
 * @property {number} [trigger] its time, in the first timeline of a capture that has one
 * @property {Span} slow
 * @property {Why} [why] in a capture made with --why
 * @property {Span[]} spans the others
 * @property {Line[]} lines
 * @property {number} nr_spans before thinning, as are all that begin with nr_
 * @property {number} nr_lines
 *
 * @typedef {object} Report
 * @property {string} host
 * @property {string} recorded
 * @property {string} trigger what fired; or empty
 * @property {string} clock
 * @property {string} notices
 * @property {boolean} stats_only
 * @property {boolean} has_net some site's net time differs from its total
 * @property {boolean} has_self
 * @property {number} spans_begin of the part of the run from which there are spans
 * @property {number} spans_duration
 * @property {number} duration
 * @property {number} nr_spans
 * @property {number} nr_sites
 * @property {number} nr_rows
 * @property {Site[]} sites
 * @property {number[]} bucket_edges
 * @property {{site: number, beyond: number, buckets: number[]}[]} histograms index, count, index...
 * @property {number[]} row_edges
 * @property {number} columns
 * @property {{site: number, cells: number[]}[]} heatmaps column, row, count, column...
 * @property {Frame[]} frames
 * @property {number} frames_left_out
 * @property {Surroundings[]} timelines
 * @property {{id: number, name: string}[]} names of sites that the table lacks
 */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

const FIGURES = ["Total", "Mean", "Min", "p50", "p90", "p99", "p99.9", "Max", "Net", "Net mean", "Self"];
const SIZE_LIMIT = "to keep this page small";
const NO_SPANS = report.stats_only ?
	"This needs spans, and the capture has only statistics. Record without --stats-only." :
	"No spans were recorded for this.";

const names = new Map([...report.sites, ...report.names].map(({id, name}, rank) => [id, {name, rank}]));

/** @param {number} id */
function siteName(id)
{
	return names.get(id)?.name ?? `site ${id}`;
}

const modules = new Set([...names.values()].map(({name}) => name.split(":")[0]));

/**
 * For tight places: without its module, if there is only one.
 * @param {number} id
 */
function shortName(id)
{
	return modules.size > 1 ? siteName(id) : siteName(id).replace(/^[^:]*:/, "");
}

/**
 * Steps of the golden angle keep the first sites far apart.
 * @param {number} id
 */
function siteStyle(id)
{
	return `--hue: ${Math.round(215 + 137.5 * (names.get(id)?.rank ?? id)) % 360}`;
}

/** @param {Site} site @param {string} name one of FIGURES */
function figure(site, name)
{
	return site.figures[FIGURES.indexOf(name)];
}

/** @param {number} ps @returns {[number, string]} */
function unitOf(ps)
{
	const units = ["ps", "ns", "µs", "ms", "s"];
	let i = 0;

	while (i < units.length - 1 && Math.abs(ps) >= 999.5 * 1000 ** i)
		i++;
	return [1000 ** i, units[i]];
}

/**
 * Three significant figures, as the commands give.
 * @param {number} ps
 */
function duration(ps)
{
	const [size, unit] = unitOf(ps), value = Math.abs(ps / size);
	const decimals = size === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;

	return ps ? `${(ps / size).toFixed(decimals)} ${unit}` : "0";
}

/**
 * A round duration, with all its digits and no more.
 * @param {number} ps
 */
function tickText(ps)
{
	const [size, unit] = unitOf(ps);

	return ps ? `${Number((ps / size).toPrecision(12))} ${unit}` : "0";
}

/**
 * Seconds into the run, to the nanosecond.
 * @param {string} origin @param {number} offset
 */
function instant(origin, offset)
{
	const ns = (BigInt(origin) + BigInt(Math.round(offset))) / 1000n;
	const digits = String(ns < 0 ? -ns : ns).padStart(10, "0");

	return `${ns < 0 ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)} s`;
}

/** @param {number} bytes */
function sizeText(bytes)
{
	const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
	const i = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 0), units.length - 1);

	return `${Number((bytes / 1024 ** i).toPrecision(3))} ${units[i]}`;
}

/** @param {number} count */
function number(count)
{
	return count.toLocaleString("en-US");
}

/** @param {number} count @param {string} noun */
function counted(count, noun)
{
	return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
function percent(part, whole)
{
	return `${Number((100 * part / (whole || 1)).toPrecision(3))}%`;
}
