#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tags and sizes, as the module counts them. cli/tags_test.sh has what the tool makes of them.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

# A jq filter for the first site's rows, as an object of counts.
rows='(.sites[0].parts | map({key: (.key // .part), value: .count}) | from_entries)'

# Enough passes that each combination is counted first in the shared table, and then in its banks.
each_combination_is_exact()
{
	reload
	fire 'transfers 6 2'
	expect_eq "$(driver_count evaluations)" 0 "values evaluated while off"
	run kspan stat kspan_test:transfer --by dev,op --json -- \
		"${firing[@]}" 'transfers 5 0' 'transfers 60000 2' 'transfers 1 1'
	expect_json "$rows"' == {"": 5,
		"dev=disk0,op=read": 10001, "dev=disk0,op=write": 10000, "dev=disk0,op=2": 10000,
		"dev=disk1,op=read": 10000, "dev=disk1,op=write": 10000, "dev=disk1,op=2": 10000}'
	expect_json '.sites[0] | .count == 60006 and .bytes == 15000 * 7680 + 512 and
		.bytes == (.parts | map(.bytes) | add) and .max_ps == (.parts | map(.max_ps) | max) and
		(.parts | all(.estimated | not))'
}

values_follow_the_rules()
{
	reload
	run kspan log kspan_test:texts kspan_test:results 'kspan_test:many tags' --json -- \
		"${firing[@]}" tag_rules
	expect_json 'map(.tags.text // empty) == ["", "1234567", "12345678", "a b\"\u001b,=<",
		"0123456789012345678901234567890", "(null)"]' -s
	expect_json 'map(.tags.result // empty) == ["ok", "ok", "-EIO", "-4000"]' -s
	expect_json 'map(select(.label == "many tags").tags) ==
		[{a: "1", b: "later", c: "-9223372036854775808", d: "4"}]' -s
	expect_json '.[-1].sites[] | select(.label == "many tags") |
		.tags_lost == 2 and .cancelled == 1' -s
}

a_burst_of_new_combinations_loses_nothing()
{
	reload
	run kspan stat kspan_test:combination --by n --json -- \
		"${firing[@]}" 'combinations 0 4096' 'one_combination 7 20000'
	expect_json '.sites[0] | .count == 24096 and .tags_lost == 0 and (.parts | length) == 4096 and
		(.parts | all(.part == "tags" and .count == if .tags.n == "7" then 20001 else 1 end))'
}

# Each combination takes four of the 128 places, since its first tags are combinations too.
past_the_limit_the_totals_add_up_and_idle_combinations_make_room()
{
	reload combinations=64
	kspan enable kspan_test:combination
	fire 'combinations 0 100'
	run kspan show kspan_test:combination --by n --json
	expect_json '.sites[0] | .count == 100 and (.parts | map(.count) | add) == 100 and
		.parts[-1].part == "other" and .parts[-1].count >= 68'
	await has_room
	run kspan show kspan_test:combination --by n --json
	expect_json '.sites[0] | .count == (.parts | map(.count) | add)'
}

has_room()
{
	fire "combinations $((1000 + SECONDS)) 1"
	kspan show kspan_test:combination --where 'n=1???' --json 2>/dev/null |
		jq -e '.sites[0].count > 0'
}

totals_outlive_their_driver_until_a_reset()
{
	reload
	kspan enable kspan_test:transfer
	fire 'transfers 6 2'
	rmmod kspan_test
	insmod "$KSPAN/selftests/modules/kspan_test.ko"
	fire 'transfers 3 3'
	run kspan show kspan_test:transfer --by dev --json
	expect_json "$rows"' == {"dev=disk0": 4, "dev=disk1": 4, "dev=disk2": 1}'
	kspan reset
	fire 'transfers 1 1'
	run kspan show kspan_test:transfer --by dev --json
	expect_json "$rows"' == {"dev=disk0": 1}'
}

debugfs_and_the_trace_event_carry_tags()
{
	local tracing=/sys/kernel/tracing line

	reload
	echo 'enable kspan_test:transfer' >"$debugfs/control"
	exec 3<"$debugfs/records"
	[[ ! -d $tracing/events/kspan ]] || echo 1 >"$tracing/events/kspan/enable"
	fire 'transfers 2 2'
	read -r -u 3 line
	expect_match "$line" ' bytes=512 tag.dev=disk0 tag.op=read$'
	expect_match "$(<"$debugfs/tags")" ' tag.dev=disk1 tag.op=write count=1 .* bytes=1024 '
	[[ -d $tracing/events/kspan ]] || return 0
	echo 0 >"$tracing/events/kspan/enable"
	expect_match "$(<"$tracing/trace")" ' label=transfer .* value=0x400 tags=dev=disk1,op=write$'
}

a_span_between_nanoseconds_has_their_length()
{
	reload clock=raw
	run kspan stat kspan_test:stamps --json -- \
		"${firing[@]}" 'between_ns 5 1005' 'between_ns 7 5000000007' 'between_ns 9 8'
	expect_json '.sites[0] | [.count, .invalid, .min_ps, .max_ps] == [2, 1, 1e6, 5e12]'
}

check "each combination is exact" each_combination_is_exact
check "values follow the rules" values_follow_the_rules
check "a burst of new combinations with interrupts off loses nothing" \
	a_burst_of_new_combinations_loses_nothing
check "totals outlive their driver, until a reset" totals_outlive_their_driver_until_a_reset
check_with_debugfs "debugfs and the trace event carry tags" debugfs_and_the_trace_event_carry_tags
check "past the limit the totals add up, and idle combinations make room" \
	past_the_limit_the_totals_add_up_and_idle_combinations_make_room
check "a span between nanoseconds has their length" a_span_between_nanoseconds_has_their_length
finish
