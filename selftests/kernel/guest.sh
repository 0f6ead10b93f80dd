# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For shell tests that run in a guest. It brings in selftests/lib.sh.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"
# shellcheck source=selftests/kernel/unload.sh
. "$KSPAN_ROOT/selftests/kernel/unload.sh"

# shellcheck disable=SC2034 # For the tests.
debugfs=/sys/kernel/debug/kspan

has_default_parameters()
{
	local dir=/sys/module/kspan/parameters ram_kib

	read -r _ ram_kib _ </proc/meminfo
	[[ -d $dir && "$(<$dir/clock) $(<$dir/ring_kb) $(<$dir/enable)" == 'auto 4096 (null)' &&
		$(<$dir/memory_mb) == $((ram_kib / 4096)) &&
		"$(<$dir/combinations) $(<$dir/requests) $(<$dir/flight_kb)" == '16384 65536 0' ]]
}

# reload [PARAMETER...]: kspan.ko with no rules or results, and a fresh test driver.
reload()
{
	if (($# == 0)) && [[ -d $debugfs ]] && has_default_parameters; then
		unload_ours kspan
		printf 'disable\nreset\n' >"$debugfs/control"
	else
		unload_ours
		insmod "$KSPAN/kmod/kspan.ko" "$@"
	fi
	insmod "$KSPAN/selftests/modules/kspan_test.ko"
}

# fire COMMAND...: one of the test driver's. To fire during a run, use: -- "${firing[@]}" COMMAND...
fire()
{
	local command

	for command; do
		echo "$command" >/dev/kspan_test
	done
}
# shellcheck disable=SC2016,SC2034 # For the tests, and for the inner shell to expand.
firing=(sh -ec 'for command; do echo "$command" >/dev/kspan_test; done' sh)

# driver_count KEY
driver_count()
{
	sed -n "s/^$1=//p" /dev/kspan_test
}

# await COMMAND...: until it succeeds. The limit is far beyond any wait that ends.
await()
{
	local limit=${await_seconds:-120} began=$SECONDS

	until "$@"; do
		((SECONDS - began < limit)) || fail "still false after $limit s: $*"
		sleep 0.05
	done
}

# is_on LABEL. Once a run has switched it on, the run has begun.
is_on()
{
	if [[ -d $debugfs ]]; then
		grep -q " label=$1 .*state=on" "$debugfs/sites"
	else
		kspan list --json "*:$1" 2>/dev/null | grep -qE '"state": ?"on"'
	fi
}

has_debugfs()
{
	grep -qw debugfs /proc/mounts
}

# check_with_debugfs NAME COMMAND...: a case that is about debugfs, or cannot do without it.
check_with_debugfs()
{
	if has_debugfs; then
		check "$@"
	else
		check "$1" skip "there is no debugfs"
	fi
}

has_counter()
{
	[[ ${KCFLAGS-} != *__KSPAN_ANY_ARCH* ]]
}

# Elsewhere the tool is built without it, or Debian's kernel has no BTF.
has_bpf()
{
	kernel_has BPF_EVENTS && { kernel_has X86 || kernel_has ARM64; }
}

# counter_is_trusted: so that kspan uses it by default.
counter_is_trusted()
{
	has_counter && ! grep -qw tsc=unstable /proc/cmdline
}

# kernel_has CONFIG_NAME
kernel_has()
{
	grep -q "^CONFIG_$1=y" "$KDIR/.config"
}
