#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the manual says about the tests.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

each_promise_names_tests_that_exist()
{
	local page=$KSPAN_ROOT/Documentation/limits.rst
	local -a names

	mapfile -t names < <(grep -oE '(unit|cli|kernel):[a-z_]+' "$page" | sort -u)
	"$KSPAN_ROOT/selftests/run" --list "${names[@]}" >programs
	expect_eq "$(wc -l <programs)" "${#names[@]}"
	expect_eq "$(awk -v RS= '/\n\t/ && !/``(unit|cli|kernel):/' "$page")" '' "promises with no test"
}

check "each promise names tests that exist" each_promise_names_tests_that_exist
finish
