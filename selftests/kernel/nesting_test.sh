#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The nesting of real spans.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

self_times_add_up_under_recursion()
{
	reload clock=raw
	kspan record kspan_test:recurse -o run.kspan -- "${firing[@]}" 'recurse 5'
	run kspan report run.kspan --tree --cycles --json
	expect_json '.nodes | map([.depth, .count]) == [[0, 1], [1, 1], [2, 1], [3, 1], [4, 1]]'
	expect_json '.nodes | (map(.self_cycles) | add) == .[0].total_cycles'
	run kspan report run.kspan --slowest 1 --json
	expect_json '.spans[0].inside | map(.depth) == [0, 1, 2, 3]'
}

both_were_idle()
{
	kspan record -o run.kspan --force -- "${firing[@]}" overlap &&
		kspan report run.kspan --slowest 2 --json | jq -e '.spans | map(.tid) == [0, 0]'
}

callbacks_on_two_idle_cpus_do_not_nest()
{
	reload
	await both_were_idle
	run kspan report run.kspan --slowest 2 --json
	expect_json '.spans | map([.cpu, .context, .inside]) | sort ==
		[[0, "hardirq", []], [1, "hardirq", []]]'
	expect_json '.spans | map(.begin_ps + .duration_ps)[0] > .[1].begin_ps and
		map(.begin_ps + .duration_ps)[1] > .[0].begin_ps'
	run kspan report run.kspan --tree --json
	expect_json '.nodes | map([.label, .count, .self_ps == .net_sum_ps]) == [["overlap", 2, true]]'
}

check "self times add up under recursion" self_times_add_up_under_recursion
check "callbacks on two idle CPUs do not nest" callbacks_on_two_idle_cpus_do_not_nest
finish
