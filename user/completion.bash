# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for kspan. It works with or without the bash-completion package.
#
# Subcommands, options and names all come from the tool. A label can hold anything, so no name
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

# _kspan_offer LINES: those that go on from the cursor's word. Before each comes $joined.
_kspan_offer()
{
	local name

	mapfile -t COMPREPLY < <(
		while IFS= read -r name; do
			[[ -n $name && $joined$name == "$word"* ]] || continue
			name=$joined$name
			printf '%s\n' "${name:kept}"
		done <<<"$1" | LC_ALL=C _kspan_quote
	)
}

# Readline's own completion of files takes over when nothing is offered.
_kspan_files()
{
	compopt -o default
}

# With a device named, the tool never loads the module.
_kspan_ask()
{
	KSPAN_DEVICE=${KSPAN_DEVICE:-/dev/kspan} timeout -s KILL 3 "$tool" "$@" </dev/null
}

# A line of JSON for each site, of the capture if the subcommand reads one.
_kspan_sites()
{
	if [[ -z $reads_captures ]]; then
		_kspan_ask list --json
	elif [[ -n $capture ]]; then
		_kspan_ask report "$capture" --json
	fi | sed 's/{"id":/\n/g' | sed 1d
}

# _kspan_globs KEY [KEY]: each site's field, or two with a colon between, as a glob that matches
# it. What JSON gives as \uNNNN cannot be typed, and becomes a question mark.
_kspan_globs()
{
	local string='"(([^"\\]|\\.)*)"' pick

	pick="s/.*\"$1\":$string.*/\\1/"
	(($# == 1)) || pick="s/.*\"$1\":$string,\"$2\":$string.*/\\1:\\3/"
	LC_ALL=C sed -E -e "$pick" -e 's/\\\\/\n/g; s/[*?]/\\&/g; s/\\u..../?/g; s/\\"/"/g' \
		-e 's/\n/\\\\/g' | LC_ALL=C sort -u
}

_kspan_selectors()
{
	local sites modules typed=${word#"$joined"}

	sites=$(_kspan_sites)
	modules=$(_kspan_globs module <<<"$sites")
	# Only root can ask the module, but anyone can see which drivers use it.
	[[ -n $sites$reads_captures ]] || modules=$(command ls /sys/module/kspan/holders)

	if [[ $typed != *:* ]]; then
		_kspan_offer "$modules"
		compopt -o nospace
		# A second Tab on a whole name goes on to its labels.
		[[ ${#COMPREPLY[@]} == 1 && $'\n'$modules$'\n' == *$'\n'"$typed"$'\n'* ]] || return
		compopt +o nospace
	fi
	# A log site's label is its format, which is of no use as a name.
	_kspan_offer "$(sed '/^[0-9]*,"kind":"log"/d' <<<"$sites" | _kspan_globs module label)"
}

# The help gives an option's values in prose, but the refusal of a bad one ends in a list.
_kspan_choices()
{
	_kspan_ask "${words[1]}" "$1" '?' --help 2>&1 |
		sed -nE 's/.*; use (--[a-z-]+ )?//; T; s/, | or /\n/gp'
}

# _kspan_value_of OPTION: set value to what the help calls its value, or fail if it takes none.
_kspan_value_of()
{
	local pattern=$'\n'" +(-., )?$1(, --[a-z-]+)? ([][A-Z:]+) "

	[[ $1 == -?* && $1 != *[!a-zA-Z-]* && $help =~ $pattern ]] && value=${BASH_REMATCH[3]}
}

_kspan_value()
{
	case $1:$value in
	--file:*) _kspan_offer "$(_kspan_sites | _kspan_globs file)" ;;
	--func:*) _kspan_offer "$(_kspan_sites | _kspan_globs function)" ;;
	*:SELECTOR) _kspan_selectors ;;
	*:FILE) _kspan_files ;;
	*:KEY | *:NAME) _kspan_offer "$(_kspan_choices "$1")" ;;
	esac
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
		_kspan_offer "$(compgen -c -- "$word")"
	else
		_kspan_files
	fi
}

_kspan_arguments()
{
	local help usage value reads_captures='' capture='' option='' path i

	help=$(_kspan_ask "${words[1]}" --help) || return
	usage=${help%%$'\n'*}
	[[ $usage != *' FILE '* && $usage != *' OLD '* ]] || reads_captures=1

	for ((i = 2; i < ${#words[@]}; i++)); do
		path=${words[i]/#\~\//$HOME/}
		if [[ -n $option ]]; then
			option=''
		elif [[ ${words[i]} == -- ]]; then
			[[ $usage != *COMMAND* ]] || _kspan_command $((i + 1))
			return
		elif _kspan_value_of "${words[i]}"; then
			option=${words[i]}
		elif [[ -z $capture && -f $path ]]; then
			# Only a regular file, since reading a pipe would use it up.
			capture=$path
		fi
	done

	if [[ -n $option ]]; then
		_kspan_value "$option"
	elif [[ $word == --*=* ]] && _kspan_value_of "${word%%=*}"; then
		joined=${word%%=*}=
		_kspan_value "${word%%=*}"
	elif [[ $word == -* ]]; then
		_kspan_offer "$(sed -nE 's/^(  -., | {6})(--[a-z-]+).*/\2/p' <<<"$help")"
	elif [[ ${words[-1]} == *[\<\>] || $usage == *' OLD '* ]]; then
		_kspan_files
	elif [[ -n $reads_captures && -z $capture ]]; then
		_kspan_files
	elif [[ $usage == *SELECTOR* ]]; then
		_kspan_selectors
	fi
}

_kspan()
{
	local word='' quote='' kept=0 joined='' tool
	local -a words=()

	COMPREPLY=()
	_kspan_split
	tool=${words[0]/#\~\//$HOME/}
	if [[ ${#words[@]} == 1 && $word == -* ]]; then
		_kspan_offer $'--help\n--version'
	elif [[ ${#words[@]} == 1 || ${words[*]:1} =~ ^(help|--help|-h)$ ]]; then
		_kspan_offer "$(_kspan_ask --help | sed -nE 's/^  ([a-z]+)  +[A-Z].*/\1/p')"
	else
		_kspan_arguments
	fi
	return 0
} 2>/dev/null

complete -F _kspan kspan
