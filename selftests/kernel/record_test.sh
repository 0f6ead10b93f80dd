#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan record, and what is left when it is cut short.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# has_counted FILE COUNT
has_counted()
{
	[[ $(kspan report "$1" kspan_test:between --json 2>/dev/null | jq '.sites[0].count') == "$2" ]]
}

a_capture_has_the_run()
{
	reload clock=raw
	kspan record -o run.kspan --stack -- "${firing[@]}" 'between 1500 3' 'laps 4 10' 'lines 2000'
	run kspan report run.kspan kspan_test:between --json
	expect_json '.sites[0].sum_ps == 4500000 and .capture.damage == null and
		(.capture.command | endswith(" '\''laps 4 10'\'' '\''lines 2000'\''"))'
	expect_json ".capture.kernel == \"$(uname -r)\""
	run kspan report run.kspan --log --json
	expect_json 'map(select(.label == "between").stack[0] | startswith("between+")) ==
		[true, true, true]' -s
	expect_json 'any(.laps == 4) and any(.code_name == "-EIO") and any(.size == 2000)' -s
}

it_goes_down_a_pipe_past_the_commands_output()
{
	reload
	kspan record -o - -- sh -c 'echo noise; echo between 1 5 >/dev/kspan_test' | has_counted - 5
}

it_replaces_nothing_unless_told_to()
{
	reload
	echo precious >run.kspan
	run kspan record -o run.kspan -- touch ran
	expect_status 1
	expect_match "$err" 'exists; .*--force'
	expect_eq "$(<run.kspan) $(ls)" 'precious run.kspan'
	kspan record -o run.kspan --force --sync -- "${firing[@]}" between
	has_counted run.kspan 1
}

statistics_alone_leave_the_stream_free()
{
	reload
	kspan record -o run.kspan --stats-only -- kspan log -o log.txt -- "${firing[@]}" 'between 1 9'
	has_counted run.kspan 9
}

a_kill_leaves_the_statistics_and_the_spans()
{
	reload
	kspan record -o run.kspan &
	await is_on never
	fire 'between 1 1000'
	await has_counted run.kspan 1000
	sleep 1
	kill -KILL $!
	wait $! || true
	run kspan report run.kspan kspan_test:between --from 0s --json
	expect_status 0
	expect_match "$err" 'cut short'
	expect_json '.sites[0].count == 1000'
}

a_full_disk_leaves_the_statistics_and_the_spans()
{
	reload
	mkdir disk
	mount -t tmpfs -o size=32k none disk
	kspan record -o disk/run.kspan 2>err.txt &
	await is_on never
	fire 'between 1 7'
	await has_counted disk/run.kspan 7
	while kill -0 $! 2>/dev/null; do
		fire 'empty 20000'
	done
	run wait $!
	cp disk/run.kspan .
	umount disk
	expect_status 1
	expect_match "$(<err.txt)" 'No space left'
	has_counted run.kspan 7
}

progress_waits_for_the_first_figures()
{
	reload clock=raw
	run script -qec 'kspan record kspan_test --stats-only -o /dev/null -d 2s' /dev/null
	expect_status 0
	expect_match "$out" 'kspan: recorded'
	expect_no_match "$out" ' in 0 ps'
}

a_run_that_fails_leaves_the_old_file()
{
	reload
	kspan record -o run.kspan -- "${firing[@]}" between
	run kspan record typo -f -o run.kspan -- true
	expect_status 1
	run kspan log -f -o run.kspan -- ./missing
	expect_status 1
	expect_eq "$(ls)" run.kspan
	run kspan record typo kspan_test -f -o run.kspan -- "${firing[@]}" 'between 1 2'
	expect_match "$err" "new results are in '.*/run.kspan.new-"
	has_counted run.kspan 1
	has_counted run.kspan.new-* 2
}

a_kill_loses_neither_file()
{
	reload
	kspan record -o run.kspan -- "${firing[@]}" between
	kspan record -f -o run.kspan &
	await is_on never
	fire 'between 1 7'
	await has_counted run.kspan 7
	kill -KILL $!
	wait $! || true
	has_counted run.kspan.old-* 1
}

it_says_how_many_spans_it_kept()
{
	reload clock=raw
	run kspan record -o run.kspan --slower-than 1us -- "${firing[@]}" 'between 5 398' 'between 5000 2'
	expect_match "$err" 'recorded 2 of 400 spans'
}

check "progress waits for the first figures" progress_waits_for_the_first_figures
check "a capture has the run" a_capture_has_the_run
check "record goes down a pipe, past the command's output" it_goes_down_a_pipe_past_the_commands_output
check "record replaces nothing unless told to" it_replaces_nothing_unless_told_to
check "statistics alone leave the stream free" statistics_alone_leave_the_stream_free
check "a kill leaves the statistics and the spans" a_kill_leaves_the_statistics_and_the_spans
check "a full disk leaves the statistics and the spans" a_full_disk_leaves_the_statistics_and_the_spans
check "a run that fails leaves the old file" a_run_that_fails_leaves_the_old_file
check "a replacement is read as it grows, and a kill loses neither" a_kill_loses_neither_file
check "record says how many spans it kept" it_says_how_many_spans_it_kept
finish
