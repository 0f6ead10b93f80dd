// SPDX-License-Identifier: GPL-2.0
/* The command that shows what the page has no room for. */

/* The most that --slowest takes. */
const MOST_SLOWEST = 1000;

/**
 * A glob that matches @text, whose escapes stand for bytes that cannot be typed.
 * @param {string} text
 */
function globOf(text)
{
	return text.replace(/\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8}|.)|[*?]/g, found => found.length > 1 ? "*" : `\\${found}`);
}

/** @param {string} word */
function shellWord(word)
{
	return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

/**
 * Ends @parent with the command for the slowest @rank selected spans of a site in some columns.
 * @param {HTMLElement} parent @param {Site} site @param {number} from @param {number} to @param {number} rank
 */
function addCommand(parent, site, from, to, rank)
{
	const {id, name, place} = sitesById.get(site.scope ?? site.id) ?? site;
	const words = ["kspan", "report", report.capture.replace(/^-/, "./-"), globOf(name)];
	/* A column does not have the moment at which the next begins. Either may be rounded by 1 ps. */
	const ends = [Math.max(columnTime(from) - 1, 0), columnTime(to) + (to < report.grid.columns ? -2 : 1)];
	const [first, last] = ends.map(ps => `${(ps / 1e12).toFixed(12).replace(/\.?0+$/, "")}s`);

	if (/:\d+$/.test(place) && (report.is_selected || report.sites.some(other => other.name === name && other.id !== id)))
		words.push("--file", globOf(place));
	for (const condition of [...report.conditions, ...choice.tags.map(([name, value]) => `${name}=${globOf(value)}`)])
		words.push("--where", condition);
	if (to - from < report.grid.columns || report.from_spans)
		words.push("--from", first, "--to", last);
	words.push(...site.scope === undefined && rank <= MOST_SLOWEST ? ["--slowest", String(rank)] : ["--log"]);
	parent.append(" ");
	add(parent, "code", {}, words.map(shellWord).join(" "));
}
