#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan export --absolute.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

site='site 1 scope drv a a.c 1'

# The clock gains 100 ppm on the counter in the first second, and loses 200 ppm in the next.
steered=$scratch/steered.kspan
mkcapture >"$steered" <<END
hz 2000000000
monotonic 50000000000
$site
site 2 log drv hello a.c 2
stack 1 inner outer
span 1 0 7 task -200000000 400000000 stack=1
span 1 0 7 task 1000000000 2000000
cut 2000000000 51000100000
log 2 0 7 2500000000 hi
lost 1 0 2600000000 5
span 1 0 7 task 3000000000 1000000000
cut 4000000000 51999900000
END

# expect_ends FILE NS...: the beginning and end of each span, compared as text.
expect_ends()
{
	run kspan export "$1" --format csv --absolute
	expect_status 0
	expect_eq "$(awk -F, '$1 == "span" { print $(NF - 1), $NF }' <<<"$out" | xargs)" "${*:2}"
}

times_lie_between_the_anchors_around_them()
{
	expect_ends "$steered" 49899990000 50100010000 50500050000 50501050100 \
		51500000000 51999900000
	expect_match "$out" '^type,.*,begin_monotonic_ns,end_monotonic_ns$'
	expect_match "$out" '^log,.*,51250050000,$'

	run kspan export "$steered" --format jsonl --absolute
	expect_json 'map([.type, .begin_monotonic_ns, .end_monotonic_ns]) ==
		[["span", 49899990000, 50100010000], ["span", 50500050000, 50501050100],
		 ["log", 51250050000, null], ["lost", 51300040000, null],
		 ["span", 51500000000, 51999900000], ["summary", null, null]]' -s

	run kspan export "$steered" --format trace --absolute
	expect_json '.traceEvents | map(select(.ph != "M") | [.name, .ts, .dur]) ==
		[["a", 49899990, 200020], ["a", 50500050, 1000.1], ["hi", 51250050, null],
		 ["lost", 51300040, null], ["a", 51500000, 499900]]'
}

all_else_stays_as_it_was()
{
	local format

	expect_eq "$(kspan export "$steered" --format jsonl --absolute --from 0.4s |
		jq -c 'del(.begin_monotonic_ns, .end_monotonic_ns)')" \
		"$(kspan export "$steered" --format jsonl --from 0.4s | jq -c .)"
	run kspan export "$steered" --format jsonl --absolute
	expect_json 'first.stack == ["inner", "outer"]' -s
	for format in trace csv jsonl; do
		kspan export "$steered" --format "$format" --absolute -o whole
		kspan export - --format "$format" --absolute < <(cat "$steered") | cmp - whole
	done
}

every_digit_is_right_after_three_years()
{
	printf '%s\n' 'monotonic 100000000000000001' "$site" 'span 1 0 7 task 2 4' |
		mkcapture >run.kspan
	expect_ends run.kspan 100000000000000003 100000000000000007
	run kspan export run.kspan --format trace --absolute
	expect_match "$out" '"ts":100000000000000\.003,"dur":0\.004,'
}

a_capture_that_is_cut_short_goes_on_at_its_last_rate()
{
	local late='span 1 0 7 task 3000000000 1000000'

	# The last two cuts are too close to give a rate.
	printf '%s\n' 'monotonic 1000' "$site" 'cut 1000000000' 'cut 1999999000 2000100000' \
		'cut 2000000000 2000101000' "$late" killed | mkcapture >run.kspan
	expect_ends run.kspan 3000201000 3001201100
	expect_match "$err" 'cut short'
	printf '%s\n' 'monotonic 1000' "$site" "$late" killed | mkcapture >run.kspan
	expect_ends run.kspan 3000001000 3001001000
}

# The counter ran on for 6 s while the clock stood still.
a_suspend_moves_no_time_that_is_not_next_to_it()
{
	local -a after=('span 1 0 7 task 8500000000 1000' 'cut 9000000000 3000001000')

	printf '%s\n' 'monotonic 1000' suspended "$site" 'span 1 0 7 task 500 1000' \
		'cut 1000000000' 'cut 8000000000 2000001000' "${after[@]}" | mkcapture >run.kspan
	expect_ends run.kspan 1500 2500 2500001000 2500002000
	expect_match "$err" 'suspended, so absolute times around then may be wrong'

	printf '%s\n' 'monotonic 1000' suspended window "$site" "${after[@]}" | mkcapture >run.kspan
	expect_ends run.kspan 2500001000 2500002000
	expect_match "$err" 'suspended, so absolute times before that may be wrong'
}

a_window_has_two_anchors_and_a_snapshot_one()
{
	local -a rest=("$site" 'span 1 0 7 task 500000000 10000' 'cut 1000000000 2000100000')

	printf '%s\n' 'monotonic 1000000000' window "${rest[@]}" | mkcapture >run.kspan
	expect_ends run.kspan 1500050000 1500060001
	printf '%s\n' 'monotonic 1000000000' snapshot "${rest[@]}" | mkcapture >run.kspan
	expect_ends run.kspan 1500100000 1500110000
}

# These are real captures, in which the two clocks differ by less than a part in 1,000.
old_formats_have_anchors_too()
{
	local format

	for format in 1 2; do
		run kspan export "$KSPAN_ROOT/selftests/captures/format-$format.kspan" \
			--format jsonl --absolute
		# shellcheck disable=SC2016 # For jq.
		expect_json 'last.capture.monotonic_ns as $start | map(select(.type == "span")) |
			length > 10 and
			all((.begin_monotonic_ns - $start - .begin_ps / 1000 | fabs) <=
			    (.begin_ps | fabs) / 1e6 + 1)' -s
	done
}

refusals_name_their_cause()
{
	local format

	run kspan export "$steered" --format folded --absolute
	expect_status 2
	expect_match "$err" 'folded stacks have only lengths'

	printf '%s\n' suspended "$site" 'span 1 0 7 task 5 10' 'cut 1000000000' \
		'cut 2000 2000000000' | mkcapture >run.kspan
	for format in trace csv jsonl; do
		run kspan export run.kspan --format "$format" --absolute
		expect_status 1
		expect_eq "$out" ''
		expect_match "$err" 'ran backwards.*leave out --absolute'
	done
}

check "times lie between the anchors around them" times_lie_between_the_anchors_around_them
check "all else stays as it was, from a pipe too" all_else_stays_as_it_was
check "every digit is right after three years" every_digit_is_right_after_three_years
check "a capture that is cut short goes on at its last rate" \
	a_capture_that_is_cut_short_goes_on_at_its_last_rate
check "a suspend moves no time that is not next to it" \
	a_suspend_moves_no_time_that_is_not_next_to_it
check "a window has two anchors, and a snapshot one" a_window_has_two_anchors_and_a_snapshot_one
check "old formats have anchors too" old_formats_have_anchors_too
check "refusals name their cause" refusals_name_their_cause
finish
