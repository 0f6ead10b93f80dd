#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where a table is bounded or the stream has a gap, the answer is still right.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# Eight waits of 30,000 ns, each for another waker, and then 1,500 of 1,000 ns for one.
the_largest_cause_has_its_whole_time()
{
	awk 'function wait(waker, ns) {
			print "sched sleep 0 7 0", at + 10
			print "sched wake 0 7", waker, at += 10 + ns, "w" waker
			print "sched sleep 0 0 7", at
		}
		BEGIN {
			print "why\nsite 1 scope drv reset a.c 1"
			for (i = 1; i <= 8; i++) wait(100 + i, 30000)
			for (i = 0; i < 1500; i++) wait(99, 1000)
			print "span 1 0 7 task 1", at + 10
		}' | mkcapture >run.kspan
	run kspan report run.kspan --slowest 1 --json
	expect_json '.spans[0] | (.causes[0] | .name == "w99" and .ps == 1500000000) and
		(.causes[1] | .several and .ps == 240000000) and .other_causes == 0'
}

# Nine places with one wait of 30,000 ns, and one with 1,500 of 1,000 ns that 64 threads end.
a_wait_with_many_wakers_keeps_its_rank()
{
	awk 'function wait(waker, ns, stack) {
			print "sched sleep 0 7 0", at + 10, "idle", stack
			print "sched wake 0 7", waker, at += 10 + ns, "w" waker
			print "sched sleep 0 0 7", at
		}
		BEGIN {
			print "why\nsite 1 scope drv reset a.c 1"
			for (i = 1; i <= 9; i++) wait(99, 30000, i)
			for (i = 0; i < 1500; i++) wait(100 + i % 64, 1000, 10)
			print "span 1 0 7 task 1", at + 10
		}' | mkcapture >run.kspan
	run kspan report run.kspan --slowest 1 --json
	expect_json '.spans[0] | (.causes[0] | .several and .ps == 1500000000) and
		.causes[1].name == "w99" and .other_causes == 2 and
		.other_causes_ps + ([.causes[].ps] | add) == .asleep_ps'
	run kspan report run.kspan --slowest 1 --cycles
	expect_match "$out" '- 1500000 cycles asleep, woken by several in turn'
}

a_sleep_ends_when_the_waker_begins_to_end_it()
{
	mkcapture >run.kspan <<-END
		why
		site 1 scope drv wait a.c 1
		sched sleep 0 7 0 100
		sched wake 0 7 9 620 waker 500
		sched sleep 0 0 7 625
		span 1 0 7 task 50 600
		sched sleep 0 7 0 1100
		sched wake 0 7 9 1200 waker 150
		sched sleep 0 0 7 1200
		span 1 0 7 task 1000 300
	END
	run kspan report run.kspan --slowest 2 --json
	expect_json '.spans | map([.asleep_ps, .runnable_ps]) == [[20000, 505000], [0, 100000]]'
}

every_site_keeps_its_slowest_span()
{
	awk 'BEGIN {
		print "why"
		for (i = 1; i <= 1100; i++)
			print "site", i, "scope drv s" i, "a.c", i "\nspan", i, "0 7 task", 1e4 * i, "9 times=10"
	}' | mkcapture >run.kspan
	run kspan export run.kspan --format trace
	expect_json '.traceEvents | map(select(.cat == "why").name) | [length, (unique | length)] ==
		[10000, 1100]'
	expect_match "$err" ' 1000 of the slowest spans are not explained'
}

# late_key SITES: the last site's value 0x9999 has most of its time, in spans among 2,000 others.
late_key()
{
	awk -v sites="$1" 'BEGIN {
		for (site = 1; site <= sites; site++) {
			print "site", site, "scope drv s" site, "a.c", site
			for (key = 0; key < (site < sites ? 512 : 2000); key++) {
				print "span", site, "0 7 task", at += 1e7, 10 + key % 7, "value=" key
				if (site == sites && (key == 600 || key >= 1990))
					print "span", site, "0 7 task", at + 100, key == 600 ? 3 : 1e6, "value=0x9999"
			}
		}
	}' | mkcapture >run.kspan
}

a_large_key_is_shown_whenever_it_came()
{
	local sites adds_up='([.parts[].sum_ps] | add) == .sum_ps and ([.parts[].count] | add) == .count'

	for sites in 1 10; do
		late_key "$sites"
		run kspan report run.kspan --by value --json
		expect_json ".sites[0] | $adds_up and (.parts[0] | .key == \"0x9999\" and
			.count == 11 and .sum_ps == 10000003000 and .may_lack_ps == 0)"
		expect_eq "$(kspan report - --by value --json < <(cat run.kspan))" "$out"
	done
}

# The key has 2% of the time of a site that comes after others have taken all the histograms.
a_late_site_follows_as_many_keys()
{
	awk 'BEGIN {
		for (site = 1; site <= 9; site++) {
			print "site", site, "scope drv s" site, "a.c", site
			for (key = 0; key < (site < 9 ? 512 : 2500); key++) {
				ns = site == 9 && key == 40 ? 50000 : 1000
				print "span", site, "0 7 task", at += 1e5, ns, "value=" key
			}
		}
	}' | mkcapture >run.kspan
	run kspan report run.kspan --by value --json
	expect_json '.sites[0].parts[0] | .key == "0x28" and .p50_ps == 50000000 and
		.estimated == false'
}

# Among 3,000 keys, 0xa has the most time, 0xb the longest span and 0xc the most spans.
sorting_shows_its_leader_and_the_largest_key()
{
	local pair

	awk 'function span(key, ns, times) {
			print "span 1 0 7 task", at += 1e7, ns, "value=" key, "times=" times
		}
		BEGIN {
			print "site 1 scope drv a a.c 1"
			span(11, 5000, 1)
			for (key = 100; key < 3100; key++) {
				span(key, 1000, key < 700 ? 400 : 10)
				span(12, 1, 1)
			}
			span(10, 4000, 300)
		}' | mkcapture >run.kspan
	for pair in 'max 0xb' 'p99 0xb' 'count 0xc' 'name 0xa'; do
		run kspan report run.kspan --by value --sort "${pair% *}" --json
		expect_json ".sites[0].parts | .[0].key == \"${pair#* }\" and any(.key == \"0xa\")"
	done
	run kspan report run.kspan --by value --sort file --json
	expect_json '.sites[0].parts | length == 33'
}

# CPU 0 loses spans from 1 s until its next one at 4 s. CPU 1 loses them at 6 s and goes quiet.
gaps()
{
	mkcapture >run.kspan <<-END
		hz 1000
		site 1 scope drv a a.c 1
		span 1 0 7 task 500 1
		lost 1 0 1000 1
		mark 1500
		span 1 1 8 task 2500 1
		span 1 0 7 task 4000 1
		span 1 1 8 task 5000 1
		lost 1 1 6000 1
		mark 6500
		mark 7000
		span 1 0 7 task 9000 1
	END
}

a_window_inside_a_gap_has_lost_spans()
{
	local window view

	gaps
	for window in '0s 0.9s 0' '2s 3s 3' '3s 3.5s 3' '4.5s 5.5s 0' '6.2s 6.3s 3' '8s 10s 0'; do
		read -ra window <<<"$window"
		for view in report 'report --'{tree,log,html,'slowest 1'} \
			'export --format '{trace,csv,folded}; do
			# shellcheck disable=SC2086 # It is a list of words.
			run kspan $view run.kspan --from "${window[0]}" --to "${window[1]}" --strict
			expect_status "${window[2]}"
		done
	done
	run kspan report run.kspan drv:a --strict
	expect_match "$err" 'strict fails, since the stream lost'
	run kspan export run.kspan --from 2s --to 3s --format jsonl
	expect_json 'map(.type) == ["lost", "span", "summary"] and last.events_lost == 1' -s
	run kspan export - --from 2s --to 3s --format trace < <(cat run.kspan)
	expect_json '.traceEvents | map(select(.name == "lost").ts) == [2000000]'
}

# even_lengths OCTAVES: 20,000 spans whose lengths are even on a logarithmic axis.
even_lengths()
{
	awk -v octaves="$1" 'BEGIN {
		print "site 1 scope drv a a.c 1"
		for (i = 0; i < 20000; i++)
			printf "span 1 0 7 task %.0f %.0f\n", i * 1e9, 3000 * 2 ^ (octaves * i / 20000)
	}' | mkcapture >run.kspan
}

even_lengths_give_even_bars()
{
	local octaves

	for octaves in 0.55 1 2 10; do
		even_lengths "$octaves"
		run kspan report run.kspan --hist
		expect_eq "$(awk '/\|/ { sum += $(NF - 1) } END { print sum }' <<<"$out")" 20000
		# The first and the last row are only partly filled.
		expect_range "$(grep -o '|#*' <<<"$out" | sed '1d; $d' | sort | head -n 1 | wc -c)" 50 52 \
			"the shortest bar over $octaves octaves"
	done
}

check "the largest cause has its whole time" the_largest_cause_has_its_whole_time
check "a wait with many wakers keeps its rank" a_wait_with_many_wakers_keeps_its_rank
check "a sleep ends when the waker begins to end it" a_sleep_ends_when_the_waker_begins_to_end_it
check "every site keeps its slowest span" every_site_keeps_its_slowest_span
check "a large key is shown, whenever it came" a_large_key_is_shown_whenever_it_came
check "a late site follows as many keys as the first" a_late_site_follows_as_many_keys
check "sorting shows its leader, and the largest key" sorting_shows_its_leader_and_the_largest_key
check "a window inside a gap has lost spans" a_window_inside_a_gap_has_lost_spans
check "even lengths give even bars" even_lengths_give_even_bars
finish
