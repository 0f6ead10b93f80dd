# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP for tests written in bash. A test sources this file, then:
#
#	prints_its_version()
#	{
#		run kspan --version
#		expect_status 0
#		expect_match "$out" '^kspan [0-9]'
#	}
#
#	check "prints its version" prints_its_version
#	finish
#
# A case runs in a subshell under "set -e", in an empty directory of its own,
# so it ends at the first command or expectation that fails. Its output is
# shown only then. $scratch is a directory that all the cases share.

KSPAN_ROOT=${KSPAN_ROOT:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT

# kselftest runs us under stdbuf, which would hide a missing flush in kspan.
[[ -z ${_STDBUF_O-} ]] || unset LD_PRELOAD _STDBUF_O

tap_count=0
tap_failures=0
out='' err='' status=0

echo "TAP version 13"

# check NAME COMMAND...: one case. Never call it under "if", "&&" or "||",
# where bash ignores "set -e".
check()
{
	local name=$1 dir result
	shift

	tap_count=$((tap_count + 1))
	dir=$scratch/case$tap_count
	mkdir "$dir"
	(
		set -eE
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
		cd "$dir"
		"$@"
	) >"$dir.log" 2>&1 </dev/null
	result=$?

	if [[ -e $dir.skip ]]; then
		echo "ok $tap_count $name # SKIP $(<"$dir.skip")"
	elif ((result == 0)); then
		echo "ok $tap_count $name"
	else
		awk '{ print "# " $0 }' "$dir.log"
		echo "not ok $tap_count $name"
		tap_failures=$((tap_failures + 1))
	fi
}

# The plan comes last, so that a test which dies half way has none.
finish()
{
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}

# skip REASON: end the case. This counts as a failure unless the reason is
# listed in selftests/expected-skips.
skip()
{
	echo "$*" >"$scratch/case$tap_count.skip"
	exit 0
}

# fail MESSAGE: end the case, naming the test's line and the last "run".
fail()
{
	local frame=1

	while [[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" ]]; do
		frame=$((frame + 1))
	done
	{
		echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: $*"
		if [[ -n ${tap_last_run-} ]]; then
			echo "last run (status $status): $tap_last_run"
			[[ -z $out ]] || sed -n '1,40s/^/stdout: /p' <<<"$out"
			[[ -z $err ]] || sed -n '1,40s/^/stderr: /p' <<<"$err"
		fi
	} >&2
	exit 1
}

# run COMMAND...: set $out, $err and $status. It never fails by itself.
run()
{
	local file=$scratch/run$BASHPID

	tap_last_run=$*
	status=0
	"$@" >"$file.out" 2>"$file.err" || status=$?
	out=$(<"$file.out")
	err=$(<"$file.err")
}

# expect_status STATUS: that of the last "run".
expect_status()
{
	((status == $1)) || fail "expected status $1, got $status"
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq()
{
	[[ $1 == "$2" ]] || fail "${3:+$3: }expected '$2', got '$1'"
}

# expect_range ACTUAL LOW HIGH [WHAT]: integers, with both ends included.
expect_range()
{
	if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
		fail "${4:+$4: }expected $2 to $3, got '$1'"
	fi
}

# expect_match TEXT REGEX: some line of TEXT matches, as for "grep -E".
expect_match()
{
	grep -Eq -- "$2" <<<"$1" || fail "no line matches /$2/ in: $1"
}

# expect_no_match TEXT REGEX
expect_no_match()
{
	! grep -Eq -- "$2" <<<"$1" || fail "a line matches /$2/ in: $1"
}

# expect_json FILTER [JQ_OPTION...]: FILTER is true of the last "run"'s output.
expect_json()
{
	# jq 1.6 finds anything true of no input.
	[[ -n $out ]] || fail "there is no output for: $1"
	jq -e "${@:2}" "$1" <<<"$out" >/dev/null || fail "not true: $1"
}
