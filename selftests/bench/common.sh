# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the measurements that run beside kspan.ko have in common. They leave their
# files in the current directory, and expect "set -e".

set -o pipefail
shopt -s inherit_errexit

bench_modules=$KSPAN/selftests/bench
debugfs=/sys/kernel/debug/kspan

give_up()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# with_module NAME COMMAND...: the module goes however COMMAND ends.
with_module()
(
	insmod "$bench_modules/$1.ko"
	# shellcheck disable=SC2064 # The arguments are gone by then.
	trap "rmmod $1" EXIT
	"${@:2}"
)

# on_one_cpu COMMAND...
on_one_cpu()
(
	local shell=$BASHPID

	taskset -pc "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $shell >/dev/null
	"$@"
)

# read_task_time: set $task_ns to the time for which tasks have run on this CPU. The kernel's idle
# time would not do: on Linux 7.3 it is out by a whole tick now and then.
read_task_time()
{
	local -a stat fields

	[[ -r /proc/schedstat ]] || give_up "/proc/schedstat is missing; set CONFIG_SCHEDSTATS"
	read -ra stat <"/proc/$BASHPID/stat"
	while read -ra fields; do
		[[ ${fields[0]} != "cpu${stat[38]}" ]] || task_ns=${fields[7]}
	done <<<"$(</proc/schedstat)"
}

# busy_us COMMAND...: for how long this CPU runs any task meanwhile. Use it within on_one_cpu.
busy_us()
{
	local before task_ns

	read_task_time
	before=$task_ns
	"$@" || return
	read_task_time
	echo $(((task_ns - before) / 1000))
}

# json FILTER [FILE]. On an emulated CPU gojq starts in a fraction of jq's time.
json()
{
	"$(command -v gojq || echo jq)" -r "$@"
}

# prove_count TOOL COUNTED MADE
prove_count()
{
	[[ $2 == "$3" ]] || give_up "$1 counted ${2:-none} of $3 passes, so its cost is not known"
}

# spans_in CAPTURE. With a window, the count comes from the spans and not from the totals.
spans_in()
{
	kspan report "$1" --from 0s --json | json '[.sites[].count] | add'
}

# whole PICOSECONDS: to the nearest nanosecond.
whole()
{
	echo $((($1 + ($1 < 0 ? -500 : 500)) / 1000))
}

# find_unit: print what a nanosecond means here, or refuse if it means nothing.
find_unit()
{
	local ps

	if ! grep -qw emulated=1 $debugfs/clock; then
		echo nanoseconds
		return
	fi
	ps=$(with_module kspan_bench cat /sys/module/kspan_bench/parameters/hundred_nops)
	((ps > 99900 && ps < 100100)) ||
		give_up "times on an emulated CPU mean nothing; boot with --icount to count instructions"
	echo instructions
}
