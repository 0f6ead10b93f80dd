#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan report --tree and --slowest.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# capture LINE...: run.kspan
capture()
{
	printf '%s\n' 'site 1 scope drv a x.c 1' 'site 2 scope drv b x.c 2' \
		'site 3 scope drv c x.c 3' 'site 4 timer drv req x.c 4' 'site 5 log drv say x.c 5' \
		'site 6 accum drv laps x.c 6' 'site 7 between drv gap x.c 7' "$@" | mkcapture >run.kspan
}

# expect_tree 'DEPTH LABEL COUNT TOTAL_NS SELF_NS, ...' [OPTION...]
expect_tree()
{
	run kspan report run.kspan --tree --json "${@:2}"
	expect_status 0
	expect_eq "$(jq -r '.nodes | map([.depth, .label, .count, .total_ps / 1000, .self_ps / 1000] |
		join(" ")) | join(", ")' <<<"$out")" "$1"
}

three_deep()
{
	capture 'stack 1 probe+0x10 init+0x20' 'log 5 0 7 125 deep\x1b' 'span 3 0 7 task 120 10' \
		'span 2 0 7 task 110 50' 'span 2 0 7 task 170 20' \
		'span 1 0 7 task 100 100 value=9 stack=1' "$@"
}

a_span_keeps_its_children_through_interrupts_and_migration()
{
	capture 'span 2 0 7 task 110 10' 'span 3 0 7 hardirq 130 5' 'span 3 0 8 task 140 7' \
		'span 2 1 7 task 150 20' 'span 1 1 7 task 100 100 from=0'
	expect_tree '0 a 1 100 70, 1 b 2 30 30, 0 c 1 7 7, 0 c 1 5 5'
	expect_json '.nodes | map(.context) == ["task", "task", "task", "hardirq"] and
		.[1].parent == .[0].node and all(.estimated | not)'
}

idle_cpus_and_preempted_softirqs_are_apart()
{
	capture 'span 2 1 0 task 110 10' 'span 1 0 0 task 100 100'
	expect_tree '0 a 1 100 100, 0 b 1 10 10'
	capture 'span 2 0 8 softirq 110 10' 'span 1 0 7 softirq 100 100'
	expect_tree '0 a 1 100 100, 0 b 1 10 10'
}

only_scopes_nest()
{
	capture 'span 4 0 7 task 110 10 flags=1' 'span 6 0 7 task 120 5 laps=2 extent=10' \
		'span 7 0 7 task 140 10' 'span 1 0 7 task 100 100' 'span 4 0 7 task 0 300 flags=1'
	expect_tree '0 a 1 100 100'
}

of_equals_the_later_is_outer()
{
	capture 'span 1 0 7 task 100 10' 'span 2 0 7 task 100 10'
	expect_tree '0 b 1 10 0, 1 a 1 10 10'
	run kspan report run.kspan --slowest 2 --json
	expect_json '.spans | map([.label, .inside[].label]) | sort == [["a"], ["b", "a"]]'
}

a_partial_overlap_makes_siblings()
{
	capture 'span 2 0 7 task 110 30' 'span 3 0 7 task 130 20' 'span 1 0 7 task 100 100'
	expect_tree '0 a 1 100 60, 1 b 1 30 30, 1 c 1 20 20'
}

selectors_and_windows_narrow_the_tree()
{
	three_deep
	expect_tree '0 a 1 100 30, 1 b 2 70 60, 2 c 1 10 10'
	expect_tree '0 a 1 100 90, 1 c 1 10 10' drv:a drv:c
	expect_tree '0 a 1 100 30, 1 b 1 20 20' --from 165ns
	expect_tree '0 b 1 50 40, 1 c 1 10 10' --to 165ns
}

self_time_is_flagged_after_a_loss()
{
	three_deep 'lost 2 0 300 5'
	run kspan report run.kspan --tree
	expect_match "$out" '^  b +2 +70.0 ns +60.0 ns~ +70.0% +task'
	expect_match "$out" 'stream lost 1;'
	run kspan report run.kspan --tree --csv
	expect_match "$out" ',a,x.c,1,.*,1,100000,30000,true'
}

the_slowest_has_its_stack_and_all_that_is_inside()
{
	three_deep 'span 3 1 8 task 120 10' 'log 5 0 7 201 late' 'span 4 0 7 task 0 900'
	run kspan report run.kspan drv:a --slowest 3 --json
	expect_json '.spans | length == 1 and .[0].value == "0x9" and
		.[0].stack == ["probe+0x10", "init+0x20"] and
		(.[0].inside | map([.depth, .message // .label])) ==
		[[0, "b"], [1, "c"], [2, "deep\u001b"], [0, "b"]]'
	run kspan report run.kspan --slowest 2
	expect_match "$out" '^#1 900 ns drv:req .*\[crossed\]'
	expect_match "$out" '^ *[0-9.]+ ns +100 ns +a +fio/7 +x.c:1$'
	expect_match "$out" '^#2 100 ns drv:a \(x.c:1\) \[value 0x9\]'
	expect_match "$out" '25.0 ns +- +info: deep\\x1b'
	run kspan report run.kspan --slowest 1 --to 195ns --json
	expect_json '.spans | map(.duration_ps) == [50000]'
}

the_slowest_says_what_it_left_out()
{
	capture 'span 3 0 7 task 0 50' 'span 2 0 7 task 100 2 times=100' \
		"$(seq -f 'log 5 0 7 %g hi' 400 439)" 'span 1 0 7 task 0 1000'
	run kspan report run.kspan --slowest 1 --json
	expect_json '.spans[0] | [.spans_left_out, .lines_left_out, (.inside | length),
		.inside[0].label] == [37, 8, 96, "c"]'
}

the_slowest_are_the_same_from_a_pipe()
{
	mkcapture <<<'nvme 20000' >run.kspan
	kspan report run.kspan nvme:queue_rqs --slowest 100 >file.txt
	TMPDIR=$PWD kspan report <(cat run.kspan) nvme:queue_rqs --slowest 100 | cmp - file.txt
	expect_eq "$(grep -c ' map_data ' file.txt) $(echo *)" '100 file.txt run.kspan'
}

refusals_name_a_remedy()
{
	three_deep
	TMPDIR=$PWD/missing run kspan report <(cat run.kspan) --slowest 1
	expect_status 1
	expect_match "$err" 'set TMPDIR'
	run kspan report run.kspan --slowest 1 --csv
	expect_status 2
	expect_match "$err" 'has no CSV'
}

check "a span keeps its children through interrupts and migration" \
	a_span_keeps_its_children_through_interrupts_and_migration
check "idle CPUs and preempted softirqs are apart" idle_cpus_and_preempted_softirqs_are_apart
check "only scopes nest" only_scopes_nest
check "of equals, the later is outer" of_equals_the_later_is_outer
check "a partial overlap makes siblings" a_partial_overlap_makes_siblings
check "selectors and windows narrow the tree" selectors_and_windows_narrow_the_tree
check "self time is flagged after a loss" self_time_is_flagged_after_a_loss
check "the slowest has its stack and all that is inside" \
	the_slowest_has_its_stack_and_all_that_is_inside
check "the slowest says what it left out" the_slowest_says_what_it_left_out
check "the slowest are the same from a pipe" the_slowest_are_the_same_from_a_pipe
check "refusals name a remedy" refusals_name_a_remedy
finish
