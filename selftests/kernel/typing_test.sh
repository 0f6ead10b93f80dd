#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What people really type, at a live module. cli/typing_test.sh has the same for captures.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# The label of the test driver's "hostile", as a selector.
awkward=$'kspan_test:=a: "b", \\\\ caf\xc3\xa9*'

# expect_enabled FUNCTION...: of the sites that are.
expect_enabled()
{
	run kspan list --json
	expect_status 0
	expect_eq "$(jq -r '[.sites[] | select(.enabled).function] | sort | join(" ")' <<<"$out")" "$*"
}

# With clock=raw a cycle is a nanosecond, so only the second span is over 1.5 ms.
durations_agree()
{
	local time

	reload clock=raw
	for time in 1.5ms '1.5 MS' $'1500\xc2\xb5s' $'1500\xce\xbcs'; do
		# shellcheck disable=SC2086 # As it is typed, with no quotes.
		run kspan log kspan_test:between --json --slower-than $time -- \
			"${firing[@]}" 'between 1500000' 'between 1500001'
		expect_status 0
		expect_json 'map(select(.type == "span").cycles) == [1500001]' -s
	done
	run kspan stat kspan_test:between --json -d 1.5 MS -i '1500 us'
	expect_status 0
	expect_json '.[-1].type == "total"' -s
}

the_tool_takes_file_names_and_any_label()
{
	reload
	run kspan stat kspan-test.ko:empty "$awkward" 'kspan-test:fine print' --json -- \
		"${firing[@]}" empty hostile details
	expect_status 0
	expect_json '[.sites[].count] == [1, 1, 1]'
	kspan enable kspan_test.ko:empty "$awkward"
	expect_enabled empty hostile
	kspan disable kspan-test
	expect_enabled
}

so_does_a_probe()
{
	has_bpf || skip "there is no BPF"
	reload
	run kspan stat --json --probe kspan-test.ko:probed_sleeper -- true
	expect_status 0
	expect_json '[.sites[] | select(.kind == "probe").module] == ["kspan_test"]'
}

so_does_the_parameter()
{
	reload $'enable="kspan-test:empty,kspan_test.ko:fine print,*:=a: ?b?\\, \\\\ caf\xc3\xa9*"'
	expect_enabled details empty hostile
}

so_does_control_with_a_cr()
{
	reload
	printf 'enable %s\r\n' kspan-test.ko:empty "$awkward" >"$debugfs/control"
	expect_enabled empty hostile
	printf 'disable kspan-test.ko\r' >"$debugfs/control"
	expect_enabled
	printf '\r\nenable level=warn\r\ndisable\r\n' >"$debugfs/control"
	expect_enabled
}

paths_may_hold_spaces()
{
	reload
	mkdir 'my runs'
	# shellcheck disable=SC2016 # For the job to expand.
	printf '#!/bin/sh\necho "$1" >/dev/kspan_test\n' >'my runs/the job'
	chmod +x 'my runs/the job'
	kspan record kspan_test:between -o 'my runs/run 1' -- 'my runs/the job' 'between 10 3'
	run kspan report 'my runs/run 1' --json
	expect_status 0
	expect_json '[.sites[].count] == [3]'
}

# into_head ARGUMENT...: a run that only its reader's leaving can end.
into_head()
{
	# shellcheck disable=SC2016 # For the inner shell.
	run bash -c 'kspan "$@" | head -c 1 | wc -c; exit "${PIPESTATUS[0]}"' bash "$@" kspan_test:empty \
		-- sh -c 'while echo empty >/dev/kspan_test; do sleep 0.1; done'
	expect_eq "$out" 1
}

head_ends_a_run()
{
	reload
	into_head log
	expect_eq "$status $err" '0 '
	into_head stat -i 100ms
	expect_eq "$status $err" '0 '
	# Part of a table is still of use, but part of a capture is a loss.
	into_head record -o -
	expect_status 1
	expect_match "$err" "the capture's reader has left"
}

# These write once, and head may or may not have left by then. Here it always has.
a_reader_that_has_left_is_no_failure()
{
	local command

	reload enable=kspan_test
	mkfifo pipe
	for command in list show doctor {enable,reset,disable}' --json' \
		{stat,why}' kspan_test:empty -d 1ms'; do
		[[ $command != why* ]] || has_bpf || continue
		# shellcheck disable=SC2086 # Several words.
		run bash -c 'exec 3<>pipe 4>pipe 3<&-; "$@" >&4' bash kspan $command
		expect_status 0
		expect_eq "$err" '' "$command"
	done
}

a_narrow_terminal_gets_lines_that_fit()
{
	local command

	reload enable=kspan_test
	fire hostile 'between 1000' 'laps 3'
	for command in list 'show --hist' doctor; do
		run env -u COLUMNS SHELL="$BASH" script -qec "stty cols 40 -onlcr; kspan $command" /dev/null
		expect_status 0
		expect_no_match "$out" $'\e'
		expect_range "$(LC_ALL=C.UTF-8 wc -L <<<"$out")" 20 40 "the widest line of $command"
	done
}

# Only top looks at the locale, and only top draws.
top_keeps_its_point_and_has_no_colour()
{
	reload clock=raw
	localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE"
	expect_eq "$(env LOCPATH="$PWD" LC_ALL=de_DE printf %.1f 1)" 1,0 "the locale's own number"
	mkfifo keys
	exec 3<>keys
	SHELL=$BASH TERM=xterm-256color NO_COLOR=1 script -qfec "stty cols 100 rows 20
		LOCPATH=${PWD@Q} LC_ALL=de_DE kspan top kspan_test:between -i 0.2s" screen <&3 &
	await is_on between
	fire 'between 1230'
	await grep -qaE '1[.,]23 us' screen
	echo q >&3
	wait $!
	expect_no_match "$(<screen)" $'1,23|\e\\[([0-9]*;)*([349]|10)[0-8][;m]'
}

check "every spelling of a duration agrees" durations_agree
check "the tool takes a module's file name, and any label" the_tool_takes_file_names_and_any_label
check "a probe takes a module's file name" so_does_a_probe
check "enable= takes a module's file name, and any label" so_does_the_parameter
check_with_debugfs "control takes them too, and a trailing CR" so_does_control_with_a_cr
check "paths may hold spaces" paths_may_hold_spaces
check "head ends a run" head_ends_a_run
check "a reader that has left is no failure" a_reader_that_has_left_is_no_failure
check "a narrow terminal gets lines that fit" a_narrow_terminal_gets_lines_that_fit
check "top keeps its decimal point, and has no colour" top_keeps_its_point_and_has_no_colour
finish
