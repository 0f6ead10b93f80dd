#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual builds, and agrees with the tool, the headers and the tests.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

manual=$scratch/manual
mapfile -t subcommands < <(kspan --help | sed -nE 's/^  ([a-z]+)  +[A-Z].*/\1/p')

# build TARGET
build()
{
	MAKEFLAGS='' make -s -C "$KSPAN_ROOT/Documentation" O="$manual" "$1"
}

# read_page NAME: as a user sees it.
read_page()
{
	LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings --local-file "$manual/man/$1.1"
}

# options_at INDENT: those that begin a line of the input, each with the name of its value.
options_at()
{
	local option='--?[a-zA-Z][a-z-]*( [][A-Z:]{2,}| N\b)?'

	grep -oE "^ {$1}$option(, $option)*" | grep -oE -- "$option" | sort
}

# expect_same_options PAGE COMMAND...
expect_same_options()
{
	local in_help in_page

	in_help=$("${@:2}" --help | options_at 2,6)
	in_page=$(read_page "$1" | sed -n '/^OPTIONS/,/^[A-Z]/p' | options_at 5,7)
	expect_match "$in_help" '^--help$'
	diff -u --label "${*:2} --help" --label "man $1" - <(echo "$in_page") <<<"$in_help"
}

man_pages_build_with_no_warning()
{
	local page name version

	build man
	version=$(kspan --version)
	for page in "$manual"/man/*.1; do
		name=$(basename "$page" .1)
		run read_page "$name"
		expect_status 0
		expect_eq "$err" '' "warnings for $name"
		expect_match "$out" "^$version "
		expect_match "$(lexgrog "$page")" ": \"$name - [a-z]"
	done
}

each_subcommand_has_a_page()
{
	local name overview

	build man
	expect_eq "$(cd "$manual/man" && printf '%s\n' kspan-*.1 | sort)" \
		"$(printf 'kspan-%s.1\n' instrument "${subcommands[@]}" | sort)"
	overview=$(<"$KSPAN_ROOT/Documentation/man/kspan.rst")
	for name in "${subcommands[@]}"; do
		expect_match "$overview" "^:manpage:.*kspan-$name\(1\)"
	done
}

help_and_pages_have_the_same_options()
{
	local name

	build man
	for name in "${subcommands[@]}"; do
		expect_same_options "kspan-$name" kspan "$name"
	done
	expect_same_options kspan-instrument "$KSPAN_ROOT/user/kspan-instrument"
}

the_manual_builds_with_no_warning()
{
	run build html
	expect_status 0
	expect_match "$(<"$manual/html/index.html")" "<title>.*kspan manual"
}

# Public is whatever has no leading underscore, and is a macro with arguments or a function.
each_public_name_is_in_the_api_page()
{
	local name names documented

	build html
	names=$(sed -nE 's/^(#define|static [^(]*) \*?((kspan|KSPAN)_\w+)\(.*/\2/p' \
		"$KSPAN_ROOT"/include/kspan.h "$KSPAN_ROOT"/include/kspan/*.h)
	expect_match "$names" '^KSPAN_SCOPE$'
	expect_match "$names" '^kspan_cycles$'
	documented=$(grep -oP ' id="c\.\K\w+' "$manual/html/api.html")
	for name in $names; do
		expect_match "$documented" "^$name$"
	done
}

links_in_the_readme_resolve()
{
	local link links

	links=$(grep -oP '\]\(\K(?!https?:)[^)#]+' "$KSPAN_ROOT/README.md")
	for link in $links; do
		[[ -e $KSPAN_ROOT/$link ]] || fail "README.md links to $link, which is missing"
	done
}

each_promise_names_tests_that_exist()
{
	local page=$KSPAN_ROOT/Documentation/limits.rst
	local -a names

	mapfile -t names < <(grep -oE '(unit|cli|kernel):[a-z_]+' "$page" | sort -u)
	"$KSPAN_ROOT/selftests/run" --list "${names[@]}" >programs
	expect_eq "$(wc -l <programs)" "${#names[@]}"
	expect_eq "$(awk -v RS= '/\n\t/ && !/``(unit|cli|kernel):/' "$page")" '' \
		"promises with no test"
}

check "the man pages build with no warning" man_pages_build_with_no_warning
check "each subcommand has a page" each_subcommand_has_a_page
check "help and the pages have the same options" help_and_pages_have_the_same_options
check "the manual builds with no warning" the_manual_builds_with_no_warning
check "each public macro and function is in the API page" each_public_name_is_in_the_api_page
check "the links in the README resolve" links_in_the_readme_resolve
check "each promise names tests that exist" each_promise_names_tests_that_exist
finish
