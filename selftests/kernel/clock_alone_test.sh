#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A counter that changes during a run. Marking it unstable lasts until the next boot.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

a_refined_frequency_is_used_and_reported()
{
	local hz

	reload clock=cycles
	hz=$(($(kspan list --json | jq .clock.hz) + 7000))
	run kspan stat --json kspan_test:between -- "${firing[@]}" "between $hz" 'refine 7'
	expect_match "$err" "refined the clock from [0-9]+ to $hz Hz"
	expect_json ".clock.hz == $hz and any(.clock.flags[]; . == \"refined\") and
		.sites[0].sum_ps == 1e12"

	kspan record -o run.kspan kspan_test:between -- "${firing[@]}" between 'refine 7'
	expect_match "$(kspan report run.kspan)" "changed the counter's frequency"
	expect_no_match "$(kspan stat kspan_test:between -- "${firing[@]}" between)" frequency
}

a_counter_that_turns_unstable_is_reported_and_kept()
{
	counter_is_trusted || skip "the cycle counter is unstable from the start"
	reload
	run kspan stat --json kspan_test:between -- \
		kspan record -o run.kspan kspan_test:between -- "${firing[@]}" between distrust between
	expect_eq "$(grep -c 'turned unstable during the run' <<<"$err")" 2 warnings
	expect_json '.clock.source == "cycles" and any(.clock.flags[]; . == "unstable") and
		.sites[0].count == 2'
	expect_match "$(kspan report run.kspan)" 'Unstable counter'
}

# The kernel's own clock keeps its rate, as kvm-clock does when a guest migrates.
a_stale_frequency_is_measured()
{
	local hz

	counter_is_trusted || skip "the cycle counter is unstable from the start"
	reload
	hz=$(kspan list --json | jq .clock.hz)
	fire "refine $((hz / 5000))"
	run kspan stat --json kspan_test:between -- "${firing[@]}" "between $hz"
	fire "refine $(printf %u $((-(hz / 5000))))"
	expect_match "$err" 'the counter runs at [0-9]+ Hz, and not at'
	expect_json 'any(.clock.flags[]; . == "measured") and (.sites[0].sum_ps / 1e12 - 1 | fabs) < 0.01'
}

check "a refined frequency is used, and reported" a_refined_frequency_is_used_and_reported
check "a stale frequency is measured, and reported" a_stale_frequency_is_measured
check "a counter that turns unstable is reported, and kept" \
	a_counter_that_turns_unstable_is_reported_and_kept
finish
