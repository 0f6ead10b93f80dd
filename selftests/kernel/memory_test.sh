#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What sites take, when they give it back, and what becomes of those over the limit.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

limit=/sys/module/kspan/parameters/memory_mb
many=$KSPAN/selftests/bench/kspan_many.ko
cpus=$(($(sed 's/.*-//' /sys/devices/system/cpu/possible) + 1))
mib=$((1 << 20))

percpu_kib()
{
	awk '$1 == "Percpu:" { print $2 }' /proc/meminfo
}

used_bytes()
{
	local line

	read -r line _ <"$debugfs/memory"
	echo "${line#bytes=}"
}

# many_in STATE: how many of kspan_many's sites.
many_in()
{
	grep -c "module=kspan_many .*state=$1" "$debugfs/sites" || true
}

# percpu_falls_to KIB. The kernel frees empty per-CPU pages from a work item.
percpu_falls_to()
{
	local tries

	for ((tries = 200; tries > 0 && $(percpu_kib) > $1; tries--)); do
		sleep 0.05
	done
	expect_range "$(percpu_kib)" 0 "$1" "Percpu, in KiB"
}

the_limit_is_a_quarter_of_ram_and_is_checked()
{
	local ram_kib bad

	reload clock=auto
	read -r _ ram_kib _ </proc/meminfo
	expect_eq "$(<"$debugfs/memory")" "bytes=0 limit_bytes=$((ram_kib / 4096 << 20))"
	echo 5000 >"$limit"
	for bad in 0 -1 1G 4294967296; do
		run tee "$limit" <<<"$bad"
		expect_status 1
	done
	expect_match "$(dmesg)" "kspan: memory_mb cannot be '1G'; give a whole number of MiB"
	expect_eq "$(<"$debugfs/memory")" "bytes=0 limit_bytes=$((5000 * mib))"
}

only_a_site_that_has_been_on_takes_per_cpu_memory()
{
	reload
	percpu_kib >"$scratch/before"
	insmod "$many"
	expect_range "$(percpu_kib)" 0 $(($(<"$scratch/before") + 64 * cpus))
	expect_eq "$(used_bytes)" 0
	kspan enable kspan_many
	expect_range $(($(percpu_kib) - $(<"$scratch/before"))) $((10000 * cpus)) $((12000 * cpus)) \
		"KiB for 1000 sites"
	expect_range $(($(used_bytes) / 1024)) $((10000 * cpus)) $((12000 * cpus)) "KiB in the account"
}

# This goes on from the case before.
reset_gives_memory_back_once_a_site_is_off()
{
	local used

	used=$(used_bytes)
	expect_range "$used" "$mib" $((1000 * mib))
	kspan reset kspan_many
	expect_eq "$(used_bytes)" "$used" "while they are on"
	kspan disable kspan_many
	expect_eq "$(used_bytes)" "$used" "before the reset"
	kspan reset 'kspan_many:site00*'
	expect_eq "$(used_bytes)" $((used * 9 / 10)) "with a tenth reset"
	kspan reset
	expect_eq "$(used_bytes)" 0
	# The kernel keeps a few empty pages in hand.
	percpu_falls_to $(($(<"$scratch/before") + 500 * cpus))
}

a_driver_over_the_limit_loads_and_the_rest_count()
{
	local on

	reload memory_mb=1 enable=kspan_many
	insmod "$many"
	on=$(many_in on)
	expect_range "$on" $((mib / 12000 / cpus)) $((mib / 10000 / cpus)) "sites in 1 MiB"
	expect_eq "$(many_in refused)" $((1000 - on))
	expect_match "$(dmesg)" "kspan: refused $((1000 - on)) sites, over the limit memory_mb=1; raise"

	run kspan show kspan_many
	expect_status 0
	expect_match "$err" "$((1000 - on)) of the sites were refused .* 1.0 MiB in use and a limit of 1 MiB"
	expect_eq "$(grep -c 'module=kspan_many .* count=1 ' "$debugfs/stats")" "$on"
	run kspan list kspan_many
	expect_match "$err" "raise $limit"
	expect_eq "$(grep -cw refused <<<"$out")" $((1000 - on))

	rmmod kspan_many
	run kspan show
	expect_no_match "$err" refused
	kspan reset
	expect_eq "$(used_bytes)" 0
}

enable_fails_for_its_own_sites_until_the_limit_is_raised()
{
	reload memory_mb=1 enable=kspan_test:empty
	insmod "$many"
	run kspan enable 'kspan_many:site00*' 'kspan_many:site01*'
	expect_status 1
	expect_match "$err" "$((200 - $(many_in on))) of the sites were refused .* raise $limit"
	expect_range "$(used_bytes)" $((mib - 12000 * cpus)) "$mib"
	kspan enable kspan_test:empty

	echo $((3 * cpus)) >"$limit"
	run kspan enable 'kspan_many:site00*'
	expect_status 0
	expect_eq "$err" ''
	expect_eq "$(many_in on) $(many_in refused)" '200 0'
}

a_run_is_told_of_refusals_and_counts_the_rest()
{
	reload memory_mb=1 enable=kspan_test:empty
	insmod "$many"
	run tee "$debugfs/control" <<<'enable kspan_many'
	expect_status 1
	kspan disable kspan_many
	expect_eq "$(many_in refused)" 0

	# Sites that are off hold all the memory.
	run kspan stat --json kspan_test:empty kspan_test:between -- "${firing[@]}" 'empty 7' 'between 5'
	expect_status 0
	expect_match "$err" "1 of the sites was refused .* 'kspan reset' those that are off"
	expect_json '.sites | map({(.label): .count}) | add == {empty: 7, between: 0}'
	expect_no_match "$(<"$debugfs/sites")" state=refused

	kspan reset kspan_many
	run kspan stat --json kspan_test:between -- "${firing[@]}" 'between 5'
	expect_no_match "$err" refused
	expect_json '.sites[0].count == 1'
}

a_site_is_refused_until_the_run_that_missed_it_ends()
{
	local refused

	reload memory_mb=1 enable=kspan_many
	insmod "$many"
	refused=$(many_in refused)
	expect_range "$refused" 900 999
	run kspan stat -o /dev/null kspan_many -- sh -c "
		echo $((20 * cpus)) >$limit && kspan enable kspan_many &&
		grep -c state=refused $debugfs/sites && kspan list kspan_many | grep -cw refused"
	expect_eq "$out" "$refused"$'\n'"$refused" "in debugfs, and in the tool"
	expect_eq "$(many_in on)" 1000
}

# A request for adjacent pages that may wait for them is what makes the kernel compact memory.
the_stream_asks_for_no_adjacent_pages()
{
	local events=/sys/kernel/tracing direct_reclaim

	reload
	echo 'comm == "kspan" && order > 3' >"$events/events/kmem/mm_page_alloc/filter"
	echo 1 >"$events/events/kmem/mm_page_alloc/enable"
	echo >"$events/trace"
	kspan log kspan_test -- true
	echo 0 >"$events/events/kmem/mm_page_alloc/enable"
	direct_reclaim=$(grep -E 'gfp_flags=.*(GFP_KERNEL|DIRECT_RECLAIM|GFP_RECLAIM\b)' "$events/trace" || true)
	expect_eq "$direct_reclaim" ''
	expect_match "$(<"$events/trace")" '^# tracer'
}

check_with_debugfs "the limit is a quarter of RAM, and is checked" the_limit_is_a_quarter_of_ram_and_is_checked
check_with_debugfs "only a site that has been on takes per-CPU memory" \
	only_a_site_that_has_been_on_takes_per_cpu_memory
check_with_debugfs "reset gives memory back once a site is off" reset_gives_memory_back_once_a_site_is_off
check_with_debugfs "a driver over the limit loads, and the rest count" \
	a_driver_over_the_limit_loads_and_the_rest_count
check_with_debugfs "enable fails for its own sites until the limit is raised" \
	enable_fails_for_its_own_sites_until_the_limit_is_raised
check_with_debugfs "a run is told of refusals, and counts the rest" a_run_is_told_of_refusals_and_counts_the_rest
check_with_debugfs "a site is refused until the run that missed it ends" \
	a_site_is_refused_until_the_run_that_missed_it_ends
check "opening the stream asks for no adjacent pages" the_stream_asks_for_no_adjacent_pages
finish
