#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kspan diff, on captures of fixed data.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# capture NAME [LABEL,FILE,LINE,FUNCTION,CYCLES...]: each site has 200 spans, or none for "-".
capture()
{
	local name=$1 id=0 site label file line function cycles
	shift

	{
		echo "hz ${hz:-1000000000}"
		echo stats-only
		for site; do
			IFS=, read -r label file line function cycles <<<"$site"
			id=$((id + 1))
			echo "site $id scope drv $label $file $line $function"
			[[ $cycles == - ]] || echo "span $id 0 1 task $((id * 10 ** 9)) $cycles times=200"
		done
	} | mkcapture >"$name"
}

# runs PREFIX COUNT CYCLES [SITE...]: "irq" takes CYCLES and up to 1% more.
runs()
{
	local i

	for ((i = 0; i < $2; i++)); do
		capture "$1$i" "irq,pci.c,10,f,$(($3 + $3 * i / 1000))" "${@:4}"
	done
}

like_runs_show_no_change()
{
	runs old 10 100000
	runs new 10 100050
	run kspan diff old? --vs new? --fail-above 0
	expect_status 0
	expect_eq "$(grep -c 'no change' <<<"$out")" 3
	expect_eq "$err" ""
}

slower_runs_are_a_regression()
{
	runs old 10 100000
	runs new 10 110000
	run kspan diff old? --vs new? --json --fail-above 5
	expect_status 3
	expect_json '.tests == 3 and .regressions == 3 and (.sites[0].mean | .trips and
		.old_ps == 100450000 and .new_ps == 110495000 and .change_percent == 10 and
		.low_percent > 9 and .low_percent < 10 and .high_percent > 10 and .high_percent < 11 and
		.p == 1.08251e-05 and .adjusted_p == 3.24753e-05)'
	run kspan diff old? --vs new? --fail-above 11
	expect_status 0
	expect_match "$out" '^drv:irq +mean +10/10 +100 us +110 us +\+10.0% .* regression'
	run kspan diff new? --vs old? --fail-above 0
	expect_status 0
	expect_match "$out" '^0 regressions and 3 improvements'
	expect_no_match "$out" 'Largest'
}

the_largest_regression_is_named()
{
	runs old 6 100000 poll,a.c,1,f,1000 reset,a.c,2,f,1000
	runs new 6 200000 poll,a.c,1,f,1500000 reset,a.c,2,f,25000
	run kspan diff old? --vs new?
	expect_match "$out" '^drv:irq +mean .* \+100.0% .* regression'
	expect_match "$out" '^drv:poll +mean .* 1500x +1500\.\.1500x .* regression'
	expect_match "$out" '^drv:reset +mean .* 25.0x +25.0\.\.25.0x .* regression'
	expect_match "$out" '^Largest regression: drv:poll, mean, from 1.00 us to 1.50 ms'
	expect_eq "$(grep -c '^Clock:' <<<"$out")" 1 'lines for one clock'
}

too_few_runs_are_not_tested()
{
	runs old 5 100000
	runs new 5 200000
	run kspan diff old0 - < <(cat new0)
	expect_status 0
	expect_match "$out" 'mean .* \+100.0% +too few runs'
	run kspan diff old[0-3] --vs new[0-3] --fail-above 5 --json
	expect_status 1
	expect_match "$err" 'needs 5 a side'
	expect_json '.sites[0].mean | .p == null and .low_percent == null'
	run kspan diff old? --vs new? --fail-above 5
	expect_status 3
}

a_site_that_seldom_fires_costs_no_power()
{
	runs old 5 100000 rare,a.c,1,f,- rare,b.c,1,f,-
	runs new 5 200000 rare,a.c,1,f,90 rare,b.c,1,f,90
	capture old0 irq,pci.c,10,f,100000 rare,a.c,1,f,50 rare,b.c,1,f,50
	run kspan diff old? --vs new? --fail-above 5 --json
	expect_status 3
	expect_json '.tests == 3 and (.sites[1].mean | .old_runs == 1 and .verdict == "too few runs")'
	expect_match "$err" '6 changes cannot be tested'
}

rounding_of_a_percentile_is_no_regression()
{
	runs old 5 100000
	runs new 5 102000
	run kspan diff old? --vs new? --json
	expect_json '.sites[0] | .mean.verdict == "regression" and .p99.verdict == "within rounding"'
}

a_wide_interval_is_inconclusive()
{
	local i

	runs old 6 100000
	for i in 0 1 2 3 4 5; do
		capture "new$i" "irq,pci.c,10,f,$((70000 * (i * i + 1)))"
		capture "fast$i" "irq,pci.c,10,f,$((101000 - 2000 * i * i))"
	done
	run kspan diff old? --vs new? --fail-above 10 --json
	expect_status 5
	expect_json '.inconclusive == 3 and .sites[0].mean.verdict == "inconclusive"'
	run kspan diff old? --vs new?
	expect_status 0
	expect_no_match "$out" 'no change'
	run kspan diff old? --vs fast? --fail-above 10 --figure mean --json
	expect_status 0
	expect_json '.sites[0].mean.verdict == "no regression"'
}

a_tiny_change_is_no_regression()
{
	local i

	for i in 0 1 2 3 4; do
		capture "old$i" irq,a.c,1,f,680
		capture "new$i" irq,a.c,1,f,681
	done
	run kspan diff old? --vs new? --fail-above 0 --json
	expect_status 0
	expect_json '.regressions == 0 and .sites[0].mean.verdict == "no change"'
	run kspan diff old? --vs new? --fail-above 0.1
	expect_status 3
}

one_figure_takes_fewer_runs()
{
	runs old 4 100000
	runs new 4 200000
	run kspan diff old? --vs new? --fail-above 5 --figure p99 --json
	expect_status 3
	expect_json '.tests == 1 and (.sites[0] | has("p99") and (has("mean") | not))'
	run kspan diff old? --vs new? --figure p99 --figure mean --csv
	expect_eq "$(cut -d, -f10 <<<"$out" | xargs)" 'figure mean p99'
}

# Every run has one slow span in 50. The old runs are short, and only a few of them meet one.
unlike_numbers_of_spans_are_shown_and_evened_out()
{
	local i

	for ((i = 0; i < 10; i++)); do
		printf '%s\n' 'site 1 scope drv a a.c 1' "span 1 0 1 task 0 $((1000 + i)) times=5" |
			mkcapture >"old$i"
		printf '%s\n' 'site 1 scope drv a a.c 1' "span 1 0 1 task 0 $((1000 + i)) times=490" \
			'span 1 0 1 task 1000000 90000 times=10' | mkcapture >"new$i"
	done
	run kspan diff old? --vs new[0-8] - --json < <(cat new9)
	expect_json '.regressions == 0 and (.sites[0].p99 | .old_spans == 50 and .new_spans == 5000)'
	expect_eq "$(jq .sites <<<"$out")" "$(kspan diff old? --vs new? --json | jq .sites)"
	expect_match "$(kspan diff old? --vs new?)" '^drv:a +mean .* 50/5000 '
}

sites_are_matched_though_they_move()
{
	capture old down,a.c,10,f,100 twin,a.c,20,g,200 twin,a.c,30,g,300 renamed,a.c,40,h,400 \
		far,a.c,50,i,500 fn,a.c,60,fn,600 more,c.c,10,j,700 more,c.c,25,j,800 gone,a.c,70,k,1
	capture new down,a.c,11,f,100 twin,a.c,30,g,200 twin,a.c,45,g,300 renamed,a.c,48,h2,400 \
		far,b.c,5,i,500 fn2,a.c,60,fn2,600 more,c.c,10,j,1 more,c.c,14,j,700 \
		more,c.c,29,j,800 fresh,a.c,70,k,1
	run kspan diff old new --json
	expect_json '[.sites[] | select(.status == "matched").mean.change_ps] == [0,0,0,0,0,0,0,0]'
	expect_json '[.sites[] | select(.status != "matched") | [.label, .status, .line]] ==
		[["fresh", "new", 70], ["gone", "vanished", 70], ["more", "new", 10]]'
	run kspan diff old new
	expect_match "$out" 'was a.c:10$'
	expect_match "$out" '^drv:gone .* vanished'
}

other_clocks_and_copies_are_noted()
{
	capture old irq,a.c,1,f,1000
	hz=3000000000 capture new irq,a.c,1,f,3000
	cp old copy
	run kspan diff old copy --vs new --json
	expect_json '.sites[0].mean.change_ps == 0'
	expect_match "$err" 'different clocks'
	expect_match "$err" 'copy looks like a copy of old'
	run kspan diff old new
	expect_eq "$(grep -c '^Clock:' <<<"$out")" 2 'lines for two clocks'
}

labels_stay_text()
{
	capture old '=1+\x1b,a.c,1,f,100'
	capture new '=1+\x1b,a.c,1,f,150'
	run kspan diff old new --csv
	expect_eq "$(wc -l <<<"$out")" 4
	expect_match "$out" "^matched,drv,\"?'=1\+.x1b.*,mean,1,1,100000,150000,50000,50.0000,,,,,too few"
	run kspan diff old new
	expect_no_match "$out" $'\e'
}

# refused STATUS REGEX ARGUMENT...
refused()
{
	run kspan diff "${@:3}"
	expect_status "$1"
	expect_match "$err" "$2"
	expect_eq "$(wc -l <<<"$err")" 1
}

bad_input_gets_one_line()
{
	capture a irq,a.c,1,f,100
	capture b irq,a.c,1,f,101 extra,a.c,2,f,1
	capture c
	refused 2 'old from new' a b c
	refused 2 'no capture after' a b --vs
	refused 2 'no capture before' --vs a b
	refused 2 'given twice' a b --vs ./a
	refused 2 'given twice' - - <a
	refused 2 'names the capture' a b -o a
	refused 1 'cannot read missing' a missing
	refused 1 "did you mean 'drv:irq'" a b --select drv:irk
	refused 1 'no site fired on both sides' a b --select drv:extra --fail-above 1
}

check "like runs show no change" like_runs_show_no_change
check "slower runs are a regression" slower_runs_are_a_regression
check "the largest regression is named" the_largest_regression_is_named
check "too few runs are not tested" too_few_runs_are_not_tested
check "a site that seldom fires costs no power" a_site_that_seldom_fires_costs_no_power
check "rounding of a percentile is no regression" rounding_of_a_percentile_is_no_regression
check "a wide interval is inconclusive" a_wide_interval_is_inconclusive
check "a tiny change is no regression" a_tiny_change_is_no_regression
check "one figure takes fewer runs" one_figure_takes_fewer_runs
check "unlike numbers of spans are shown, and evened out" \
	unlike_numbers_of_spans_are_shown_and_evened_out
check "sites are matched though they move" sites_are_matched_though_they_move
check "other clocks and copies are noted" other_clocks_and_copies_are_noted
check "labels stay text" labels_stay_text
check "bad input gets one line" bad_input_gets_one_line
finish
