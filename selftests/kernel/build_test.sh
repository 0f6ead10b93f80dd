#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A driver that "kspan build --lines '*' --locks" has built, and stages that are written by hand.

# shellcheck disable=SC2119 # reload needs no parameters here.
# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

source=$KSPAN_ROOT/selftests/modules/unedited
parameters=/sys/module/kspan_plain/parameters
# shellcheck disable=SC2016 # For the inner shell to expand.
doing=(sh -ec 'for command; do echo "$command" >"$0/run"; done' "$parameters")

load_timed()
{
	reload
	insmod "$KSPAN/unedited-timed/kspan_plain.ko"
}

# results [COMMAND...]: of the driver's calls, under that.
results()
{
	local call

	for call in 'flow 200' 'lock_all 8' 'line 0'; do
		"$@" "${doing[@]}" "$call" >/dev/null
		cat "$parameters/result"
	done
}

# line_of TEXT
line_of()
{
	grep -nF "/* $1 */" "$source/waits.c" | cut -d: -f1
}

timing_changes_no_result()
{
	local plain

	reload
	insmod "$KSPAN/selftests/modules/unedited/kspan_plain.ko"
	plain=$(results)
	rmmod kspan_plain
	insmod "$KSPAN/unedited-timed/kspan_plain.ko"
	expect_eq "$(results)" "$plain" 'while off'
	expect_eq "$(results kspan stat kspan_plain --)" "$plain" 'while on'
	run kspan list kspan_plain --json
	expect_json '[.sites[].function] | index("plain_entry") == null and index("plain_helper") == null'
}

each_line_is_counted()
{
	load_timed
	run kspan annotate kspan_plain:{plain_reset,cases,branches} --source "$source" --json -- \
		"${doing[@]}" 'reset 20' 'flow 24'
	expect_json '[.functions[] | { key: .label, value: [.lines[].count | values] }] | from_entries == {
		plain_reset: [4, 3, 1, 1, 0, 1], branches: [24, 12, 6, 6, 12, 6, 6, 24, 16],
		cases: [24, 8, 12, 12, 4, 8, 16, 16, 20] }'
	# msleep() counts from jiffies, which lag in a guest, so it has no least length.
	expect_json "(.sites[] | select(.label | startswith(\"msleep\")).sum_ps) as \$slept |
		.functions[] | select(.label == \"plain_reset\") | .source == \"found\" and
		(.lines[] | select(.line == $(line_of 'the sleep')) | .sum_ps == \$slept and \$slept > 0)"
}

locks_name_their_holder()
{
	load_timed
	run kspan stat '*:wait *' '*:hold *' --by holder --json -- "${doing[@]}" 'contend 20' 'lock_all 8'
	expect_json "[.sites[] | .line as \$line | .parts[] | select(.tags.holder) | [\$line, .tags.holder]] ==
		[[$(line_of 'the victim'), \"waits.c:$(line_of 'the hog')\"]]"
	# The trylock fails, and every other wait leads to one hold, which ends.
	expect_json "[.sites[] | select(.line != $(line_of 'the failure'))] | group_by(.line) |
		length >= 7 and all(length == 2 and .[0].count == .[1].count and .[0].count > 0)"
	expect_json 'all(.sites[]; .abandoned == 0 and (.in_flight // 0) == 0)'
}

why_names_the_line()
{
	load_timed
	run kspan why kspan_plain:run kspan_plain:plain_reset --json -- "${doing[@]}" 'reset 20'
	out=$(jq -s . <<<"$out")
	expect_json "[.[].causes[]? | select(.part == \"asleep\") | .line] ==
		[$(line_of 'the sleep'), $(line_of 'the sleep')]"
}

stages_add_up_to_their_scope()
{
	reload
	kspan record kspan_test:bring_up -o run.kspan -- "${firing[@]}" 'stages 50'
	run kspan report run.kspan --json --cycles --sort file
	expect_json '[.sites[] | [.label, .count]] ==
		[["bring_up", 50], ["reset", 50], ["poll", 75], ["skipped", 25], ["enable", 50]]'
	# shellcheck disable=SC2016 # For jq.
	expect_json '.sites[0].id as $id | all(.sites[1:][]; .kind == "stage" and .parent == $id)'
	expect_json '.sites[0].sum_cycles >= (.sites[1:] | map(.sum_cycles) | add)'
	run kspan report run.kspan --tree --json
	expect_json '[.nodes[] | select(.depth == 1) | .count] | add == 200'
}

check "timing every line changes no result" timing_changes_no_result
check "each line is counted" each_line_is_counted
check "a wait for a lock names its holder" locks_name_their_holder
! has_bpf || check "why names the line of a sleep" why_names_the_line
check "stages add up to their scope" stages_add_up_to_their_scope
finish
