#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Types the commands of Documentation/tutorial.rst, and checks what the page says of them.
# Its guests count instructions, so a busy machine can lengthen a sleep and nothing else.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Prints the page's commands as a script, in which each begins by printing "@@ N". A guest's
# are the input of the command before them. Command N goes to typed/N, its output to shown/N.
extract()
{
	mkdir typed shown
	awk '
	function type(text) {
		print text
		print text >("typed/" n)
		continued = text ~ /\\$/
	}

	function end_command(next_prompt) {
		if (n && prompt == "$")
			print next_prompt == "#" ? "} <<\047GUEST\047\nset -e; exec 2>&1" : "}"
		else if (n && next_prompt != "#")
			print "GUEST"
		prompt = next_prompt
	}

	continued { type($0); next }
	/^  [$#] / {
		end_command($1)
		printf "echo @@ %d\n%s", ++n, prompt == "$" ? "{\n" : ""
		printf "" >("shown/" n)
		type(substr($0, 5))
		is_output = 1
		next
	}
	/^[^ ]/ { is_output = 0 }
	/^  / && is_output { print >("shown/" n) }
	END { end_command("$") }' "$KSPAN_ROOT/Documentation/tutorial.rst"
}

the_commands_make_a_script()
{
	cd "$scratch"
	extract >script
	bash -n script
	expect_eq "$(grep -c '^GUEST$' script)" 5 guests
}

every_command_succeeds()
{
	local last

	cd "$scratch"
	mkdir printed work
	env -C "$KSPAN_ROOT" TMPDIR="$scratch/work" bash -e "$scratch/script" &>transcript ||
		status=$?
	last=$(awk '/^@@ [0-9]+$/ { n = $2; printf "" >("printed/" n); next }
		{ print >("printed/" n) } END { print n }' transcript)
	((status == 0)) || fail "status $status from: $(cat "typed/$last" "printed/$last")"
}

# printed_by TEXT: the output of the first command that has TEXT in it.
printed_by()
{
	local file

	file=$(grep -lF -- "$1" "$scratch"/typed/* | sort -V | head -n 1)
	cat "$scratch/printed/${file##*/}"
}

# Figures vary, and with them their units and a verdict on next to no change.
words()
{
	grep -oE '\b[A-Za-z][A-Za-z0-9_]+' "$1" | grep -vxE '[pnum]s|within|rounding' | sort -u
}

the_page_shows_no_word_that_is_not_printed()
{
	local file

	cd "$scratch"
	expect_match "$(cat shown/*)" COUNT
	for file in shown/*; do
		expect_eq "$(comm -23 <(words "$file") <(words "printed/${file#*/}") | xargs)" '' \
			"not printed by '$(<"typed/${file#*/}")'"
	done
}

spans_equal_the_packets()
{
	local text

	text=$(printed_by 'kspan stat e1000')
	expect_match "$text" '^500 packets transmitted, 500 packets received'
	expect_match "$text" '^e1000 +e1000_xmit_frame +1000 '
	expect_match "$text" '^e1000 +e1000_receive_skb +1000 '
}

replies_are_sent_from_inside_the_poll()
{
	local text

	text=$(printed_by --tree)
	expect_match "$text" '^e1000_xmit_frame +500 .* task '
	text=$(sed -n '/^e1000_clean /,/^e1000_/p' <<<"$text")
	expect_match "$text" '^  e1000_xmit_frame +500 .* softirq '
	expect_match "$text" '^    e1000_receive_skb +1000 '
}

spans_equal_the_writes()
{
	local capture captures=("$scratch"/work/*/{old,new}?.kspan)

	expect_eq "${#captures[@]}" 12 captures
	for capture in "${captures[@]}"; do
		run kspan report "$capture" --json
		expect_json '[.sites[].count] == [1000, 1000, 1000]'
	done
}

stat_shows_the_tail()
{
	local text

	text=$(printed_by --hist)
	expect_match "$text" '^null_blk +null_queue_rq +1000 .* us +[0-9.]+ ms +[0-9.]+ m?s +main.c'
	# Besides the 20 that slept, a write may have given way to another task.
	expect_range "$(awk '$3 == ".." && $2 ~ /^m?s$/ { n += $6 } END { print n }' <<<"$text")" \
		20 25 'writes that took milliseconds'
}

diff_names_the_site()
{
	expect_match "$(printed_by 'kspan diff')" '^Largest regression: null_blk:null_insert_page, p99'
	run kspan diff "$scratch"/work/*/old?.kspan --vs "$scratch"/work/*/new?.kspan --json \
		--fail-above 500
	expect_status 3
	expect_json '[.sites[] | [.label, .mean.trips, .p50.trips, .p99.trips]] == [
		["null_complete_rq", false, false, false], ["null_insert_page", true, false, true],
		["null_queue_rq", true, false, true]]'
}

why_names_the_sleep()
{
	local text

	text=$(printed_by 'kspan why')
	expect_eq "$(grep -c '^#' <<<"$text")" 1 'spans explained'
	expect_match "$(tail -n 1 <<<"$text")" \
		'^null_blk:null_insert_page: .* asleep, in msleep from null_insert_page.* at main.c:[0-9]+ \(msleep'
}

annotate_finds_the_line()
{
	local text line

	line=$(grep -n 'msleep(1)' "$scratch"/work/*/new/main.c | cut -d: -f1)
	text=$(printed_by 'kspan annotate')
	expect_match "$text" "^ +20 .* ######## +$line +msleep"
	expect_match "$text" "^Most time: main.c:$line,"
}

record_catches_the_stall()
{
	local text

	text=$(printed_by --when)
	expect_match "$text" "^kspan: 'null_blk>20ms' fired at .*: null_blk:null_queue_rq took [0-9.]+ ms"
	expect_match "$text" ' asleep, in msleep from null_queue_rq'
	expect_eq "$(grep -cE '^ +0 +-[0-9.]+ us .* null_blk:null_queue_rq ' <<<"$text")" 5 'spans before it'
}

tags_name_the_slow_disk()
{
	expect_eq "$(printed_by '--by dev,op' | awk '$3 ~ /^nvme/ { print $3; n[$3] += $5 }
		END { print n["nvme0n1"], n["nvme1n1"] }' | xargs)" \
		'nvme1n1 nvme1n1 nvme0n1 nvme0n1 500 500'
}

each_read_takes_three_urbs()
{
	local text

	text=$(printed_by 'kspan stat uas')
	expect_match "$text" '^uas +urb +all +300 '
	expect_eq "$(grep -cE '^uas +urb +(in|out) +[0-9] +100 ' <<<"$text")" 3 endpoints
	expect_match "$text" ' in .* 6.25 MiB '
	expect_no_match "$text" 'not found|Still open'
}

pending_names_the_dropped_command()
{
	local text

	text=$(printed_by 'kspan pending')
	expect_match "$text" '^[0-9.]+ s +scsi_debug:command +dev=[0-9:]+,op=read +dd/[0-9]+ '
	expect_match "$text" '^ +scsi_debug_queuecommand\+'
	expect_match "$text" '^1 pending'
}

check "the commands make a script" the_commands_make_a_script
# The page names its kernel.
[[ " ${KSPAN_KERNELS:-6.12} " == *" 6.12 "* ]] || finish
check "every command succeeds" every_command_succeeds
((tap_failures == 0)) || finish
check "the page shows no word that is not printed" the_page_shows_no_word_that_is_not_printed
check "spans equal the packets" spans_equal_the_packets
check "replies are sent from inside the poll" replies_are_sent_from_inside_the_poll
check "spans equal the writes" spans_equal_the_writes
check "stat shows the tail" stat_shows_the_tail
check "diff names the site" diff_names_the_site
check "annotate finds the line" annotate_finds_the_line
check "why names the sleep" why_names_the_sleep
check "record catches the stall" record_catches_the_stall
check "tags name the slow disk" tags_name_the_slow_disk
check "each read takes three URBs" each_read_takes_three_urbs
check "pending names the dropped command" pending_names_the_dropped_command
finish
