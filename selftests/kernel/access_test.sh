#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Who may use kspan, and when it may be unloaded.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

tracing=/sys/kernel/tracing

as_nobody()
{
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# expect_closed FILE...: an ordinary user can open each neither to read nor to write.
expect_closed()
{
	ls "$@"
	# shellcheck disable=SC2016 # For the inner shell to expand.
	run as_nobody env LC_ALL=C sh -c 'for file; do true <"$file"; true >>"$file"; done' sh "$@"
	expect_eq "$(grep -c 'Permission denied$' <<<"$err")" $((2 * $#)) refusals
}

the_device_and_the_parameters_are_for_root()
{
	expect_closed /dev/kspan /sys/module/kspan/parameters/*
}

debugfs_is_for_root_even_if_it_is_mounted_for_all()
{
	trap 'chmod 700 /sys/kernel/debug' EXIT
	chmod 755 /sys/kernel/debug
	as_nobody ls "$debugfs"
	expect_closed "$debugfs"/*
}

the_tool_tells_a_user_to_be_root_and_nothing_else()
{
	local command

	reload enable=kspan_test:between
	fire 'between 5 3'
	install -m 755 "$(command -v kspan)" .
	for command in list show enable disable reset 'stat -d 1ms' 'log -d 1ms'; do
		# shellcheck disable=SC2086 # It is a list of words.
		run as_nobody ./kspan $command
		expect_status 1
		expect_eq "$out$err" \
			"kspan: no permission to open /dev/kspan; run kspan as root, with sudo"
	done
	run kspan show --json
	expect_json '.sites | map(select(.state == "on") | [.label, .count]) == [["between", 3]]'
}

expect_in_use()
{
	run rmmod kspan
	expect_match "$err" 'is in use'
}

an_open_file_in_debugfs_holds_the_module()
{
	local file

	reload flight_kb=64
	unload_ours kspan
	for file in "$debugfs"/*; do
		expect_in_use 3<"$file"
	done
	rmmod kspan
}

the_trace_event_holds_the_module()
{
	reload
	unload_ours kspan
	echo 1 >"$tracing/events/kspan/span/enable"
	expect_in_use
	echo 0 >"$tracing/events/kspan/span/enable"
	rmmod kspan
}

check "the device and the parameters are for root" the_device_and_the_parameters_are_for_root
check_with_debugfs "debugfs is for root, even if it is mounted for all" \
	debugfs_is_for_root_even_if_it_is_mounted_for_all
check "the tool tells a user to be root, and nothing else" \
	the_tool_tells_a_user_to_be_root_and_nothing_else
check_with_debugfs "an open file in debugfs holds the module" an_open_file_in_debugfs_holds_the_module
check "the trace event holds the module" the_trace_event_holds_the_module
finish
