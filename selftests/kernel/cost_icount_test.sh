#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where a nanosecond is one instruction, times are exact and can be asserted.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# shellcheck source=selftests/bench/cost.sh
. "$KSPAN_ROOT/selftests/bench/cost.sh"

# In instructions, but for the bytes that a site adds to a driver.
declare -A budget=(
	[off_loop]=1		[off_leaf]=12		[off_calls]=12
	[statistics_loop]=65	[statistics_leaf]=70	[statistics_calls]=70
	[streaming_loop]=140	[streaming_leaf]=140	[streaming_calls]=140
	[empty_reading]=12
	[record]=800
	[bytes_total]=640
)

an_empty_scope_reads_the_floor_and_is_flagged()
{
	local floor

	reload
	floor=$(kspan doctor --json | jq .calibration.reads_ps)
	run kspan stat --json kspan_test:empty -- "${firing[@]}" 'empty 1000000'
	expect_json ".sites[0] | .count == 1000000 and .near_floor and
		.p50_ps >= $floor / 1.5 and .p50_ps <= $floor * 1.5"
}

a_busy_wait_agrees_with_the_raw_clock()
{
	reload "clock=$1"
	run kspan stat --json kspan_test:spin -- "${firing[@]}" 'spin 10000'
	expect_json ".clock.source == \"$1\" and .sites[0].near_floor == false"
	expect_json ".sites[0].sum_ps / $(driver_count spun_ns) | . > 999 and . < 1001"
}

the_hot_path_keeps_its_budget()
{
	local name

	reload
	all_costs | tee costs
	for name in "${!budget[@]}"; do
		expect_range "$(sed -n "s/^$name //p" costs)" 1 "${budget[$name]}" "$name"
	done
}

check "an empty scope reads the floor, and is flagged" an_empty_scope_reads_the_floor_and_is_flagged
for clock in cycles raw; do
	check "a busy wait on $clock agrees with the raw clock" a_busy_wait_agrees_with_the_raw_clock $clock
done
check "the hot path keeps its budget" the_hot_path_keeps_its_budget
finish
