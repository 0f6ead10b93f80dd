#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "kspan build", for the first of the kernels under test. kernel:build runs what it makes.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

read -r kernel _ <<<"${KSPAN_KERNELS:-newest}"
KDIR=$("$KSPAN_ROOT/selftests/vm/kernel" "$kernel")/build
KSPAN=$("$KSPAN_ROOT/selftests/vm/build" "$kernel")
export KDIR KSPAN TMPDIR=$scratch/tmp
mkdir "$TMPDIR"

# one LICENCE: a module of the C on the input.
one()
{
	echo 'obj-m := one.o' >Kbuild
	printf '%s\n' '#include <linux/module.h>' "$(cat)" "MODULE_LICENSE(\"$1\");" \
		'MODULE_DESCRIPTION("One");' >one.c
}

# build OPTION...
build()
{
	run kspan build "$@" -- make -s -C "$KDIR" M="$PWD" modules
}

# labels OBJECT PATTERN: of what is loaded, since debugging information names files its own way.
labels()
{
	strings --data "$1" | grep -xE "$2" | sort -u | xargs
}

builds_a_driver_as_it_is()
{
	local before

	cp -r "$KSPAN_ROOT/selftests/modules/unedited/." .
	before=$(find . -type f -print0 | xargs -0 sha256sum)
	run kspan build --func 'plain_*' --func 'side_*' --exclude flow.c --lines plain_reset -- make -j2
	expect_status 0
	expect_no_match "$err" 'warning'
	expect_match "$err" '^kspan: timed 7 functions, 6 lines in 1 of them, in kspan_plain, kspan_side$'
	expect_match "$err" '^  insmod side/kspan_side.ko$'
	expect_match "$err" '^  kspan annotate kspan_plain:plain_reset '
	expect_eq "$(labels waits.o '(\./)?(waits.c|plain.h)')" 'plain.h waits.c'
	expect_match "$(labels side/kspan_side.o '.*\.[ch]')" '(^| )side/kspan_side.c'
	sha256sum --quiet -c <<<"$before"
	expect_eq "$(ls "$TMPDIR")$(grep -l "$TMPDIR" ./*.o ./.*.cmd || true)" ''

	# Nothing is left to do, and it says the same.
	before=$err
	run kspan build --func 'plain_*' --func 'side_*' --exclude flow.c --lines plain_reset -- make
	expect_no_match "$out" 'CC \[M\]'
	expect_eq "$(grep -A9 ^kspan: <<<"$err")" "$(grep -A9 ^kspan: <<<"$before")"
}

loads_modules_in_order()
{
	local head=$'#include <linux/module.h>\nMODULE_LICENSE("GPL");\nint shared(void);'

	echo 'obj-m := a.o z-core.o' >Kbuild
	echo "$head int user(void); int user(void) { return shared(); }" >a.c
	echo "$head int shared(void) { return 1; } EXPORT_SYMBOL(shared);" >z-core.c
	build
	expect_status 0
	expect_eq "$(sed -n '/kspan.ko/d; s/^  insmod //p' <<<"$err" | xargs)" 'z-core.ko a.ko'
}

rebuilds_what_it_must()
{
	echo 'static inline int helper(void) { return 1; }' >one.h
	one GPL <<<$'#include "one.h"\nint user(void);\nint user(void) { return helper(); }'
	build --func helper --func typo
	expect_status 1
	expect_match "$err" "^kspan: --func 'typo' matches no function"
	expect_eq "$(labels one.o 'helper|user')" helper
	expect_match "$(<.one.o.cmd)" '(^|[ /])one.h'
	build --none
	expect_match "$err" '^kspan: timed 0 functions, in one$'
	expect_no_match "$(nm one.o)" kspan
}

keeps_the_lines_of_messages()
{
	one GPL <<<$'int f(int n);\nint f(int n)\n{\n\tint unused;\n\n\treturn n;\n}'
	run kspan build --lines f -- make -s -C "$KDIR" M="$PWD" one.o
	expect_match "$err" '^(.*/)?one.c:5:[0-9]+: warning: unused variable'
	sed -i 's/return n/return m/' one.c
	build --lines f
	expect_status 4
	expect_eq "$(grep -cE '^(.*/)?one.c:7:[0-9]+: error: ' <<<"$err")" 1 errors
}

# libclang's preprocessor is not the compiler's, and a copy does not lie beside its headers.
compiles_what_the_compiler_would()
{
	mkdir lib board inc
	echo '#include "config.h"' >lib/lib.h
	echo '#define RING 1' >board/config.h
	echo '#define RING 2' >config.h
	printf '#ifndef REGS\n#define REGS\n#endif\n' >inc/regs.h
	printf '#include "regs.h"\nstatic inline int helper(void) { return 1; }\n' >inc/dev.h
	one GPL <<'END'
#include "lib/lib.h"
#include "inc/regs.h"
#include "inc/dev.h"
static_assert(RING == 1);
void never(void);
int f(void);
int f(void)
{
#ifndef __clang__
	if (0)
#endif
		never();
	return helper();
}
#if __GNUC__ >= 5
int g(void);
int g(void) { return 0; }
#endif
END
	echo "ccflags-y += -I$PWD/board" >>Kbuild
	run kspan build --func g --func helper --lines f -- make -s -C "$KDIR" M="$PWD" one.o
	expect_match "$err" '^kspan: timed 3 functions'
	expect_no_match "$(nm one.o)" never
}

explains_a_licence()
{
	one Proprietary <<<$'int f(void);\nint f(void) { return 0; }'
	run kspan build -- make -s -C "$KDIR" M="$PWD" one.o
	expect_status 1
	expect_match "$err" '^kspan: one has the licence "Proprietary".*--probe'
}

says_how_to_build_kspan()
{
	one GPL </dev/null
	mkdir unbuilt
	cp -r "$KSPAN_ROOT/include" unbuilt
	KSPAN=$PWD/unbuilt build
	expect_status 4
	expect_match "$err" "kspan is not built for kernel .*; run: make -C $PWD/unbuilt KDIR=/"
}

cleans_up_when_it_is_ended()
{
	# shellcheck disable=SC2016 # It is for that shell.
	run kspan build -- sh -c 'kill $PPID; exec sleep 100'
	expect_status 4
	expect_match "$err" 'sh was ended by signal 15'
	expect_eq "$(ls "$TMPDIR")" ''
}

explains_bad_usage()
{
	run kspan build make
	expect_status 2
	expect_match "$err" "'make' comes before '--'"
	run kspan build --none --func f -- make
	expect_status 2
	run kspan build -- true
	expect_status 1
	expect_match "$err" 'built no kernel module'
	run kspan build -- no-such-make
	expect_status 1
	expect_match "$err" 'cannot run no-such-make'
}

check "a driver is built as it is, and only once" builds_a_driver_as_it_is
check "the modules are to be loaded after those that they need" loads_modules_in_order
check "a changed option rebuilds, and a wrong name is reported" rebuilds_what_it_must
check "the compiler's messages have the source's lines" keeps_the_lines_of_messages
check "it compiles what the compiler would" compiles_what_the_compiler_would
check "a licence that forbids scopes is explained" explains_a_licence
check "a missing kspan.ko gets the command that builds it" says_how_to_build_kspan
check "a signal reaches the build, and nothing is left" cleans_up_when_it_is_ended
check "bad usage is explained" explains_bad_usage
finish
