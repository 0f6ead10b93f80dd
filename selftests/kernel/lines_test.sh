#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Log lines, as the module gives them in debugfs and the kernel log.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# records COMMAND...: what the commands stream, without the fields that vary.
records()
{
	exec 3<"$debugfs/records"
	taskset 1 "${firing[@]}" "$@" 'between 1'
	sed -E '/ label=between /Q; s/^type=(log|span) .* level=/level=/; s/ at=.* context=task//' <&3 |
		grep -av '^type=span'
	exec 3<&-
}

each_type_has_its_fields()
{
	reload
	echo 'enable level=debug kspan_test' >"$debugfs/control"
	expect_eq "$(records 'lines 1025')" 'level=debug truncated=0 message="debug 1"
level=info truncated=0 message="info with a newline"
level=warn truncated=0 message=warn
level=error code=-5 code_name=-EIO truncated=0 message="error on tag 7"
level=event truncated=0 message=event
level=op truncated=0 message=op
level=info status=waiting truncated=0 message=state
level=info allocator=kmalloc size=1025 truncated=0 purpose="a ring"'
}

levels_at()
{
	echo "enable $1 kspan_test" >"$debugfs/control"
	records 'lines 1024' | cut -d' ' -f1 | cut -d= -f2 | xargs
}

a_level_lets_through_what_is_above_it()
{
	reload
	expect_eq "$(levels_at '')" 'info warn error event op info'
	expect_eq "$(levels_at level=warn)" 'warn error event op'
	expect_eq "$(levels_at level=error)" 'error event op'
	expect_eq "$(driver_count evaluations)" 0
}

a_long_message_is_cut_between_characters()
{
	reload enable=kspan_test
	records 'long_line 252' 'long_line 253' 'long_line 900' >lines
	expect_eq "$(<lines)" "level=info truncated=0 message=$(printf '%0252d€' 0)
level=info truncated=1 message=$(printf '%0253d' 0)
level=info truncated=1 message=$(printf '%0255d' 0)"
}

a_message_cannot_break_a_line()
{
	reload enable=kspan_test
	expect_eq "$(records hostile_line)" \
		'level=info truncated=0 message="=\"a\",\\\x0d\x0a\x1b[2J\xff?end"'
}

an_error_always_reaches_the_kernel_log_at_a_limited_rate()
{
	reload
	dmesg --clear
	fire 'errors 5 1000'
	expect_range "$(dmesg | grep -cF 'kspan_test: errors: flood \x1b[2J (error -5 -EIO)')" 10 20
	echo enable >"$debugfs/control"
	expect_match "$(records 'errors 5000')" 'code=5000 code_name="" '
}

a_run_keeps_the_level_that_it_began_with()
{
	reload
	kspan enable kspan_test --log-level debug
	run kspan log --json kspan_test -- sh -c 'kspan disable; echo lines 0 >/dev/kspan_test'
	expect_json 'any(.level == "debug") and (.[-1].lines | .count == 7 and .delivered == 7)' -s
}

an_error_is_logged_without_kspan()
{
	unload_ours
	insmod "$KSPAN/selftests/modules/kspan_disabled.ko"
	expect_match "$(dmesg)" 'kspan_disabled: disabled_init: evaluated 0 \(error -19 -ENODEV\)'
}

check_with_debugfs "each type has its fields" each_type_has_its_fields
check_with_debugfs "a level lets through what is above it" a_level_lets_through_what_is_above_it
check_with_debugfs "a long message is cut between characters" a_long_message_is_cut_between_characters
check_with_debugfs "a message cannot break a line" a_message_cannot_break_a_line
check_with_debugfs "an error always reaches the kernel log, at a limited rate" \
	an_error_always_reaches_the_kernel_log_at_a_limited_rate
check "an error reaches the kernel log with kspan compiled out" an_error_is_logged_without_kspan
check "a run keeps the level that it began with" a_run_keeps_the_level_that_it_began_with
finish
