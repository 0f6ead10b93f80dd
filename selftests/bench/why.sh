# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What kspan why adds to a context switch and to an interrupt, without its reader.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The two tasks have one real-time priority, so neither preempts the other, and kspan waits.
why_rows()
{
	local event bare watched
	local events=/sys/module/kspan_events/parameters

	printf '%-16s %8s %9s %8s\n' Event Alone 'With why' Added
	for event in context_switch interrupt; do
		bare=$(chrt --fifo 1 cat $events/$event)
		kspan why --probe ksys_sync -o why.txt -f -- \
			sh -c "chrt --fifo 1 cat $events/$event >watched"
		watched=$(<watched)
		printf '%-16s %8d %9d %8d\n' "${event/_/ }" "$bare" "$watched" $((watched - bare))
	done
}
