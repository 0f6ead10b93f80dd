#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# No command destroys a file. kernel/record_test.sh has the commands that measure a run.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

sample=$scratch/sample.kspan
other=$scratch/other.kspan
mkcapture <<<'nvme 3000' >"$sample"
mkcapture <<<'nvme 20' >"$other"

readers=("report $sample" "report $sample --tree" "report $sample --slowest 1" "report $sample --log"
	 "report $sample --html" "export $sample --format "{trace,folded,csv,jsonl})

a_capture_is_replaced_only_by_force()
{
	local command

	cp "$other" kept
	ln -s kept link
	for command in "${readers[@]}" "diff $sample $other" list stat log why show enable disable \
		reset doctor record; do
		# shellcheck disable=SC2086 # It is a list of words.
		run kspan $command -o link
		expect_status 1
		expect_match "$err" "'link' exists.*--force"
		cmp "$other" kept
	done
	run sh -c "kspan report $sample >>kept"
	expect_status 1
	cmp "$other" kept
	kspan report "$sample" --force -o link
	expect_match "$(<kept)" '^nvme +irq '
}

an_input_is_never_replaced()
{
	local command

	cp "$sample" in
	ln in hard
	for command in 'report in -f -o hard' 'report - -f -o in <in' 'report in -f >>in' \
		'export in --format csv -f -o /dev/stdout >>in' "diff $other - -f -o in <in"; do
		run sh -c "kspan $command"
		expect_status 2
		cmp "$sample" in
	done
}

a_failure_leaves_the_old_file()
{
	local command

	for command in "${readers[@]}"; do
		echo old >out
		# shellcheck disable=SC2086 # It is a list of words.
		run kspan $command typo -o out
		expect_status 1
		expect_eq "$(ls) $(<out)" 'out old' "$command"
		# shellcheck disable=SC2086 # Likewise.
		run kspan $command typo -o new
		expect_eq "$(ls)" out "$command"
	done
}

a_full_disk_leaves_the_old_file()
{
	echo old >out
	run bash -c "ulimit -f 8; kspan export $sample --format csv -o out"
	expect_status 1
	expect_eq "$(ls) $(<out)" 'out old'
}

a_signal_leaves_the_old_file()
{
	echo old >out
	mkfifo pipe
	kspan export - --format csv -o out <pipe &
	exec 3>pipe
	# This returns only when kspan has read past the head, and so has opened its output.
	mkcapture <<<'nvme 30000' | head -c -100 >&3
	kill -TERM $!
	wait $! || expect_eq $? 143
	expect_eq "$(ls) $(<out)" $'out\npipe old'
}

results_of_a_failure_go_beside_the_old_file()
{
	echo old >out
	cat "$sample" "$other" >corrupt
	run kspan report corrupt -o out
	expect_status 1
	expect_eq "$(<out)" old
	expect_match "$err" "the new results are in '.*/$(echo out.new-*)'"
	expect_match "$(cat out.new-*)" '^nvme +irq +3000 '
}

what_the_shell_opened_is_appended_to()
{
	echo first >log
	{
		kspan report "$sample" --json -o /dev/stdout
		kspan report "$sample" --json -o /dev/stderr 2>&1
		kspan report "$sample" --json -o /dev/fd/7 7>&1 >/dev/null
	} >>log
	expect_eq "$(cut -c1-5 log | xargs -d'\n')" 'first {"typ {"typ {"typ'
}

a_replaced_file_keeps_its_mode_and_links()
{
	local name

	name=$(printf '%0255d' 1)
	echo old >"$name"
	chmod 640 "$name"
	ln -s "$name" link
	kspan report "$sample" --csv -o link
	expect_eq "$(stat -c %a "$name") $(readlink link) $(find . -type f | wc -l)" "640 $name 1"
	expect_match "$(<"$name")" '^id,kind'
}

check "a capture is replaced only by force" a_capture_is_replaced_only_by_force
check "an input is never replaced" an_input_is_never_replaced
check "a failure leaves the old file" a_failure_leaves_the_old_file
check "a full disk leaves the old file" a_full_disk_leaves_the_old_file
check "a signal leaves the old file" a_signal_leaves_the_old_file
check "the results of a failure go beside the old file" results_of_a_failure_go_beside_the_old_file
check "what the shell opened is appended to" what_the_shell_opened_is_appended_to
check "a replaced file keeps its mode and its links" a_replaced_file_keeps_its_mode_and_links
finish
