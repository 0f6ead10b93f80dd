#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every view of a capture made with --why shows the same split.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

sample=$scratch/why.kspan
mkcapture >"$sample" <<'END'
why
site 1 scope drv reset a.c 10
sched sleep 0 7 9 1100 other
sched wake 1 7 12 1800 waker\x1b[2J
sched preempt 1 12 7 1850 fio
span 1 1 7 task 1000 1000 from=0
END
split='.running_ps == 250000 and .asleep_ps == 700000 and .runnable_ps == 50000 and .unknown_ps == 0'

slowest_splits_the_time()
{
	run kspan report - --slowest 1 --json < <(cat "$sample")
	expect_json ".spans[0] | $split and .causes[0].tid == 12"
	run kspan report "$sample" --slowest 1
	expect_match "$out" '700 ns asleep, woken by waker.*/12'
	expect_no_match "$out" $'\e'
}

the_trace_has_the_split()
{
	run kspan export - --format trace < <(cat "$sample")
	expect_json ".traceEvents | map(select(.cat == \"why\")) | (.[0].args | $split) and
		map([.name, .ts, .dur]) == [[\"reset\", 1, 1], [\"asleep\", 1.1, 0.7], [\"runnable\", 1.8, 0.05]]"
}

the_page_has_the_split()
{
	run kspan report "$sample" --html
	expect_match "$out" '"shares":\{"running":250000,"asleep":700000,"runnable":50000,'
}

check "--slowest splits the time of its spans" slowest_splits_the_time
check "the trace export has the split" the_trace_has_the_split
check "the page has the split" the_page_has_the_split
finish
