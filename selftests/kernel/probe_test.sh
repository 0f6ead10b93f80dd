#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --probe, through fentry and through kprobes.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

count_kprobes()
{
	grep -c . /sys/kernel/debug/kprobes/list || true
}

nothing_is_attached()
{
	(($(count_kprobes) == 0)) && ! grep -q . /sys/kernel/tracing/enabled_functions
}

# A module has BTF only on some kernels, so fentry gets its turn here on all.
the_kernel_is_timed_without_the_module()
{
	local emulated

	reload
	emulated=$(kspan list --json | jq '.clock.flags | map(select(. == "emulated")) | length')
	# Only there can the tool tell by itself.
	kernel_has X86 || emulated=0
	unload_ours
	run kspan stat --json --probe vmlinux:ksys_sync -- \
		sh -c 'sync; sync; sync; grep -c . /sys/kernel/debug/kprobes/list >kprobes; true'
	expect_status 0
	expect_json '.clock.source == "monotonic" and
		(.sites | map([.kind, .module, .label, .count, .missed])) ==
		[["probe", "vmlinux", "ksys_sync", 3, 0]]'
	# With no counter, the module has no opinion to compare.
	! has_counter || expect_json ".clock.flags | length == $emulated"
	! has_debugfs || expect_eq "$(<kprobes)" 0 kprobes
}

calls_are_counted_once_each()
{
	reload clock=raw
	run kspan log --json --probe 'kspan_test:probed_[lrs]e[ac][fu]*' --probe probed_sleeper -- \
		"${firing[@]}" 'probed_recursion 20' 'probed_sleepers 300' \
		'probed_interrupted 2000 20'
	expect_status 0
	# shellcheck disable=SC2016 # For jq.
	run jq -sc --argjson calls $(($(driver_count task) + $(driver_count hardirq))) '
		def spans(name): map(select(.type == "span" and .label == "probed_" + name));
		def site(name): last.sites[] | select(.label == "probed_" + name);
		def agrees(name): site(name) as $site | spans(name) | map(.duration_ps) |
			[length, add, min, max] == ($site | [.count, .sum_ps, .min_ps, .max_ps]);
		{agree: [agrees("recursion"), agrees("sleeper"), agrees("leaf")],
		 nested: (spans("recursion") | map(.begin_ps) | [length, . == (unique | reverse)]),
		 sleepers: (site("sleeper") | .count + .missed),
		 awake: (spans("sleeper") | map(select(.slept | not)) | length),
		 leaf: (site("leaf") | [$calls - .count - .missed, .file, .line]),
		 in_task: (spans("leaf") | map(select(.context == "task")) | length),
		 in_idle: (spans("leaf") | map(select(.context == "hardirq" and .tid == 0)) | length)
		}' <<<"$out"
	expect_json '.agree == [true, true, true] and .nested == [20, true] and
		.sleepers == 300 and .awake <= 1 and .leaf == [0, null, null] and
		.in_task == 2000 and .in_idle >= 20'
}

# Where the kernel can preempt a task inside a BPF program, it skips that program for the others.
calls_are_accounted_for_under_preemption()
{
	reload
	run kspan stat --json --probe probed_leaf -- taskset 1 sh -c '
		for task in 1 2 3 4 5 6 7 8 9 10 11 12; do
			echo probed_calls 20000 >/dev/kspan_test &
		done
		wait'
	expect_json '.sites[0] | .count > 0 and .count + .missed == 240000'
}

# Most interrupts of the storm land in its probe, and are missed.
each_context_is_caught()
{
	local context

	reload
	kspan log --json -o log --probe kspan_test:fire -- "${firing[@]}" 'contexts 1000'
	jq -r 'select(.type == "span") | .context' log >contexts
	for context in softirq hardirq nmi; do
		(($(driver_count "$context") == 0)) || grep -qx "$context" contexts || return
	done
}

# Each context has bits of its own in the preemption count, and kernels move them.
contexts_are_told_apart()
{
	local context fired seen all=0

	await each_context_is_caught
	for context in task softirq hardirq nmi; do
		fired=$(driver_count "$context")
		seen=$(grep -cx "$context" contexts || true)
		expect_range "$seen" $((fired > 0)) "$fired" "spans in $context context"
		all=$((all + fired))
	done
	run tail -n 1 log
	expect_json ".sites[0] | .count + .missed == $all"
}

probes_and_scopes_share_a_capture_and_a_tree()
{
	reload
	kspan record -o both.kspan kspan_test:amid_probes --probe 'probed_[ol][ue][ta]*' -- \
		"${firing[@]}" probed_outer probed_outer
	run kspan report both.kspan
	expect_match "$out" ' probed_outer +2 .* -$'
	expect_match "$out" ' amid_probes +2 '
	expect_match "$out" 'Probes carry more overhead than scopes'
	run kspan export --format folded both.kspan
	expect_match "$out" 'probed_outer[^;]*;[^;]*amid_probes[^;]*;[^;]*probed_leaf'
}

filters_leave_the_totals_whole()
{
	reload
	run kspan log --json --slower-than 1000s --probe probed_leaf -- \
		"${firing[@]}" 'probed_calls 500'
	expect_json '[.count, .filtered, .delivered] == [500, 500, 0]'
	run kspan log --json --sample 10 --probe probed_leaf -- "${firing[@]}" 'probed_calls 500'
	expect_json 'last | .count == 500 and .filtered + .delivered == 500 and
		.delivered > 10 and .delivered < 150' -s
}

# The reader is stopped while more spans come than its ring holds.
losses_are_counted()
{
	reload
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan record --strict -o lossy.kspan --probe probed_leaf -- sh -c \
		'kill -STOP $PPID; echo probed_calls 80000 >/dev/kspan_test; kill -CONT $PPID'
	expect_status 3
	run kspan report --json lossy.kspan
	expect_json '.sites[0] | .count == 80000 and .lost > 0 and .lost < 20000'
}

intervals_add_up()
{
	reload
	run kspan stat --json --interval 100ms --probe probed_leaf -- \
		"${firing[@]}" 'probed_interrupted 20000 600'
	# shellcheck disable=SC2016 # For jq.
	expect_json 'map(.sites[] | .count + .missed) | length > 2 and last == $calls and
		add == 2 * $calls' -s --argjson calls $(($(driver_count task) + $(driver_count hardirq)))
}

# The kernel skips a kprobe's program in an interrupt that lands while kspan is reading a map.
calls_are_accounted_for_during_cuts()
{
	reload
	run taskset 1 kspan stat --json --interval 10ms --probe probed_leaf -- \
		"${firing[@]}" 'probed_interrupted 0 6000'
	expect_json "last.sites[0] | .count + .missed == $(driver_count hardirq)" -s
}

refusals_say_why()
{
	local pattern reason forbidden='by the kprobe blacklist'

	# Only debugfs has that list.
	has_debugfs || forbidden=notrace
	reload
	while read -r pattern reason; do
		run kspan stat --probe "$pattern" -- true
		expect_status 1
		expect_match "$err" "$reason"
	done <<-END
		*			more than 4096 functions
		no_such:function	module is missing
		kspan_test:no_such	missing.*inlined.*KSPAN_SCOPE
		cleanup_module		ambiguous.*kspan_test:cleanup_module
		probed_forbidden	forbidden.*$forbidden.*KSPAN_SCOPE
	END
	run kspan stat --probe 'probed_leaf+0x40/0x80 [kspan_test]' -- true
	expect_status 2
	expect_match "$err" "takes no offset; write 'probed_leaf'"
}

nothing_outlives_kill_9()
{
	reload
	# shellcheck disable=SC2016 # For the inner shell.
	KSPAN_KPROBES=1 run kspan stat --probe probed_leaf -- sh -c 'kill -9 $PPID'
	expect_status 137
	await nothing_is_attached
}

by_kprobes()
{
	export KSPAN_KPROBES=1
	"$@"
}

a_function_is_one_row()
{
	reload
	run kspan stat --json --sort name --probe shaped --probe 'kspan_test:merged_*' \
		--probe merged_two -- "${firing[@]}" 'probed_shapes 20'
	expect_json '.sites | map([.label, .count, .missed]) |
		.[1:] == [["shaped", 100, 0]] and .[0][1:] == [40, 0] and
		(.[0][0] | split("|") | sort) == ["merged_one", "merged_two"]'
	run kspan stat --json --probe shaped.part.0 -- "${firing[@]}" 'probed_shapes 20'
	expect_json '.sites | map([.label, .count]) == [["shaped.part.0", 60]]'
}

# kspan polls all the time, and the command never does.
own_calls_are_left_out()
{
	run unshare --pid --fork --mount-proc kspan log --json --probe do_sys_poll --probe ksys_sync \
		-- sh -c 'sleep 0.1; sync'
	expect_json 'last.sites | map([.label, .count]) | sort == [["do_sys_poll", 0], ["ksys_sync", 1]]' -s
}

a_time_namespace_changes_nothing()
{
	run unshare --time --monotonic 86400 --fork kspan why --json --probe ksys_sync -- sync
	# shellcheck disable=SC2016 # For jq.
	expect_json 'first as $span | last.duration_ps as $run | $span.begin_ps > 0 and
		$span.begin_ps + $span.duration_ps < $run and $span.unknown_ps == 0' -s
}

probes_take_no_id_that_the_module_could_reach()
{
	reload
	run kspan stat --json kspan_test:empty --probe ksys_sync -- sync
	expect_json '.sites | map([.label, .count, .id > 2147483647]) ==
		[["ksys_sync", 1, true], ["empty", 0, false]]'
}

an_int_is_a_result_tag()
{
	mkdir dirs
	mount -t tmpfs none dirs
	mkdir -p dirs/{one,two,full/inner}
	run kspan stat --json --by result --probe vfs_rmdir -- sh -c 'rmdir dirs/* 2>&-; true'
	umount dirs
	expect_json '[.. | objects | select(.tags?.result) | [.tags.result, .count]] | sort ==
		[["-ENOTEMPTY", 1], ["ok", 2]]'
	run kspan log --json --probe ksys_sync -- sync
	expect_json 'first | .label == "ksys_sync" and (.tags | length) == 0' -s
}

# Each caller is a copy of the shell, so that its name is its file's.
count_for_tasks()
{
	# shellcheck disable=SC2016 # For the inner shell.
	kspan stat --json --probe probed_leaf "${@/#/--where=task}" -- sh -c '
		calls=1
		for name in alpha alphabet naïve; do
			"./$name" -c "echo probed_calls $calls >/dev/kspan_test"
			calls=$((calls * 10))
		done' | jq -r '"\(.sites[0].count) \(.from_events)"'
}

tasks_are_chosen_in_the_kernel()
{
	local name

	reload
	for name in alpha alphabet naïve; do
		cp /bin/sh "$name"
	done
	expect_eq "$(count_for_tasks '=alpha' '=na?ve')" '101 null'
	expect_eq "$(count_for_tasks '=*a*/*?' '!=*bet')" '101 null'
	expect_eq "$(count_for_tasks "=alpha$(printf '?%.0s' {1..64})" =alphabet)" '10 true'
	# shellcheck disable=SC2016 # For the inner shell.
	run sh -c 'kspan stat --json --probe probed_leaf --where task=$$ -- sh -c "
		echo probed_calls 5 >/dev/kspan_test; touch ready; until [ -e done ]; do :; done" &
		until [ -e ready ]; do :; done
		echo probed_calls 7 >/dev/kspan_test; touch done; wait'
	expect_json '.sites[0].count == 7'
}

check "an int that is returned is a result tag" an_int_is_a_result_tag
check "tasks are chosen in the kernel" tasks_are_chosen_in_the_kernel
check "probes take no id that the module could reach" probes_take_no_id_that_the_module_could_reach
check "the kernel is timed without the module" the_kernel_is_timed_without_the_module
check "calls are counted once each" calls_are_counted_once_each
check "calls are counted once each, by kprobes" by_kprobes calls_are_counted_once_each
check "calls are accounted for under preemption" calls_are_accounted_for_under_preemption
check "contexts are told apart" contexts_are_told_apart
check "probes and scopes share a capture and a tree" probes_and_scopes_share_a_capture_and_a_tree
check "filters leave the totals whole" filters_leave_the_totals_whole
check "losses are counted" losses_are_counted
check "intervals add up" intervals_add_up
check "calls are accounted for during cuts" by_kprobes calls_are_accounted_for_during_cuts
check "refusals say why" refusals_say_why
check_with_debugfs "nothing outlives kill -9" nothing_outlives_kill_9
check "a function is one row, whatever the compiler made of it" a_function_is_one_row
check "a function is one row by kprobes too" by_kprobes a_function_is_one_row
check "kspan's own calls are left out, in any namespace" own_calls_are_left_out
check "a time namespace changes no time" a_time_namespace_changes_nothing
finish
