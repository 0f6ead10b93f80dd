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
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES ARCH CROSS_COMPILE O SANITIZE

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

# download DIR PACKAGE...: fetch Debian packages without installing them.
download()
{
	local dir=$1 log
	shift

	log=$(cd "$dir" && apt-get -q download "$@" 2>&1) || {
		grep '^E:' <<<"$log" >&2 || true
		die "cannot download $*; check the network, and run 'sudo apt-get update'"
	}
}

# kbuild_for CONFIG_FILE ARGUMENT...: make, with clang for a kernel that is built with it.
kbuild_for()
{
	local -a compiler=()

	! grep -qs '^CONFIG_CC_IS_CLANG=y' "$1" || compiler=(CC=clang)
	make -s -j"$(nproc)" "${compiler[@]}" "${@:2}"
}

# build_tool MAKE_ARGUMENT...: make user/, one caller at a time.
build_tool()
{
	(
		lock "tool-$(path_id "$root $*")"
		make -s -j"$(nproc)" -C "$root/user" "$@" >&2
	) || die "the kspan tool did not build; see the messages above"
}
