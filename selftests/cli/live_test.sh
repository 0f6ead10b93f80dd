#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The live commands, with a capture played to them in place of the kernel. Each start and cut of
# the fake waits until the stream has been drained, so a tool that waited for one would time out.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

export KSPAN_FAKE=$scratch/played.kspan
awk 'BEGIN {
	print "why\nsite 1 scope drv work a.c 10\nsite 2 timer drv request a.c 20"
	print "site 3 log drv hello a.c 30"
	for (i = 0; i < 3000; i++) {
		at = 10000 * i
		if (i == 1500)
			print "sched sleep 0 7 0", at + 1100, "idle\nsched wake 0 7 9", at + 5100, "waker"
		print "span 1 0 7 task", at + 1000, (i == 1500 ? 5000 : 100 + i % 7), "value=" int(i / 700)
		print "span 2 1 0 hardirq", at + 500, 2000
		if (i % 100 == 0)
			print "log 3 0 7", at + 7000, "line" i "\nmark", at + 8000
		if (i == 999 || i == 2199)
			print "cut", at + 9000
	}
	print "lost 2 1 29995000 700"
}' | mkcapture >"$KSPAN_FAKE"

live()
{
	run timeout -s KILL 300 kspan-fake "$@"
}

# expect_as_reported FILTER REPORT_OPTION...: the last run gave what a report of the capture gives.
expect_as_reported()
{
	expect_status 0
	expect_eq "$(jq -sc "$1" <<<"$out" | cksum)" \
		"$(kspan report "$KSPAN_FAKE" "${@:2}" --json | jq -sc "$1" | cksum)"
}

stat_has_the_statistics_of_the_run()
{
	live stat --json -- true
	expect_as_reported '.[0].sites'
	expect_json '.sites | map([.label, .count]) == [["request", 3001], ["work", 3000]]'
	live stat --by value --json -- true
	expect_as_reported '.[0].sites' --by value
}

each_interval_has_its_own_spans_though_later_ones_came_during_its_cut()
{
	live stat -i 1ms --by value --json
	expect_status 0
	expect_json 'map([.type, (.sites[] | select(.label == "work") | .parts |
			  sort_by(.key) | map(.count))]) ==
		[["interval", [700, 300]], ["interval", [400, 700, 100]], ["interval", [600, 200]],
		 ["total", [700, 700, 700, 700, 200]]]' -s
	expect_json 'map(.begin_ps / 1e6) == [0, 9999, 21999, 0]' -s
}

log_prints_every_event_in_order()
{
	live log --json -- true
	expect_as_reported '.[:-1]' --log
	expect_json '.[-1] | [.count, .delivered, .lost, .lines.delivered] == [6001, 6000, 1, 30]' -s
	expect_match "$err" 'the stream lost 1 of the spans'
	live log --strict -- true
	expect_status 3
}

record_keeps_all_that_it_was_given()
{
	live record --why -o again.kspan
	expect_status 0
	expect_match "$err" 'recorded 6000 of 6001 spans'
	run kspan report again.kspan --log --json
	expect_as_reported 'map(del(.capture))' --log
}

why_explains_the_slowest_span()
{
	live why --slowest 1 --json -- true
	expect_status 0
	expect_json '[.. | objects | select(.label == "work" and .duration_ps == 5000000)] |
		length == 1 and ([.. | .asleep_ps? | numbers] | max) == 4000000' -s
}

a_command_that_fails_still_gets_its_results()
{
	live stat --json -- false
	expect_status 4
	expect_json '.sites[0].count == 3001'
}

check "stat has the statistics of the run" stat_has_the_statistics_of_the_run
check "each interval has its own spans, though later ones came during its cut" \
	each_interval_has_its_own_spans_though_later_ones_came_during_its_cut
check "log prints every event in order" log_prints_every_event_in_order
check "record keeps all that it was given" record_keeps_all_that_it_was_given
check "why explains the slowest span" why_explains_the_slowest_span
check "a command that fails still gets its results" a_command_that_fails_still_gets_its_results
finish
