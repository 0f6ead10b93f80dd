# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for kspan. It works with or without the bash-completion package.
#
# "kspan --complete" says what may come next. A label can hold anything, so no name
# is ever given to eval or to "compgen -W", which would expand it.
#
# The functions share the local variables of _kspan().

# COMP_WORDS is split at colons and keeps its quotes, so this reads the line itself. It sets
# words, those before the cursor's; word, the cursor's; quote, if one is open; and kept, the
# length of the start of word that readline will not replace.
_kspan_split()
{
	local line=${COMP_LINE:0:COMP_POINT} begun='' opened=0 char i

	for ((i = 0; i < ${#line}; i++)); do
		char=${line:i:1}
		if [[ $char == "$quote" ]]; then
			quote=''
		elif [[ $char == \\ && (-z $quote || $quote${line:i+1:1} == \"[\$\`\"\\]) ]]; then
			i=$((i + 1))
			word+=${line:i:1}
		elif [[ -n $quote ]]; then
			word+=$char
		elif [[ $char == [\'\"] ]]; then
			quote=$char opened=${#word}
		elif [[ $char == [[:blank:]] ]]; then
			[[ -z $begun ]] || words+=("$word")
			word='' begun='' kept=0
			continue
		else
			# An @ begins readline's word, where the other breaks come before it.
			[[ $char != @ || $COMP_WORDBREAKS != *@* ]] || kept=${#word}
			word+=$char
			[[ $char == @ || $COMP_WORDBREAKS != *"$char"* ]] || kept=${#word}
		fi
		begun=1
	done
	[[ -z $quote ]] || kept=$opened
}

# Readline drops a first character that is the open quote, and does not close the quote after a
# last one that is. So those are doubled.
_kspan_quote()
{
	case $quote in
	\') sed -E "s/'/'\\\\''/g; s/^'/''/; s/'\$/''/" ;;
	\") sed -E 's/[$`"\\]/\\&/g; s/!/"\\!"/g; s/^"/""/; s/"$/""/' ;;
	*) sed -E 's/[][ !"#$&'\''()*;<>?@\\^`{|}~]/\\&/g' ;;
	esac
}

# _kspan_offer: reads the completions of the cursor's word, one to a line.
_kspan_offer()
{
	local name

	mapfile -t COMPREPLY < <(
		LC_ALL=C sort -u | while IFS= read -r name; do
			[[ -z $name ]] || printf '%s\n' "${name:kept}"
		done | LC_ALL=C _kspan_quote
	)
}

# _kspan_command INDEX: the word of that index begins COMMAND.
_kspan_command()
{
	local i

	if declare -F _command_offset >/dev/null; then
		for ((i = 1; i < COMP_CWORD; i++)); do
			[[ ${COMP_WORDS[i]} != -- ]] || break
		done
		_command_offset $((i + 1))
	elif ((${#words[@]} == $1)) && [[ $word != */* ]]; then
		_kspan_offer < <(compgen -c -- "$word")
	else
		compopt -o default
	fi
}

_kspan()
{
	local word='' quote='' kept=0 kind=files index
	local -a words=()

	COMPREPLY=()
	_kspan_split
	words=("${words[@]/#\~\//$HOME/}")

	if [[ ${words[-1]} != *[\<\>] ]]; then
		{
			read -r kind index
			_kspan_offer
		} < <(timeout -s KILL 3 "${words[0]}" --complete "${words[@]:1}" "$word" </dev/null)
	fi

	# Readline's own completion of files takes over when nothing is offered.
	case $kind in
	prefixes) compopt -o nospace ;;
	files) compopt -o default ;;
	command) _kspan_command $((index + 1)) ;;
	esac
	return 0
} 2>/dev/null

complete -F _kspan kspan
