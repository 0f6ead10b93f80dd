# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In a guest run with --icount: the instructions of the whole machine. The clock
# runs on while the CPU idles, so the kernel's own account of idle time is taken
# off. That account pauses for interrupts, so they are counted, as are kernel
# threads and RCU callbacks.

# read_busy: set $busy to the instructions since boot. It starts no process.
read_busy()
{
	local text pattern='now at ([0-9]+) .*idle_sleeptime *: ([0-9]+) .*iowait_sleeptime *: ([0-9]+) '

	text=$(</proc/timer_list)
	if [[ ! $text =~ $pattern ]] || ((BASH_REMATCH[2] == 0)); then
		echo "${0##*/}: /proc/timer_list has no idle time; use Linux 6.1 or 6.12, with NO_HZ" >&2
		exit 1
	fi
	busy=$((BASH_REMATCH[1] - BASH_REMATCH[2] - BASH_REMATCH[3]))
}

# count_instructions COMMAND...: set $instructions, which includes one read_busy.
count_instructions()
{
	local busy before

	read_busy
	before=$busy
	"$@"
	read_busy
	# shellcheck disable=SC2034 # For the caller.
	instructions=$((busy - before))
}

# A figure is worth nothing unless the work was done.
# expect WHAT ACTUAL EXPECTED
expect()
{
	[[ $2 != "$3" ]] || return 0
	echo "${0##*/}: $1: expected $3, got $2" >&2
	exit 1
}
