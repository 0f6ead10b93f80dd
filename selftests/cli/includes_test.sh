#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The check on includes passes this tree, and finds each fault that is planted in a copy.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

includes=$KSPAN_ROOT/selftests/includes

passes_this_tree()
{
	run "$includes"
	expect_status 0
	expect_eq "$out$err" ""
}

# plant FILE LINE: check a copy of the headers, in which that is the second line of FILE.
plant()
{
	env -C "$KSPAN_ROOT" find include kmod user -name '*.h' -exec cp --parents -t "$PWD" {} +
	mkdir -p "${1%/*}"
	[[ -e $1 ]] || echo >"$1"
	sed -i "1a $2" "$1"
	run "$includes" .
}

# refuses FILE LINE REGEX: with one message, which names the place and matches REGEX.
refuses()
{
	plant "$1" "$2"
	expect_status 1
	expect_match "$out" "^$1:2: .*$3"
	expect_eq "$(wc -l <<<"$out")" 1 messages
}

allows()
{
	plant "$@"
	expect_status 0
}

names_a_cycle()
{
	plant user/core/u128.h '#include "core/clock.h"'
	expect_status 1
	expect_match "$out" '^user/core/(u128|clock).h:[0-9]+: .*cycle: (\S+) -> \S+ -> \2$'
}

wants_a_layer_for_a_new_folder()
{
	plant user/util/a.c 'int a;'
	expect_status 1
	expect_match "$out" '^user/util/a.c:1: is in no layer'
}

refuses_another_tree()
{
	run "$includes" .
	expect_status 1
	expect_match "$err" 'not a tree of kspan'
}

check "this tree passes" passes_this_tree
check "core does not include render" refuses user/core/a.c '#include "render/view.h"' \
	'includes user/render/view.h, but user/core may include only user/core, include/uapi$'
while read -r file header; do
	check "${file%/*} does not include $header" \
		refuses "$file" "#include $header" 'may include only'
done <<'END'
user/core/a.c "source/device.h"
user/core/a.c <cli/message.h>
user/core/a.c "./render//view.h"
user/core/a.c <kspan.h>
user/render/html/a.c "source/device.h"
user/render/a.c "cli/message.h"
user/analysis/a.c "source/live.h"
user/analysis/a.c "render/view.h"
user/source/a.c "analysis/input.h"
user/source/capture/a.c "render/view.h"
user/source/a.c "cli/message.h"
user/cli/a.c "cli/commands/top_terminal.h"
user/cli/a.c "commands/top_terminal.h"
user/cli/commands/a.c "kmod/ring.h"
kmod/a.c "core/u128.h"
kmod/a.S <core/u128.h>
include/kspan/a.h "ring.h"
include/uapi/a.h <kspan/timer.h>
END
for header in '"../render/view.h"' '<core/../render/view.h>' '"/usr/include/errno.h"'; do
	check "$header is no way round" \
		refuses user/core/a.c " # include $header" 'leaves the include'
done
check "a path through the uapi is refused" refuses include/kspan/a.h \
	'#include "../uapi/../../kmod/ring.h"' 'leaves the include'
check "an include of a macro is refused" refuses user/core/a.c '#include HEADER' 'not a macro'
check "a file outside the layers is refused" refuses user/core/a.c '#include "sample.h"' 'not ours'
check "a cycle is named" names_a_cycle
check "a new folder needs a layer" wants_a_layer_for_a_new_folder
for code in 'fputs(text, stderr);' 'exit(1);' 'printf("%d", 1);' 'warnx("no");'; do
	check "only the command line may call ${code%%(*}" \
		refuses user/source/a.c "$code" 'only user/cli'
done
check "the command line may print" allows user/cli/a.c 'fputs(text, stderr);'
check "a string or a comment may name those calls" allows user/core/a.c 'fprintf(out, "exit(1)"); /* stderr */'
check "a directory that is no tree does not pass" refuses_another_tree
finish
