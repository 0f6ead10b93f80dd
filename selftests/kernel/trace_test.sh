#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other tools see spans as the trace event kspan:span.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

trace_cmd_sees_and_filters_them()
{
	reload clock=raw enable=kspan_test
	trace-cmd record -e kspan:span -f 'cycles != 5' -o trace.dat \
		"${firing[@]}" 'between 1500 3' 'between 5 10' 'valued 7' hostile
	run trace-cmd report trace.dat
	expect_eq "$(grep -c 'span: .* label=between file=forms.c line=[0-9]* cycles=1500 ns=1500 ' <<<"$out")" 3
	expect_match "$out" 'label=valued .* value=0x7$'
	expect_no_match "$out" $'\e|cycles=5 '
	expect_eq "$(kspan show --json kspan_test:between | jq '.sites[0].count')" 13
}

# An event is written after its span ends and before the next begins, which brackets the export's
# error from both sides. The slack is for an emulator's anchors, whose readings lie far apart.
# absolute_times_agree_with_trace_cmds CLOCK
absolute_times_agree_with_trace_cmds()
{
	reload "clock=$1"
	trace-cmd record -C mono -e kspan:span -o trace.dat \
		kspan record kspan_test:empty -o run.kspan -- sh -ec \
		'for _ in 1 2 3 4; do echo empty 50 >/dev/kspan_test; sleep 0.4; done'
	trace-cmd report -t trace.dat |
		sed -nE 's/.* ([0-9]+)\.([0-9]{9}): +span: .* cycles=([0-9]+) .*/\1\2 \3/p' |
		jq -Rn '[inputs / " " | map(tonumber) | {ns: .[0], cycles: .[1]}]' >events.json
	run kspan export run.kspan --format jsonl --absolute
	expect_status 0
	# shellcheck disable=SC2016 # For jq.
	expect_json 'map(select(.type == "span")) as $spans | $events[0] as $events |
		5000 as $slack | ($spans | length) == 200 and
		($spans | map(.cycles)) == ($events | map(.cycles)) and
		all(range(200); $spans[.].end_monotonic_ns <= $events[.].ns + $slack) and
		all(range(199); $events[.].ns <= $spans[. + 1].begin_monotonic_ns + $slack)' \
		--slurp --slurpfile events events.json
}

bpftrace_counts_them_beside_a_stream()
{
	command -v bpftrace >/dev/null || skip "there is no bpftrace"
	kernel_has BPF_SYSCALL || skip "there is no BPF"
	reload clock=raw
	printf '%s\n' '#!/bin/sh' 'echo between 40 1000 >/dev/kspan_test' >load
	kspan log --json -o log.json kspan_test:between -- bpftrace -o out.txt -c '/bin/sh load' \
		-e 'tracepoint:kspan:span { @ns[args->line] = sum(args->ns); }'
	expect_match "$(<out.txt)" "^@ns\[$(kspan list --json kspan_test:between | jq '.sites[0].line')\]: 40000$"
	expect_eq "$(tail -n1 log.json | jq .delivered)" 1000
}

# Linux 6.14 and later can enable a module's events as it loads. Others attach a little later.
the_event_may_be_on_before_the_clock_is_chosen()
{
	local events=/sys/kernel/tracing

	unload_ours
	echo :mod:kspan >"$events/set_event" || true
	reload clock=raw enable=kspan_test
	echo 1 >"$events/events/kspan/enable"
	echo >"$events/trace"
	fire 'between 1500'
	echo >"$events/set_event"
	expect_match "$(<"$events/trace")" ' cycles=1500 ns=1500 '
}

check "trace-cmd sees and filters them" trace_cmd_sees_and_filters_them
for clock in auto raw; do
	check "an export's absolute times agree with trace-cmd's, with clock=$clock" \
		absolute_times_agree_with_trace_cmds "$clock"
done
check "bpftrace counts them, beside a stream" bpftrace_counts_them_beside_a_stream
check "the event may be on before the clock is chosen" \
	the_event_may_be_on_before_the_clock_is_chosen
finish
