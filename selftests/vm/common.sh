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

# apt_for get|cache ARGUMENT...: apt for $arch. Another's lists are kept apart from this machine's.
apt_for()
{
	local state=$cache/apt/$arch
	local -a options=()

	if is_foreign; then
		options=(-o "APT::Architecture=$debian_arch" -o "APT::Architectures=$debian_arch"
			 -o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null
			 -o "Dir::Cache=$state" -o Debug::NoLocking=1)
		(
			lock "apt-$arch"
			mkdir -p "$state/lists/partial"
			[[ -n $(find "$state" -maxdepth 1 -name updated -mtime -1) ]] && exit
			# A source may well have nothing for this architecture.
			apt-get -q "${options[@]}" update &>"$state/log" || true
			! compgen -G "$state/lists/*_Packages*" >/dev/null || touch "$state/updated"
		)
	fi
	"apt-$1" "${options[@]}" "${@:2}"
}

# download DIR PACKAGE...: fetch Debian's packages for $arch without installing them.
download()
{
	local dir=$1 log
	shift

	log=$(cd "$dir" && apt_for get -q download "$@" 2>&1) || {
		grep '^E:' <<<"$log" >&2 || true
		die "cannot download $*; check the network, and run 'sudo apt-get update'"
	}
}

# kbuild_for CONFIG_FILE ARGUMENT...: make, with the compiler that the kernel needs.
kbuild_for()
(
	local -a compiler=()

	use_architecture "$(architecture_of "$1")"
	! is_foreign || compiler=(ARCH="$linux_arch" CROSS_COMPILE="$triple-")
	! grep -qs '^CONFIG_CC_IS_CLANG=y' "$1" || compiler+=(CC=clang)
	make -s -j"$(nproc)" "${compiler[@]}" "${@:2}"
)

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
