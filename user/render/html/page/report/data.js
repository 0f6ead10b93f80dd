// SPDX-License-Identifier: GPL-2.0
/* What render/html/report.c and its parts wrote. */

/**
 * @typedef {[string, string][]} Tags names and values; empty if there was no room to keep them
 *
 * @typedef {object} Figures
 * @property {number} count
 * @property {(number|null)[]} figures in the order of FIGURES
 * @property {string} marks a character for each figure: "*", "~" or a space
 *
 * @typedef {object} Identity
 * @property {number} id
 * @property {string} name
 * @property {string} place
 * @property {string} func
 * @property {string} kind
 * @property {number} [scope] that of a stage
 * @property {boolean} [is_row] it is one of the rows that --by gives the site before it
 * @property {Tags} [tags] those of a row, if it is by nothing else
 * @property {number} [in_flight]
 *
 * @typedef {Identity & Figures & Counters} Site
 *
 * @typedef {object} Series the spans of one site or frame that had the same tags and size
 * @property {number} [site]
 * @property {number} [node] that of a frame
 * @property {Tags} [tags]
 * @property {number} [size] the bits in their sizes, plus one
 * @property {number} [extras] a bit each for whether a cell has a cost, bytes and laps
 * @property {number[]} cells as cellsOf() reads them
 *
 * @typedef {Sums & {column: number, row: number}} Cell
 *
 * @typedef {object} Grid see analysis/grid.h
 * @property {number} columns
 * @property {number} column_shift
 * @property {number} row_shift
 * @property {number} cost_shift
 * @property {boolean} lacks_sites
 * @property {number[]} plain_sites
 * @property {Series[]} series
 *
 * @typedef {object} Frame a parent comes before its children
 * @property {number} depth from 0
 * @property {number|string} site or the name of a root
 * @property {number} [node]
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
 * @property {Tags} [tags]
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
 * @property {string} end
 * @property {number} from
 * @property {number} to
 * @property {number} [trigger] its time, in the first timeline of a capture that has one
 * @property {boolean} is_open the slow span never ended
 * @property {boolean} has_stack
 * @property {Span} slow
 * @property {string[]} account what "report --slowest" says of it
 * @property {Why} [why] in a capture made with --why
 * @property {Span[]} spans the others
 * @property {Line[]} lines
 * @property {number} nr_spans before thinning, as are all that begin with nr_
 * @property {number} nr_lines
 *
 * @typedef {object} Listing
 * @property {number} site a scope
 * @property {"found"|"missing"|"changed"|"unasked"} source
 * @property {{line: number, text: string, site?: number}[]} lines
 * @property {number} nr_lines
 *
 * @typedef {object} Pending
 * @property {number} site
 * @property {number} begin
 * @property {number} age
 * @property {Tags} [tags]
 * @property {string} who
 * @property {number} cpu
 * @property {string} key
 * @property {string[]} [stack]
 *
 * @typedef {object} Report
 * @property {string} host
 * @property {string} capture its file's name
 * @property {string[]} recorded
 * @property {string[]} clock
 * @property {string[]} notices
 * @property {string} [trigger] what fired
 * @property {number} [trigger_at]
 * @property {string[]} conditions those of --where
 * @property {number} hz
 * @property {number} near_floor the longest time that is
 * @property {number} sort an enum kspan_sort
 * @property {boolean} stats_only
 * @property {boolean} has_sched
 * @property {boolean} from_spans the sites' figures are worked out from spans, and not statistics
 * @property {boolean} is_selected there were selectors
 * @property {boolean} lacks_spans some were lost or filtered
 * @property {boolean} has_net some site's net time differs from its total
 * @property {boolean} has_self
 * @property {number} spans_begin of the part of the run from which there are spans
 * @property {number} spans_duration
 * @property {number} duration
 * @property {number} nr_spans
 * @property {number} nr_sites
 * @property {number} nr_rows
 * @property {Site[]} sites
 * @property {(Histogram & {site: number})[]} histograms
 * @property {{site: number, combinations?: (Histogram & {tags: Tags})[]}[]} tagged
 * @property {Grid} grid
 * @property {Frame[]} frames
 * @property {number} frames_left_out
 * @property {Listing[]} listings
 * @property {Pending[]} pending
 * @property {number} nr_pending
 * @property {Surroundings[]} timelines
 * @property {{id: number, name: string}[]} names of sites that the table lacks
 */

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");

const FIGURES = ["Total", "Mean", "Min", "p50", "p90", "p99", "p99.9", "Max", "Net", "Net mean", "Self"];
const IS_THINNED = report.sites.length < report.nr_sites + report.nr_rows;
const NO_SPANS = report.stats_only ?
	"This needs spans, and the capture has only statistics. Record without --stats-only." :
	"No spans were recorded for this.";

const names = new Map([...report.sites, ...report.names].map(({id, name}, rank) => [id, {name, rank}]));
const modules = new Set([...names.values()].map(({name}) => name.split(":")[0]));
const sitesById = new Map(report.sites.map(site => [site.id, site]));
const histograms = new Map(report.histograms.map(histogram => [histogram.site, histogram]));
const combinations = new Map(report.tagged.map(tagged => [tagged.site, tagged.combinations]));

/** @type {Map<number, Site>} for each site itself, and for each row of --by its site */
const wholeSites = new Map();

report.sites.reduce((before, site) => {
	wholeSites.set(site.id, site.is_row ? before : site);
	return site.is_row ? before : site;
}, report.sites[0]);

/** @param {"site"|"node"} key */
function seriesBy(key)
{
	/** @type {Map<number|undefined, Series[]>} */
	const map = new Map();

	for (const series of report.grid.series)
		map.get(series[key])?.push(series) ?? map.set(series[key], [series]);
	return map;
}

const seriesOfSites = seriesBy("site"), seriesOfNodes = seriesBy("node");

/** @type {Map<Series, Cell[]>} */
const decodedCells = new Map();

/** @param {Series} series */
function cellsOf(series)
{
	const {cells: flat, node, extras = 0} = series, known = decodedCells.get(series);
	/** @type {Cell[]} */
	const cells = [];

	if (known)
		return known;
	for (let i = 0, column = 0; i < flat.length;) {
		column += flat[i++];

		const count = flat[i++], sum = flat[i++];
		const [min, max] = count > 1 && node === undefined ? [flat[i++], flat[i++]] : [sum, sum];
		const [cost, bytes, laps] = [1, 2, 4].map(bit => extras & bit ? flat[i++] : 0);

		cells.push({column, row: bucketOf(min), count, sum, min, max, cost: cost / 2 ** report.grid.cost_shift, bytes, laps});
	}
	decodedCells.set(series, cells);
	return cells;
}

/** @param {number} cycles */
function psOf(cycles)
{
	return Math.round(cycles * 1e12 / report.hz);
}

/**
 * When a column begins, or for the one past the last when the spans end.
 * @param {number} column
 */
function columnTime(column)
{
	return report.spans_begin + Math.min(psOf(column * 2 ** report.grid.column_shift), report.spans_duration);
}

/** @param {number} ps */
function columnAt(ps)
{
	const cycles = Math.round((ps - report.spans_begin) * report.hz / 1e12);

	return Math.max(0, Math.min(Math.floor(cycles / 2 ** report.grid.column_shift), report.grid.columns - 1));
}

/** @param {number} id */
function siteName(id)
{
	return names.get(id)?.name ?? `site ${id}`;
}

/**
 * For tight places: without its module, if there is only one.
 * @param {number} id
 */
function shortName(id)
{
	return modules.size > 1 ? siteName(id) : siteName(id).replace(/^[^:]*:/, "");
}

/**
 * For a box that lies under its scope's.
 * @param {number} id
 */
function boxName(id)
{
	const scope = sitesById.get(id)?.scope;

	return scope === undefined ? shortName(id) : siteName(id).replace(`${siteName(scope)} > `, "");
}

/**
 * Steps of the golden angle keep the first sites far apart.
 * @param {number} id
 */
function siteStyle(id)
{
	return `--hue: ${Math.round(255 + 137.5 * (names.get(id)?.rank ?? id)) % 360}`;
}

/** @param {Tags|undefined} tags */
function tagsText(tags)
{
	return tags?.length === 0 ? "(other)" : tags?.map(pair => pair.join("=")).join(",") ?? "";
}

/** @param {Span} span */
function lengthOf(span)
{
	return span.length ?? span.extent;
}

/** @param {Figures} row @param {string} name one of FIGURES */
function figure(row, name)
{
	return row.figures[FIGURES.indexOf(name)] ?? null;
}

/** @param {Figures} row @param {string} name one of FIGURES */
function figureText(row, name)
{
	const ps = figure(row, name);

	return ps === null ? "–" : row.marks[FIGURES.indexOf(name)].trim() + duration(ps);
}
