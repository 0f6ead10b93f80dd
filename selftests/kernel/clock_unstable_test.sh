#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a machine whose cycle counter the kernel distrusts.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

the_fallback_clock_is_chosen()
{
	reload
	run kspan stat --json kspan_test:empty -- "${firing[@]}" 'empty 1000'
	expect_json '.clock.source == "raw" and .clock.hz == 1e9 and .sites[0].count == 1000'
}

a_forced_counter_is_flagged()
{
	reload clock=cycles
	! has_debugfs || expect_match "$(<"$debugfs/clock")" '^source=cycles .* unstable=1'
	run kspan stat kspan_test:empty -- "${firing[@]}" empty
	expect_match "$out" 'Unstable counter'
}

check "the fallback clock is chosen" the_fallback_clock_is_chosen
check "a forced counter is flagged" a_forced_counter_is_flagged
finish
