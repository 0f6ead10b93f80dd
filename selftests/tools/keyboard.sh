# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Typing at an interactive bash that has kspan's completion, so that readline does the quoting
# and splitting that it does for a user. It needs selftests/lib.sh.

# shellcheck disable=SC2034 # For the tests.
tab=$'\t' all=$'\e*'	# the second inserts every completion

# expect_typed KEYS WORD...: once KEYS are typed, the line is these words, and nothing has
# complained. $preamble is run first.
expect_typed()
{
	# Completion gives up on a slow tool, and a busy emulator makes any tool slow.
	# shellcheck disable=SC2016 # For the inner shell.
	local patience='timeout() { command timeout "$1" "$2" 600 "${@:4}"; }'
	local keys=$1 line

	shift
	# Ctrl-A puts a printf before the line, so that it is parsed but not run.
	printf '%s\n' "PS1='' PS2=''; set -u; $patience; ${preamble-}" \
		". '$KSPAN_ROOT/user/completion.bash'" \
		"$keys"$'\001'"printf '[%s]' " >"${scratch:?}/keys"
	line=$(INPUTRC=/dev/null HISTFILE='' TERM=dumb setsid -w bash --norc -i <"$scratch/keys" \
		2>"$scratch/screen") || true
	expect_eq "$line" "$(printf '[%s]' "$@")" "after ${keys@Q}"
	expect_no_match "$(sed '1,/completion\.bash/d' "$scratch/screen")" \
		'(bash|kspan|ls|sed|timeout): '
}
