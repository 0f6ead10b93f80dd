#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan export, read back by other people's programs.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# From Debian's libdevel-nytprof-perl.
flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
sample=$scratch/sample.kspan
mkcapture >"$sample" <<'END'
hz 4000000000
site 1 scope drv outer a.c 10
site 2 scope drv =a;"b",\x0a\x202 a.c 20
site 3 timer drv request a.c 30
site 4 log drv hello a.c 40
span 2 0 7 task 4001 399
log 4 0 7 4500 @hi\x1b
span 1 0 7 task 4000 1000
span 3 1 0 hardirq 4100 2000 value=2 from=0
span 3 1 0 hardirq 4200 2000
span 1 1 0 hardirq 6000 400
lost 1 1 7000 5
END

a_trace_has_named_tracks_and_times_in_whole_nanoseconds()
{
	run kspan export "$sample" --format trace
	expect_status 0
	# shellcheck disable=SC2016 # For jq.
	expect_json '.traceEvents | INDEX(.[] | select(.name == "thread_name"); .tid) as $names |
		map(select(.ph == "X") | [$names["\(.tid)"].args.name, .name, .ts, .dur]) ==
		[["fio/7", "=a;\"b\",\n 2", 1, 0.1], ["fio/7", "outer", 1, 0.25],
		 ["cpu1 hardirq", "outer", 1.5, 0.1]]'
	expect_json '.traceEvents | map(select(.id2)) | group_by(.id2) | map(map(.ph, .ts)) ==
		[["b", 1.025, "e", 1.525], ["b", 1.05, "e", 1.55]]'
	expect_json '.traceEvents | map(select(.ph == "i") | [.name, .s, .ts]) ==
		[["@hi\u001b", "t", 1.125], ["lost", "g", 1.75]]'
}

complete_events_never_overlap_or_precede_the_run()
{
	printf '%s\n' 'site 1 scope drv a a.c 1' 'span 1 0 7 task -1000 3000' \
		'span 1 0 7 task 1000 2000' | mkcapture >run.kspan
	run kspan export run.kspan --format trace
	expect_json '.traceEvents | map(select(.name == "a") | [.ph, .ts, .dur]) ==
		[["X", 0, 2], ["b", 1, null], ["e", 3, null]]'
}

# At 24 MHz no tick is a whole number of nanoseconds. Each child ends with its parent, and the
# last span begins inside the first parent, which is 600 spans before it.
another_reader_finds_that_every_track_nests()
{
	awk 'BEGIN {
		print "hz 24000000\nsite 1 scope drv parent a.c 1\nsite 2 scope drv child a.c 2"
		print "site 3 scope drv across a.c 3"
		for (at = 3; at < 2100; at += 7)
			print "span 2 0 7 task", at + 1, "1\nspan 1 0 7 task", at, 2
		print "span 3 0 7 task 4 3000"
	}' | mkcapture >run.kspan
	kspan export run.kspan --format trace -o trace.json
	run "$KSPAN_ROOT/selftests/tools/read-trace" <trace.json
	expect_json 'group_by(.) | map(.[0] + [length]) == [["child", 1, 300], ["parent", 0, 300]]'
	expect_eq "$(jq -c '.traceEvents | map(select(.name == "across").ph)' trace.json)" '["b","e"]'
}

folded_stacks_make_a_flame_graph_of_self_time()
{
	run kspan export "$sample" --format folded
	expect_eq "$out" 'task;drv:outer [a.c:10] 150250
task;drv:outer [a.c:10];drv:=a\x3b"b",\x0a 2 [a.c:20] 99750
hardirq;drv:outer [a.c:10] 100000'
	expect_match "$err" 'self times may be too high'
	run perl "$flamegraph" --countname ps <<<"$out"
	expect_eq "$status $err" '0 '
	expect_match "$out" '<title>all \(350,000 ps'
	expect_match "$out" '<title>drv:outer \[a.c:10\] \(250,000 ps'
	expect_eq "$(grep -c '<title>' <<<"$out")" 6
}

csv_has_a_row_each_and_no_formula()
{
	kspan export "$sample" --format csv -o out.csv
	run python3 -c 'import csv, json
print(json.dumps(list(csv.DictReader(open("out.csv", newline=""), strict=True))))'
	expect_json 'map(.type) == ["span", "log", "span", "span", "span", "span"] and
		.[0].begin_ps == "1000250" and .[0].duration_ps == "99750" and .[3].value == "0x2"'
	expect_eq "$(jq -r '.[0].label, .[1].message' <<<"$out")" \
		"'=a;\"b\",\\x0a 2"$'\n'"'@hi\\x1b"
}

jsonl_is_the_log()
{
	run kspan export "$sample" --format jsonl
	expect_json 'map(.type) | length == 8 and last == "summary"' -s
	expect_eq "$out" "$(kspan report "$sample" --log --json)"
}

every_format_takes_a_pipe_selectors_and_a_window()
{
	local format

	for format in trace folded csv jsonl; do
		kspan export "$sample" --format "$format" -o whole
		kspan export - --format "$format" < <(cat "$sample") | cmp - whole
		run kspan export "$sample" --format "$format" drv:outer --to 1.3us
		expect_match "$out" outer
		expect_no_match "$out" '=a|hardirq'
	done
}

refusals_name_a_remedy()
{
	run kspan export "$sample"
	expect_status 2
	expect_match "$err" 'add --format'
	printf '%s\n' stats-only 'site 1 scope drv a a.c 1' | mkcapture >run.kspan
	run kspan export run.kspan --format csv
	expect_status 1
	expect_match "$err" 'record without --stats-only'
}

check "a trace has named tracks, and times in whole nanoseconds" \
	a_trace_has_named_tracks_and_times_in_whole_nanoseconds
check "complete events never overlap or precede the run" \
	complete_events_never_overlap_or_precede_the_run
check "another reader finds that every track nests" another_reader_finds_that_every_track_nests
check "folded stacks make a flame graph of self time" folded_stacks_make_a_flame_graph_of_self_time
check "CSV has a row each, and no formula" csv_has_a_row_each_and_no_formula
check "jsonl is the log" jsonl_is_the_log
check "every format takes a pipe, selectors and a window" \
	every_format_takes_a_pipe_selectors_and_a_window
check "refusals name a remedy" refusals_name_a_remedy
finish
