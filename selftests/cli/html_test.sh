#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan report --html, as headless Chromium shows it. A launch is slow, so each
# page is opened once, and several cases may look at what was seen.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

hostile='</script><!--<script>alert(1)</script><img/src=x>"&amp;\x1b\xff'
script="site 1 scope drv outer a.c 10
site 2 scope drv inner a.c 9
site 3 timer drv request a.c 100
site 4 log drv hello a.c 30
site 5 scope drv $hostile $hostile 40 $hostile
span 2 0 7 task 12000 2000
log 4 0 7 15000 $hostile
span 1 0 7 task 10000 8000
span 3 1 0 hardirq 9000 3000 value=2 from=0
span 5 1 0 hardirq 13000 50
cut 20000
span 2 0 7 task 50000 100 times=9
lost 3 1 60000 500"
sample=$scratch/sample.kspan
mkcapture <<<"$script" >"$sample"

# browse NAME STEPS: open NAME.html, run STEPS in it, and keep what they put in "seen".
browse()
{
	local -a flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
			--disable-background-networking --disable-component-update)

	((EUID)) || flags+=(--no-sandbox)
	cat "$1.html" - >probe.html <<-EOF
		<script>{
		const all = query => [...document.querySelectorAll(query)];
		const texts = query => all(query).map(node => node.textContent);
		const send = (query, event) => all(query)[0].dispatchEvent(event);
		const click = query => send(query, new MouseEvent("click", {bubbles: true}));
		const seen = {
			headline: texts("#headline")[0], recorded: texts("#run-info p"),
			notices: texts(".notice"), missing: texts(".missing"),
			rows: all("tbody tr").map(row => [...row.cells].map(td => td.textContent)),
		};
		$2
		document.body.replaceChildren("\nseen " +
			btoa(unescape(encodeURIComponent(JSON.stringify(seen)))) + "\n");
		}</script>
	EOF
	HOME=$PWD timeout 120 chromium "${flags[@]}" --user-data-dir="$PWD/profile" \
		--window-size=1200,900 --enable-logging=stderr --dump-dom "file://$PWD/probe.html" \
		>dom 2>log
	expect_eq "$(sed -n '/:CONSOLE/p' log)" "" "script errors"
	sed -n 's/^seen //p' dom | base64 -d >"$scratch/$1.json"
	recall "$1"
}

recall()
{
	[[ -s $scratch/$1.json ]] || fail "nothing was seen of $1.html"
	run cat "$scratch/$1.json"
}

# The JSON in a page, for what needs no browser.
data_of()
{
	run sed -n '/^<script id="data"/{n;p}' "$1"
}

the_page_has_the_run_and_its_statistics()
{
	kspan report "$sample" --html -o sample.html
	# shellcheck disable=SC2016 # it is JavaScript
	browse sample '
		const slow = () => ["x", "width"].map(key => +all(".slow")[0].getAttribute(key));
		const tipOf = query => {
			send(query, new PointerEvent("pointermove", {bubbles: true}));
			return texts("#tip")[0];
		};
		const drag = (type, clientX) =>
			send("#timeline", new PointerEvent(type, {bubbles: true, clientX}));

		seen.elements = [all("script").length, all("img").length];
		seen.log = texts(".log p");
		seen.sorted = [2, 2, 11].map(column => {
			click(`th:nth-child(${column}) button`);
			return texts("tbody td:first-child").map(name => name.slice(4, 9));
		});

		all("tbody tr").find(row => row.textContent.includes("inner")).click();
		seen.site = texts("#site-name")[0];
		seen.bar = tipOf("#histogram .target");
		seen.bars = all("#histogram .target").map(bar => {
			bar.dispatchEvent(new PointerEvent("pointermove", {bubbles: true}));
			return texts("#tip")[0].split("\n")[1];
		});
		seen.step = tipOf("#percentiles .target");
		seen.cells = all("#heatmap path").flatMap(path => path.getAttribute("d").match(/M/g) ?? []).length;

		seen.frames = all("#flame .box").length;
		seen.frame = tipOf("#flame .box:not(.plain)");
		click("#flame .box:not(.plain)");
		seen.zoomed = texts("#flame .name");

		seen.timelines = texts("option").length;
		seen.lanes = texts("#timeline .name[x=\"0\"]");
		seen.marks = [all("#timeline .box").length, all("#timeline .line").length];
		seen.slow = [slow()];
		click("#zoom-in");
		seen.slow.push(slow());
		drag("pointerdown", 100), drag("pointermove", 1100), drag("pointerup", 1100);
		seen.slow.push(slow());
		click("#zoom-reset");
		seen.slow.push(slow());

		all("#filter")[0].value = "REQ";
		send("#filter", new Event("input"));
		seen.filtered = texts("tbody td:first-child");'
	expect_json '.headline == "14 spans at 4 sites in 50.9 µs"'
	expect_json '(.recorded[0] | test("testbox.*fio job.fio")) and (.recorded[1] | test("^Clock: "))'
	expect_json '.rows[2] == ["drv:inner", "10", "2.90 µs", "290 ns", "100 ns", "101 ns",
		"101 ns", "2.00 µs", "2.00 µs", "2.00 µs", "a.c:9"]'
	expect_json '.missing == [] and (.notices[0] | test("^Lost while recording: 1 "))'
}

a_click_sorts_and_a_word_filters()
{
	recall sample
	expect_json '.sorted[0][:2] == ["inner", "reque"] and .sorted[1][2:] == ["reque", "inner"]'
	expect_json '.sorted[2][1:] == ["inner", "outer", "reque"]'
	expect_json '.filtered == ["drv:request"]'
}

a_chosen_site_has_its_own_pictures()
{
	recall sample
	expect_json '.site == "drv:inner" and (.bar | test("\n9 spans$"))'
	expect_json '.bars == ["9 spans", "1 span"]'
	expect_json '(.step | test("^1 span \\(10%\\) took over")) and .cells == 4'
}

the_flame_graph_has_the_nesting_and_zooms()
{
	recall sample
	expect_json '.frames == 7 and (.frame | test("^outer\ntotal 8.00 µs.*\nself 6.00 µs"))'
	expect_json '.zoomed | sort ==
		["all · 8.95 µs", "inner · 2.00 µs", "outer · 8.00 µs", "task · 8.90 µs"]'
}

the_timeline_has_every_lane_and_zooms_and_pans()
{
	recall sample
	expect_json '.timelines == 13 and .marks == [4, 1]'
	expect_json '(.lanes[0] | test("/7$")) and .lanes[1:] == ["drv:request", "cpu1 hardirq"]'
	expect_json '.slow | (.[1][1] / .[0][1] * 10 | round) == 15 and .[2][0] > .[1][0] + 200'
	expect_json '.slow[3] == .slow[0]'
}

hostile_text_stays_text()
{
	recall sample
	expect_json '.elements == [3, 0]'
	# shellcheck disable=SC2016 # $text is jq's
	expect_json '.rows[3][0] == "drv:" + $text and .rows[3][10] == $text + ":40" and
		(.log[0] | endswith("drv:hello] " + $text))' --arg text "$hostile"
}

selectors_and_a_window_narrow_it()
{
	kspan report "$sample" drv:inner --from 40us --html >page.html
	data_of page.html
	expect_json '(.sites | map([.name, .count])) == [["drv:inner", 9]] and
		.spans_begin == 40000000'
	expect_json '.heatmaps[0].cells | [.[range(2; length; 3)]] | add == 9'
	expect_json '(.frames | map(.count)) == [9, 9] and (.timelines | length) == 9'
	expect_json '.notices | test("From 40.0 us to 50.9 us only")'
}

an_instant_is_exact_past_2_to_the_53()
{
	printf '%s\n' 'site 1 scope drv late a.c 1' 'span 1 0 7 task 9000000000000001 5' |
		mkcapture >late.kspan
	kspan report late.kspan --html -o late.html
	browse late 'seen.timeline = texts("option")[0];'
	expect_json '.timeline == "late · 5.00 ns, at 9000000.000000001 s"'
}

# Every part overflows: long names that escape badly, wide histograms and heat
# maps, many paths, and crowded timelines.
crowd()
{
	awk 'BEGIN {
		name = sprintf("%250s", ""); gsub(/ /, "<", name)
		for (s = 1; s <= 10000; s++)
			print "site", s, "scope drv", name s, name, s, name
		print "site 10001 log drv", name, "a.c 1"
		for (s = 1; s <= 10000; s++)
			for (i = 0; i < (s <= 64 ? 2000 : 30); i++)
				printf "span %d 0 7 task %.0f %.0f\n", s,
				       ((s * 7 + i * 13) % 997) * 1e7, 2 ^ (5 + i * 7 % 173 / 10)
		for (i = 0; i < 300; i++)
			printf "log 10001 1 8 %.0f %s\n", 5e9 + i, name
		for (s = 1; s <= 24; s++)
			printf "span %d 2 %d task 0 %.0f\n", s, 100 + s, 1e10 + s
	}' >crowd.txt
	grep ^site crowd.txt
	awk '$1 == "span" { printf "%.0f %s\n", $6 + $7, $0 }' crowd.txt | sort -n | cut -d' ' -f2-
	grep ^log crowd.txt
}

it_stays_under_10_mb_and_says_what_it_thinned()
{
	crowd | mkcapture >crowd.kspan
	kspan report crowd.kspan --html -o crowd.html
	expect_range "$(wc -c <crowd.html)" 6000000 9999999
	browse crowd 'click("tbody tr:last-child"); seen.last = texts(".missing"); seen.rows = seen.rows.length;'
	expect_json '.rows == 500 and (.last[0] | test("^Only the first [0-9]+ sites have a heat map"))'
	expect_json '.notices | any(test("^Thinned to the first [0-9]+ of 10,000 sites")) and
		any(test("flame graph is thinned")) and any(test("of the 426,103 spans around")) and
		any(test("of the 300 log lines"))'
}

statistics_alone_give_a_page_that_says_what_is_missing()
{
	printf 'stats-only\n%s\n' "$script" | mkcapture >stats.kspan
	kspan report stats.kspan --html -o stats.html
	browse stats 'seen.curves = all(".curve").length;'
	expect_json '(.rows | length) == 4 and .curves == 1'
	expect_json '.missing | length == 3 and all(test("without --stats-only"))'
}

a_run_with_no_sites_gives_a_page_that_says_so()
{
	printf '%s\n' 'site 1 log drv hello a.c 1' 'cut 1000' | mkcapture >empty.kspan
	kspan report empty.kspan --html -o empty.html
	browse empty ''
	expect_json '.rows == [] and .missing[0] == "There are no sites of spans."'
}

a_damaged_capture_gives_its_intact_part()
{
	head -c -1 "$sample" >short.kspan
	kspan report short.kspan --html -o short.html
	data_of short.html
	expect_json '(.recorded | test("cut short")) and (.sites | length) == 4'
}

a_terminal_is_refused_with_the_remedy()
{
	run script -qec "kspan report $sample --html" /dev/null
	expect_status 2
	expect_match "$out" 'add -o report.html'
	expect_no_match "$out" DOCTYPE
}

for case in the_page_has_the_run_and_its_statistics a_click_sorts_and_a_word_filters \
	    a_chosen_site_has_its_own_pictures the_flame_graph_has_the_nesting_and_zooms \
	    the_timeline_has_every_lane_and_zooms_and_pans hostile_text_stays_text \
	    selectors_and_a_window_narrow_it an_instant_is_exact_past_2_to_the_53 \
	    it_stays_under_10_mb_and_says_what_it_thinned \
	    statistics_alone_give_a_page_that_says_what_is_missing \
	    a_run_with_no_sites_gives_a_page_that_says_so a_damaged_capture_gives_its_intact_part \
	    a_terminal_is_refused_with_the_remedy; do
	check "${case//_/ }" "$case"
done
finish
