#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The uapi is as uapi.pins says, for 64-bit and 32-bit readers, and all of it is pinned.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

pins=$KSPAN_ROOT/selftests/uapi.pins

# The fields must fill their structure, so none can be added, even in a hole, without a pin.
pins_as_assertions()
{
	awk '
	function pin(truth) { printf "_Static_assert(%s, \"%s\");\n", truth, truth }
	function end_struct() { if (type) pin("sizeof(" type ") == " end); type = "" }

	BEGIN { print "#include <stddef.h>\n#include <kspan.h>\n#include <kspan_hist.h>" }
	/^#|^$/ { next }
	/^\t/ {
		pin("offsetof(" type ", " $1 ") == " $2 " && " $2 " == " end)
		pin("sizeof(((" type " *)0)->" $1 ") == " $3)
		end += $3
		next
	}
	{ end_struct() }
	$1 == "struct" { type = $1 " " $2; end = 0; pin("sizeof(" type ") == " $3); next }
	{ pin($1 " == " $2) }
	END { end_struct() }' "$pins"
}

# compile DIRECTORY OPTION
compile()
{
	pins_as_assertions | gcc "$2" -fsyntax-only -Wpadded -Werror -I"$1" \
		-idirafter "/usr/include/$(gcc -dumpmachine)" -x c -
}

# unpinned DIRECTORY: the names of structures and constants. The version is free to change.
unpinned()
{
	sed -nE 's/^(struct kspan_\w+) \{.*/\1/p; s/^(#define |\t)(KSPAN_\w+)\s.*/\2/p' \
		"$1/kspan.h" "$1/kspan_hist.h" |
		grep -vxF -e KSPAN_VERSION -f <(sed -E 's/ \w+$//' "$pins") || true
}

all_is_pinned()
{
	expect_eq "$(unpinned "$1")" "" "to be added to uapi.pins"
}

holds()
{
	compile "$1" -m64 && compile "$1" -m32 && [[ -z $(unpinned "$1") ]]
}

any_change_is_noticed()
{
	local edit

	while read -r edit; do
		cp "$KSPAN_ROOT"/include/uapi/kspan{,_hist}.h .
		sed -i "$edit" kspan.h
		! holds . || fail "not noticed: $edit"
	done <<-'END'
		s/__aligned_u64 memory_limit_bytes;/& __aligned_u64 more;/
		s/__u8 reserved\[7\];/__u8 more; __u8 reserved[6];/
		s/__u32 abi;/__u32 features;/; t; s/__u32 features;/__u32 abi;/
		s/__aligned_u64 buffer;/unsigned long buffer;/
		s/KSPAN_IOC_MAGIC, 9/KSPAN_IOC_MAGIC, 10/
		s/KSPAN_REC_LOG = 7,/&\n\tKSPAN_REC_MORE = 8,/
		s/^struct kspan_rec {/struct kspan_more { __u32 a; };\n&/
	END
}

check "the pins hold for a 64-bit reader" compile "$KSPAN_ROOT/include/uapi" -m64
check "the pins hold for a 32-bit reader" compile "$KSPAN_ROOT/include/uapi" -m32
check "every structure and constant is pinned" all_is_pinned "$KSPAN_ROOT/include/uapi"
check "any change is noticed" any_change_is_noticed
finish
