#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A capture gives the same results here as on the machine that made it.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

vm=$KSPAN_ROOT/selftests/vm

results_are_the_same()
{
	"$vm/build" "$1" selftests/modules >/dev/null
	cat >views <<-'END'
		kspan report run.kspan --hist
		kspan report run.kspan --json
		kspan report run.kspan --log
		kspan report run.kspan --log --json
		kspan report run.kspan --tree
		kspan report run.kspan --slowest 5
		kspan report run.kspan --by value
		kspan export run.kspan --format folded
	END
	cat >load <<-'END'
		for command in 'between 5000000000 3' 'between 1100 500' 'valued 18364758544493064720' \
			'empty 1000' 'lines 4096' 'contexts 200' 'recurse 5' hostile; do
			echo "$command" >/dev/kspan_test
		done
	END
	# shellcheck disable=SC2016 # For the guest.
	"$vm/run" --kernel "$1" --share . -- bash -ec '
		insmod "$KSPAN/selftests/modules/kspan_test.ko"
		kspan record --strict -o run.kspan kspan_test -- sh -e load
		sh -e views >there'
	sh -e views >here
	diff there here
	run kspan report run.kspan --json kspan_test:between
	expect_json '.sites[0] | .count == 503'
	expect_match "$(<here)" 0xfedcba9876543210
}

for kernel in ${KSPAN_KERNELS:-6.12}; do
	check "a capture made on ${kernel##*/} gives the same results" results_are_the_same "$kernel"
done
finish
