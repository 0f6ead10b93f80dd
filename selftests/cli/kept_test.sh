#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The captures in selftests/captures, which kspan wrote in a guest. Never replace those files.
# Every later kspan must give each field just so, and may add more.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

kept=$KSPAN_ROOT/selftests/captures
# They are named here, so that the loss of one fails a test.
names=(format-1 format-2 format-2-{error,pending,signal,snapshot,trigger})

it_opens_whole()
{
	run kspan report "$kept/$1.kspan" --log --json --strict
	expect_status 0
	# shellcheck disable=SC2016 # For jq.
	expect_json 'def holds($old): if $old | type == "object" then
			. as $new | all($old | keys[]; . as $key | $new[$key] | holds($old[$key]))
		elif $old | type == "array" then
			. as $new | length == ($old | length) and
			all(range(length); . as $i | $new[$i] | holds($old[$i]))
		else . == $old end;
		length > 10 and holds($old)' -s --slurpfile old "$kept/$1.jsonl"
}

# A replay leaves out the scheduler's events, and the statistics of each set of tags.
a_sleep_is_still_explained()
{
	run kspan report "$kept/format-2.kspan" --slowest 1 --json --strict
	expect_status 0
	expect_json '.spans[0] | [.running_ps, .asleep_ps, .runnable_ps, .unknown_ps] ==
		[87887182, 205793135167, 372098003, 0]'
	expect_json '.spans[0].causes[0] | .name == "kspan_holder" and .tid == 146 and
		.stack[4] == "blocked+0x167/0x1c0 [kspan_test]"'
}

a_spin_is_still_explained()
{
	run kspan report "$kept/format-2-trigger.kspan" kspan_test:contended --slowest 1 --json
	expect_status 0
	expect_json '.spans[0] | [.running_ps, .spinning_ps, .hardirq_ps, .softirq_ps] ==
		[76834897, 24590344590, 239960033, 56886120]'
	expect_json '.spans[0].causes[0].stack[0] == "contended+0x150/0x1f0 [kspan_test]"'
}

tags_still_have_their_statistics()
{
	run kspan report "$kept/format-2-trigger.kspan" kspan_test:transfer --by dev,op --json
	expect_status 0
	expect_json '.from_events == false and
		(.sites[0].parts | map([.tags.dev, .tags.op, .count, .bytes, .sum_ps]) == [
			["disk0", "read", 1, 512, 3156976679], ["disk0", "2", 1, 2048, 75943945],
			["disk1", "write", 1, 1024, 58738130], ["disk1", "read", 1, 4096, 3645470]])'
}

every_capture_is_named()
{
	expect_eq "$(basename -s .kspan "$kept"/*.kspan | sort)" "$(printf '%s\n' "${names[@]}" | sort)"
}

for name in "${names[@]}"; do
	check "$name.kspan opens whole" it_opens_whole "$name"
done
check "every capture is named" every_capture_is_named
check "a sleep is still explained" a_sleep_is_still_explained
check "a spin is still explained" a_spin_is_still_explained
check "tags still have their statistics" tags_still_have_their_statistics
finish
