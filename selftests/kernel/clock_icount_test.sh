#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each architecture's counter, where a nanosecond is one instruction and so times are exact.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# The rates are those that selftests/vm/run gives the machines.
the_counter_is_the_architectures_own()
{
	local name hz

	case $(uname -m) in
	x86_64) name=tsc hz=1e9 ;;
	aarch64) name=cntvct hz=1e9 ;;
	armv7l) name=arch_timer hz=24e6 ;;
	ppc64le) name=timebase hz=512e6 ;;
	s390x) name=tod hz=1024e6 ;;
	esac
	reload clock=cycles
	run kspan list --json
	expect_json ".clock | .name == \"$name\" and (.hz / $hz | . > 0.999 and . < 1.001) and
		any(.flags[]; . == \"emulated\")"
}

with_no_counter_the_fallback_is_chosen()
{
	reload
	run kspan list --json
	expect_json '.clock.source == "raw" and .clock.hz == 1e9'
	unload_ours
	run insmod "$KSPAN/kmod/kspan.ko" clock=cycles
	expect_status 1
	expect_match "$(dmesg)" 'kspan: this machine has no cycle counter.*clock=raw'
}

# A tick is 41 instructions, and an empty scope has fewer.
a_span_of_no_ticks_is_counted()
{
	reload
	run kspan stat --json kspan_test:empty -- "${firing[@]}" 'empty 10000'
	expect_json '.sites[0] | .count == 10000 and .invalid == 0 and .min_ps == 0 and
		.p99_ps <= 41667 and .sum_ps > 0 and .near_floor'
}

a_busy_wait_agrees_with_the_raw_clock()
{
	reload "clock=$1"
	run kspan stat --json kspan_test:spin -- "${firing[@]}" 'spin 10000'
	expect_json ".clock.source == \"${1/fast/cycles}\" and .sites[0].near_floor == false"
	expect_json ".sites[0].sum_ps / $(driver_count spun_ns) | . > 999 and . < 1001"
}

a_scope_clobbers_no_register()
{
	local unordered=false

	[[ $1 != fast ]] || unordered=true
	reload "clock=$1"
	run kspan stat --json kspan_test:registers -- "${firing[@]}" 'registers 1000'
	expect_status 0
	expect_json ".sites[0].count == 1000 and any(.clock.flags[]; . == \"unordered\") == $unordered"
}

if has_counter; then
	clocks=(cycles fast raw)
	check "the counter is the architecture's own" the_counter_is_the_architectures_own
else
	clocks=(raw)
	check "with no counter, the fallback is chosen" with_no_counter_the_fallback_is_chosen
fi
[[ $(uname -m) != armv7l ]] || check "a span of no ticks is counted" a_span_of_no_ticks_is_counted
for clock in "${clocks[@]}"; do
	check "a scope on $clock clobbers no register" a_scope_clobbers_no_register "$clock"
	check "a busy wait on $clock agrees with the raw clock" \
		a_busy_wait_agrees_with_the_raw_clock "$clock"
done
finish
