#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where a nanosecond is one instruction, times are exact and can be asserted.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# shellcheck source=selftests/bench/cost.sh
. "$KSPAN_ROOT/selftests/bench/cost.sh"
# shellcheck source=selftests/bench/requests.sh
. "$KSPAN_ROOT/selftests/bench/requests.sh"

an_empty_scope_reads_the_floor_and_is_flagged()
{
	local floor

	reload
	floor=$(kspan doctor --json | jq .calibration.reads_ps)
	run kspan stat --json kspan_test:empty -- "${firing[@]}" 'empty 1000000'
	expect_json ".sites[0] | .count == 1000000 and .near_floor and
		.p50_ps >= $floor / 1.5 and .p50_ps <= $floor * 1.5"
}

# An emulator has no caches, so cold is warm. The warm figure has its loop's two instructions.
doctor_agrees_with_the_benchmark()
{
	local cost

	! kernel_has KASAN || skip "the kernel's checks add instructions"
	reload clock=cycles
	cost=$(scope_costs | awk '$1 == "statistics" { print $2 * 1000 }')
	run kspan doctor --json
	expect_json ".calibration | (.costs_ps - $cost | . >= 0 and . <= 4000) and
		(.cold_costs_ps - $cost | . >= -4000 and . <= 4000) and
		(.cold_reads_ps - .reads_ps | . >= -2000 and . <= 2000)"
}

the_hot_path_keeps_its_budget()
{
	local name

	! kernel_has KASAN || skip "the kernel's checks add instructions"
	# Where the compiler cannot address per-CPU data, three loads do not fold into compares,
	# nor does a fourth as a streamed span takes its slot.
	# PREEMPT_RT takes three to read its softirq count. A preemptible arm64 kernel takes ten to
	# disable and enable preemption, and five for the frame from which it may call the scheduler.
	for name in {statistics,streaming,among,kept,kept_among}_{loop,leaf,calls} stage; do
		! kernel_has X86 || kernel_has USE_X86_SEG_SUPPORT || ((budget[$name] += 3))
		[[ $name != streaming_* ]] || ! kernel_has X86 || kernel_has USE_X86_SEG_SUPPORT ||
			((budget[$name] += 1))
		! kernel_has ARM64 || ! kernel_has PREEMPTION || ((budget[$name] += 15))
		[[ $name != streaming_* ]] || ! kernel_has PREEMPT_RT || ((budget[$name] += 3))
	done
	reload clock=cycles
	all_costs | tee costs
	for name in "${!budget[@]}"; do
		expect_range "$(sed -n "s/^$name //p" costs)" 1 "${budget[$name]}" "$name"
	done
}

tags_and_requests_keep_their_budget()
{
	local name most most_off=12

	! kernel_has KASAN || skip "the kernel's checks add instructions"
	reload clock=cycles
	request_costs | tee costs
	for name in "${!request_budget[@]}"; do
		# As for a scope, arm64 may take half as much again, and more if it is preemptible.
		most=${request_budget[$name]}
		kernel_has X86 || most=$((most * 3 / 2 + 45)) most_off=18
		expect_range "$(sed -n "s/^$name //p" costs)" 1 "$most" "$name"
		expect_range "$(sed -n "s/^off_$name //p" costs)" 1 "$most_off" "$name, while off"
	done
}

check "an empty scope reads the floor, and is flagged" an_empty_scope_reads_the_floor_and_is_flagged
check_with_debugfs "doctor's costs, warm and cold, are the benchmark's" \
	doctor_agrees_with_the_benchmark
check_with_debugfs "the hot path keeps its budget" the_hot_path_keeps_its_budget
check_with_debugfs "tags and requests keep theirs" tags_and_requests_keep_their_budget
finish
