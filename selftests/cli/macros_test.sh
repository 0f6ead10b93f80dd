#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What must not compile, what KSPAN_DISABLE leaves, and what kspan.mk checks.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

read -ra kernels <<<"${KSPAN_KERNELS:-6.12}"
kdir=$("$KSPAN_ROOT/selftests/vm/kernel" "${kernels[-1]}")/build
built=$("$KSPAN_ROOT/selftests/vm/build" "${kernels[-1]}")

# driver BODY: make ./d.c, whose one function has that body.
driver()
{
	# shellcheck disable=SC2016 # For make to expand.
	printf 'include $(KSPAN)/include/kspan.mk\nobj-m += d.o\n' >Kbuild
	cat >d.c <<-END
		#include <kspan.h>
		#include <linux/module.h>
		int f(int x, const char *s, struct kspan_timer *t);
		int f(int x, const char *s, struct kspan_timer *t)
		{
		$1
		}
		MODULE_DESCRIPTION("d");
		MODULE_LICENSE("GPL");
	END
}

kbuild()
{
	make -s -C "$kdir" M="$PWD" KSPAN="$built" "$@"
}

# kbuild takes seconds to start, so its command is found once, and used with each compiler.
every_form='
	KSPAN_FUNC();
	KSPAN_SCOPE("a", .detail = 2);
	KSPAN_SCOPE_NAMED(n, "b");
	KSPAN_ACCUM(a, "e", .detail = 1);
	if (x > 5)
		goto out;
	KSPAN_START(t + printk("t"), "c", .detail = 1);
	KSPAN_BETWEEN("d", printk("b"), kspan_cycles());
	kspan_set_value(t, printk("v"));
	kspan_set_bytes(t, printk("s"));
	KSPAN_BETWEEN_NS("f", printk("b"), 2, .detail = 1);
	kspan_tag_text(&n, "dev", s + printk("t")); kspan_tag_int(t, "queue", printk("q"));
	kspan_tag_symbol(t, "op", printk("o"), { 0, "read" }, { 1, "write" });
	kspan_tag_errno(KSPAN_START_KEY(s + printk("k"), "g", .detail = 1), "result", printk("r"));
	KSPAN_START_KEY(x, "h");
	kspan_stop(kspan_find(s + printk("k"), "g")); kspan_cancel(kspan_find(x, "h"));
	kspan_lap_start(&a);
	kspan_lap_stop(&a);
	kspan_log_debug("d"); kspan_log_info("%d", printk("i")); kspan_log_warn("%s", s);
	kspan_log_event("e"); kspan_log_op("o"); kspan_log_state(KSPAN_STATE_INIT, "%d", x);
	kspan_log_alloc("kmalloc", s, printk("a"));
	kspan_cancel(&n);
	printk("%s", s);
out:
	kspan_stop(t);
	return x;'
cd "$scratch" && driver "$every_form" && kbuild d.o || exit 1
eval "set -- $(sed -n '1{s/^[^=]*= *[^ ]* //;s/ -c -o .*//;p}' .d.o.cmd)"
gcc_flags=("$@")
kernel_gcc=$(sed -n '1s/^[^=]*= *\([^ ]*\) .*/\1/p' .d.o.cmd)
clang_flags=(-Wno-everything)
for ((i = 0; i < ${#gcc_flags[@]}; i++)); do
	case ${gcc_flags[i]} in
	-include) clang_flags+=(-include "${gcc_flags[i + 1]}") ;;
	-[ID]* | -nostdinc | -std=* | -O2 | -fno-PIE | -fms-extensions)
		clang_flags+=("${gcc_flags[i]}")
		;;
	esac
done

# compile gcc|clang FLAG...
compile()
{
	local -n flags=$1_flags
	local here=$PWD compiler=${1/gcc/$kernel_gcc}

	(cd "$kdir" && "$compiler" "${flags[@]}" "${@:2}" -c -o "$here/d.o" "$here/d.c")
}

refused()
{
	driver "$2"
	run compile "$1" "${@:4}"
	expect_status 1
	expect_match "$err" "error: .*($3)"
}

every_form_compiles()
{
	driver "$every_form"
	compile "$1" -Werror
	compile "$1" -Werror -DKSPAN_DISABLE
}

a_jump_may_not_skip_a_scope()
{
	refused "$1" 'if (x) goto out; KSPAN_SCOPE("a"); x++; out: return x;' jump
	refused "$1" 'switch (x) { case 0: x++; KSPAN_FUNC(); x++; case 1: x++; } return x;' jump
	refused "$1" 'if (x) goto out; KSPAN_ACCUM(a, "a"); x++; out: return x;' jump
}

bad_arguments_are_refused()
{
	refused gcc 'KSPAN_SCOPE("q%d", 3); return x;' expected "$@"
	refused gcc 'KSPAN_SCOPE("q%d", .detail = 1, x); return x;' 'expected|constant' "$@"
	refused gcc 'KSPAN_SCOPE("a", .detial = 1); return x;' detial "$@"
	refused gcc 'KSPAN_SCOPE(s); return x;' expected "$@"
	refused gcc 'KSPAN_SCOPE(""); return x;' negative "$@"
	refused gcc 'KSPAN_START(s, "a"); return x;' incompatible "$@"
	refused gcc 'KSPAN_BETWEEN("a", 0, missing); return x;' undeclared "$@"
	refused gcc 'if (x) KSPAN_SCOPE("a"); return x;' expected "$@"
	refused gcc 'kspan_log_info("%s", x); return x;' format -Werror "$@"
	refused gcc 'kspan_log_error(x, "%d", s); return x;' format -Werror "$@"
	refused gcc 'kspan_log_warn(s); return x;' expected "$@"
	refused gcc 'kspan_tag_int(t, "cpu", x); return x;' 'tag' "$@"
	refused gcc 'kspan_tag_int(t, "a,b", x); return x;' 'tag' "$@"
	refused gcc 'kspan_tag_text(t, "dev", x); return x;' 'pointer from integer' -Werror "$@"
	refused gcc 'kspan_stop(kspan_find(x, s)); return x;' expected "$@"
}

# objdump may name an address after a symbol that __COUNTER__ numbers, and the macros advance that.
instructions()
{
	objdump -dr --no-show-raw-insn "$1" |
		sed -E '1,/^Disassembly/d; s/(<__UNIQUE_ID_[a-z_]+)[0-9]+/\1/'
}

disabled_macros_leave_no_instruction()
{
	driver "$(grep -vi kspan <<<"$every_form")"
	compile gcc -DKSPAN_DISABLE
	mv d.o without.o
	driver "$every_form"
	compile gcc -DKSPAN_DISABLE
	expect_match "$(instructions d.o)" _printk
	expect_eq "$(instructions d.o)" "$(instructions without.o)"
}

a_disabled_driver_needs_no_built_kspan()
{
	driver "$every_form"
	mkdir unbuilt
	cp -rL "$built/include" unbuilt
	kbuild KSPAN="$PWD/unbuilt" KSPAN_DISABLE=1 modules
	expect_no_match "$(nm d.ko)" kspan
}

the_stubs_stand_alone()
{
	driver "$every_form"
	cp "$KSPAN_ROOT/include/kspan/stubs.h" kspan.h
	# shellcheck disable=SC2016 # For make to expand.
	printf 'obj-m += d.o\nccflags-y += -I$(src)\n' >Kbuild
	kbuild d.o
	expect_no_match "$(nm d.o)" kspan
}

another_kernels_kspan_stops_the_build()
{
	driver "$every_form"
	mkdir -p other/kmod
	cp -rL "$built/include" "$built/Module.symvers" other
	sed 's/vermagic=[0-9]/vermagic=0/' "$built/kmod/kspan.ko" >other/kmod/kspan.ko
	run kbuild KSPAN="$PWD/other" modules
	expect_status 2
	expect_match "$err" "not built for kernel .*; run: make -C $PWD/other KDIR=/"
	kbuild KSPAN="$PWD/other" clean
}

a_drivers_own_extra_symbols_are_kept()
{
	driver 'extern int elsewhere; KSPAN_FUNC(); return elsewhere;'
	printf '0x12345678\telsewhere\tother\tEXPORT_SYMBOL\t\n' >other.symvers
	kbuild KBUILD_EXTRA_SYMBOLS="$PWD/other.symvers" modules
	expect_match "$(strings d.ko)" 'depends=(kspan,other|other,kspan)'
}

# the_makefile_may_set_anything SUITE: with that suite's make, as 4.3 and 4.4 export differently.
the_makefile_may_set_anything()
{
	local PATH=$PATH

	PATH=$("$KSPAN_ROOT/selftests/vm/tools" "$1" make)/usr/bin:$PATH
	driver 'extern int early, late; KSPAN_FUNC(); return early + late;'
	mkdir sub
	mv d.c sub
	rm Kbuild
	printf '0x12345678\t%s\t%s\tEXPORT_SYMBOL\t\n' early first >first.symvers
	printf '0x12345678\t%s\t%s\tEXPORT_SYMBOL\t\n' late second >second.symvers
	echo 'obj-m += d.o' >sub/Makefile
	cat >Makefile <<-'END'
		KERNELRELEASE ?= $(shell uname -r)
		kernels-flags := $(KBUILD_CPPFLAGS)
		include $(KSPAN)/include/kspan.mk
		include $(KSPAN)/include/kspan.mk
		override KBUILD_CPPFLAGS := $(kernels-flags) -DMINE
		here := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
		KBUILD_EXTRA_SYMBOLS := $(here)first.symvers
		KBUILD_EXTRA_SYMBOLS += $(here)second.symvers
		subdir-ccflags-y := -DMINE
		ccflags-y := -DMINE
		obj-m := sub/
		all: ; $(MAKE) -C $(KDIR) M=$(here) modules
	END
	make -s KDIR="$kdir" KSPAN="$built"
	expect_eq "$(strings sub/d.ko | sed -n 's/^depends=//p' | tr , '\n' | sort | xargs)" \
		'first kspan second'
	expect_eq "$(head -n 1 sub/.d.o.cmd | grep -oF -- "-I$built/include " | wc -l)" 1
	rm sub/d.o
	kbuild sub/d.o
}

for compiler in gcc clang; do
	check "every form compiles with $compiler" every_form_compiles "$compiler"
	check "a jump may not skip a scope with $compiler" a_jump_may_not_skip_a_scope "$compiler"
done
check "bad arguments are refused" bad_arguments_are_refused
check "bad arguments are refused when disabled" bad_arguments_are_refused -DKSPAN_DISABLE
check "disabled macros leave no instruction" disabled_macros_leave_no_instruction
check "a disabled driver needs no built kspan" a_disabled_driver_needs_no_built_kspan
check "the stubs stand alone" the_stubs_stand_alone
check "another kernel's kspan stops the build" another_kernels_kspan_stops_the_build
check "a driver's own extra symbols are kept" a_drivers_own_extra_symbols_are_kept
for suite in bookworm trixie; do
	check "the Makefile may set anything, with $suite's make" the_makefile_may_set_anything "$suite"
done
finish
