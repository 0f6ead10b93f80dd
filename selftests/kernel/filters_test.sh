#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What kspan log lets through: thresholds, samples, stacks and the levels of log lines.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# levels OPTION...: sets $out to those of the lines that pass.
levels()
{
	run kspan log --json kspan_test "$@" -- "${firing[@]}" 'lines 4096'
	expect_status 0
	out=$(jq -rs 'map(select(.type == "log").level) | join(" ")' <<<"$out")
}

only_slower_spans_are_streamed()
{
	reload clock=raw
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan log --json --slower-than 1us --stack kspan_test:between -- sh -c \
		'kill -STOP $PPID; echo between 1000 10000 >/dev/kspan_test
		echo between 1001 3 >/dev/kspan_test; rmmod kspan_test; kill -CONT $PPID'
	expect_status 0
	expect_json '.[:-1] | length == 3 and all(.stack | any(test("^test_write.*kspan_test")))' -s
	expect_json '.[-1] | [.count, .delivered, .lost, .filtered] == [10003, 3, 0, 10000]' -s
}

a_sample_accounts_for_every_span()
{
	local delivered

	reload
	run kspan log --sample 100 kspan_test:empty -- "${firing[@]}" 'empty 20000'
	delivered=$(grep -c '#called: >=' <<<"$out")
	expect_range "$delivered" 100 320
	expect_match "$out" "^Stream: $delivered delivered, 0 lost, $((20000 - delivered)) filtered"
}

a_span_tells_what_happened_to_it()
{
	reload
	run kspan log --json kspan_test:{sleep,laps,request} -- \
		taskset 1 "${firing[@]}" 'sleep 5' 'laps 3 100' 'start 0 1' 'complete_on 1 1'
	expect_json '.[0] | .slept and .migrated == false and .value == null and .stack == null' -s
	expect_json '.[1] | .kind == "accum" and .laps == 3 and .extent_ps > .duration_ps' -s
	expect_json '.[2] | .crossed and .migrated and .slept == null and .value == "0x0"' -s
}

log_lines_share_the_timeline()
{
	reload
	run kspan log --json kspan_test --func lines -- "${firing[@]}" 'lines 4096'
	expect_json 'map(.type) == [(range(7) | "log"), "span", "summary"]' -s
	expect_json '.[2] | [.message, .code, .code_name, .status, .function] ==
		["error on tag 7", -5, "-EIO", null, "lines"]' -s
	expect_json '.[5].status == "waiting" and
		(.[6] | [.allocator, .purpose, .size, .code] == ["kmalloc", "a ring", 4096, null])' -s
	expect_json '.[-1] | .count == 1 and (.sites | length) == 1 and
		.lines == {count: 7, delivered: 7, lost: 0}' -s
}

the_level_is_set_for_a_run_or_by_enable()
{
	reload
	levels --log-level debug
	expect_eq "$out" 'debug info warn error event op info info'
	levels --log-level off
	expect_eq "$out" ''
	kspan enable kspan_test --log-level error
	levels
	expect_eq "$out" 'error event op'
}

a_level_hides_no_wrong_selector()
{
	reload
	run kspan log kspan_test:emtpy --log-level debug -- true
	expect_status 1
	expect_match "$err" "did you mean 'kspan_test:empty'"
	run kspan stat kspan_test:warn -- true
	expect_status 1
	expect_match "$err" 'only log lines'
}

a_message_stays_one_line_of_text()
{
	reload
	run kspan log --file lines.c -- "${firing[@]}" hostile_line 'long_line 300'
	expect_match "$out" 'hostile_line\(\) info: ="a",.*x0d.x0a.x1b\[2J.xff.end$'
	expect_match "$out" ' info: 0{255} \[truncated\]$'
	expect_no_match "$out" $'[\e\r]'
}

an_edit_gives_its_sites_as_list_does()
{
	local edit

	reload
	for edit in enable reset disable; do
		run kspan "$edit" --json kspan_test --func lines
		expect_json "any(.sites[]; .level == \"warn\" and .enabled == (\"$edit\" != \"disable\"))"
		expect_eq "$out" "$(kspan list --json kspan_test --func lines)"
	done
}

check "only slower spans are streamed, with stacks that outlive the driver" \
	only_slower_spans_are_streamed
check "a sample accounts for every span and bounds the bracket" a_sample_accounts_for_every_span
check "a span tells what happened to it" a_span_tells_what_happened_to_it
check "log lines share the timeline, and are counted apart" log_lines_share_the_timeline
check "the level is set for a run, or by enable" the_level_is_set_for_a_run_or_by_enable
check "a level hides no wrong selector" a_level_hides_no_wrong_selector
check "a message stays one line of text" a_message_stays_one_line_of_text
check "an edit gives its sites as list does" an_edit_gives_its_sites_as_list_does
finish
