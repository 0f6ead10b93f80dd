#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder, and triggers on a real kernel. cli:panic has the recorder's last words.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

flight_kb=/sys/module/kspan/parameters/flight_kb

# A snapshot's events, as JSON lines.
kept()
{
	kspan snapshot -f -o now.kspan 2>/dev/null
	run kspan export now.kspan --format jsonl
	out=$(grep -v '"type": *"summary"' <<<"$out" || true)
}

it_keeps_what_is_enabled_with_no_reader()
{
	reload flight_kb=64 enable=kspan_test
	fire 'lines 100000' 'key_start 7 2' 'key_stop 7 1' 'laps 3' 'contexts 5'
	kept
	expect_json 'map(select(.type == "log") | .level)[:3] == ["info", "warn", "error"] and
		any(.label == "command" and .submit_tid > 0) and any(.laps == 3)' -s
	expect_json "map(select(.context == \"nmi\" and .type == \"span\")) | length >= $(driver_count nmi)" -s
	run kspan report now.kspan --json
	expect_json '.capture.trigger.cause == "snapshot" and (.pending | map(.key)) == ["8"]'
	expect_eq "$(jq -c '[.sites[] | [.label, .count, .max_ps]] | sort' <<<"$out")" \
		"$(kspan show --json | jq -c '[.sites[] | [.label, .count, .max_ps]] | sort')"
	fire 'key_cancel 8 1'
}

the_newest_are_kept_when_it_laps()
{
	reload flight_kb=4 enable=kspan_test:between
	for length in 1 2 3; do
		taskset -c 0 "${firing[@]}" "between $length $((length == 3 ? 10 : 1000))"
	done
	kept
	expect_json 'map(.cycles) | sort == [range(54) | 2] + [range(10) | 3]' -s
	! has_debugfs || expect_eq "$(grep -c '^type=span .* label=between ' "$debugfs/flight")" 64
}

runs_work_beside_it_and_it_can_be_switched()
{
	reload
	run kspan snapshot -o now.kspan
	expect_status 1
	expect_match "$err" 'flight recorder is off.*flight_kb'
	kspan enable kspan_test:between
	for bad in 1 1M -4 99999999; do
		run sh -c "echo $bad >$flight_kb"
		((status)) || fail "flight_kb took $bad"
	done
	echo 16 >"$flight_kb"
	run kspan log --json 'kspan_test:between' kspan_test:empty -- "${firing[@]}" 'between 5 3' 'empty 2'
	expect_json 'last.delivered == 5' -s
	kept
	expect_json 'map(.cycles) == [5, 5, 5]' -s
	echo 32 >"$flight_kb"
	kept
	expect_eq "$out" ''
	echo 0 >"$flight_kb"
	fire 'between 5 3'
}

a_spike_is_caught_with_what_led_up_to_it()
{
	local why=()

	reload
	! has_bpf || why=(--why)
	run kspan record kspan_test "${why[@]}" --last 60s --after 0s --when 'kspan_test:doze>400ms' \
		-o spike.kspan -- sh -c '"$@"; exec sleep 1000' sh "${firing[@]}" 'empty 1000' 'doze 0 500'
	expect_status 0
	run kspan report spike.kspan --json
	expect_json '.moment | .span.label == "doze" and any(.before[]; .label == "empty")'
	! has_bpf || expect_json '.moment.span | .asleep_ps > .duration_ps / 2'
}

a_request_that_hangs_is_a_trigger()
{
	reload
	run kspan record kspan_test:command --when 'kspan_test pending>300ms' --after 0s \
		-o stuck.kspan -- sh -c '"$@"; exec sleep 1000' sh "${firing[@]}" 'key_start 9 1'
	expect_status 0
	run kspan report stuck.kspan --json
	expect_json '.capture.trigger.cause == "pending" and .moment.is_open and .pending[0].key == "9"'
	fire 'key_cancel 9 1'
}

a_probe_is_a_trigger()
{
	has_bpf || skip "there is no BPF"
	reload
	run kspan record --probe kspan_test:doze --when 'kspan_test:doze>100ms' --after 0s \
		-o probe.kspan -- sh -c '"$@"; exec sleep 1000' sh "${firing[@]}" 'doze 0 200'
	expect_status 0
	run kspan report probe.kspan --json
	expect_json '.moment.span.kind == "probe"'
}

why_tells_of_a_span_while_its_run_goes_on()
{
	local run

	has_bpf || skip "there is no BPF"
	reload
	kspan why kspan_test:doze --slower-than 50ms -o told &
	run=$!
	await is_on doze
	await test -e told
	fire 'doze 0 100'
	await grep -q '^#1 .* kspan_test:doze' told
	kill -INT "$run"
	wait "$run"
	expect_match "$(<told)" 'the slowest span spent .* asleep, in msleep'
}

show_holds_the_totals_to_a_budget()
{
	reload enable=kspan_test:between
	fire 'between 1000000000 2'
	run kspan show --tap --budget 'kspan_test max<1us' --budget 'kspan_test p50<1h'
	expect_status 3
	expect_eq "$(grep -c '^ok 2 \|^not ok 1 ' <<<"$out")" 2 cases
}

check "it keeps what is enabled, with no reader" it_keeps_what_is_enabled_with_no_reader
check "the newest are kept when it laps" the_newest_are_kept_when_it_laps
check "runs work beside it, and it can be switched" runs_work_beside_it_and_it_can_be_switched
check "a spike is caught with what led up to it" a_spike_is_caught_with_what_led_up_to_it
check "a request that hangs is a trigger" a_request_that_hangs_is_a_trigger
check "a probe is a trigger" a_probe_is_a_trigger
check "why tells of a span while its run goes on" why_tells_of_a_span_while_its_run_goes_on
check "show holds the totals to a budget" show_holds_the_totals_to_a_budget
finish
