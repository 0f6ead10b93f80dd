# SPDX-License-Identifier: GPL-2.0
#
# The table of selftests/bench/nvme, from lines of
# "STATE ROUND REQUESTS INSTRUCTIONS INTERRUPTS SPANS": a short run, then a long one.

NR % 2 {
	split($0, short)
	next
}

{
	requests = $3 - short[3]
	each = ($4 - short[4]) / requests
	for (i = $2 + 1; i > 1 && sorted[$1, i - 1] > each; i--)
		sorted[$1, i] = sorted[$1, i - 1]
	sorted[$1, i] = each
	interrupts[$1] += ($5 - short[5]) / requests / rounds
	spans[$1] += ($6 - short[6]) / requests / rounds
}

function median(state)
{
	return sorted[state, int((rounds + 1) / 2)]
}

function row(state, name,    added)
{
	added = median(state) - median("compiled-out")
	printf "  %-13s %7.0f %7.0f %7.0f %+7.0f %+6.1f%% %11.2f %6.2f\n", name, median(state),
	       sorted[state, 1], sorted[state, rounds], added, 100 * added / median("compiled-out"),
	       interrupts[state], spans[state]
}

END {
	printf "Instructions for each NVMe read, over %d rounds of %d reads:\n\n", rounds, requests
	printf "  %-13s %7s %7s %7s %15s %11s %6s\n", "", "median", "least", "most", "added",
	       "interrupts", "spans"
	row("compiled-out", "compiled out")
	row("off", "off")
	row("counting", "counting")
	row("recording", "recording")
}
