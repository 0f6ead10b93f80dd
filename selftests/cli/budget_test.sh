#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --budget and --tap.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# "irq" has 990 spans of 1 us and ten of 60 us. "close" has 100 that share the bucket of 10 us.
export KSPAN_FAKE=$scratch/run.kspan
mkcapture >"$KSPAN_FAKE" <<'END'
site 1 scope drv irq a.c 10
site 2 scope drv close a.c 20
site 3 scope drv idle a.c 30
site 4 timer drv a\x20#\x20SKIP>b a.c 40
span 1 0 7 task 0 1000 times=990
span 1 0 8 task 1000000 60000 times=10
span 2 0 7 task 2000000 9990 times=50
span 2 0 7 task 3000000 10010 times=50
span 4 0 7 task 4000000 500
pending 4 0 7 task 1000000 1
END

# gives STATUS BUDGET [OPTION...]
gives()
{
	run kspan report "$KSPAN_FAKE" --budget "${@:2}"
	expect_status "$1"
}

each_figure_is_held_to_its_limit()
{
	gives 3 'drv:irq max<50us'
	expect_match "$out" "^The budget 'drv:irq max<50us' is broken.$"
	expect_match "$out" '^- drv:irq: max is 60.0 us, and 10 of 1000 spans were over.$'
	gives 3 'drv:irq max<60us'
	gives 0 'drv:irq MAX <= 60 us'
	gives 0 'drv:irq mean<1591ns'
	gives 3 'drv:irq mean<1590ns'
	gives 0 'drv:irq p99<2us'
	gives 3 'drv:irq p99.1<2us'
	expect_match "$out" '10 of 1000 spans were over, where 9 may be'
	gives 3 'drv:irq p999<2us'
	gives 0 'drv:irq max<2us' --where task=7
	gives 3 'p50<2us' --json
	expect_json '.budgets[0] | .verdict == "broken" and (.sites | map({(.label): .verdict}) | add) ==
		{irq: "kept", close: "broken", "a # SKIP>b": "kept"}'
}

a_percentile_within_its_rounding_is_not_passed()
{
	gives 5 'drv:close p90<10us'
	expect_match "$out" 'neither passed nor failed'
	expect_match "$out" '1 to 99 of 100 spans were over.*rounding'
	gives 0 'drv:close p90<10.02us'
	gives 3 'drv:close p90<9.99us'
	gives 3 'drv:close p90<10us' --budget 'drv:irq max<1us'
}

what_never_fired_or_never_ended_fails()
{
	gives 3 'drv:idle max<1s'
	expect_match "$out" 'No site that it selects had a span'
	gives 3 'typo max<1s'
	gives 3 'drv:a* max<1ms'
	expect_match "$out" '0 of 1 span was over, as are 1 still open'
}

tap_has_a_case_for_each()
{
	run kspan-fake stat --tap --budget 'drv:irq p99<2us' --budget 'drv:a # SKIP>b p50<1ns' \
		--budget 'drv:close p90<10us' -- echo 'ok 4 of the command'
	expect_status 3
	expect_eq "$(grep -v '^# ' <<<"$out")" 'KTAP version 1
1..3
ok 1 drv:irq p99<2us
not ok 2 drv:a \x23 SKIP>b p50<1ns
not ok 3 drv:close p90<10us'
	gives 3 'drv:irq max<1us' --tap -o results
	expect_match "$(<results)" '^not ok 1 '
}

a_bad_budget_gets_its_cause_and_an_example()
{
	local budget

	for budget in 'drv:irq<1ms' 'drv:irq max>1ms' 'drv:irq p0<1ms' 'drv:irq p101<1ms' 'drv max' \
		'drv max<0s' 'drv max<5' 'drv:irq pending<1s' error ': max<1s'; do
		gives 2 "$budget"
		expect_match "$err" "^kspan: bad --budget '$budget': .*; examples are"
	done
	gives 2 'drv max<1s' --tap --json
	gives 2 'drv max<1s' --tree
}

check "each figure is held to its limit" each_figure_is_held_to_its_limit
check "a percentile within its rounding is not passed" a_percentile_within_its_rounding_is_not_passed
check "what never fired, or never ended, fails" what_never_fired_or_never_ended_fails
check "--tap has a case for each" tap_has_a_case_for_each
check "a bad budget gets its cause and an example" a_bad_budget_gets_its_cause_and_an_example
finish
