#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan why and record --why, as a user runs them. why_icount_test.sh checks the sizes.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# expect_span FILTER: there is one span, its parts add up, and FILTER is true of it.
expect_span()
{
	expect_json "[.. | objects | select(has(\"running_ps\") and has(\"begin_ps\"))] |
		length == 1 and (.[0] | .duration_ps == .running_ps + .asleep_ps + .runnable_ps +
			.hardirq_ps + .softirq_ps + .spinning_ps + .unknown_ps and ($1))" -s
}

waited_for_the_holder='.unexplained == null and .asleep_ps > 0 and any(.causes[];
	.part == "asleep" and .name == "kspan_holder" and .tid > 0 and
	(.stack | join(" ") | test("mutex_(slow)?lock.* blocked\\+0x\\S+ \\[kspan_test\\]")))'

a_mutex_names_the_task_that_let_go()
{
	run kspan why --json kspan_test:blocked -- "${firing[@]}" 'blocked 100'
	expect_status 0
	expect_span "$waited_for_the_holder"
	expect_json 'last.type == "summary"' -s
}

the_text_ends_with_where_the_time_went()
{
	run kspan why kspan_test:doze -- "${firing[@]}" 'doze 0 500'
	expect_status 0
	expect_match "$out" 'spent [0-9.]+% asleep, in msleep from doze'
}

slowest_says_how_many_are_explained()
{
	run kspan why --json kspan_test:doze --slowest 1 --slower-than 1ms -- \
		"${firing[@]}" 'doze 0 5' 'doze 0 5' 'doze 0 5'
	expect_span '.asleep_ps > 0'
	expect_json 'last.left_out == 2' -s
}

a_request_shows_what_its_submitter_and_its_driver_did()
{
	run kspan why --json 'kspan_test:trip*' -- "${firing[@]}" 'round_trip 200 10'
	out=$(jq 'select(.label == "trip")' <<<"$out")
	expect_span '.of_submitter and .unexplained == null and .running_ps > 0 and
		any(.causes[].stack[]?; test("^round_trip"))'
	expect_json '.overlapping | (map(.label) | sort) == ["trip irq", "trip work"] and
		.[0].duration_ps >= .[1].duration_ps'
}

is_stuck()
{
	grep -q get_stuck /proc/*/stack 2>/dev/null
}

a_hang_is_named_in_a_scope_and_in_a_probe()
{
	local run

	kspan why --json kspan_test:stuck --probe kspan_test:get_stuck -o why.json &
	run=$!
	await is_on stuck
	fire stuck &
	await is_stuck
	kill -INT "$run"
	wait "$run"
	fire release
	wait
	out=$(<why.json)
	expect_json "last.pending | map([.kind, .tid, any(.stack[]; test(\"^get_stuck\"))]) | sort ==
		[[\"probe\", $!, true], [\"scope\", $!, true]]" -s
}

# The softirqs overfill the ring while kspan is stopped, so that CPU's doze is lost.
lost_events_are_unknown_and_never_a_guess()
{
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan why --json kspan_test:doze -- taskset 1 sh -c 'exec >/dev/kspan_test
		kill -STOP $PPID; echo softirqs 70000; echo doze 0 20
		taskset 2 echo doze 0 20; kill -CONT $PPID'
	expect_json 'map(select(.type == "span")) | sort_by(.cpu) | map(.cpu) == [0, 1] and
		(.[0] | .unknown_ps == .duration_ps and .causes == [])' -s
	# There such a flood makes the kernel skip programs, which is a loss on every CPU.
	kernel_has PREEMPT_RT ||
		expect_json 'any(.[]; .cpu == 1 and .unknown_ps == 0 and .asleep_ps > 0)' -s
}

a_spin_names_the_caller_of_the_lock()
{
	run kspan why --json kspan_test:contended -- taskset 2 "${firing[@]}" 'contended 0 200'
	expect_span '.spinning_ps > 0 and .spinning_ps > .running_ps and any(.causes[];
		.part == "spinning" and any(.stack[]; startswith("contended+")))'
}

a_recording_gives_the_same_split()
{
	run kspan record --why -o why.kspan kspan_test:blocked -- "${firing[@]}" 'blocked 100'
	expect_status 0
	run kspan report --slowest 5 --json why.kspan
	expect_status 0
	expect_span "$waited_for_the_holder"
}

# It leaves the test driver unloaded, so it runs last.
frames_are_named_in_a_module_that_came_and_went()
{
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan why --json kspan_test:doze -- sh -ec 'rmmod kspan_test
		insmod "$KSPAN/selftests/modules/kspan_test.ko"
		kill -STOP $PPID; echo doze 0 100 >/dev/kspan_test; rmmod kspan_test; kill -CONT $PPID'
	expect_status 0
	expect_span 'any(.causes[].stack[]?; test("^doze\\+0x\\S+ \\[kspan_test\\]$"))'
}

is_attached()
{
	[[ $(bpftool prog) == *kspan_switch* ]]
}

nothing_is_loaded()
{
	[[ $(bpftool prog) != *kspan_* && -z $(bpftool link) ]]
}

nothing_stays_attached_after_kill_9()
{
	kspan why kspan_test:doze &
	await is_on doze
	await is_attached
	kill -KILL $!
	wait $! || true
	await nothing_is_loaded
}

without_the_privilege_one_line_says_so()
{
	run setpriv --bounding-set=-bpf,-perfmon,-sys_admin kspan why kspan_test:doze -- true
	expect_status 1
	expect_eq "$out" ''
	expect_eq "$(wc -l <<<"$err")" 1 lines
	expect_match "$err" 'root|CAP_'
}

a_slow_cpu_is_no_sleep()
{
	run kspan why --json kspan_test:woken_late -- taskset 2 "${firing[@]}" 'woken_late 0'
	expect_span '.runnable_ps > 2 * .asleep_ps and .asleep_ps > 0'
}

insmod "$KSPAN/selftests/modules/kspan_test.ko"
check "a mutex names the task that let go" a_mutex_names_the_task_that_let_go
check "the text ends with where the time went" the_text_ends_with_where_the_time_went
check "--slowest says how many are explained" slowest_says_how_many_are_explained
check "a request shows what its submitter and its driver did" \
	a_request_shows_what_its_submitter_and_its_driver_did
check "a hang is named, in a scope and in a probe" a_hang_is_named_in_a_scope_and_in_a_probe
check "lost events are unknown, on their own CPU alone" lost_events_are_unknown_and_never_a_guess
check "a spin names the caller of the lock" a_spin_names_the_caller_of_the_lock
check "a slow CPU is no sleep" a_slow_cpu_is_no_sleep
check "a recording gives the same split" a_recording_gives_the_same_split
check "nothing stays attached after kill -9" nothing_stays_attached_after_kill_9
check "without the privilege, one line says so" without_the_privilege_one_line_says_so
check "frames are named in a module that came and went" \
	frames_are_named_in_a_module_that_came_and_went
finish
