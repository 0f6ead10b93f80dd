# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the scripts that fetch, build and boot have in common.

set -euo pipefail
shopt -s inherit_errexit nullglob

root=$(cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.." && pwd)
vm=$root/selftests/vm
cache=$(realpath -m "${KSPAN_CACHE:-$HOME/.cache/kspan}")
export KSPAN_CACHE=$cache

# Debian keeps depmod and modprobe off an ordinary user's PATH.
[[ :$PATH: == *:/sbin:* ]] || PATH=$PATH:/usr/sbin:/sbin

# A calling make's variables are meant for the host's kernel, not a guest's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES ARCH CROSS_COMPILE O SANITIZE STATIC SYSROOT

# shellcheck source=selftests/vm/architectures.sh
. "$vm/architectures.sh"
# shellcheck source=selftests/vm/apt.sh
. "$vm/apt.sh"

say()
{
	echo "${0#"$root"/}: $*" >&2
}

die()
{
	say "$@"
	exit "${failure_status:-1}"
}

usage_error()
{
	say "$*; see --help"
	exit 2
}

# Print the comment at the head of the script, which is its manual.
show_help()
{
	sed -n '4,/^$/s/^# \?//p' "$0"
	exit 0
}

# on_exit COMMAND...: for a script that make runs. make passes SIGTERM on, so one that is sent to
# its process group comes twice, and unless bash has a trap for it the second cuts COMMAND short.
on_exit()
{
	# shellcheck disable=SC2064 # The arguments are gone by then.
	trap "${*@Q}" EXIT
	trap 'trap : TERM; exit 143' TERM
}

# need GROUP PROGRAM...
need()
{
	local group=$1 program
	shift

	for program; do
		command -v "$program" >/dev/null ||
			die "$program is missing; run '$vm/setup $group'"
	done
}

# lock NAME: wait for a lock that is held on descriptor 9 until we exit.
lock()
{
	[[ $cache != *[[:space:]:]* ]] ||
		die "kbuild cannot work in '$cache'; set KSPAN_CACHE to a path with no space or colon"
	mkdir -p "$cache/locks" 2>/dev/null || true
	[[ -w $cache/locks ]] || die "cannot write to $cache; set KSPAN_CACHE to a directory of your own"
	exec 9>"$cache/locks/$1"
	flock 9
}

# A short name for a path, for use in the cache.
path_id()
{
	local sum

	sum=$(sha256sum <<<"$1")
	echo "${sum:0:12}"
}

# Where this checkout's build products go.
checkout_cache()
{
	local dir

	dir=$cache/build/$(path_id "$root")
	if [[ ! -L $dir/checkout ]]; then
		mkdir -p "$dir"
		ln -sfT "$root" "$dir/checkout"
	fi
	echo "$dir"
}

# prepare COMMAND...: fill $new, then rename it, so that $dir is whole or absent.
prepare()
{
	# shellcheck disable=SC2154 # The caller sets it.
	new=$dir.new
	trap 'rm -rf "$new"' EXIT
	rm -rf "$new"
	mkdir -p "$new"
	"$@"
	rm -rf "$dir"
	mv "$new" "$dir"
}

before_make=()

# kbuild_for CONFIG_FILE ARGUMENT...: make, with the compiler that the kernel needs.
kbuild_for()
(
	local -a compiler=()
	local llvm=${1%/*}/llvm/

	use_architecture "$(architecture_of "$1")"
	! is_foreign || compiler=(ARCH="$linux_arch" CROSS_COMPILE="$triple-")
	# selftests/vm/compile leaves that link in a tree that it built with an LLVM of its own.
	if [[ -d $llvm ]]; then
		compiler+=(LLVM="$llvm" HOSTCC=gcc HOSTLD=ld)
	elif grep -qs '^CONFIG_LD_IS_LLD=y' "$1"; then
		compiler+=(LLVM=1)
	elif grep -qs '^CONFIG_CC_IS_CLANG=y' "$1"; then
		compiler+=(CC=clang)
	fi
	"${before_make[@]}" make -s -j"$(nproc)" "${compiler[@]}" "${@:2}"
)

# build_modules DIR ARGUMENT...: build the modules in DIR for $kernel, and show what kbuild says.
# With $KSPAN_WERROR set, a warning from the compiler, objtool or modpost is a failure.
build_modules()
{
	local log result=0

	log=$(kbuild_for "$kernel/build/.config" -C "$kernel/build" M="$1" "${@:2}" modules 2>&1) ||
		result=$?
	# Debian's 6.1 headers have no vmlinux, and kbuild says so for every module.
	grep -v -e '^Skipping BTF generation' -e '^$' <<<"$log" >&2 || true
	if grep -qE ': [Ww]arning: |^WARNING: ' <<<"$log"; then
		# Otherwise the next build would have nothing to do, and so would pass.
		[[ $1 != "$cache"/* ]] || find "$1" -name '*.o' -delete
		[[ -z ${KSPAN_WERROR-} ]] || result=1
	fi
	return "$result"
}

# build_timed DIR KSPAN OPTION...: the same under "kspan build", with kspan as built in KSPAN.
build_timed()
{
	local -a before_make=(env KSPAN="$2" "$root/user/kspan" build "${@:3}" --)

	build_tool all
	build_modules "$1"
}

# use_kernel NAME|PATH: make it ready, and set $kernel, $release and its architecture.
use_kernel()
{
	kernel=$("$vm/kernel" "$1") || exit "${failure_status:-1}"
	# shellcheck disable=SC2034 # For the caller.
	release=$(<"$kernel/release")
	use_architecture "$(architecture_of "$kernel/build/.config")"
}

# /dev/kvm can exist on a CPU that cannot run a guest, and QEMU then hangs.
kvm_works()
{
	! is_foreign && [[ -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo
}

# build_tool MAKE_ARGUMENT...: make user/, one caller at a time.
build_tool()
{
	(
		lock "tool-$(path_id "$root $*")"
		make -s -j"$(nproc)" -C "$root/user" "$@" >&2
	) || die "the kspan tool did not build; see the messages above"
}
