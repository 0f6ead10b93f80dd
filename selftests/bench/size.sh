# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a site adds to a driver, from two drivers that differ by 32 sites.

# site_bytes DIR: lines of "SECTION BYTES" for the modules built in DIR, and then "total BYTES".
site_bytes()
{
	{
		loaded_bytes "$1/kspan_sites32.ko" -1
		loaded_bytes "$1/kspan_sites64.ko" 1
	} | awk -v sites=32 '
		!($1 in bytes) { order[++sections] = $1 }
		{ bytes[$1] += $2; total += $2 }
		END {
			for (i = 1; i <= sections; i++)
				if (bytes[order[i]])
					printf "%s %.0f\n", order[i], bytes[order[i]] / sites
			printf "total %.0f\n", total / sites
		}'
}

# loaded_bytes MODULE SIGN: "SECTION BYTES" for all that is loaded, strings aside.
loaded_bytes()
{
	local name size flags

	objdump -hw "$1" | while read -r _ name size _ _ _ _ flags; do
		[[ $flags != *ALLOC* || $name == .rodata.str* ]] || echo "$name $(($2 * 16#$size))"
	done
	# A function's name is a string too, but is kept among the other constants.
	nm -S "$1" | while read -r _ size _ name; do
		[[ $name != __func__* ]] || echo ".rodata $((-$2 * 16#$size))"
	done
}
