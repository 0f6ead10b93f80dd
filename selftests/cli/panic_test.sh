#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the flight recorder prints as a guest's kernel dies.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

vm=$KSPAN_ROOT/selftests/vm

# last_words KERNEL HOW WHO
last_words()
{
	local built said

	built=$("$vm/build" "$1" selftests/modules)
	run "$vm/run" --kernel "$1" --no-tool --param flight_kb=16 --param enable=kspan_doomed -- \
		insmod "$built/selftests/modules/kspan_doomed.ko" "how=$2"
	expect_status 125
	expect_match "$err" 'Kernel panic'
	expect_no_match "$err" 'WARNING:|sleeping function|recursive'
	said=$(sed -nE 's/^\[[ 0-9.TC]*\] *(\[[ 0-9TC]*\] *)?kspan: //p' <<<"$err" | grep -v taints)
	expect_eq "$(head -n 1 <<<"$said")" 'flight recorder: the last 32 records, by how long ago each ended'
	expect_eq "$(grep -cE "^-0\.[0-9]{9} cpu[0-9] $3 kspan_doomed:earlier " <<<"$said")" 30
	expect_match "$(sed -n 32p <<<"$said")" "$3 "'kspan_doomed:warn \(kspan_doomed.c:[0-9]+\) about to\\x0ago$'
	expect_match "$(sed -n 33p <<<"$said")" "$3 "'kspan_doomed:last \(kspan_doomed.c:[0-9]+\) took [0-9]+ ns$'
	expect_match "$(sed -n 35p <<<"$said")" 'kspan_doomed:request .* is pending, key 42 dev=sdb$'
	sed -n '2,33s/ .*//p' <<<"$said" | sort -C -g || fail "the records are out of order"
	# The panic that follows an oops does not print them again.
	expect_eq "$(grep -c kspan_doomed:last <<<"$said")" 1
}

kernels=${KSPAN_KERNELS:-newest}
for kernel in $kernels; do
	[[ $kernel != *@* ]] || continue
	check "a panic in an interrupt has the last span, on ${kernel##*/}" \
		last_words "$kernel" interrupt hardirq
	[[ $kernel == "${kernels%% *}" ]] || continue
	check "so has one in a task" last_words "$kernel" task 'insmod/[0-9]+'
	check "so has an oops" last_words "$kernel" oops 'insmod/[0-9]+'
done
finish
