#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A driver or a tool from a release that does not fit is refused, with the reason.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

other_tool=$PWD/kspan-other-abi
insmod "$KSPAN/selftests/modules/kspan_test.ko"

# refuses DRIVER: with the name that another release's header would have left in it.
refuses()
{
	local file=$KSPAN/selftests/modules/$1.ko name=${1##*/}

	LC_ALL=C sed 's/__kspan_driver_abi_[1-9]/__kspan_driver_abi_0/g' "$file" >"$name.ko"
	run insmod "$name.ko"
	expect_status 1
	expect_match "$(dmesg | tail -n 20)" "$name: Unknown symbol __kspan_driver_abi_0"
	insmod "$file"
	rmmod "$name"
}

both_versions='the module is [0-9.]+ \(ABI 1\) and this tool is 99.0.0 \(ABI 99\)'

a_tool_names_both_versions_and_the_remedy()
{
	local command

	for command in list enable 'stat -- touch ran'; do
		# shellcheck disable=SC2086 # It is a list of words.
		run "$other_tool" $command
		expect_status 1
		expect_match "$out$err" "^kspan: $both_versions; build both from one source"
	done
	[[ ! -e ran ]] || fail "the command ran"
	expect_no_match "$(kspan list --json)" '"state": ?"on"'
}

the_doctor_names_both_versions()
{
	run "$other_tool" doctor --json
	expect_status 1
	expect_match "$out" "$both_versions"
	expect_match "$out" 'build both from one source'
}

check "a driver built with another header is refused" refuses life/kspan_life
check "a mismatched driver that only stops timers is refused" refuses kspan_pinned
check "a tool of another ABI names both versions, and the remedy" \
	a_tool_names_both_versions_and_the_remedy
check "the doctor of another ABI names both versions" the_doctor_names_both_versions
finish
