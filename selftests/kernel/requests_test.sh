#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Keyed requests, their submitters, and the list of what is pending.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

every_end_of_a_key_is_counted()
{
	reload
	insmod "$KSPAN/selftests/modules/kspan_finder.ko"
	fire 'key_start 0 1'
	expect_eq "$(driver_count evaluations)" 0 "keys evaluated while off"
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan stat kspan_test:command kspan_test:object --sort name --json -- sh -ec '
		for command in "key_start 0 10" "key_start 0 2" "key_stop 0 4" "key_cancel 4 3" \
			"key_stop 50 5" "key_restart 8" "key_pointers 6 0"; do
			echo $command >/dev/kspan_test
		done
		echo 7 >/sys/module/kspan_finder/parameters/stop'
	expect_json '.sites | map([.started, .count, .cancelled, .abandoned, .not_found, .in_flight]) ==
		[[12, 5, 3, 3, 5, 1], [6, 6, 0, 0, 0, 0]]'
	expect_json '.pending | map([.key, .tags, .comm]) == [["9", {queue: "1"}, "sh"]]'
}

the_default_table_holds_65536_and_lists_them_in_order()
{
	reload
	kspan enable kspan_test:command
	fire 'key_start 0 65536'
	kspan pending --csv -o list.csv
	awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "key") key = i; next }
		{ print $key + 0 }' list.csv | cmp - <(seq 0 65535)
	fire 'key_stop 0 65536'
	run kspan show kspan_test:command --json
	expect_json '.sites[0] | [.count, .table_full, .not_found, .in_flight] == [65536, 0, 0, 0]'
}

a_full_table_is_counted_and_an_owned_timer_is_still_timed()
{
	reload requests=16
	run kspan stat kspan_test:command kspan_test:stacked kspan_test:leaked --sort name --json -- \
		"${firing[@]}" 'key_start 0 100' 'leak 2' 'stacked 0'
	expect_json '.sites | map([.started, .count, .table_full, .in_flight]) ==
		[[24, 0, 76, 24], [2, 0, 2, 2], [1, 1, 1, 0]]'
	expect_json '.pending | length == 24'
}

a_request_is_its_submitters_wherever_it_ends()
{
	reload
	taskset -c 0 kspan record kspan_test:command --stack -o run.kspan -- \
		"${firing[@]}" 'key_start 0 3' 'key_complete_on 1 2'
	run kspan report run.kspan --log --json
	expect_json 'map(select(.type == "span") | [.submit_comm, .submit_cpu, .submit_context, .cpu,
		.context, .tags.result, (.stack[0] | split("+")[0])]) ==
		[["sh", 0, "task", 1, "hardirq", "-EIO", "submit_command"],
		 ["sh", 0, "task", 1, "hardirq", "ok", "submit_command"]]' -s
	expect_json '.[-1].pending | map([.key, (.stack[0] | split("+")[0])]) ==
		[["2", "submit_command"]]' -s
}

# The second request on key 1 is not timed, so its end must not pass for that of the first.
a_request_can_end_after_its_site_has_gone_off()
{
	reload
	kspan enable kspan_test:command
	fire 'key_start 0 2'
	kspan disable
	run kspan pending --where qeue=1
	expect_match "$out" 'Left out .*: 2 pending'
	expect_match "$err" "no span had a tag 'qeue'; name one of: queue"
	fire 'key_start 1 2' 'key_stop 0 3'
	run kspan show kspan_test:command --json
	expect_json '.sites[0] | [.started, .count, .abandoned, .in_flight] == [2, 1, 1, 0]'
	await is_a_nop
}

is_a_nop()
{
	local before

	before=$(driver_count evaluations)
	fire 'key_start 0 1'
	[[ $(driver_count evaluations) == "$before" ]]
}

a_copy_counts_once_and_reset_forgets_what_was_freed()
{
	reload
	kspan enable kspan_test:copied kspan_test:leaked
	fire 'copy 3' 'leak 5'
	rmmod kspan_test
	insmod "$KSPAN/selftests/modules/kspan_test.ko"
	run kspan show kspan_test:copied kspan_test:leaked --json
	expect_json '.sites | map([.count, .in_flight]) == [[3, 0], [0, 5]]'
	kspan reset
	run kspan show kspan_test:leaked --json
	expect_json '.sites[0].in_flight == 0'
	run kspan pending --json
	expect_json '.pending == []'
}

is_stuck()
{
	grep -q '^State:.D' "/proc/$1/status" && grep -q 'get_stuck\|wait_for' "/proc/$1/wchan"
}

a_task_that_is_stuck_in_a_scope_is_listed_on_request()
{
	local has_stack=true

	reload
	kspan enable kspan_test:stuck
	fire stuck &
	await is_stuck $!
	kspan enable kspan_test:stuck --pending
	fire stuck &
	await is_stuck $!
	# 32-bit Arm does not walk another task's stack.
	grep -q . "/proc/$!/stack" || has_stack=false
	run kspan pending --json
	fire release release
	wait
	expect_json ".pending | map([.tid, .key, .tags.waits_for, any(.stack[]?; test(\"^get_stuck\"))]) ==
		[[$!, null, \"release\", $has_stack]]"
	run kspan pending --json
	expect_json '.pending == []'
}

debugfs_lists_what_is_pending()
{
	reload
	echo 'enable stack=1 kspan_test:command' >"$debugfs/control"
	fire 'key_start 41 2'
	run cat "$debugfs/pending"
	expect_eq "$(grep -o ' key=[0-9]*' <<<"$out" | xargs)" 'key=41 key=42'
	expect_match "$out" \
		" age_ns=[0-9]+ key=41 .*tid=$BASHPID .*context=task tag.queue=1 stack=\"submit_command"
}

check "every end of a key is counted, in any module" every_end_of_a_key_is_counted
check "the default table holds 65,536, and lists them in order" \
	the_default_table_holds_65536_and_lists_them_in_order
check "a request is its submitter's, wherever it ends" a_request_is_its_submitters_wherever_it_ends
check "a request can end after its site has gone off" a_request_can_end_after_its_site_has_gone_off
check "a copy counts once, and reset forgets what was freed" \
	a_copy_counts_once_and_reset_forgets_what_was_freed
check "a task that is stuck in a scope is listed, on request" \
	a_task_that_is_stuck_in_a_scope_is_listed_on_request
check_with_debugfs "debugfs lists what is pending" debugfs_lists_what_is_pending
check "a full table is counted, and an owned timer is still timed" \
	a_full_table_is_counted_and_an_owned_timer_is_still_timed
finish
