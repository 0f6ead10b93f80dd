#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan why, where a nanosecond is one instruction and so each part's size is known.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# explain COMMAND: leaves its one span in $out. The site has the command's name. It runs
# at a low real-time priority, or kspan itself could preempt it and change the true parts.
explain()
{
	run kspan why --json "kspan_test:${1%% *}" -- chrt --fifo 1 "${firing[@]}" "$1"
	expect_status 0
	expect_json 'map(select(.type == "span")) | length == 1' -s
	out=$(jq -c 'select(.type == "span")' <<<"$out")
	expect_json '.unexplained == null and .unknown_ps == 0 and .duration_ps ==
		.running_ps + .asleep_ps + .runnable_ps + .hardirq_ps + .softirq_ps + .spinning_ps'
}

# The scheduler's own work is part of a span, and the debug kernel's checks multiply it.
checks_us=0
! kernel_has KASAN || checks_us=1000

# expect_part PART LOW_US HIGH_US
expect_part()
{
	expect_range "$(jq ".$1_ps / 1e6 | round" <<<"$out")" "$2" $(($3 ? $3 + checks_us : 0)) "$1, in us"
}

# expect_cause PART FILTER: FILTER is true of the part's greatest cause.
expect_cause()
{
	expect_json ".causes | map(select(.part == \"$1\")) | max_by(.ps) | $2"
}

# An idle guest waits in the host's time, so only the driver knows how long its msleep() took.
a_spin_and_a_sleep_are_told_apart()
{
	local slept_us

	explain 'doze 2000 20'
	slept_us=$(($(driver_count slept_ns) / 1000))
	expect_part running 1900 2100
	expect_json '.asleep_ps >= 19.9e9'
	expect_part asleep $((slept_us - 1000 - checks_us)) $((slept_us + 100))
	expect_part runnable 0 300
	expect_part hardirq 0 100
	expect_cause asleep '.name == "TIMER" and (.stack |
		(.[0] | test("bpf|trace") | not) and all(test("^0x") | not) and
		(join(" ") | test("msleep\\+0x\\S+ doze\\+0x\\S+ \\[kspan_test\\]")))'
}

interrupts_are_taken_out_and_named()
{
	local thread

	# The tasklet has a thread there. Unless that outranks ours, it waits for the scheduler to
	# throttle ours, and then any thread that has been starved meanwhile may come first.
	if kernel_has PREEMPT_RT; then
		thread=$(pgrep -x ksoftirqd/0)
		chrt --fifo --pid 2 "$thread"
	fi
	explain 'interrupted 1000 500'
	expect_part asleep 0 0
	expect_cause hardirq '.name == "local_timer" and .ps >= 1e9'
	if kernel_has PREEMPT_RT; then
		chrt --other --pid 0 "$thread"
		expect_part softirq 0 0
		expect_part runnable 480 1000
		expect_cause runnable '.name == "ksoftirqd/0"'
		return
	fi
	expect_part running 150 300
	expect_part hardirq 1000 1050
	# The tasklet spins by the clock, so a tick that lands in it takes from its 500.
	expect_part softirq "$(jq '1498 - .hardirq_ps / 1e6 | floor' <<<"$out")" 550
	expect_cause softirq '.name == "TASKLET"'
}

a_real_time_task_is_named_for_the_wait()
{
	explain 'outranked 3000'
	expect_part running 0 100
	expect_part asleep 0 0
	# The hog's time, by the scheduler's own books. Under KASAN it is well over 3 ms.
	expect_range "$(jq .runnable_ps <<<"$out")" 2980000000 \
		$(($(driver_count spun_ns) * 1000 + 300000000)) "runnable, in ps"
	kernel_has KASAN || expect_part runnable 2980 3300
	expect_cause runnable '.name == "kspan_hog" and .tid > 0 and .ps >= 2.98e9'
}

insmod "$KSPAN/selftests/modules/kspan_test.ko"
check "a spin and a sleep are told apart" a_spin_and_a_sleep_are_told_apart
check "interrupts are taken out, and named" interrupts_are_taken_out_and_named
check "a real-time task is named for the wait" a_real_time_task_is_named_for_the_wait
finish
