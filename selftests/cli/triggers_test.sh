#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# record --last and --when, and why as it goes, with a capture played in place of the kernel.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# 100 ms, in which "work" runs every 10 us on CPU 0 and "irq" on CPU 1. Two spans of work are slow,
# at 30 and at 70 ms, a request to sdb is slow at 50 ms, and an error is logged at 60 ms.
export KSPAN_FAKE=$scratch/played.kspan
awk 'BEGIN {
	print "why\nsite 1 scope drv work a.c 10\nsite 2 scope drv irq a.c 20"
	print "site 3 timer drv request a.c 30\nsite 4 scope drv inner a.c 40"
	print "site 5 error drv oh a.c 50\nstack 1 do_io+0x1/0x2"
	for (i = 0; i < 10000; i++) {
		at = 10000 * i
		if (i == 3000 || i == 7000) {
			print "sched sleep 0 7 0", at + 1100, "idle\nsched wake 0 7 9", at + 5100, "waker"
			print "sched sleep 0 0 7", at + 5200, "task\nspan 4 0 7 task", at + 5500, 300
			print "span 1 0 7 task", at + 1000, 5000 + i / 10, "stack=1"
		} else {
			print "span 1 0 7 task", at + 1000, 100 + i % 7
		}
		print "span 2 1 0 hardirq", at + 2000, 200
		if (i % 1000 == 500)
			print "tags dev=" (i == 4500 ? "sda" : "sdb") "\nspan 3 1 0 hardirq", at - 20000,
				25000 + (i == 4500 || i == 5500 ? 2000 : 0), "\ntags"
		if (i == 6000)
			print "log 5 0 7", at + 7000, "failed"
		if (i % 100 == 0)
			print "mark", at + 9000
		if (i == 3999 || i == 7999)
			print "cut", at + 9500
	}
	print "tags dev=sdc\npending 3 1 8 task 20000000 42"
}' | mkcapture >"$KSPAN_FAKE"

# record OPTION...: into spike.kspan.
record()
{
	run timeout -s KILL 300 kspan-fake record --why -o spike.kspan "$@"
}

# expect_trigger FILE FILTER
expect_trigger()
{
	run kspan report "$1" --json
	expect_status 0
	expect_json ".capture.trigger | $2"
}

the_capture_has_the_window_and_nothing_older()
{
	record --last 2ms --after 1ms --when 'drv:work>5us'
	expect_status 0
	expect_match "$err" "^kspan: 'drv:work>5us' fired at 0.030006300 s: drv:work took 5.30 us$"
	expect_match "$err" 'asleep, woken by waker/9'
	expect_trigger spike.kspan '. == {cause: "span", condition: "drv:work>5us", site: 1,
		at_ps: 30006300000, from_ps: 28006300000, to_ps: 31006300000, shortened: false,
		repeats: 0}'
	run kspan export spike.kspan --format jsonl
	out=$(jq -c 'select(.type == "span") | [.label, .begin_ps, .duration_ps]' <<<"$out")
	expect_eq "$(wc -l <<<"$out")" 601 spans
	expect_eq "$out" "$(kspan export "$KSPAN_FAKE" --format jsonl --from 28006300ns --to 31006300ns |
		jq -c 'select(.type == "span") | [.label, .begin_ps, .duration_ps]')"
}

every_view_opens_on_the_trigger()
{
	record --last 2ms --after 1ms --when ' drv:work > 5.5 µs ' -- true
	run kspan report spike.kspan
	expect_match "$(head -n 1 <<<"$out")" "^'drv:work > 5.5 µs' fired at 0.070006700 s: drv:work took 5.70 us"
	expect_match "$out" '^Stack: do_io'
	expect_match "$out" '^4.50 us +300 ns +inner '
	expect_match "$out" '^ +1 +1.00 us +200 ns +drv:irq +hardirq '
	expect_match "$out" 'spans from 0.068006700 s to 0.071006700 s only'
	run kspan report spike.kspan --json
	expect_json '.moment | .span.asleep_ps == 4000000 and (.span.inside | map(.label)) == ["inner"] and
		(.around | map(.label)) == ["irq"] and (.before | map(.cpu)) == [0, 0, 0, 0, 0, 1, 1, 1, 1, 1] and
		.before[4].begin_ps == 69991000000'
	expect_eq "$(jq -c .sites <<<"$out")" "$(kspan report "$KSPAN_FAKE" --json | jq -c .sites)" \
		'the statistics of the whole run'

	run kspan export spike.kspan --format trace
	expect_json '[.traceEvents[] | select(.name == "trigger") | .ts] == [70006.7]'
	run kspan report spike.kspan --html drv:irq
	out=$(sed -n '/<script id="data"/,/<\/script>/p' <<<"$out" | sed '1d;$d')
	expect_json '(.trigger | test("drv:work took")) and .spans_begin == 68006700000 and
		(.timelines[0] | .slow.site == 1 and .trigger == 5700000 and .from == -1000000000)'
}

count_writes_numbered_files_and_exec_is_told_of_each()
{
	# shellcheck disable=SC2016 # For the inner shell.
	record --last 1ms --after 0ms --when 'drv:work>5us' --count 3 \
		--exec 'echo "$KSPAN_CAPTURE $KSPAN_TRIGGER" >>told; exit 7'
	expect_status 0
	expect_eq "$(echo spike*)" 'spike-1.kspan spike-2.kspan'
	expect_eq "$(sort told | tr '\n' ,)" 'spike-1.kspan drv:work>5us,spike-2.kspan drv:work>5us,'
	expect_eq "$(grep -c 'exec failed with status 7' <<<"$err")" 2 warnings
	expect_trigger spike-1.kspan '.at_ps == 30006300000'
	expect_trigger spike-2.kspan '.at_ps == 70006700000'
	rm spike-1.kspan
	record --when 'drv:work>5us' --count 3 -- touch started
	expect_status 1
	expect_eq "$(echo s*)" spike-2.kspan
}

each_kind_of_condition_fires()
{
	record -f --after 50ms --when 'drv:work>=5.3us' -- true
	expect_trigger spike.kspan '.at_ps == 30006300000 and .repeats == 1'
	record -f --when 'drv:work>5.3us' -- true
	expect_trigger spike.kspan '.at_ps == 70006700000'
	record -f --when 'drv:request>26us' --where dev=sdb -- true
	expect_trigger spike.kspan '.at_ps == 55007000000 and .repeats == 0'
	record -f --when 'drv:work>1s' --when error -- true
	expect_trigger spike.kspan '.cause == "error" and .site == 5 and .at_ps == 60007000000'
	record -f --when 'drv:request pending>50ms' -- true
	expect_trigger spike.kspan '.cause == "pending" and .at_ps == 70000001000'
	expect_json '.moment | .is_open and .span.tags == {dev: "sdc"}'
}

with_no_trigger_it_writes_the_end_of_the_run()
{
	record --last 1ms --when 'drv:work>1s' -- true
	expect_status 0
	expect_match "$err" '^kspan: nothing fired; wrote the last 1.00 ms of the run to spike.kspan$'
	expect_trigger spike.kspan '.cause == "none" and .to_ps - .from_ps == 1e9'
	expect_json 'has("moment") | not'
	expect_match "$(kspan report spike.kspan)" '^Nothing fired'
}

sigusr1_is_always_a_trigger()
{
	# shellcheck disable=SC2016 # For the inner shell.
	record --last 1ms --after 0s -- sh -c 'kill -USR1 $PPID; exec sleep 250'
	expect_status 0
	expect_trigger spike.kspan '.cause == "signal" and .condition == null'
}

# refused REGEX OPTION...
refused()
{
	record "${@:2}" -- touch started
	expect_status 2
	expect_eq "$(wc -l <<<"$err") $(ls)" '1 ' 'lines, and files'
	expect_match "$err" "$1"
}

what_cannot_fire_is_refused_before_the_command_starts()
{
	refused "no < or >.*quotes.*'mydrv:irq>1ms'" --when drv:work
	refused 'no unit' --when 'drv:work>5'
	refused 'comma' --when 'drv:work>1,5ms'
	refused 'operator is >' --when 'drv:work<5us'
	refused 'for --budget' --when 'drv:work p99>5us'
	refused 'not a selector and a figure' --when 'drv avg>5us'
	refused "matches no site.*'drv:work>1ms'" --when 'drv:wrok>5us'
	refused 'matches no site' drv --when 'other:work>5us'
	refused 'slower-than' --when 'drv>5us' --slower-than 1ms
	refused 'sample' --when 'drv>5us' --sample 10
	refused 'log-level off' --when error --log-level off
	refused 'make -d longer' --when 'drv>5s' -d 1s
	refused 'add --when' --count 2

	record --when 'later:work>5us' -- true
	expect_status 1
	expect_match "$err" 'matches nothing yet'
}

why_tells_each_span_past_its_threshold_in_order()
{
	run timeout -s KILL 300 kspan-fake why --slower-than 1ns --json
	expect_status 0
	expect_json '.[:-1] | length == 20012 and
		(map(select(.label == "work") | .begin_ps) | . == sort) and
		(map(select(.asleep_ps > 0) | .begin_ps) == [30001000000, 70001000000])' -s
	expect_json 'last | .left_out == 0 and (.explained | map(.count) | add) == 20012' -s
}

a_long_span_is_whole_in_its_window()
{
	record --last 4us --after 1ms --when 'drv:work>5us'
	expect_match "$err" 'asleep, woken by waker/9'
	expect_trigger spike.kspan '.from_ps == 29999000000'
}

# With values that do not compress, these spans fill two blocks, and the limit has room for one.
the_memory_limit_shortens_the_window_and_leaves_it_whole()
{
	local from

	awk 'function noise() { return int(rand() * 2 ^ 26) * 2 ^ 26 + int(rand() * 2 ^ 26) }
	BEGIN {
		print "site 1 scope drv work a.c 10"
		for (i = 0; i < 200000; i++) {
			printf "span 1 0 7 task %d %d value=%.0f bytes=%.0f\n", 10000 * i,
				1 + rand() * 8000, noise(), noise()
			if (i % 100 == 0)
				print "mark", 10000 * i + 9000
		}
	}' | mkcapture >dense.kspan
	KSPAN_FAKE=dense.kspan KSPAN_FAKE_RAM_MIB=4 record --last 10s -- true
	expect_status 0
	expect_match "$err" 'the limit of 1 MiB of events has shortened the window'
	expect_trigger spike.kspan '.shortened and .from_ps > 0'
	expect_json '.sites[0].count == 200000'
	from=$(jq .capture.trigger.from_ps <<<"$out")
	expect_match "$(kspan report spike.kspan | xargs -d '\n')" 'limit of 1 MiB of events made'

	kspan export spike.kspan --format csv >kept
	kspan export dense.kspan --format csv --from "${from}ps" >wanted
	(($(wc -l <kept) > 40000)) || fail "the window has too few spans for 1 MiB"
	cmp kept wanted || fail "the window differs from the end of the run"
}

the_name_is_taken_only_at_the_trigger()
{
	run timeout -s KILL 300 kspan-fake record --when 'drv:work>1s' -o spike.kspan -- \
		sh -c 'test ! -e spike.kspan && echo mine >spike.kspan'
	expect_status 0
	expect_eq "$(<spike.kspan)" mine
	expect_trigger spike.kspan.new-* '.cause == "none"'
}

a_cpu_that_is_not_there_is_refused()
{
	record --when 'drv:work>5us' --where cpu=99
	expect_status 2
	expect_match "$err" 'cpu=99 matches no CPU'
}

check "the capture has the window and nothing older" the_capture_has_the_window_and_nothing_older
check "every view opens on the trigger" every_view_opens_on_the_trigger
check "--count writes numbered files, and --exec is told of each" \
	count_writes_numbered_files_and_exec_is_told_of_each
check "each kind of condition fires" each_kind_of_condition_fires
check "with no trigger it writes the end of the run" with_no_trigger_it_writes_the_end_of_the_run
check "SIGUSR1 is always a trigger" sigusr1_is_always_a_trigger
check "what cannot fire is refused before the command starts" \
	what_cannot_fire_is_refused_before_the_command_starts
check "why tells each span past its threshold, in order" \
	why_tells_each_span_past_its_threshold_in_order
check "a long span is whole in its window" a_long_span_is_whole_in_its_window
check "the memory limit shortens the window, and leaves it whole" \
	the_memory_limit_shortens_the_window_and_leaves_it_whole
check "the file's name is taken only at the trigger" the_name_is_taken_only_at_the_trigger
check "a CPU that is not there is refused" a_cpu_that_is_not_there_is_refused
finish
