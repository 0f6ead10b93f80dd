#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan report --html, for what needs no browser. The page_* tests use the page itself.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

script="site 1 scope drv outer a.c 10
site 2 scope drv inner a.c 9
site 3 timer drv request a.c 100
site 4 log drv hello a.c 30
site 5 scope drv irq a.c 40
span 2 0 7 task 12000 2000
log 4 0 7 15000 hello
span 1 0 7 task 10000 8000
span 3 1 0 hardirq 9000 3000 value=2 from=0
span 5 1 0 hardirq 13000 50
cut 20000
span 2 0 7 task 50000 100 times=9
lost 3 1 60000 500"
sample=$scratch/sample.kspan
mkcapture <<<"$script" >"$sample"

# The JSON in a page.
data_of()
{
	run sed -n '/^<script id="data"/{n;p}' "$1"
}

selectors_and_a_window_narrow_it()
{
	kspan report "$sample" drv:inner --from 40us --html >page.html
	data_of page.html
	expect_json '(.sites | map([.name, .count])) == [["drv:inner", 9]] and
		.spans_begin == 40000000'
	expect_json '(.frames | map(.count)) == [9, 9] and (.timelines | length) == 9'
	expect_json '.from_spans and .is_selected'
}

a_damaged_capture_gives_its_intact_part()
{
	head -c -1 "$sample" >short.kspan
	kspan report short.kspan --html -o short.html
	data_of short.html
	expect_json '(.recorded | any(test("cut short"))) and (.sites | length) == 4'
}

a_terminal_is_refused_with_the_remedy()
{
	local command

	cp "$sample" new.kspan
	for command in "report $sample" "diff $sample new.kspan"; do
		run script -qec "kspan $command --html" /dev/null
		expect_status 2
		expect_match "$out" 'add -o report.html'
		expect_no_match "$out" DOCTYPE
	done
}

check "selectors and a window narrow it" selectors_and_a_window_narrow_it
check "a damaged capture gives its intact part" a_damaged_capture_gives_its_intact_part
check "a terminal is refused, with the remedy" a_terminal_is_refused_with_the_remedy
finish
