#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every view of one capture agrees with the others, and no view takes an option and ignores it.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

sample=$scratch/sample.kspan
awk 'BEGIN {
	print "site 1 scope drv outer a.c 10\nsite 2 scope drv middle b.c 20"
	print "site 3 scope drv inner a.c 30\nsite 4 timer other request c.c 40"
	print "site 5 scope drv idle a.c 50"
	for (i = 0; i < 20; i++) {
		at = 10000 * i
		print "span 3", i % 2, 7, "task", at + 1200, 100 + i
		print "span 2", i % 2, 7, "task", at + 1100, 800 + i
		print "span 1", i % 2, 7, "task", at + 1000, 1000 + 10 * i
		print "span 4 2 0 hardirq", at + 500, (i % 3 ? 1700 + i : 90), "value=" i % 3
		if (i % 8 == 7)
			print "cut", at + 5000
	}
}' | mkcapture >"$sample"

# through FILE_OR_PIPE SUBCOMMAND ARGUMENT...
through()
{
	if [[ $1 == pipe ]]; then
		kspan "$2" - "${@:3}" < <(cat "$sample")
	else
		kspan "$2" "$sample" "${@:3}"
	fi
}

# Each view becomes {LABEL: [COUNT, PICOSECONDS]}, or {LABEL: SELF_PICOSECONDS}.
by_label='group_by(.[0]) | map({(.[0][0]): [length, (map(.[1]) | add)]}) | add'
of_spans="map(select(.type == \"span\") | [.label, .duration_ps]) | $by_label"
add_up='group_by(.[0]) | map({(.[0][0]): (map(.[1]) | add)}) | add'

# agree FILE_OR_PIPE SELECTION...
agree()
{
	local how=$1 table self page
	shift

	table=$(through "$how" report "$@" --json |
		jq -cS '.sites | map(select(.count > 0) | {(.label): [.count, .sum_ps]}) | add')
	expect_match "$table" '"outer":\[[1-9]'
	expect_eq "$(through "$how" report "$@" --log --json | jq -scS "$of_spans")" "$table" --log
	expect_eq "$(through "$how" export "$@" --format jsonl | jq -scS "$of_spans")" "$table" jsonl
	expect_eq "$(through "$how" report "$@" --slowest 100 --json | jq -cS ".spans | $of_spans")" \
		"$table" --slowest
	expect_eq "$(through "$how" export "$@" --format csv | tr -d '\r' | jq -RscS "split(\"\n\")[1:-1] |
		map(split(\",\") | [.[4], (.[13] | tonumber)]) | $by_label")" "$table" csv
	expect_eq "$(through "$how" export "$@" --format trace | jq -cS ".traceEvents |
		map(select(.args.duration_ps) | [.name, .args.duration_ps]) | $by_label")" "$table" trace
	for key in cpu value task context; do
		expect_eq "$(through "$how" report "$@" --by "$key" --json | jq -cS '.sites |
			map(select(.count > 0) |
			    {(.label): [([.parts[].count] | add), ([.parts[].sum_ps] | add)]}) | add')" \
			"$table" "--by $key"
	done

	page=$(through "$how" report "$@" --html | sed -n '/^<script id="data"/{n;p}')
	expect_eq "$(jq -cS '.sites | map(select(.count > 0) |
		{(.name | sub(".*:"; "")): [.count, .figures[0]]}) | add' <<<"$page")" "$table" --html

	run through "$how" report "$@" --tree --json
	expect_eq "$(jq -cS '.nodes | group_by(.label) |
		map({(.[0].label): [(map(.count) | add), (map(.total_ps) | add)]}) | add' <<<"$out")" \
		"$(jq -c 'del(.request)' <<<"$table")" --tree
	self=$(jq -cS ".nodes | map([.label, .self_ps]) | $add_up" <<<"$out")
	expect_eq "$(through "$how" export "$@" --format folded | jq -RscS "split(\"\n\")[:-1] |
		map(capture(\":(?<l>[a-z]+) [^ ]* (?<n>[0-9]+)$\") | [.l, (.n | tonumber)]) | $add_up")" \
		"$self" "self times in folded"
	expect_eq "$(jq -cS "INDEX(.sites[]; .id) as \$sites | .frames | map(select(.depth > 0) |
		[(\$sites[\"\(.site)\"].name | sub(\".*:\"; \"\")), .self]) | $add_up" <<<"$page")" \
		"$self" "self times in the page"
}

a_scope_that_is_not_selected_counts_as_its_parents_own_time()
{
	run kspan report "$sample" drv:outer drv:inner --to 3us --tree --json
	expect_json '.nodes | map([.label, .self_ps]) == [["outer", 900000], ["inner", 100000]]'
}

no_view_takes_an_option_and_ignores_it()
{
	local view option plain
	local -a words

	for view in '' --tree '--slowest 2' --log --html '--tree --json' '--slowest 2 --json'; do
		read -ra words <<<"$view"
		plain=$(kspan report "$sample" "${words[@]}")
		for option in '--sort name' '--by cpu' --hist --cycles --json --csv '--file b.c' \
			      '--func inner' '--from 50us' '--to 50us'; do
			[[ $view != *"$option" ]] || continue
			read -ra words <<<"$view $option"
			run kspan report "$sample" "${words[@]}"
			[[ $status == 2 || ($status == 0 && $out != "$plain") ]] ||
				fail "'$view' neither uses nor refuses $option"
		done
	done
}

sort_orders_the_parts_too()
{
	run kspan report "$sample" other --by value --sort count --json
	expect_json '.sites[0].parts | map(.key) == ["0x0", "0x1", "0x2"]'
	run kspan report "$sample" other --by value --sort min --json
	expect_json '.sites[0].parts | map(.key) == ["0x2", "0x1", "0x0"]'
}

percentiles_of_long_spans_are_as_close_as_any()
{
	printf '%s\n' 'hz 3000000000' 'site 1 scope drv reset a.c 1' 'site 2 scope drv load a.c 2' \
		'span 1 0 7 task 0 36000000000 times=999' 'span 1 1 8 task 0 201000000000' \
		'span 2 2 9 task 0 10800000000000 times=9' 'span 2 3 9 task 0 30000000000000' |
		mkcapture >long.kspan
	run kspan report long.kspan --json
	expect_json '.sites | map(.p50_ps / 1e12) | (.[0] / 3600 - 1 | fabs) < 0.016 and
		(.[1] / 12 - 1 | fabs) < 0.016'
}

check "all views agree on a whole capture" agree file
check "all views agree on a pipe" agree pipe
check "all views agree when a middle scope is left out" agree file drv:outer drv:inner other
check "all views agree in a window that parts a nest" agree file --from 31.5us --to 121.5us
check "all views agree on a pipe, with a file and a window" agree pipe --file a.c --from 31.5us
check "a scope that is not selected counts as its parent's own time" \
	a_scope_that_is_not_selected_counts_as_its_parents_own_time
check "no view takes an option and ignores it" no_view_takes_an_option_and_ignores_it
check "--sort orders the parts too" sort_orders_the_parts_too
check "percentiles of long spans are as close as any" percentiles_of_long_spans_are_as_close_as_any
finish
