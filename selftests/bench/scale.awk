# SPDX-License-Identifier: GPL-2.0
#
# The tables and the verdict of selftests/bench/scale, from lines of
# "CPUS SITES STEP AMOUNT". Of a step that is repeated, the median counts.

{
	key = $1 " " $2 " " $3
	for (i = ++len[key]; i > 1 && sorted[key, i - 1] > $4 + 0; i--)
		sorted[key, i] = sorted[key, i - 1]
	sorted[key, i] = $4 + 0
}

function amount(cpus, sites, step,    key)
{
	key = cpus " " sites " " step
	return sorted[key, int((len[key] + 1) / 2)] / (step ~ /account|percpu/ ? 2 ^ 20 : 1e6)
}

function verdict(growth)
{
	if (growth > 0 && growth <= tolerance)
		return ""
	failed = 1
	return growth > 0 ? "  FASTER THAN LINEAR" : "  NOT MEASURED"
}

# A fixed cost would hide growth in a plain ratio, so the slopes are compared.
function by_sites(step, name,    few, some, many, growth)
{
	few = amount(2, 100, step)
	some = amount(2, 1000, step)
	many = amount(2, 10000, step)
	growth = some > few ? (many - some) / 9000 / ((some - few) / 900) : 0
	printf "  %-22s %8.2f %8.2f %8.2f %6.1f %7.2f%s\n", name, few, some, many,
	       some ? many / some : 0, growth, verdict(growth)
}

function by_cpus(step, name,    few, many, ratio)
{
	few = amount(2, 1000, step)
	many = amount(64, 1000, step)
	ratio = few ? many / few : 0
	printf "  %-22s %8.2f %8.2f %6.1f%s\n", name, few, many, ratio, verdict(ratio / 32)
}

END {
	print "Millions of instructions, by sites in one module, with 2 possible CPUs:\n"
	printf "  %-22s %8s %8s %8s %6s %7s\n", "", "100", "1,000", "10,000", "ratio", "slopes"
	by_sites("load", "load")
	by_sites("enable", "enable")
	by_sites("snapshot", "snapshot")
	by_sites("show", "kspan show")
	by_sites("top", "top's refresh")
	by_sites("disable", "disable")
	by_sites("reset", "reset")
	by_sites("account", "memory, MiB")
	print "\n  ratio:  10,000 sites over 1,000; linear is 10"
	print "  slopes: what a site adds past 1,000, over what it adds from 100 to 1,000;"
	print "          linear is 1, and over " tolerance " fails"

	print "\nMillions of instructions, by possible CPUs (one online), with 1,000 sites:\n"
	printf "  %-22s %8s %8s %6s\n", "", 2, 64, "ratio"
	by_cpus("enable", "enable")
	by_cpus("snapshot", "snapshot")
	by_cpus("top", "top's refresh")
	by_cpus("reset", "reset")
	by_cpus("account", "memory, MiB")
	by_cpus("percpu", "Percpu in meminfo, MiB")
	print "\n  ratio:  linear is 32, and over " 32 * tolerance " fails"
	exit failed
}
