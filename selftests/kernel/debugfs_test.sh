#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cat and echo are enough for the basic job.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

stats_of()
{
	grep " label=$1 " "$debugfs/stats"
}

sites_are_listed_before_they_fire()
{
	local line clock=cycles

	has_counter || clock=raw
	reload "clock=$clock" enable=kspan_test:empty
	line=$(grep -n 'KSPAN_SCOPE("exits")' "$KSPAN_ROOT/selftests/modules/forms.c" | cut -d: -f1)
	expect_match "$(<"$debugfs/sites")" "^id=[0-9]+ module=kspan_test label=exits file=forms.c \
line=$line function=exits kind=scope detail=0 state=off$"
	is_on empty
	expect_match "$(<"$debugfs/clock")" "^source=$clock name=[a-z_]+ hz=[0-9]+ step_cycles=[0-9]+ "
}

control_switches_and_resets()
{
	reload
	printf 'enable kspan_test\r\ndisable kspan_test:fine print\n' >"$debugfs/control"
	expect_eq "$(<"$debugfs/control")" 'rule=enable module=kspan_test label=*
rule=disable module=kspan_test label="fine print"'
	fire details 'between 10 3' 'between 50'
	expect_match "$(stats_of between)" \
		' count=4 sum_cycles=80 min_cycles=10 mean_cycles=20 max_cycles=50 '
	expect_match "$(stats_of '"fine print"')" ' count=0 sum_cycles=0 min_cycles=- '

	echo 'reset *:between' >"$debugfs/control"
	expect_match "$(stats_of between)" ' count=0 '
	expect_match "$(stats_of details)" ' count=1 '
	echo disable >"$debugfs/control"
	expect_no_match "$(<"$debugfs/sites")" state=on
}

a_bad_command_is_refused_with_its_reason()
{
	reload
	run tee "$debugfs/control" <<<'frobnicate x'
	expect_status 1
	expect_match "$(dmesg)" "kspan: the command 'frobnicate' is unknown; write enable"
}

a_sum_past_64_bits_is_printed_whole()
{
	reload enable=kspan_test
	fire "between $((1 << 62)) 10"
	expect_match "$(stats_of between)" \
		" sum_cycles=46116860184273879040 .* mean_cycles=$((1 << 62)) "
}

records_streams_what_is_enabled_then_or_later()
{
	local line

	reload clock=raw enable=kspan_test:between
	exec 3<"$debugfs/records"
	fire 'between 1234' empty
	read -r line <&3
	expect_match "$line" '^type=span .* label=between file=forms.c line=[0-9]+ .* cycles=1234 ns=1234 '

	echo 'enable kspan_life:init' >"$debugfs/control"
	insmod "$KSPAN/selftests/modules/life/kspan_life.ko"
	expect_match "$(head -n1 <&3)" ' label=init file=life/main.c .* comm=insmod context=task'
}

a_label_cannot_break_a_line()
{
	reload
	grep -qF 'label="=a: \"b\", \\ café\x0a\x1b[2J\xff" file=forms.c' "$debugfs/sites"
}

check_with_debugfs "sites are listed before they fire" sites_are_listed_before_they_fire
check_with_debugfs "control switches and resets" control_switches_and_resets
check_with_debugfs "a bad command is refused with its reason" a_bad_command_is_refused_with_its_reason
check_with_debugfs "a sum past 64 bits is printed whole" a_sum_past_64_bits_is_printed_whole
check_with_debugfs "records streams what is enabled, then or later" records_streams_what_is_enabled_then_or_later
check_with_debugfs "a label cannot break a line" a_label_cannot_break_a_line
finish
