#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tool as built by a cross toolchain that has only libc: 32-bit, and big-endian.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

unset MAKEFLAGS KDIR ARCH

# Long enough that a frame takes several of Zstandard's blocks.
workload='nvme 20000'

# on TRIPLE PROGRAM ARGUMENT...
on()
{
	env -i "$(command -v "qemu-${1%%-*}")" "$scratch/$1/$2" "${@:3}"
}

it_builds()
{
	local dir=$scratch/$1

	run make -s -j"$(nproc)" -C "$KSPAN_ROOT" O="$dir" STATIC=1 CROSS_COMPILE="$1-" WERROR=1 \
		CFLAGS=-O0
	expect_status 0
	expect_match "$err" "without compression, for want of libzstd-dev for $1"
	expect_match "$err" "without top, for want of libncurses-dev for $1"
	expect_match "$err" 'without why and --probe'
	expect_match "$err" 'kspan.ko is not built; .* set KDIR'
	expect_no_match "$err" 'warning'
	"$1-gcc" -static -D_GNU_SOURCE -I"$KSPAN_ROOT/user" -I"$KSPAN_ROOT/include" \
		-o "$dir/mkcapture" "$KSPAN_ROOT/selftests/tools/mkcapture.c" "$dir/libkspan.a" -lm
}

its_captures_read_the_same_everywhere()
{
	mkcapture <<<"$workload" >run.kspan
	kspan report run.kspan --json >expected
	kspan report run.kspan --slowest 3 --json >>expected
	on "$1" mkcapture <<<"$workload" >run.kspan
	{ kspan report run.kspan --json && kspan report run.kspan --slowest 3 --json; } >here
	cmp expected here
	on "$1" kspan report run.kspan --json >there
	on "$1" kspan report run.kspan --slowest 3 --json >>there
	cmp expected there
}

damage_is_seen()
{
	on "$1" mkcapture <<<'nvme 10' >run.kspan
	LC_ALL=C sed -i s/testbox/testfox/ run.kspan
	run on "$1" kspan report run.kspan
	expect_status 1
	expect_match "$err" 'is corrupt'
}

it_says_what_was_left_out()
{
	run on "$1" kspan report "$KSPAN_ROOT/selftests/captures/format-1.kspan"
	expect_status 1
	expect_match "$err" 'is compressed, and this kspan was built without libzstd'
	run on "$1" kspan top
	expect_status 1
	expect_match "$err" "without ncurses.*'kspan stat -i 1s'"
	run on "$1" kspan why -- true
	expect_status 1
	expect_match "$err" 'built without BPF'
}

for triple in arm-linux-gnueabihf s390x-linux-gnu; do
	check "$triple: it builds" it_builds $triple
	check "$triple: captures read the same" its_captures_read_the_same_everywhere $triple
	check "$triple: damage is seen" damage_is_seen $triple
	check "$triple: it says what was left out" it_says_what_was_left_out $triple
done
finish
