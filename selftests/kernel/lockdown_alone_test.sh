#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What works under integrity lockdown, which Secure Boot brings, and what does not.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

tracing=/sys/kernel/tracing
mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
insmod "$KSPAN/selftests/modules/kspan_test.ko"
echo integrity >/sys/kernel/security/lockdown

an_unsigned_driver_does_not_load()
{
	expect_match "$(</sys/kernel/security/lockdown)" '\[integrity\]'
	run insmod "$KSPAN/selftests/modules/life/kspan_life.ko"
	expect_status 1
	expect_match "$(dmesg | tail)" 'Lockdown: .*unsigned module'
}

sites_are_switched_shown_and_reset()
{
	kspan enable kspan_test:between
	fire 'between 5 3'
	kspan disable
	fire 'between 5 3'
	run kspan show --json kspan_test:between
	expect_json '.sites[0].count == 3'
	kspan reset
	run kspan show --json kspan_test:between
	expect_json '.sites[0].count == 0'
}

runs_count_stream_and_record()
{
	echo 64 >/sys/module/kspan/parameters/ring_kb
	echo 64 >/sys/module/kspan/parameters/memory_mb
	run kspan stat --json kspan_test:between -- "${firing[@]}" 'between 5 4'
	expect_json '.sites[0].count == 4'
	run kspan log --stack kspan_test:empty -- "${firing[@]}" 'empty 1'
	expect_match "$out" 'empty\+0x.* \[kspan_test\]'
	kspan record -o run.kspan kspan_test:between -- "${firing[@]}" 'between 5 6'
	run kspan report --json run.kspan
	expect_json '.sites[0].count == 6'
}

probes_count()
{
	has_bpf || skip "there is no BPF"
	run kspan stat --json --probe kspan_test:probed_leaf --probe vmlinux:ksys_sync -- \
		sh -c 'echo probed_calls 5 >/dev/kspan_test; sync'
	expect_json '.sites | map([.label, .count]) | sort == [["ksys_sync", 1], ["probed_leaf", 5]]'
}

why_names_a_cause()
{
	has_bpf || skip "there is no BPF"
	run kspan why --json kspan_test:blocked -- "${firing[@]}" 'blocked 100'
	expect_status 0
	expect_match "$out" 'kspan_holder'
}

the_trace_event_fires()
{
	kspan enable kspan_test:between
	echo 1 >"$tracing/events/kspan/span/enable"
	fire 'between 5 2'
	echo 0 >"$tracing/events/kspan/span/enable"
	expect_eq "$(grep -c 'label=between ' "$tracing/trace")" 2
}

the_doctor_finds_no_problem()
{
	run kspan doctor --json
	expect_json '.problems == 0 and .calibration != null'
}

debugfs_is_readable_but_for_control()
{
	kspan reset
	kspan enable kspan_test:between
	exec 3<"$debugfs/records"
	fire 'between 5 1'
	expect_match "$(head -n1 <&3)" '^type=span .* label=between .* cycles=5 '
	expect_match "$(<"$debugfs/stats")" ' label=between .* count=1 '
	cat "$debugfs"/{sites,clock,memory}

	run cat "$debugfs/control"
	expect_match "$err" 'Operation not permitted'
	run tee "$debugfs/control" <<<disable
	expect_match "$err" 'Operation not permitted'
	is_on between
}

check "an unsigned driver does not load" an_unsigned_driver_does_not_load
check "sites are switched, shown and reset" sites_are_switched_shown_and_reset
check "runs count, stream and record" runs_count_stream_and_record
check "probes count" probes_count
check "why names a cause" why_names_a_cause
check "the trace event fires" the_trace_event_fires
check "the doctor finds no problem" the_doctor_finds_no_problem
check_with_debugfs "debugfs is readable, except for control" debugfs_is_readable_but_for_control
check "the modules unload" unload_ours
finish
