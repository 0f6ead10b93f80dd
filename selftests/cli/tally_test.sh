#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Nothing that goes wrong in a test may be counted as a success.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# program VERDICT DIRECTIVE LINE...: what kselftest prints for one program.
program()
{
	echo "1..1"
	echo "# selftests: unit: a_test"
	printf '# %s\n' "${@:3}"
	[[ -z $1 ]] || echo "$1 1 selftests: unit: a_test${2:+ # $2}"
}

# counts PASSED FAILED SKIPPED TAP
counts()
{
	printf '%s\n' 'lab* it may' 'other why' >skips
	run "$KSPAN_ROOT/selftests/tally" label skips <<<"$4"
	expect_eq "${out##*$'\n'}" "label: $1 passed, $2 failed, $3 skipped"
	expect_status $(($2 > 0))
}

good=$(program ok '' 1..2 'ok 1 a' '# not ok 7 a remark' 'ok 2 b')

check "cases are counted, not programs" counts 4 0 0 "$good"$'\n'"$good"
check "a failed case is counted once" counts 1 1 0 \
	"$(program 'not ok' exit=1 1..2 'ok 1 a' 'not ok 2 b')"
check "a failed case is not excused by status 0" counts 0 1 0 \
	"$(program ok '' 1..1 'not ok 1 a')"
check "a time-out fails" counts 1 1 0 "$(program 'not ok' 'TIMEOUT 9 seconds' 1..2 'ok 1 a')"
check "a crash after the last case fails" counts 1 1 0 \
	"$(program 'not ok' exit=139 1..1 'ok 1 a')"
check "a short plan fails" counts 1 1 0 "$(program ok '' 1..2 'ok 1 a')"
check "a missing plan fails" counts 1 1 0 "$(program ok '' 'ok 1 a')"
check "a program with no cases fails" counts 0 1 0 "$(program ok '' 1..0)"
check "a program that never ends fails" counts 1 1 0 "$(program '' '' 1..1 'ok 1 a')"
check "a program that never starts fails" counts 2 1 0 "$good"$'\n1..1'
check "a failed guest fails" counts 2 1 0 "$good"$'\nBail out! the kernel warned'
check "an unexpected skip fails" counts 0 1 0 "$(program ok '' 1..1 'ok 1 a # SKIP why')"
check "a skipped program fails" counts 0 1 0 "$(program ok SKIP '1..0 # SKIP why')"
check "an expected skip is a skip" counts 1 0 1 \
	"$(program ok '' 1..2 'ok 1 a' 'ok 2 b # SKIP it may')"
check "running nothing fails" counts 0 1 0 ''
finish
