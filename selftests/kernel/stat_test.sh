#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan list, stat, enable, disable, reset and show, as a user runs them.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

times_are_exact_picoseconds()
{
	reload clock=raw
	run kspan stat --json kspan_test:between kspan_test:never -- \
		"${firing[@]}" 'between 1100 500' 'between 1900 500' 'between 18446744073709551615'
	expect_status 0
	expect_json '.format == 1 and .clock.source == "raw" and .clock.hz == 1e9'
	expect_json '.sites[0] | .count == 1000 and .sum_ps == 1.5e9 and .mean_ps == 1.5e6 and
		.min_ps == 1.1e6 and .max_ps == 1.9e6 and .invalid == 1 and .estimated == false and
		.p50_ps >= 1.1e6 and .p50_ps <= 1.1e6 * 1.016 and
		.p99_ps <= 1.9e6 and .p99_ps >= 1.9e6 / 1.016'
	expect_json '.sites[1] | .label == "never" and .count == 0 and .sum_ps == 0 and
		([.min_ps, .max_ps, .mean_ps, .p50_ps, .p999_ps] | unique) == [null]'
}

the_table_and_its_histogram_are_readable()
{
	reload clock=raw
	run kspan stat --hist kspan_test:between kspan_test:never -- \
		"${firing[@]}" 'between 1100 500' 'between 1900 500'
	expect_match "$out" 'between +1000 +1.50 ms.? +1.50 us.? +1.10 us.* 1.90 us.? +forms.c:[0-9]+$'
	expect_match "$out" 'never +0 +0 +- +- +- +- +- +forms.c'
	expect_eq "$(grep -cE ' 500 .*#' <<<"$out")" 2 "peaks"
}

each_cpu_has_its_row()
{
	reload
	run kspan stat --by cpu --cycles --json kspan_test:between -- \
		sh -c 'taskset 2 echo between 7 3 >/dev/kspan_test; taskset 8 echo between 9 >/dev/kspan_test'
	expect_json '.sites[0].parts | map([.key, .count, .sum_cycles]) == [["1", 3, 21], ["3", 1, 9]]'
}

intervals_add_up_under_a_second_reader()
{
	local other

	reload
	kspan stat -i 30ms --json -o other.json kspan_test &
	other=$!
	await is_on between
	# shellcheck disable=SC2016 # For the inner shell.
	run kspan stat -i 10ms --json kspan_test:between -- sh -c \
		'for mask in 1 2 4 8; do taskset $mask echo between 5 1000000 >/dev/kspan_test & done; wait'
	kill -INT "$other"
	wait "$other"
	expect_status 0
	expect_json 'map(select(.type == "interval").sites[0].count) | length > 1 and add == 4000000' -s
	expect_json '.[-1].sites[0].count == 4000000' -s
}

show_keeps_what_a_later_run_does_not_see()
{
	reload
	kspan enable kspan_test:between
	fire 'between 9000000'
	run kspan stat --json --cycles kspan_test:between -- "${firing[@]}" 'between 100 3'
	expect_json '.sites[0] | .count == 3 and .max_cycles == 100'
	kspan disable
	fire 'between 1'
	run kspan show --json --cycles kspan_test:between
	expect_json '.sites[0] | .count == 4 and .max_cycles == 9000000 and .state == "off"'
	kspan reset
	run kspan show --json kspan_test:between
	expect_json '.sites[0].count == 0'
}

selectors_narrow_by_file_function_and_detail()
{
	reload
	run kspan list --json --func 'detail?' --detail 1
	expect_json '.sites | map(.label) == ["details"]'
	run kspan list --json kspan-test --file 'con*.c' --func fire
	expect_json '.sites | map(select(.kind != "log").label) == ["contexts"]'
	run kspan list --json '*:=a: *'
	expect_json '.sites[0].function == "hostile"'
}

a_run_covers_a_driver_loaded_by_its_command()
{
	reload
	run kspan stat --json kspan_life:init -- insmod "$KSPAN/selftests/modules/life/kspan_life.ko" fail=1
	expect_status 4
	expect_match "$err" 'kspan_life:init.* yet'
	expect_json '.sites[0] | .count == 1 and .state == "unloaded"'
}

a_selector_that_never_matched_is_an_error()
{
	reload
	run kspan stat kspan_test:betwen -- true
	expect_status 1
	expect_match "$err" 'kspan_test:between'
}

a_run_ends_with_its_duration_or_its_death()
{
	reload
	kspan stat -d 100ms >/dev/null
	expect_eq "$(kspan list --json | jq '.sites | any(.state == "on")')" false
	kspan stat &
	await is_on never
	kill -KILL $!
	wait $! || true
	expect_eq "$(kspan list --json | jq '.sites | any(.state == "on")')" false
}

what_stands_in_the_way_is_named()
{
	reload
	run kspan stat -o /dev/full -- true
	expect_status 1
	expect_match "$err" '/dev/full'
	cp "$(command -v kspan)" /tmp/kspan-for-nobody
	run setpriv --reuid=65534 /tmp/kspan-for-nobody list
	expect_status 1
	expect_match "$err" 'root|sudo'
	unload_ours
	run kspan list
	expect_status 1
	expect_match "$err" 'insmod'
}

an_installed_module_is_loaded_on_demand()
{
	unload_ours
	mkdir -p /etc/modprobe.d
	echo "install kspan insmod $KSPAN/kmod/kspan.ko" >/etc/modprobe.d/kspan-test.conf
	run kspan list --json
	rm /etc/modprobe.d/kspan-test.conf
	expect_status 0
	expect_json '.sites == []'
}

the_sample_driver_works_as_it_says()
{
	reload
	insmod "$KSPAN/Documentation/samples/hello/hello.ko"
	run kspan stat --json hello -- dd if=/dev/zero of=/dev/hello bs=4k count=100
	expect_status 0
	expect_json '.sites | map(select(.count == 100).label) | sort ==
		["add_up", "adding", "lock wait", "queued", "request", "write"]'
}

long_spans_have_close_percentiles()
{
	reload clock=raw
	run kspan stat --json kspan_test:between -- \
		"${firing[@]}" 'between 3600000000000 999' 'between 20000000000000'
	expect_json '.sites[0] | (.p50_ps / 3600e12 - 1 | fabs) < 0.016 and .estimated == false'
}

check "times are exact picoseconds" times_are_exact_picoseconds
check "spans of an hour have close percentiles" long_spans_have_close_percentiles
check "the table and its histogram are readable" the_table_and_its_histogram_are_readable
check "each CPU has its row" each_cpu_has_its_row
check "intervals add up under a second reader" intervals_add_up_under_a_second_reader
check "show keeps what a later run does not see" show_keeps_what_a_later_run_does_not_see
check "selectors narrow by file, function and detail" selectors_narrow_by_file_function_and_detail
check "a run covers a driver loaded by its command" a_run_covers_a_driver_loaded_by_its_command
check "a selector that never matched is an error" a_selector_that_never_matched_is_an_error
check "a run ends with its duration or its death" a_run_ends_with_its_duration_or_its_death
check "what stands in the way is named" what_stands_in_the_way_is_named
check "an installed module is loaded on demand" an_installed_module_is_loaded_on_demand
check "the sample driver works as it says" the_sample_driver_works_as_it_says
finish
