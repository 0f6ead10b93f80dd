#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tool on a board: no udev or devtmpfs, no writable /tmp, /etc or environment.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

tool=$(command -v kspan)

# on_board SCRIPT: runs it with mounts of its own, an empty /dev, and the tool as $0.
on_board()
{
	run unshare -m bash -ec "mount -t tmpfs none /dev; $1" "$tool"
}

a_missing_node_is_made()
{
	local number

	reload clock=raw
	number=$(</sys/class/misc/kspan/dev)
	on_board "\$0 list; stat -c 'node %a %Hr:%Lr' /dev/kspan"
	expect_status 0
	expect_match "$out" "^node 600 $number\$"
	on_board "mount -t tmpfs none /sys; \$0 list"
	expect_status 0
	expect_match "$out" 'between'
}

a_stale_node_is_replaced()
{
	reload clock=raw
	on_board "mknod /dev/kspan c $(tr : ' ' </sys/class/misc/kspan_test/dev); \$0 list"
	expect_status 0
	expect_match "$out" 'between'
}

another_file_is_left_alone()
{
	on_board "echo mine >/dev/kspan; \$0 list || cat /dev/kspan"
	expect_eq "$out" mine
	expect_match "$err" "is not kspan's device"
}

the_command_is_given()
{
	on_board "mount -o remount,ro /dev; \$0 list"
	expect_status 1
	expect_match "$err" "'mknod -m 600 /dev/kspan c $(tr : ' ' </sys/class/misc/kspan/dev)'"
}

it_needs_no_tmp_etc_or_environment()
{
	reload clock=raw
	on_board "mknod /dev/kspan_test c $(tr : ' ' </sys/class/misc/kspan_test/dev)
		cp \$0 /dev/tool
		mount -t tmpfs -o ro none /tmp
		mount -t tmpfs -o ro none /etc
		env -i /dev/tool record kspan_test:between -o /dev/run.kspan -- \
			bash -c 'echo between 1100 5 >/dev/kspan_test'
		cat /dev/run.kspan | env -i /dev/tool report - --slowest 9 --json"
	expect_status 0
	expect_json '.spans | length == 5'
}

check "a missing node is made" a_missing_node_is_made
check "a stale node is replaced" a_stale_node_is_replaced
check "another file of that name is left alone" another_file_is_left_alone
check "with a read-only /dev, the mknod command is given" the_command_is_given
check "the tool needs no /tmp, /etc or environment" it_needs_no_tmp_etc_or_environment
finish
