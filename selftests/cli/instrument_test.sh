#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

ours='/* kspan-instrument */'

cat >"$scratch/drv.c" <<'EOF'
// SPDX-License-Identifier: GPL-2.0

#define pr_fmt(fmt) "drv: " fmt
#include <stddef.h>
#ifdef NEVER

#endif

#define DEFINE_GETTER(name) \
	int name(void) { return 0; }
struct __attribute__((packed)) drv_regs { int (*read)(void); };
int drv_declared(void);

static int __init drv_init(void)
{
	return '}' + sizeof("{ \" /*"); // {
}

/* é */ int drv_one(void) { return 1; } int drv_two(void) {return 2;}

static inline int drv_commented(int a,
				int b)
{ /* a comment {
     over two lines */
#ifdef NEVER
	if (a) {
#else
	if (b) {
#endif
		return __LINE__;
	}
	return 0;
}

#ifdef NEVER
int drv_either(long a) { // a comment
#else
int drv_either(int a) {
#endif
	return a;
}

#if 0
int drv_dead(void) {
#endif

noinstr void drv_entry(void)
{
}
EOF

# Enough of the kernel and of kspan to compile that.
mkdir "$scratch/include"
echo '#define KSPAN_FUNC() int timed = sizeof(pr_fmt(""))' >"$scratch/include/kspan.h"
compiles()
{
	gcc -fsyntax-only -Werror=implicit-function-declaration -I"$scratch/include" \
		-D__init= -Dnoinstr= "$@"
}

# The line of each scope, once for each.
scopes()
{
	grep -no 'KSPAN_FUNC();' "$1" | cut -d: -f1 | xargs
}

# complains STATUS REGEX ARGUMENT...: in one line, with a remedy.
complains()
{
	run kspan-instrument "${@:3}"
	expect_status "$1"
	expect_eq "$(wc -l <<<"$err")" 1 lines
	expect_match "$err" "^kspan-instrument: .*$2.*; ."
}

times_every_shape_of_function()
{
	cp ../drv.c .
	run kspan-instrument drv.c '*'
	expect_status 0
	expect_eq "$(scopes drv.c)" "15 19 19 23 36 38"
	expect_match "$out" '^drv.c:23: drv_commented$'
	expect_match "$out" 'include [$]\(KSPAN\)/include/kspan.mk'
	compiles drv.c
	compiles -DNEVER drv.c
}

names_the_file_that_kbuild_reads()
{
	local hint

	cp ../drv.c .
	touch Makefile
	expect_match "$(kspan-instrument drv.c drv_one)" 'top Makefile:$'
	touch Kbuild
	hint=$(kspan-instrument drv.c drv_one)
	expect_match "$hint" 'top Kbuild:$'
	tail -n 1 <<<"$hint" >Kbuild
	expect_eq "$(kspan-instrument drv.c drv_one)" 'Scopes added: 0. Already there: 1.'
}

moves_no_line()
{
	cp ../drv.c .
	kspan-instrument drv.c drv_init
	expect_eq "$(diff ../drv.c drv.c | grep -v '^[<-]')" "8c8
> #include <kspan.h> $ours
15c15
> { KSPAN_FUNC(); $ours"
}

takes_globs()
{
	cp ../drv.c .
	kspan-instrument drv.c 'drv_t?o' 'drv_[ci]*'
	expect_eq "$(scopes drv.c)" "15 19 23"
	expect_match "$(<drv.c)" 'drv_two\(void\) \{ KSPAN_FUNC'
}

is_idempotent()
{
	local inode

	cp ../drv.c once.c
	cp ../drv.c steps.c
	kspan-instrument once.c '*'
	kspan-instrument steps.c drv_two
	kspan-instrument steps.c '*'
	inode=$(stat -c %i steps.c)
	kspan-instrument steps.c '*'
	cmp once.c steps.c
	expect_eq "$(stat -c %i steps.c)" "$inode" "the file was rewritten"
}

reports_each_name_that_matched_nothing()
{
	local name

	cp ../drv.c .
	run kspan-instrument drv.c drv_typo drv_init drv_declared drv_dead name
	expect_status 1
	expect_eq "$(wc -l <<<"$err")" 4
	for name in drv_typo drv_declared drv_dead name; do
		expect_match "$err" "no function matches '$name'; ."
	done
	expect_eq "$(scopes drv.c)" 15
}

skips_what_cannot_take_a_scope()
{
	cat >skip.c <<'EOF'

static noinstr int a(void) { return 0; }
noinstr void b(int x);
void b(int x) { }
void __cpuidle c(void) { }
void d(void) { __label__ out; out:; }
void noinstr_free(void) { }
EOF
	run kspan-instrument skip.c '*'
	expect_status 0
	expect_eq "$(scopes skip.c)" 7
	expect_match "$err" 'skip.c:2: skipped a, since noinstr'
	complains 1 "'a' matches only what cannot" --quiet skip.c a
}

copes_with_bodies_that_libclang_cannot_read()
{
	printf '\nint f(void)\n{\n\tint *p __free(kfree) = 0;\n\tODD(struct, +, {1});\n}\n' >new.c
	kspan-instrument new.c f
	expect_eq "$(scopes new.c)" 3
}

names_heads_that_libclang_cannot_read()
{
	printf '\nint ! f(void) ? g(void)\n{\n}\nint g(void)\n{\n}\n' >odd.c
	complains 1 "odd.c:3: libclang cannot read" odd.c '*'
	expect_eq "$(scopes odd.c)" 6
}

undoes_byte_for_byte()
{
	local file

	cp ../drv.c .
	sed 's/$/\r/' drv.c >crlf.c
	printf '/* \xff */\n \t\nint f(void) {}' >unended.c
	mkdir before
	cp ./*.c before

	kspan-instrument ./*.c '*'
	expect_eq "$(scopes crlf.c)" "$(scopes drv.c)"
	expect_eq "$(grep -cv $'\r$' crlf.c)" 0 "lines without a CR"
	expect_eq "$(scopes unended.c)" 3
	compiles crlf.c

	kspan-instrument --undo ./*.c
	for file in ./*.c; do
		cmp "$file" "before/$file"
	done
}

undoes_by_name()
{
	cp ../drv.c .
	kspan-instrument drv.c drv_one drv_two
	kspan-instrument --undo drv.c drv_one
	expect_match "$(<drv.c)" 'drv_one\(void\) \{ return.*drv_two\(void\) \{ KSPAN_FUNC'
	compiles drv.c
	kspan-instrument --undo drv.c drv_two
	cmp drv.c ../drv.c
}

leaves_your_own_scopes_alone()
{
	printf '#include <kspan.h>\n\nvoid f(void) { KSPAN_FUNC(); }\nvoid g(void) { }\n' >own.c
	cp own.c before
	kspan-instrument own.c f g
	expect_eq "$(scopes own.c)" "3 4"
	expect_eq "$(grep -c 'kspan\.h' own.c)" 1
	kspan-instrument --undo own.c
	cmp own.c before
}

includes_inside_a_headers_guard()
{
	printf '#ifndef A_H\n#define A_H\n\nstatic inline void f(void) { }\n#endif\n' >a.h
	kspan-instrument a.h f
	expect_eq "$(sed -n 3p a.h)" "#include <kspan.h> $ours"
	expect_eq "$(scopes a.h)" 4
}

keeps_odd_paths_links_and_modes()
{
	mkdir -- '-my dir'
	install -m 640 -- ../drv.c '-my dir/a &b.c'
	ln -s -- '-my dir/a &b.c' 'link 1.c'
	kspan-instrument 'link 1.c' drv_init
	kspan-instrument -- '-my dir/a &b.c' drv_one
	test -L 'link 1.c'
	expect_eq "$(scopes 'link 1.c')" "15 19"
	expect_eq "$(stat -Lc %a 'link 1.c')" 640
}

dry_run_prints_the_patch()
{
	cp ../drv.c 'a b.c'
	kspan-instrument --dry-run 'a b.c' drv_init >change.patch
	cmp 'a b.c' ../drv.c
	patch -p0 <change.patch
	expect_eq "$(scopes 'a b.c')" 15
}

a_bad_file_changes_none()
{
	cp ../drv.c .
	printf 'int f(void) { }\n' >tight.c
	printf '\nint f(void) {\n' >open.c
	complains 1 'tight.c has no spare line' drv.c tight.c drv_init f
	complains 1 'braces of open.c do not balance' drv.c open.c drv_init f
	complains 1 'cannot read missing.c' drv.c missing.c drv_init
	cmp drv.c ../drv.c
}

a_failed_write_leaves_the_file_whole()
{
	mkdir src
	cp ../drv.c src
	printf '/* %2000s */\n' '' >>src/drv.c
	cp src/drv.c before
	(ulimit -f 1 && complains 1 'cannot replace src/drv.c' src/drv.c drv_init)
	cmp src/drv.c before
	expect_eq "$(ls -A src)" drv.c
}

explains_bad_usage()
{
	complains 2 'no file'
	complains 2 'no function' drv.c
	complains 2 "unknown option '--frob'" --frob drv.c f
	complains 2 "'src/' is neither" src/ f
	mkdir src
	complains 1 'no .c or .h file under src' src f
	run kspan-instrument --help
	expect_status 0
	expect_match "$out" '^Examples:'
}

finds_every_function_of_a_real_driver()
{
	local pci

	pci=$("$KSPAN_ROOT/selftests/vm/source" 6.12 drivers/nvme/host)/drivers/nvme/host/pci.c
	cat "$pci" >pci.c
	kspan-instrument pci.c '*'
	expect_eq "$(scopes pci.c)" "$(grep -n '^{' "$pci" | cut -d: -f1 | xargs)"
	kspan-instrument --undo pci.c
	cmp pci.c "$pci"
}

leaves_a_file_that_was_saved_meanwhile()
{
	printf '\nint f(void)\n{\n\treturn 0;\n}\n' | tee a.c >b.c
	# An editor saves a.c just as its replacement is being written.
	gcc -shared -fPIC -xc -o saver.so - <<-'EOF'
		#include <stdio.h>
		int fchmod(void) { FILE *f = fopen("a.c", "a"); return !ftell(f) || fputs("/* saved */\n", f) < 0 || fclose(f); }
	EOF
	run env LD_PRELOAD=./saver.so kspan-instrument a.c b.c f
	expect_status 1
	expect_match "$err" 'a.c was changed meanwhile'
	expect_eq "$(grep -c saved a.c) $(grep -c KSPAN a.c) $(grep -c KSPAN b.c)" '2 0 1'
	expect_match "$out" '^Scopes added: 1\.'
}

keeps_the_include_for_a_changed_scope()
{
	local change

	for change in 's/FUNC()/FUNC(.detail = 1)/' 's/^{ /{\n\t/'; do
		printf '\nint f(void)\n{\n\treturn 0;\n}\n\nint g(void)\n{\n\treturn 0;\n}\n' >a.c
		kspan-instrument a.c f
		sed -i "$change" a.c
		kspan-instrument a.c f
		expect_match "$(head -n 1 a.c)" '^#include <kspan.h>'
		kspan-instrument a.c g
		run kspan-instrument --undo a.c
		expect_match "$err" 'keeps its #include'
		expect_eq "$(grep -c '^#include <kspan.h>' a.c) $(grep -c KSPAN_FUNC a.c)" '1 1'
	done
}

keeps_the_include_for_a_scope_indented_by_spaces()
{
	printf '\nint f(void)\n{\n\treturn 0;\n}\n' >a.c
	kspan-instrument a.c f
	sed -i 's/^{ /{\n    /' a.c
	cp a.c moved.c
	kspan-instrument a.c f
	kspan-instrument --undo a.c f
	cmp a.c moved.c
}

keeps_the_include_above_one_that_may_not_count()
{
	printf '\n#ifdef DEBUG\n#include <kspan.h>\n#endif\nint f(void)\n{\n\treturn 0;\n}\n' >a.c
	kspan-instrument a.c f
	sed -i 's/FUNC()/FUNC(.detail = 1)/' a.c
	kspan-instrument --undo a.c
	expect_match "$(head -n 1 a.c)" '^#include <kspan.h>'
}

keeps_a_headers_include_for_the_file_beside_it()
{
	printf '\nstatic inline int f(void)\n{\n\treturn 0;\n}\n' >a.h
	kspan-instrument a.h f
	printf '#include "a.h"\nvoid g(void) { KSPAN_SCOPE("mine"); }\n' >a.c
	kspan-instrument --undo a.h
	expect_eq "$(grep -c kspan.h a.h) $(grep -c KSPAN_FUNC a.h)" '1 0'
	rm a.c
	kspan-instrument --undo a.h
	expect_eq "$(grep -c kspan a.h)" 0
}

finds_functions_however_they_are_written()
{
	printf '\xef\xbb\xbf\nint after_bom(void) { }\n' >bom.c
	cat >odd.c <<'EOF'

#ifdef __cplusplus
extern "C" {
#endif
int in_linkage(void) { }
#ifdef __cplusplus
}
#endif
int old_style(a, b)
	int a; char *b;
{ }
#ifdef A
int head_a(void)
#elif defined B
# ifdef C
int head_c(void)
# else
int head_d(void)
# endif
#endif
{ }
DEFINE_THING(x)
static ODD_ATTRIBUTE my_t __printf(1, 2) __hidden(const char __user *f, ...) __must_hold(x) { }
void (*returns_pointer(int n))(void) { }
DEFINE_TABLE(t) { .a = 1 };
EOF
	run kspan-instrument bom.c odd.c after_bom in_linkage old_style head_d __hidden returns_pointer
	expect_status 0
	expect_eq "$(scopes bom.c) $(scopes odd.c)" '2 5 11 21 23 24'
	expect_eq "$(head -c 4 bom.c)" $'\xef\xbb\xbf#'
	kspan-instrument odd.c '*'
	expect_eq "$(scopes odd.c)" '5 11 21 23 24'
}

skips_what_an_attribute_forbids()
{
	cat >skip.c <<'EOF'

__attribute__((naked)) void a(void) { }
noinstr void b(void (*callback)(int), int x);
static inline void helper(void) { }
void b(void (*callback)(int), int x) { helper(); }
void c(int naked) { }
EOF
	kspan-instrument skip.c '*'
	expect_eq "$(scopes skip.c)" 6
}

takes_a_directory()
{
	mkdir -p drv/sub drv/.git
	printf '#ifndef OFF\n\nint f(void) { }\n#endif\n' | tee drv/{a.c,a.mod.c,.git/b.c} >drv/sub/c.h
	printf '\nint f(void) {\n' >drv/open.c
	complains 1 'braces of drv/open.c' drv f
	expect_eq "$(grep -rl KSPAN_FUNC drv | sort | xargs)" 'drv/a.c drv/sub/c.h'
	expect_eq "$(sed -n 2p drv/a.c)" "#include <kspan.h> $ours"
	kspan-instrument --undo drv/
	cmp drv/a.c drv/a.mod.c
}

check "every shape of function is timed, and still compiles" times_every_shape_of_function
check "functions are found however they are written" finds_functions_however_they_are_written
check "an attribute on a prototype forbids a scope" skips_what_an_attribute_forbids
check "a directory stands for its files" takes_a_directory
check "no line moves" moves_no_line
check "globs choose the functions" takes_globs
check "a second run changes nothing" is_idempotent
check "each name that matched nothing is reported" reports_each_name_that_matched_nothing
check "what cannot take a scope is skipped" skips_what_cannot_take_a_scope
check "a body that libclang cannot read is timed" copes_with_bodies_that_libclang_cannot_read
check "a head that libclang cannot read is reported" names_heads_that_libclang_cannot_read
check "undo restores every byte" undoes_byte_for_byte
check "undo takes names" undoes_by_name
check "your own scopes are left alone" leaves_your_own_scopes_alone
check "a header gets the include inside its guard" includes_inside_a_headers_guard
check "odd paths, links and modes survive" keeps_odd_paths_links_and_modes
check "a dry run prints the patch and writes nothing" dry_run_prints_the_patch
check "one bad file leaves all unchanged" a_bad_file_changes_none
check "a failed write leaves the file whole" a_failed_write_leaves_the_file_whole
check "kspan-instrument names the file that kbuild reads" names_the_file_that_kbuild_reads
check "bad usage gets one line" explains_bad_usage
check "every function of a real driver is found" finds_every_function_of_a_real_driver
check "a file that is saved meanwhile is left alone" leaves_a_file_that_was_saved_meanwhile
check "the include stays while a scope needs it" keeps_the_include_for_a_changed_scope
check "the include stays for a scope that is indented by spaces" \
	keeps_the_include_for_a_scope_indented_by_spaces
check "the include stays above one under #ifdef" keeps_the_include_above_one_that_may_not_count
check "a header's include stays for a file beside it" keeps_a_headers_include_for_the_file_beside_it
finish
