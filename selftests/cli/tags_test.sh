#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --by and --where, sizes, submitters and what is pending, in the commands that show them.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# describe CYCLES: two disks, of which vdb takes that long for a read. Task 7 submits them all
# but vda's writes, and they end in an interrupt of task 9's. One is still open after 1 s.
describe()
{
	cat <<-END
		site 1 timer drv request a.c 10
		site 2 scope drv irq a.c 20
		site 3 scope other work b.c 30
		tags dev=vda op=read
		span 1 1 9 hardirq 1000 100 times=10 bytes=512 by=7 from=0
		tags dev=vda op=write
		span 1 0 9 hardirq 3000 200 times=5 bytes=4096 by=8
		tags
		span 3 0 7 task 10100 50
		span 2 1 9 hardirq 10200 30
		span 2 1 9 hardirq 10300 70
		tags dev=vdb op=read
		span 1 1 9 hardirq 10000 $1 times=2 bytes=6000 by=7 from=0
		pending 1 0 7 task 500000000 0xbeef submit+0x1/0x2
		tags
		span 2 1 9 hardirq 999999990 10
	END
}

capture=$scratch/run.kspan
describe 5000 | mkcapture >"$capture"
export KSPAN_FAKE=$capture
rows='(.sites[0].parts | map([.key, .count, .sum_ps / 1000]))'

rows_are_by_any_of_the_tags()
{
	run kspan report "$capture" --by dev --json
	expect_json "$rows"' == [["dev=vdb", 2, 10000], ["dev=vda", 15, 2000]]'
	expect_json '.sites[0].parts[0] | .part == "tags" and .tags == {dev: "vdb"}'
	run kspan report "$capture" --by ' op, dev' --sort count --json
	expect_json "$rows"' | map(.[1]) == [10, 5, 2]'
	run kspan report "$capture" drv:request --by dev,cpu
	expect_match "$out" 'DEV +CPU +COUNT'
	expect_match "$out" ' vda +0 +5 '
	run kspan report "$capture" drv:request --by op --csv
	expect_match "$out" ',tags,op=write,'
}

statistics_alone_have_the_rows()
{
	{ echo stats-only && describe 5000; } | mkcapture >stats.kspan
	run kspan report stats.kspan --by op --where 'dev=v?a' --json
	expect_json "$rows"' | sort == [["op=read", 10, 1000], ["op=write", 5, 1000]]'
	run kspan report stats.kspan --where task=7
	expect_status 1
	run kspan report stats.kspan --where task=7 --pending --json
	expect_json '.pending | length == 1'
}

# narrows COUNT CONDITION...: the requests that are left, in each view of them.
narrows()
{
	local count=$1
	shift

	set -- "${@/#/--where=}"
	run kspan report "$capture" drv:request "$@" --json
	expect_json ".sites[0].count == $count"
	run kspan report "$capture" drv:request "$@" --log --json
	expect_json "map(select(.type == \"span\")) | length == $count" -s
	run kspan export "$capture" drv:request "$@" --format csv
	expect_eq "$(grep -c '^span,' <<<"$out")" "$count" "rows of CSV"
	run kspan-fake stat drv:request "$@" --json -- true
	expect_json ".sites[0].count == $count"
	run kspan-fake log drv:request "$@" --json -- true
	expect_json "map(select(.type == \"span\")) | length == $count" -s
}

where_narrows_every_view()
{
	narrows 2 dev=vdb
	narrows 10 'dev = vda' 'op!=w*'
	narrows 17 dev=vda dev==vdb
	narrows 5 task=8
	narrows 12 cpu=1 context=hardirq task=fio/7
	narrows 0 task=9
}

where_narrows_the_tree_and_says_so()
{
	run kspan report "$capture" --tree --where context=hardirq --json
	expect_json '.nodes | map([.label, .count]) == [["irq", 3]]'
	run kspan export "$capture" --format folded --where task=7
	expect_eq "$out" 'task;other:work [b.c:30] 50000'
	for view in --all --tree --slowest=1 --html; do
		run kspan report "$capture" "$view" --where 'dev!=vda'
		expect_match "$out" 'Narrowed by --where dev!=vda'
	done
}

a_name_or_value_that_no_span_had_is_pointed_out()
{
	run kspan report "$capture" --by device
	expect_match "$err" "no span had a tag 'device'; name one of: dev, op$"
	run kspan report "$capture" --where dev=sda
	expect_match "$err" 'no span had dev=sda; .*: vda, vdb$'
	for mistake in --where=dev --where=context=irq --by=dev,task --by=dev=vda --by=a,b,c,d,e; do
		run kspan report "$capture" "$mistake"
		expect_status 2
	done
}

the_remainder_is_labelled_and_matches_no_condition()
{
	printf '%s\n' 'site 1 scope drv a a.c 1' 'tags dev=x' 'span 1 0 7 task 0 10' 'tags other' \
		'span 1 0 7 task 20 10 times=3' | mkcapture >other.kspan
	run kspan report other.kspan --by dev
	expect_match "$out" '\(other\) +3 '
	run kspan report other.kspan --where 'dev!=y' --json
	expect_json '.sites[0] | .count == 1 and .unknown_tags == 3'
}

sizes_give_rates_and_rows()
{
	run kspan report "$capture" drv:request --by bytes --json
	expect_json '.sites[0] | .bytes == 37600 and .bytes_per_s == 37600 and
		.bytes_per_span_s == (37600 / 12e-6 | round)'
	expect_json "$rows"' == [["512", 10, 1000], ["4096", 7, 11000]]'
	run kspan report "$capture" drv:request
	expect_match "$out" ' 36.7 KiB +36.7 KiB/s '
}

diff_compares_each_row()
{
	describe 20000 | mkcapture >slower.kspan
	run kspan diff "$capture" slower.kspan --select drv:request --by dev --json
	expect_json '.sites | map([.tags.dev, (.mean.change_percent | round)]) | sort ==
		[[null, 250], ["vda", 0], ["vdb", 300]]'
	run kspan diff "$capture" slower.kspan --select drv:request --where dev=vda --json
	expect_json '.sites | map(.mean.new_ps / .mean.old_ps) == [1]'
}

a_request_belongs_to_its_submitter()
{
	run kspan report "$capture" drv:request --by task --json
	expect_json "$rows"' == [["7", 12, 11000], ["8", 5, 1000]]'
	run kspan report "$capture" drv:request --log --where dev=vdb
	expect_match "$out" ' fio/7 a.c:10] request .*\[dev=vdb,op=read\].*\[hardirq\]'
	run kspan export "$capture" drv:request --where dev=vdb --format trace
	expect_json '.traceEvents | map(select(.ph == "b").args | [.tags.op, .bytes, .submit_tid]) ==
		[["read", 6000, 7], ["read", 6000, 7]]'
}

a_slow_request_shows_its_drivers_spans_longest_first()
{
	run kspan report "$capture" drv:request --slowest 1
	expect_match "$out" '^Submitted on cpu0 by fio/7'
	expect_no_match "$out" 'fio/9|cannot be explained'
	run kspan report "$capture" drv:request --slowest 1 --json
	expect_json '[.. | .overlapping? // empty][0] | map([.label, .duration_ps]) ==
		[["irq", 70000], ["irq", 30000]]'
}

what_is_open_is_named_and_kept()
{
	local note='^Still open: 1 of drv:request, for 500 ms \[dev=vdb,op=read\], from fio/7\.$'

	run kspan-fake stat -- true
	expect_match "$out" "$note"
	run kspan-fake record -o again.kspan -- true
	expect_match "$err" "$note"
	run kspan report again.kspan --pending --json
	expect_json '.pending | map([.label, .age_ps, .key, .tags.dev, .tid, .comm, .cpu, .stack]) ==
		[["request", 5e11, "0xbeef", "vdb", 7, "fio", 0, ["submit+0x1/0x2"]]]'
	for narrower in --where=dev=vda --older-than=501ms drv:irq; do
		run kspan report again.kspan --pending "$narrower" --json
		expect_json '.pending == []'
	done
	run kspan report again.kspan --pending --older-than 1h
	expect_match "$out" '^Left out by --older-than or --where: 1 pending'
	expect_no_match "$out" Nothing
	run kspan report again.kspan --to 999ms
	expect_no_match "$out" 'Still open'
	run kspan report again.kspan --to 100s
	expect_match "$out" "$note"
}

tags_stay_text()
{
	printf '%s\n' 'site 1 scope drv a a.c 1' 'tags dev==\x1b[2J"</script>\xff' \
		'span 1 0 7 task 0 10' 'pending 1 0 7 task 0' | mkcapture >odd.kspan
	for view in --by=dev --log --slowest=1 --pending; do
		run kspan report odd.kspan "$view"
		expect_match "$out" '\\x1b\[2J'
		run kspan report odd.kspan "$view" --json
		expect_json 'any(.. | strings; contains("\u001b[2J\"</script>"))' -s
	done
	run kspan report odd.kspan --by dev --html
	expect_no_match "$out" '"</script>'
}

check "rows are by any of the tags" rows_are_by_any_of_the_tags
check "statistics alone have the rows" statistics_alone_have_the_rows
check "--where narrows every view" where_narrows_every_view
check "--where narrows the tree, and says so" where_narrows_the_tree_and_says_so
check "a name or value that no span had is pointed out" \
	a_name_or_value_that_no_span_had_is_pointed_out
check "the remainder is labelled, and matches no condition" \
	the_remainder_is_labelled_and_matches_no_condition
check "sizes give rates and rows" sizes_give_rates_and_rows
check "diff compares each row" diff_compares_each_row
check "a request belongs to its submitter" a_request_belongs_to_its_submitter
check "a slow request shows its driver's spans, longest first" \
	a_slow_request_shows_its_drivers_spans_longest_first
check "what is open is named, and a capture keeps it" what_is_open_is_named_and_kept
check "tags stay text" tags_stay_text
finish
