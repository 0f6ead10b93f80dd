#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan report's table and replay, and captures that are not what they should be.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

sample=$scratch/sample.kspan
script='site 1 scope drv outer a.c 10
site 2 timer drv request a.c 20
site 3 log drv hello a.c 30
span 1 0 7 task 1000 100
span 2 1 0 hardirq 500 700 value=2 from=0
log 3 0 7 1500 hi\x1b[2J
cut 2000
span 1 0 7 task 3000 300
span 2 1 0 hardirq 3000 500 value=1
lost 1 0 3600 5000
span 1 0 7 task 9000 200'
mkcapture <<<"$script" >"$sample"

the_table_has_the_exact_statistics()
{
	run kspan report "$sample" --json
	expect_status 0
	expect_json '.sites | map([.label, .count, .sum_ps, .lost]) ==
		[["outer", 4, 5600000, 1], ["request", 2, 1200000, 0]]'
	expect_json '.from_events == false and .capture.host == "testbox" and .capture.damage == null'
	run kspan report "$sample" --strict
	expect_status 3
}

a_window_is_worked_out_from_the_spans_and_says_so()
{
	run kspan report "$sample" drv:outer --from 1.1us --to 4us --json
	expect_json '.from_events and (.sites | map([.count, .sum_ps]) == [[2, 400000]])'
	run kspan report "$sample" --to 1us
	expect_match "$out" 'Worked out from the recorded spans, which lack 0 lost'
	run kspan report "$sample" --from 3us --log --json
	expect_json '.[-1] | .lost == 1 and .events_lost == 1 and .sites[0].lost == null' -s
}

a_breakdown_adds_up()
{
	run kspan report "$sample" drv:request --by value --json
	expect_json '.sites[0].parts | map([.key, .sum_ps]) == [["0x2", 700000], ["0x1", 500000]]'
}

a_replay_is_in_order_even_from_a_pipe()
{
	run kspan report - --log --json < <(cat "$sample")
	expect_json 'map(.label // .type) | .[0:2] == ["outer", "request"] and length == 8' -s
	expect_json 'map(.type) == ["span", "span", "log", "span", "span", "lost", "span", "summary"]' -s
	run kspan report "$sample" --log
	expect_no_match "$out" $'\e'
}

refused()
{
	run kspan report "${@:2}"
	expect_status 1
	expect_match "$err" "$1"
	expect_eq "$out" ''
}

a_file_that_is_no_use_says_why()
{
	: >empty
	echo 'some text' >foreign
	head -c 20 "$sample" >short
	{ head -c 8 "$sample" && printf '\x03\0\0\0\xfc\xff\xff\xff' && tail -c +17 "$sample"; } >newer
	mkcapture <<<"stats-only"$'\n'"$script" >stats
	refused 'is empty' empty
	refused 'not a kspan capture' foreign
	refused 'cut short' short
	refused 'format 3, which is newer' newer
	refused 'No such file' missing
	refused 'Is a directory' .
	refused 'only statistics' stats --log
	refused 'only statistics' stats --from 1us
	refused "did you mean 'drv:outer'" "$sample" drv:outre
	run kspan report stats --json
	expect_json '.sites[0].count == 4'
}

the_intact_part_of_a_damaged_file_is_used()
{
	local keep=$(($(wc -c <"$sample") - 160))

	head -c "$keep" "$sample" >short
	run kspan report short --json drv:request
	expect_status 0
	expect_match "$err" 'cut short'
	expect_json '.capture.damage == "cut short" and .sites[0].count >= 1'

	{ cat short && head -c 160 /dev/zero; } >corrupt
	run kspan report corrupt --json drv:request
	expect_status 1
	expect_match "$err" 'corrupt from byte [0-9]+'
	expect_json '.capture.damage == "corrupt" and .sites[0].count >= 1'
}

spans_past_the_last_statistics_are_counted_too()
{
	mkcapture >whole <<-END
		site 1 scope drv a a.c 1
		span 1 0 7 task 0 10 times=10
		cut 1000
		span 1 0 7 task 2000 10 times=8200
	END
	head -c -130 whole >short
	run kspan report short --by task --json
	expect_json '.sites[0] | .count > 8000 and .count < 8210 and .count == .parts[0].count'
	expect_json '.duration_ps > 80000000'
}

the_output_cannot_replace_the_capture()
{
	cp "$sample" mine
	run kspan report mine -o ./mine
	expect_status 2
	cmp mine "$sample"
}

check "the table has the exact statistics" the_table_has_the_exact_statistics
check "a window is worked out from the spans, and says so" \
	a_window_is_worked_out_from_the_spans_and_says_so
check "a breakdown adds up" a_breakdown_adds_up
check "a replay is in order, even from a pipe" a_replay_is_in_order_even_from_a_pipe
check "a file that is no use says why" a_file_that_is_no_use_says_why
check "the intact part of a damaged file is used" the_intact_part_of_a_damaged_file_is_used
check "spans past the last statistics are counted too" \
	spans_past_the_last_statistics_are_counted_too
check "the output cannot replace the capture" the_output_cannot_replace_the_capture
finish
