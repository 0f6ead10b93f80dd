#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What people really type, and where they type it, on captures.
# kernel/typing_test.sh has the same for a live module.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

export KSPAN_DEVICE=$scratch/no-device
unset COLUMNS

# Each is 1.5 ms. The last two have the micro sign and the Greek letter.
spellings=(1.5ms '1.5 ms' 1.5MS 1500us $'1500\xc2\xb5s' $'1500 \xce\xbcs')
label=$'DMA: "tx" it\'s caf\xc3\xa9, 50%'

sample_script()
{
	cat <<-'EOF'
		why
		site 1 scope my_driver DMA:\x20"tx"\x20it's\x20caf\xc3\xa9,\x2050% my\x20dir/a.c 10 dma
		site 2 scope my_driver a\b a.c 20 slash
		site 3 scope other a_label_that_is_wider_than_a_narrow_terminal b.c 30 wide
		span 2 0 7 task 1499000 999
		span 2 0 7 task 1500000 0
		span 2 0 7 task 1500000 1
	EOF
	echo "span 3 0 7 task 2000100 1234"
	echo "span 1 0 7 task 2000000 $1"
}

old=$scratch/old.kspan new=$scratch/new.kspan
sample_script 2500 | mkcapture >"$old"
sample_script 3750 | mkcapture >"$new"

# Each is a command that prints, less its files.
texts=(report 'report --hist' 'report --by cpu' 'report --tree' 'report --slowest 50' diff)
views=("${texts[@]}" 'report --log' 'report --json' 'report --csv' 'report --html'
	'report --log --json' 'diff --json' 'diff --csv' 'export --format '{trace,folded,csv,jsonl})

# view VIEW OLD NEW [ARGUMENT...]: set $words to its command line.
view()
{
	read -ra words <<<"kspan $1"
	[[ $1 != diff* ]] || words+=("$2")
	words+=("${@:3}")
}

# finds SELECTOR IDS
finds()
{
	run kspan report "$old" "$1" --json
	expect_status 0
	expect_json "[.sites[].id] | sort == $2"
}

# One span ends at 1.5 ms exactly, and one a nanosecond to each side.
durations_agree()
{
	local time

	for time in "${spellings[@]}"; do
		run kspan report "$old" --from "$time" --to="$time" --json
		expect_status 0
		expect_json '[.sites[].count] | add == 1'
	done
}

a_unit_may_be_a_word_of_its_own()
{
	local option

	run kspan report "$old" --from 1.5 ms my_driver --to=1500 US --json
	expect_status 0
	expect_json '[.sites[].count] == [1, 0]'
	for option in -d -i --slower-than; do
		run kspan stat --by task "$option" 1.5 ms
		expect_match "$err" 'no-device is missing'
	done
	run kspan stat -d 10 my_driver
	expect_status 2
	expect_match "$err" "bad --duration '10': no unit"
	run kspan stat -i 10 us
	expect_match "$err" "interval '10 us' is too short"
}

a_module_goes_by_the_name_of_its_file()
{
	local name

	for name in my-driver my_driver.ko my-driver.ko 'my_driver\.ko' 'my-*.ko'; do
		finds "$name" '[1, 2]'
		finds "$name:DMA*" '[1]'
	done
	run kspan diff "$old" "$new" --select my-driver.ko --csv
	expect_eq "$(grep -c my_driver <<<"$out") $(grep -c wider <<<"$out")" \
		"$(kspan diff "$old" "$new" --csv | grep -c my_driver) 0"
	expect_eq "$(kspan export "$old" my-driver.ko --format csv | wc -l)" 5
}

a_label_is_selected_as_it_is_written()
{
	finds "my_driver:$label" '[1]'
	# shellcheck disable=SC2016 # It is jq's variable.
	expect_json '.sites[0].label == $text' --arg text "$label"
	finds '*:*caf?, 50%' '[1]'
	finds 'my_driver:a\\b' '[2]'
	run kspan report "$old" --file 'my dir/a.c:10'
	expect_match "$out" "$label"
}

a_suggestion_can_be_pasted()
{
	local slip

	for slip in "my_drivr:$label|[1]" 'my_driver:a\b|[2]'; do
		run kspan report "$old" "${slip%|*}"
		expect_status 1
		[[ $err =~ did\ you\ mean\ \'([^\']*)\'\?$ ]] || fail "no single suggestion"
		finds "${BASH_REMATCH[1]}" "${slip#*|}"
	done
}

paths_may_hold_spaces()
{
	local name

	mkdir 'my runs'
	cp "$old" 'my runs/old one'
	cp "$new" 'my runs/new one'
	for name in "${views[@]}"; do
		view "$name" 'my runs/old one' 'my runs/new one'
		"${words[@]}" -o 'my runs/the result'
		"${words[@]}" >piped
		cmp piped 'my runs/the result'
	done
	TMPDIR="$PWD/my runs" kspan export - --format folded < <(cat "$new") >stacks
	kspan export "$new" --format folded | cmp - stacks
}

a_decimal_comma_changes_nothing()
{
	local -a german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
	local name

	localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
	expect_eq "$("${german[@]}" printf %.1f 1)" 1,0 "the locale's own number"
	for name in "${views[@]}"; do
		view "$name" "$old" "$new"
		[[ $name == diff* ]] || words+=(--from 1.5ms)
		LC_ALL=C "${words[@]}" >plain
		"${german[@]}" "${words[@]}" | cmp - plain
	done
	run "${german[@]}" kspan diff "$old" "$new" --fail-above 2.5
	expect_match "$err" 'too few runs'
	run "${german[@]}" kspan report "$old" --from 1,5ms
	expect_status 2
	expect_match "$err" 'write decimals with a point'
}

# Each output is more than a pipe holds, so kspan is still writing when head leaves.
head_ends_every_command_quietly()
{
	local name id side

	for side in 1 2; do
		{
			echo why
			for id in {1..1200}; do
				printf 'site %d scope drv %0100d a.c %d\n' "$id" "$id" "$id"
				echo "span $id 0 7 task ${id}000 ${side}00"
			done
		} | mkcapture >"$side"
	done
	for name in "${views[@]}"; do
		view "${name/50/1000}" 1 2
		run bash -c '"$@" | head -c 1; exit "${PIPESTATUS[0]}"' bash "${words[@]}"
		expect_status 0
		expect_eq "${#out}$err" 1 "$name"
	done
}

# on_terminal COLUMNS: run $words there.
on_terminal()
{
	run env SHELL="$BASH" TERM=xterm-256color \
		script -qec "stty cols $1 -onlcr; ${words[*]@Q}" /dev/null
	expect_status 0
}

a_narrow_terminal_gets_lines_that_fit()
{
	local name

	for name in "${texts[@]}"; do
		view "$name" "$old" "$new"
		on_terminal 40
		expect_match "$out" '[0-9]( us|%)'
		expect_range "$(LC_ALL=C.UTF-8 wc -L <<<"$out")" 20 40 "the widest line of $name"
		on_terminal 1
	done
}

there_is_no_colour_to_turn_off()
{
	local name

	for name in "${texts[@]}" 'report --log'; do
		view "$name" "$old" "$new"
		NO_COLOR=1 on_terminal 100
		expect_match "$out" '[0-9] us'
		expect_no_match "$out" $'\e'
	done
}

a_terminal_gets_one_line_for_quiet_sites()
{
	printf '%s\n' 'site '{1,2,3}' scope drv quiet a.c 1' 'site 4 scope drv busy a.c 2' \
		'span 4 0 7 task 1 1' | mkcapture >run.kspan
	words=(kspan report run.kspan)
	on_terminal 100
	expect_no_match "$out" quiet
	expect_match "$out" '^Not shown: 3 sites that never fired; add --all'
	expect_eq "$("${words[@]}" | grep -c quiet)" 3 'rows in a pipe'
	words+=(--all)
	on_terminal 100
	expect_eq "$(grep -c quiet <<<"$out")" 3
}

check "every spelling of a duration agrees" durations_agree
check "a unit may be a word of its own" a_unit_may_be_a_word_of_its_own
check "a module goes by the name of its file" a_module_goes_by_the_name_of_its_file
check "a label is selected as it is written" a_label_is_selected_as_it_is_written
check "a suggestion can be pasted" a_suggestion_can_be_pasted
check "paths may hold spaces" paths_may_hold_spaces
check "a locale with a decimal comma changes nothing" a_decimal_comma_changes_nothing
check "head ends every command quietly" head_ends_every_command_quietly
check "a narrow terminal gets lines that fit" a_narrow_terminal_gets_lines_that_fit
check "NO_COLOR gets no escape sequence" there_is_no_colour_to_turn_off
check "a terminal gets one line for sites that never fired" a_terminal_gets_one_line_for_quiet_sites
finish
