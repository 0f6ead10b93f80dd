#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion, except for the module's live names, which kernel:completion has.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/tools/keyboard.sh
. "$KSPAN_ROOT/selftests/tools/keyboard.sh"

export KSPAN_DEVICE=$scratch/no-device

# Each begins with a letter of its own, so that one Tab completes it.
# shellcheck disable=SC2016 # None of this is to be expanded, ever.
labels=('a b  c' 'b:c=d@e' "c'd'" 'd"e"' 'e$(touch ran)`touch ran`' 'f;touch ran&' 'g!! #{1,2}~'
	'héllo' 'i[0]<x>|')

make_capture()
{
	local id=10 label

	{
		cat <<-'EOF'
			site 1 scope nvme irq pci.c 10 nvme_irq
			site 2 scope nvme queue host/core.c 20 nvme_queue
			site 4 scope glob x*?\x5cu0041 g.c 1
			site 5 scope glob xyz\x5cu0041 g.c 2
			site 6 scope glob new\x0aline g.c 3
			site 7 scope quote 'x' q.c 1
			site 8 scope bang !x! b.c 1
		EOF
		for label in "${labels[@]}"; do
			echo "site $((id++)) scope odd ${label// /\\x20} odd.c $id"
		done
	} | mkcapture >run.kspan
}

completes_subcommands()
{
	expect_typed "kspan sta${tab}x" kspan stat x
	expect_typed "kspan re$all" kspan record report reset
	expect_typed "kspan help doc$tab" kspan help doctor
	expect_typed "kspan --v$tab" kspan --version
	expect_typed "kspan nonsense --$tab" kspan nonsense --
}

completes_the_options_of_the_subcommand()
{
	expect_typed "kspan doctor -$all" kspan doctor --force --help --json --output
	expect_typed "kspan stat --hist --s$all" \
		kspan stat --hist --sample --slower-than --sort --strict
	expect_typed "kspan list --so$tab" kspan list --so
	expect_typed "kspan report --html --cy$tab" kspan report --html --cy
	expect_typed "kspan report --tree --json --hi$tab" kspan report --tree --json --hist
}

completes_fixed_values()
{
	expect_typed "kspan top --sort $all" \
		kspan top --sort count file max mean min name p50 p90 p99 p999 self total
	expect_typed "kspan stat --by $all" kspan stat --by bytes context cpu task value
	expect_typed "kspan log --log-level $all" kspan log --log-level debug error info off warn
	expect_typed "kspan export --format $all" kspan export --format csv folded jsonl trace
	expect_typed "kspan stat --by=v$tab" kspan stat --by=value
}

completes_files_only_where_they_go()
{
	touch 'my run.kspan'
	expect_typed "kspan report --by cpu m$tab" kspan report --by cpu 'my run.kspan'
	expect_typed "kspan diff m$tab--vs m$tab" kspan diff 'my run.kspan' --vs 'my run.kspan'
	expect_typed "kspan record -o m$tab" kspan record -o 'my run.kspan'
	expect_typed "kspan list --output=m$tab" kspan list '--output=my run.kspan'
	expect_typed "kspan stat m$tab" kspan stat m
	expect_typed "kspan stat -d m$tab" kspan stat -d m
}

completes_the_command()
{
	touch job.fio
	expect_typed "kspan stat -- mkcaptu${tab}j$tab" kspan stat -- mkcapture job.fio
	expect_typed "kspan list -- mkcaptu$tab" kspan list -- mkcaptu
}

works_with_the_bash_completion_package()
{
	local preamble='set +u; . /usr/share/bash-completion/bash_completion; complete -W job fio'

	make_capture
	expect_typed "kspan stat nvme:irq -- fio j$tab" kspan stat nvme:irq -- fio job
	expect_typed "sudo kspan report run.kspan odd:a\\ $tab" \
		sudo kspan report run.kspan 'odd:a b  c'
}

completes_names_from_a_capture()
{
	make_capture
	expect_typed "kspan report run.kspan $all" kspan report run.kspan bang glob nvme odd quote
	expect_typed "kspan report run.kspan n$tab:q$tab" kspan report run.kspan nvme:queue
	expect_typed "kspan export --ab$tab" kspan export --absolute
	expect_typed "kspan export run.kspan n$tab${tab}i$tab" kspan export run.kspan nvme:irq
	expect_typed "kspan diff run.kspan b --select=nvme:i$tab" \
		kspan diff run.kspan b --select=nvme:irq
	expect_typed "kspan report run.kspan --file h$tab--func nvme_i$tab" \
		kspan report run.kspan --file host/core.c --func nvme_irq
	HOME=$PWD expect_typed "kspan report ~/run.kspan n$tab" kspan report "$PWD/run.kspan" nvme
}

quotes_labels_and_runs_none()
{
	local label start keys
	local -a selectors=("${labels[@]/#/odd:}" "quote:'x'" 'bang:!x!')

	make_capture
	for start in odd: "'odd:" '"odd:' "odd:'"; do
		keys=''
		for label in "${labels[@]}"; do
			keys+=$start${label:0:1}$tab
		done
		expect_typed "kspan report run.kspan ${keys}quote:'${tab}bang:\"$tab" \
			kspan report run.kspan "${selectors[@]}"
	done
	expect_typed "kspan report run.kspan odd:b:c=${tab}odd:b:c=d@${tab}odd:e\\\$\\(t$tab" \
		kspan report run.kspan "${selectors[1]}" "${selectors[1]}" "${selectors[4]}"
	expect_eq "$(ls)" run.kspan
}

a_completed_label_selects_only_its_site()
{
	make_capture
	expect_typed "kspan report run.kspan 'glob:x\\${tab}glob:n$tab" \
		kspan report run.kspan 'glob:x\*\?\\u0041' 'glob:new?line'
	run kspan report run.kspan 'glob:x\*\?\\u0041' 'glob:new?line' --json
	expect_json '[.sites[].id] | sort == [4, 6]'
}

is_quiet_with_nothing_to_offer()
{
	echo text >foreign
	expect_typed "kspan stat nvme:$tab" kspan stat nvme:
	expect_typed "kspan report foreign n$tab" kspan report foreign n
	expect_typed "./missing/kspan st$tab" ./missing/kspan st
}

leaves_a_pipe_unread()
{
	local line

	mkfifo pipe
	exec 3<>pipe
	echo untouched >&3
	expect_typed "kspan report pipe n$tab" kspan report pipe n
	echo next >&3
	read -r line <&3
	expect_eq "$line" untouched
}

check "Tab completes subcommands" completes_subcommands
check "Tab completes the options of the subcommand" completes_the_options_of_the_subcommand
check "Tab completes fixed values" completes_fixed_values
check "Tab completes files only where they go" completes_files_only_where_they_go
check "Tab completes the command after --" completes_the_command
check "Tab works with the bash-completion package" works_with_the_bash_completion_package
check "Tab completes names from a capture" completes_names_from_a_capture
check "Tab quotes labels, and runs none" quotes_labels_and_runs_none
check "a completed label selects only its site" a_completed_label_selects_only_its_site
check "Tab is quiet with nothing to offer" is_quiet_with_nothing_to_offer
check "Tab leaves a pipe unread" leaves_a_pipe_unread
finish
