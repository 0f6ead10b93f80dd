#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Statistics by value, context and task, and of timers and loops, as a user asks for them.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

adds_up='all(.sites[]; .count == ([.parts[].count] | add // 0) and
	.sum_cycles == ([.parts[].sum_cycles] | add // 0))'

each_value_has_its_own_row()
{
	reload
	run kspan stat --by value --json --cycles --strict kspan_test:{valued,empty} -- \
		"${firing[@]}" 'valued 1 100' 'valued 2 1000' 'valued 1 100' 'valued 255 5000' 'empty 4'
	expect_status 0
	expect_json "$adds_up"
	expect_json '[.sites[].parts[] | [.part, .key, .count]] | sort == [["no_value", null, 4],
		["value", "0x1", 2], ["value", "0x2", 1], ["value", "0xff", 1]]'
	expect_json 'any(.sites[].parts[]; .key == "0xff" and .min_ps > 4e9)'
}

a_remainder_makes_up_the_total()
{
	reload
	run kspan stat --by value --json --cycles --strict kspan_test:valued -- \
		"${firing[@]}" 'values 0 10000'
	expect_status 0
	expect_json "$adds_up"
	expect_json '.sites[0].parts | length == 33 and .[-1].part == "other" and .[-1].count == 9968'
}

a_loss_has_a_row_and_a_note()
{
	reload ring_kb=4
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan stat --by context --strict kspan_test:empty -- sh -c \
		'kill -STOP $PPID; echo empty 100000 >/dev/kspan_test; kill -CONT $PPID'
	expect_status 3
	expect_match "$out" ' empty +all +100000 '
	expect_match "$out" ' empty +\(lost\) +[1-9]'
	expect_match "$out" 'rows by context lack [1-9][0-9]* lost and 0 filtered'
}

interrupts_are_not_charged_to_tasks()
{
	reload
	run kspan stat --by task --json --strict kspan_test:contexts -- "${firing[@]}" 'contexts 3000'
	expect_status 0
	expect_json '.sites[0].parts | map(select(.part == "task") | [.comm, .count]) == [["sh", 3000]]'
	expect_json "any(.sites[0].parts[]; .key == \"hardirq\" and .count == $(driver_count hardirq))"
}

every_interval_adds_up_under_load()
{
	local cpus

	# As a buffer grows, mremap() flushes arm64's TLBs page by page. Each flush ends an emulated
	# CPU's turn, and among busy CPUs that takes 4 s for a megabyte. So realloc() must copy.
	! kernel_has ARM64 || local -x GLIBC_TUNABLES=glibc.malloc.mmap_max=0
	reload
	# The load is under way before the run begins, however slow the kernel.
	for cpus in 2 4; do
		taskset "$cpus" sh -c "touch began$cpus
			while [ ! -e over ] && echo empty 20 >/dev/kspan_test; do :; done" &
		await test -e "began$cpus"
	done
	# The run lasts for five intervals, however long their cuts take.
	kspan stat --by context -i 20ms --json --cycles kspan_test:empty >intervals &
	await awk 'END { exit NR < 5 }' intervals
	kill -INT $!
	wait $!
	touch over
	wait
	run cat intervals
	expect_json "length > 5 and .[-1].sites[0].count > 0 and all($adds_up)" -s
	expect_json '[.[].sites[0].parts[] | select(.part == "unseen")] | all(.count == .lost)' -s
}

a_filter_thins_only_a_breakdown()
{
	reload clock=raw
	run kspan stat --by task --slower-than 1us kspan_test:between -- \
		"${firing[@]}" 'between 10 50' 'between 2000 3'
	expect_match "$out" ' sh/[0-9]+ +3 '
	expect_match "$out" ' \(filtered\) +50 +500 ns'
	expect_match "$out" 'only spans slower than 1.00 us'
	run kspan stat --sample 10 --json kspan_test:empty -- "${firing[@]}" 'empty 50'
	expect_status 2
	expect_match "$err" 'change nothing'
}

the_summary_of_a_log_is_broken_down_too()
{
	reload
	run kspan log --by value --json kspan_test:valued -- "${firing[@]}" 'values 7 2'
	expect_json '.[-1] | .by == "value" and (.sites[0].parts | map(.key) | sort) == ["0x7", "0x8"]' -s
}

a_breakdown_names_the_holder_of_a_busy_stream()
{
	reload
	run kspan log -- kspan stat --by value -- true
	expect_status 4
	expect_match "$err" 'busy: kspan \(pid [0-9]+\)'
}

a_table_shows_unfinished_timers_and_laps()
{
	reload
	run kspan stat kspan_test:{request,laps} -- \
		"${firing[@]}" 'start 0 100' 'stop 0 97' 'stop 0' 'cancel 97' 'start 98' 'laps 5 10'
	expect_match "$out" ' LAPS +PER-LAP +CANCELLED +ABANDONED +IN-FLIGHT '
	expect_match "$out" ' request +97 .* - +- +1 +1 +2 +timers.c'
	expect_match "$out" ' laps +1 .* 5 +[0-9.]+ .s\*? +0 +0 +- +forms.c'
}

check "each value has its own row" each_value_has_its_own_row
check "a remainder makes up the total" a_remainder_makes_up_the_total
check "a loss has a row and a note, and trips --strict" a_loss_has_a_row_and_a_note
check "interrupts are not charged to tasks" interrupts_are_not_charged_to_tasks
check "every interval adds up under load" every_interval_adds_up_under_load
check "a filter thins only a breakdown, and says so" a_filter_thins_only_a_breakdown
check "the summary of a log is broken down too" the_summary_of_a_log_is_broken_down_too
check "a breakdown names the holder of a busy stream" a_breakdown_names_the_holder_of_a_busy_stream
check "a table shows unfinished timers, and laps" a_table_shows_unfinished_timers_and_laps
finish
