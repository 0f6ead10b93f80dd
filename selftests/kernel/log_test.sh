#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan log, as a user runs it.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

has_lines()
{
	[[ -e $1 ]] && (($(grep -c "$2" "$1") >= $3))
}

a_line_reads_as_documented()
{
	reload clock=raw
	run kspan log kspan_test:between -- taskset 2 "${firing[@]}" 'between 41700' 'between 3210'
	expect_status 0
	expect_match "$out" '^[0-9]+\.[0-9]{9} cpu1 sh/[0-9]+ forms.c:[0-9]+\] between time: 3.21 us \(cumulative: 44.9 us, max: 41.7 us, #called: 2\)$'
}

spans_appear_in_silence_and_a_summary_follows_ctrl_c()
{
	reload
	kspan log -o log.txt kspan_test:empty &
	await is_on empty
	fire 'empty 3'
	await has_lines log.txt 'empty time' 3
	kill -INT $!
	wait $!
	expect_eq "$(grep -c 'empty time' log.txt)" 3
	expect_match "$(<log.txt)" '3 delivered, 0 lost'
}

two_cpus_come_out_in_order_of_end_time()
{
	reload
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan log --json --strict kspan_test:migrate -- sh -c \
		'for i in $(seq 50); do echo migrate 1 >/dev/kspan_test; echo migrate 2 >/dev/kspan_test; done'
	expect_status 0
	expect_json 'map(select(.type == "span")) | length == 100 and
		(map(.begin_ps) | sort | length) == 100 and
		(sort_by(.begin_ps) | map(.cpu)) == [range(100) | . % 2 + 1] and
		(map(select(.late | not).begin_ps) | . == sort and length > 50)' -s
}

a_span_that_comes_late_or_began_early_says_so()
{
	reload clock=raw
	kspan log --json -o log.json kspan_test &
	await is_on never
	until has_lines log.json '"empty"' 1; do
		fire empty
		sleep 0.1
	done
	fire 'stale 100000000000'
	kill -INT $!
	wait $!
	run cat log.json
	expect_json 'map(select(.label == "stale")) | length == 1 and .[0].late and .[0].begin_ps < 0' -s
}

a_paused_reader_loses_spans_and_counts_them()
{
	reload ring_kb=4
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan log --json --strict kspan_test:empty -- sh -c \
		'kill -STOP $PPID; echo empty 1000000 >/dev/kspan_test; kill -CONT $PPID'
	expect_status 3
	expect_json '(map(select(.type == "span")) | length) +
		(map(select(.type == "lost").count) | add) == 1000000' -s
	expect_json '.[-1] | .type == "summary" and .lost > 0 and .sites[0].count == 1000000' -s
}

a_busy_stream_names_its_holder()
{
	reload
	kspan log >/dev/null &
	await is_on never
	run kspan log -- true
	kill $!
	expect_status 1
	expect_match "$err" "busy: kspan \(pid $!\)"
	wait $!
}

a_label_reaches_the_terminal_as_text()
{
	reload
	run kspan log --func hostile -- "${firing[@]}" hostile
	expect_match "$out" '\] =a: "b", .* café.* time: '
	expect_no_match "$out" $'\e'
}

the_holders_pid_is_of_the_askers_namespace()
{
	reload
	run unshare --pid --fork --mount-proc kspan log -o log -- kspan log
	expect_match "$err" 'busy: kspan \(pid 1\)'
	run kspan log -o log -- unshare --pid --fork kspan log
	expect_match "$err" 'busy: kspan holds it, outside this pid namespace'
}

check "a line reads as documented" a_line_reads_as_documented
check "spans appear in silence, and a summary follows Ctrl-C" \
	spans_appear_in_silence_and_a_summary_follows_ctrl_c
check "two CPUs come out in order of end time" two_cpus_come_out_in_order_of_end_time
check "a span that comes late or began early says so" a_span_that_comes_late_or_began_early_says_so
check "a paused reader loses spans and counts them" a_paused_reader_loses_spans_and_counts_them
check "a busy stream names its holder" a_busy_stream_names_its_holder
check "a label reaches the terminal as text" a_label_reaches_the_terminal_as_text
check "the holder's pid is of the asker's namespace" the_holders_pid_is_of_the_askers_namespace
finish
