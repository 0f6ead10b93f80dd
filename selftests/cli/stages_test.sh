#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stages, net time and annotated source, from captures in which a cycle is a nanosecond.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# "busy" reads longest, but only for the cost of the scopes inside it.
whole_driver()
{
	mkcapture >run.kspan <<-EOF
		net
		site 1 scope drv busy a.c 10
		site 2 scope drv leaf a.c 20
		site 3 scope drv slow a.c 30
		site 4 timer drv request a.c 40
		span 2 0 7 task 100 101 times=3
		span 1 0 7 task 0 4000 cost=3000 cover=3300
		span 3 0 7 task 5000 1200
		span 4 0 7 task 7000 1100
	EOF
}

tables_rank_by_net_time()
{
	whole_driver
	run kspan report run.kspan --json
	expect_json '[.sites[] | [.label, .sum_ps, .net_sum_ps, .net_mean_ps, .self_ps]][:3] == [
		["slow", 1200000, 1200000, 1200000, 1200000], ["request", 1100000, 1100000, 1100000, 1100000],
		["busy", 4000000, 1000000, 1000000, 700000]]'
	run kspan report run.kspan
	expect_match "$out" '^MODULE +LABEL +COUNT +NET +NET-MEAN +SELF +TOTAL '
	expect_match "$out" '^drv +busy +1 +1.00 us +1.00 us +700 ns +4.00 us '
	expect_no_match "$(kspan report run.kspan drv:slow)" 'NET|SELF'
	expect_match "$(kspan report run.kspan drv:slow --sort self)" ' SELF '
	run kspan report run.kspan --json --from 0s drv:busy
	expect_json '.sites[0] | .net_sum_ps == 1000000 and .self_ps == null'
}

sorts_by_self_time()
{
	mkcapture >run.kspan <<-EOF
		net
		site 1 scope drv outer a.c 10
		site 2 scope drv inner a.c 20
		span 2 0 7 task 100 800
		span 1 0 7 task 0 1000 cost=10 cover=809
	EOF
	run kspan report run.kspan --json --sort self
	expect_json '[.sites[].label] == ["inner", "outer"]'
}

an_old_capture_has_no_net_time()
{
	run kspan report "$KSPAN_ROOT/selftests/captures/format-1.kspan" --json
	expect_json 'all(.sites[]; .net_sum_ps == null and .self_ps == null)'
}

no_time_is_negative()
{
	mkcapture >run.kspan <<-EOF
		net
		site 1 scope drv outer a.c 10
		site 2 scope drv inner a.c 20
		span 2 0 7 task 10 80
		span 1 0 7 task 0 100 cost=500
	EOF
	run kspan report run.kspan --tree --json
	expect_json '[.sites[], .nodes[] | select(.label == "outer") | .net_sum_ps, .self_ps] == [0, 0, 0, 0]'
}

the_tree_agrees_with_the_table()
{
	whole_driver
	run kspan report run.kspan --tree --json
	expect_json '[.nodes[] | [.label, .net_sum_ps, .self_ps]] ==
		[["slow", 1200000, 1200000], ["busy", 1000000, 700000], ["leaf", 303000, 303000]]'
	expect_match "$(kspan export run.kspan --format folded)" '^task;drv:busy .a.c:10. 700000$'
}

# side NAME COST NET: six runs.
side()
{
	local run

	for run in 1 2 3 4 5 6; do
		printf '%s\n' "${4-net}" 'site 1 scope drv outer a.c 10' \
			"span 1 0 7 task 0 $(($2 + $3 + run)) cost=$2 times=200" | mkcapture >"$1$run.kspan"
	done
}

diff_sees_past_kspans_own_cost()
{
	side counted 5000 20000
	side streamed 30000 20000
	side slower 30000 40000
	run kspan diff counted?.kspan --vs streamed?.kspan --fail-above 20 --json
	expect_status 0
	expect_json '.sites[0] | [.mean, .p50, .p99 | .verdict] ==
		["no change", "within overhead", "within overhead"]'
	run kspan diff counted?.kspan --vs streamed?.kspan --fail-above 20 --figure p99
	expect_status 5
	run kspan diff counted?.kspan --vs slower?.kspan --fail-above 20 --json
	expect_status 3
	expect_json '.sites[0].mean.change_percent | round == 100'
}

diff_compares_like_with_like()
{
	side old 0 25000 ''
	side new 5000 20000
	run kspan diff old?.kspan --vs new?.kspan --json
	expect_json '.sites[0].mean.change_ps == 0'
}

staged()
{
	mkdir -p src/sub
	printf '%b\n' '#include <a.h>' '' 'static int reset(struct dev *dev,' '\t\t int how)' '{' \
		'\tpoke(dev);' '\tif (how)' '\t\tmsleep(10); /* \e[2J a long comment that will not fit */' \
		'\treturn 0;' '}' '' 'int other;' >src/sub/a.c
	mkcapture >run.kspan <<-EOF
		why
		net
		source src/sub/a.c
		site 1 scope drv reset sub/a.c 5
		stage 2 1 poke(dev); 6
		stage 3 1 msleep(10); 8
		stage 4 1 return\x200; 9
		site 5 scope drv plain sub/a.c 20
		span 2 0 7 task 0 150 cost=50
		sched sleep 0 7 0 200
		sched wake 0 0 7 1000
		sched wake 0 7 0 1000 timer
		sched preempt 0 0 7 1000
		span 3 0 7 task 150 950 cost=50
		span 1 0 7 task 0 1100 cost=100 cover=1100
	EOF
}

a_stage_goes_with_its_scope()
{
	staged
	run kspan report run.kspan drv:reset --json --sort file
	expect_json '[.sites[] | [.kind, .parent]] == [["scope", null], ["stage", 1], ["stage", 1], ["stage", 1]]'
	expect_match "$(kspan report run.kspan)" '^drv +reset > msleep\(10\); +1 +900 ns'
	expect_match "$(kspan report run.kspan --tree)" '^  msleep\(10\); .* 90.0% '
	expect_match "$(kspan report run.kspan --log)" 'reset > poke\(dev\); time'
	expect_match "$(kspan export run.kspan --format folded)" 'drv:reset .*;drv:msleep\(10\).x3b .* 900000$'
	expect_match "$(kspan export run.kspan --format csv)" '^span,3,stage,'
	expect_match "$(kspan report run.kspan --html)" 'drv:reset (>|.u003e) msleep'
	run kspan export run.kspan --format trace
	expect_json '[.traceEvents[] | select(.ph == "X" and .name == "poke(dev);")] | length == 1'
}

annotates_the_source()
{
	staged
	run kspan report run.kspan --annotate --source src --json
	expect_json '.functions | length == 1 and .[0].source == "found" and
		[.[0].lines[] | [.line, .count, .share_percent]] == [[3, null, null], [4, null, null],
			[5, null, null], [6, 1, 10], [7, null, null], [8, 1, 90], [9, 0, 0], [10, null, null]]'
	run env -C src/sub kspan report ../../run.kspan --annotate
	expect_match "$out" '^ +1 +900 ns +90.0% .* #{7} +8 +msleep\(10\); /\* .x1b'
	expect_match "$out" '^Most time: sub/a.c:8, 90.0%'
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' src/sub/a.c
	expect_eq "$(kspan report run.kspan --annotate --source src)" "$out"
}

annotate_fits_a_terminal()
{
	local columns

	staged
	for columns in 40 60 80; do
		COLUMNS=$columns TERM=xterm NO_COLOR='' \
			script -qec 'kspan report run.kspan --annotate --source src' /dev/null | tr -d '\r' >shown
		expect_match "$(<shown)" $'^\e\\[1;31m.*900 ns.*msleep'
		expect_range "$(sed 's/\x1b\[[0-9;]*m//g' shown | wc -L)" 30 "$columns"
	done
}

says_when_the_source_is_not_what_was_built()
{
	staged
	run kspan report run.kspan --annotate
	expect_match "$out" 'sub/a.c is not here.*--source'
	expect_match "$out" ' 8  msleep\(10\);$'
	echo 'int later;' >>src/sub/a.c
	expect_match "$(kspan report run.kspan --annotate --source src)" 'sub/a.c has changed since the build'
	run kspan report run.kspan drv:plain --annotate
	expect_status 1
	expect_match "$err" 'kspan build --lines'
	run kspan report run.kspan --annotate --source nowhere
	expect_status 2
}

why_names_the_line()
{
	staged
	run kspan report run.kspan --slowest 5 --json
	expect_json '[.spans[] | [.label, (.causes[] | .part, .line, .ps)]] == [["reset", "asleep", 8, 800000]]'
	expect_match "$(kspan report run.kspan --slowest 1)" 'asleep.*, at sub/a.c:8 \(msleep'
}

check "tables rank by net time" tables_rank_by_net_time
check "--sort self ranks by self time" sorts_by_self_time
check "an old capture has no net time" an_old_capture_has_no_net_time
check "no time is negative" no_time_is_negative
check "the tree agrees with the table" the_tree_agrees_with_the_table
check "diff sees past kspan's own cost" diff_sees_past_kspans_own_cost
check "diff compares wall times if one side has no other" diff_compares_like_with_like
check "a stage goes with its scope, in every view" a_stage_goes_with_its_scope
check "annotate lays times beside the source" annotates_the_source
check "annotate fits a terminal, and marks the hot line" annotate_fits_a_terminal
check "annotate says when the source is not what was built" says_when_the_source_is_not_what_was_built
check "why names the line of a sleep" why_names_the_line
finish
