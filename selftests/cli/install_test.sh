#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installing into a directory. selftests/install does it in a whole system, and with packages.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

read -ra kernels <<<"${KSPAN_KERNELS:-6.12}"
kernel=$("$KSPAN_ROOT/selftests/vm/kernel" "${kernels[-1]}")
built=$("$KSPAN_ROOT/selftests/vm/build" "$kernel")
release=$(<"$kernel/release")
stage=$scratch/stage

tool()
{
	run make -s -j"$(nproc)" -C "$KSPAN_ROOT" O="$scratch/tool" CFLAGS=-O0 NO_BPF=1 "$@"
}

module()
{
	run make -s -C "$built" KDIR="$(realpath "$kernel/build")" "$@"
	expect_status 0
}

build_driver()
{
	cp "$KSPAN_ROOT"/Documentation/samples/hello/{Kbuild,hello.c} .
	run make -s -C "$kernel/build" M="$PWD" KSPAN="$stage/opt/k" INSTALL_MOD_PATH="$stage" "$@"
}

the_versions_agree()
{
	local version

	version=$(kspan --version)
	version=${version#kspan }
	expect_eq "$(sed -n 's/^PACKAGE_VERSION=//p' "$KSPAN_ROOT/dkms.conf")" "\"$version\""
	expect_eq "$(head -n1 "$KSPAN_ROOT/debian/changelog" | cut -d' ' -f2)" "($version)"
}

everything_is_installed_and_readable()
{
	umask 077
	tool install DESTDIR="$stage" PREFIX=/opt/k
	expect_status 0
	expect_match "$out" 'KSPAN=/opt/k$'
	cd "$stage/opt/k"
	ASAN_OPTIONS='' bin/kspan --version
	bin/kspan-instrument --help
	ls share/doc/kspan/tutorial.rst share/man/man1/kspan{,-stat,-instrument}.1 share/bash-completion/completions/kspan
	expect_eq "$(find . ! -perm -o=r -o -type l)" ''
	echo '#include <kspan/uapi/kspan.h>' | gcc -Iinclude -Werror -fsyntax-only -xc -
}

a_driver_is_told_to_install_the_module()
{
	build_driver
	expect_status 2
	expect_match "$err" "not built for kernel ${release//+/.}; .* run: make modules_install KDIR=/"
	build_driver KSPAN_DISABLE=1
	expect_status 0
}

an_installed_kspan_times_a_driver()
{
	module modules_install DESTDIR="$stage"
	expect_eq "$err" ''
	expect_eq "$(ls "$stage/lib/modules/$release")" updates "a staging directory"
	build_driver
	expect_status 0
	expect_no_match "$(cat .*.cmd)" "$KSPAN_ROOT/include|$built/"
	# The C library's headers may be there.
	expect_no_match "$(cat .*.cmd)" "-I$stage/opt/k/include "

	# shellcheck disable=SC2016 # For the guest to expand.
	run "$KSPAN_ROOT/selftests/vm/run" --kernel "$kernel" --no-load --no-tool -- sh -ec '
		insmod "$0"/lib/modules/*/updates/kspan/kmod/kspan.ko*
		insmod hello.ko
		"$0"/opt/k/bin/kspan stat --json hello:write -- \
			dd if=/dev/zero of=/dev/hello count=7' "$stage"
	expect_status 0
	expect_json '.sites | map([.file, .count]) == [["hello.c", 7]]'
}

an_index_of_modules_is_kept_true()
{
	local index=$PWD/lib/modules/$release/modules.dep

	install -D /dev/null "$index"
	mkdir home
	# shellcheck disable=SC2088 # As sh would pass it on.
	HOME=$PWD/home module modules_install INSTALL_MOD_PATH='~/..'
	expect_match "$(<"$index")" '/kspan\.ko'
	module modules_uninstall INSTALL_MOD_PATH="$PWD"
	expect_eq "$(<"$index")" ''
}

removal_takes_ours_and_no_more()
{
	touch "$stage/opt/k/share/man/man1/kspan-mine.1"
	tool uninstall modules_uninstall DESTDIR="$stage" PREFIX=/opt/k
	expect_status 0
	expect_eq "$(find "$stage" -name '*kspan*' -printf %f -o ! -type d -print)" kspan-mine.1
	tool uninstall DESTDIR="$stage" PREFIX=/opt/k
	expect_match "$out" 'is not in'
}

a_path_may_hold_a_space_and_man_pages_may_be_missing()
{
	tool install DESTDIR="$PWD/a b" RST2MAN=missing
	expect_status 0
	expect_match "$err" 'man pages are left out, for want of python3-docutils'
	ls "a b"/usr/local/{bin/kspan,include/kspan.mk}
	tool uninstall DESTDIR="$PWD/a b"
	expect_eq "$(find . ! -type d)" ''
}

a_bad_prefix_is_refused()
{
	tool install PREFIX=local
	expect_match "$err" "PREFIX must be an absolute path, not 'local'"
	touch file
	tool install PREFIX="$PWD/file"
	expect_match "$err" 'cannot write to .*; use sudo, or set PREFIX'

	mkdir -p bin/kspan
	tool install PREFIX="$PWD"
	expect_match "$err" 'bin/kspan is a directory'
	ls -d bin/kspan

	mkdir -p source/{kmod,include/kspan}
	touch source/{kmod/Kbuild,include/kspan.mk,include/kspan/site.h}
	tool uninstall PREFIX="$PWD/source"
	expect_match "$err" "is kspan's source"
	ls source/include/kspan/site.h
}

check "the versions agree" the_versions_agree
check "everything is installed, and readable" everything_is_installed_and_readable
check "a driver is told to install the module" a_driver_is_told_to_install_the_module
check "an installed kspan times a driver" an_installed_kspan_times_a_driver
check "an index of modules is kept true" an_index_of_modules_is_kept_true
check "removal takes ours and no more" removal_takes_ours_and_no_more
check "a path may hold a space, and man pages may be missing" \
	a_path_may_hold_a_space_and_man_pages_may_be_missing
check "a bad prefix is refused" a_bad_prefix_is_refused
finish
