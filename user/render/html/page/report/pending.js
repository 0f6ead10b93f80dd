// SPDX-License-Identifier: GPL-2.0
/* What had begun and not ended. Each was open in every stretch that ends after it began. */

/** @type {Column<Pending>[]} */
const PENDING_COLUMNS = [
	{title: "Site", style: "title", text: ({site}) => siteName(site)},
	{title: "Age", style: "number", text: ({age}) => duration(age)},
	{title: "Tags", text: ({tags}) => tagsText(tags)},
	{title: "Task", text: ({who}) => who},
	{title: "CPU", style: "number", text: ({cpu}) => String(cpu)},
	{title: "Key", text: ({key}) => key},
];

function showPending()
{
	const rows = report.pending.filter(({site, tags, begin}) =>
		choice.coversSite(site) && choice.admits(tags) && (!choice.hasStretch || begin < columnTime(choice.to)));
	const asked = report.pending[view.numbers("pending")[0]];
	const opened = rows.includes(asked) ? asked : rows.find(({stack}) => stack), notes = emptied("pending-notes");

	byId("pending-section").hidden = !report.nr_pending;
	fillTable("pending", PENDING_COLUMNS, rows.slice(0, TABLE_ROWS), {
		key: row => report.pending.indexOf(row),
		isChosen: row => row === opened,
		choose: row => view.choose({pending: report.pending.indexOf(row)}),
	});
	if (!rows.length)
		sayMissing(notes, "None is in the selection.");
	if (opened?.stack)
		add(notes, "pre", {}, [`${opened.who} ${opened.key ? "submitted it from" : "is now at"}:`, ...opened.stack].join("\n"));
	else if (rows.length)
		note(notes, "Record with --stack to see where a request was submitted from.");
	if (rows.length > TABLE_ROWS || report.pending.length < report.nr_pending)
		note(notes, `Only the oldest of ${number(report.nr_pending)} are here, ${SIZE_LIMIT}. "kspan report --pending" lists them all.`);
}
