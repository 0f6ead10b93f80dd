# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With kspan.ko loaded: what a scope costs, in nanoseconds of the kernel's clock.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=selftests/bench/size.sh
. "$(dirname "${BASH_SOURCE[0]}")/size.sh"

ring_kb=/sys/module/kspan/parameters/ring_kb
flight_kb=/sys/module/kspan/parameters/flight_kb
shapes=/sys/module/kspan_bench/parameters

# The targets: in instructions, except for the bytes that a site adds to a driver.
# shellcheck disable=SC2034 # For the table and the test.
declare -A budget=(
	[off_loop]=1		[off_leaf]=1		[off_calls]=12
	[statistics_loop]=48	[statistics_leaf]=48	[statistics_calls]=60
	[streaming_loop]=100	[streaming_leaf]=100	[streaming_calls]=110
	[among_loop]=58		[among_leaf]=58		[among_calls]=70
	[kept_loop]=100		[kept_leaf]=100		[kept_calls]=110
	[kept_among_loop]=100	[kept_among_leaf]=100	[kept_among_calls]=110
	[stage]=47
	[empty_reading]=12
	[record]=420
	[bytes_total]=544
)

# Half as much again as x86-64 takes. Frames cost more than that, since a push masks interrupts.
# shellcheck disable=SC2034
[[ $(uname -m) != aarch64 ]] || budget=(
	[off_loop]=1		[off_leaf]=1		[off_calls]=7
	[statistics_loop]=70	[statistics_leaf]=69	[statistics_calls]=76
	[streaming_loop]=145	[streaming_leaf]=147	[streaming_calls]=154
	[among_loop]=100	[among_leaf]=101	[among_calls]=110
	[kept_loop]=150		[kept_leaf]=150		[kept_calls]=160
	[kept_among_loop]=170	[kept_among_leaf]=170	[kept_among_calls]=180
	[stage]=70
	[empty_reading]=15
	[record]=619
	[bytes_total]=765
)

# all_costs: lines of "NAME FIGURE".
all_costs()
{
	local state loop leaf calls figure

	scope_costs | while read -r state loop leaf calls; do
		printf '%s %s\n' "${state}_loop" "$loop" "${state}_leaf" "$leaf" "${state}_calls" "$calls"
	done
	figure=$(with_module kspan_bench stage_cost)
	echo "stage $figure"
	figure=$(empty_reading)
	echo "empty_reading $figure"
	figure=$(record_cost)
	echo "record $figure"
	site_bytes "$bench_modules" | sed 's/^/bytes_/'
}

# scope_costs: lines of "STATE LOOP LEAF CALLS".
scope_costs()
{
	with_module kspan_bench cost_lines
}

cost_lines()
{
	cost_line off
	cost_line statistics alone
	cost_line streaming alone <$debugfs/records
	echo enable kspan_bench >$debugfs/control
	cost_line among
	echo 64 >$flight_kb
	cost_line kept_among
	echo disable kspan_bench >$debugfs/control
	cost_line kept alone
	echo 0 >$flight_kb
}

# cost_line STATE [alone]
cost_line()
{
	local shape line=$1

	for shape in loop leaf calls; do
		[[ -z ${2-} ]] || echo "enable kspan_bench:$shape" >$debugfs/control
		line+=" $(whole "$(<"$shapes/$shape")")"
		[[ -z ${2-} ]] || echo disable kspan_bench >$debugfs/control
	done
	echo "$line"
}

stage_cost()
{
	echo enable kspan_bench:stages >$debugfs/control
	whole "$(<$shapes/stage)"
	echo disable kspan_bench >$debugfs/control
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

# record_cost: all that the CPU does for one more span in a capture on tmpfs, in the
# driver, the kernel and the tool. Start-up costs the same for few spans as for many.
record_cost()
(
	dir=$(mktemp -d -p /dev/shm)
	usual_kb=$(<$ring_kb)
	trap 'rm -rf "$dir"; echo "$usual_kb" >$ring_kb' EXIT
	cd "$dir" || exit
	# Where preemption is lazy, the tool gets the CPU only at the next tick or two.
	echo 16384 >$ring_kb
	with_module kspan_bench on_one_cpu record_slope 100000 1100000
)

# record_slope FEW MANY
record_slope()
{
	local few many loop_few loop_many

	few=$(least recording_us "$1")
	many=$(least recording_us "$2")
	loop_few=$(least busy_us sh -c "echo $1 >$shapes/bare_passes")
	loop_many=$(least busy_us sh -c "echo $2 >$shapes/bare_passes")
	whole $(((many - few - (loop_many - loop_few)) * 1000000 / ($2 - $1)))
}

# least COMMAND...: the least that it prints in three runs. The first also reads programs from disk,
# and the kernel's own work in the background may add to any.
least()
{
	for _ in 1 2 3; do
		"$@"
	done | sort -n | sed -n 1p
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
