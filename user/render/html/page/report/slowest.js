// SPDX-License-Identifier: GPL-2.0
/* The menu of the selection's slow spans, and what is said of the one that is open. */

/** @param {Surroundings} around */
function isInSelection({slow, end, is_open})
{
	return choice.coversSite(slow.site) && choice.admits(slow.tags) &&
		(choice.coversTime(Number(end)) || (is_open && !choice.hasStretch));
}

/**
 * The slow span if it is of @site, or its stages that are.
 * @param {Site} site @param {Surroundings} around
 */
function passesOf({id, scope}, {slow, spans})
{
	return slow.site === id ? [slow] : slow.site !== scope ? [] :
		spans.filter(({site, who, at}) => site === id && who === slow.who && at >= 0 && at < slow.extent);
}

/**
 * What a timeline ranks by: the length of its slow span, or of the chosen stage in that.
 * @param {Surroundings} around
 */
function rankedLength(around)
{
	return choice.site?.scope === undefined ? lengthOf(around.slow) : Math.max(-1, ...passesOf(choice.site, around).map(lengthOf));
}

/* The trigger's comes first, and then the slowest. One that was asked for is always there. */
function slowSpans()
{
	const asked = report.timelines[view.numbers("span")[0]];
	const listed = report.timelines.filter(around => around === asked || isInSelection(around)).sort((a, b) =>
		Number("trigger" in b) - Number("trigger" in a) || rankedLength(b) - rankedLength(a));

	return {listed, opened: asked ?? listed[0]};
}

/** @param {Site} site @param {number} index of a timeline */
function openSpan(site, index)
{
	view.choose({site: choice.site?.id ?? site.id, span: index, zoom: null});
	byId("outlier").focus({preventScroll: true});
	byId("slowest").scrollIntoView({block: "start"});
}

/**
 * The page keeps only some spans, and a selection's slowest may not be among them.
 * @param {HTMLElement} notes @param {Surroundings[]} listed
 */
function noteSlower(notes, listed)
{
	const rows = choice.rows.filter(row => choice.site ? row.id === choice.wholeSite?.id :
					       !row.is_row && row.scope === undefined);
	const row = rows.sort((a, b) => (figure(b, "Max") ?? 0) - (figure(a, "Max") ?? 0))[0];
	const kept = Math.max(-1, ...listed.filter(isInSelection).map(rankedLength));
	const top = (row ? choice.cells(seriesOfSites.get(row.id)) : []).sort((a, b) => b.max - a.max)[0];

	if (top && psOf(top.max) > kept + 1)
		addCommand(add(notes, "p", {class: "notice"},
			       `The slowest span of the selection took ${duration(psOf(top.max))}, and is not kept, ${SIZE_LIMIT}. This shows it:`),
			   row, top.column, top.column + 1, 1);
	else if (!listed.length && row?.count && !report.stats_only && report.grid.lacks_sites)
		addCommand(add(notes, "p", {class: "notice"}, `None is kept, ${SIZE_LIMIT}. This shows them:`), row, choice.from, choice.to, 10);
	else if (!listed.length)
		sayMissing(notes, choice.narrows && !report.stats_only ? "The page has no span of the selection." : NO_SPANS);
	else if (row && (figure(row, "Max") ?? 0) > kept + 1)
		note(notes, `The slowest span of all took ${figureText(row, "Max")}, and is only in the capture's statistics.`);
}

/** @param {HTMLElement} notes @param {Surroundings} around */
function describeSpan(notes, {origin, account, why, has_stack, spans, lines, nr_spans, nr_lines})
{
	const options = [
		...report.has_sched ? [] : ["--why to see whether it slept, waited or was interrupted, and for what"],
		...has_stack ? [] : ["--stack to see who called it"],
	];

	note(notes, `Times count from the start of the outlined span, ${seconds(origin)} s into the run.`);
	if (why && why.nr_stretches > why.stretches.length)
		note(notes, `Only ${number(why.stretches.length)} of its ${number(why.nr_stretches)} interruptions are drawn.`);
	if (spans.length < nr_spans)
		note(notes, `Thinned to ${number(spans.length)} of the ${number(nr_spans)} spans around it: ` +
		     "those of its own thread first, then the longest.");
	if (lines.length < nr_lines)
		note(notes, `Thinned to ${number(lines.length)} of the ${number(nr_lines)} log lines around it: ` +
		     "those of its own thread first, then the nearest.");
	add(notes, "pre", {id: "account", tabindex: 0}, account.join("\n"));
	if (options.length)
		note(notes, `Record with ${options.join(", and with ")}.`);
	if (lines.length)
		add(notes, "pre", {class: "log", tabindex: 0}, [...lines].sort((a, b) => a.at - b.at).map(({at, who, site, text}) =>
			`${at > 0 ? "+" : ""}${duration(at)} ${who} ${siteName(site)}] ${text}`).join("\n"));
}

function showSlowest()
{
	const {listed, opened} = slowSpans(), menu = /** @type {HTMLSelectElement} */ (emptied("outlier"));

	for (const around of listed) {
		const {slow, is_open} = around, name = fitted(`${shortName(slow.site)} ${tagsText(slow.tags)}`.trim(), 420);

		add(menu, "option", {value: report.timelines.indexOf(around)},
		    `${"trigger" in around ? "Trigger: " : ""}${duration(lengthOf(slow))} ${name}, ` +
		    (is_open ? "still open" : `ended at ${endText(around, slow)}`));
	}
	menu.selectedIndex = listed.indexOf(opened);
	menu.onchange = () => view.choose({span: menu.value, zoom: null});
	byId("timeline-controls").hidden = byId("timeline").hidden = !opened;
	byId("trigger").hidden = !report.trigger;
	noteSlower(emptied("slowest-notes"), listed);
	noteWholeSite(byId("slowest-notes"));
	emptied("about-span");
	if (opened)
		describeSpan(byId("about-span"), opened);
}
