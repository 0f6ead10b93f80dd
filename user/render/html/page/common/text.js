// SPDX-License-Identifier: GPL-2.0
/*
 * How to word a number. The scripts are joined into one, in the order of render/html/page.c.
 *
 * Times are picoseconds, unless they are said to be cycles. As doubles they are good to 15 digits,
 * so an exact instant comes as a string, and others count from it.
 */
"use strict";

const SIZE_LIMIT = "to keep this page small";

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
	const rounded = Math.round(Math.abs(ps) / (size / 10 ** decimals)) / 10 ** decimals;

	return `${ps < 0 ? "-" : ""}${rounded.toFixed(decimals)} ${unit}`;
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
 * @param {string|number} origin @param {number} offset
 */
function seconds(origin, offset = 0)
{
	const ns = (BigInt(origin) + BigInt(Math.round(offset))) / 1000n;
	const digits = String(ns < 0 ? -ns : ns).padStart(10, "0");

	return `${ns < 0 ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/**
 * Two moments, with enough digits to give the time between them to a hundredth.
 * @param {number} from @param {number} to
 */
function stretchText(from, to)
{
	const [size, unit] = unitOf(to), needed = 2 - Math.floor(Math.log10((to - from || size) / size));
	const decimals = Math.max(0, Math.min(needed, Math.round(Math.log10(size))));

	return `${(from / size).toFixed(decimals)} ${unit} to ${(to / size).toFixed(decimals)} ${unit}`;
}

/** @param {number} bytes */
function sizeText(bytes)
{
	const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
	const i = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 0), units.length - 1);
	const value = bytes / 1024 ** i;

	return `${Number(value.toPrecision(value >= 999.5 ? 4 : 3))} ${units[i]}`;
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
