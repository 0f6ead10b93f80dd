#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --probe on many functions, and their net time, where a nanosecond is an instruction.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# It runs at a real-time priority, or kspan could preempt it.
crowd=(chrt --fifo 1 sh -c
       'for pass in 1 2 3; do echo 1 >/sys/module/kspan_crowd/parameters/fire; done')

load_crowd()
{
	[[ -d /sys/module/kspan_crowd ]] || insmod "$KSPAN/selftests/modules/kspan_crowd.ko"
}

# An emulator takes minutes to set so many kprobes one by one.
a_whole_module_is_probed()
{
	local members=2000 probes=(--probe 'kspan_crowd:*')

	if ! kernel_has FPROBE; then
		members=70
		probes=(--probe 'kspan_crowd:member10[0-6]?' --probe 'kspan_crowd:namesake')
	fi
	load_crowd
	run kspan stat --json "${probes[@]}" -- "${crowd[@]}"
	expect_status 0
	expect_match "$err" 'attaching to [0-9]+ functions'
	expect_json ".sites | map(select(.label | startswith(\"member\")) | [.count, .missed]) |
		length == $members and unique == [[3, 0]]"
	expect_json '[.sites[] | select(.label | startswith("namesake")) | [.label, .count]] |
		(map(.[0]) | sort) == ["namesake#1", "namesake#2"] and (map(.[1]) | sort) == [150, 300]'
	kernel_has FPROBE || return 0
	expect_json '.sites[] | select(.label == "call_members") |
		.net_sum_ps != null and .net_sum_ps < .sum_ps / 5 and .self_ps <= .net_sum_ps'
}

# A call that is timed costs hundreds of times what these functions do.
net_time_leaves_out_the_probes_inside()
{
	load_crowd
	run kspan record -o run.kspan --probe kspan_crowd:call_namesakes \
		--probe kspan_crowd:namesake -- "${crowd[@]}"
	expect_status 0
	run kspan report --json run.kspan
	expect_json '.sites | map(.count) | sort == [3, 150, 300]'
	expect_json '.sites[] | select(.label == "call_namesakes") |
		.net_sum_ps != null and .net_sum_ps < .sum_ps / 10'
	run kspan report --tree --json run.kspan
	expect_json '.nodes[] | select(.label == "call_namesakes") |
		.net_sum_ps != null and .net_sum_ps < .total_ps / 10'
}

if has_bpf; then
	check "a whole module is probed, and namesakes are told apart" a_whole_module_is_probed
	check "net time leaves out the probes inside" net_time_leaves_out_the_probes_inside
fi
finish
