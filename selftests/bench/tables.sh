# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The tables that the benchmark prints. UNIT is "instructions" or "nanoseconds".

# peers_table UNIT: from the lines of peer_rows.
peers_table()
{
	awk -F '\t' -v unit="$1" '
		{ line[NR] = $0 }
		$1 == "kspan statistics" { base = $2 }
		END {
			columns = "  %-29s %9s %8s %12s %15s\n"
			cost = unit == "instructions" ? "%.0f" : "%.1f"
			printf columns, "", "a pass", "ratio", "empty reads", "passes counted"
			for (i = 1; i <= NR; i++) {
				if (split(line[i], field) == 2) {
					printf "  %-29s not run: %s\n", field[1], field[2]
					continue
				}
				printf columns, field[1], sprintf(cost, field[2] / 1000),
				       (base > 0 ? sprintf("%.2f", field[2] / base) : "-"),
				       field[3], field[4] " of " field[5]
			}
		}'
}

# targets_table UNIT: from the lines of all_costs.
targets_table()
{
	local name figure target what verdict
	local -a sections=()
	local -A measured=()

	while read -r name figure; do
		measured[$name]=$figure
		[[ $name != bytes_[._]* ]] || sections+=("${name#bytes_}" "$figure")
	done

	printf '  %-44s %8s %7s\n' '' measured target
	while read -r name what; do
		# shellcheck disable=SC2154 # From cost.sh.
		target=${budget[$name]}
		# An instruction count is no target for a time.
		[[ $1 == instructions || $name == bytes_* ]] || target=-
		verdict=''
		[[ $target == - ]] || ((measured[$name] <= target)) || verdict='  missed'
		printf '  %-44s %8s %7s%s\n' "$what" "${measured[$name]}" "$target" "$verdict"
	done <<-'END'
		off_loop		off, in a bare loop
		off_leaf		off, in a leaf function
		off_calls		off, in a function that makes calls
		statistics_loop		statistics, in a bare loop
		statistics_leaf		statistics, in a leaf function
		statistics_calls	statistics, in a function that makes calls
		streaming_loop		streaming, in a bare loop
		streaming_leaf		streaming, in a leaf function
		streaming_calls		streaming, in a function that makes calls
		among_loop		among others, in a bare loop
		among_leaf		among others, in a leaf function
		among_calls		among others, in a function that makes calls
		kept_loop		kept, in a bare loop
		kept_leaf		kept, in a leaf function
		kept_calls		kept, in a function that makes calls
		kept_among_loop		kept among others, in a bare loop
		kept_among_leaf		kept among others, in a leaf function
		kept_among_calls	kept among others, in one that makes calls
		stage			a boundary between stages
		empty_reading		what an empty scope reads
		record			streaming and kspan record, for each span
		bytes_total		bytes that a site adds, strings aside
	END
	echo
	echo "  Those bytes, by section:"
	printf '    %-42s %8s\n' "${sections[@]}"
}
