#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Net time, where a nanosecond is an instruction. "selftests/drivers net" does this for a real driver.

# shellcheck disable=SC2119 # reload needs no parameters here.
# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# mean LABEL COMMAND SUBCOMMAND SELECTOR...: the least net mean of three runs, for want of a tick.
mean()
{
	for _ in 1 2 3; do
		if [[ $3 == record ]]; then
			# Or the reader could preempt a span.
			kspan record "${@:4}" -o - -- chrt --fifo 1 "${firing[@]}" "$2" |
				kspan report - --json
		else
			kspan stat "${@:4}" --json -- "${firing[@]}" "$2"
		fi
	done | jq -s --arg name "$1" '[.[].sites[] | select(.label == $name) | .net_mean_ps / 1000] | min | round'
}

# expect_near ACTUAL EXPECTED WHAT
expect_near()
{
	local slack=$(($2 / 10 > 15 ? $2 / 10 : 15))

	expect_range "$1" $(($2 - slack)) $(($2 + slack)) "$3"
}

net_time_is_the_time_alone()
{
	local alone mode

	! kernel_has KASAN || skip "the kernel's checks add instructions"
	reload
	alone=$(mean caller 'callers 100' stat kspan_test:caller)
	for mode in stat record; do
		expect_near "$(mean caller 'callers 1000' "$mode" 'kspan_test:calle?')" \
			"$alone" "$mode"
	done
	echo 64 >/sys/module/kspan/parameters/flight_kb
	kspan enable 'kspan_test:calle?'
	expect_near "$(mean caller 'callers 100' stat 'kspan_test:calle?')" "$alone" kept

	reload
	alone=$(mean callee 'callers 100' stat kspan_test:callee)
	expect_near "$(mean callee 'callers 100' record 'kspan_test:calle?')" "$alone" 'a leaf'
}

a_scope_across_stages_comes_off_none_of_them()
{
	reload
	run kspan stat 'kspan_test:calle?' 'kspan_test:straddled*' --json -- "${firing[@]}" 'straddle 100'
	expect_json '.sites[] | select(.label == "spins") | .net_mean_ps > 0.8 * .mean_ps'
}

# What is left is the time before the first stage. Elsewhere a cost can be cut to fit its span.
net_stages_add_up_to_their_scope()
{
	reload
	kspan record kspan_test:bring_up -o run.kspan -- "${firing[@]}" 'stages 50'
	run kspan report run.kspan --json --cycles --sort file
	expect_json '(.sites | length) == 5 and (.sites[0].net_sum_cycles -
		(.sites[1:] | map(.net_sum_cycles) | add) - .sites[0].self_cycles | fabs <= 50)'
}

# Each of the four inner spans keeps the floor of its own readings.
self_times_add_up_to_net_time()
{
	reload
	kspan record -o run.kspan -- "${firing[@]}" 'recurse 5' 'recurse 5'
	run kspan report run.kspan --tree --cycles --json
	expect_json '.nodes[0].net_sum_cycles < .nodes[0].total_cycles'
	expect_json '(.nodes | map(.self_cycles) | add) - .nodes[0].net_sum_cycles -
		2 * 4 * .clock.floor_cycles | fabs <= 20'
}

# While the sleeper is off the CPU, another task's passes must not come off its time.
passes_during_a_sleep_are_not_taken_off()
{
	reload
	# shellcheck disable=SC2016 # For the inner shell to expand.
	run kspan stat 'kspan_test:calle?' kspan_test:stuck --json -- bash -ec '
		echo stuck >/dev/kspan_test &
		until grep -q "^State:.D" /proc/$!/status; do sleep 0.01; done
		echo callers 1000 >/dev/kspan_test
		echo release >/dev/kspan_test
		wait'
	expect_json '.sites[] | select(.label == "stuck") | .count == 1 and .sum_ps - .net_sum_ps < 1e6'
}

check "net time is the time alone, counted or streamed" net_time_is_the_time_alone
check "self times add up to net time" self_times_add_up_to_net_time
check "the net times of stages add up to their scope's" net_stages_add_up_to_their_scope
check "a scope across stages comes off none of them" a_scope_across_stages_comes_off_none_of_them
check "passes during a sleep are not taken off" passes_during_a_sleep_are_not_taken_off
finish
