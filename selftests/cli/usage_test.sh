#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, and bad input, with no module. KSPAN_DEVICE keeps kspan from loading
# one, even where it is installed.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

export KSPAN_DEVICE=$scratch/no-device
subcommands=(list stat log enable disable reset show doctor)

# refuses STATUS REGEX ARGUMENT...: one line on stderr, and nothing on stdout.
refuses()
{
	run kspan "${@:3}"
	expect_status "$1"
	expect_eq "$out" '' stdout
	expect_eq "$(wc -l <<<"$err")" 1 'lines on stderr'
	expect_match "$err" "^kspan: .*$2"
}

# With good arguments, the first thing to go wrong is the device.
accepts()
{
	refuses 1 'no-device is missing' "$@"
}

prints_its_version()
{
	run kspan --version
	expect_status 0
	expect_match "$out" '^kspan [0-9]+\.[0-9]+\.[0-9]+$'
}

expect_help()
{
	expect_status 0
	expect_eq "$err" '' stderr
	expect_match "$out" '^Examples:$'
	expect_match "$(tail -n 1 <<<"$out")" "^  kspan $1"
	expect_no_match "$out" '.{81}'
}

help_ends_with_examples()
{
	local name all

	run kspan --help
	expect_help ''
	all=$out
	for name in "${subcommands[@]}"; do
		expect_match "$all" "^  $name +[A-Z]"
		run kspan "$name" --help
		expect_help "$name"
		expect_eq "$(kspan help "$name")" "$out"
	done
}

examples_are_accepted()
{
	local name example words

	for name in list stat log enable disable reset show; do
		while read -r example; do
			mapfile -t words < <(xargs printf '%s\n' <<<"${example%%|*}")
			accepts "${words[@]:1}"
		done < <(kspan "$name" --help | sed '1,/^Examples:/d')
	done
}

options_take_each_usual_form()
{
	accepts stat -d1s drv -i 1ms --sort=P99 other --by cpu
	accepts log --duration=2s --file ./pci.c:961 -o -
	accepts stat --by task --slower-than 0s --sample=10 --strict
	accepts reset --json
	accepts stat -- ls --no-such-option
}

bad_subcommands()
{
	refuses 2 'no subcommand.*--help'
	refuses 2 "unknown subcommand 'stats'; did you mean 'stat'" stats
	refuses 2 "unknown subcommand 'xyzzy'; see" help xyzzy
	refuses 2 'subcommand first' --json stat
}

bad_options()
{
	refuses 2 "unknown option '--jsno'; did you mean --json" stat --jsno
	refuses 2 "unknown option '-x'; see 'kspan stat --help'" stat -x
	refuses 2 'list does not take --duration' list -d 1s
	refuses 2 'log does not take --csv' log --csv
	refuses 2 "doctor does not take 'nvme'" doctor nvme
	refuses 2 '--json takes no value' stat --json=yes
	refuses 2 '--output needs a value' stat -o
	refuses 2 '--output needs a value' stat -o --json
	refuses 2 '--func is given twice' list --func a --func b
	refuses 2 'choose one' stat --json --csv
	refuses 2 'use --hist with --json' stat --csv --hist
	refuses 2 "bad --sort 'speed'; use total, count" show --sort speed
	refuses 2 'give cpu, value, context, task, bytes, or names of tags' stat --by 'the moon'
	refuses 2 "needs the spans.*'kspan stat --by value'" show --by value
	refuses 2 "bad --sample '0'; give a number from 1" log --sample 0
	refuses 2 "bad --log-level 'loud'; use debug" enable --log-level loud
	refuses 2 'stat does not take --stack' stat --stack
	refuses 2 "bad --slowest '0'; give a number from 1" why --slowest 0
	refuses 2 "'run.kspan' is a capture.*; use 'kspan report" why run.kspan
	accepts stat drv:run.kspan
}

bad_durations()
{
	refuses 2 "bad --duration '10': .*unit" stat -d 10
	refuses 2 "bad --slower-than '10': .*unit" log --slower-than 10
	refuses 2 "bad --duration '-1s'" stat -d -1s
	refuses 2 "bad --duration '9999999h'" log -d 9999999h
	refuses 2 "duration '0s' is too short" stat -d 0s
	refuses 2 "interval '10us' is too short; give at least 1.00 ms" stat -i 10us
}

bad_selectors()
{
	local selector

	for selector in '' :irq nvme: "nvme\\"; do
		refuses 2 'bad selector .*MODULE:LABEL' stat "$selector"
	done
	refuses 2 'too long; shorten' list "$(printf '%05000d' 0)"
	refuses 2 'more than 1024 selectors' list m{0..1024}
	refuses 2 'bad line in --file' list --file pci.c:0
	refuses 2 'bad line in --file' list --file pci.c:4294967297
	refuses 2 'no name before its line' list --file :12
	refuses 2 'longer than 255 bytes' list --func "$(printf '%0256d' 0)"
	refuses 2 'from 0 to 255' list --detail 256
	refuses 2 'from 0 to 255' list --detail -1
}

bad_commands()
{
	refuses 2 "no command after '--'" stat --
	refuses 2 'show does not run a command' show -- true
}

messages_escape_what_they_quote()
{
	refuses 2 'a\\x0ab\\x1b\[2J\\xff' stat --sort $'a\nb\e[2J\xff'
}

tells_devices_apart()
{
	touch plain
	accepts list
	KSPAN_DEVICE=plain refuses 1 "plain is not kspan's device; .*KSPAN_DEVICE" list
	KSPAN_DEVICE=/dev/null refuses 1 "/dev/null is not kspan's device" stat -d 1ms
}

no_modprobe_with_another_device()
{
	mkdir bin
	printf '#!/bin/sh\ntouch "%s"\n' "$PWD/called" >bin/modprobe
	chmod +x bin/modprobe
	PATH=$PWD/bin:$PATH accepts enable
	[[ ! -e called ]] || fail 'modprobe was run'
}

checks_the_output_first()
{
	refuses 1 "cannot write 'no/dir': No such file.*-o" stat -o no/dir -- touch ran
	refuses 1 "cannot write '.': Is a directory" list -o .
	[[ ! -e ran ]] || fail 'the command was run'
}

a_failed_start_leaves_files_alone()
{
	echo precious >old
	accepts stat -o old -- touch ran
	expect_eq "$(<old)" precious
	accepts log -o new
	expect_eq "$(ls)" old
}

reports_a_failed_write()
{
	run bash -c 'kspan --help >/dev/full'
	expect_status 1
	expect_match "$err" '^kspan: cannot write to standard output: No space left'
	run bash -c 'kspan --version >&-'
	expect_status 1
}

a_closed_pipe_is_no_failure()
{
	mkfifo pipe
	run bash -c 'exec 3<>pipe 4>pipe 3<&-; kspan --help >&4'
	expect_status 0
	expect_eq "$err" ''
}

check "prints its version" prints_its_version
check "help fits 80 columns and ends with examples" help_ends_with_examples
check "the examples in the help are accepted" examples_are_accepted
check "options take each usual form" options_take_each_usual_form
check "a bad subcommand gets one line" bad_subcommands
check "a bad option gets one line" bad_options
check "a bad duration gets one line" bad_durations
check "a bad selector gets one line" bad_selectors
check "a misplaced command gets one line" bad_commands
check "messages escape what they quote" messages_escape_what_they_quote
check "a missing device and a foreign one are told apart" tells_devices_apart
check "KSPAN_DEVICE turns modprobe off" no_modprobe_with_another_device
check "the output is checked before anything runs" checks_the_output_first
check "a failed start leaves files alone" a_failed_start_leaves_files_alone
check "a failed write is reported" reports_a_failed_write
check "a closed pipe is no failure" a_closed_pipe_is_no_failure
finish
