# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With kspan.ko loaded: what tags and requests cost, beside bpftrace scripts that do the same jobs.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

forms=/sys/module/kspan_requests/parameters

# The targets, in instructions on x86-64.
declare -A request_budget=([tagged]=160 [owned]=200 [keyed]=300)

# Reading a form makes two sets of 8 rounds of 1,000 passes.
form_passes=16000

# request_costs: lines of "NAME FIGURE".
request_costs()
{
	with_module kspan_requests request_lines
}

request_lines()
{
	local form

	for form in tagged owned keyed; do
		echo "off_$form $(whole "$(<"$forms/$form")")"
	done
	printf '%s kspan_requests:tagged\n' reset enable >$debugfs/control
	echo "tagged_at_once $(whole "$(<$forms/tagged_at_once)")"
	for form in named tagged owned keyed; do
		printf '%s\n' {disable,reset}' kspan_requests' "enable kspan_requests:$form" \
			>$debugfs/control
		echo "$form $(whole "$(<"$forms/$form")")"
		prove_count "kspan's $form" "$(sed -n \
			"s/.*=kspan_requests label=$form .* count=\([0-9]*\) .*/\1/p" $debugfs/stats)" \
			$form_passes
	done
	printf '%s kspan_requests\n' disable reset >$debugfs/control
}

# bpftrace_cost SHAPE SCRIPT: what SCRIPT adds to a pass. It must count them all in @ns.
bpftrace_cost()
{
	local bare

	bare=$(<"$forms/$1")
	bpftrace -f json -o result.json -c "$(command -v cat) $forms/$1" -e "$2" >passes
	prove_count bpftrace "$(json -s '[.[] | select(.type == "hist") | .. | .count? // empty] | add' \
		result.json)" $form_passes
	whole $(($(<passes) - bare))
}

# These are fentry programs, which are bpftrace's cheapest. A request's key is its address.
bpftrace_lines()
{
	local at=kspan_requests:bench

	command -v bpftrace >/dev/null && [[ -e /sys/kernel/btf/kspan_requests ]] || return 0
	echo "bpftrace_tagged $(bpftrace_cost whole_transfer "
		kfunc:${at}_transfer { @begin[tid] = nsecs; }
		kretfunc:${at}_transfer /@begin[tid]/ {
			@ns[str(args->request->dev), args->request->op] = hist(nsecs - @begin[tid]);
			delete(@begin[tid]);
		}")"
	echo "bpftrace_request $(bpftrace_cost whole_request "
		kfunc:${at}_bare_submit { @begin[args->request] = nsecs; }
		kfunc:${at}_bare_complete /@begin[args->request]/ {
			@ns = hist(nsecs - @begin[args->request]);
			delete(@begin[args->request]);
		}")"
}

# pending_lines: for each size, the microseconds that "kspan pending" takes, without idle time.
pending_lines()
{
	local have=0 size us

	echo enable kspan_requests:hung >$debugfs/control
	for size in 0 12500 25000 50000; do
		echo $((size - have)) >$forms/hang
		have=$size
		us=$(on_one_cpu busy_us kspan pending kspan_requests --json -o pending.json)
		echo "pending_$size $us"
		prove_count "kspan pending" "$(grep -o '"age_ps"' pending.json | wc -l)" "$size"
	done
	printf '%s kspan_requests\n' disable reset >$debugfs/control
}

# requests_table UNIT
requests_table()
{
	local name figure what peer target verdict
	local -A got=([none]=-)

	{
		request_costs
		with_module kspan_requests bpftrace_lines
		with_module kspan_requests pending_lines
	} >rows
	while read -r name figure; do
		got[$name]=$figure
	done <rows

	printf '  %-44s %8s %7s %9s\n' '' measured target bpftrace
	while read -r name peer what; do
		target=${request_budget[$name]--} verdict=''
		[[ $1 == instructions ]] || target=-
		[[ $target == - ]] || ((got[$name] <= target)) || verdict='  missed'
		printf '  %-44s %8s %7s %9s%s\n' "$what" "${got[$name]}" "$target" "${got[$peer]--}" \
			"$verdict"
	done <<-'END'
		named		none			a named scope with no tag
		tagged		bpftrace_tagged		with a text and a symbol tag
		tagged_at_once	bpftrace_tagged		the same, before its combinations have banks
		owned		bpftrace_request	an owned request, start to stop
		keyed		bpftrace_request	a keyed request, start to stop
		off_tagged	none			off, the scope with its tags
		off_owned	none			off, the owned request
		off_keyed	none			off, the keyed request
	END

	printf '\n  kspan pending --json, in %s: %s with none to list, and for each\n' "$1" \
		$((got[pending_0] * 1000))
	for figure in 12500 25000 50000; do
		name=pending_$figure
		got[each_$figure]=$(((got[$name] - got[pending_0]) * 1000 / figure))
		printf '    of %-39s %8s\n' "$figure requests" "${got[each_$figure]}"
	done
	((got[each_50000] * 4 <= got[each_12500] * 5)) || give_up "pending grows faster than linearly"
}
