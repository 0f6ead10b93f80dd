#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan doctor against the real module. selftests/unit/doctor_test.c has the
# faults that a guest cannot be given.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

if counter_is_trusted; then
	clock_verdict=ok clock_name='the cycle counter'
else
	clock_verdict=warning clock_name='the slower fallback'
fi

field()
{
	jq -r "$1" <<<"$out"
}

verdict()
{
	field ".findings[] | select(.check == \"$1\") | .verdict"
}

# From a copy, since the checkout may lie where only root can go.
as_nobody()
{
	install -m 755 "$(command -v kspan)" .
	setpriv --reuid=65534 --regid=65534 --clear-groups ./kspan "$@"
}

finds_no_problem()
{
	run kspan doctor
	expect_status 0
	expect_eq "$err" ''
	expect_eq "$(head -n 1 <<<"$out" | tr -s ' ')" \
		"ok system Linux $(uname -r) on $(uname -m), with a $(getconf LONG_BIT)-bit kspan"
	expect_match "$out" "^$clock_verdict +clock +$clock_name .* Hz, [0-9.]+ ps per cycle\$"
	expect_match "$out" '^ok +overhead +an empty scope reads .* and costs .*; cold, .* and '
	expect_match "$out" '^0 problems, [0-9]+ warnings?$'
	expect_eq "$(grep -c 'remedy: .' <<<"$out")" "$(grep -c '^warning' <<<"$out")" remedies
}

measures_the_clock()
{
	local hz

	hz=$(kspan list --json | jq .clock.hz)
	run kspan doctor --json
	expect_status 0
	expect_eq "$(field .clock.hz)" "$hz"
	expect_range "$(field .clock.measured_hz)" $((hz - hz / 500)) $((hz + hz / 500))
	expect_eq "$(field .calibration.empty_scopes)" 1000000
	expect_eq "$(field .calibration.backward_steps)" 0
	expect_eq "$(field .calibration.cpus)" "$(getconf _NPROCESSORS_ONLN)"
	expect_eq "$(field '.calibration | .step_ps > 0 and .reads_min_ps <= .reads_ps and
			    .reads_min_ps < .costs_ps')" true
	expect_eq "$(verdict overhead)" ok
}

leaves_no_site_behind()
{
	local before

	before=$(kspan list --json | jq -c .sites)
	kspan doctor
	expect_eq "$(kspan list --json | jq -c .sites)" "$before"
}

names_who_holds_the_stream()
{
	run kspan log -- kspan doctor
	expect_match "$out" '^warning +device .*kspan \(pid [0-9]+\) holds its stream'
}

reports_without_permission()
{
	run as_nobody doctor
	expect_status 1
	expect_match "$out" '^ok +module +version [0-9]'
	expect_match "$out" '^problem +device +no permission'
	expect_match "$out" 'remedy: .*root'
	expect_match "$out" '^1 problem, 1 warning; not checked: cpu, clock'
}

reports_the_clock_to_a_reader()
{
	chmod 644 /dev/kspan
	run as_nobody doctor --json
	chmod 600 /dev/kspan
	expect_status 1
	expect_eq "$(verdict device) $(verdict clock) $(verdict overhead)" \
		"problem $clock_verdict unchecked"
	expect_eq "$(field .calibration)" null
}

warns_of_the_fallback_clock()
{
	rmmod kspan
	insmod "$KSPAN/kmod/kspan.ko" clock=raw
	run kspan doctor --json
	expect_status 0
	expect_eq "$(field '.clock | "\(.source) \(.hz) \(.cycle_ps)"')" "raw 1000000000 1000"
	expect_eq "$(verdict clock)" warning
}

reports_without_the_module()
{
	rmmod kspan
	run kspan doctor
	expect_status 1
	expect_match "$out" '^ok +system'
	expect_match "$out" '^problem +module +.*not loaded'
	expect_match "$out" 'remedy: .*insmod'

	run kspan doctor --json
	expect_status 1
	expect_eq "$(field '"\(.problems) \(.module.loaded) \(.clock)"')" "1 false null"
}

check "a sound set-up has no problem, and a remedy for each warning" finds_no_problem
check "the clock and a million empty scopes are measured" measures_the_clock
check "no site is left behind" leaves_no_site_behind
check "the holder of the stream is named" names_who_holds_the_stream
check "there is a report without permission" reports_without_permission
check "permission to read is enough for the clock" reports_the_clock_to_a_reader
check "the fallback clock is only a warning" warns_of_the_fallback_clock
check "there is a report without the module" reports_without_the_module
finish
