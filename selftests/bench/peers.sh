# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With kspan.ko loaded: one empty function, timed by kspan and by its peers.
#
# Each peer is set up in a cheap way that still keeps a duration for every pass.
# A row's cost, reading and count all come from the same passes.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

subjects=/sys/module/kspan_peers/parameters
tracing=/sys/kernel/tracing
took=events/kspan_peers/took

# The function NAME_row measures each.
peers=(off statistics fast streaming counter ktime event hist printk graph
       stat_fentry stat_kprobes log_probe fsession funclatency bpftrace_fentry bpftrace_kprobe)

# peer_rows [NAME...]: a line for each, with tabs between its fields. It is either
# "TOOL PICOSECONDS READING COUNTED MADE", or "TOOL WHY_IT_CANNOT_RUN".
peer_rows()
{
	(($#)) || set -- "${peers[@]}"
	[[ -e $tracing/trace || ! -d $tracing ]] || mount -t tracefs tracefs $tracing
	with_module kspan_peers each_row "$@"
}

# A row has a subshell, so that it can leave early and undo its set-up on the way out.
each_row()
{
	local name bare_ps tool

	read -r bare_ps _ <$subjects/bare
	for name; do
		[[ " ${peers[*]} " == *" $name "* ]] || give_up "'$name' is not one of: ${peers[*]}"
		rm -f passes
		("${name}_row")
	done
}

# row COUNTED READING [EXPECTED]: for $tool, whose subject's output is in the file "passes".
row()
{
	local ps made

	read -r ps made <passes
	prove_count "$tool" "$1" "${3-$made}"
	printf '%s\t%s\t%s\t%s\t%s\n' "$tool" $((ps - bare_ps)) "$2" "$1" "$made"
}

# needs WHY_NOT COMMAND...: end the row with a reason unless COMMAND succeeds.
needs()
{
	"${@:2}" >/dev/null && return
	printf '%s\t%s\n' "$tool" "$1"
	exit 0
}

needs_module_btf()
{
	needs "fentry needs BTF, which modules built for this kernel lack" \
		test -e /sys/kernel/btf/kspan_peers
}

# histogram_row: from lines of "READING COUNT", in which a reading may be "LOW-HIGH".
histogram_row()
{
	local counted median

	read -r counted median < <(awk '{ n[$1] += $2 } END { for (r in n) print r, n[r] }' |
		sort -n | awk '
		{ reading[NR] = $1; below[NR] = total += $2 }
		END {
			for (i = 1; i < NR && below[i] * 2 < total; i++)
				;
			print total + 0, reading[i]
		}')
	row "$counted" "$median"
}

# kspan_row [FILE]: from the JSON of kspan's results.
kspan_row()
{
	local counted ps

	read -r counted ps < <(json '.sites[0] | "\(.count) \(.p50_ps)"' "$@")
	row "$counted" "$(whole "$ps")"
}

off_row()
{
	tool="kspan off"
	cat $subjects/scope >passes
	kspan show kspan_peers --json >result.json 2>show.err || give_up "$(<show.err)"
	row "$(json '[.sites[].count] | add // 0' result.json)" - 0
}

statistics_row()
{
	tool="kspan statistics"
	statistics_passes
}

statistics_passes()
{
	kspan stat kspan_peers --json -o result.json -- cat $subjects/scope >passes
	kspan_row result.json
}

# reload_kspan PARAMETER...
reload_kspan()
{
	rmmod kspan_peers kspan
	insmod "$KSPAN/kmod/kspan.ko" "$@"
	insmod "$bench_modules/kspan_peers.ko"
}

# The clock is chosen as kspan.ko loads, so this loads it again, and then as it was.
fast_row()
{
	local file

	tool="kspan statistics, clock=fast"
	needs "the cycle counter is not in use" grep -qv source=raw $debugfs/clock
	needs "another driver holds kspan.ko" test "$(ls /sys/module/kspan/holders)" = kspan_peers
	parameters=()
	for file in /sys/module/kspan/parameters/*; do
		[[ $(<"$file") == '(null)' ]] || parameters+=("${file##*/}=$(<"$file")")
	done
	trap 'reload_kspan "${parameters[@]}"' EXIT
	reload_kspan "${parameters[@]}" clock=fast
	statistics_passes
}

streaming_row()
{
	tool="kspan streaming"
	kspan record kspan_peers --force -o peers.kspan -- cat $subjects/scope >passes 2>record.err ||
		give_up "kspan record failed: $(<record.err)"
	kspan report peers.kspan --from 0s --json | kspan_row
}

counter_row()
{
	local counted cycles hz

	tool="two ordered counter reads"
	needs "kspan does not know this counter's rate" grep -qv source=raw $debugfs/clock
	hz=$(sed 's/.* hz=\([0-9]*\).*/\1/' $debugfs/clock)
	cat $subjects/counter >passes
	read -r counted cycles <$subjects/readings
	row "$counted" $(((cycles * 1000000000 + hz / 2) / hz))
}

ktime_row()
{
	local counted ns

	tool="a pair of ktime_get_ns()"
	cat $subjects/ktime >passes
	read -r counted ns <$subjects/readings
	row "$counted" "$ns"
}

# trace_row: from the "ns=" of each line in the trace buffer.
trace_row()
{
	awk '$NF ~ /^ns=/ { print substr($NF, 4), 1 }' $tracing/trace | histogram_row
}

event_row()
{
	tool="the pair and a trace event"
	needs "the kernel has no trace events" test -e $tracing/$took
	: >$tracing/trace
	trap 'echo 0 >$tracing/$took/enable' EXIT
	echo 1 >$tracing/$took/enable
	cat $subjects/event >passes
	trace_row
}

# The event stays disabled, so that nothing is written to the trace buffer.
hist_row()
{
	tool="the pair and a hist trigger"
	needs "the kernel lacks CONFIG_HIST_TRIGGERS" test -e $tracing/$took/hist
	echo hist:keys=ns >>$tracing/$took/trigger
	trap 'echo !hist:keys=ns >>$tracing/$took/trigger' EXIT
	cat $subjects/event >passes
	awk '$2 == "ns:" { print $3, $NF }' $tracing/$took/hist | histogram_row
}

printk_row()
{
	tool="the pair and trace_printk"
	needs "the kernel has no trace buffer" test -e $tracing/trace
	with_module kspan_printk printk_passes
}

printk_passes()
{
	read -r bare_ps _ </sys/module/kspan_printk/parameters/bare
	: >$tracing/trace
	cat /sys/module/kspan_printk/parameters/printk >passes
	trace_row
}

# With the filter, no other function is patched.
graph_row()
{
	tool=function_graph
	needs "the kernel lacks CONFIG_FUNCTION_GRAPH_TRACER" \
		grep -qsw function_graph $tracing/available_tracers
	trap 'echo nop >$tracing/current_tracer; : >$tracing/set_ftrace_filter' EXIT
	echo bare_subject:mod:kspan_peers >$tracing/set_ftrace_filter
	echo function_graph >$tracing/current_tracer
	cat $subjects/bare >passes
	awk '/bare_subject/ && match($0, /[0-9.]+ us/) {
		printf "%.0f 1\n", substr($0, RSTART, RLENGTH - 3) * 1000 }' $tracing/trace |
		histogram_row
}

# probe_passes KPROBES COMMAND OPTION...: kspan falls back on kprobes, so check which it used.
probe_passes()
{
	local kprobes

	kspan "${@:2}" --json -o result.json --probe kspan_peers:bare_subject -- \
		sh -c "cat $subjects/bare >passes && cat /sys/kernel/debug/kprobes/list >kprobes"
	kprobes=$(grep -cm1 bare_subject kprobes) || true
	((kprobes == $1)) || give_up "$tool attached in the other way"
}

stat_fentry_row()
{
	tool="kspan stat --probe"
	needs_module_btf
	probe_passes 0 stat
	kspan_row result.json
}

stat_kprobes_row()
{
	tool="kspan stat --probe, kprobes"
	KSPAN_KPROBES=1 probe_passes 1 stat
	kspan_row result.json
}

log_probe_row()
{
	tool="kspan log --probe"
	needs_module_btf
	probe_passes 0 log
	awk '/"type": ?"span"/ {
		printf "%.0f 1\n", substr($0, index($0, "\"duration_ps\":") + 14) / 1000 }' result.json |
		histogram_row
}

fsession_row()
{
	local source=${BASH_SOURCE[0]%/*}/session

	tool="hand-written BPF, fsession"
	needs_module_btf
	needs "the kernel has no fsession" grep -qa BPF_TRACE_FSESSION /sys/kernel/btf/vmlinux
	needs "clang is not installed" command -v clang
	clang -target bpf -O2 -g -I"/usr/include/$(gcc -dumpmachine)" -c "$source/program.c"
	gcc -o loader "$source/loader.c" -lbpf
	./loader program.o bare_subject "cat $subjects/bare >passes" | histogram_row
}

funclatency_row()
{
	tool=funclatency
	needs "it is not installed; it comes with libbpf-tools" command -v funclatency
	funclatency bare_subject >funclatency.out &
	pid=$!
	trap 'kill $pid 2>/dev/null || true' EXIT
	# It attaches to the entry first, and then to the return.
	until (($(find /proc/$pid/fd -lname '*bpf?link' | wc -l) >= 2)); do
		kill -0 $pid || give_up "funclatency did not attach"
		sleep 0.1
	done
	cat $subjects/bare >passes
	kill -INT $pid
	wait $pid
	awk '$2 == "->" { print $1 "-" $3, $5 }' funclatency.out | histogram_row
}

# bpftrace_passes ENTRY RETURN: its manual's idiom, but with lhist(), which is cheaper than hist().
bpftrace_passes()
{
	needs "it is not installed" command -v bpftrace
	bpftrace -f json -o result.json -c "$(command -v cat) $subjects/bare" -e "
		$1 { @begin[tid] = nsecs; }
		$2 {
			\$end = nsecs;
			\$begin = @begin[tid];
			if (\$begin) {
				@ns = lhist(\$end - \$begin, 0, 4000, 4);
				delete(@begin[tid]);
			}
		}" >passes
	json 'select(.type == "hist").data["@ns"][] | "\(.min)-\(.max // "") \(.count)"' result.json |
		histogram_row
}

bpftrace_fentry_row()
{
	tool="bpftrace, fentry"
	needs_module_btf
	bpftrace_passes {kfunc,kretfunc}:kspan_peers:bare_subject
}

bpftrace_kprobe_row()
{
	tool="bpftrace, kprobe"
	bpftrace_passes {kprobe,kretprobe}:bare_subject
}
