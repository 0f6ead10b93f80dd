#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A span that crosses a sleep is invalid, and those on either side of it are not.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

vm=$KSPAN_ROOT/selftests/vm

# On each clock the guest suspends twice: to RAM, and to idle.
only_what_crosses_a_suspend_is_invalid()
{
	"$vm/build" "$1" selftests/modules >/dev/null
	mkfifo monitor.in
	touch monitor.out
	# An alarm that the guest set could ring before it was asleep.
	while echo system_wakeup && [[ ! -e over && -d $PWD ]]; do
		sleep 1
	done 1<>monitor.in &
	run "$vm/run" --kernel "$1" --no-load --cpus 1 --timeout 200 \
		--qemu -monitor --qemu "pipe:$PWD/monitor" --qemu -serial --qemu "file:$PWD/results" \
		-- "$KSPAN_ROOT/selftests/tools/suspend-in-guest"
	touch over
	wait
	# The rig names a kernel's warning in preference to this.
	expect_match "$err" 'run: the guest stopped before the command was over'

	run cat results
	expect_json 'map(numbers) == [3, 3]' --slurp
	run jq objects results
	expect_json 'map(.clock.source) == ["cycles", "raw"] and
		all(any(.clock.flags[]; . == "suspended"))' --slurp
	run jq -c 'objects | .sites | map({(.label): [.count, .invalid]}) | add' results
	expect_json 'unique ==
		[{scope: [3, 2], timer: [3, 2], between: [3, 2], suspend: [2, 0], resume: [2, 0]}]' --slurp
}

for kernel in ${KSPAN_KERNELS:-6.12}; do
	# Only the x86-64 machine can be woken.
	[[ $kernel != *@* ]] || continue
	check "only what crosses a sleep is invalid, on ${kernel##*/}" \
		only_what_crosses_a_suspend_is_invalid "$kernel"
done
finish
