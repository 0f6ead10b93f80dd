#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The benchmark gives a figure only for a tool that counted every pass.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

bench=$KSPAN_ROOT/selftests/bench/in-guest
tracing=/sys/kernel/tracing

# cost_of TOOL: from the last run's table, if it counted every pass.
cost_of()
{
	sed -n "s/^  $1  *\([0-9]*\) .* \([1-9][0-9]*\) of \2\$/\1/p" <<<"$out"
}

every_pass_is_counted_and_kspan_costs_least()
{
	local floor kspan pair

	! kernel_has KASAN || skip "the kernel's checks add instructions"
	reload clock=cycles
	run "$bench" peers statistics counter ktime hist
	expect_status 0
	expect_match "$out" ', in instructions$'
	floor=$(cost_of 'two ordered counter reads')
	kspan=$(cost_of 'kspan statistics')
	pair=$(cost_of 'a pair of ktime_get_ns()')
	expect_range "$floor" 2 20 floor
	expect_range "$kspan" "$floor" "$pair" kspan
	expect_range "$(cost_of 'the pair and a hist trigger')" "$pair" 5000 "hist trigger"
}

# A buffer that is too small keeps only the last passes.
a_tool_that_loses_passes_gets_no_figure()
{
	local size_kb

	size_kb=$(sed 's/.*expanded: //; s/)//' "$tracing/buffer_size_kb")
	echo 4 >"$tracing/buffer_size_kb"
	run "$bench" peers event
	echo "$size_kb" >"$tracing/buffer_size_kb"
	expect_status 1
	expect_match "$err" 'trace event counted [1-9][0-9]* of [0-9]+ passes'
	expect_eq "$out" ''
	expect_no_match "$(</proc/modules)" '^kspan_peers '
}

check_with_debugfs "every pass is counted, and kspan costs least" every_pass_is_counted_and_kspan_costs_least
check_with_debugfs "a tool that loses passes gets no figure" a_tool_that_loses_passes_gets_no_figure
finish
