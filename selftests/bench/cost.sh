# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With kspan.ko loaded: what a scope costs, in nanoseconds of the kernel's clock.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

shapes=/sys/module/kspan_bench/parameters

# scope_costs: lines of "STATE LOOP LEAF CALLS".
scope_costs()
{
	with_module kspan_bench cost_lines
}

cost_lines()
{
	cost_line off
	echo enable kspan_bench >$debugfs/control
	cost_line statistics
	cost_line streaming <$debugfs/records
	echo disable kspan_bench >$debugfs/control
}

cost_line()
{
	local shape line=$1

	for shape in loop leaf calls; do
		line+=" $(whole "$(<"$shapes/$shape")")"
	done
	echo "$line"
}

# empty_reading: the median that kspan reports for a scope around nothing.
empty_reading()
{
	local passes=10000

	with_module kspan_bench kspan stat kspan_bench:loop --json -o empty.json -- \
		sh -c "echo $passes >$shapes/timed_passes"
	prove_count "kspan stat" "$(json '.sites[0].count' empty.json)" $passes
	whole "$(json '.sites[0].p50_ps' empty.json)"
}

# record_cost: all that the CPU does for one more span in a capture, in the driver,
# the kernel and the tool. Start-up costs the same for few spans as for many.
record_cost()
{
	with_module kspan_bench on_one_cpu record_slope 100000 1100000
}

# on_one_cpu COMMAND...
on_one_cpu()
(
	local shell=$BASHPID

	taskset -pc "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $shell >/dev/null
	"$@"
)

# record_slope FEW MANY
record_slope()
{
	local few many loop_few loop_many

	# The first run also reads the programs from disk.
	recording_us 1000 >/dev/null
	few=$(recording_us "$1")
	many=$(recording_us "$2")
	loop_few=$(busy_us sh -c "echo $1 >$shapes/bare_passes")
	loop_many=$(busy_us sh -c "echo $2 >$shapes/bare_passes")
	whole $(((many - few - (loop_many - loop_few)) * 1000000 / ($2 - $1)))
}

# recording_us SPANS. The driver has the CPU only when kspan does not want it, so none is lost.
recording_us()
{
	busy_us kspan record kspan_bench:loop --strict -o spans.kspan -- \
		chrt --idle 0 sh -c "echo $1 >$shapes/timed_passes" 2>record.err ||
		give_up "kspan record failed: $(<record.err)"
	prove_count "kspan record" "$(spans_in spans.kspan)" "$1"
	rm spans.kspan
}

# busy_us COMMAND...
busy_us()
{
	local before after

	before=$(<$shapes/busy_us) && "$@" && after=$(<$shapes/busy_us) && echo $((after - before))
}
